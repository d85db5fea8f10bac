/* Worker threads that start tasks in the order given: streaming's rebuilds, and the ray caster's
 * strips. One thread makes all the calls. */
#ifndef CB_REPLAY_THREAD_POOL_H
#define CB_REPLAY_THREAD_POOL_H

#include "base/error.h"

/* Tasks travel as lists. Put one first in a struct that holds its data. */
typedef struct cb_task {
    struct cb_task *next;
    void (*run)(struct cb_task *task);
} cb_task;

typedef struct cb_thread_pool cb_thread_pool;

cb_thread_pool *cb_thread_pool_create(int32_t workers, cb_error *error);
/* Every task must have been collected or recalled. Takes NULL. */
void cb_thread_pool_destroy(cb_thread_pool *pool);

void cb_thread_pool_submit(cb_thread_pool *pool, cb_task *tasks);
/* Hands back the tasks that have run, without waiting. */
cb_task *cb_thread_pool_collect(cb_thread_pool *pool);
/* Waits for the tasks that are running, and hands back all of them, run or not. */
cb_task *cb_thread_pool_recall(cb_thread_pool *pool);
/* Returns when every task has run. */
void cb_thread_pool_wait(cb_thread_pool *pool);

#endif
