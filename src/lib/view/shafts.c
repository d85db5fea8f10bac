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

static bool is_in_cube(const cb_rays *rays, cb_chunk_pos pos)
{
    return pos.x >= rays->min.x && pos.x <= rays->max.x && pos.y >= rays->min.y &&
           pos.y <= rays->max.y && pos.z >= rays->min.z && pos.z <= rays->max.z;
}

/* ---- Finding breaches ---- */

/* Whether a ray can pass into a box through one of its sides. */
static bool may_enter(const cb_rays *rays, const cb_box *box, int side)
{
    const int axis = side / 2;
    if (rays->direction)
        return side & 1 ? rays->direction[axis] < 0 : rays->direction[axis] > 0;
    return side & 1 ? rays->eyes.max[axis] >= box->max[axis]
                    : rays->eyes.min[axis] <= box->min[axis];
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
    cb_region_walk walk = cb_regions_between(&held->regions, rays->min, rays->max);
    for (const cb_held_region *region; (region = cb_region_walk_next(&walk));) {
        for (int side = 0; region->breach_count > 0 && side < CB_SIDES; side++) {
            /* Of a region's chunks, those at its far end from a side are the easiest to enter. */
            const cb_box easiest =
                cb_chunk_box(cb_slot_pos(walk.corner, side & 1 ? 0 : CB_REGION_CHUNKS - 1));
            if (!from_behind && !may_enter(rays, &easiest, side))
                continue;
            for (int y = 0; y < 8; y++) {
                for (uint64_t bits = region->breached[side][y]; bits; bits &= bits - 1) {
                    const cb_chunk_pos pos = cb_slot_pos(walk.corner, 64 * y + cb_ctz64(bits));
                    const cb_box own = cb_chunk_box(pos);
                    /* Cullers count on no face at the end of the range. */
                    if (!is_in_cube(rays, cb_pos_step(pos, side)) || !is_in_cube(rays, pos))
                        continue;
                    if (!from_behind &&
                        (!may_enter(rays, &own, side) ||
                         (rays->has_frustum && !cb_frustum_has_chunk(&rays->frustum, pos))))
                        continue;
                    const cb_box breach = grown(cb_held_breach(held, pos, side));
                    visit(context, rays, &breach);
                }
            }
        }
    }
}

/* ---- Shafts ---- */

static void join(cb_box *box, const cb_box *other)
{
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = CB_MIN(box->min[axis], other->min[axis]);
        box->max[axis] = CB_MAX(box->max[axis], other->max[axis]);
    }
}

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
    join(&shafts->items[shafts->count - 1].start, &shaft.start);
    join(&shafts->items[shafts->count - 1].step, &shaft.step);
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
    join(&box, &last);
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

    cb_region_walk walk = cb_regions_between(&held->regions, rays->min, rays->max);
    for (const cb_held_region *region; (region = cb_region_walk_next(&walk));) {
        cb_shafts near;
        select_shafts(&near, shafts, walk.corner);
        uint64_t mask[8];
        memcpy(mask, region->drawable, sizeof mask);
        if (near.count == 0 ||
            (rays->has_frustum &&
             !cb_frustum_clip_region(&rays->frustum, rays->frustum.count, walk.corner, mask)))
            continue;
        for (int y = 0; y < 8; y++) {
            for (uint64_t bits = mask[y]; bits; bits &= bits - 1) {
                const cb_chunk_pos pos = cb_slot_pos(walk.corner, 64 * y + cb_ctz64(bits));
                if (is_in_cube(rays, pos) && meet_chunk(&near, pos))
                    result->chunks[count++] = pos;
            }
        }
    }
    if (result->has_floors)
        memset(result->floors + first_added, 0, count - first_added);
    result->count = count;
}
