/* The grid's sweep: each face's beams, layer by layer, keeping first and closing after. */
#include "lib/cull/beam/grid/grid.h"

#include <assert.h>
#include <math.h>

#define MOST_SLICES 2048          /* in a layer. Any more chunks there hide nothing. */
#define MOST_RECORD_BYTES 0xc0000 /* for a face. Once they are used, its last entry is reused. */
#define DEEP_ROCK 3               /* blocks on every side of the eye */

/* Whether a footprint could be wider than the kernels allow by the far side of a layer. */
static bool needs_doubling(int32_t resolution, int32_t layer, double spread)
{
    return resolution * (CB_BEAM_WIDEST - 2 * spread) < 16 * (layer + 1);
}

static size_t row_bytes(int32_t resolution)
{
    return ((size_t)resolution / 4 + 31) / 32 * 32;
}

void cb_beam_grid_lay_out(cb_beam_grid *grid, cb_beam_grid_preset preset, int32_t max_distance,
                          cb_beam_arena *arena)
{
    int32_t resolution = preset.building_resolution;
    while (needs_doubling(resolution, max_distance, CB_BEAM_MOST_SPREAD))
        resolution *= 2;
    assert(resolution <= CB_BEAM_MAX_RESOLUTION);
    const size_t set_bytes = 2 * (size_t)resolution * row_bytes(resolution);
    const size_t side = 2 * (size_t)max_distance + 1;
    const size_t layers = (size_t)max_distance + 2;
    grid->preset = preset;
    /* Beams pass the range by up to two chunks, and groups start at a region's corner. */
    grid->columns = (side + 4 + 2 * (CB_BEAM_GROUP - 1)) / CB_BEAM_GROUP * CB_BEAM_GROUP;
    grid->cells.stride = 2 * grid->columns;
    grid->slice_capacity = CB_MIN(side * side, MOST_SLICES);
    grid->record_size = CB_MIN(layers * set_bytes, MOST_RECORD_BYTES);

    grid->open.beams.bytes = cb_beam_carve(arena, set_bytes);
    grid->taps = cb_beam_carve(arena, 2 * (size_t)resolution / CB_BEAM_TILE * sizeof *grid->taps);
    grid->column_beams = cb_beam_carve(arena, grid->columns * sizeof *grid->column_beams);
    grid->strips = cb_beam_carve(arena, side * sizeof *grid->strips);
    grid->targets = cb_beam_carve(arena, (side * side + 1) * sizeof *grid->targets);
    grid->probes = cb_beam_carve(arena, (side * side + 1) * sizeof *grid->probes);
    grid->strip_chunks = cb_beam_carve(arena, side * grid->columns * sizeof *grid->strip_chunks);
    grid->slices = cb_beam_carve(arena, grid->slice_capacity * sizeof *grid->slices);
    grid->cells.bytes = cb_beam_carve(arena, side * 16 * grid->cells.stride);
    grid->walled.bytes = cb_beam_carve(arena, grid->columns * 16 * row_bytes(resolution));
    grid->buried.beams.bytes = cb_beam_carve(arena, set_bytes);
    grid->spare = cb_beam_carve(arena, set_bytes);
    for (int i = 0; i < CB_SIDES; i++) {
        grid->records[i].entries = cb_beam_carve(arena, layers * sizeof(cb_beam_entry));
        grid->records[i].bytes = cb_beam_carve(arena, grid->record_size);
    }
}

static size_t bytes_in_use(const cb_beam_set *set)
{
    return (size_t)(set->rows.last - set->rows.first + 1) * set->beams.stride;
}

/* Adds the next layer's entry. Beams only ever close, so an earlier entry is always safe. */
static void record_entry(cb_beam_grid *grid, cb_beam_record *record, bool changed)
{
    const cb_beam_set *open = &grid->open;
    cb_beam_entry *entry = &record->entries[record->entry_count++];
    if (cb_beam_none(open->rows)) {
        *entry = (cb_beam_entry){*open, grid->face->resolution};
    } else if (changed && record->used + bytes_in_use(open) <= grid->record_size) {
        uint8_t *copy = record->bytes + record->used;
        *entry = (cb_beam_entry){{{copy, open->beams.stride}, open->rows}, grid->face->resolution};
        memcpy(copy, cb_beam_row(open->beams, open->rows.first), bytes_in_use(open));
        record->used += bytes_in_use(open);
    } else {
        assert(record->entry_count > 1);
        *entry = entry[-1];
    }
}

