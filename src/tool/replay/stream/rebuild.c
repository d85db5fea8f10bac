#include "tool/replay/stream/rebuild.h"

#include <stdlib.h>

#include "tool/replay/own_clock.h"
#include "tool/system/memory.h"

static void run(cb_task *task)
{
    cb_rebuild *job = (cb_rebuild *)task;
    cb_quad scratch[CB_MAX_QUADS];
    cb_snapshot snapshot;
    uint64_t start_ns = cb_own_ns();
    cb_snapshot_take(&snapshot, &job->around);
    job->prepare_ns = cb_own_ns() - start_ns;
    const size_t count = job->mesher == CB_MESHER_BINARY
                             ? cb_mesh_snapshot(&snapshot, scratch)
                             : cb_mesh_neighbourhood(&job->around, job->mesher, scratch);
    job->mesh = count ? cb_mesh_create(scratch, count) : NULL;
    start_ns = cb_own_ns();
    cb_chunk_rows rows = cb_snapshot_rows(&snapshot);
    rows.models = job->has_models ? &job->models : NULL;
    job->prepared = cb_scene_prepare_rows(job->scene, &rows, &job->error);
    job->prepare_ns += cb_own_ns() - start_ns;
    if (!job->prepared)
        free(job->mesh);
}

cb_rebuild *cb_rebuild_create(const cb_world *world, cb_chunk_pos pos, const cb_scene *scene,
                              cb_mesher mesher, uint64_t token)
{
    cb_rebuild *job = cb_new_unset(sizeof *job);
    *job = (cb_rebuild){.task.run = run,
                        .token = token,
                        .around = cb_world_neighbourhood(world, pos),
                        .scene = scene,
                        .mesher = mesher};
    job->has_models = cb_world_overhang(world, pos, &job->models);
    cb_chunk_retain(job->around.centre);
    for (int side = 0; side < CB_SIDES; side++)
        cb_chunk_retain(job->around.sides[side]);
    return job;
}

void cb_rebuild_destroy(cb_task *jobs)
{
    while (jobs) {
        cb_rebuild *job = (cb_rebuild *)jobs;
        jobs = jobs->next;
        if (job->prepared) {
            cb_scene_discard(job->scene, job->prepared);
            free(job->mesh);
        }
        cb_chunk_release(job->around.centre);
        for (int side = 0; side < CB_SIDES; side++)
            cb_chunk_release(job->around.sides[side]);
        free(job);
    }
}

static void submit(void *pool, cb_task *jobs)
{
    cb_thread_pool_submit(pool, jobs);
}

static cb_task *collect(void *pool)
{
    return cb_thread_pool_collect(pool);
}

static cb_task *recall(void *pool)
{
    return cb_thread_pool_recall(pool);
}

cb_rebuild_runner cb_rebuild_runner_on(cb_thread_pool *pool)
{
    return (cb_rebuild_runner){pool, submit, collect, recall};
}
