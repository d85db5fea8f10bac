#include <arm_neon.h>
#include <string.h>

#include "base/bits.h"
#include "lib/cull/beam/grid/kernels.h"
#include "lib/cull/beam/grid/lanes_slices.h"

/* Three rounds of zipping transpose 8x8 words. */
static void transpose(uint16x8_t rows[8])
{
    for (int round = 0; round < 3; round++) {
        uint16x8_t old[8];
        memcpy(old, rows, sizeof old);
        for (size_t i = 0; i < 4; i++) {
            rows[2 * i] = vzip1q_u16(old[i], old[i + 4]);
            rows[2 * i + 1] = vzip2q_u16(old[i], old[i + 4]);
        }
    }
}

static void join(cb_beam_rows cells, const cb_beam_slices *const *chunks, int groups, int slab_a,
                 int slab_b, uint16_t flip)
{
    for (size_t group = 0; group < (size_t)groups; group++, chunks += CB_BEAM_GROUP) {
        for (int row = 0; row < 16; row += 8) {
            uint16x8_t words[8];
            for (int i = 0; i < 8; i++)
                words[i] = vandq_u16(vld1q_u16(&chunks[i]->holes[slab_a][row]),
                                     vld1q_u16(&chunks[i]->holes[slab_b][row]));
            transpose(words);
            for (int i = 0; i < 8; i++)
                vst1q_u8(cb_beam_row(cells, row + i) + 16 * group,
                         vreinterpretq_u8_u16(veorq_u16(words[i], vdupq_n_u16(flip))));
        }
    }
}

/* The cells that 16 edges fall in, as bytes. */
static uint8x16_t cells_of(int32_t start, int32_t step)
{
    static const uint32_t RAMP[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    uint16x4_t cells[4];
    for (size_t i = 0; i < 4; i++) {
        const uint32x4_t edges =
            vmlaq_n_u32(vdupq_n_u32((uint32_t)start), vld1q_u32(RAMP + 4 * i), (uint32_t)step);
        cells[i] = vmovn_u32(vshrq_n_u32(edges, CB_BEAM_SHIFT));
    }
    return vcombine_u8(vmovn_u16(vcombine_u16(cells[0], cells[1])),
                       vmovn_u16(vcombine_u16(cells[2], cells[3])));
}

static uint8x16_t look_up(int table, uint8x16_t index)
{
    return vqtbl1q_u8(vld1q_u8(cb_beam_tap_masks[table]), index);
}

static void aim(cb_beam_taps *taps, uint32_t tiles, cb_beam_ruler u)
{
    const uint8x16_t seven = vdupq_n_u8(7);
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        for (int at = 0; at < CB_BEAM_TILE; at += 16) {
            const int32_t start = cb_beam_open_window(taps, tile, at, u);
            const uint8x16_t first = cells_of(start, u.step);
            const uint8x16_t end =
                vsubq_u8(cells_of(start + u.width, u.step), vbicq_u8(first, seven));
            vst1q_u8(taps[tile].byte + at, vshrq_n_u8(first, 3));
            vst1q_u8(taps[tile].low + at,
                     vandq_u8(look_up(0, vandq_u8(first, seven)), look_up(1, end)));
            vst1q_u8(taps[tile].high + at, look_up(2, end));
        }
    }
}

/* All ones for each of the 16 beams from `at` that touches a hole. */
static uint8x16_t touches_hole(const uint8_t *row, const cb_beam_taps *tap, int at)
{
    const uint8x16_t window = vld1q_u8(row + tap->window[at / 16]);
    const uint8x16_t byte = vld1q_u8(tap->byte + at);
    const uint8x16_t next = vaddq_u8(byte, vdupq_n_u8(1));
    return vorrq_u8(vtstq_u8(vqtbl1q_u8(window, byte), vld1q_u8(tap->low + at)),
                    vtstq_u8(vqtbl1q_u8(window, next), vld1q_u8(tap->high + at)));
}

static void project(cb_beam_rows walled, cb_beam_rows cells, int count, const cb_beam_taps *taps,
                    uint32_t tiles)
{
    const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201U));
    for (; tiles; tiles &= tiles - 1) {
        const size_t tile = (size_t)cb_ctz32(tiles);
        const cb_beam_taps tap = taps[tile];
        for (int row = 0; row < count; row++) {
            const uint8_t *from = cb_beam_row(cells, row);
            /* Adding neighbours three times turns eight weighted bytes into one. */
            uint8x16_t sums = vpaddq_u8(vbicq_u8(weights, touches_hole(from, &tap, 0)),
                                        vbicq_u8(weights, touches_hole(from, &tap, 16)));
            sums = vpaddq_u8(sums, sums);
            const uint32_t bits = vgetq_lane_u32(vreinterpretq_u32_u8(vpaddq_u8(sums, sums)), 0);
            memcpy(cb_beam_row(walled, row) + 4 * tile, &bits, sizeof bits);
        }
    }
}

/* The compiler already makes 128-bit vectors of the plain shut and merge. */
const cb_beam_kernels cb_beam_kernels_neon = {CB_ISA_NEON, slice,        join,         aim,
                                              project,     cb_beam_shut, cb_beam_merge};