/* Splits each beam into four, in place, from the last row back. */
static void double_set(cb_beam_set *set, int32_t resolution)
{
    const cb_beam_rows doubled = {set->beams.bytes, row_bytes(2 * resolution)};
    for (int32_t row = set->rows.last; row >= set->rows.first; row--) {
        uint8_t wide[2 * CB_BEAM_MAX_RESOLUTION / 8];
        for (size_t i = 0; i < doubled.stride / 2; i++) {
            unsigned bits = cb_beam_row(set->beams, row)[i];
            bits = (bits | bits << 4) & 0x0f0f;
            bits = (bits | bits << 2) & 0x3333;
            bits = 3 * ((bits | bits << 1) & 0x5555);
            wide[2 * i] = (uint8_t)bits;
            wide[2 * i + 1] = (uint8_t)(bits >> 8);
        }
        memcpy(cb_beam_row(doubled, 2 * row), wide, doubled.stride);
        memcpy(cb_beam_row(doubled, 2 * row + 1), wide, doubled.stride);
    }
    set->beams = doubled;
    set->rows = (cb_beam_span){2 * set->rows.first, 2 * set->rows.last + 1};
}

static void double_resolution(cb_beam_grid *grid)
{
    const int32_t resolution = grid->face->resolution;
    double_set(&grid->open, resolution);
    double_set(&grid->buried, resolution);
    grid->walled.stride = grid->open.beams.stride;
    cb_beam_span *columns = &grid->seeded[CB_BEAM_U];
    *columns = (cb_beam_span){2 * columns->first, 2 * columns->last + 1};
    cb_beam_face_set_resolution(grid->face, 2 * resolution);
}

static bool is_built_up(const cb_beam_grid *grid)
{
    return grid->thin_count >= 2 && 4 * grid->thin_count >= grid->slice_count;
}

/* Nothing that happens to beams after the last layer's chunks are settled can matter. */
static void sweep_layer(cb_beam_grid *grid, int32_t layer, bool is_last)
{
    const cb_beam_schedule *schedule = is_built_up(grid)      ? &grid->preset.buildings
                                       : grid->thin_count > 0 ? &grid->preset.walls
                                                              : &grid->preset.ground;
    const double eye_depth = grid->face->eye_depth;
    int32_t depth = CB_MAX(16 * layer, (int32_t)grid->face->first_depth & ~1);
    while (depth < 16 * layer + 16 && !cb_beam_none(grid->open.rows)) {
        const double ahead = depth - eye_depth;
        const int32_t slabs = ahead >= schedule->half_within && depth % 4 == 0 ? 4 : 2;
        if (grid->target_count)
            cb_beam_test_surfaces(grid, depth, slabs);
        if (is_last && !grid->target_count)
            return;
        if (ahead < schedule->twice_within) {
            for (int i = 0; i < 4; i++)
                cb_beam_close(grid, depth + 0.5 * i);
        } else if (ahead < schedule->once_within) {
            cb_beam_close(grid, depth);
            cb_beam_close(grid, depth + 1);
        } else {
            cb_beam_close(grid, depth + slabs - 1);
        }
        depth += slabs;
    }
}

