/* Rays are followed in bundles of nearly equal slope. A bundle has a bit for each block that one of
 * its rays may be in, and bounds on where its rays can be. Each narrows the other, slab by slab. */
#include "lib/cull/beam/region/flood.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/bits.h"
#include "lib/cull/beam/region/planks.h"

#define SHIFT 16 /* places and slopes are in units of 2^-16 */
#define ONE (1 << SHIFT)
/* Slopes are cut up before rays from one point would lie this many blocks apart, along u and v. */
#define U_SPREAD 14
#define V_SPREAD 32

/* At a plane, a bundle's rays lie within the box's side, that side again for the eyes' depths, the
 * spread, and a part of a block at each end. In a layer they move by up to 16 blocks, and a plank
 * starts up to 15 before them. */
#define WIDEST(spread) (2 * CB_MAX_REGION_SIDE + (spread) + 3)
_Static_assert(15 + WIDEST(U_SPREAD) + 16 <= 16 * CB_PLANK_CHUNKS, "a bundle must fit a plank");
_Static_assert(15 + WIDEST(V_SPREAD) + 16 <= CB_PLANK_ROWS, "and the planks at hand");

enum { U = CB_FLOOD_U, V = CB_FLOOD_V, W = CB_FLOOD_W };

/* Both ends are included. */
typedef struct span {
    int32_t low, high;
} span;

/* Some rays at the flood's plane. */
typedef struct bundle {
    span slopes[2], places[2]; /* along u and v */
    /* The open blocks that they may be leaving: rows from `first_row`, with bits from the chunk
     * `column`. With no rows, they may be in any block of their places. */
    int32_t column, first_row, row_count;
    uint64_t rows[WIDEST(V_SPREAD)];
} bundle;

typedef struct bundle_list {
    bundle *items;
    size_t count, capacity;
} bundle_list;

/* The blocks that one of the query's boxes touches, listed for one layer. */
typedef struct target {
    span blocks[3];
    uint8_t *visible;
    size_t next; /* one more than the index of the layer's next, or 0 */
} target;

typedef struct flood {
    cb_planks planks;
    cb_sight *sight;
    cb_heap *heap;
    int side;
    span eyes[3];    /* places */
    span sources[3]; /* the blocks that hold them */
    span held[3];    /* the blocks in range and within the scene's bounds */
    span content[3]; /* those and the query's boxes: outside them there is nothing to see */
    /* A stage takes the bundles from one plane to the next, which ends a layer or the eyes. */
    int32_t from, to;
    bundle_list bundles, next_bundles;
    target *targets, *near; /* all of this face's, and those that the current bundle may meet */
    size_t target_capacity, near_capacity, near_count;
    size_t first_targets[CB_MAX_DISTANCE + 3]; /* by layer, from layer -1, as target.next */
} flood;

static span overlap(span a, span b)
{
    return (span){CB_MAX(a.low, b.low), CB_MIN(a.high, b.high)};
}

static bool is_empty(span a)
{
    return a.low > a.high;
}

static span blocks_of(span places)
{
    return (span){places.low >> SHIFT, places.high >> SHIFT};
}

static span places_of(span blocks)
{
    return (span){blocks.low * ONE, (blocks.high + 1) * ONE - 1};
}

/* The bits of a row that starts at chunk `column`. */
static uint64_t bits_of(span blocks, int32_t column)
{
    const span bits =
        overlap((span){blocks.low - 16 * column, blocks.high - 16 * column}, (span){0, 63});
    return is_empty(bits) ? 0 : UINT64_MAX << bits.low & UINT64_MAX >> (63 - bits.high);
}

/* Where rays can be after some slabs, and anywhere on the way. */
static span moved(span places, span slopes, int32_t slabs)
{
    return (span){places.low + slopes.low * slabs, places.high + slopes.high * slabs};
}

static span swept(span places, span slopes, int32_t slabs)
{
    return moved(places, (span){CB_MIN(slopes.low, 0), CB_MAX(slopes.high, 0)}, slabs);
}

