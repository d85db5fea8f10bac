/* The shadow pass. Each receiver is noted in the tiles whose beams reach it: a receiver mask
 * (Bittner, Mattausch, Silvennoinen and Wimmer, 2011). Only those beams are swept from the sun. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/bits.h"
#include "lib/cull/beam/parallel/sweep.h"

#define BOUNDS_PER_CELL 8  /* a receiver's bounds are kept in these units */
#define SPARE_NOTES 2      /* for each tile, besides its first; after that, notes are merged */
#define MOST_BOX_TILES 256 /* a box over more than this counts as a caster */
#define WIDEST_SPREAD 16   /* in beams; with a wider filter, a chunk receives as a box */
#define PATCH 8            /* tiles across the patch that holds one chunk's shadow */
#define LOOK_AHEAD 4       /* chunks whose cells are fetched before they are needed */
#define OPEN_AIR_CHUNKS 64 /* a view with fewer is tested chunk by chunk, whatever the sun */
#define NO_NOTE UINT32_MAX

/* One receiver in one tile. */
typedef struct note {
    uint64_t beams;
    int16_t min[3], max[3]; /* its bounds, grown by the filter */
    uint32_t next;
} note;

typedef struct casters {
    cb_parallel *sweep;
    double per_drift[2]; /* the depth in which rays move one cell along u and v; 0 for never */
    uint32_t *heads;     /* each tile's first note, by v * tiles + u */
    uint32_t *used;      /* the tiles that have one */
    note *notes;
    size_t used_count, note_count, spare_count, spare_limit;
} casters;

void *cb_casters_create(const cb_store *store, int32_t max_distance)
{
    cb_heap *heap = cb_store_heap(store);
    cb_parallel *sweep = cb_parallel_create(store, max_distance);
    casters *self = sweep ? cb_alloc_zeroed(heap, 1, sizeof *self) : NULL;
    if (!self) {
        cb_parallel_destroy(sweep);
        return NULL;
    }
    const size_t tiles = (size_t)cb_sweep_tiles(max_distance) * cb_sweep_tiles(max_distance);
    self->sweep = sweep;
    self->heads = cb_alloc(heap, tiles * sizeof *self->heads);
    self->used = cb_alloc(heap, tiles * sizeof *self->used);
    self->notes = cb_alloc(heap, (1 + SPARE_NOTES) * tiles * sizeof *self->notes);
    if (!self->heads || !self->used || !self->notes) {
        cb_casters_destroy(self);
        return NULL;
    }
    memset(self->heads, 0xff, tiles * sizeof *self->heads);
    return self;
}

void cb_casters_destroy(void *shadow)
{
    casters *self = shadow;
    cb_heap *heap = cb_store_heap(self->sweep->store);
    cb_parallel_destroy(self->sweep);
    cb_free(heap, self->heads);
    cb_free(heap, self->used);
    cb_free(heap, self->notes);
    cb_free(heap, self);
}

bool cb_casters_fit(void *shadow)
{
    return cb_parallel_fit(((casters *)shadow)->sweep);
}

/* ---- Noting receivers ---- */

/* A note with no beams yet. One too far off for its bounds to fit lies everywhere. */
static note note_for(const cb_box *box)
{
    note made = {0};
    for (int i = 0; i < 3; i++) {
        const double min = box->min[i] * BOUNDS_PER_CELL, max = box->max[i] * BOUNDS_PER_CELL;
        if (min <= INT16_MIN + 1 || max >= INT16_MAX - 1)
            return (note){
                0, {INT16_MIN, INT16_MIN, INT16_MIN}, {INT16_MAX, INT16_MAX, INT16_MAX}, 0};
        made.min[i] = (int16_t)((int32_t)min - ((int32_t)min > min));
        made.max[i] = (int16_t)((int32_t)max + ((int32_t)max < max));
    }
    return made;
}

static inline void add_note(casters *self, const int32_t tile[2], note added, uint64_t beams)
{
    const uint32_t tiles = (uint32_t)self->sweep->tiles;
    if (!beams || (uint32_t)tile[CB_U] >= tiles || (uint32_t)tile[CB_V] >= tiles)
        return;
    const uint32_t index = (uint32_t)tile[CB_V] * tiles + (uint32_t)tile[CB_U];
    added.beams = beams;
    added.next = self->heads[index];
    if (added.next == NO_NOTE) {
        self->used[self->used_count++] = index;
    } else if (self->spare_count < self->spare_limit) {
        self->spare_count++;
    } else {
        note *merged = &self->notes[added.next];
        merged->beams |= beams;
        for (int i = 0; i < 3; i++) {
            merged->min[i] = CB_MIN(merged->min[i], added.min[i]);
            merged->max[i] = CB_MAX(merged->max[i], added.max[i]);
        }
        return;
    }
    self->heads[index] = (uint32_t)self->note_count;
    self->notes[self->note_count++] = added;
}

