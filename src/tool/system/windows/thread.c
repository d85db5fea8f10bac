#include "tool/system/thread.h"

#include <process.h>
#include <stdlib.h>

#include "tool/system/windows/win32.h"

#define STACK_BYTES (8U << 20)

struct cb_thread {
    HANDLE handle;
    void (*run)(void *context);
    void *context;
};

struct cb_lock {
    SRWLOCK lock;
};

struct cb_condition {
    CONDITION_VARIABLE variable;
};

static unsigned __stdcall enter(void *argument)
{
    const cb_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

cb_thread *cb_thread_start(void (*run)(void *context), void *context)
{
    cb_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (cb_thread){.run = run, .context = context};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    thread->handle = (HANDLE)_beginthreadex(NULL, STACK_BYTES, enter, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread->handle)
        return thread;
    free(thread);
    return NULL;
}

void cb_thread_join(cb_thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

cb_lock *cb_lock_create(void)
{
    cb_lock *lock = malloc(sizeof *lock);
    if (lock)
        InitializeSRWLock(&lock->lock);
    return lock;
}

void cb_lock_destroy(cb_lock *lock)
{
    free(lock);
}

void cb_lock_acquire(cb_lock *lock)
{
    AcquireSRWLockExclusive(&lock->lock);
}

void cb_lock_release(cb_lock *lock)
{
    ReleaseSRWLockExclusive(&lock->lock);
}

cb_condition *cb_condition_create(void)
{
    cb_condition *condition = malloc(sizeof *condition);
    if (condition)
        InitializeConditionVariable(&condition->variable);
    return condition;
}

void cb_condition_destroy(cb_condition *condition)
{
    free(condition);
}

void cb_condition_wait(cb_condition *condition, cb_lock *lock)
{
    SleepConditionVariableSRW(&condition->variable, &lock->lock, INFINITE, 0);
}

void cb_condition_wake_one(cb_condition *condition)
{
    WakeConditionVariable(&condition->variable);
}

void cb_condition_wake_all(cb_condition *condition)
{
    WakeAllConditionVariable(&condition->variable);
}
