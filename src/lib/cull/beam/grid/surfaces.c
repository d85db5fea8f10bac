/* Keeping the chunks whose surface an open beam reaches. */
#include "base/bits.h"
#include "lib/cull/beam/grid/grid.h"

#define BAND 8 /* rows of beams that are tried together, before any is tried alone */

typedef struct step_view {
    cb_beam_stretch stretch;
    cb_beam_ruler_pair rulers[2];
    int pairs[2]; /* the same twice for a step of two slabs */
} step_view;

/* Sixteen rows from FROM_ROW + 16 - n are all ones from row n on. */
static const uint16_t FROM_ROW[32] = {
    [16] = 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff,
    0xffff,        0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff,
};

/* The bits of a chunk's row that a span of cells covers. */
static uint32_t bits_under(cb_beam_span cells, int32_t corner)
{
    const int32_t first = CB_MIN(CB_MAX(cells.first - corner, 0), 16);
    const int32_t end = CB_MIN(CB_MAX(cells.last + 1 - corner, 0), 16);
    return (1U << end) - (1U << first);
}

/* Whether the surface lies under some rows' beams, from the first that is set in `open` to the
 * last. Bit 0 of that is beam `start`. */
static inline bool rows_reach(const step_view *step, const cb_beam_target *target,
                              cb_beam_span rows, uint64_t open, int32_t start)
{
    const cb_beam_span beams = {start + cb_ctz64(open), start + 63 - cb_clz64(open)};
    const cb_beam_span v = cb_beam_cells_swept(&step->rulers[CB_BEAM_V], rows);
    const uint16_t *from = FROM_ROW + 16 - CB_MIN(CB_MAX(v.first - 16 * target->strip, 0), 16);
    const uint16_t *past = FROM_ROW + 16 - CB_MIN(CB_MAX(v.last + 1 - 16 * target->strip, 0), 16);
    const uint16_t *a = target->slices->surface[step->pairs[0]];
    const uint16_t *b = target->slices->surface[step->pairs[1]];
    uint16_t surface[16];
    for (int y = 0; y < 16; y++)
        surface[y] = (a[y] | b[y]) & (from[y] ^ past[y]);
    uint64_t words[4];
    memcpy(words, surface, sizeof words);
    const cb_beam_span u = cb_beam_cells_swept(&step->rulers[CB_BEAM_U], beams);
    const uint64_t columns = bits_under(u, 16 * target->column) * 0x0001000100010001U;
    return (words[0] | words[1] | words[2] | words[3]) & columns;
}

static bool is_reached(const cb_beam_grid *grid, const step_view *step, const cb_beam_probe *probe)
{
    const cb_beam_span columns = probe->beams[CB_BEAM_U];
    const cb_beam_span rows = probe->beams[CB_BEAM_V];
    const cb_beam_rows open_beams = grid->open.beams;
    for (int32_t at = columns.first; at <= columns.last; at += CB_BEAM_READ) {
        const cb_beam_window window = cb_beam_window_on(at, columns.last);

        /* From the top, since most ground is seen from above. */
        for (int32_t top = rows.last; top >= rows.first; top -= BAND) {
            const cb_beam_span band = {CB_MAX(top - BAND + 1, rows.first), top};
            uint64_t open[BAND], any = 0;
            for (int i = 0; i < BAND; i++) {
                open[i] =
                    cb_beam_peek(cb_beam_row(open_beams, CB_MAX(top - i, band.first)), window);
                any |= open[i];
            }
            if (!any || !rows_reach(step, probe->target, band, any, at & ~7))
                continue;
            for (int32_t row = top; row >= band.first; row--)
                if (open[top - row] && rows_reach(step, probe->target, (cb_beam_span){row, row},
                                                  open[top - row], at & ~7))
                    return true;
        }
    }
    return false;
}

static cb_beam_span beams_over_bits(const step_view *step, int across, unsigned bits, int32_t chunk)
{
    return cb_beam_beams_over(&step->stretch, across, 16 * chunk + cb_ctz32(bits),
                              16 * chunk + 32 - cb_clz32(bits));
}

/* Finds the beams over the bounds of each target's surface. Doing them all first, with no branch
 * that depends on the data, lets the arithmetic of several overlap. */
static size_t aim_probes(cb_beam_grid *grid, const step_view *step)
{
    cb_beam_probe *probes = grid->probes;
    size_t count = 0;
    size_t left = 0;
    for (size_t i = 0; i < grid->target_count; i++) {
        const cb_beam_target target = grid->targets[i];
        const uint16_t *rows = target.slices->surface_rows;
        grid->targets[left] = target;
        probes[count].target = &grid->targets[left];
        count += !target.kept & ((rows[step->pairs[0]] | rows[step->pairs[1]]) != 0);
        left += !target.kept;
    }
    grid->target_count = left;
    for (size_t i = 0; i < count; i++) {
        const cb_beam_target *target = probes[i].target;
        const uint16_t *columns = target->slices->surface_columns;
        const uint16_t *rows = target->slices->surface_rows;
        probes[i].beams[CB_BEAM_U] = beams_over_bits(
            step, CB_BEAM_U, columns[step->pairs[0]] | columns[step->pairs[1]], target->column);
        probes[i].beams[CB_BEAM_V] = cb_beam_overlap(
            grid->open.rows,
            beams_over_bits(step, CB_BEAM_V, rows[step->pairs[0]] | rows[step->pairs[1]],
                            target->strip));
    }
    return count;
}

void cb_beam_test_surfaces(cb_beam_grid *grid, int32_t depth, int32_t slabs)
{
    const cb_beam_face *face = grid->face;
    const step_view step = {
        .stretch = cb_beam_stretch_of(face, depth, depth + slabs),
        .rulers = {cb_beam_rulers_between(face, CB_BEAM_U, depth, depth + slabs),
                   cb_beam_rulers_between(face, CB_BEAM_V, depth, depth + slabs)},
        .pairs = {cb_beam_slab_at(face, depth) / 2, cb_beam_slab_at(face, depth + slabs - 1) / 2},
    };
    const size_t count = aim_probes(grid, &step);
    cb_beam_pass *pass = grid->pass;
    pass->counters[CB_BEAM_SURFACES] += count;
    for (size_t i = 0; i < count; i++) {
        if (!is_reached(grid, &step, &grid->probes[i]))
            continue;
        cb_beam_target *target = grid->probes[i].target;
        target->kept = true;
        const cb_chunk_pos pos = cb_beam_chunk_at(face, target->column, target->strip, depth / 16);
        cb_region_set_bit(target->marks->kept, cb_region_slot(pos), true);
        pass->kept[pass->kept_count++] = pos;
    }
}
