#include "lib/view/shafts.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/bits.h"

/* In blocks, round each breach. It is far more than any coordinate rounds by, and it puts the box
 * in front of an occluder that reaches into the missing blocks. */
#define MARGIN (1.0 / 64)

void cb_rays_init(cb_rays *rays, const cb_camera *camera, const double *direction,
                  const cb_volume *volume)
{
    const cb_chunk_pos c = camera->chunk;
    const int32_t d = camera->distance;
    *rays = (cb_rays){.direction = direction,
                      .min = {c.x - d, c.y - d, c.z - d},
                      .max = {c.x + d, c.y + d, c.z + d},
                      .has_frustum = true};
    memcpy(rays->eyes.min, camera->eye, sizeof camera->eye);
    memcpy(rays->eyes.max, camera->eye, sizeof camera->eye);
    cb_frustum_of_volume(&rays->frustum, camera, volume);
}

/* Chunks from min to max, both included. */
typedef struct chunk_box {
    int64_t min[3], max[3];
} chunk_box;

static chunk_box range_of(const cb_rays *rays)
{
    return (chunk_box){{rays->min.x, rays->min.y, rays->min.z},
                       {rays->max.x, rays->max.y, rays->max.z}};
}

/* Copies the bits of a region's mask that are in the box and, with a frustum, in that too. False if
 * there are none. */
static bool select_chunks(uint64_t selected[8], const uint64_t mask[8], cb_chunk_pos corner,
                          const chunk_box *box, const cb_frustum *frustum)
{
    const int64_t min[3] = {box->min[0] - corner.x, box->min[1] - corner.y, box->min[2] - corner.z};
    const int64_t max[3] = {box->max[0] - corner.x, box->max[1] - corner.y, box->max[2] - corner.z};
    memcpy(selected, mask, 8 * sizeof *mask);
    if (!cb_region_clip(selected, min, max))
        return false;
    uint64_t any = 0;
    for (int y = 0; y < 8; y++)
        any |= selected[y];
    return any && (!frustum || cb_frustum_clip_region(frustum, frustum->count, corner, selected));
}

/* ---- Finding breaches ---- */

/* The chunks in which a breach on this side matters. Its neighbour must be in range too, since
 * cullers count on no face at the end of the range. */
static chunk_box chunks_exposed(const cb_rays *rays, int side, bool from_behind)
{
    const int axis = side / 2;
    chunk_box box = range_of(rays);
    box.min[axis] += !(side & 1);
    box.max[axis] -= side & 1;
    if (from_behind)
        return box;
    /* Rays get in only if they come from that side. */
    if (rays->direction && (side & 1 ? rays->direction[axis] >= 0 : rays->direction[axis] <= 0))
        box.max[axis] = box.min[axis] - 1;
    else if (!rays->direction && side & 1)
        box.max[axis] = CB_MIN(box.max[axis], (int64_t)floor(rays->eyes.max[axis] / 16) - 1);
    else if (!rays->direction)
        box.min[axis] = CB_MAX(box.min[axis], (int64_t)ceil(rays->eyes.min[axis] / 16));
    return box;
}

static cb_box grown(cb_box box)
{
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] -= MARGIN;
        box.max[axis] += MARGIN;
    }
    return box;
}

void cb_visit_breaches(const cb_held *held, const cb_rays *rays, bool from_behind,
                       cb_breach_visitor *visit, void *context)
{
    chunk_box exposed[CB_SIDES];
    for (int side = 0; side < CB_SIDES; side++)
        exposed[side] = chunks_exposed(rays, side, from_behind);
    /* The missing blocks may be in the frustum when the chunk beside them is not. */
    const cb_frustum *frustum = rays->has_frustum && !from_behind ? &rays->frustum : NULL;
    cb_region_walk walk = cb_regions_between(&held->regions, rays->min, rays->max);
    for (const cb_held_region *region; (region = cb_region_walk_next(&walk));) {
        for (int side = 0; region->breach_count > 0 && side < CB_SIDES; side++) {
            uint64_t mask[8];
            if (!select_chunks(mask, region->breached[side], walk.corner, &exposed[side], frustum))
                continue;
            for (int y = 0; y < 8; y++) {
                for (uint64_t bits = mask[y]; bits; bits &= bits - 1) {
                    const cb_chunk_pos pos = cb_slot_pos(walk.corner, 64 * y + cb_ctz64(bits));
                    const cb_box breach = grown(cb_held_breach(held, pos, side));
                    visit(context, rays, &breach);
                }
            }
        }
    }
}

