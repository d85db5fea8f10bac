/* The skyline's sweep: each face's tiles of wedges, outward one layer of stacks at a time. */
#include "lib/cull/beam/skyline/skyline.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/compiler.h"

/* In blocks. It is more than the kernels widen a tile by, and than floats here can be out by. */
#define TILE_MARGIN 0.05F
/* If more than this share of the wedges that see anything are open, the world is no height field.
 */
#define MOST_OPEN 0.5
/* In blocks. From eyes that are further apart, too many rays get through each window. */
#define MOST_REACH_AT_WALLS 0.1
/* A face has room for this many leaks at once, and for more with each layer of range. */
#define LEAKS_AT_ONCE 1024
#define LEAKS_PER_LAYER 24

/* A window's bottom is from 0 to MOST_WINDOW_RISE levels above a tile's highest base, which leaves
 * at least seven levels of that stack in it. A new window has WINDOW_SLACK to spare both ways, so
 * that it lasts. */
#define MOST_WINDOW_RISE 8
#define WINDOW_SLACK 2

static bool needs_doubling(const cb_skyline *skyline, int doublings, double far_depth)
{
    return far_depth > (double)skyline->preset.widest * (skyline->preset.resolution << doublings);
}

void cb_skyline_lay_out(cb_skyline *skyline, cb_skyline_preset preset, int32_t max_distance,
                        cb_beam_arena *arena)
{
    skyline->preset = preset;
    int doublings = preset.wall_doublings;
    while (needs_doubling(skyline, doublings, 16 * max_distance + 16))
        doublings++;
    assert(preset.widest <= CB_SKYLINE_WIDEST && CB_SKYLINE_TILE >> doublings > 0);
    const size_t layers = (size_t)max_distance + 1;
    const size_t lines = 2 * (layers + CB_SKYLINE_OVERLAP) + 1;
    const size_t wedges = 2 * (size_t)preset.resolution;
    const size_t tiles = 2 * (wedges << doublings) / CB_SKYLINE_TILE; /* half of them lower ones */
    cb_leaks *leaks = &skyline->leaks;
    leaks->capacity = LEAKS_AT_ONCE + LEAKS_PER_LAYER * layers;

    skyline->window = cb_beam_carve(arena, sizeof *skyline->window);
    skyline->layer = cb_beam_carve(arena, sizeof *skyline->layer);
    skyline->trace = cb_beam_carve(arena, sizeof *skyline->trace);
    skyline->slopes = cb_beam_carve(arena, wedges * sizeof *skyline->slopes);
    skyline->lines = cb_beam_carve(arena, lines * sizeof *skyline->lines);
    const cb_stack **stacks = cb_beam_carve(arena, 3 * (lines + 16) * sizeof *stacks);
    if (stacks) {
        skyline->previous = stacks + 8;
        skyline->current = skyline->previous + lines + 16;
        skyline->next = skyline->current + lines + 16;
    }
    skyline->met_lines = cb_beam_carve(arena, lines * sizeof *skyline->met_lines);
    skyline->shared_sights = cb_beam_carve(arena, 4 * layers * (2 * CB_SKYLINE_OVERLAP + 1) *
                                                      sizeof *skyline->shared_sights);
    skyline->entries = cb_beam_carve(arena, tiles * sizeof *skyline->entries);
    skyline->tiles = cb_beam_carve(arena, tiles * sizeof *skyline->tiles);
    leaks->batch = cb_beam_carve(arena, sizeof *leaks->batch);
    leaks->pending = cb_beam_carve(arena, leaks->capacity * sizeof *leaks->pending);
    leaks->waiting = cb_beam_carve(arena, leaks->capacity * sizeof *leaks->waiting);
    for (int i = 0; i < 4; i++)
        skyline->faces[i].record = cb_beam_carve(arena, (layers + 1) * wedges * sizeof(float));
}

/* ---- Choosing tiles ---- */

