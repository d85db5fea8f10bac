/* The skyline's sweep: each face's tiles of wedges, outward one layer of stacks at a time. */
#include "lib/cull/beam/skyline/skyline.h"

#include <assert.h>
#include <string.h>

#include "base/array.h"
#include "base/compiler.h"

#define MOST_DOUBLINGS 5
#define MOST_PATCHES ((2 * CB_MAX_DISTANCE + 7) / 8 + 3)

/* The patches that eight layers cross, or NO_PATCH. */
typedef struct patch_row {
    int32_t key; /* their coordinate along the sweep */
    const cb_stack_patch *patches[MOST_PATCHES];
} patch_row;

/* Finds a layer's stacks by column. */
typedef struct stack_row {
    const patch_row *patches;
    int32_t offset; /* from a column to its place in the patches */
    int slot, slot_step;
} stack_row;

static const cb_stack_patch NO_PATCH;

typedef struct face_sweep {
    cb_skyline *skyline;
    cb_skyline_face *face;
    cb_beam_pass *pass;
    cb_chunk_pos eye;
    cb_beam_span columns; /* that are in range and within the scene's bounds */
    float bottom, top;    /* the same, as heights */
    int doublings;
    bool met_walls;
    cb_skyline_layer layer;
    patch_row patch_rows[2]; /* for even and odd keys */
    stack_row previous, current, next;
} face_sweep;

static size_t row_stride(int32_t distance)
{
    return 16 * (2 * (size_t)distance + 9);
}

static bool needs_doubling(cb_skyline_preset preset, int doublings, double far_depth,
                           bool met_walls)
{
    const int32_t resolution = preset.resolution << doublings;
    return doublings < MOST_DOUBLINGS && (far_depth > (double)preset.widest * resolution ||
                                          (met_walls && resolution < preset.wall_resolution));
}

void cb_skyline_lay_out(cb_skyline *skyline, cb_skyline_preset preset, int32_t max_distance,
                        cb_beam_arena *arena)
{
    int doublings = 0;
    while (needs_doubling(preset, doublings, 16 * max_distance + 16, true))
        doublings++;
    const size_t tiles = 2 * (size_t)(preset.resolution << doublings) / CB_SKYLINE_TILE;
    const size_t stride = row_stride(max_distance);
    skyline->preset = preset;
    skyline->tiles = cb_beam_carve(arena, tiles * sizeof *skyline->tiles);
    skyline->crossings = cb_beam_carve(arena, tiles * sizeof *skyline->crossings);
    skyline->trace_of_tile = cb_beam_carve(arena, tiles * sizeof *skyline->trace_of_tile);
    skyline->stacks = cb_beam_carve(arena, stride / 16 * sizeof *skyline->stacks);
    skyline->runs.tops = cb_beam_carve(arena, 17 * stride * sizeof(int16_t));
    skyline->runs.bottoms = cb_beam_carve(arena, 17 * stride * sizeof(int16_t));
    skyline->cells = cb_beam_carve(arena, 16 * stride * sizeof *skyline->cells);
    skyline->traces = cb_beam_carve(arena, tiles * sizeof *skyline->traces);
    const size_t slopes = ((size_t)max_distance + 2) * 2 * (size_t)preset.resolution;
    for (int i = 0; i < 4; i++)
        skyline->faces[i].slopes = cb_beam_carve(arena, slopes * sizeof(float));
}

static stack_row find_row(face_sweep *sweep, int32_t layer)
{
    const cb_skyline_face *face = sweep->face;
    const cb_chunk_pos first = cb_skyline_chunk_at(face, sweep->eye, 0, layer);
    const int32_t along = face->axis == 0 ? first.x : first.z;
    const int32_t offset = (face->axis == 0 ? first.z : first.x) & 7;
    patch_row *row = &sweep->patch_rows[along >> 3 & 1];
    if (row->key != along >> 3) {
        row->key = along >> 3;
        /* As far aside as rays can be after these eight layers. */
        const int32_t aside = CB_MIN(layer + 11, face->middle);
        for (int32_t at = (face->middle - aside + offset) / 8;
             at <= (face->middle + aside + offset) / 8; at++) {
            const cb_chunk_pos pos = cb_skyline_chunk_at(face, sweep->eye, 8 * at - offset, layer);
            const cb_stack_patch *patch =
                cb_map_get(&sweep->pass->scene->stacks.patches, cb_stack_patch_key(pos.x, pos.z));
            assert(at < MOST_PATCHES);
            row->patches[at] = patch ? patch : &NO_PATCH;
        }
    }
    return face->axis == 0 ? (stack_row){row, offset, along & 7, 8}
                           : (stack_row){row, offset, 8 * (along & 7), 1};
}

