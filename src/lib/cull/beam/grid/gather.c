/* Finding the chunks of a layer that open beams pass through. */
#include "base/bits.h"
#include "lib/cull/beam/grid/grid.h"

#define MAX_ROW_BYTES (2 * CB_BEAM_MAX_RESOLUTION / 8)
#define MAX_GROUPS (2 * CB_MAX_DISTANCE / CB_BEAM_GROUP + 4)

typedef struct layer_view {
    int32_t index;
    cb_beam_stretch stretch;
    cb_beam_ruler_pair rulers[2];
    cb_beam_span range[2]; /* the columns and the strips in the pass's extent */
    cb_beam_span groups;
    const cb_region *regions[MAX_GROUPS]; /* those of the current strip */
    int32_t region_row;
    bool has_columns, has_wide_columns;
} layer_view;

typedef struct strip_view {
    cb_beam_strip *strip;
    const uint8_t *open; /* a bit for each column of beams with an open one in the strip */
    int slot;            /* in a region, of each group's first chunk */
} strip_view;

static cb_beam_span groups_of(cb_beam_span columns)
{
    return (cb_beam_span){columns.first / CB_BEAM_GROUP, columns.last / CB_BEAM_GROUP};
}

static int slot_step(const cb_beam_face *face)
{
    return face->axis == 0 ? 8 : 1;
}

/* A mask's bits for the eight chunks along u from `slot`. */
static unsigned group_bits(const cb_beam_face *face, const uint64_t mask[8], int slot)
{
    const uint64_t bits = mask[slot >> 6] >> (slot & 63);
    return face->axis == 0 ? (unsigned)((bits & 0x0101010101010101U) * 0x0102040810204080U >> 56)
                           : bits & 0xff;
}

static uint32_t tiles_of(cb_beam_span beams)
{
    return cb_beam_mask_of((cb_beam_span){beams.first / CB_BEAM_TILE, beams.last / CB_BEAM_TILE});
}

/* Returns the tiles of a row that hold a beam, and the span of its beams. */
static uint32_t survey_row(const uint32_t *row, int tile_count, cb_beam_span *span)
{
    uint32_t tiles = 0;
    for (int tile = 0; tile < tile_count; tile++)
        tiles |= (uint32_t)(row[tile] != 0) << tile;
    if (tiles) {
        const int first = cb_ctz32(tiles);
        const int last = 31 - cb_clz32(tiles);
        *span = (cb_beam_span){first * CB_BEAM_TILE + cb_ctz32(row[first]),
                               last * CB_BEAM_TILE + 31 - cb_clz32(row[last])};
    }
    return tiles;
}

static CB_ALWAYS_INLINE void prefetch(const uint16_t rows[CB_CHUNK_ROWS])
{
    for (size_t row = 0; row < CB_CHUNK_ROWS; row += 32)
        CB_PREFETCH(&rows[row]);
}

/* Which of a group's columns have an open beam. */
static unsigned columns_met(const layer_view *layer, const cb_beam_column *columns,
                            const uint8_t *open)
{
    unsigned met = 0;
    if (layer->has_wide_columns) {
        for (int i = 0; i < CB_BEAM_GROUP; i++)
            met |= (unsigned)cb_beam_any(open, columns[i].beams) << i;
    } else {
        for (int i = CB_BEAM_GROUP - 1; i >= 0; i--)
            met = 2 * met + (cb_beam_peek(open, columns[i].window) != 0);
    }
    return met;
}

/* Gives a chunk the slices that will hide things there, which are filled in later. Once the layer's
 * room for them is used up, a chunk is treated as a stale one is: as air that hides nothing, but in
 * which a ray that started in rock may still be buried. */
static const cb_beam_slices *reserve_slices(cb_beam_grid *grid, const cb_beam_chunk *chunk,
                                            bool is_stale, bool is_target)
{
    if (!chunk)
        return is_stale ? &cb_beam_air_slices : &cb_beam_rock_slices;
    if (grid->slice_count == grid->slice_capacity) {
        grid->has_stale = true;
        return &cb_beam_air_slices;
    }
    cb_beam_slices *slices = &grid->slices[grid->slice_count++];
    slices->chunk = chunk;
    slices->needs_surface = is_target && !is_stale;
    prefetch(chunk->opaque);
    if (slices->needs_surface)
        prefetch(chunk->surface);
    CB_PREFETCH(&chunk->has_thin_walls);
    return slices;
}