static void split_tile(cb_skyline_tile *restrict half, const cb_skyline_tile *restrict whole,
                       int which)
{
    const float *slopes = whole->slopes + (size_t)which * CB_SKYLINE_TILE / 2;
    const float *highs = whole->highs + (size_t)which * CB_SKYLINE_TILE / 2;
    const uint8_t *open = whole->open + (size_t)which * CB_SKYLINE_TILE / 2;
    CB_UNROLL(1)
    for (size_t i = 0; i < CB_SKYLINE_TILE / 2; i++)
        half->slopes[2 * i] = half->slopes[2 * i + 1] = slopes[i];
    CB_UNROLL(1)
    for (size_t i = 0; i < CB_SKYLINE_TILE / 2; i++)
        half->highs[2 * i] = half->highs[2 * i + 1] = highs[i];
    CB_UNROLL(1)
    for (size_t i = 0; i < CB_SKYLINE_TILE / 2; i++)
        half->open[2 * i] = half->open[2 * i + 1] = open[i];
    half->least_slope = cb_least_of_16(slopes);
    half->most_slope = whole->most_slope;
    half->index = 2 * whole->index + which;
    half->is_lower = whole->is_lower;
    half->open_bits = whole->open_bits;
}

static void double_resolution(cb_skyline *skyline)
{
    for (size_t i = skyline->tile_count; i-- > 0;) {
        const cb_skyline_tile whole = skyline->tiles[i];
        split_tile(&skyline->tiles[2 * i], &whole, 0);
        split_tile(&skyline->tiles[2 * i + 1], &whole, 1);
    }
    skyline->tile_count *= 2;
    skyline->doublings++;
}

/* Puts lower tiles in their places, which only a few are far from. */
static void sort_tiles(cb_skyline *skyline)
{
    cb_skyline_tile *tiles = skyline->tiles;
    for (size_t i = 1; i < skyline->tile_count; i++) {
        size_t place = i;
        while (place > 0 && tiles[place - 1].index > tiles[i].index)
            place--;
        if (place < i) {
            const cb_skyline_tile tile = tiles[i];
            memmove(tiles + place + 1, tiles + place, (i - place) * sizeof tile);
            tiles[place] = tile;
        }
    }
}

/* Bounds on where rays can be in the current layer, for any eye. */
typedef struct layer_bounds {
    float near, far;             /* depths */
    float left, right;           /* the eyes' cells, with room for the kernels' extra ones */
    float low, high;             /* the eyes' heights */
    float tile_slope;            /* a tile's width */
    int32_t rightward;           /* the first tile that drifts to the right */
    cb_beam_span lines;          /* that are in range and within the scene's bounds */
    float scene_low, scene_high; /* the same, as heights */
} layer_bounds;

static layer_bounds bound_layer(const cb_skyline *skyline)
{
    const cb_skyline_face *face = skyline->face;
    const cb_skyline_layer *layer = skyline->layer;
    const cb_beam_span *extent = skyline->pass->extent;
    const double left = face->eye_cell[0] - layer->reach;
    return (layer_bounds){
        .near = (float)CB_MAX(layer->start - layer->reach, 0),
        .far = (float)CB_MAX(layer->start + layer->reach + 16, CB_SKYLINE_NEAREST),
        .left = (float)left - TILE_MARGIN,
        .right = (float)(left + layer->spread + (layer->spread > 0)) + TILE_MARGIN,
        .low = (float)face->eye_height[0] - TILE_MARGIN,
        .high = (float)face->eye_height[1] + TILE_MARGIN,
        .tile_slope = CB_SKYLINE_TILE / (float)layer->resolution,
        .rightward = layer->resolution / CB_SKYLINE_TILE,
        .lines = {face->middle + extent[face->across].first,
                  face->middle + extent[face->across].last},
        .scene_low = 16 * (float)extent[1].first,
        .scene_high = 16 * (float)extent[1].last + 16,
    };
}

