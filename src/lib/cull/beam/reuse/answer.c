#include "lib/cull/beam/reuse/answer.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/frustum.h"
#include "base/vector.h"
#include "lib/cull/store_history.h"
#include "lib/scene/scene.h"
#include "lib/view/camera.h"
#include "lib/view/chunk_list.h"

/* Past this many changes in range, a new sweep is cheaper than testing each. */
#define MOST_TESTED_CHANGES 48
#define CONE_ROUNDING 1e-9 /* far more than the test of a ray against the cone can be out by */

/* ---- Regions ---- */

cb_box cb_box_within_chunk(cb_box box, cb_chunk_pos pos)
{
    const cb_box chunk = cb_chunk_box(pos);
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = CB_MAX(box.min[axis], chunk.min[axis]);
        box.max[axis] = CB_MIN(box.max[axis], chunk.max[axis]);
    }
    return box;
}

cb_beam_rays cb_region_rays(const cb_eye_region *region)
{
    cb_beam_rays rays = {.camera = region->cone};
    rays.camera.near_plane = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double min = region->eyes.min[axis], max = region->eyes.max[axis];
        /* Far from the origin the middle is rounded, so the reach is measured from it. */
        const double middle = rays.camera.eye[axis] = min + (max - min) / 2;
        rays.reach[axis] = CB_MAX(max - middle, middle - min);
    }
    return rays;
}

bool cb_cone_holds_ray(const cb_camera *cone, const double ray[3])
{
    const double depth = cb_dot(ray, cone->forward) * (1 - CONE_ROUNDING);
    return fabs(cb_dot(ray, cone->right)) <= depth * cone->tan_half_x &&
           fabs(cb_dot(ray, cone->up)) <= depth * cone->tan_half_y;
}

bool cb_region_holds_camera(const cb_eye_region *region, const cb_camera *camera)
{
    const cb_camera *cone = &region->cone;
    bool holds = cb_pos_equal(camera->chunk, cone->chunk) && camera->distance <= cone->distance;
    for (int axis = 0; axis < 3; axis++)
        holds &= camera->eye[axis] >= region->eyes.min[axis] &&
                 camera->eye[axis] <= region->eyes.max[axis];
    /* Both frusta are convex, so the four corners settle it. */
    for (int corner = 0; holds && corner < 4; corner++) {
        double ray[3];
        cb_camera_ray(camera, corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, ray);
        holds = cb_cone_holds_ray(cone, ray);
    }
    return holds;
}

/* ---- Sweeping ---- */

bool cb_answer_init(cb_answer *answer, const cb_beam_scene *scene)
{
    *answer = (cb_answer){.mask_of.heap = cb_store_heap(&scene->store)};
    return cb_beam_sweeper_init(&answer->sweeper, scene);
}

void cb_answer_free(cb_answer *answer)
{
    cb_beam_sweeper_free(&answer->sweeper);
    cb_free(answer->mask_of.heap, answer->found);
    cb_free(answer->mask_of.heap, answer->found_floors);
    cb_free(answer->mask_of.heap, answer->masks);
    cb_map_free(&answer->mask_of);
}

static void forget_chunks(cb_answer *answer)
{
    while (answer->mask_count > 0)
        cb_map_remove(&answer->mask_of, cb_region_of(answer->masks[--answer->mask_count].corner));
}

bool cb_answer_fit(cb_answer *answer)
{
    const cb_beam_scene *scene = answer->sweeper.pass.scene;
    cb_heap *heap = answer->mask_of.heap;
    const size_t chunks = CB_MIN(scene->store.count, cb_range_volume(scene->max_distance));
    const size_t regions =
        CB_MIN(scene->store.regions.count, cb_range_volume(scene->max_distance / 8 + 1));
    if (!cb_beam_sweeper_fit(&answer->sweeper) ||
        !CB_HEAP_RESERVE(heap, answer->found, answer->found_capacity, chunks + 1) ||
        !CB_HEAP_RESERVE(heap, answer->found_floors, answer->floor_capacity, chunks + 1))
        return false;
    if (regions <= answer->mask_capacity)
        return true;
    const size_t capacity = regions + regions / 2 + 8;
    cb_kept_mask *masks = cb_map_reserve(&answer->mask_of, capacity)
                              ? cb_alloc(heap, capacity * sizeof *masks)
                              : NULL;
    if (!masks)
        return false;
    for (size_t i = 0; i < answer->mask_count; i++) {
        masks[i] = answer->masks[i];
        cb_map_put(&answer->mask_of, cb_region_of(masks[i].corner), &masks[i]);
    }
    cb_free(heap, answer->masks);
    answer->masks = masks;
    answer->mask_capacity = capacity;
    return true;
}

/* Finds or adds the chunk's mask. NULL if there is no room, which can happen only when masks are
 * still held for chunks that have been unloaded since the sweep. */