/* The box is in the sweep's space. */
static void note_box(casters *self, const cb_box *box)
{
    const note added = note_for(box);
    cb_sweep_span over[2];
    for (int i = 0; i < 2; i++)
        cb_sweep_beams_over(self->sweep, box, i, &over[i]);
    int32_t tile[2];
    for (tile[CB_V] = over[CB_V].first >> 3; tile[CB_V] <= over[CB_V].last >> 3; tile[CB_V]++)
        for (tile[CB_U] = over[CB_U].first >> 3; tile[CB_U] <= over[CB_U].last >> 3; tile[CB_U]++)
            add_note(self, tile, added, cb_sweep_rectangle(over, tile));
}

static void note_boxes(casters *self, const cb_box *boxes, size_t count, const cb_volume *seen,
                       double radius)
{
    for (size_t i = 0; i < count; i++) {
        if (!cb_volume_meets_box(seen, &boxes[i]))
            continue;
        /* The margin gives a flat box some depth. */
        const cb_box box = cb_sweep_box(self->sweep, &boxes[i], radius + CB_SWEEP_MARGIN);
        note_box(self, &box);
    }
}

/* What is the same for all the chunks that receive. */
typedef struct receiving {
    cb_sweep_plane planes[CB_VOLUME_PLANES]; /* each moved so as to take a cell by its corner */
    int plane_count;
    bool all_cast;    /* every receiver is kept as a caster, untested */
    double radius;    /* the filter's, in cells */
    int32_t width[2]; /* a cell lies under this many beams after its first, or one more */
    double spread[2]; /* how far a ball of that radius reaches among the beams */
} receiving;

static receiving plan_receiving(const cb_parallel *sweep, const cb_volume *seen, double radius)
{
    receiving plan = {.plane_count = seen->count, .radius = radius / 2};
    for (int p = 0; p < seen->count; p++) {
        cb_sweep_plane *plane = &plan.planes[p];
        *plane = cb_sweep_plane_of(sweep, &seen->planes[p]);
        plane->constant += CB_SWEEP_MARGIN;
        for (int i = 0; i < 3; i++)
            plane->constant += CB_MAX(plane->along[i], 0);
    }
    for (int i = 0; i < 2; i++) {
        plan.spread[i] = plan.radius * sqrt(1 + sweep->slope[i] * sweep->slope[i]);
        plan.width[i] =
            1 + (int32_t)(fabs(sweep->slope[i]) + 2 * plan.spread[i] + 2 * CB_SWEEP_MARGIN);
    }
    return plan;
}

/* Clears the cells that are outside the frustum or the cascade. */
static void clip_cells(const receiving *plan, const int32_t corner[3], uint64_t cells[CB_CELLS])
{
    for (int p = 0; p < plan->plane_count; p++) {
        const double *along = plan->planes[p].along;
        double at = plan->planes[p].constant, fall = 0;
        for (int i = 0; i < 3; i++) {
            at += along[i] * corner[i];
            fall += 7 * CB_MIN(along[i], 0);
        }
        for (int k = 0; at + fall < 0 && k < CB_CELLS; k++)
            if (cells[k])
                cells[k] &= cb_sweep_half_plane(at + along[CB_W] * k, along[CB_U], along[CB_V]);
    }
}

/* False if there are no cells. */
static bool bound_cells(const uint64_t cells[CB_CELLS], const int32_t corner[3], double margin,
                        cb_box *bounds)
{
    uint64_t any = 0;
    uint32_t slabs = 0;
    for (int k = 0; k < CB_CELLS; k++) {
        any |= cells[k];
        slabs |= (uint32_t)(cells[k] != 0) << k;
    }
    if (!any)
        return false;
    cb_sweep_bound_cells(any, corner, bounds);
    bounds->min[CB_W] = corner[CB_W] + cb_ctz32(slabs);
    bounds->max[CB_W] = corner[CB_W] + 32 - cb_clz32(slabs);
    for (int i = 0; i < 3; i++) {
        bounds->min[i] -= margin;
        bounds->max[i] += margin;
    }
    return true;
}

