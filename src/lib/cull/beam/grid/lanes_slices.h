/* The slice kernel, in plain C that compilers turn into vectors of whatever width a file allows. */
#include <string.h>

#include "base/compiler.h"
#include "lib/cull/beam/grid/slices.h"

typedef uint16_t cube[16][16];

/* out[b][a] = in[a][b]. Four rounds of interleaving do it, and compile to vector shuffles. */
static void swap_slabs_and_rows(cube out, const uint16_t *from)
{
    uint16_t spare[CB_CHUNK_ROWS];
    for (int round = 0; round < 4; round++) {
        uint16_t *restrict to = round & 1 ? (uint16_t *)out : spare;
        for (size_t i = 0; i < CB_CHUNK_ROWS / 2; i++) {
            to[2 * i] = from[i];
            to[2 * i + 1] = from[i + CB_CHUNK_ROWS / 2];
        }
        from = to;
    }
}

static inline void exchange_bits(cube blocks, int width, uint16_t mask)
{
    for (int base = 0; base < 16; base += 2 * width) {
        for (int slab = base; slab < base + width; slab++) {
            uint16_t *restrict low = blocks[slab];
            uint16_t *restrict high = blocks[slab + width];
            CB_UNROLL(1)
            for (int row = 0; row < 16; row++) {
                const uint16_t differ = ((low[row] >> width) ^ high[row]) & mask;
                low[row] ^= (uint16_t)(differ << width);
                high[row] ^= differ;
            }
        }
    }
}

/* Bit b of slab a becomes bit a of slab b, in every row. */
static void swap_slabs_and_bits(cube blocks)
{
    exchange_bits(blocks, 8, 0x00ff);
    exchange_bits(blocks, 4, 0x0f0f);
    exchange_bits(blocks, 2, 0x3333);
    exchange_bits(blocks, 1, 0x5555);
}

/* Bit n is set where row n has any bit. */
static uint16_t rows_in_use(const uint16_t rows[16])
{
    static const uint16_t BITS[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                      256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    uint16_t used = 0;
    CB_UNROLL(1)
    for (int row = 0; row < 16; row++)
        used |= BITS[row] & (uint16_t) - (rows[row] != 0);
    return used;
}

/* The rows of each slab across an axis: in `room`, or across y where they already are. */
static const uint16_t *turn(cube room, const uint16_t rows[CB_CHUNK_ROWS], int axis)
{
    if (axis == 1)
        return rows;
    swap_slabs_and_rows(room, rows);
    if (axis == 0)
        swap_slabs_and_bits(room);
    return (const uint16_t *)room;
}

static void slice_surface(cb_beam_slices *slices, const uint16_t *surface)
{
    for (size_t pair = 0; pair < CB_BEAM_PAIRS; pair++) {
        uint16_t joined[16];
        uint16_t columns = 0;
        CB_UNROLL(1)
        for (int row = 0; row < 16; row++) {
            joined[row] = surface[32 * pair + row] | surface[32 * pair + 16 + row];
            columns |= joined[row];
        }
        memcpy(slices->surface[pair], joined, sizeof joined);
        slices->surface_rows[pair] = rows_in_use(joined);
        slices->surface_columns[pair] = columns;
    }
}

static void slice(cb_beam_slices *slices, const cb_beam_chunk *chunk, int axis, bool with_surface)
{
    _Alignas(32) cube room;
    const uint16_t *turned = turn(room, chunk->opaque, axis);
    for (size_t pair = 0; pair < CB_BEAM_PAIRS; pair++) {
        const uint16_t *restrict from = turned + 32 * pair;
        uint16_t *restrict near = slices->holes[2 * pair];
        uint16_t *restrict far = slices->holes[2 * pair + 1];
        uint16_t opaque[16];
        CB_UNROLL(1)
        for (int row = 0; row < 16; row++) {
            const uint16_t a = from[row], b = from[16 + row];
            opaque[row] = a | b;
            near[row] = (uint16_t)~a;
            far[row] = (uint16_t)~b;
        }
        slices->opaque_rows[pair] = rows_in_use(opaque);
    }
    if (with_surface)
        slice_surface(slices, turn(room, chunk->surface, axis));
}
