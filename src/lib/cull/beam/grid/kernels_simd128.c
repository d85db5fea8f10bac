#include <wasm_simd128.h>

#include "lib/cull/beam/grid/kernels.h"
#include "lib/cull/beam/grid/lanes_slices.h"

typedef v128_t vector;
#define LOAD wasm_v128_load
#define STORE wasm_v128_store
#define AND wasm_v128_and
#define OR wasm_v128_or
#define XOR wasm_v128_xor
#define ADD wasm_i8x16_add
#define SUBTRACT wasm_i8x16_sub
#define SPLAT wasm_i8x16_splat
#define SPLAT_WORD wasm_i16x8_splat
#define ZIP_LOW(a, b) wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11)
#define ZIP_HIGH(a, b) wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15)
#define SHIFT_WORDS wasm_u16x8_shr
#define LOOK_UP wasm_i8x16_swizzle
#define ZERO_BITS(a) wasm_i8x16_bitmask(wasm_i8x16_eq(a, wasm_i8x16_splat(0)))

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

#include "lib/cull/beam/grid/lanes_planes.h"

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
