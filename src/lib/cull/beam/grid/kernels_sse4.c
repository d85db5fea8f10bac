#include <smmintrin.h>
#include <string.h>

#include "base/bits.h"
#include "lib/cull/beam/grid/kernels.h"
#include "lib/cull/beam/grid/lanes_slices.h"

static __m128i load(const void *from)
{
    return _mm_loadu_si128(from);
}

static void store(void *to, __m128i value)
{
    _mm_storeu_si128(to, value);
}

/* Three rounds of this transpose 8x8 words. */
static void interleave(__m128i out[8], const __m128i in[8])
{
    for (size_t i = 0; i < 4; i++) {
        out[2 * i] = _mm_unpacklo_epi16(in[i], in[i + 4]);
        out[2 * i + 1] = _mm_unpackhi_epi16(in[i], in[i + 4]);
    }
}

static void join(cb_beam_rows cells, const cb_beam_slices *const *chunks, int groups, int slab_a,
                 int slab_b, uint16_t flip)
{
    const __m128i flips = _mm_set1_epi16((short)flip);
    for (; groups > 0;
         groups--, chunks += CB_BEAM_GROUP, cells.bytes += 2 * (size_t)CB_BEAM_GROUP) {
        for (int row = 0; row < 16; row += 8) {
            __m128i a[8];
            __m128i b[8];
            for (int i = 0; i < 8; i++)
                a[i] = _mm_and_si128(load(&chunks[i]->holes[slab_a][row]),
                                     load(&chunks[i]->holes[slab_b][row]));
            interleave(b, a);
            interleave(a, b);
            interleave(b, a);
            for (int i = 0; i < 8; i++)
                store(cb_beam_row(cells, row + i), _mm_xor_si128(b[i], flips));
        }
    }
}

/* The cells that 16 edges fall in, as bytes. */
static __m128i cells_of(int32_t start, int32_t step)
{
    __m128i edges = _mm_setr_epi32(start, start + step, start + 2 * step, start + 3 * step);
    __m128i cells[4];
    for (int i = 0; i < 4; i++, edges = _mm_add_epi32(edges, _mm_set1_epi32(4 * step)))
        cells[i] = _mm_srai_epi32(edges, CB_BEAM_SHIFT);
    return _mm_packus_epi16(_mm_packs_epi32(cells[0], cells[1]),
                            _mm_packs_epi32(cells[2], cells[3]));
}

static void aim(cb_beam_taps *taps, uint32_t tiles, cb_beam_ruler u)
{
    const __m128i seven = _mm_set1_epi8(7);
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        for (int at = 0; at < CB_BEAM_TILE; at += 16) {
            const int32_t start = cb_beam_open_window(taps, tile, at, u);
            const __m128i first = cells_of(start, u.step);
            const __m128i whole_bytes = _mm_andnot_si128(seven, first);
            const __m128i end = _mm_sub_epi8(cells_of(start + u.width, u.step), whole_bytes);
            const __m128i from =
                _mm_shuffle_epi8(load(cb_beam_tap_masks[0]), _mm_and_si128(seven, first));
            store(taps[tile].byte + at, _mm_srli_epi16(whole_bytes, 3));
            store(taps[tile].low + at,
                  _mm_and_si128(from, _mm_shuffle_epi8(load(cb_beam_tap_masks[1]), end)));
            store(taps[tile].high + at, _mm_shuffle_epi8(load(cb_beam_tap_masks[2]), end));
        }
    }
}

static void project(cb_beam_rows walled, cb_beam_rows cells, int count, const cb_beam_taps *taps,
                    uint32_t tiles)
{
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        for (int at = 0; at < CB_BEAM_TILE; at += 16) {
            const __m128i byte = load(taps[tile].byte + at);
            const __m128i next = _mm_add_epi8(byte, _mm_set1_epi8(1));
            const __m128i low = load(taps[tile].low + at);
            const __m128i high = load(taps[tile].high + at);
            const uint8_t *from = cells.bytes + taps[tile].window[at / 16];
            uint8_t *to = walled.bytes + (tile * CB_BEAM_TILE + at) / 8;
            for (int row = 0; row < count; row++, from += cells.stride, to += walled.stride) {
                const __m128i holes =
                    _mm_or_si128(_mm_and_si128(_mm_shuffle_epi8(load(from), byte), low),
                                 _mm_and_si128(_mm_shuffle_epi8(load(from), next), high));
                const uint16_t bits =
                    (uint16_t)_mm_movemask_epi8(_mm_cmpeq_epi8(holes, _mm_setzero_si128()));
                memcpy(to, &bits, sizeof bits);
            }
        }
    }
}

/* The compiler already makes 128-bit vectors of the plain shut and merge. */
const cb_beam_kernels cb_beam_kernels_sse4 = {CB_ISA_SSE4, slice,        join,         aim,
                                              project,     cb_beam_shut, cb_beam_merge};
