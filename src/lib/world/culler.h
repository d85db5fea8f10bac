/* cb_culler: a scene with one view, fed from a cb_world. Each call here passes on to one of them.
 */
#ifndef CB_WORLD_CULLER_H
#define CB_WORLD_CULLER_H

#include "lib/cull/spec.h"
#include "lib/view/view.h"
#include "lib/world/world.h"

struct cb_culler {
    cb_scene *scene;
    cb_view *view;
};

cb_culler *cb_culler_open(const char *spec, const cb_culler_env *env, cb_error *error);

/* Prepares and commits this one chunk, or removes it if the world has none there. */
bool cb_culler_rebuild(cb_culler *culler, const cb_world *world, cb_chunk_pos pos, cb_error *error);

/* One frame, front-to-back order included: the span to time. See cb_view_run. */
const cb_cull_result *cb_culler_run(cb_culler *culler, const cb_camera *camera, uint64_t frame);

static inline const cb_culler_info *cb_culler_describe(const cb_culler *culler)
{
    return &culler->scene->info;
}

/* The most bytes held at any one time. It leaves out what plug-ins and extra tables allocate. */
static inline size_t cb_culler_peak_memory(const cb_culler *culler)
{
    return atomic_load(&culler->scene->heap->peak_bytes);
}

/* Any thread may run these two. */
static inline bool cb_culler_prepare(const cb_culler *culler, const cb_snapshot *snapshot,
                                     cb_prepared *prepared, cb_error *error)
{
    return cb_scene_prepare_snapshot(culler->scene, snapshot, NULL, prepared, error);
}

static inline void cb_culler_discard(const cb_culler *culler, cb_prepared *prepared)
{
    cb_scene_discard_data(culler->scene, prepared);
}

/* Takes the data, even on failure. */
static inline bool cb_culler_commit(cb_culler *culler, cb_prepared *prepared, cb_error *error)
{
    return cb_scene_commit_data(culler->scene, prepared, error);
}

static inline bool cb_culler_invalidate(cb_culler *culler, cb_chunk_pos pos, bool still_hides,
                                        cb_error *error)
{
    return cb_scene_invalidate(culler->scene, pos, still_hides, error);
}

static inline void cb_culler_remove(cb_culler *culler, cb_chunk_pos pos)
{
    cb_scene_remove(culler->scene, pos);
}

static inline bool cb_culler_get_debug(cb_culler *culler, cb_culler_debug *debug, cb_error *error)
{
    return cb_view_get_debug(culler->view, debug, error);
}

#endif