/* It has no members if there is none. */
static const cb_stack *stack_in(stack_row row, int32_t column)
{
    const int32_t place = column + row.offset;
    return &row.patches->patches[place >> 3]->stacks[row.slot + (place & 7) * row.slot_step];
}

static void split_tile(cb_skyline_tile *half, const cb_skyline_tile *whole, int which)
{
    float least = CB_SKYLINE_STEEP;
    for (size_t i = 0; i < CB_SKYLINE_TILE / 2; i++) {
        const size_t from = (size_t)which * CB_SKYLINE_TILE / 2 + i;
        half->slopes[2 * i] = half->slopes[2 * i + 1] = whole->slopes[from];
        half->crests[2 * i] = half->crests[2 * i + 1] = whole->crests[from];
        least = CB_MIN(least, whole->slopes[from]);
    }
    uint32_t spread = whole->sealed >> which * CB_SKYLINE_TILE / 2 & 0xff;
    spread = (spread | spread << 4) & 0x0f0f;
    spread = (spread | spread << 2) & 0x3333;
    spread = (spread | spread << 1) & 0x5555;
    half->sealed = 3 * spread;
    half->least_slope = least;
    half->most_slope = whole->most_slope;
    half->index = 2 * whole->index + which;
}

static void double_resolution(face_sweep *sweep)
{
    cb_skyline *skyline = sweep->skyline;
    for (size_t i = skyline->tile_count; i-- > 0;) {
        const cb_skyline_tile whole = skyline->tiles[i];
        split_tile(&skyline->tiles[2 * i], &whole, 0);
        split_tile(&skyline->tiles[2 * i + 1], &whole, 1);
    }
    skyline->tile_count *= 2;
    sweep->doublings++;
}

static float depth_from(double eye_depth, int32_t depth)
{
    return (float)CB_MAX(depth - eye_depth, 0);
}

/* Fills in what choose_crossings needs of the layer. */
static void enter_layer(face_sweep *sweep, int32_t index)
{
    const cb_skyline_face *face = sweep->face;
    cb_skyline_layer *layer = &sweep->layer;
    sweep->previous = sweep->current;
    sweep->current = sweep->next;
    sweep->next = find_row(sweep, index + 1);
    while (needs_doubling(sweep->skyline->preset, sweep->doublings,
                          16 * index + 16 - face->eye_depth[0], sweep->met_walls))
        double_resolution(sweep);
    layer->resolution = sweep->skyline->preset.resolution << sweep->doublings;
    layer->wedge_slope = 1.0F / (float)layer->resolution;
    layer->first_slab = index ? 0 : CB_MIN((int)face->eye_depth[0], 15);
    layer->step = index < sweep->skyline->preset.fine_layers ? 1 : 2;
    assert(layer->first_slab % layer->step == 0);
    layer->least_depth[layer->first_slab] =
        depth_from(face->eye_depth[1], 16 * index + layer->first_slab);
    layer->most_depth[16] = depth_from(face->eye_depth[0], 16 * index + 16);
}

static void measure_depths(float *restrict depths, float *restrict inverses, double eye_depth,
                           int32_t layer)
{
    /* As depth_from, but limited afterwards, which compilers can do for several at once. */
    CB_UNROLL(1)
    for (int plane = 0; plane < 16; plane++)
        depths[plane] = (float)(16 * layer + plane - eye_depth);
    depths[16] = depth_from(eye_depth, 16 * layer + 16);
    for (int plane = 0; layer == 0 && plane < 16; plane++)
        depths[plane] = CB_MAX(depths[plane], 0);
    float limited[17];
    for (int plane = 0; plane <= 16; plane++)
        limited[plane] = CB_MAX(depths[plane], CB_SKYLINE_NEAREST);
    for (int plane = 0; plane <= 16; plane++)
        inverses[plane] = 1 / limited[plane];
}