/* Where rays of these slopes from any eye can be at a plane, along u or v. An eye beyond the plane
 * counts as being on it. */
static span places_from_eyes(const flood *self, int across, span slopes, int32_t depth)
{
    const int64_t near = CB_MAX(depth * ONE - self->eyes[W].high, 0);
    const int64_t far = CB_MAX(depth * ONE - self->eyes[W].low, 0);
    const span by = {(int32_t)(slopes.low * (slopes.low < 0 ? far : near) >> SHIFT),
                     (int32_t)(slopes.high * (slopes.high > 0 ? far : near) >> SHIFT) + 1};
    return moved(self->eyes[across], by, 1);
}

/* The slopes that can take a ray from an eye to these places at a plane past the eyes. */
static span slopes_from_eyes(const flood *self, int across, span places, int32_t depth)
{
    const double near = CB_MAX(depth * ONE - self->eyes[W].high, 1),
                 far = depth * ONE - self->eyes[W].low;
    const double least = places.low - self->eyes[across].high,
                 most = places.high - self->eyes[across].low;
    const double low = least / (least < 0 ? near : far), high = most / (most > 0 ? near : far);
    return (span){(int32_t)(CB_MIN(CB_MAX(low, -1), 1) * ONE) - 1,
                  (int32_t)(CB_MAX(CB_MIN(high, 1), -1) * ONE) + 1};
}

static bool has_eyes(const flood *self)
{
    return self->from <= self->sources[W].high;
}

/* ---- One bundle through a stage ---- */

/* A bundle on its way. Rows are indexed as the planks' are, and are 0 outside `live`. */
typedef struct passage {
    uint64_t rows[CB_PLANK_ROWS];
    span live;
    uint64_t any; /* of all the rows */
} passage;

#define ROW(y) ((y) & (CB_PLANK_ROWS - 1))

static inline uint64_t turned(uint64_t bits, unsigned count)
{
    return bits << count | bits >> (-count & 63);
}

/* Lets the rays into a slab. Within it each can cross into the next block once along u and once
 * along v, in either order, and only from an open block. Each row passes its open blocks on to the
 * next, so one pass over the rows holds every such way. */
static void cross_slab(flood *self, const bundle *rays, int slab, passage *way)
{
    const uint64_t *holes = self->planks.holes[slab], *surface = self->planks.surface[slab / 2];
    const uint64_t window =
        bits_of(blocks_of(swept(rays->places[U], rays->slopes[U], 1)), rays->column);
    const span bounds = blocks_of(swept(rays->places[V], rays->slopes[V], 1));
    const unsigned turn = rays->slopes[U].high > 0 ? 1 : 63;
    const int32_t step = rays->slopes[V].high > 0 ? 1 : -1;
    if (step > 0)
        way->live.high = CB_MIN(way->live.high + 1, CB_MAX(bounds.high, way->live.high));
    else
        way->live.low = CB_MAX(way->live.low - 1, CB_MIN(bounds.low, way->live.low));
    uint64_t came = 0, any = 0;
    for (int32_t y = step > 0 ? way->live.low : way->live.high,
                 left = way->live.high - way->live.low;
         left >= 0; y += step, left--) {
        const uint64_t open = holes[ROW(y)], entered = way->rows[ROW(y)];
        const uint64_t reached = entered | came;
        const uint64_t touched = (reached | turned(reached & open, turn)) & window;
        any |= way->rows[ROW(y)] = came = touched & open;
        if (CB_UNLIKELY(touched & surface[ROW(y)]))
            cb_planks_keep(&self->planks, y, touched & surface[ROW(y)]);
    }
    way->any = any;
}

static void look_at_targets(const flood *self, const bundle *rays, int32_t depth,
                            const passage *way)
{
    for (size_t i = 0; i < self->near_count; i++) {
        const span *blocks = self->near[i].blocks;
        if (depth < blocks[W].low || depth > blocks[W].high)
            continue;
        const span rows = overlap(way->live, blocks[V]);
        const uint64_t bits = bits_of(blocks[U], rays->column);
        for (int32_t y = rows.low; y <= rows.high; y++)
            *self->near[i].visible |= (way->rows[ROW(y)] & bits) != 0;
    }
}