/* ---- Shafts ---- */

void cb_shafts_add(cb_shafts *shafts, const cb_rays *rays, const cb_box *breach)
{
    cb_shaft shaft = {.start = *breach};
    for (int axis = 0; axis < 3; axis++) {
        shaft.step.min[axis] =
            rays->direction ? rays->direction[axis] : breach->min[axis] - rays->eyes.max[axis];
        shaft.step.max[axis] =
            rays->direction ? rays->direction[axis] : breach->max[axis] - rays->eyes.min[axis];
    }
    if (shafts->count < (int)CB_COUNT_OF(shafts->items)) {
        shafts->items[shafts->count++] = shaft;
        return;
    }
    cb_box_join(&shafts->items[shafts->count - 1].start, &shaft.start);
    cb_box_join(&shafts->items[shafts->count - 1].step, &shaft.step);
}

/* Narrows the times from *first to *last to those t for which t * rate >= gap. */
static void narrow(double *first, double *last, double rate, double gap)
{
    if (rate > 0)
        *first = fmax(*first, gap / rate);
    else if (rate < 0)
        *last = fmin(*last, gap / rate);
    else if (gap > 0)
        *last = -1;
}

static bool shaft_meets_box(const cb_shaft *shaft, const cb_box *box)
{
    double first = 0, last = INFINITY;
    for (int axis = 0; axis < 3 && first <= last; axis++) {
        narrow(&first, &last, shaft->step.max[axis], box->min[axis] - shaft->start.max[axis]);
        narrow(&first, &last, -shaft->step.min[axis], shaft->start.min[axis] - box->max[axis]);
    }
    return first <= last;
}

bool cb_shafts_meet_box(const cb_shafts *shafts, const cb_box *box)
{
    for (int i = 0; i < shafts->count; i++)
        if (shaft_meets_box(&shafts->items[i], box))
            return true;
    return false;
}

static bool meet_chunk(const cb_shafts *shafts, cb_chunk_pos pos)
{
    const cb_box box = cb_chunk_box(pos);
    return cb_shafts_meet_box(shafts, &box);
}

/* The shafts that reach into a region. */
static void select_shafts(cb_shafts *selected, const cb_shafts *shafts, cb_chunk_pos corner)
{
    cb_box box = cb_chunk_box(corner);
    const cb_box last = cb_chunk_box(cb_slot_pos(corner, CB_REGION_CHUNKS - 1));
    cb_box_join(&box, &last);
    selected->count = 0;
    for (int i = 0; i < shafts->count; i++)
        if (shaft_meets_box(&shafts->items[i], &box))
            selected->items[selected->count++] = shafts->items[i];
}

void cb_shafts_keep(const cb_shafts *shafts, const cb_held *held, const cb_rays *rays,
                    cb_cull_result *result)
{
    if (shafts->count == 0)
        return;
    /* Those that the result has already are taken out, so that none is given twice. */
    size_t count = 0;
    for (size_t i = 0; i < result->count; i++) {
        result->chunks[count] = result->chunks[i];
        if (result->has_floors)
            result->floors[count] = result->floors[i];
        count += !meet_chunk(shafts, result->chunks[i]);
    }
    const size_t first_added = count;
    const chunk_box range = range_of(rays);

    cb_region_walk walk = cb_regions_between(&held->regions, rays->min, rays->max);
    for (const cb_held_region *region; (region = cb_region_walk_next(&walk));) {
        cb_shafts nearby;
        select_shafts(&nearby, shafts, walk.corner);
        uint64_t mask[8];
        if (nearby.count == 0 || !select_chunks(mask, region->drawable, walk.corner, &range,
                                                rays->has_frustum ? &rays->frustum : NULL))
            continue;
        for (int y = 0; y < 8; y++) {
            for (uint64_t bits = mask[y]; bits; bits &= bits - 1) {
                const cb_chunk_pos pos = cb_slot_pos(walk.corner, 64 * y + cb_ctz64(bits));
                if (meet_chunk(&nearby, pos))
                    result->chunks[count++] = pos;
            }
        }
    }
    if (result->has_floors)
        memset(result->floors + first_added, 0, count - first_added);
    result->count = count;
}