static void measure_planes(face_sweep *sweep, int32_t index)
{
    const cb_skyline_face *face = sweep->face;
    cb_skyline_layer *layer = &sweep->layer;
    measure_depths(layer->least_depth, layer->least_inverse, face->eye_depth[1], index);
    if (face->eye_depth[0] < face->eye_depth[1]) {
        measure_depths(layer->most_depth, layer->most_inverse, face->eye_depth[0], index);
    } else {
        memcpy(layer->most_depth, layer->least_depth, sizeof layer->most_depth);
        memcpy(layer->most_inverse, layer->least_inverse, sizeof layer->most_inverse);
    }
    const float top = (float)(face->eye_height[1] + 0x1p-19); /* rounded up */
    const float bottom = (float)(face->eye_height[0] - CB_SKYLINE_MARGIN);
    CB_UNROLL(1)
    for (int plane = 0; plane < 16; plane++) {
        const bool counts = layer->least_depth[plane] >= CB_SKYLINE_NEAREST;
        layer->eye_top[plane] = counts ? top : CB_SKYLINE_STEEP;
        layer->eye_bottom[plane] = counts ? bottom : -CB_SKYLINE_STEEP;
    }
    const double step = (double)layer->most_depth[16] / layer->resolution;
    const double width = step + face->eye_cell[1] - face->eye_cell[0] + face->eye_depth[1] -
                         face->eye_depth[0] + CB_SKYLINE_MARGIN;
    layer->picks = (int)width + 2;
    layer->is_point = layer->picks == 2 && face->eye_depth[0] == face->eye_depth[1];
    assert(step < 0.95 && layer->picks <= CB_SKYLINE_WIDEST);
}

/* The columns of stacks that a tile touches in the layer, with two cells more on each side. */
static cb_beam_span columns_under(const cb_skyline_layer *layer, const cb_skyline_tile *tile)
{
    const float near = layer->least_depth[layer->first_slab], far = layer->most_depth[16];
    const int32_t place = tile->index * CB_SKYLINE_TILE - layer->resolution;
    const float left = (float)place * layer->wedge_slope;
    const float right = (float)(place + CB_SKYLINE_TILE) * layer->wedge_slope;
    return (cb_beam_span){((int32_t)(left * (place < 0 ? far : near) + layer->eye_left) - 2) >> 4,
                          ((int32_t)(right * (place < 0 ? near : far) + layer->eye_right) + 2) >>
                              4};
}

/* Whether a tile's rays have all been stopped, or have left the scene for good. */
static bool is_finished(const face_sweep *sweep, const cb_skyline_tile *tile, cb_beam_span columns)
{
    const cb_skyline_layer *layer = &sweep->layer;
    const float near = layer->least_depth[layer->first_slab];
    const bool goes_left = tile->index * CB_SKYLINE_TILE < layer->resolution;
    return tile->least_slope > tile->most_slope ||
           (goes_left ? columns.last < sweep->columns.first
                      : columns.first > sweep->columns.last) ||
           (tile->least_slope >= 0 && tile->least_slope * near + layer->eye_height > sweep->top) ||
           (tile->most_slope <= 0 &&
            tile->most_slope * near + CB_SKYLINE_LEVEL + 17 < sweep->bottom);
}

/* Drops the finished tiles, and lists those that do not pass over all that is in the layer. */
static void choose_crossings(face_sweep *sweep)
{
    cb_skyline *skyline = sweep->skyline;
    const cb_skyline_layer *layer = &sweep->layer;
    const float near = layer->least_depth[layer->first_slab], far = layer->most_depth[16];
    size_t left = 0;
    size_t count = 0;
    size_t thin_count = 0;
    for (size_t i = 0; i < skyline->tile_count; i++) {
        const cb_beam_span columns = columns_under(layer, &skyline->tiles[i]);
        if (is_finished(sweep, &skyline->tiles[i], columns))
            continue;
        cb_skyline_tile *tile = &skyline->tiles[left];
        if (left++ < i)
            *tile = skyline->tiles[i];
        int32_t top = INT32_MIN;
        bool own_thin = false;
        for (int32_t column = columns.first; column <= columns.last; column++) {
            const cb_stack *stack = stack_in(sweep->current, column);
            skyline->stacks[column] = stack;
            top = CB_MAX(top, stack->count ? stack->top : INT32_MIN);
            own_thin |= stack->has_thin_walls;
        }
        const float lowest = tile->least_slope * (tile->least_slope < 0 ? far : near);
        skyline->crossings[count] = (cb_skyline_crossing){tile, tile->index, columns, 0};
        const bool crosses = top > INT32_MIN &&
                             lowest + layer->eye_height < (float)cb_skyline_height(sweep->eye, top);
        count += crosses;
        thin_count += crosses & own_thin;
    }
    skyline->tile_count = left;
    skyline->crossing_count = count;
    /* A cave here and there has thin walls too, but is not worth the time. */
    sweep->met_walls = 3 * thin_count > count;
    if (sweep->met_walls)
        sweep->layer.step = 1;
}

