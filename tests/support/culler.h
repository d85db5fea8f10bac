/* Short forms of the scene's and the view's calls, for tests that feed a cb_culler. */
#ifndef CB_TESTS_CULLER_H
#define CB_TESTS_CULLER_H

#include "lib/view/view.h"
#include "lib/world/culler.h"
#include "support/unit.h"
#include "tool/worlds/world.h"

static inline const cb_cull_result *cb_culler_run(cb_culler *culler, const cb_camera *camera,
                                                  uint64_t frame)
{
    const cb_chunk_pos *chunks;
    size_t count;
    cb_view_set_frame(culler->view, frame);
    require(cb_view_cull(culler->view, camera, &chunks, &count, NULL));
    return cb_view_result(culler->view);
}

static inline const cb_culler_info *cb_culler_describe(const cb_culler *culler)
{
    return cb_scene_describe(culler->scene);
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

#endif
