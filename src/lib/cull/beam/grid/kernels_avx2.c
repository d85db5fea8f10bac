#include <immintrin.h>
#include <string.h>

#include "base/bits.h"
#include "base/compiler.h"
#include "lib/cull/beam/grid/kernels.h"

static __m256i load(const void *from)
{
    return _mm256_load_si256(from);
}

static __m128i load_half(const uint8_t *from)
{
    return _mm_loadu_si128((const __m128i *)from);
}

static void store_rows(cb_beam_rows cells, int row, __m256i rows)
{
    _mm_storeu_si128((__m128i *)cb_beam_row(cells, row), _mm256_castsi256_si128(rows));
    _mm_storeu_si128((__m128i *)cb_beam_row(cells, row + 8), _mm256_extracti128_si256(rows, 1));
}

/* Transposes 8x8 words in each half of the registers, by three rounds of interleaving. */
static inline void transpose(__m256i rows[8])
{
    for (int round = 0; round < 3; round++) {
        __m256i old[8];
        for (int i = 0; i < 8; i++)
            old[i] = rows[i];
        for (size_t i = 0; i < 4; i++) {
            rows[2 * i] = _mm256_unpacklo_epi16(old[i], old[i + 4]);
            rows[2 * i + 1] = _mm256_unpackhi_epi16(old[i], old[i + 4]);
        }
    }
}

/* ---- Slicing. lanes_slices.h has the same steps in plain C. ---- */

/* A register for each slab across y, or else across z. */
static CB_ALWAYS_INLINE void load_slabs(__m256i slabs[16], const uint16_t *rows, bool across_y)
{
    const uint8_t *bytes = (const uint8_t *)rows;
    for (size_t i = 0; i < 16; i++) {
        const uint8_t *half = bytes + 32 * (i % 8) + 16 * (i / 8);
        slabs[i] = across_y ? _mm256_loadu_si256((const __m256i *)(bytes + 32 * i))
                            : _mm256_set_m128i(load_half(half + 256), load_half(half));
    }
    if (!across_y) {
        transpose(slabs);
        transpose(slabs + 8);
    }
}

/* Between slabs `apart` from each other, swaps the bits of `mask` with those `width` above. */
static CB_ALWAYS_INLINE void exchange_bits(__m256i *slabs, int count, int apart, int width,
                                           short mask)
{
    CB_UNROLL(8)
    for (int i = 0; i < count / 2; i++) {
        __m256i *low = &slabs[i / apart * 2 * apart + i % apart], *high = low + apart;
        const __m256i differ = _mm256_and_si256(
            _mm256_xor_si256(_mm256_srli_epi16(*low, width), *high), _mm256_set1_epi16(mask));
        *low = _mm256_xor_si256(*low, _mm256_slli_epi16(differ, width));
        *high = _mm256_xor_si256(*high, differ);
    }
}

/* All but the last round of swapping slabs and bits, for 16 slabs or for 8 pairs of them. */
static CB_ALWAYS_INLINE void exchange_pairs_of_bits(__m256i *slabs, int count)
{
    exchange_bits(slabs, count, count / 2, 8, 0x00ff);
    exchange_bits(slabs, count, count / 4, 4, 0x0f0f);
    exchange_bits(slabs, count, count / 8, 2, 0x3333);
}

static CB_ALWAYS_INLINE void store_rows_in_use(uint16_t *used, const __m256i pairs[CB_BEAM_PAIRS])
{
    const __m256i none = _mm256_setzero_si256();
    for (size_t i = 0; i < CB_BEAM_PAIRS; i += 2) {
        const __m256i empty = _mm256_packs_epi16(_mm256_cmpeq_epi16(pairs[i], none),
                                                 _mm256_cmpeq_epi16(pairs[i + 1], none));
        const int bits = ~_mm256_movemask_epi8(_mm256_permute4x64_epi64(empty, 0xd8));
        memcpy(used + i, &bits, sizeof bits);
    }
}

static CB_ALWAYS_INLINE void store_columns_in_use(uint16_t *used, __m256i pairs[CB_BEAM_PAIRS])
{
    for (size_t count = CB_BEAM_PAIRS / 2; count > 0; count /= 2)
        for (size_t i = 0; i < count; i++)
            pairs[i] = _mm256_or_si256(_mm256_unpacklo_epi16(pairs[i], pairs[i + count]),
                                       _mm256_unpackhi_epi16(pairs[i], pairs[i + count]));
    _mm_storeu_si128((__m128i *)used, _mm_or_si128(_mm256_castsi256_si128(pairs[0]),
                                                   _mm256_extracti128_si256(pairs[0], 1)));
}

/* Bit 2n is set where either of bits 2n and 2n + 1 is. */
static inline __m256i join_bits(__m256i rows)
{
    return _mm256_and_si256(_mm256_or_si256(rows, _mm256_srli_epi16(rows, 1)),
                            _mm256_set1_epi16(0x5555));
}