static void gather_group(cb_beam_grid *grid, const layer_view *layer, const strip_view *view,
                         int group)
{
    const cb_beam_face *face = grid->face;
    cb_beam_pass *pass = grid->pass;
    const bool in_range = group >= layer->groups.first && group <= layer->groups.last;
    const cb_region *region = in_range ? layer->regions[group] : NULL;
    const int32_t base = group * CB_BEAM_GROUP;
    const cb_beam_slices **chunks = view->strip->chunks + base;
    for (int i = 0; i < CB_BEAM_GROUP; i++)
        chunks[i] = &cb_beam_air_slices;
    if (!region)
        return;

    const cb_beam_column *columns = grid->column_beams + base;
    const unsigned met =
        group_bits(face, region->present, view->slot) & columns_met(layer, columns, view->open);
    if (!met)
        return;
    void *const *data = region->data + view->slot;
    const unsigned stale = group_bits(face, region->stale, view->slot) & met;
    grid->has_stale |= stale != 0;
    cb_beam_region_marks *marks = cb_beam_marks_at(&pass->marks, region->corner);
    const unsigned wanted =
        group_bits(face, region->drawable, view->slot) & ~group_bits(face, marks->kept, view->slot);
    for (unsigned left = met; left; left &= left - 1) {
        const int i = cb_ctz32(left);
        const bool is_stale = stale >> i & 1;
        const bool is_target =
            (wanted >> i & 1) &&
            !cb_already_dropped(pass->request,
                                cb_region_pos(region, view->slot + i * slot_step(face)));
        chunks[i] = reserve_slices(grid, data[i * slot_step(face)], is_stale, is_target);
        view->strip->tiles |= columns[i].tiles;
        grid->targets[grid->target_count] = (cb_beam_target){
            is_stale ? &cb_beam_air_slices : chunks[i], marks, base + i, view->strip->index, false};
        grid->target_count += is_target;
    }
    pass->counters[CB_BEAM_CHUNKS_MET] += (uint64_t)cb_popcount32(met);
}

/* Looks up the strip's regions, and returns whether it has any chunk. */
static bool find_regions(const cb_beam_grid *grid, layer_view *layer, int32_t strip, int slot)
{
    if (layer->region_row != strip / 8) {
        layer->region_row = strip / 8;
        for (int group = layer->groups.first; group <= layer->groups.last; group++)
            layer->regions[group] = cb_store_region(
                &grid->pass->scene->store,
                cb_beam_chunk_at(grid->face, group * CB_BEAM_GROUP, strip, layer->index));
    }
    unsigned any = 0;
    for (int group = layer->groups.first; group <= layer->groups.last; group++)
        if (layer->regions[group])
            any |= group_bits(grid->face, layer->regions[group]->present, slot);
    return any != 0;
}

/* Chunks out of range get no beams, so they are neither kept nor hide anything. */
static void measure_columns(cb_beam_grid *grid, layer_view *layer)
{
    const cb_beam_span range = layer->range[CB_BEAM_U];
    const int32_t end = (layer->groups.last + 1) * CB_BEAM_GROUP;
    layer->has_columns = true;
    for (int32_t i = layer->groups.first * CB_BEAM_GROUP; i < end; i++) {
        cb_beam_column *column = &grid->column_beams[i];
        *column = (cb_beam_column){.beams = {0, -1}};
        if (i < range.first || i > range.last)
            continue;
        const cb_beam_span beams =
            cb_beam_beams_over(&layer->stretch, CB_BEAM_U, i * 16, i * 16 + 16);
        if (!cb_beam_none(beams))
            *column = (cb_beam_column){cb_beam_window_on(beams.first, beams.last), beams,
                                       tiles_of(beams)};
        layer->has_wide_columns |= beams.last - beams.first >= CB_BEAM_READ;
    }
}

