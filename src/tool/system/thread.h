/* Threads, locks and conditions. For atomics, use <stdatomic.h>. */
#ifndef CB_SYSTEM_THREAD_H
#define CB_SYSTEM_THREAD_H

#include <stdbool.h>
#include <stdint.h>

typedef struct cb_thread cb_thread;
typedef struct cb_lock cb_lock;
typedef struct cb_condition cb_condition;

/* The thread has 8 MiB of stack on every system. NULL on failure, with errno set. */
cb_thread *cb_thread_start(void (*run)(void *context), void *context);
/* Waits for the thread to end, and frees it. */
void cb_thread_join(cb_thread *thread);

/* Each `create` returns NULL when out of memory, and each `destroy` accepts NULL. */
cb_lock *cb_lock_create(void);
void cb_lock_destroy(cb_lock *lock);
void cb_lock_acquire(cb_lock *lock);
void cb_lock_release(cb_lock *lock);

cb_condition *cb_condition_create(void);
void cb_condition_destroy(cb_condition *condition);
/* A wait can end for no reason, so call this in a loop. */
void cb_condition_wait(cb_condition *condition, cb_lock *lock);
void cb_condition_wake_one(cb_condition *condition);
void cb_condition_wake_all(cb_condition *condition);

#endif