/* Lets a bundle's places at the far side of a slab and its bits narrow each other. False if no ray
 * is left. */
static bool leave_slab(bundle *rays, passage *way)
{
    if (!way->any)
        return false;
    const span columns = {16 * rays->column + cb_ctz64(way->any),
                          16 * rays->column + 63 - cb_clz64(way->any)};
    const span rows = blocks_of(rays->places[V]);
    span live = way->live;
    while (live.low <= live.high && (live.low < rows.low || !way->rows[ROW(live.low)]))
        way->rows[ROW(live.low++)] = 0;
    while (live.low <= live.high && (live.high > rows.high || !way->rows[ROW(live.high)]))
        way->rows[ROW(live.high--)] = 0;
    way->live = live;
    rays->places[U] = overlap(rays->places[U], places_of(columns));
    rays->places[V] = overlap(rays->places[V], places_of(live));
    return !is_empty(live) && !is_empty(rays->places[U]);
}

/* Starts the rays of the eyes in a slab. Those in opaque blocks have none. */
static void add_eyes(const flood *self, const bundle *rays, int slab, passage *way)
{
    const span rows = self->sources[V];
    const uint64_t bits = bits_of(self->sources[U], rays->column);
    for (int32_t y = rows.low; y <= rows.high; y++)
        way->rows[ROW(y)] |= bits & self->planks.holes[slab][ROW(y)];
    way->live = is_empty(way->live)
                    ? rows
                    : (span){CB_MIN(way->live.low, rows.low), CB_MAX(way->live.high, rows.high)};
}

static bool cross_slabs(flood *self, bundle *rays, int32_t column)
{
    passage way = {.live = blocks_of(rays->places[V])};
    if (rays->row_count > 0)
        way.live =
            overlap(way.live, (span){rays->first_row, rays->first_row + rays->row_count - 1});
    const int32_t shift = 16 * (column - rays->column);
    assert((shift > -64 && shift < 64) || rays->row_count == 0);
    const uint64_t all =
        self->from > self->sources[W].low ? bits_of(blocks_of(rays->places[U]), column) : 0;
    for (int32_t y = way.live.low; y <= way.live.high; y++) {
        const uint64_t bits = rays->row_count > 0 ? rays->rows[y - rays->first_row] : 0;
        way.rows[ROW(y)] = rays->row_count == 0 ? all : shift < 0 ? bits << -shift : bits >> shift;
    }
    rays->column = column;

    for (int32_t depth = self->from; depth < self->to; depth++) {
        const int slab = (self->side & 1 ? depth : ~depth) & 15;
        if (has_eyes(self))
            add_eyes(self, rays, slab, &way);
        cross_slab(self, rays, slab, &way);
        look_at_targets(self, rays, depth, &way);
        for (int i = 0; i < 2; i++)
            rays->places[i] = has_eyes(self) ? places_from_eyes(self, i, rays->slopes[i], depth + 1)
                                             : moved(rays->places[i], rays->slopes[i], 1);
        /* Until the last slab of eyes, more rays will start. */
        if (depth >= self->sources[W].high && !leave_slab(rays, &way))
            return false;
    }
    way.live = overlap(way.live, blocks_of(rays->places[V]));
    rays->first_row = way.live.low;
    rays->row_count = way.live.high - way.live.low + 1;
    assert(rays->row_count <= (int32_t)CB_COUNT_OF(rays->rows));
    for (int32_t y = way.live.low; y <= way.live.high; y++)
        rays->rows[y - way.live.low] = way.rows[ROW(y)];
    return rays->row_count > 0;
}

/* Lists the boxes not yet seen that touch these blocks. */
static void find_near_targets(flood *self, const span blocks[2])
{
    self->near_count = 0;
    for (size_t i = self->first_targets[(self->from >> 4) + 1]; i; i = self->targets[i - 1].next) {
        const target *box = &self->targets[i - 1];
        if (!is_empty(overlap(box->blocks[V], blocks[V])) &&
            !is_empty(overlap(box->blocks[U], blocks[U])) && !*box->visible)
            self->near[self->near_count++] = *box;
    }
}