static cb_kept_mask *mask_for(cb_answer *answer, cb_chunk_pos pos)
{
    cb_kept_mask *mask = cb_map_get(&answer->mask_of, cb_region_of(pos));
    if (mask || answer->mask_count == answer->mask_capacity)
        return mask;
    mask = &answer->masks[answer->mask_count++];
    mask->corner = (cb_chunk_pos){pos.x & ~7, pos.y & ~7, pos.z & ~7};
    memset(mask->bits, 0, sizeof mask->bits);
    cb_map_put(&answer->mask_of, cb_region_of(pos), mask);
    return mask;
}

/* Without `floors`, they are kept whole. */
static void keep_chunks(cb_answer *answer, const cb_chunk_pos *chunks, const uint8_t *floors,
                        size_t count)
{
    cb_kept_mask *mask = NULL;
    for (size_t i = 0; i < count; i++) {
        const cb_chunk_pos pos = chunks[i];
        if (!mask ||
            ((pos.x ^ mask->corner.x) | (pos.y ^ mask->corner.y) | (pos.z ^ mask->corner.z)) & ~7)
            mask = mask_for(answer, pos);
        if (!mask) {
            answer->holds = false;
            return;
        }
        mask->bits[pos.y & 7] |= (uint64_t)1 << cb_region_slot(pos) % 64;
        mask->floors[cb_region_slot(pos)] = floors ? floors[i] : 0;
    }
}

void cb_answer_sweep(cb_answer *answer, const cb_eye_region *region, uint64_t changes,
                     uint64_t (*now_ns)(void), const cb_cull_result *work)
{
    forget_chunks(answer);
    answer->holds = true;
    answer->region = *region;
    answer->changes_seen = changes;
    answer->nearest_addition = INT32_MAX;
    const cb_beam_rays rays = cb_region_rays(region);
    cb_cull_result found = {.chunks = answer->found,
                            .stage_ns = work->stage_ns,
                            .counters = work->counters,
                            .floors = answer->found_floors};
    cb_beam_sweep(&answer->sweeper, &rays, &(cb_cull_request){.now_ns = now_ns}, &found);
    keep_chunks(answer, found.chunks, found.has_floors ? found.floors : NULL, found.count);
}

/* ---- Changes ---- */

/* Whether one of the region's rays may touch the chunk. */
static bool is_in_reach(const cb_answer *answer, cb_chunk_pos pos)
{
    cb_box box = cb_chunk_box(pos);
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] -= 1;
        box.max[axis] += 1;
    }
    return cb_pos_equal(pos, answer->region.cone.chunk) || cb_beam_sees_box(&answer->sweeper, &box);
}

static void follow_change(cb_answer *answer, const cb_store *store, const cb_change *change)
{
    const cb_chunk_pos pos = change->pos;
    const cb_region *region = cb_store_region(store, pos);
    const bool drawable = region && cb_region_bit(region->drawable, cb_region_slot(pos));
    cb_kept_mask *mask = cb_map_get(&answer->mask_of, cb_region_of(pos));
    if (mask && !drawable)
        mask->bits[pos.y & 7] &= ~((uint64_t)1 << cb_region_slot(pos) % 64);
    if (!is_in_reach(answer, pos))
        return;
    if (change->opened)
        answer->holds = false;
    if (change->closed)
        answer->nearest_addition =
            CB_MIN(answer->nearest_addition, (int32_t)cb_pos_apart(pos, answer->region.cone.chunk));
    if (drawable)
        keep_chunks(answer, &pos, NULL, 1);
}

void cb_answer_follow_changes(cb_answer *answer, const cb_store *store)
{
    const cb_store_history *history = store->history;
    /* The log is a ring. Once it has wrapped, a change that opened a block may be gone from it. */
    if (history->change_count - answer->changes_seen > CB_LOGGED_CHANGES)
        answer->holds = false;
    for (int tested = 0; answer->holds && answer->changes_seen < history->change_count;) {
        const cb_change *change = &history->changes[answer->changes_seen++ % CB_LOGGED_CHANGES];
        if ((int32_t)cb_pos_apart(change->pos, answer->region.cone.chunk) >
            answer->region.cone.distance)
            continue;
        if (++tested > MOST_TESTED_CHANGES)
            answer->holds = false;
        else
            follow_change(answer, store, change);
    }
}

/* ---- A frame ---- */

void cb_answer_list(const cb_answer *answer, const cb_camera *camera, cb_cull_result *result)
{
    cb_frustum frustum;
    cb_frustum_init(&frustum, camera);
    for (size_t i = 0; i < answer->mask_count; i++) {
        const cb_kept_mask *mask = &answer->masks[i];
        uint64_t bits[8];
        memcpy(bits, mask->bits, sizeof bits);
        const size_t first = result->count;
        if (cb_frustum_clip_region(&frustum, CB_FRUSTUM_PLANES, mask->corner, bits))
            cb_result_add_mask(result, mask->corner, bits);
        for (size_t k = first; result->floors && k < result->count; k++)
            result->floors[k] = mask->floors[cb_region_slot(result->chunks[k])];
    }
    result->has_floors = result->floors != NULL;
}
