#include "tool/replay/thread_pool.h"

#include "tool/system/memory.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define STACK_BYTES ((size_t)8 << 20) /* Linux's default; Windows and macOS give less */

typedef struct task_queue {
    cb_task *first, *last;
} task_queue;

struct cb_thread_pool {
    pthread_mutex_t lock; /* over the queues, `running` and `stopping` */
    pthread_cond_t has_work, is_idle;
    task_queue waiting, finished;
    int32_t running;
    bool stopping;
    int32_t thread_count;
    pthread_t threads[];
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

static void *work(void *context)
{
    cb_thread_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        cb_task *task = pool->waiting.first;
        if (!task) {
            pthread_cond_wait(&pool->has_work, &pool->lock);
            continue;
        }
        pool->waiting.first = task->next;
        task->next = NULL;
        pool->running++;
        pthread_mutex_unlock(&pool->lock);
        task->run(task);
        pthread_mutex_lock(&pool->lock);
        pool->running--;
        append(&pool->finished, task);
        if (!is_busy(pool))
            pthread_cond_signal(&pool->is_idle);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool start(cb_thread_pool *pool, int32_t workers, cb_error *error)
{
    pool->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pool->has_work = pool->is_idle = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int failure = pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (!failure && pool->thread_count < workers) {
        failure = pthread_create(&pool->threads[pool->thread_count], &attributes, work, pool);
        pool->thread_count += !failure;
    }
    pthread_attr_destroy(&attributes);
    return !failure || cb_fail(error, CB_ERR_LIMIT, "cannot start worker thread %d of %d: %s",
                               pool->thread_count + 1, workers, strerror(failure));
}

cb_thread_pool *cb_thread_pool_create(int32_t workers, cb_error *error)
{
    assert(workers > 0);
    cb_thread_pool *pool = cb_new(1, sizeof *pool + (size_t)workers * sizeof(pthread_t));
    if (start(pool, workers, error))
        return pool;
    cb_thread_pool_destroy(pool);
    return NULL;
}

void cb_thread_pool_destroy(cb_thread_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    assert(!is_busy(pool) && !pool->finished.first);
    pool->stopping = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_work);
    for (int32_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->is_idle);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void cb_thread_pool_submit(cb_thread_pool *pool, cb_task *tasks)
{
    pthread_mutex_lock(&pool->lock);
    append(&pool->waiting, tasks);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_work);
}

cb_task *cb_thread_pool_collect(cb_thread_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    cb_task *tasks = take_all(&pool->finished);
    pthread_mutex_unlock(&pool->lock);
    return tasks;
}

cb_task *cb_thread_pool_recall(cb_thread_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    append(&pool->finished, take_all(&pool->waiting));
    pthread_mutex_unlock(&pool->lock);
    cb_thread_pool_wait(pool);
    return cb_thread_pool_collect(pool);
}

void cb_thread_pool_wait(cb_thread_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (is_busy(pool))
        pthread_cond_wait(&pool->is_idle, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