/* The beams over a cell of a step, less that cell's number. */
static inline cb_sweep_span beams_over_cell(const cb_parallel *sweep, const receiving *plan,
                                            int32_t depth, int across)
{
    const cb_sweep_step *step = &sweep->steps[depth];
    if (plan->radius == 0)
        return (cb_sweep_span){-step->last[across], -step->first[across]};
    const double middle = sweep->origin[across] + sweep->slope[across] * (depth + 0.5);
    const double reach = fabs(sweep->slope[across]) / 2 + plan->spread[across] + CB_SWEEP_MARGIN;
    return (cb_sweep_span){(int32_t)floor(-middle - reach), (int32_t)floor(1 - middle + reach)};
}

/* The tiles that one chunk's shadow falls on, by v and then u. */
typedef struct patch {
    int32_t first[2], count[2];
    uint64_t tiles[PATCH + 1][PATCH + 1];
} patch;

/* Sets the beams under a slab's cells, with its first cell over beam `at` of the patch, and also
 * `more` beams on, which is 0 or 1 each way. */
static inline void place_cells(patch *self, uint64_t cells, const int32_t at[2], const int more[2])
{
    const int u = 8 - (at[CB_U] & 7), v = 8 - (at[CB_V] & 7);
    const uint64_t halves[2] = {
        cb_take_columns(0, cells, u) | cb_take_columns(0, cells, u - more[CB_U]),
        cb_take_columns(cells, 0, u) | cb_take_columns(cells, 0, u - more[CB_U])};
    for (int i = 0; i < 2; i++) {
        self->tiles[at[CB_V] >> 3][(at[CB_U] >> 3) + i] |=
            cb_take_rows(0, halves[i], v) | cb_take_rows(0, halves[i], v - more[CB_V]);
        self->tiles[(at[CB_V] >> 3) + 1][(at[CB_U] >> 3) + i] |=
            cb_take_rows(halves[i], 0, v) | cb_take_rows(halves[i], 0, v - more[CB_V]);
    }
}

/* Also sets the `width` beams after each that is set, along u and along v. */
static void widen_patch(patch *self, const int32_t width[2])
{
    for (int i = 0; i < 2; i++) {
        for (int32_t done = 0, by; done < width[i]; done += by) {
            by = CB_MIN(CB_MIN(done + 1, width[i] - done), 8);
            for (int32_t line = 0; line < self->count[!i]; line++) {
                uint64_t before = 0;
                for (int32_t n = 0; n < self->count[i]; n++) {
                    uint64_t *tile = i == CB_U ? &self->tiles[line][n] : &self->tiles[n][line];
                    const uint64_t own = *tile;
                    *tile |= i == CB_U ? cb_take_columns(before, own, 8 - by)
                                       : cb_take_rows(before, own, 8 - by);
                    before = own;
                }
            }
        }
    }
}

static void note_cells(casters *self, const receiving *plan, const uint64_t cells[CB_CELLS],
                       const int32_t corner[3], const cb_box *bounds)
{
    const cb_parallel *sweep = self->sweep;
    patch shadow;
    for (int i = 0; i < 2; i++) {
        const cb_sweep_span front = beams_over_cell(sweep, plan, corner[CB_W], i);
        const cb_sweep_span back = beams_over_cell(sweep, plan, corner[CB_W] + 7, i);
        shadow.first[i] = (corner[i] + CB_MIN(front.first, back.first)) >> 3;
        shadow.count[i] =
            ((corner[i] + 7 + CB_MAX(front.last, back.last)) >> 3) - shadow.first[i] + 1;
        assert(shadow.count[i] <= PATCH);
    }
    for (int32_t v = 0; v <= shadow.count[CB_V]; v++)
        memset(shadow.tiles[v], 0, sizeof shadow.tiles[v]);
    for (int k = 0; k < CB_CELLS; k++) {
        int32_t at[2];
        int more[2];
        for (int i = 0; i < 2; i++) {
            const cb_sweep_span beams = beams_over_cell(sweep, plan, corner[CB_W] + k, i);
            at[i] = corner[i] + beams.first - 8 * shadow.first[i];
            more[i] = beams.last - beams.first > plan->width[i];
        }
        place_cells(&shadow, cells[k], at, more);
    }
    widen_patch(&shadow, plan->width);
    const note added = note_for(bounds);
    for (int32_t v = 0; v < shadow.count[CB_V]; v++)
        for (int32_t u = 0; u < shadow.count[CB_U]; u++)
            add_note(self, (const int32_t[2]){shadow.first[CB_U] + u, shadow.first[CB_V] + v},
                     added, shadow.tiles[v][u]);
}

