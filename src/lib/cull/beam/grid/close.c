/* Closing beams at one plane. */
#include <assert.h>

#include "base/bits.h"
#include "lib/cull/beam/grid/grid.h"

typedef struct plane_view {
    cb_beam_ruler u, v;
    int slabs[2]; /* on each side; the same twice inside a slab, or at a chunk's border */
} plane_view;

static bool row_is_empty(cb_beam_rows beams, int32_t row)
{
    const uint64_t *words = (const uint64_t *)cb_beam_row(beams, row);
    uint64_t any = 0;
    for (size_t i = 0; i < beams.stride / 8; i += 4)
        any |= words[i] | words[i + 1] | words[i + 2] | words[i + 3];
    return !any;
}

void cb_beam_trim(cb_beam_set *set)
{
    cb_beam_span rows = set->rows;
    while (!cb_beam_none(rows) && row_is_empty(set->beams, rows.first))
        rows.first++;
    while (!cb_beam_none(rows) && row_is_empty(set->beams, rows.last))
        rows.last--;
    set->rows = rows;
}

static void intersect(cb_beam_rows beams, cb_beam_rows other, cb_beam_span rows)
{
    uint8_t *restrict to = beams.bytes;
    const uint8_t *restrict from = other.bytes;
    for (size_t i = (size_t)rows.first * beams.stride; i < (size_t)(rows.last + 1) * beams.stride;
         i++)
        to[i] &= from[i];
}

static void unite(cb_beam_rows beams, cb_beam_rows other, cb_beam_span rows)
{
    uint8_t *restrict to = beams.bytes;
    const uint8_t *restrict from = other.bytes;
    for (size_t i = (size_t)rows.first * beams.stride; i < (size_t)(rows.last + 1) * beams.stride;
         i++)
        to[i] |= from[i];
}

/* The rows of cells from a strip's first to its last with an opaque block at the plane. */
static cb_beam_span opaque_rows(const cb_beam_strip *strip, const plane_view *plane)
{
    const unsigned bits =
        strip->opaque_rows[plane->slabs[0] / 2] | strip->opaque_rows[plane->slabs[1] / 2];
    if (!bits)
        return (cb_beam_span){INT32_MAX, -1};
    return (cb_beam_span){strip->index * 16 + cb_ctz32(bits),
                          strip->index * 16 + 31 - cb_clz32(bits)};
}

/* The rows of beams that touch no cells outside the band. */
static cb_beam_span rows_within(cb_beam_ruler v, cb_beam_span band)
{
    const int32_t low = (band.first << CB_BEAM_SHIFT) - v.start;
    const int32_t high = ((band.last + 1) << CB_BEAM_SHIFT) - 1 - v.width - v.start;
    /* Very near the eye a beam's width rounds to 0, and all rows touch the same cells. */
    if (v.step == 0)
        return (cb_beam_span){0, low <= 0 && high >= 0 ? INT32_MAX : -1};
    return (cb_beam_span){low > 0 ? (low + v.step - 1) / v.step : 0, high < 0 ? -1 : high / v.step};
}

/* Fills the band's rows of `walled`: whether each beam is wholly in opaque blocks there or, with
 * `flip`, wholly out of them. Beams that are not open get any value. */
static void project_band(cb_beam_grid *grid, const plane_view *plane, cb_beam_span band, bool flip)
{
    const cb_beam_kernels *kernels = grid->kernels;
    uint32_t tiles = 0;
    for (size_t i = 0; i < grid->strip_count; i++) {
        const cb_beam_strip *strip = &grid->strips[i];
        if (cb_beam_none(cb_beam_overlap(band, opaque_rows(strip, plane))))
            continue;
        const int32_t column = strip->groups.first * CB_BEAM_GROUP;
        const cb_beam_rows cells = {cb_beam_row(grid->cells, (int)i * 16) + 2 * column,
                                    grid->cells.stride};
        kernels->join(cells, strip->chunks + column, strip->groups.last - strip->groups.first + 1,
                      plane->slabs[0], plane->slabs[1], flip ? 0xffff : 0);
        tiles |= strip->tiles;
    }
    kernels->aim(grid->taps, tiles, plane->u);
    memset(cb_beam_row(grid->walled, band.first), flip ? 0xff : 0,
           (size_t)(band.last - band.first + 1) * grid->walled.stride);
    for (size_t i = 0; i < grid->strip_count; i++) {
        const cb_beam_strip *strip = &grid->strips[i];
        const cb_beam_span rows = cb_beam_overlap(band, opaque_rows(strip, plane));
        if (cb_beam_none(rows))
            continue;
        const int count = rows.last - rows.first + 1;
        kernels->project(cb_beam_rows_from(grid->walled, rows.first),
                         cb_beam_rows_from(grid->cells, (int)i * 16 + (rows.first & 15)), count,
                         grid->taps, strip->tiles);
        grid->pass->counters[CB_BEAM_TILE_ROWS] += (uint64_t)count * cb_popcount32(strip->tiles);
    }
}