/* Whether these blocks may hold anything that stops a ray or that is wanted. */
static bool holds_anything(flood *self, const span blocks[2])
{
    const span columns = overlap(blocks[U], self->held[U]),
               rows = overlap(blocks[V], self->held[V]);
    if (self->from < (self->held[W].low & ~15) || self->from > self->held[W].high)
        return false;
    for (int32_t v = rows.low >> 4; v <= rows.high >> 4; v++) {
        const uint64_t bits = (bits_of(rows, v) & 0xffff) * UINT64_C(0x0001000100010001);
        for (int32_t u = columns.low >> 4; u <= columns.high >> 4; u++) {
            const cb_turned_chunk *chunk = cb_planks_turn(&self->planks, u, v, self->from >> 4);
            uint64_t opaque[2], surface[2] = {0, 0};
            memcpy(opaque, chunk->slices->opaque_rows, sizeof opaque);
            if (chunk->is_wanted)
                memcpy(surface, chunk->slices->surface_rows, sizeof surface);
            if ((opaque[0] | opaque[1] | surface[0] | surface[1]) & bits)
                return true;
        }
    }
    return false;
}

typedef enum outlook { NOTHING_AHEAD, OPEN_AIR, BLOCKS_AHEAD } outlook;

/* Finds the blocks that a bundle can touch in the stage, and takes it through if they are all air.
 */
static outlook look_ahead(flood *self, bundle *rays, span blocks[2])
{
    for (int i = 0; i < 2; i++) {
        blocks[i] = blocks_of(swept(rays->places[i], rays->slopes[i], self->to - self->from));
        if (rays->slopes[i].high > 0 ? blocks[i].low > self->content[i].high
                                     : blocks[i].high < self->content[i].low)
            return NOTHING_AHEAD;
    }
    find_near_targets(self, blocks);
    if (has_eyes(self) || self->near_count > 0 || holds_anything(self, blocks))
        return BLOCKS_AHEAD;
    for (int i = 0; i < 2; i++)
        rays->places[i] = moved(rays->places[i], rays->slopes[i], self->to - self->from);
    rays->row_count = 0;
    return OPEN_AIR;
}

/* Takes a bundle that is narrow enough to the end of the stage. False if none of its rays gets
 * there. */
static bool advance(flood *self, bundle *rays, const span blocks[2])
{
    for (int32_t v = blocks[V].low >> 4; v <= blocks[V].high >> 4; v++)
        cb_planks_fetch(&self->planks, blocks[U].low >> 4, v, self->from >> 4);
    if (!cross_slabs(self, rays, blocks[U].low >> 4))
        return false;
    for (int i = 0; i < 2 && !has_eyes(self); i++) {
        rays->slopes[i] =
            overlap(rays->slopes[i], slopes_from_eyes(self, i, rays->places[i], self->to));
        if (is_empty(rays->slopes[i]))
            return false;
    }
    return true;
}

/* ---- All the bundles through a stage ---- */

/* Into how many parts a bundle's slopes along u or v must be cut to be narrow enough. */
static int32_t parts_needed(const flood *self, const bundle *rays, int across)
{
    const int64_t width = (int64_t)(rays->slopes[across].high - rays->slopes[across].low) *
                          (self->to - self->sources[W].low);
    const int64_t most = (int64_t)(across == U ? U_SPREAD : V_SPREAD) * ONE;
    return width <= most ? 1 : (int32_t)(width / most) + 1;
}

/* Narrows a bundle to one of `count` equal parts of its slopes. False if that holds no ray. */
static bool take_part(const flood *self, bundle *rays, int across, int32_t part, int32_t count)
{
    if (count == 1)
        return true;
    const span all = rays->slopes[across];
    rays->slopes[across] = (span){all.low + (all.high - all.low) * part / count,
                                  all.low + (all.high - all.low) * (part + 1) / count};
    rays->places[across] = overlap(
        rays->places[across], places_from_eyes(self, across, rays->slopes[across], self->from));
    return !is_empty(rays->places[across]);
}

