#include "lib/world/culler.h"

#include <stdlib.h>

#include "base/error.h"
#include "lib/world/snapshot.h"

cb_culler *cb_culler_open(const char *spec, const cb_culler_env *env, cb_error *error)
{
    cb_culler *culler = calloc(1, sizeof *culler);
    if (!culler) {
        (void)cb_fail_memory(error);
        return NULL;
    }
    culler->scene = cb_scene_open(spec, env, &(cb_scene_setup){0}, error);
    culler->view = culler->scene ? cb_view_create(culler->scene, error) : NULL;
    if (culler->view)
        return culler;
    cb_culler_destroy(culler);
    return NULL;
}

cb_culler *cb_culler_create(const char *spec, int32_t max_distance, cb_error *error)
{
    return cb_culler_open(spec, &(cb_culler_env){.max_distance = max_distance}, error);
}

void cb_culler_destroy(cb_culler *culler)
{
    if (culler)
        cb_scene_destroy(culler->scene);
    free(culler);
}

bool cb_culler_rebuild(cb_culler *culler, const cb_world *world, cb_chunk_pos pos, cb_error *error)
{
    const cb_neighbourhood around = cb_world_neighbourhood(world, pos);
    if (!around.centre) {
        cb_scene_remove(culler->scene, pos);
        return true;
    }
    cb_snapshot snapshot;
    cb_snapshot_take(&snapshot, &around);
    cb_box overhang;
    const bool has_overhang = cb_world_overhang(world, pos, &overhang);
    cb_prepared prepared;
    return cb_scene_prepare_snapshot(culler->scene, &snapshot, has_overhang ? &overhang : NULL,
                                     &prepared, error) &&
           cb_scene_commit_data(culler->scene, &prepared, error);
}

bool cb_culler_update_chunk(cb_culler *culler, const cb_world *world, cb_chunk_pos pos,
                            cb_error *error)
{
    bool ok = cb_pos_check(pos, error) && cb_culler_rebuild(culler, world, pos, error);
    for (int side = 0; ok && side < CB_SIDES; side++)
        ok = cb_culler_rebuild(culler, world, cb_pos_step(pos, side), error);
    return ok;
}

bool cb_culler_load_world(cb_culler *culler, const cb_world *world, cb_error *error)
{
    cb_scene_reset(culler->scene);
    cb_view_reset(culler->view);
    cb_pos_list all = {0};
    bool ok = cb_world_list(world, &all, error);
    for (size_t i = 0; ok && i < all.count; i++)
        ok = cb_culler_rebuild(culler, world, all.items[i], error);
    cb_pos_list_free(&all);
    return ok;
}

const cb_cull_result *cb_culler_run(cb_culler *culler, const cb_camera *camera, uint64_t frame)
{
    return cb_view_run(culler->view, camera, frame);
}

bool cb_culler_cull(cb_culler *culler, const cb_camera *camera, const cb_chunk_pos **chunks,
                    size_t *count, cb_error *error)
{
    return cb_view_cull(culler->view, camera, chunks, count, error);
}

void cb_culler_test_boxes(const cb_culler *culler, const cb_box *boxes, size_t count,
                          uint8_t *visible)
{
    cb_view_test_boxes(culler->view, boxes, count, visible);
}

void cb_culler_reset(cb_culler *culler)
{
    cb_view_reset(culler->view);
}

cb_view *cb_culler_view(cb_culler *culler)
{
    return culler->view;
}