static cb_beam_span lines_under(const layer_bounds *bounds, const cb_skyline_tile *tile)
{
    const float left = (float)(tile->index - bounds->rightward) * bounds->tile_slope;
    const float right = left + bounds->tile_slope;
    const float first = CB_MIN(left * bounds->near, left * bounds->far) + bounds->left;
    const float last = CB_MAX(right * bounds->near, right * bounds->far) + bounds->right;
    return (cb_beam_span){(int32_t)first >> 4, (int32_t)last >> 4};
}

/* Whether a tile's rays have all been stopped, or have left the scene for good. A lower one
 * stays even then, since the record has no other way to remember it. */
static bool is_finished(const layer_bounds *bounds, const cb_skyline_tile *tile, cb_beam_span lines)
{
    const bool is_aside = tile->index < bounds->rightward ? lines.last < bounds->lines.first
                                                          : lines.first > bounds->lines.last;
    const bool is_over = (tile->least_slope >= 0) &
                         (tile->least_slope * bounds->near + bounds->low > bounds->scene_high);
    const bool is_under = (tile->most_slope <= 0) &
                          (tile->most_slope * bounds->near + bounds->high < bounds->scene_low);
    return (tile->least_slope > tile->most_slope) |
           ((is_aside | is_over | is_under) & !tile->is_lower);
}

/* Chunks over those that a stack describes are kept if any ray is as low as they are. */
static void keep_chunks_over(cb_skyline *skyline, cb_beam_span lines, int32_t lowest)
{
    for (int32_t i = lines.first; i <= lines.last; i++) {
        cb_skyline_line *line = &skyline->lines[i];
        const int32_t bottom = 16 * (line->facts[CB_LINE_BASE] + CB_STACK_LEVELS);
        line->slots |= CB_SLOTS_OVER;
        line->floor = CB_MIN(line->floor, CB_MAX(lowest, bottom));
    }
}

/* Lists a tile if its rays may meet anything in the layer, and returns its weight of walls. */
static int enter_tile(cb_skyline *skyline, const layer_bounds *bounds, cb_skyline_tile *tile,
                      cb_beam_span lines)
{
    assert(lines.last - lines.first < CB_SKYLINE_TILE_STACKS);
    const float least = tile->least_slope;
    const int32_t lowest =
        cb_skyline_block(CB_MIN(least * bounds->near, least * bounds->far) + bounds->low);
    if (CB_UNLIKELY(skyline->any_drawable & CB_SLOTS_OVER))
        keep_chunks_over(skyline, lines, lowest);
    /* A line may be taken twice, which costs less than a loop whose length cannot be guessed. */
    const int32_t under[CB_SKYLINE_TILE_STACKS] = {lines.first, (lines.first + lines.last) >> 1,
                                                   (lines.first + lines.last + 1) >> 1, lines.last};
    int16_t facts[CB_LINE_FACTS];
    const cb_skyline_line *all = skyline->lines;
    CB_UNROLL(1)
    for (int i = 0; i < CB_LINE_FACTS; i++) {
        const int16_t left = CB_MAX(all[under[0]].facts[i], all[under[1]].facts[i]);
        const int16_t right = CB_MAX(all[under[2]].facts[i], all[under[3]].facts[i]);
        facts[i] = CB_MAX(left, right);
    }
    if (lowest >= facts[CB_LINE_TOP])
        return 0;
    const bool with_holes = (tile->open_bits != 0) | (lowest < facts[CB_LINE_HOLE]);
    for (int k = 0; with_holes && k < CB_SKYLINE_TILE_STACKS; k++)
        skyline->lines[under[k]].needs_holes = true;
    skyline->lowest = CB_MIN(skyline->lowest, lowest);
    skyline->entries[skyline->entry_count++] = (cb_skyline_entry){
        .crossing = {.tile = tile,
                     .stack_count = lines.last - lines.first + 1,
                     .with_holes = with_holes,
                     .with_leaks = with_holes &
                                   (skyline->faces_walls | (facts[CB_LINE_WALLS] == CB_WINDOWS))},
        .lines = lines,
        .base = facts[CB_LINE_BASE],
        .least_slope = least,
    };
    return facts[CB_LINE_WALLS];
}

