/* Setting up a sweep, and taking the world's shapes into its space. */
#include "lib/cull/beam/parallel/sweep.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/array.h"

/* Keeps the sides of beams off those of cells when rays run along an axis or a diagonal. */
#define PHASE 0.25
/* In cells. Boxes are cut off this far out, so that sums of their bounds stay finite. */
#define FAR_OFF 1e12

cb_parallel *cb_parallel_create(const cb_store *store, int32_t max_distance)
{
    cb_heap *heap = cb_store_heap(store);
    cb_parallel *sweep = cb_alloc_zeroed(heap, 1, sizeof *sweep);
    if (!sweep)
        return NULL;
    sweep->store = store;
    sweep->max_distance = max_distance;
    sweep->steps = cb_alloc(heap, (2 * (size_t)max_distance + 1) * CB_CELLS * sizeof *sweep->steps);
    if (sweep->steps)
        return sweep;
    cb_free(heap, sweep);
    return NULL;
}

void cb_parallel_destroy(cb_parallel *sweep)
{
    if (!sweep)
        return;
    cb_heap *heap = cb_store_heap(sweep->store);
    cb_free(heap, sweep->steps);
    cb_free(heap, sweep->regions);
    cb_free(heap, sweep);
}

bool cb_parallel_fit(cb_parallel *sweep)
{
    const size_t side = 2 * (size_t)sweep->max_distance / 8 + 2;
    return CB_HEAP_RESERVE(cb_store_heap(sweep->store), sweep->regions, sweep->region_capacity,
                           CB_MIN(sweep->store->regions.count, side * side * side));
}

/* For values above -65536. */
static int32_t round_down(double value)
{
    return (int32_t)(value + 65536) - 65536;
}

static void plan_steps(cb_parallel *sweep)
{
    for (int32_t depth = 0; depth < CB_CELLS * sweep->side; depth++) {
        cb_sweep_step *step = &sweep->steps[depth];
        step->has_middle = true;
        for (int i = 0; i < 2; i++) {
            const double middle = sweep->origin[i] + sweep->slope[i] * (depth + 0.5);
            const double reach = fabs(sweep->slope[i]) / 2 + CB_SWEEP_MARGIN;
            step->first[i] = (int16_t)round_down(middle - reach);
            step->last[i] = (int16_t)(round_down(middle + reach) + 1);
            step->middle[i] = (int16_t)round_down(middle - CB_SWEEP_MARGIN);
            step->has_middle &= step->middle[i] == round_down(middle + CB_SWEEP_MARGIN);
        }
    }
}

/* The least box of the sweep's space around some of a region's chunks. */
static cb_box bound_chunks(const cb_parallel *sweep, cb_chunk_pos at, const uint64_t mask[8])
{
    uint64_t columns = 0;
    uint32_t layers = 0;
    for (int y = 0; y < 8; y++) {
        columns |= mask[y];
        layers |= (uint32_t)(mask[y] != 0) << y;
    }
    cb_box across;
    cb_sweep_bound_cells(columns, (const int32_t[2]){at.x, at.z}, &across);
    const double min[3] = {across.min[CB_U], at.y + cb_ctz32(layers), across.min[CB_V]};
    const double max[3] = {across.max[CB_U], at.y + 32 - cb_clz32(layers), across.max[CB_V]};
    const cb_box blocks = {{16 * min[0], 16 * min[1], 16 * min[2]},
                           {16 * max[0], 16 * max[1], 16 * max[2]}};
    return cb_sweep_box(sweep, &blocks, 0);
}

static void note_bounds(cb_parallel *sweep, cb_sweep_region *listed)
{
    const cb_box box = bound_chunks(sweep, listed->region->corner, listed->present);
    for (int i = 0; i < 3; i++) {
        sweep->content.min[i] = CB_MIN(sweep->content.min[i], box.min[i]);
        sweep->content.max[i] = CB_MAX(sweep->content.max[i], box.max[i]);
    }
    for (int i = 0; i < 2; i++) {
        cb_sweep_span beams;
        cb_sweep_beams_over(sweep, &box, i, &beams);
        listed->bounds[i] = (cb_sweep_span){beams.first >> 3, beams.last >> 3};
    }
    listed->bounds[CB_W] = (cb_sweep_span){(int32_t)box.min[CB_W], (int32_t)box.max[CB_W]};
}

static void list_regions(cb_parallel *sweep, const cb_camera *camera)
{
    sweep->content = (cb_box){{FAR_OFF, FAR_OFF, FAR_OFF}, {-FAR_OFF, -FAR_OFF, -FAR_OFF}};
    sweep->region_count = 0;
    cb_region_walk walk = cb_store_walk(sweep->store, camera);
    for (const cb_region *region; (region = cb_region_walk_next(&walk));) {
        assert(sweep->region_count < sweep->region_capacity);
        cb_sweep_region *listed = &sweep->regions[sweep->region_count];
        memcpy(listed->present, region->present, sizeof listed->present);
        if (!cb_frustum_clip_region(&sweep->frustum, 0, region->corner, listed->present))
            continue;
        sweep->region_count++;
        listed->region = region;
        for (int y = 0; y < 8; y++)
            listed->untested[y] = region->drawable[y] & listed->present[y];
        note_bounds(sweep, listed);
        cb_parallel_turn(listed->present, sweep->axes[CB_W]);
        cb_parallel_turn(listed->untested, sweep->axes[CB_W]);
    }
}