/* Room for a copy of a bundle at the end of the next list, or NULL. */
static bundle *copy_to_next(flood *self, const bundle *rays)
{
    bundle_list *next = &self->next_bundles;
    if (next->count == next->capacity &&
        !CB_HEAP_RESERVE(self->heap, next->items, next->capacity, next->count + 1))
        return NULL;
    return memcpy(&next->items[next->count], rays,
                  offsetof(bundle, rows) + (size_t)rays->row_count * sizeof *rays->rows);
}

static bool advance_parts(flood *self, const bundle *whole, span blocks[2])
{
    const int32_t across = parts_needed(self, whole, U), up = parts_needed(self, whole, V);
    for (int32_t part = 0; part < across * up; part++) {
        bundle *rays = copy_to_next(self, whole);
        if (!rays)
            return false;
        if (!take_part(self, rays, U, part / up, across) ||
            !take_part(self, rays, V, part % up, up))
            continue;
        const outlook ahead = across * up == 1 ? BLOCKS_AHEAD : look_ahead(self, rays, blocks);
        self->next_bundles.count +=
            ahead == OPEN_AIR || (ahead == BLOCKS_AHEAD && advance(self, rays, blocks));
    }
    return true;
}

static bool advance_all(flood *self)
{
    bundle_list *next = &self->next_bundles;
    next->count = 0;
    for (size_t i = 0; i < self->bundles.count; i++) {
        bundle *rays = &self->bundles.items[i];
        span blocks[2];
        const outlook ahead = look_ahead(self, rays, blocks);
        if ((ahead == OPEN_AIR && !copy_to_next(self, rays)) ||
            (ahead == BLOCKS_AHEAD && !advance_parts(self, rays, blocks)))
            return false;
        next->count += ahead == OPEN_AIR;
    }
    const bundle_list done = *next;
    *next = self->bundles;
    self->bundles = done;
    return true;
}

/* ---- Faces ---- */

/* A box's ends along u, v or w, in blocks from the home chunk's corner. */
static void ends_of(const flood *self, const cb_box *box, int which, double ends[2])
{
    const cb_chunk_pos home = self->sight->home;
    const int axis = cb_flood_axis(self->side, which);
    const double corner = 16.0 * (axis == 0 ? home.x : axis == 1 ? home.y : home.z);
    const bool is_mirrored = which == W && !(self->side & 1);
    ends[0] = is_mirrored ? 16 - (box->max[axis] - corner) : box->min[axis] - corner;
    ends[1] = is_mirrored ? 16 - (box->min[axis] - corner) : box->max[axis] - corner;
}

/* The blocks of `within` that a box touches. A bound that is no number is as wide as can be. */
static span blocks_touched(const flood *self, const cb_box *box, int which, span within)
{
    double ends[2];
    ends_of(self, box, which, ends);
    return (span){(int32_t)fmin(fmax(ceil(ends[0]) - 1, within.low), within.high + 1),
                  (int32_t)fmax(fmin(floor(ends[1]), within.high), within.low - 1)};
}

/* The blocks of the chunks from min to max. */
static span blocks_between(const flood *self, cb_chunk_pos min, cb_chunk_pos max, int which)
{
    cb_box box = cb_chunk_box(min);
    memcpy(box.max, cb_chunk_box(max).max, sizeof box.max);
    double ends[2];
    ends_of(self, &box, which, ends);
    return (span){(int32_t)ends[0], (int32_t)ends[1] - 1};
}

