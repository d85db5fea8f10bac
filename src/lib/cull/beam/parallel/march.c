/* One tile of beams, a layer at a time: close those that are walled, and keep what they touch.
 *
 * A ray that begins in rock is stopped by nothing until it has come out. So a beam can close only
 * once it is "out": at some earlier plane it was in range, had started, and met no opaque block.
 * A ray can leave a round range and come back into it within rock, so leaving one ends that. */
#include <assert.h>
#include <math.h>

#include "base/array.h"
#include "lib/cull/beam/parallel/sweep.h"

#define WINDOW 4 /* chunks that a tile can meet along u or v in a layer */

static const uint64_t NO_CELLS[CB_CELLS] = {0};
static const uint64_t ALL_CELLS[CB_CELLS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                             UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};

/* Stands for a region with no chunk in range. Nothing in it is ever reached, so it never changes.
 */
static const cb_sweep_region NO_REGION = {.region = NULL};

/* The chunks that a tile meets in a layer. Masks have chunk (u, v) in bit v * 8 + u. */
typedef struct window {
    int32_t layer;
    int32_t first[2], count[2];
    int32_t beam[2]; /* the tile's first, less the window's first cell */
    uint64_t present, outside;
    /* The four regions from the one that holds the first chunk, by v and then u; which those are;
     * and where that chunk is in its region. */
    cb_sweep_region *regions[4];
    int32_t region_at[3], within[3];
    const uint64_t *surfaces[WINDOW][WINDOW], *walls[WINDOW][WINDOW]; /* by v, then u */
} window;

void cb_march_init(cb_march *march, const cb_parallel *sweep, cb_cull_result *result)
{
    *march = (cb_march){.sweep = sweep, .result = result, .depths = {0, INT32_MAX}};
}

/* ---- Finding chunks ---- */

