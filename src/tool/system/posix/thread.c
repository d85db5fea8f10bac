#include "tool/system/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#define STACK_BYTES ((size_t)8 << 20)

struct cb_thread {
    pthread_t handle;
    void (*run)(void *context);
    void *context;
};

struct cb_lock {
    pthread_mutex_t mutex;
};

struct cb_condition {
    pthread_cond_t variable;
};

static void *enter(void *argument)
{
    const cb_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

cb_thread *cb_thread_start(void (*run)(void *context), void *context)
{
    cb_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (cb_thread){.run = run, .context = context};
    pthread_attr_t attributes;
    int failure = pthread_attr_init(&attributes);
    if (!failure) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        failure = pthread_create(&thread->handle, &attributes, enter, thread);
        pthread_attr_destroy(&attributes);
    }
    if (!failure)
        return thread;
    free(thread);
    errno = failure;
    return NULL;
}

void cb_thread_join(cb_thread *thread)
{
    pthread_join(thread->handle, NULL);
    free(thread);
}

cb_lock *cb_lock_create(void)
{
    cb_lock *lock = malloc(sizeof *lock);
    if (lock && pthread_mutex_init(&lock->mutex, NULL) == 0)
        return lock;
    free(lock);
    return NULL;
}

void cb_lock_destroy(cb_lock *lock)
{
    if (lock)
        pthread_mutex_destroy(&lock->mutex);
    free(lock);
}

void cb_lock_acquire(cb_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
}

void cb_lock_release(cb_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

cb_condition *cb_condition_create(void)
{
    cb_condition *condition = malloc(sizeof *condition);
    if (condition && pthread_cond_init(&condition->variable, NULL) == 0)
        return condition;
    free(condition);
    return NULL;
}

void cb_condition_destroy(cb_condition *condition)
{
    if (condition)
        pthread_cond_destroy(&condition->variable);
    free(condition);
}

void cb_condition_wait(cb_condition *condition, cb_lock *lock)
{
    pthread_cond_wait(&condition->variable, &lock->mutex);
}

void cb_condition_wake_one(cb_condition *condition)
{
    pthread_cond_signal(&condition->variable);
}

void cb_condition_wake_all(cb_condition *condition)
{
    pthread_cond_broadcast(&condition->variable);
}