/* Drops the finished tiles, lists those that cross the layer, and chooses its step. */
static void choose_tiles(cb_skyline *skyline, const layer_bounds *bounds)
{
    size_t count = 0;
    int32_t unmet = 0;
    int walls = 0;
    skyline->entry_count = 0;
    skyline->lowest = INT32_MAX;
    for (size_t i = 0; i < skyline->tile_count; i++) {
        const cb_beam_span lines = lines_under(bounds, &skyline->tiles[i]);
        if (is_finished(bounds, &skyline->tiles[i], lines))
            continue;
        if (count < i)
            skyline->tiles[count] = skyline->tiles[i];
        for (unmet = CB_MAX(unmet, lines.first); unmet <= lines.last; unmet++)
            cb_skyline_meet_line(skyline, unmet);
        walls += enter_tile(skyline, bounds, &skyline->tiles[count++], lines);
    }
    skyline->tile_count = count;
    const float needed = skyline->preset.fine_walls * (skyline->faces_walls ? 1 : 4);
    skyline->has_walls = (float)walls >= needed * (float)skyline->entry_count;
    skyline->layer->step = skyline->has_walls || bounds->near < CB_WORDS_FROM_DEPTH ? 1 : 2;
}

/* ---- Windows ---- */

static bool window_suits(const cb_skyline *skyline, const cb_skyline_entry *entry)
{
    return skyline->window_base >= entry->base &&
           skyline->window_base <= entry->base + MOST_WINDOW_RISE;
}

/* Sets the window's heights so that they hold a tile's stacks and, if they can, the eye. */
static void place_window(cb_skyline *skyline, const cb_skyline_entry *entry)
{
    if (!window_suits(skyline, entry))
        skyline->window_base = CB_MIN(CB_MAX(1 - CB_STACK_LEVELS, entry->base + WINDOW_SLACK),
                                      entry->base + MOST_WINDOW_RISE - WINDOW_SLACK);
    cb_skyline_window *window = skyline->window;
    const double low = skyline->face->eye_height[0] - 16.0 * skyline->window_base;
    const double high = skyline->face->eye_height[1] - 16.0 * skyline->window_base;
    /* From the eye to a slope, or back, there are at most six roundings of 2^-24 each, in a height
     * that is no further from the eye than the window's far end. */
    const double margin = 0x1p-21 * (256 + fabs(low));
    window->eye[0] = (float)(low - margin);
    window->eye[1] = (float)(high + margin);
    window->in_words = skyline->layer->depths[0][0] >= CB_WORDS_FROM_DEPTH && low > 1 && high < 255;
}

/* How far the heights of a stack with this base drop in the window. It is 255, which leaves nothing
 * of them, if the stack is too high. */
static uint8_t drop_of(const cb_skyline *skyline, int32_t base)
{
    const int32_t levels = skyline->window_base - base;
    return (uint32_t)levels < 16 ? (uint8_t)(16 * levels) : UINT8_MAX;
}

static const cb_stack_rows *rows_of(const cb_skyline *skyline, const cb_stack *stack)
{
    static const cb_stack_body NO_BODY;
    return &(stack->body ? stack->body : &NO_BODY)->rows[skyline->face->axis == 0];
}

static void read_line(cb_skyline *skyline, int32_t line, int at)
{
    const cb_stack *stack = skyline->lines[line].stack;
    const cb_stack *before = skyline->previous[line];
    const cb_skyline_source source = {
        .rows = rows_of(skyline, stack),
        .before = rows_of(skyline, before),
        .drop = drop_of(skyline, skyline->lines[line].facts[CB_LINE_BASE]),
        .drop_before = drop_of(skyline, cb_skyline_base(skyline, before)),
        .flip = skyline->face->sign > 0 ? 0 : 15,
        .with_holes = skyline->lines[line].needs_holes,
    };
    skyline->window_lines[at] = line;
    skyline->window->grounds[at] = (uint8_t)CB_MAX(stack->ground - 1 - source.drop, 0);
    skyline->kernels->read(skyline->window, at, &source, skyline->layer->step);
}