static cb_sweep_region *search_regions(const cb_parallel *sweep, cb_chunk_pos pos)
{
    const cb_chunk_pos corner = {pos.x & ~7, pos.y & ~7, pos.z & ~7};
    size_t low = 0, high = sweep->region_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const int order = cb_pos_compare(&sweep->regions[middle].region->corner, &corner);
        if (order == 0)
            return &sweep->regions[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return (cb_sweep_region *)&NO_REGION;
}

static inline cb_sweep_region *find_region(cb_march *march, cb_chunk_pos pos)
{
    /* The range is under 128 regions wide, so seven bits an axis tell them apart. */
    const uint32_t x = (uint32_t)pos.x >> 3, y = (uint32_t)pos.y >> 3, z = (uint32_t)pos.z >> 3;
    const uint32_t key = 1U << 21 | (x & 127) << 14 | (y & 127) << 7 | (z & 127);
    const uint32_t place = (x & 3) << 4 | (y & 3) << 2 | (z & 3);
    if (march->keys[place] != key) {
        march->keys[place] = key;
        march->found[place] = search_regions(march->sweep, pos);
    }
    return march->found[place];
}

/* A chunk that is present. */
static inline void read_chunk(const cb_region *region, int slot, int axis, const uint64_t **surface,
                              const uint64_t **wall)
{
    const cb_parallel_chunk *data = region->data[slot];
    *surface = data ? data->along[axis].surface : NO_CELLS;
    *wall = data ? data->along[axis].wall : ALL_CELLS;
    if (CB_UNLIKELY(cb_region_bit(region->stale, slot))) {
        *surface = ALL_CELLS;
        *wall = data ? *wall : NO_CELLS;
    }
}

const uint64_t *cb_march_surface(cb_march *march, cb_chunk_pos pos)
{
    const cb_region *region = find_region(march, pos)->region;
    const uint64_t *surface = NO_CELLS, *wall;
    if (region && cb_region_bit(region->present, cb_region_slot(pos)))
        read_chunk(region, cb_region_slot(pos), march->sweep->axes[CB_W], &surface, &wall);
    return surface;
}

static void start_window(window *self)
{
    for (int i = 0; i < 3; i++)
        self->region_at[i] = INT32_MIN;
    for (int i = 0; i < 4; i++)
        self->regions[i] = (cb_sweep_region *)&NO_REGION;
}

static cb_chunk_pos chunk_at(const cb_parallel *sweep, int32_t u, int32_t v, int32_t w)
{
    const int axis = sweep->axes[CB_W];
    return axis == 0   ? (cb_chunk_pos){w, v, u}
           : axis == 1 ? (cb_chunk_pos){u, w, v}
                       : (cb_chunk_pos){u, v, w};
}

static void find_regions(window *self, cb_march *march, const int32_t at[3])
{
    for (int i = 0; i < 4; i++)
        self->regions[i] = find_region(march, chunk_at(march->sweep, at[CB_U] + 8 * (i & 1),
                                                       at[CB_V] + 4 * (i & 2), at[CB_W]));
    for (int i = 0; i < 3; i++)
        self->region_at[i] = at[i] >> 3;
}

/* Bits `first` to end - 1 of a row, as far as they lie in it. */
static inline uint64_t bits_between(int32_t first, int32_t end, int width)
{
    first = CB_MIN(CB_MAX(first, 0), WINDOW);
    end = CB_MIN(CB_MAX(end, first), WINDOW);
    return ((uint64_t)1 << width * end) - ((uint64_t)1 << width * first);
}

static inline uint64_t window_of(uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                                 const int32_t from[2])
{
    return cb_take_rows(cb_take_columns(a, b, from[CB_U]), cb_take_columns(c, d, from[CB_U]),
                        from[CB_V]);
}

static inline bool is_round(const cb_parallel *sweep)
{
    return sweep->frustum.camera.range != CB_RANGE_CUBE;
}

/* The window's chunks that are not in a round range. The first is `at`. */
static uint64_t outside_round_range(const window *self, const cb_parallel *sweep,
                                    const int32_t at[3])
{
    const cb_camera *camera = &sweep->frustum.camera;
    if (cb_range_holds_chunks(camera, chunk_at(sweep, at[CB_U], at[CB_V], at[CB_W]),
                              chunk_at(sweep, at[CB_U] + self->count[CB_U] - 1,
                                       at[CB_V] + self->count[CB_V] - 1, at[CB_W])))
        return 0;
    uint64_t outside = 0;
    for (int v = 0; v < self->count[CB_V]; v++)
        for (int u = 0; u < self->count[CB_U]; u++)
            outside |= (uint64_t)!cb_in_range(camera,
                                              chunk_at(sweep, at[CB_U] + u, at[CB_V] + v, at[CB_W]))
                       << (8 * v + u);
    return outside;
}

/* Finds which chunks there are, and reads none of them. */
static inline void move_window(window *self, cb_march *march, const int32_t tile[2], int32_t layer)
{
    const cb_parallel *sweep = march->sweep;
    const cb_sweep_step *front = &sweep->steps[(size_t)CB_CELLS * layer], *back = front + 7;
    int32_t at[3];
    self->layer = layer;
    for (int i = 0; i < 2; i++) {
        self->first[i] = tile[i] + (CB_MIN(front->first[i], back->first[i]) >> 3);
        self->count[i] =
            tile[i] + ((CB_MAX(front->last[i], back->last[i]) + 7) >> 3) - self->first[i] + 1;
        self->beam[i] = CB_CELLS * (tile[i] - self->first[i]);
        assert(self->count[i] >= 2 && self->count[i] <= WINDOW);
        at[i] = sweep->low[i] + self->first[i];
    }
    at[CB_W] = sweep->low[CB_W] + (sweep->mirrored ? sweep->side - 1 - layer : layer);
    int32_t moved = 0;
    for (int i = 0; i < 3; i++) {
        self->within[i] = at[i] & 7;
        moved |= at[i] >> 3 ^ self->region_at[i];
    }
    if (moved)
        find_regions(self, march, at);

    cb_sweep_region *const *r = self->regions;
    const int w = self->within[CB_W];
    const uint64_t all = ((1U << self->count[CB_U]) - 1) * CB_EACH_ROW &
                         (((uint64_t)1 << 8 * self->count[CB_V]) - 1);
    self->present = all & window_of(r[0]->present[w], r[1]->present[w], r[2]->present[w],
                                    r[3]->present[w], self->within);
    self->outside = 0;
    const int32_t *first = self->first, side = sweep->side;
    if (CB_UNLIKELY(is_round(sweep)))
        self->outside = outside_round_range(self, sweep, at);
    else if ((first[CB_U] | first[CB_V] | (side - WINDOW - first[CB_U]) |
              (side - WINDOW - first[CB_V])) < 0)
        self->outside = all & ~(bits_between(-first[CB_U], side - first[CB_U], 1) * CB_EACH_ROW &
                                bits_between(-first[CB_V], side - first[CB_V], 8));
}

/* The region of the window's chunk (u, v). Sets its bit in that region's slab, and its slot. */
static inline cb_sweep_region *locate(const window *self, const cb_parallel *sweep, int u, int v,
                                      int *bit, int *slot)
{
    u += self->within[CB_U];
    v += self->within[CB_V];
    *bit = (v & 7) * 8 + (u & 7);
    *slot = (u & 7) * sweep->slot_steps[CB_U] + (v & 7) * sweep->slot_steps[CB_V] +
            self->within[CB_W] * sweep->slot_steps[CB_W];
    return self->regions[(v >> 3) * 2 + (u >> 3)];
}

/* Space out of range counts as a surface that is never kept, so that beams neither close nor come
 * out there. */
static inline void read_window(window *self, const cb_parallel *sweep)
{
    for (int i = 0; i < WINDOW * WINDOW; i++)
        self->surfaces[i / WINDOW][i % WINDOW] = self->walls[i / WINDOW][i % WINDOW] = NO_CELLS;
    for (uint64_t bits = self->outside; bits; bits &= bits - 1)
        self->surfaces[cb_ctz64(bits) >> 3][cb_ctz64(bits) & 7] = ALL_CELLS;
    for (uint64_t bits = self->present; bits; bits &= bits - 1) {
        const int u = cb_ctz64(bits) & 7, v = cb_ctz64(bits) >> 3;
        int bit, slot;
        const cb_region *region = locate(self, sweep, u, v, &bit, &slot)->region;
        read_chunk(region, slot, sweep->axes[CB_W], &self->surfaces[v][u], &self->walls[v][u]);
        CB_PREFETCH(self->walls[v][u]);
        CB_PREFETCH(self->surfaces[v][u]);
    }
}

static inline uint64_t untested_in(const window *self)
{
    cb_sweep_region *const *r = self->regions;
    const int w = self->within[CB_W];
    return self->present & window_of(r[0]->untested[w], r[1]->untested[w], r[2]->untested[w],
                                     r[3]->untested[w], self->within);
}

/* ---- Beams against cells ---- */

/* The beams whose four cells are all set, in four slabs by v and then u. Beam 0 starts in cell
 * (u, v) of the first. */
static inline uint64_t wholly_over(const uint64_t slabs[4], int u, int v)
{
    const uint64_t low =
        cb_take_columns(slabs[0], slabs[1], u) & cb_take_columns(slabs[0], slabs[1], u + 1);
    const uint64_t high =
        cb_take_columns(slabs[2], slabs[3], u) & cb_take_columns(slabs[2], slabs[3], u + 1);
    const uint64_t rows = cb_take_rows(low, high, v);
    return rows & (rows >> 8 | high >> 8 * v << 56);
}

static inline uint64_t rotate_down(uint64_t bits, int32_t count)
{
    return bits >> (count & 63) | bits << (-count & 63);
}

/* Moves a slab's columns down by -32 to 31 places. */
static inline uint64_t move_columns(uint64_t cells, int32_t by)
{
    return rotate_down(cells, by) & (UINT64_C(0xff00000000) >> (32 + by) & 0xff) * CB_EACH_ROW;
}

static inline uint64_t move_rows(uint64_t cells, int32_t by)
{
#define ROWS(count) (UINT64_MAX >> 8 * (8 - (count)))
    static const uint64_t STAYING[64] = {[25] = ~ROWS(7), ~ROWS(6), ~ROWS(5), ~ROWS(4), ~ROWS(3),
                                         ~ROWS(2),        ~ROWS(1), ROWS(8),  ROWS(7),  ROWS(6),
                                         ROWS(5),         ROWS(4),  ROWS(3),  ROWS(2),  ROWS(1)};
#undef ROWS
    return rotate_down(cells, 8 * by) & STAYING[32 + by];
}

/* The beams that touch any of a slab's cells in a step. `beam` is the tile's first, less the slab's
 * first cell. A beam passes over two to four cells each way. */
static inline uint64_t touching(uint64_t cells, const cb_sweep_step *step, const int32_t beam[2])
{
    const int32_t left = beam[CB_U] + step->first[CB_U], right = beam[CB_U] + step->last[CB_U];
    const int32_t low = beam[CB_V] + step->first[CB_V], high = beam[CB_V] + step->last[CB_V];
    uint64_t columns =
        move_columns(cells, left) | move_columns(cells, left + 1) | move_columns(cells, right);
    if (CB_UNLIKELY(right - left > 2))
        columns |= move_columns(cells, left + 2);
    const uint64_t beams =
        move_rows(columns, low) | move_rows(columns, low + 1) | move_rows(columns, high);
    return CB_UNLIKELY(high - low > 2) ? beams | move_rows(columns, low + 2) : beams;
}

/* The beams of a tile in which all the rays, or else any, have begun by a depth. */
static uint64_t started(const cb_parallel *sweep, const int32_t tile[2], double depth, bool all)
{
    if (!sweep->has_start)
        return UINT64_MAX;
    const double *along = sweep->start.along;
    double at =
        sweep->start.constant + along[CB_W] * depth + (all ? -CB_SWEEP_MARGIN : CB_SWEEP_MARGIN);
    for (int i = 0; i < 2; i++)
        at += along[i] * CB_CELLS * tile[i] + (all ? CB_MIN(along[i], 0) : CB_MAX(along[i], 0));
    return cb_sweep_half_plane(at, along[CB_U], along[CB_V]);
}

/* ---- A layer ---- */

typedef struct tile_state {
    const int32_t *tile;
    uint64_t open, out;
    uint64_t entering[CB_CELLS]; /* the beams open at the start of each of the layer's steps */
} tile_state;

/* The beams that touch space out of range in a step. */
static uint64_t leaving_range(const window *self, const cb_sweep_step *step)
{
    uint64_t beams = 0;
    for (uint64_t bits = self->outside; bits; bits &= bits - 1) {
        const int32_t beam[2] = {self->beam[CB_U] - CB_CELLS * (cb_ctz64(bits) & 7),
                                 self->beam[CB_V] - CB_CELLS * (cb_ctz64(bits) >> 3)};
        beams |= touching(UINT64_MAX, step, beam);
    }
    return beams;
}

/* Returns how many steps had an open beam. */
static int close_beams(tile_state *state, const window *self, const cb_parallel *sweep, int steps)
{
    const int flip = sweep->mirrored ? 7 : 0;
    uint64_t open = state->open, out = state->out;
    const bool may_return = self->outside && is_round(sweep);
    int k = 0;
    for (; k < steps && open; k++) {
        const int32_t depth = CB_CELLS * self->layer + k;
        const cb_sweep_step *step = &sweep->steps[depth];
        state->entering[k] = open;
        const uint64_t leaving = may_return ? leaving_range(self, step) : 0;
        out &= ~leaving;
        if (!step->has_middle)
            continue;
        const int32_t u = self->beam[CB_U] + step->middle[CB_U];
        const int32_t v = self->beam[CB_V] + step->middle[CB_V];
        const int column = u >> 3, row = v >> 3, slab = k ^ flip;
        const uint64_t walls[4] = {
            self->walls[row][column][slab], self->walls[row][column + 1][slab],
            self->walls[row + 1][column][slab], self->walls[row + 1][column + 1][slab]};
        if (walls[0] | walls[1] | walls[2] | walls[3])
            open &= ~(out & wholly_over(walls, u & 7, v & 7));
        if (open & ~out) {
            uint64_t empty[4];
            for (int i = 0; i < 4; i++)
                empty[i] = ~(walls[i] | self->surfaces[row + i / 2][column + i % 2][slab]);
            out |= wholly_over(empty, u & 7, v & 7) & ~leaving &
                   started(sweep, state->tile, depth + 0.5, true);
        }
    }
    state->open = open;
    state->out = out;
    return k;
}

/* Whether an open beam that matters touches the surface of the window's chunk (u, v). */
static bool is_reached(const cb_march *march, const tile_state *state, const window *self, int u,
                       int v, int steps)
{
    const cb_parallel *sweep = march->sweep;
    const uint64_t *surface = self->surfaces[v][u];
    const int32_t beam[2] = {self->beam[CB_U] - CB_CELLS * u, self->beam[CB_V] - CB_CELLS * v};
    const int32_t corner[2] = {CB_CELLS * (self->first[CB_U] + u),
                               CB_CELLS * (self->first[CB_V] + v)};
    const int flip = sweep->mirrored ? 7 : 0;
    uint32_t with_cells = 0;
    for (int k = 0; k < CB_CELLS; k++)
        with_cells |= (uint32_t)(surface[k ^ flip] != 0) << k;
    for (with_cells &= (1U << steps) - 1; with_cells; with_cells &= with_cells - 1) {
        const int k = cb_ctz32(with_cells);
        const int32_t depth = CB_CELLS * self->layer + k;
        const uint64_t beams =
            state->entering[k] & touching(surface[k ^ flip], &sweep->steps[depth], beam);
        if (!beams || !(beams & started(sweep, state->tile, depth + 1, false)))
            continue;
        cb_box cells = {.min[CB_W] = depth, .max[CB_W] = depth + 1};
        cb_sweep_bound_cells(surface[k ^ flip], corner, &cells);
        if (!march->is_wanted || march->is_wanted(march->context, beams, &cells))
            return true;
    }
    return false;
}

static void keep(cb_march *march, cb_chunk_pos pos)
{
    if (cb_frustum_has_chunk(&march->sweep->frustum, pos))
        march->result->chunks[march->result->count++] = pos;
}

static void keep_reached(cb_march *march, const tile_state *state, const window *self, int steps)
{
    for (uint64_t bits = untested_in(self); bits; bits &= bits - 1) {
        const int u = cb_ctz64(bits) & 7, v = cb_ctz64(bits) >> 3;
        if (!is_reached(march, state, self, u, v, steps))
            continue;
        int bit, slot;
        cb_sweep_region *listed = locate(self, march->sweep, u, v, &bit, &slot);
        listed->untested[self->within[CB_W]] &= ~((uint64_t)1 << bit);
        keep(march, cb_region_pos(listed->region, slot));
    }
}

void cb_march_keep(cb_march *march, cb_chunk_pos pos)
{
    const int32_t at[3] = {pos.x & 7, pos.y & 7, pos.z & 7};
    const int *axes = march->sweep->axes;
    uint64_t *untested = &find_region(march, pos)->untested[at[axes[CB_W]]];
    const uint64_t bit = (uint64_t)1 << (at[axes[CB_V]] * 8 + at[axes[CB_U]]);
    if (*untested & bit) {
        *untested &= ~bit;
        keep(march, pos);
    }
}

/* ---- A tile ---- */

/* The depths between which a tile may have begun and may meet a chunk. */
static void find_depths(const cb_parallel *sweep, const int32_t tile[2], double *from, double *to)
{
    const cb_box *content = &sweep->content;
    *from = content->min[CB_W];
    *to = sweep->region_count > 0 ? content->max[CB_W] : -INFINITY;
    for (int i = 0; i < 2; i++) {
        /* The tile overlaps the content while its drift, slope * w, lies between these. */
        const double corner = sweep->origin[i] + CB_CELLS * tile[i];
        const double least = content->min[i] - corner - CB_CELLS - CB_SWEEP_MARGIN;
        const double most = content->max[i] - corner + CB_SWEEP_MARGIN;
        const double slope = sweep->slope[i];
        if (slope != 0) {
            *from = CB_MAX(*from, (slope > 0 ? least : most) / slope);
            *to = CB_MIN(*to, (slope > 0 ? most : least) / slope);
        } else if (least > 0 || most < 0) {
            *to = -INFINITY;
        }
    }
    if (sweep->has_start) {
        const double *along = sweep->start.along;
        double best = sweep->start.constant + CB_SWEEP_MARGIN;
        for (int i = 0; i < 2; i++)
            best += CB_CELLS * (along[i] * tile[i] + CB_MAX(along[i], 0));
        *from = CB_MAX(*from, -best / along[CB_W]);
    }
}

int32_t cb_march_useful_end(cb_march *march, const int32_t tile[2], int32_t end)
{
    double from, to;
    find_depths(march->sweep, tile, &from, &to);
    if (from > to || end < 1)
        return 0;
    end = CB_MIN(end, CB_MIN((int32_t)to + 1, CB_CELLS * march->sweep->side));
    window chunks;
    start_window(&chunks);
    for (int32_t layer = (end - 1) / CB_CELLS; layer >= (int32_t)from / CB_CELLS; layer--) {
        move_window(&chunks, march, tile, layer);
        for (uint64_t bits = untested_in(&chunks); bits; bits &= bits - 1) {
            const int32_t u = CB_CELLS * (chunks.first[CB_U] + (cb_ctz64(bits) & 7));
            const int32_t v = CB_CELLS * (chunks.first[CB_V] + (cb_ctz64(bits) >> 3));
            const int32_t w = CB_CELLS * layer;
            const cb_box chunk = {{u, v, w}, {u + CB_CELLS, v + CB_CELLS, w + CB_CELLS}};
            if (march->is_wanted(march->context, UINT64_MAX, &chunk))
                return CB_MIN(end, w + CB_CELLS);
        }
    }
    return 0;
}

uint64_t cb_march_tile(cb_march *march, const int32_t tile[2], uint64_t beams, int32_t end)
{
    const cb_parallel *sweep = march->sweep;
    double from, to;
    find_depths(sweep, tile, &from, &to);
    from = CB_MAX(from, march->depths.first);
    to = CB_MIN(to, march->depths.last);
    if (from > to)
        return beams;
    end = CB_MIN(end, CB_MIN((int32_t)to + 1, CB_CELLS * sweep->side));
    tile_state state;
    state.tile = tile;
    state.open = beams;
    state.out = 0;
    window chunks;
    start_window(&chunks);
    int32_t wanted_until = march->wanted_beyond ? 0 : INT32_MAX;
    /* One step early, so that beams can come out in the air before the first chunk. */
    for (int32_t layer = CB_MAX((int32_t)from - 1, 0) / CB_CELLS; CB_CELLS * layer < end; layer++) {
        if (CB_CELLS * layer >= wanted_until)
            state.open &= march->wanted_beyond(march->context, CB_CELLS * layer, &wanted_until);
        if (!state.open)
            break;
        const int steps = CB_MIN(end - CB_CELLS * layer, CB_CELLS);
        move_window(&chunks, march, tile, layer);
        if (!chunks.present && !(chunks.outside && (state.open & ~state.out || is_round(sweep)))) {
            state.out |=
                chunks.outside ? 0 : started(sweep, tile, CB_CELLS * layer + steps - 0.5, true);
            continue;
        }
        read_window(&chunks, sweep);
        const int lit_steps = close_beams(&state, &chunks, sweep, steps);
        if (march->result)
            keep_reached(march, &state, &chunks, lit_steps);
    }
    return state.open;
}

bool cb_march_gets_to(cb_march *march, const int32_t tile[2], uint64_t beams, const cb_box *box)
{
    /* A beam that closes in a step was stopped by that step's middle plane. */
    const double end =
        CB_MIN(box->min[CB_W] + 0.5 - CB_SWEEP_MARGIN, CB_CELLS * march->sweep->side);
    return beams && (end < 1 || cb_march_tile(march, tile, beams, (int32_t)end));
}