static void close_open_beams(cb_beam_grid *grid, const plane_view *plane)
{
    const cb_beam_span under = cb_beam_cells_under(plane->v, grid->open.rows);
    cb_beam_span band = {INT32_MAX, -1};
    for (size_t i = 0; i < grid->strip_count; i++) {
        const cb_beam_span rows = cb_beam_overlap(under, opaque_rows(&grid->strips[i], plane));
        if (!cb_beam_none(rows))
            band = (cb_beam_span){CB_MIN(band.first, rows.first), rows.last};
    }
    if (cb_beam_none(band))
        return;
    const cb_beam_span rows = cb_beam_overlap(grid->open.rows, rows_within(plane->v, band));
    if (cb_beam_none(rows))
        return;
    /* Outside the band, `walled` holds whatever an earlier plane or frame left there. */
    assert(cb_beam_cells_under(plane->v, rows).first >= band.first &&
           cb_beam_cells_under(plane->v, rows).last <= band.last);
    grid->pass->counters[CB_BEAM_PLANES]++;
    project_band(grid, plane, band, false);
    grid->kernels->shut(grid->open.beams, rows.first, rows.last, grid->walled, plane->v);
}

/* A ray is stopped by nothing until it has passed the near plane and come out of any rock that it
 * started in. So buried beams are opened again, and cease to be buried at a plane where they have
 * wholly started and are wholly clear of rock. */
static void carry_buried_beams(cb_beam_grid *grid, const plane_view *plane, double depth)
{
    cb_beam_set *buried = &grid->buried;
    unite(grid->open.beams, buried->beams, buried->rows);
    if (grid->has_stale)
        return;
    cb_beam_set unstarted = {{grid->spare, buried->beams.stride}, {0, -1}};
    if (grid->pass->is_oblique) {
        unstarted.rows = cb_beam_face_unstarted(grid->face, &grid->pass->rays->camera, depth,
                                                unstarted.beams, buried->rows);
        intersect(unstarted.beams, buried->beams, unstarted.rows);
    }
    project_band(grid, plane, cb_beam_cells_under(plane->v, buried->rows), true);
    grid->kernels->shut(buried->beams, buried->rows.first, buried->rows.last, grid->walled,
                        plane->v);
    unite(buried->beams, unstarted.beams, unstarted.rows);
    cb_beam_trim(buried);
}

void cb_beam_close(cb_beam_grid *grid, double depth)
{
    const cb_beam_face *face = grid->face;
    if (depth - face->eye_depth <= face->last_start || cb_beam_none(grid->open.rows))
        return;
    const int32_t slab = (int32_t)depth;
    const plane_view plane = {
        cb_beam_ruler_at(face, CB_BEAM_U, depth),
        cb_beam_ruler_at(face, CB_BEAM_V, depth),
        {cb_beam_slab_at(face, slab),
         cb_beam_slab_at(face, slab - (slab == depth && slab % 16 != 0))},
    };
    assert(CB_MAX(plane.u.width, plane.v.width) < (CB_BEAM_WIDEST + 0.01) * CB_BEAM_UNITS);
    close_open_beams(grid, &plane);
    if (!cb_beam_none(grid->buried.rows))
        carry_buried_beams(grid, &plane, depth);
    cb_beam_trim(&grid->open);
}