/* Fills a window for as many entries as it suits, from `first` on, and returns the next. */
static size_t fill_window(cb_skyline *skyline, size_t first)
{
    place_window(skyline, &skyline->entries[first]);
    memset(skyline->window->floors, 255, sizeof skyline->window->floors);
    memset(skyline->window->levels, 0, sizeof skyline->window->levels);
    const double eye_cell = skyline->face->eye_cell[0] - skyline->layer->reach;
    int32_t unread = 0;
    int filled = 0;
    size_t end = first;
    for (; end < skyline->entry_count; end++) {
        cb_skyline_entry *entry = &skyline->entries[end];
        unread = CB_MAX(unread, entry->lines.first);
        if (!window_suits(skyline, entry) ||
            filled + entry->lines.last - unread >= CB_WINDOW_STACKS)
            break;
        entry->crossing.first_stack = filled - (unread - entry->lines.first);
        entry->crossing.eye_cell = (float)(eye_cell - 16 * entry->lines.first);
        while (unread <= entry->lines.last)
            read_line(skyline, unread++, filled++);
    }
    skyline->window_width = filled;
    return end;
}

/* Adds what has been seen in the window to its lines. */
static void empty_window(cb_skyline *skyline)
{
    const cb_skyline_window *window = skyline->window;
    const int32_t bottom = 16 * skyline->window_base;
    for (int at = 0; at < skyline->window_width; at++) {
        cb_skyline_line *line = &skyline->lines[skyline->window_lines[at]];
        const int32_t base = line->facts[CB_LINE_BASE];
        const int lowest_slot = cb_skyline_slot(base, skyline->window_base);
        line->slots |= (uint32_t)window->levels[at] << lowest_slot;
        line->floor =
            CB_MIN(line->floor, bottom + window->floors[at] + (window->levels[at] ? 0 : INT16_MAX));
        /* A floor of 0 stands for all that is under the window too. */
        if (window->floors[at] == 0) {
            line->floor = CB_MIN(line->floor, skyline->lowest);
            line->slots |= (2U << lowest_slot) - 1;
        }
    }
}

/* ---- Marching ---- */

/* Starts to fetch the rows of a line's next stack. */
static CB_ALWAYS_INLINE void prefetch_next(const cb_skyline *skyline, int32_t line, bool with_holes)
{
    const cb_stack *stack = skyline->next[line];
    const cb_stack_rows *rows = rows_of(skyline, stack);
    for (int slab = 0; slab < 16; slab += 4) {
        CB_PREFETCH(rows->top[slab]);
        CB_PREFETCH(rows->surface[slab]);
    }
    for (int slab = 0; with_holes && slab < 16; slab += 4) {
        CB_PREFETCH(rows->bottom[slab]);
        CB_PREFETCH(rows->hole[slab]);
    }
    if (with_holes && stack->body) {
        CB_PREFETCH(&stack->body->blocks[CB_STACK_SLOTS - 8]);
        CB_PREFETCH(&stack->body->blocks[CB_STACK_SLOTS - 1]);
    }
}

static void march_tile(cb_skyline *skyline, cb_skyline_entry *entry)
{
    cb_leaks *leaks = &skyline->leaks;
    cb_skyline_tile *tile = entry->crossing.tile;
    /* A few leaks cost much more each than many do, so a lone window gets none. */
    entry->crossing.with_leaks &=
        leaks->allowed & (leaks->credit > 0) & (skyline->faces_walls | skyline->has_walls);
    skyline->kernels->march(&entry->crossing, skyline->layer, skyline->window, skyline->trace);
    leaks->credit += skyline->preset.leak_steps;
    if (skyline->trace->leaking_slabs)
        cb_leaks_start(skyline, entry);
    if (tile->open_bits)
        cb_skyline_raise_open(skyline, tile);
    if (!tile->is_lower)
        cb_record_tile(skyline, tile);
}

