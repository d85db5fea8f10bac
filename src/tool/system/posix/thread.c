#include "tool/system/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"

#define NS_PER_SECOND 1000000000U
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

bool cb_condition_wait_until(cb_condition *condition, cb_lock *lock, uint64_t deadline_ns)
{
    const uint64_t now_ns = cb_now_ns();
    if (now_ns >= deadline_ns)
        return false;
    /* macOS can wait by the calendar's clock only. */
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    const uint64_t ns = (uint64_t)end.tv_nsec + (deadline_ns - now_ns);
    end.tv_sec += (time_t)(ns / NS_PER_SECOND);
    end.tv_nsec = (long)(ns % NS_PER_SECOND);
    pthread_cond_timedwait(&condition->variable, &lock->mutex, &end);
    return cb_now_ns() < deadline_ns;
}

void cb_condition_wake_one(cb_condition *condition)
{
    pthread_cond_signal(&condition->variable);
}

void cb_condition_wake_all(cb_condition *condition)
{
    pthread_cond_broadcast(&condition->variable);
}