/* Writes the runs of a stack's slabs from `slab` on, to the rows from `row` on. */
static void widen_runs(const face_sweep *sweep, const cb_stack *stack, int32_t column, int slab,
                       int row)
{
    static const cb_run_row NO_RUNS;
    const cb_skyline_face *face = sweep->face;
    const cb_skyline_runs all = sweep->skyline->runs;
    const size_t at = (size_t)row * all.stride + 16 * (size_t)column;
    const cb_skyline_runs out = {all.tops + at, all.bottoms + at, all.stride};
    const cb_skyline_kernels *kernels = sweep->pass->scene->skyline_kernels;
    if (cb_skyline_has_runs(sweep->eye, stack))
        kernels->widen(out, &stack->runs[face->axis == 0][face->sign > 0 ? slab : 15 - slab],
                       16 - slab, face->sign, (int16_t)cb_skyline_height(sweep->eye, stack->base));
    else
        kernels->widen(out, &NO_RUNS, 16 - slab, 0, 0);
}

/* Starts to fetch a stack of the next layer and its runs, and waits for neither. */
static CB_ALWAYS_INLINE void prefetch_next(const face_sweep *sweep, int32_t column)
{
    const stack_row row = sweep->next;
    const int32_t place = column + row.offset;
    const int way = sweep->face->axis == 0;
    const cb_stack_strip *strip =
        &row.patches->patches[place >> 3]->strips[way][way ? row.slot : row.slot >> 3];
    const cb_stack *stack = stack_in(row, column);
    CB_PREFETCH(stack);
    CB_PREFETCH(&stack->list);
    for (int i = 0; strip->runs && i < 16; i += 2)
        CB_PREFETCH(&strip->runs[place & 7][i]);
}

static void make_cells(const face_sweep *sweep, cb_beam_span columns)
{
    const cb_skyline *skyline = sweep->skyline;
    for (int32_t column = columns.first; column <= columns.last; column++) {
        widen_runs(sweep, stack_in(sweep->previous, column), column, 15, 0);
        widen_runs(sweep, skyline->stacks[column], column, 0, 1);
    }
    const size_t at = 16 * (size_t)columns.first;
    const cb_skyline_runs runs = {skyline->runs.tops + at, skyline->runs.bottoms + at,
                                  skyline->runs.stride};
    sweep->pass->scene->skyline_kernels->join(skyline->cells + at, runs,
                                              16 * (size_t)(columns.last - columns.first + 1),
                                              sweep->layer.step);
}

/* Writes a tile's slopes into a row of the record, where each stands for 2^doublings of them. A
 * tile narrower than that leaves the row as it was, which is safe since slopes only rise. */
static void record_tile(float *restrict row, const cb_skyline_tile *tile, int doublings)
{
    const float *restrict slopes = tile->slopes;
    row += tile->index * CB_SKYLINE_TILE >> doublings;
    if (CB_SKYLINE_TILE >> doublings == 0)
        return;
    if (doublings == 0) {
        memcpy(row, slopes, sizeof tile->slopes);
        return;
    }
    float least[CB_SKYLINE_TILE / 2];
    CB_UNROLL(1)
    for (size_t i = 0; i < CB_SKYLINE_TILE / 2; i++)
        least[i] = CB_MIN(slopes[2 * i], slopes[2 * i + 1]);
    if (doublings == 1) {
        memcpy(row, least, sizeof least);
        return;
    }
    const size_t count = CB_SKYLINE_TILE >> doublings;
    for (size_t left = CB_SKYLINE_TILE / 4; left >= count; left /= 2)
        for (size_t i = 0; i < left; i++)
            least[i] = CB_MIN(least[2 * i], least[2 * i + 1]);
    for (size_t i = 0; i < count; i++)
        row[i] = least[i];
}

