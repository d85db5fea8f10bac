/* widen and join, in plain C that compilers turn into vectors of whatever width a file allows. The
 * including file defines widen_row. */
#include "base/array.h"
#include "base/compiler.h"
#include "lib/cull/beam/skyline/kernels.h"

static inline void widen_rows(cb_skyline_runs out, const cb_run_row *rows, int count, int step,
                              int16_t base)
{
    for (ptrdiff_t i = 0; i < count; i++, out.tops += out.stride, out.bottoms += out.stride) {
        widen_row(out.tops, rows[i * step].top, base);
        widen_row(out.bottoms, rows[i * step].bottom, base);
    }
}

static void widen(cb_skyline_runs out, const cb_run_row *rows, int count, int step, int16_t base)
{
    if (count == 16) /* the usual case, unrolled */
        widen_rows(out, rows, 16, step, base);
    else
        widen_rows(out, rows, count, step, base);
}

/* Whether a ray over cell 0 of a slab can slip under a run before it has crossed `step` slabs,
 * drifting by up to a cell in each toward `way`. */
static inline bool may_slip(const int16_t *top, const int16_t *bottom, ptrdiff_t stride, int step,
                            ptrdiff_t way)
{
    if (step == 1)
        return bottom[way] > top[0];
    const int16_t near_top = CB_MIN(top[0], top[stride]);
    const int16_t far_top = CB_MIN(top[way], top[stride + way]);
    const int16_t near_bottom = CB_MAX(bottom[way], bottom[stride]);
    const int16_t far_bottom = CB_MAX(bottom[stride + way], bottom[stride + 2 * way]);
    const int16_t highest = CB_MAX(near_bottom, far_bottom);
    const int16_t lowest = CB_MIN(near_top, far_top);
    return highest > lowest;
}

/* Two runs that touch make one. Of two that do not, the upper one is used. */
static CB_ALWAYS_INLINE void join_cells(uint32_t *restrict cells, const int16_t *restrict tops,
                                        const int16_t *restrict bottoms, ptrdiff_t stride, int step)
{
    const int16_t *top = tops + stride;
    const int16_t *bottom = bottoms + stride;
    CB_UNROLL(1)
    for (int i = 0; i < 32; i++) {
        const int16_t higher_bottom = CB_MAX(bottom[i], bottoms[i]);
        const int16_t lower_bottom = CB_MIN(bottom[i], bottoms[i]);
        const int16_t lower_top = CB_MIN(top[i], tops[i]);
        const int16_t higher_top = CB_MAX(top[i], tops[i]);
        const int16_t solid_from = higher_bottom > lower_top ? higher_bottom : lower_bottom;
        const uint16_t low =
            (uint16_t)((CB_SKYLINE_CEILING - solid_from) << 3) |
            (bottom[i] > tops[i] ? 0 : CB_SEALED_AHEAD) |
            (may_slip(top + i, bottom + i, stride, step, -1) ? 0 : CB_SEALED_LEFT) |
            (may_slip(top + i, bottom + i, stride, step, 1) ? 0 : CB_SEALED_RIGHT);
        const uint16_t high = (uint16_t)(2 * higher_top + (top[i] >= tops[i]));
        cells[i] = (uint32_t)high << 16 | low;
    }
}

static CB_ALWAYS_INLINE void join_rows(uint32_t *cells, cb_skyline_runs runs, size_t count,
                                       int step)
{
    for (size_t row = 0; row < 16 * runs.stride; row += (size_t)step * runs.stride)
        for (size_t at = row; at < row + count; at += 32)
            join_cells(cells + at, runs.tops + at, runs.bottoms + at, (ptrdiff_t)runs.stride, step);
}

static void join(uint32_t *cells, cb_skyline_runs runs, size_t count, int step)
{
    if (step == 1)
        join_rows(cells, runs, count, 1);
    else
        join_rows(cells, runs, count, 2);
}