/* Opens a face's beams, and returns the last layer that they need go through. */
static int32_t start_face(cb_beam_grid *grid, int side)
{
    const cb_beam_rays *rays = grid->pass->rays;
    cb_beam_record *record = &grid->records[side];
    record->entry_count = 0;
    record->used = 0;
    grid->face = &record->face;
    cb_beam_face_init(grid->face, rays, side, grid->preset.resolution);
    grid->open.beams.stride = grid->buried.beams.stride = grid->walled.stride =
        row_bytes(grid->preset.resolution);
    cb_beam_face_seed(grid->face, rays, grid->open.beams, grid->seeded);
    grid->open.rows = grid->seeded[CB_BEAM_V];
    grid->buried.rows = (cb_beam_span){0, -1};
    if (cb_beam_none(grid->open.rows))
        return -1;
    if (grid->starts_in_rock) {
        grid->buried.rows = grid->open.rows;
        memcpy(cb_beam_row(grid->buried.beams, grid->open.rows.first),
               cb_beam_row(grid->open.beams, grid->open.rows.first), bytes_in_use(&grid->open));
    }
    return grid->gives_up ? -1 : cb_beam_layers(grid->pass, side).last;
}

static void sweep_face(cb_beam_grid *grid, int side)
{
    const int32_t last = start_face(grid, side);
    const double spread = CB_MAX(grid->face->spread[0], grid->face->spread[1]);
    assert(spread <= CB_BEAM_MOST_SPREAD);
    bool changed = true;
    grid->thin_count = 0;
    for (int32_t layer = 0;; layer++) {
        record_entry(grid, &grid->records[side], changed);
        if (layer > last || cb_beam_none(grid->open.rows))
            return;
        while (needs_doubling(grid->face->resolution, layer, spread))
            double_resolution(grid);
        if (is_built_up(grid) && grid->face->resolution < grid->preset.building_resolution &&
            grid->face->resolution * grid->preset.building_footprint < 16 * (layer + 1))
            double_resolution(grid);
        cb_beam_gather(grid, layer);
        changed = grid->strip_count > 0;
        if (changed || !cb_beam_none(grid->buried.rows))
            sweep_layer(grid, layer, layer == grid->pass->rays->camera.distance);
    }
}

/* Whether the eye and 26 blocks around it are opaque. From there most beams stay buried to the end
 * of the range, so a sweep is long and hides little. */
static bool is_deep_in_rock(const cb_beam_pass *pass)
{
    const cb_beam_rays *rays = pass->rays;
    if (!pass->starts_in_rock || pass->is_oblique || rays->camera.near_plane == 0)
        return false;
    int32_t at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (int32_t)floor(rays->camera.eye[axis]);
    for (int32_t y = at[1] - DEEP_ROCK; y <= at[1] + DEEP_ROCK; y += DEEP_ROCK) {
        for (int32_t z = at[2] - DEEP_ROCK; z <= at[2] + DEEP_ROCK; z += DEEP_ROCK) {
            for (int32_t x = at[0] - DEEP_ROCK; x <= at[0] + DEEP_ROCK; x += DEEP_ROCK) {
                const cb_chunk_pos pos = {cb_chunk_of(x), cb_chunk_of(y), cb_chunk_of(z)};
                const cb_region *region = cb_store_region(&pass->scene->store, pos);
                const cb_beam_chunk *chunk =
                    region ? cb_beam_occluder(region, cb_region_slot(pos)) : NULL;
                if (!chunk || !(chunk->opaque[16 * (y & 15) + (z & 15)] >> (x & 15) & 1))
                    return false;
            }
        }
    }
    return true;
}

void cb_beam_grid_sweep(cb_beam_grid *grid, cb_beam_pass *pass)
{
    grid->pass = pass;
    grid->kernels = pass->scene->kernels;
    grid->starts_in_rock = pass->starts_in_rock;
    grid->gives_up = is_deep_in_rock(pass);
    cb_beam_marks_clear(&pass->marks);
    for (int side = 0; side < CB_SIDES; side++)
        sweep_face(grid, side);
    if (grid->gives_up) {
        cb_cull_result all = {.chunks = pass->kept};
        cb_store_keep_candidates(&pass->scene->store, &pass->rays->camera, &all);
        pass->kept_count = all.count;
        return;
    }
    /* Beams overhang the frustum a little. */
    size_t count = 0;
    for (size_t i = 0; i < pass->kept_count; i++) {
        pass->kept[count] = pass->kept[i];
        count += cb_frustum_has_chunk(&pass->frustum, pass->kept[i]);
    }
    pass->kept_count = count;
}