/* A coordinate of the world, along u, v or w. */
static double to_cells(const cb_parallel *sweep, int i, double coordinate)
{
    const double cells = (coordinate - 16.0 * sweep->low[i]) / 2;
    return i == CB_W && sweep->mirrored ? CB_CELLS * sweep->side - cells : cells;
}

void cb_sweep_begin(cb_parallel *sweep, const cb_camera *camera, const double direction[3],
                    const cb_volume *volume)
{
    assert(camera->distance <= sweep->max_distance);
    int w_axis = 1;
    for (int axis = 0; axis < 3; axis++)
        w_axis = fabs(direction[axis]) > fabs(direction[w_axis]) ? axis : w_axis;
    const int32_t centre[3] = {camera->chunk.x, camera->chunk.y, camera->chunk.z};
    sweep->mirrored = direction[w_axis] < 0;
    sweep->side = 2 * camera->distance + 1;
    sweep->tiles = cb_sweep_tiles(camera->distance);
    for (int i = 0; i < 3; i++) {
        const int axis = sweep->axes[i] = cb_parallel_axis(w_axis, i);
        sweep->slot_steps[i] = axis == 0 ? 1 : axis == 1 ? 64 : 8;
        sweep->low[i] = centre[axis] - camera->distance;
        sweep->eye[i] = to_cells(sweep, i, camera->eye[axis]);
    }
    for (int i = 0; i < 2; i++) {
        sweep->slope[i] = direction[sweep->axes[i]] / fabs(direction[w_axis]);
        sweep->origin[i] = PHASE - CB_CELLS * (sweep->slope[i] > 0 ? sweep->side + 1 : 1);
    }
    sweep->has_start = false;
    plan_steps(sweep);
    cb_frustum_of_volume(&sweep->frustum, camera, volume);
    list_regions(sweep, camera);
}

cb_box cb_sweep_box(const cb_parallel *sweep, const cb_box *box, double margin)
{
    cb_box own;
    for (int i = 0; i < 3; i++) {
        const double from = to_cells(sweep, i, box->min[sweep->axes[i]]);
        const double to = to_cells(sweep, i, box->max[sweep->axes[i]]);
        const bool flips = i == CB_W && sweep->mirrored;
        /* fmax and fmin also make a bound that is no number as wide as it can be. */
        own.min[i] = fmin(fmax((flips ? to : from) - margin / 2, -FAR_OFF), FAR_OFF);
        own.max[i] = fmax(fmin((flips ? from : to) + margin / 2, FAR_OFF), -FAR_OFF);
    }
    return own;
}

cb_sweep_plane cb_sweep_plane_of(const cb_parallel *sweep, const cb_plane *plane)
{
    cb_sweep_plane own = {.constant = -plane->offset / 2};
    for (int i = 0; i < 3; i++) {
        own.along[i] = plane->normal[sweep->axes[i]] * (i == CB_W && sweep->mirrored ? -1 : 1);
        own.constant -= own.along[i] * sweep->eye[i];
    }
    return own;
}

bool cb_sweep_beams_over(const cb_parallel *sweep, const cb_box *box, int across,
                         cb_sweep_span *beams)
{
    const double at_front = sweep->origin[across] + sweep->slope[across] * box->min[CB_W];
    const double at_back = sweep->origin[across] + sweep->slope[across] * box->max[CB_W];
    const double first = box->min[across] - CB_MAX(at_front, at_back) - CB_SWEEP_MARGIN;
    const double last = box->max[across] - CB_MIN(at_front, at_back) + CB_SWEEP_MARGIN;
    const int32_t count = CB_CELLS * sweep->tiles;
    beams->first = round_down(CB_MIN(CB_MAX(first, 0), count));
    beams->last = round_down(CB_MAX(CB_MIN(last, count - 1), -1));
    return first >= 0 && last < count;
}

uint64_t cb_sweep_rectangle(const cb_sweep_span beams[2], const int32_t tile[2])
{
    int32_t first[2], last[2];
    for (int i = 0; i < 2; i++) {
        first[i] = CB_MAX(beams[i].first - CB_CELLS * tile[i], 0);
        last[i] = CB_MIN(beams[i].last - CB_CELLS * tile[i], 7);
        if (first[i] > last[i])
            return 0;
    }
    const uint64_t row = (0xffU << first[CB_U]) & (0xffU >> (7 - last[CB_U]));
    return (row * CB_EACH_ROW << 8 * first[CB_V]) & (UINT64_MAX >> 8 * (7 - last[CB_V]));
}

uint64_t cb_sweep_half_plane(double at, double per_u, double per_v)
{
    if (at + 7 * (CB_MIN(per_u, 0) + CB_MIN(per_v, 0)) >= 0)
        return UINT64_MAX;
    if (at + 7 * (CB_MAX(per_u, 0) + CB_MAX(per_v, 0)) < 0)
        return 0;
    /* In each row, the bits that pass are a run from the end where the value is greatest. */
    const double scale = 1 / CB_MAX(fabs(per_u), 1e-10);
    const double best = at + 7 * CB_MAX(per_u, 0);
    uint64_t bits = 0;
    for (int v = 0; v < 8; v++) {
        const double run = (best + per_v * v) * scale + 1;
        const int count = (int)CB_MIN(CB_MAX(run, 0), 8);
        bits |= (uint64_t)((per_u > 0 ? 0xff00U >> count : (1U << count) - 1) & 0xff) << 8 * v;
    }
    return bits;
}
