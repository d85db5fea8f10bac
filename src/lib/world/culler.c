#include "lib/world/culler.h"

#include <stdlib.h>

#include "base/bits.h"
#include "base/error.h"
#include "base/world/snapshot.h"

cb_culler *cb_culler_create(const char *spec, int32_t max_distance, cb_error *error)
{
    cb_culler *culler = calloc(1, sizeof *culler);
    if (!culler)
        return cb_fail_null_memory(error);
    const cb_scene_setup setup = {.size = sizeof setup, .max_distance = max_distance, .spec = spec};
    culler->scene = cb_scene_create(&setup, error);
    culler->view = culler->scene ? cb_view_create(culler->scene, error) : NULL;
    if (culler->view)
        return culler;
    cb_culler_destroy(culler);
    return NULL;
}

void cb_culler_destroy(cb_culler *culler)
{
    if (culler)
        cb_scene_destroy(culler->scene);
    free(culler);
}

/* A snapshot has no faces between equal clear blocks. This gives those that are not seamless a face
 * on every side, and preparing the rows takes away the ones toward opaque blocks. */
static void add_inner_faces(cb_snapshot *snapshot, const cb_world *world, const cb_chunk *chunk)
{
    for (int row = 0; chunk->clear_count > 0 && row < CB_CHUNK_ROWS; row++) {
        unsigned inner = 0;
        for (unsigned bits = chunk->clear[row]; bits; bits &= bits - 1) {
            const int x = cb_ctz32(bits);
            if (!world->blocks.kinds[cb_chunk_block(chunk, row * 16 + x)].seamless)
                inner |= 1U << x;
        }
        for (int side = 0; side < CB_SIDES; side++)
            snapshot->faces[side][row] |= (uint16_t)inner;
    }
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
    add_inner_faces(&snapshot, world, around.centre);
    cb_chunk_rows rows = cb_snapshot_rows(&snapshot);
    cb_box models;
    rows.models = cb_world_overhang(world, pos, &models) ? &models : NULL;
    cb_prepared *prepared = cb_scene_prepare_rows(culler->scene, &rows, error);
    return prepared && cb_scene_commit(culler->scene, prepared, error);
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