static void cross_layer(face_sweep *sweep, int32_t index, float *record)
{
    cb_skyline *skyline = sweep->skyline;
    cb_skyline_crossing *crossings = skyline->crossings;
    measure_planes(sweep, index);
    for (size_t i = 0; i < skyline->crossing_count;) {
        cb_beam_span columns = crossings[i].columns;
        while (++i < skyline->crossing_count && crossings[i].columns.first <= columns.last + 1)
            columns.last = crossings[i].columns.last;
        make_cells(sweep, columns);
    }
    const cb_skyline_kernels *kernels = sweep->pass->scene->skyline_kernels;
    int32_t fetched = 0;
    for (size_t i = 0; i < skyline->crossing_count; i++) {
        /* The next layer will most likely need these columns, and marching hides the wait. */
        fetched = CB_MAX(fetched, crossings[i].columns.first - 1);
        while (fetched <= crossings[i].columns.last + 1)
            prefetch_next(sweep, fetched++);
        crossings[i].lowest = kernels->march(crossings[i].tile, &sweep->layer, &skyline->traces[i]);
        skyline->trace_of_tile[crossings[i].index] = (uint16_t)i;
    }
    sweep->pass->counters[CB_BEAM_WEDGE_TILES] += skyline->crossing_count;
    cb_skyline_keep(skyline, sweep->face, sweep->pass, &sweep->layer, index);
    for (size_t i = 0; i < skyline->crossing_count; i++)
        record_tile(record, crossings[i].tile, sweep->doublings);
}

/* Starts the next row of the face's record as a copy of the last, and returns it. */
static float *extend_record(cb_skyline_face *face, int32_t resolution)
{
    float *row = face->slopes + (size_t)face->rows++ * 2 * (size_t)resolution;
    float *first = row + face->wedges.first;
    memcpy(first, first - 2 * (size_t)resolution,
           (size_t)(face->wedges.last - face->wedges.first + 1) * sizeof *row);
    return row;
}

static void sweep_face(cb_skyline *skyline, cb_skyline_face *face, cb_beam_pass *pass, int side)
{
    cb_skyline_seed(skyline, face, pass, side);
    if (skyline->tile_count == 0)
        return;
    const cb_beam_span across = pass->extent[face->across];
    face_sweep sweep = {
        .skyline = skyline,
        .face = face,
        .pass = pass,
        .eye = pass->rays->camera.chunk,
        .columns = {face->middle + across.first, face->middle + across.last},
        .bottom = (float)(CB_SKYLINE_LEVEL + 16 * pass->extent[1].first),
        .top = (float)(CB_SKYLINE_LEVEL + 16 * pass->extent[1].last + 16),
        .layer = {.eye_left = (float)face->eye_cell[0],
                  .eye_right = (float)face->eye_cell[1],
                  .eye_height = (float)(CB_SKYLINE_LEVEL + face->eye_height[0] - CB_SKYLINE_MARGIN),
                  .cells = skyline->cells,
                  .stride = skyline->runs.stride},
        .patch_rows = {{.key = INT32_MIN}, {.key = INT32_MIN}},
    };
    sweep.current = find_row(&sweep, -1);
    sweep.next = find_row(&sweep, 0);
    const int32_t last = cb_beam_layers(pass, side).last;
    for (int32_t index = 0; index <= last && skyline->tile_count > 0; index++) {
        enter_layer(&sweep, index);
        choose_crossings(&sweep);
        float *record = extend_record(face, skyline->preset.resolution);
        if (skyline->crossing_count > 0)
            cross_layer(&sweep, index, record);
    }
}

void cb_skyline_sweep(cb_skyline *skyline, cb_beam_pass *pass)
{
    static const int SIDES[4] = {CB_NEG_X, CB_POS_X, CB_NEG_Z, CB_POS_Z};
    skyline->runs.stride = row_stride(pass->rays->camera.distance);
    for (int i = 0; i < 4; i++)
        sweep_face(skyline, &skyline->faces[i], pass, SIDES[i]);
}