static void note_chunk(casters *self, cb_march *march, const receiving *plan, cb_chunk_pos pos)
{
    const cb_parallel *sweep = self->sweep;
    const int32_t world[3] = {pos.x, pos.y, pos.z};
    int32_t at[3];
    for (int i = 0; i < 3; i++)
        at[i] = world[sweep->axes[i]] - sweep->low[i];
    at[CB_W] = sweep->mirrored ? sweep->side - 1 - at[CB_W] : at[CB_W];
    const int32_t corner[3] = {CB_CELLS * at[CB_U], CB_CELLS * at[CB_V], CB_CELLS * at[CB_W]};

    const uint64_t *surface = cb_march_surface(march, pos);
    uint64_t cells[CB_CELLS];
    for (int k = 0; k < CB_CELLS; k++)
        cells[k] = surface[sweep->mirrored ? 7 - k : k];
    clip_cells(plan, corner, cells);
    cb_box bounds;
    if (!bound_cells(cells, corner, plan->radius, &bounds))
        return;
    if (plan->all_cast)
        cb_march_keep(march, pos);
    if (CB_MAX(plan->spread[CB_U], plan->spread[CB_V]) > WIDEST_SPREAD)
        note_box(self, &bounds);
    else
        note_cells(self, plan, cells, corner, &bounds);
}

/* ---- Asking a tile's notes ---- */

typedef struct tile_notes {
    const casters *self;
    uint32_t head;
} tile_notes;

/* Whether light that has passed through a box goes on into a receiver's bounds. Merely touching the
 * bounds as it leaves them is not enough, which spares the neighbours on a receiver's dark side. */
static bool may_shade(const casters *self, const cb_box *box, const note *receiver)
{
    if (receiver->min[CB_W] == INT16_MIN)
        return true;
    double from = 0, to = INFINITY;
    for (int i = 0; i < 3; i++) {
        const double least = receiver->min[i] * (1.0 / BOUNDS_PER_CELL) - box->max[i];
        const double most = receiver->max[i] * (1.0 / BOUNDS_PER_CELL) - box->min[i];
        const double scale = i == CB_W ? 1 : self->per_drift[i];
        if (scale != 0) {
            from = CB_MAX(from, (scale > 0 ? least : most) * scale);
            to = CB_MIN(to, (scale > 0 ? most : least) * scale);
        } else if (least > CB_SWEEP_MARGIN || most < -CB_SWEEP_MARGIN) {
            return false;
        }
    }
    return to > 0 && from <= to + CB_SWEEP_MARGIN;
}

static uint64_t wanted_beyond(const void *context, int32_t depth, int32_t *until)
{
    const tile_notes *tile = context;
    uint64_t beams = 0;
    int32_t first_end = INT16_MAX;
    for (uint32_t i = tile->head; i != NO_NOTE; i = tile->self->notes[i].next) {
        const note *receiver = &tile->self->notes[i];
        const bool is_ahead = receiver->max[CB_W] > depth * BOUNDS_PER_CELL;
        beams |= is_ahead ? receiver->beams : 0;
        first_end = CB_MIN(first_end, is_ahead ? receiver->max[CB_W] : INT16_MAX);
    }
    *until = first_end / BOUNDS_PER_CELL;
    return beams;
}

static int32_t deepest_receiver(const tile_notes *tile)
{
    int32_t end = 0;
    for (uint32_t i = tile->head; i != NO_NOTE; i = tile->self->notes[i].next)
        end = CB_MAX(end, tile->self->notes[i].max[CB_W]);
    return (end + BOUNDS_PER_CELL - 1) / BOUNDS_PER_CELL;
}

static bool is_wanted(const void *context, uint64_t beams, const cb_box *box)
{
    const tile_notes *tile = context;
    for (uint32_t i = tile->head; i != NO_NOTE; i = tile->self->notes[i].next)
        if (tile->self->notes[i].beams & beams && may_shade(tile->self, box, &tile->self->notes[i]))
            return true;
    return false;
}

/* ---- The pass ---- */