static CB_ALWAYS_INLINE void slice_across(cb_beam_slices *slices, const cb_beam_chunk *chunk,
                                          int axis, bool with_surface)
{
    __m256i slabs[16], pairs[CB_BEAM_PAIRS];
    load_slabs(slabs, chunk->opaque, axis == 1);
    if (axis == 0) {
        exchange_pairs_of_bits(slabs, 16);
        exchange_bits(slabs, 16, 1, 1, 0x5555);
    }
    for (size_t i = 0; i < 16; i++)
        _mm256_store_si256((__m256i *)slices->holes[i],
                           _mm256_xor_si256(slabs[i], _mm256_set1_epi16(-1)));
    for (size_t i = 0; i < CB_BEAM_PAIRS; i++)
        pairs[i] = _mm256_or_si256(slabs[2 * i], slabs[2 * i + 1]);
    store_rows_in_use(slices->opaque_rows, pairs);
    if (!with_surface)
        return;

    /* Across x, a pair is two neighbouring bits. Joining those first halves the swapping. */
    load_slabs(slabs, chunk->surface, axis == 1);
    for (size_t i = 0; i < CB_BEAM_PAIRS; i++)
        pairs[i] = axis == 0 ? _mm256_or_si256(join_bits(slabs[2 * i]),
                                               _mm256_slli_epi16(join_bits(slabs[2 * i + 1]), 1))
                             : _mm256_or_si256(slabs[2 * i], slabs[2 * i + 1]);
    if (axis == 0)
        exchange_pairs_of_bits(pairs, CB_BEAM_PAIRS);
    for (size_t i = 0; i < CB_BEAM_PAIRS; i++)
        _mm256_store_si256((__m256i *)slices->surface[i], pairs[i]);
    store_rows_in_use(slices->surface_rows, pairs);
    store_columns_in_use(slices->surface_columns, pairs);
}

static void slice(cb_beam_slices *slices, const cb_beam_chunk *chunk, int axis, bool with_surface)
{
    if (axis == 0)
        slice_across(slices, chunk, 0, with_surface);
    else if (axis == 1)
        slice_across(slices, chunk, 1, with_surface);
    else
        slice_across(slices, chunk, 2, with_surface);
}

/* ---- A plane ---- */

static void join(cb_beam_rows cells, const cb_beam_slices *const *chunks, int groups, int slab_a,
                 int slab_b, uint16_t flip)
{
    const __m256i flips = _mm256_set1_epi16((short)flip);
    for (; groups > 0; groups--, chunks += CB_BEAM_GROUP, cells.bytes += 2 * CB_BEAM_GROUP) {
        __m256i a[8];
        for (int i = 0; i < 8; i++)
            a[i] = _mm256_xor_si256(flips, _mm256_and_si256(load(chunks[i]->holes[slab_a]),
                                                            load(chunks[i]->holes[slab_b])));
        transpose(a);
        for (int i = 0; i < 8; i++)
            store_rows(cells, i, a[i]);
    }
}

/* The cells that 32 edges fall in, as bytes, counted from the window of their half. `edges` holds
 * the first four of each half. */
static __m256i cells_of(__m256i edges, __m256i four_steps)
{
    __m256i cells[4];
    for (int i = 0; i < 4; i++, edges = _mm256_add_epi32(edges, four_steps))
        cells[i] = _mm256_srai_epi32(edges, CB_BEAM_SHIFT);
    return _mm256_packus_epi16(_mm256_packs_epi32(cells[0], cells[1]),
                               _mm256_packs_epi32(cells[2], cells[3]));
}

static void aim(cb_beam_taps *taps, uint32_t tiles, cb_beam_ruler u)
{
    const __m256i from_bit = _mm256_broadcastsi128_si256(load_half(cb_beam_tap_masks[0]));
    const __m256i low_to_bit = _mm256_broadcastsi128_si256(load_half(cb_beam_tap_masks[1]));
    const __m256i high_to_bit = _mm256_broadcastsi128_si256(load_half(cb_beam_tap_masks[2]));
    const __m256i seven = _mm256_set1_epi8(7);
    const __m256i step = _mm256_set1_epi32(u.step);
    const __m256i ramp = _mm256_mullo_epi32(step, _mm256_setr_epi32(0, 1, 2, 3, 16, 17, 18, 19));
    const __m256i four_steps = _mm256_slli_epi32(step, 2);
    const __m256i within_byte = _mm256_set1_epi32((8 << CB_BEAM_SHIFT) - 1);
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        const int32_t start = u.start + tile * CB_BEAM_TILE * u.step;
        cb_beam_taps *tap = &taps[tile];
        tap->window[0] = start >> (CB_BEAM_SHIFT + 3);
        tap->window[1] = (start + 16 * u.step) >> (CB_BEAM_SHIFT + 3);

        __m256i edges = _mm256_add_epi32(_mm256_set1_epi32(start), ramp);
        edges = _mm256_sub_epi32(edges,
                                 _mm256_andnot_si256(within_byte, _mm256_shuffle_epi32(edges, 0)));
        const __m256i first = cells_of(edges, four_steps);
        const __m256i last =
            cells_of(_mm256_add_epi32(edges, _mm256_set1_epi32(u.width)), four_steps);
        const __m256i whole_bytes = _mm256_andnot_si256(seven, first);
        const __m256i end = _mm256_sub_epi8(last, whole_bytes);
        const __m256i low =
            _mm256_and_si256(_mm256_shuffle_epi8(from_bit, _mm256_and_si256(seven, first)),
                             _mm256_shuffle_epi8(low_to_bit, end));
        _mm256_store_si256((__m256i *)tap->byte, _mm256_srli_epi16(whole_bytes, 3));
        _mm256_store_si256((__m256i *)tap->low, low);
        _mm256_store_si256((__m256i *)tap->high, _mm256_shuffle_epi8(high_to_bit, end));
    }
}

