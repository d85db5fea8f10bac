/* The join, aim and project kernels for vectors of 16 bytes. The file that includes this defines
 * the type `vector`, cells_of, and these, which work on bytes unless they say otherwise:
 *
 *   LOAD, STORE, AND, OR, XOR, ADD, SUBTRACT, SPLAT, SPLAT_WORD
 *   ZIP_LOW(a, b), ZIP_HIGH(a, b)   interleave the 16-bit words of that half
 *   SHIFT_WORDS(a, n)               shifts them right
 *   LOOK_UP(table, places)          the table's byte at each place
 *   ZERO_BITS(a)                    bit i is set where byte i is 0 */
#include <string.h>

#include "base/bits.h"
#include "lib/cull/beam/grid/kernels.h"

/* Three rounds of this transpose 8x8 words. */
static void interleave(vector out[8], const vector in[8])
{
    for (size_t i = 0; i < 4; i++) {
        out[2 * i] = ZIP_LOW(in[i], in[i + 4]);
        out[2 * i + 1] = ZIP_HIGH(in[i], in[i + 4]);
    }
}

static void join(cb_beam_rows cells, const cb_beam_slices *const *chunks, int groups, int slab_a,
                 int slab_b, uint16_t flip)
{
    const vector flips = SPLAT_WORD((short)flip);
    for (; groups > 0; groups--, chunks += CB_BEAM_GROUP, cells.bytes += sizeof(vector)) {
        for (int row = 0; row < 16; row += 8) {
            vector a[8];
            vector b[8];
            for (int i = 0; i < 8; i++)
                a[i] =
                    AND(LOAD(&chunks[i]->holes[slab_a][row]), LOAD(&chunks[i]->holes[slab_b][row]));
            interleave(b, a);
            interleave(a, b);
            interleave(b, a);
            for (int i = 0; i < 8; i++)
                STORE(cb_beam_row(cells, row + i), XOR(b[i], flips));
        }
    }
}

static void aim(cb_beam_taps *taps, uint32_t tiles, cb_beam_ruler u)
{
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        for (int at = 0; at < CB_BEAM_TILE; at += 16) {
            const int32_t start = cb_beam_open_window(taps, tile, at, u);
            const vector first = cells_of(start, u.step);
            const vector whole_bytes = AND(first, SPLAT(~7));
            const vector end = SUBTRACT(cells_of(start + u.width, u.step), whole_bytes);
            const vector from = LOOK_UP(LOAD(cb_beam_tap_masks[0]), AND(first, SPLAT(7)));
            STORE(taps[tile].byte + at, SHIFT_WORDS(whole_bytes, 3));
            STORE(taps[tile].low + at, AND(from, LOOK_UP(LOAD(cb_beam_tap_masks[1]), end)));
            STORE(taps[tile].high + at, LOOK_UP(LOAD(cb_beam_tap_masks[2]), end));
        }
    }
}

static void project(cb_beam_rows walled, cb_beam_rows cells, int count, const cb_beam_taps *taps,
                    uint32_t tiles)
{
    for (; tiles; tiles &= tiles - 1) {
        const int tile = cb_ctz32(tiles);
        for (int at = 0; at < CB_BEAM_TILE; at += 16) {
            const vector byte = LOAD(taps[tile].byte + at);
            const vector next = ADD(byte, SPLAT(1));
            const vector low = LOAD(taps[tile].low + at);
            const vector high = LOAD(taps[tile].high + at);
            const uint8_t *from = cells.bytes + taps[tile].window[at / 16];
            uint8_t *to = walled.bytes + (tile * CB_BEAM_TILE + at) / 8;
            for (int row = 0; row < count; row++, from += cells.stride, to += walled.stride) {
                const vector window = LOAD(from);
                const vector holes =
                    OR(AND(LOOK_UP(window, byte), low), AND(LOOK_UP(window, next), high));
                const uint16_t bits = (uint16_t)ZERO_BITS(holes);
                memcpy(to, &bits, sizeof bits);
            }
        }
    }
}