static void begin(casters *self, const cb_caster_request *request)
{
    while (self->used_count > 0)
        self->heads[self->used[--self->used_count]] = NO_NOTE;
    const double *toward = request->sun->toward;
    cb_volume swept;
    cb_volume_of_casters(&swept, request->camera, request->sun);
    cb_parallel *sweep = self->sweep;
    cb_sweep_begin(sweep, request->camera, (const double[3]){-toward[0], -toward[1], -toward[2]},
                   &swept);
    /* A slope this slight moves a ray by less than the margin, even over the longest range. */
    for (int i = 0; i < 2; i++)
        self->per_drift[i] = fabs(sweep->slope[i]) < 1e-11 ? 0 : 1 / sweep->slope[i];
    self->note_count = self->spare_count = 0;
    self->spare_limit = SPARE_NOTES * (size_t)sweep->tiles * sweep->tiles;
}

void cb_casters_cull(void *shadow, const cb_caster_request *request, cb_cull_result *result)
{
    casters *self = shadow;
    const cb_parallel *sweep = self->sweep;
    const cb_sun *sun = request->sun;
    begin(self, request);
    cb_march march;
    cb_march_init(&march, sweep, result);

    cb_volume seen;
    cb_volume_of_receivers(&seen, request->camera, sun);
    receiving plan = plan_receiving(sweep, &seen, sun->filter_radius);
    /* In the open, a high sun lights some of nearly every chunk that is seen. Keeping them all
     * leaves most tiles with nothing to test. */
    plan.all_cast = sweep->axes[CB_W] == 1 && request->chunk_count >= OPEN_AIR_CHUNKS;
    for (size_t i = 0; i < request->chunk_count; i++) {
        if (i + LOOK_AHEAD < request->chunk_count)
            CB_PREFETCH(cb_march_surface(&march, request->chunks[i + LOOK_AHEAD]));
        note_chunk(self, &march, &plan, request->chunks[i]);
    }
    note_boxes(self, request->models, request->model_count, &seen, sun->filter_radius);
    note_boxes(self, sun->receivers, sun->receiver_count, &seen, sun->filter_radius);

    tile_notes notes = {self, NO_NOTE};
    march.wanted_beyond = wanted_beyond;
    march.is_wanted = is_wanted;
    march.context = &notes;
    for (size_t i = 0; i < self->used_count; i++) {
        const int32_t index = (int32_t)self->used[i];
        notes.head = self->heads[index];
        const int32_t tile[2] = {index % sweep->tiles, index / sweep->tiles};
        int32_t end = deepest_receiver(&notes);
        if (plan.all_cast)
            end = cb_march_useful_end(&march, tile, end);
        if (end > 0)
            cb_march_tile(&march, tile, UINT64_MAX, end);
    }
}

static bool may_cast(const casters *self, cb_march *march, const cb_box *world_box)
{
    const cb_box box = cb_sweep_box(self->sweep, world_box, CB_SWEEP_MARGIN);
    cb_sweep_span over[2];
    int32_t tiles = 1;
    for (int i = 0; i < 2; i++) {
        /* No receiver is noted past the tiles. */
        if (!cb_sweep_beams_over(self->sweep, &box, i, &over[i]))
            return true;
        tiles *= (over[i].last >> 3) - (over[i].first >> 3) + 1;
    }
    if (tiles > MOST_BOX_TILES)
        return true;
    int32_t tile[2];
    for (tile[CB_V] = over[CB_V].first >> 3; tile[CB_V] <= over[CB_V].last >> 3; tile[CB_V]++) {
        for (tile[CB_U] = over[CB_U].first >> 3; tile[CB_U] <= over[CB_U].last >> 3; tile[CB_U]++) {
            uint64_t beams = 0;
            for (uint32_t i = self->heads[tile[CB_V] * self->sweep->tiles + tile[CB_U]];
                 i != NO_NOTE; i = self->notes[i].next)
                beams |= may_shade(self, &box, &self->notes[i]) ? self->notes[i].beams : 0;
            if (cb_march_gets_to(march, tile, beams & cb_sweep_rectangle(over, tile), &box))
                return true;
        }
    }
    return false;
}

void cb_casters_test(const void *shadow, const cb_box *boxes, size_t count, uint8_t *casts)
{
    const casters *self = shadow;
    cb_march march;
    cb_march_init(&march, self->sweep, NULL);
    for (size_t i = 0; i < count; i++)
        casts[i] = casts[i] && may_cast(self, &march, &boxes[i]);
}
