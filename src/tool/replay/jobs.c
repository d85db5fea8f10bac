#include "tool/replay/jobs.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "tool/replay/caches.h"
#include "tool/replay/own_clock.h"
#include "tool/replay/thread_pool.h"
#include "tool/system/memory.h"

struct cb_jobs {
    cb_task task; /* first, so that the pool's task leads back here */
    cb_view *view;
    int32_t delay_frames;
    cb_thread_pool *pool; /* in real time */
    uint64_t last_frame_ns;

    cb_job *job; /* taken and not yet counted */
    int32_t age_frames;
    uint64_t took_ns;
};

static void run_job(cb_task *task)
{
    cb_jobs *jobs = (cb_jobs *)task;
    const uint64_t start_ns = cb_own_ns();
    cb_job_run(jobs->job);
    jobs->took_ns = cb_own_ns() - start_ns;
}

cb_jobs *cb_jobs_create(cb_view *view, const cb_settings *settings, cb_error *error)
{
    cb_jobs *jobs = cb_new_unset(sizeof *jobs);
    *jobs = (cb_jobs){.task.run = run_job, .view = view, .delay_frames = settings->job_frames};
    if (!settings->real_time || (jobs->pool = cb_thread_pool_create(1, error)))
        return jobs;
    free(jobs);
    return NULL;
}

void cb_jobs_destroy(cb_jobs *jobs)
{
    if (!jobs)
        return;
    cb_jobs_finish(jobs);
    cb_thread_pool_destroy(jobs->pool);
    free(jobs);
}

uint64_t cb_jobs_finish(cb_jobs *jobs)
{
    if (!jobs->job)
        return 0;
    if (jobs->pool) {
        cb_thread_pool_wait(jobs->pool);
        cb_thread_pool_collect(jobs->pool);
    } else {
        run_job(&jobs->task);
    }
    jobs->job = NULL;
    return jobs->took_ns;
}

void cb_jobs_before_frame(cb_jobs *jobs, double seconds, bool cold, uint64_t *job_ns)
{
    if (!jobs->pool) {
        if (!jobs->job || ++jobs->age_frames < jobs->delay_frames)
            return;
        if (cold)
            cb_caches_empty();
        *job_ns += cb_jobs_finish(jobs);
        return;
    }
    /* A pause in the path says nothing more after a second. */
    const uint64_t due_ns = jobs->last_frame_ns + (uint64_t)(1e9 * CB_MAX(CB_MIN(seconds, 1), 0));
    const uint64_t now_ns = cb_now_ns();
    if (due_ns > now_ns)
        cb_sleep_ns(due_ns - now_ns);
    jobs->last_frame_ns = CB_MAX(due_ns, now_ns);
    if (jobs->job && cb_thread_pool_collect(jobs->pool)) {
        jobs->job = NULL;
        *job_ns += jobs->took_ns;
    }
}

uint64_t cb_jobs_take(cb_jobs *jobs)
{
    const uint64_t start_ns = cb_own_ns();
    cb_job *job = jobs->job ? NULL : cb_view_take_job(jobs->view);
    if (job) {
        jobs->job = job;
        jobs->age_frames = 0;
        jobs->task.next = NULL;
        if (jobs->pool)
            cb_thread_pool_submit(jobs->pool, &jobs->task);
    }
    return cb_own_ns() - start_ns;
}
