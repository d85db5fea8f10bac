#include "tool/replay/stream/rebuild.h"

#include <stdlib.h>

#include "tool/replay/own_clock.h"

cb_rebuild *cb_rebuild_create(const cb_world *world, cb_chunk_pos pos, const cb_scene *scene,
                              cb_mesher mesher, uint64_t token)
{
    cb_rebuild *job = malloc(sizeof *job);
    if (!job)
        return NULL;
    *job = (cb_rebuild){.token = token,
                        .around = cb_world_neighbourhood(world, pos),
                        .scene = scene,
                        .mesher = mesher};
    cb_chunk_retain(job->around.centre);
    for (int side = 0; side < CB_SIDES; side++)
        cb_chunk_retain(job->around.sides[side]);
    return job;
}

void cb_rebuild_run(cb_rebuild *job, cb_quad scratch[CB_MAX_QUADS])
{
    cb_snapshot snapshot;
    uint64_t start_ns = cb_own_ns();
    cb_snapshot_take(&snapshot, &job->around);
    job->prepare_ns = cb_own_ns() - start_ns;
    const size_t count = job->mesher == CB_MESHER_BINARY
                             ? cb_mesh_snapshot(&snapshot, scratch)
                             : cb_mesh_neighbourhood(&job->around, job->mesher, scratch);
    job->mesh = count ? cb_mesh_create(scratch, count) : NULL;
    start_ns = cb_own_ns();
    const cb_chunk_rows rows = cb_snapshot_rows(&snapshot);
    if (job->mesh || !count || cb_fail_memory(&job->error))
        job->prepared = cb_scene_prepare_rows(job->scene, &rows, &job->error);
    job->prepare_ns += cb_own_ns() - start_ns;
    if (!job->prepared)
        free(job->mesh);
}

void cb_rebuild_destroy(cb_rebuild *job)
{
    while (job) {
        cb_rebuild *next = job->next;
        if (job->prepared) {
            cb_scene_discard(job->scene, job->prepared);
            free(job->mesh);
        }
        cb_chunk_release(job->around.centre);
        for (int side = 0; side < CB_SIDES; side++)
            cb_chunk_release(job->around.sides[side]);
        free(job);
        job = next;
    }
}

/* ---- Running on a thread pool ---- */

static void run_task(cb_task *task)
{
    cb_quad scratch[CB_MAX_QUADS];
    cb_rebuild_run((cb_rebuild *)task, scratch);
}

static void submit(void *pool, cb_rebuild *jobs)
{
    for (cb_rebuild *job = jobs; job; job = job->next)
        job->task = (cb_task){(cb_task *)job->next, run_task};
    cb_thread_pool_submit(pool, (cb_task *)jobs);
}

static cb_rebuild *jobs_of(cb_task *tasks)
{
    for (cb_task *task = tasks; task; task = task->next)
        ((cb_rebuild *)task)->next = (cb_rebuild *)task->next;
    return (cb_rebuild *)tasks;
}

static cb_rebuild *collect(void *pool)
{
    return jobs_of(cb_thread_pool_collect(pool));
}

static cb_rebuild *recall(void *pool)
{
    return jobs_of(cb_thread_pool_recall(pool));
}

cb_rebuild_runner cb_rebuild_runner_on(cb_thread_pool *pool)
{
    return (cb_rebuild_runner){pool, submit, collect, recall};
}