static void gather_strip(cb_beam_grid *grid, layer_view *layer, int32_t index)
{
    const int slot = cb_region_slot(cb_beam_chunk_at(grid->face, 0, index, layer->index));
    if (!find_regions(grid, layer, index, slot))
        return;
    const cb_beam_span rows =
        cb_beam_overlap(grid->open.rows, cb_beam_beams_over(&layer->stretch, CB_BEAM_V, index * 16,
                                                            index * 16 + 16));
    uint32_t open[MAX_ROW_BYTES / 4 + 2];
    grid->kernels->merge((uint8_t *)open, grid->open.beams, rows.first, rows.last);
    const int tile_count = 2 * grid->face->resolution / CB_BEAM_TILE;
    open[tile_count] = open[tile_count + 1] = 0;
    cb_beam_span span;
    const uint32_t open_tiles = survey_row(open, tile_count, &span);
    if (!open_tiles)
        return;
    if (!layer->has_columns)
        measure_columns(grid, layer);

    cb_beam_strip *strip = &grid->strips[grid->strip_count];
    *strip = (cb_beam_strip){
        .index = index,
        .groups =
            groups_of(cb_beam_chunks_of(cb_beam_cells_swept(&layer->rulers[CB_BEAM_U], span))),
        .chunks = grid->strip_chunks + grid->strip_count * grid->columns,
    };
    const strip_view view = {strip, (const uint8_t *)open, slot};
    for (int group = strip->groups.first; group <= strip->groups.last; group++)
        gather_group(grid, layer, &view, group);
    strip->tiles &= open_tiles;
    grid->strip_count += strip->tiles != 0;
}

static void read_summaries(cb_beam_strip *strip)
{
    uint64_t any[2] = {0, 0};
    const int32_t end = (strip->groups.last + 1) * CB_BEAM_GROUP;
    for (int32_t column = strip->groups.first * CB_BEAM_GROUP; column < end; column++) {
        uint64_t own[2];
        memcpy(own, strip->chunks[column]->opaque_rows, sizeof own);
        any[0] |= own[0];
        any[1] |= own[1];
    }
    memcpy(strip->opaque_rows, any, sizeof any);
}

void cb_beam_gather(cb_beam_grid *grid, int32_t index)
{
    const cb_beam_face *face = grid->face;
    const cb_chunk_pos eye = grid->pass->rays->camera.chunk;
    const int32_t centre[3] = {eye.x, eye.y, eye.z};
    layer_view layer;
    layer.index = index;
    layer.stretch = cb_beam_stretch_of(face, 16 * index, 16 * index + 16);
    layer.region_row = -1;
    layer.has_columns = layer.has_wide_columns = false;
    cb_beam_span within[2];
    for (int across = 0; across < 2; across++) {
        const int32_t middle = centre[face->axes[across]] - face->origin[across];
        const cb_beam_span beams = across == CB_BEAM_V ? grid->open.rows : grid->seeded[CB_BEAM_U];
        layer.rulers[across] = cb_beam_rulers_between(face, across, 16 * index, 16 * index + 16);
        const cb_beam_span extent = grid->pass->extent[face->axes[across]];
        layer.range[across] = (cb_beam_span){middle + extent.first, middle + extent.last};
        within[across] =
            cb_beam_overlap(layer.range[across],
                            cb_beam_chunks_of(cb_beam_cells_swept(&layer.rulers[across], beams)));
    }
    grid->strip_count = grid->target_count = grid->slice_count = 0;
    grid->thin_count = 0;
    grid->has_stale = false;
    if (cb_beam_none(within[CB_BEAM_U]))
        return;
    layer.groups = groups_of(within[CB_BEAM_U]);
    for (int32_t strip = within[CB_BEAM_V].first; strip <= within[CB_BEAM_V].last; strip++)
        gather_strip(grid, &layer, strip);
    for (size_t i = 0; i < grid->slice_count; i++) {
        cb_beam_slices *slices = &grid->slices[i];
        grid->kernels->slice(slices, slices->chunk, face->axis, slices->needs_surface);
        grid->thin_count += slices->chunk->has_thin_walls;
    }
    for (size_t i = 0; i < grid->strip_count; i++)
        read_summaries(&grid->strips[i]);
}
