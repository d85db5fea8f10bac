#include <string.h>
#include <wasm_simd128.h>

#include "base/bits.h"
#include "lib/cull/beam/grid/kernels.h"
#include "lib/cull/beam/grid/lanes_slices.h"

/* Three rounds of this transpose 8x8 words. */
static void interleave(v128_t out[8], const v128_t in[8])
{
    for (size_t i = 0; i < 4; i++) {
        out[2 * i] = wasm_i16x8_shuffle(in[i], in[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
        out[2 * i + 1] = wasm_i16x8_shuffle(in[i], in[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
}

static void join(cb_beam_rows cells, const cb_beam_slices *const *chunks, int groups, int slab_a,
                 int slab_b, uint16_t flip)
{
    const v128_t flips = wasm_u16x8_splat(flip);
    for (int group = 0; group < groups; group++, chunks += CB_BEAM_GROUP) {
        for (int row = 0; row < 16; row += 8) {
            v128_t a[8];
            v128_t b[8];
            for (int i = 0; i < 8; i++)
                a[i] = wasm_v128_and(wasm_v128_load(&chunks[i]->holes[slab_a][row]),
                                     wasm_v128_load(&chunks[i]->holes[slab_b][row]));
            interleave(b, a);
            interleave(a, b);
            interleave(b, a);
            for (int i = 0; i < 8; i++)
                wasm_v128_store(cb_beam_row(cells, row + i) + sizeof(v128_t) * group,
                                wasm_v128_xor(b[i], flips));
        }
    }
}

/* The cells that 16 edges fall in, as bytes. */
static v128_t cells_of(int32_t start, int32_t step)
{
    v128_t edges = wasm_i32x4_make(start, start + step, start + 2 * step, start + 3 * step);
    v128_t cells[4];
    for (int i = 0; i < 4; i++, edges = wasm_i32x4_add(edges, wasm_i32x4_splat(4 * step)))
        cells[i] = wasm_i32x4_shr(edges, CB_BEAM_SHIFT);
    return wasm_u8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(cells[0], cells[1]),
                                   wasm_i16x8_narrow_i32x4(cells[2], cells[3]));
}

static v128_t tap_masks(int table, v128_t places)
{
    return wasm_i8x16_swizzle(wasm_v128_load(cb_beam_tap_masks[table]), places);
}

static void aim(cb_beam_taps *taps, uint32_t tiles, cb_beam_ruler u)
{
    const v128_t seven = wasm_i8x16_splat(7);
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        for (int at = 0; at < CB_BEAM_TILE; at += 16) {
            const int32_t start = cb_beam_open_window(taps, tile, at, u);
            const v128_t first = cells_of(start, u.step);
            const v128_t whole_bytes = wasm_v128_andnot(first, seven);
            const v128_t end = wasm_i8x16_sub(cells_of(start + u.width, u.step), whole_bytes);
            const v128_t from = tap_masks(0, wasm_v128_and(first, seven));
            wasm_v128_store(taps[tile].byte + at, wasm_u16x8_shr(whole_bytes, 3));
            wasm_v128_store(taps[tile].low + at, wasm_v128_and(from, tap_masks(1, end)));
            wasm_v128_store(taps[tile].high + at, tap_masks(2, end));
        }
    }
}

static void project(cb_beam_rows walled, cb_beam_rows cells, int count, const cb_beam_taps *taps,
                    uint32_t tiles)
{
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        for (int at = 0; at < CB_BEAM_TILE; at += 16) {
            const v128_t byte = wasm_v128_load(taps[tile].byte + at);
            const v128_t next = wasm_i8x16_add(byte, wasm_i8x16_splat(1));
            const v128_t low = wasm_v128_load(taps[tile].low + at);
            const v128_t high = wasm_v128_load(taps[tile].high + at);
            const uint8_t *from = cells.bytes + taps[tile].window[at / 16];
            uint8_t *to = walled.bytes + (tile * CB_BEAM_TILE + at) / 8;
            for (int row = 0; row < count; row++, from += cells.stride, to += walled.stride) {
                const v128_t window = wasm_v128_load(from);
                const v128_t holes =
                    wasm_v128_or(wasm_v128_and(wasm_i8x16_swizzle(window, byte), low),
                                 wasm_v128_and(wasm_i8x16_swizzle(window, next), high));
                const uint16_t bits =
                    (uint16_t)wasm_i8x16_bitmask(wasm_i8x16_eq(holes, wasm_i8x16_splat(0)));
                memcpy(to, &bits, sizeof bits);
            }
        }
    }
}

static void shut(cb_beam_rows beams, int first, int last, cb_beam_rows walled, cb_beam_ruler v)
{
    for (size_t at = 0; at < beams.stride; at += 32) {
        int32_t edge = v.start + first * v.step;
        uint8_t *open = cb_beam_row(beams, first) + at;
        for (int row = first; row <= last; row++, edge += v.step, open += beams.stride) {
            const uint8_t *wall = cb_beam_row(walled, edge >> CB_BEAM_SHIFT) + at;
            v128_t low = wasm_v128_load(wall);
            v128_t high = wasm_v128_load(wall + 16);
            const int more = ((edge + v.width) >> CB_BEAM_SHIFT) - (edge >> CB_BEAM_SHIFT);
            CB_UNROLL(1)
            for (int y = 0; y < more; y++) {
                wall += walled.stride;
                low = wasm_v128_and(low, wasm_v128_load(wall));
                high = wasm_v128_and(high, wasm_v128_load(wall + 16));
            }
            wasm_v128_store(open, wasm_v128_andnot(wasm_v128_load(open), low));
            wasm_v128_store(open + 16, wasm_v128_andnot(wasm_v128_load(open + 16), high));
        }
    }
}

const cb_beam_kernels cb_beam_kernels_simd128 = {CB_ISA_SIMD128, slice, join,         aim,
                                                 project,        shut,  cb_beam_merge};