static void measure_eyes(flood *self)
{
    const cb_box *eyes = &self->sight->query->eyes;
    cb_box blocks;
    for (int axis = 0; axis < 3; axis++) {
        blocks.min[axis] = floor(eyes->min[axis]);
        blocks.max[axis] = floor(eyes->max[axis]) + 1;
    }
    for (int i = 0; i < 3; i++) {
        double ends[2];
        ends_of(self, eyes, i, ends);
        /* One more unit takes in the block on either side of a ray that runs along a face. */
        self->eyes[i] = (span){(int32_t)floor(ends[0] * ONE) - 1, (int32_t)ceil(ends[1] * ONE) + 1};
        ends_of(self, &blocks, i, ends);
        self->sources[i] = (span){(int32_t)ends[0], (int32_t)ends[1] - 1};
    }
}

/* Lists the boxes by layer, and finds the content. */
static bool list_targets(flood *self)
{
    const cb_sight *sight = self->sight;
    const cb_region_query *query = sight->query;
    span range[3];
    for (int i = 0; i < 3; i++) {
        range[i] = blocks_between(self, sight->min, sight->max, i);
        const span held = sight->scene->store.count > 0
                              ? blocks_between(self, sight->scene->min, sight->scene->max, i)
                              : self->sources[i];
        self->content[i] = self->held[i] = overlap(range[i], held);
    }
    range[W].low = self->sources[W].low;
    memset(self->first_targets, 0, sizeof self->first_targets);
    size_t count = 0;
    for (size_t n = 0; n < query->box_count; n++) {
        target box = {.visible = &query->visible[n]};
        bool is_wanted = !*box.visible;
        for (int i = 0; is_wanted && i < 3; i++) {
            box.blocks[i] = blocks_touched(self, &query->boxes[n], i, range[i]);
            is_wanted = !is_empty(box.blocks[i]);
        }
        if (!is_wanted)
            continue;
        for (int i = 0; i < 3; i++)
            self->content[i] = (span){CB_MIN(self->content[i].low, box.blocks[i].low),
                                      CB_MAX(self->content[i].high, box.blocks[i].high)};
        for (int32_t layer = box.blocks[W].low >> 4; layer <= box.blocks[W].high >> 4; layer++) {
            if (!CB_HEAP_RESERVE(self->heap, self->targets, self->target_capacity, count + 1))
                return false;
            box.next = self->first_targets[layer + 1];
            self->targets[count] = box;
            self->first_targets[layer + 1] = ++count;
        }
    }
    return CB_HEAP_RESERVE(self->heap, self->near, self->near_capacity, count + 1);
}

static bool flood_face(flood *self)
{
    bundle_list *list = &self->bundles;
    measure_eyes(self);
    if (!list_targets(self) || !CB_HEAP_RESERVE(self->heap, list->items, list->capacity, 4))
        return false;
    cb_planks_start(&self->planks, self->sight, self->side);
    const int32_t first = self->sources[W].low;
    /* Each bundle's rays move only one way along u, and one way along v. */
    for (list->count = 0; list->count < 4; list->count++) {
        bundle *rays = &list->items[list->count];
        *rays = (bundle){0};
        for (int i = 0; i < 2; i++) {
            rays->slopes[i] = list->count >> i & 1 ? (span){0, ONE} : (span){-ONE, 0};
            rays->places[i] = places_from_eyes(self, i, rays->slopes[i], first);
        }
    }
    for (self->from = first; list->count > 0 && self->from <= self->content[W].high;
         self->from = self->to) {
        self->to = (self->from | 15) + 1;
        if (has_eyes(self))
            self->to = CB_MIN(self->to, self->sources[W].high + 1);
        if (!advance_all(self))
            return false;
    }
    return true;
}

bool cb_flood(cb_sight *sight)
{
    cb_heap *heap = cb_store_heap(&sight->scene->store);
    flood *self = cb_alloc_exact(heap, sizeof *self, _Alignof(flood));
    if (!self)
        return false;
    memset(self, 0, sizeof *self);
    self->sight = sight;
    self->heap = heap;
    bool ok = true;
    for (self->side = 0; ok && self->side < CB_SIDES; self->side++)
        ok = flood_face(self);
    cb_free(heap, self->bundles.items);
    cb_free(heap, self->next_bundles.items);
    cb_free(heap, self->targets);
    cb_free(heap, self->near);
    cb_free_exact(heap, self, sizeof *self);
    return ok;
}
