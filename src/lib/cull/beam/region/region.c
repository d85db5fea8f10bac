/* A small box in the open is swept, as an eye is. Any other is flooded. */
#include "lib/cull/beam/region/region.h"

#include <math.h>

#include "base/array.h"
#include "base/frustum.h"
#include "lib/cull/beam/region/flood.h"
#include "lib/cull/beam/reuse/answer.h"

static cb_chunk_pos chunk_holding(const double point[3], int32_t beyond)
{
    return (cb_chunk_pos){cb_chunk_of((int32_t)floor(point[0])) + beyond,
                          cb_chunk_of((int32_t)floor(point[1])) + beyond,
                          cb_chunk_of((int32_t)floor(point[2])) + beyond};
}

static bool can_be_swept(const cb_sight *sight)
{
    const cb_box *eyes = &sight->query->eyes;
    const cb_box home = cb_chunk_box(sight->home);
    int32_t min[3], max[3];
    for (int axis = 0; axis < 3; axis++) {
        if (eyes->max[axis] - eyes->min[axis] > CB_BEAM_MOST_SPREAD)
            return false;
        /* A sweep takes rays to start in rock if they may start on its face. */
        min[axis] = (int32_t)floor(eyes->min[axis] - home.min[axis] - 1e-6);
        max[axis] = (int32_t)floor(eyes->max[axis] - home.min[axis] + 1e-6);
    }
    return !cb_beam_may_hold_rock(sight->scene, sight->home, min, max);
}

static uint64_t no_clock(void)
{
    return 0;
}

/* Sweeps in all directions for the eyes in one chunk. `found` has room for the scene's chunks. */
static void sweep_part(cb_sight *sight, cb_beam_sweeper *sweeper, cb_chunk_pos home,
                       cb_chunk_pos *found)
{
    const cb_region_query *query = sight->query;
    /* With every_way, the frustum need only be a valid one. */
    const cb_camera any = {.right = {-1, 0, 0},
                           .up = {0, 1, 0},
                           .forward = {0, 0, 1},
                           .near_normal = {0, 0, 1},
                           .tan_half_x = 1,
                           .tan_half_y = 1,
                           .width_px = 1,
                           .height_px = 1,
                           .distance = query->distance,
                           .chunk = home};
    cb_beam_rays rays =
        cb_region_rays(&(cb_eye_region){cb_box_within_chunk(query->eyes, home), any});
    rays.every_way = true;
    cb_cull_result part = *sight->result;
    part.chunks = found;
    cb_beam_sweep(sweeper, &rays, &(cb_cull_request){.now_ns = no_clock}, &part);
    for (size_t i = 0; i < part.count; i++)
        cb_sight_keep(sight, found[i]);
    for (size_t i = 0; i < query->box_count; i++)
        query->visible[i] =
            query->visible[i] || (cb_camera_range_meets_box(&any, &query->boxes[i]) &&
                                  cb_beam_sees_box(sweeper, &query->boxes[i]));
}

static bool sweep_parts(cb_sight *sight, cb_beam_sweeper *sweeper)
{
    cb_heap *heap = cb_store_heap(&sight->scene->store);
    const size_t most = CB_MIN(sight->scene->store.count, cb_sight_index(sight, sight->max) + 1);
    cb_chunk_pos *found = cb_alloc(heap, (most + 1) * sizeof *found);
    if (!found)
        return false;
    const cb_chunk_pos first = sight->home, last = chunk_holding(sight->query->eyes.max, 0);
    for (int32_t x = first.x; x <= last.x; x++)
        for (int32_t y = first.y; y <= last.y; y++)
            for (int32_t z = first.z; z <= last.z; z++)
                sweep_part(sight, sweeper, (cb_chunk_pos){x, y, z}, found);
    cb_free(heap, found);
    return true;
}

bool cb_beam_cull_region(cb_beam_sweeper *sweeper, const cb_region_query *query,
                         cb_cull_result *result)
{
    cb_sight sight = {
        .scene = sweeper->pass.scene,
        .query = query,
        .home = chunk_holding(query->eyes.min, 0),
        .min = chunk_holding(query->eyes.min, -query->distance),
        .max = chunk_holding(query->eyes.max, query->distance),
        .result = result,
    };
    cb_heap *heap = cb_store_heap(&sight.scene->store);
    sight.kept =
        cb_alloc_zeroed(heap, cb_sight_index(&sight, sight.max) / 64 + 1, sizeof *sight.kept);
    const bool ok =
        sight.kept && (can_be_swept(&sight) ? sweep_parts(&sight, sweeper) : cb_flood(&sight));
    cb_free(heap, sight.kept);
    return ok;
}
