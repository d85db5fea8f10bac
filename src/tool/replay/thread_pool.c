#include "tool/replay/thread_pool.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tool/system/thread.h"

typedef struct task_queue {
    cb_task *first, *last;
} task_queue;

struct cb_thread_pool {
    cb_lock *lock; /* over the queues, `running` and `stopping` */
    cb_condition *has_work, *is_idle;
    task_queue waiting, finished;
    int32_t running;
    bool stopping;
    int32_t thread_count;
    cb_thread *threads[];
};

static void append(task_queue *queue, cb_task *tasks)
{
    if (!tasks)
        return;
    *(queue->first ? &queue->last->next : &queue->first) = tasks;
    for (queue->last = tasks; queue->last->next;)
        queue->last = queue->last->next;
}

static cb_task *take_all(task_queue *queue)
{
    cb_task *tasks = queue->first;
    queue->first = NULL;
    return tasks;
}

static bool is_busy(const cb_thread_pool *pool)
{
    return pool->running || pool->waiting.first;
}

static void work(void *context)
{
    cb_thread_pool *pool = context;
    cb_lock_acquire(pool->lock);
    while (!pool->stopping) {
        cb_task *task = pool->waiting.first;
        if (!task) {
            cb_condition_wait(pool->has_work, pool->lock);
            continue;
        }
        pool->waiting.first = task->next;
        task->next = NULL;
        pool->running++;
        cb_lock_release(pool->lock);
        task->run(task);
        cb_lock_acquire(pool->lock);
        pool->running--;
        append(&pool->finished, task);
        if (!is_busy(pool))
            cb_condition_wake_one(pool->is_idle);
    }
    cb_lock_release(pool->lock);
}

static bool start(cb_thread_pool *pool, int32_t workers, cb_error *error)
{
    pool->lock = cb_lock_create();
    pool->has_work = cb_condition_create();
    pool->is_idle = cb_condition_create();
    if (!pool->lock || !pool->has_work || !pool->is_idle)
        return cb_fail_memory(error);
    for (; pool->thread_count < workers; pool->thread_count++)
        if (!(pool->threads[pool->thread_count] = cb_thread_start(work, pool)))
            return cb_fail(error, CB_ERR_LIMIT, "cannot start worker thread %d of %d: %s",
                           pool->thread_count + 1, workers, strerror(errno));
    return true;
}

cb_thread_pool *cb_thread_pool_create(int32_t workers, cb_error *error)
{
    assert(workers > 0);
    cb_thread_pool *pool = calloc(1, sizeof *pool + (size_t)workers * sizeof(cb_thread *));
    if (pool ? start(pool, workers, error) : cb_fail_memory(error))
        return pool;
    cb_thread_pool_destroy(pool);
    return NULL;
}

void cb_thread_pool_destroy(cb_thread_pool *pool)
{
    if (!pool)
        return;
    if (pool->thread_count > 0) {
        cb_lock_acquire(pool->lock);
        assert(!is_busy(pool) && !pool->finished.first);
        pool->stopping = true;
        cb_lock_release(pool->lock);
        cb_condition_wake_all(pool->has_work);
    }
    for (int32_t i = 0; i < pool->thread_count; i++)
        cb_thread_join(pool->threads[i]);
    cb_condition_destroy(pool->is_idle);
    cb_condition_destroy(pool->has_work);
    cb_lock_destroy(pool->lock);
    free(pool);
}

void cb_thread_pool_submit(cb_thread_pool *pool, cb_task *tasks)
{
    cb_lock_acquire(pool->lock);
    append(&pool->waiting, tasks);
    cb_lock_release(pool->lock);
    cb_condition_wake_all(pool->has_work);
}

cb_task *cb_thread_pool_collect(cb_thread_pool *pool)
{
    cb_lock_acquire(pool->lock);
    cb_task *tasks = take_all(&pool->finished);
    cb_lock_release(pool->lock);
    return tasks;
}

cb_task *cb_thread_pool_recall(cb_thread_pool *pool)
{
    cb_lock_acquire(pool->lock);
    append(&pool->finished, take_all(&pool->waiting));
    cb_lock_release(pool->lock);
    cb_thread_pool_wait(pool);
    return cb_thread_pool_collect(pool);
}

void cb_thread_pool_wait(cb_thread_pool *pool)
{
    cb_lock_acquire(pool->lock);
    while (is_busy(pool))
        cb_condition_wait(pool->is_idle, pool->lock);
    cb_lock_release(pool->lock);
}