static void march_tiles(cb_skyline *skyline)
{
    skyline->kernels->measure(skyline->layer);
    int32_t unfetched = 0;
    for (size_t i = 0; i < skyline->entry_count; empty_window(skyline)) {
        for (const size_t end = fill_window(skyline, i); i < end; i++) {
            cb_skyline_entry *entry = &skyline->entries[i];
            /* The next layer will most likely need these lines, and marching hides the wait. */
            unfetched = CB_MAX(unfetched, entry->lines.first - 1);
            while (unfetched <= entry->lines.last + 1)
                prefetch_next(skyline, unfetched++, entry->crossing.with_holes);
            march_tile(skyline, entry);
        }
    }
    skyline->pass->counters[CB_BEAM_WEDGE_TILES] += skyline->entry_count;
}

static void cross_layer(cb_skyline *skyline)
{
    const cb_skyline_face *face = skyline->face;
    cb_skyline_layer *layer = skyline->layer;
    const int32_t depth = 16 * skyline->index;
    while (needs_doubling(skyline, skyline->doublings, depth + 16 - face->eye_depth[0]))
        double_resolution(skyline);
    if (skyline->has_lower_tiles)
        sort_tiles(skyline);
    layer->resolution = skyline->preset.resolution << skyline->doublings;
    layer->first_slab = depth > 0 ? 0 : CB_MIN((int)face->eye_depth[0], 15);
    layer->start = depth - face->eye_depth[0] - layer->reach;
    const layer_bounds bounds = bound_layer(skyline);

    if (skyline->finer_count > 0)
        cb_record_carry_on(skyline);
    cb_skyline_enter_lines(skyline);
    choose_tiles(skyline, &bounds);
    cb_leaks_enter(skyline);
    if (skyline->entry_count > 0)
        march_tiles(skyline);
    cb_leaks_finish(skyline);
    cb_skyline_leave_lines(skyline);
    cb_record_row(skyline);
}

static void sweep_face(cb_skyline *skyline, int side, bool with_leaks)
{
    const cb_beam_rays *rays = skyline->pass->rays;
    const cb_leaks *leaks = &skyline->leaks;
    skyline->doublings = skyline->faces_walls ? skyline->preset.wall_doublings : 0;
    cb_skyline_seed(skyline, rays, side);
    /* No slope across is steeper than 1, so an eye further along is as one that far aside. */
    skyline->layer->reach = rays->reach[skyline->face->axis];
    skyline->layer->spread = 2 * (rays->reach[0] + rays->reach[2]);
    skyline->window_base = INT32_MIN;
    skyline->has_lower_tiles = false;
    cb_leaks_reset(skyline, with_leaks);
    cb_record_start(skyline);
    const int32_t last = cb_beam_layers(skyline->pass, side).last;
    for (skyline->index = 0; skyline->index <= last && !leaks->overflowed &&
                             skyline->tile_count + leaks->waiting_count > 0;
         skyline->index++)
        cross_layer(skyline);
}

bool cb_skyline_sweep(cb_skyline *skyline, cb_beam_pass *pass)
{
    static const int SIDES[4] = {CB_NEG_X, CB_POS_X, CB_NEG_Z, CB_POS_Z};
    skyline->pass = pass;
    skyline->kernels = pass->scene->skyline_kernels;
    skyline->faces_walls = cb_skyline_faces_walls(pass);
    if (skyline->faces_walls && pass->rays->reach[0] + pass->rays->reach[2] > MOST_REACH_AT_WALLS)
        return false;
    skyline->eye_level = pass->rays->camera.chunk.y;
    skyline->sight_count = 0;
    skyline->window->seeing = skyline->window->open = 0;
    for (int i = 0; i < 4; i++) {
        const size_t sights = skyline->sight_count;
        skyline->face = &skyline->faces[i];
        sweep_face(skyline, SIDES[i], true);
        if (skyline->leaks.overflowed) {
            skyline->sight_count = sights;
            sweep_face(skyline, SIDES[i], false);
        }
    }
    if (skyline->window->open > MOST_OPEN * skyline->window->seeing)
        return false;
    cb_skyline_keep_sights(skyline);
    return true;
}
