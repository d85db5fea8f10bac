#include <string.h>

#include "base/bits.h"
#include "base/config.h"
#include "base/cpu.h"
#include "lib/cull/beam/grid/kernels.h"
#include "lib/cull/beam/grid/lanes_slices.h"

#define EIGHT(...)                                                                                 \
    {                                                                                              \
        __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, \
            __VA_ARGS__                                                                            \
    }
#define FULL_SLICE EIGHT(0xffff, 0xffff)

const cb_beam_slices cb_beam_air_slices = {
    .surface_rows = EIGHT(0xffff),
    .surface_columns = EIGHT(0xffff),
    .surface = EIGHT(FULL_SLICE),
    .holes = EIGHT(FULL_SLICE, FULL_SLICE),
};

const cb_beam_slices cb_beam_rock_slices = {
    .surface_rows = EIGHT(0xffff),
    .surface_columns = EIGHT(0xffff),
    .opaque_rows = EIGHT(0xffff),
    .surface = EIGHT(FULL_SLICE),
};

const uint8_t cb_beam_tap_masks[3][16] = {
    {0xff, 0xfe, 0xfc, 0xf8, 0xf0, 0xe0, 0xc0, 0x80},
    {0x01, 0x03, 0x07, 0x0f, 0x1f, 0x3f, 0x7f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
     0xff},
    {[8] = 0x01, 0x03, 0x07, 0x0f, 0x1f, 0x3f, 0x7f, 0xff},
};

static void join(cb_beam_rows cells, const cb_beam_slices *const *chunks, int groups, int slab_a,
                 int slab_b, uint16_t flip)
{
    for (int i = 0; i < groups * CB_BEAM_GROUP; i++) {
        const cb_beam_slices *chunk = chunks[i];
        for (int row = 0; row < 16; row++) {
            const uint16_t holes = (chunk->holes[slab_a][row] & chunk->holes[slab_b][row]) ^ flip;
            memcpy(cb_beam_row(cells, row) + 2 * i, &holes, sizeof holes);
        }
    }
}

static void aim(cb_beam_taps *taps, uint32_t tiles, cb_beam_ruler u)
{
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        cb_beam_taps *tap = &taps[tile];
        for (int i = 0; i < CB_BEAM_TILE; i++) {
            const int32_t edge = u.start + (tile * CB_BEAM_TILE + i) * u.step;
            const int32_t first = edge >> CB_BEAM_SHIFT;
            const int32_t last = (edge + u.width) >> CB_BEAM_SHIFT;
            const unsigned bits = ((2U << (last - first)) - 1) << (first & 7);
            if (i % 16 == 0)
                tap->window[i / 16] = first >> 3;
            tap->byte[i] = (uint8_t)((first >> 3) - tap->window[i / 16]);
            tap->low[i] = (uint8_t)bits;
            tap->high[i] = (uint8_t)(bits >> 8);
        }
    }
}

static void project(cb_beam_rows walled, cb_beam_rows cells, int count, const cb_beam_taps *taps,
                    uint32_t tiles)
{
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        const cb_beam_taps *tap = &taps[tile];
        for (int row = 0; row < count; row++) {
            uint32_t bits = 0;
            for (int i = 0; i < CB_BEAM_TILE; i++) {
                const uint8_t *at = cb_beam_row(cells, row) + tap->window[i / 16] + tap->byte[i];
                bits |= (uint32_t) !((at[0] & tap->low[i]) | (at[1] & tap->high[i])) << i;
            }
            memcpy(cb_beam_row(walled, row) + 4 * tile, &bits, sizeof bits);
        }
    }
}

static uint64_t *words_at(cb_beam_rows rows, int row, size_t at)
{
    return (uint64_t *)(cb_beam_row(rows, row) + at);
}

void cb_beam_shut(cb_beam_rows beams, int first, int last, cb_beam_rows walled, cb_beam_ruler v)
{
    for (size_t at = 0; at < beams.stride; at += 32) {
        for (int row = first; row <= last; row++) {
            const int32_t edge = v.start + row * v.step;
            uint64_t leaking[4] = {0};
            for (int y = edge >> CB_BEAM_SHIFT; y <= (edge + v.width) >> CB_BEAM_SHIFT; y++)
                for (int i = 0; i < 4; i++)
                    leaking[i] |= ~words_at(walled, y, at)[i];
            for (int i = 0; i < 4; i++)
                words_at(beams, row, at)[i] &= leaking[i];
        }
    }
}

void cb_beam_merge(uint8_t *out, cb_beam_rows beams, int first, int last)
{
    for (size_t at = 0; at < beams.stride; at += 32) {
        uint64_t any[4] = {0};
        for (int row = first; row <= last; row++)
            for (int i = 0; i < 4; i++)
                any[i] |= words_at(beams, row, at)[i];
        memcpy(out + at, any, sizeof any);
    }
}

const cb_beam_kernels cb_beam_kernels_scalar = {CB_ISA_SCALAR, slice,        join,         aim,
                                                project,       cb_beam_shut, cb_beam_merge};

const cb_beam_kernels *cb_beam_kernels_for(cb_isa isa)
{
    switch (isa == CB_ISA_AUTO ? cb_isa_default() : isa) {
#if CB_HAVE_AVX2
    case CB_ISA_AVX2:
    case CB_ISA_AVX512:
        return &cb_beam_kernels_avx2;
    case CB_ISA_SSE4:
        return &cb_beam_kernels_sse4;
#endif
#if CB_HAVE_NEON
    case CB_ISA_NEON:
        return &cb_beam_kernels_neon;
#endif
#if CB_HAVE_SIMD128
    case CB_ISA_SIMD128:
        return &cb_beam_kernels_simd128;
#endif
    default:
        return &cb_beam_kernels_scalar;
    }
}