static inline void project_tile(cb_beam_rows walled, cb_beam_rows cells, int count,
                                const cb_beam_taps *tap, bool one_window)
{
    const int gap = tap->window[1] - tap->window[0];
    __m256i byte = load(tap->byte);
    if (one_window)
        byte =
            _mm256_add_epi8(byte, _mm256_set_m128i(_mm_set1_epi8((char)gap), _mm_setzero_si128()));
    const __m256i next = _mm256_add_epi8(byte, _mm256_set1_epi8(1));
    const __m256i low = load(tap->low);
    const __m256i high = load(tap->high);
    const uint8_t *from = cells.bytes + tap->window[0];
    for (uint8_t *to = walled.bytes; count > 0;
         count--, from += cells.stride, to += walled.stride) {
        const __m256i window = one_window
                                   ? _mm256_broadcastsi128_si256(load_half(from))
                                   : _mm256_set_m128i(load_half(from + gap), load_half(from));
        const __m256i holes =
            _mm256_or_si256(_mm256_and_si256(_mm256_shuffle_epi8(window, byte), low),
                            _mm256_and_si256(_mm256_shuffle_epi8(window, next), high));
        const int bits = _mm256_movemask_epi8(_mm256_cmpeq_epi8(holes, _mm256_setzero_si256()));
        memcpy(to, &bits, sizeof bits);
    }
}

static void project(cb_beam_rows walled, cb_beam_rows cells, int count, const cb_beam_taps *taps,
                    uint32_t tiles)
{
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        const cb_beam_taps *tap = &taps[tile];
        const cb_beam_rows column = {walled.bytes + 4 * tile, walled.stride};
        if (tap->window[1] - tap->window[0] + tap->byte[CB_BEAM_TILE - 1] < 15)
            project_tile(column, cells, count, tap, true);
        else
            project_tile(column, cells, count, tap, false);
    }
}

/* A beam touches at least `between` rows after its first, and at most one more. */
static CB_ALWAYS_INLINE void shut_rows(cb_beam_rows beams, int first, int last, cb_beam_rows walled,
                                       cb_beam_ruler v, size_t stride, int between)
{
    beams.stride = walled.stride = stride;
    int32_t edge = v.start + first * v.step;
    uint8_t *open = cb_beam_row(beams, first);
    for (int row = first; row <= last; row++, edge += v.step, open += stride) {
        const cb_beam_rows under = cb_beam_rows_from(walled, edge >> CB_BEAM_SHIFT);
        const uint8_t *top = cb_beam_row(walled, (edge + v.width) >> CB_BEAM_SHIFT);
        for (size_t at = 0; at < stride; at += 32) {
            __m256i closed = load(top + at);
            for (int i = 0; i <= between; i++)
                closed = _mm256_and_si256(closed, load(cb_beam_row(under, i) + at));
            _mm256_store_si256((__m256i *)(open + at),
                               _mm256_andnot_si256(closed, load(open + at)));
        }
    }
}

/* The default preset's cases have their sizes known to the compiler. */
static void shut(cb_beam_rows beams, int first, int last, cb_beam_rows walled, cb_beam_ruler v)
{
    const int between = v.width >> CB_BEAM_SHIFT;
    if (beams.stride == 32 && between == 0)
        shut_rows(beams, first, last, walled, v, 32, 0);
    else if (beams.stride == 32 && between == 1)
        shut_rows(beams, first, last, walled, v, 32, 1);
    else if (beams.stride == 64 && between == 0)
        shut_rows(beams, first, last, walled, v, 64, 0);
    else
        shut_rows(beams, first, last, walled, v, beams.stride, between);
}

static void merge(uint8_t *out, cb_beam_rows beams, int first, int last)
{
    for (size_t at = 0; at < beams.stride; at += 32) {
        __m256i any = _mm256_setzero_si256();
        for (int row = first; row <= last; row++)
            any = _mm256_or_si256(any, load(cb_beam_row(beams, row) + at));
        _mm256_storeu_si256((__m256i *)(out + at), any);
    }
}

const cb_beam_kernels cb_beam_kernels_avx2 = {CB_ISA_AVX2, slice, join, aim, project, shut, merge};
