/* One chunk's rebuild, and the interface to whatever runs it. */
#ifndef CB_REPLAY_STREAM_REBUILD_H
#define CB_REPLAY_STREAM_REBUILD_H

#include "tool/replay/thread_pool.h"
#include "tool/worlds/mesh.h"

typedef struct cb_rebuild {
    cb_task task; /* first, so that a list of tasks is a list of jobs */
    uint64_t token;
    /* Chunks never change, so holding these seven is a snapshot of the moment of dispatch. */
    cb_neighbourhood around;
    bool has_models;
    cb_box models;
    const cb_scene *scene;
    cb_mesher mesher;
    /* The results, which belong to the job while `prepared` is not NULL. */
    cb_prepared *prepared;
    cb_mesh *mesh;       /* NULL if there are no quads */
    uint64_t prepare_ns; /* all its time but the mesher's */
    cb_error error;      /* why a job that has run has no results */
} cb_rebuild;

/* Any thread may run its task. */
cb_rebuild *cb_rebuild_create(const cb_world *world, cb_chunk_pos pos, const cb_scene *scene,
                              cb_mesher mesher, uint64_t token);
/* Frees a list of jobs, which may be empty. */
void cb_rebuild_destroy(cb_task *jobs);

/* Stands in for the workers, as cb_thread_pool's functions of the same names. Jobs may come back in
 * any order and however late. */
typedef struct cb_rebuild_runner {
    void *context;
    void (*submit)(void *context, cb_task *jobs);
    cb_task *(*collect)(void *context);
    cb_task *(*recall)(void *context);
} cb_rebuild_runner;

cb_rebuild_runner cb_rebuild_runner_on(cb_thread_pool *pool);

#endif
