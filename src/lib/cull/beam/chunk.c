#include "lib/cull/beam/chunk.h"

#include <string.h>

#include "base/bits.h"

#define THIN_WALL_BLOCKS 64 /* a wall four blocks high across a chunk */

#define EVERY_BLOCK CB_SIXTEEN(CB_SIXTEEN(0xffff))

const cb_beam_chunk cb_beam_air = {.surface = {EVERY_BLOCK}};
const cb_beam_chunk cb_beam_rock = {.surface = {EVERY_BLOCK}, .opaque = {EVERY_BLOCK}};

/* Counts the opaque blocks that are open on both sides along one axis and go on along the other
 * two, which leaves out posts and tree trunks. */
static bool has_thin_walls(const cb_snapshot *snapshot)
{
    const uint16_t(*faces)[CB_CHUNK_ROWS] = snapshot->faces;
    uint16_t count = 0;
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        const uint16_t x = faces[CB_POS_X][row], y = faces[CB_POS_Y][row], z = faces[CB_POS_Z][row];
        uint16_t thin = (faces[CB_NEG_X][row] & x & ~(y | z)) |
                        (faces[CB_NEG_Y][row] & y & ~(x | z)) |
                        (faces[CB_NEG_Z][row] & z & ~(x | y));
        thin &= snapshot->opaque[row];
        thin -= (thin >> 1) & 0x5555;
        thin = (thin & 0x3333) + ((thin >> 2) & 0x3333);
        thin = (uint16_t)(thin + (thin >> 4)) & 0x0f0f;
        count += (uint16_t)(thin * 0x0101) >> 8;
    }
    return count >= THIN_WALL_BLOCKS;
}

static inline void swap_bits(uint16_t *restrict low, uint16_t *restrict high, int shift,
                             uint16_t mask)
{
    CB_UNROLL(1)
    for (int z = 0; z < 16; z++) {
        const uint16_t swapped = ((uint16_t)(low[z] >> shift) ^ high[z]) & mask;
        low[z] ^= (uint16_t)(swapped << shift);
        high[z] ^= swapped;
    }
}

/* Turns rows along x, by y and z, into columns along y, by x and z. It swaps blocks of bits of
 * half the size each time (Warren, Hacker's Delight, 7-3), for every z at once. */
static void stand_up(uint16_t columns[CB_CHUNK_ROWS], const uint16_t rows[CB_CHUNK_ROWS])
{
    static const uint16_t MASKS[4] = {0x5555, 0x3333, 0x0f0f, 0x00ff};
    memcpy(columns, rows, CB_CHUNK_ROWS * sizeof *rows);
    CB_UNROLL(4)
    for (int stage = 0; stage < 4; stage++) {
        const size_t shift = (size_t)1 << stage;
        for (size_t i = 0; i < 16; i = (i + shift + 1) & ~shift)
            swap_bits(columns + 16 * i, columns + 16 * (i + shift), (int)shift, MASKS[stage]);
    }
}

void cb_beam_chunk_fill(cb_beam_chunk *chunk, const cb_snapshot *snapshot)
{
    cb_parallel_summarise(&chunk->cells, snapshot);
    memcpy(chunk->opaque, snapshot->opaque, sizeof chunk->opaque);
    memcpy(chunk->surface, snapshot->has_entity ? cb_beam_air.surface : snapshot->surface,
           sizeof chunk->surface);
    uint16_t opaque[CB_CHUNK_ROWS];
    uint16_t surface[CB_CHUNK_ROWS];
    stand_up(opaque, chunk->opaque);
    stand_up(surface, chunk->surface);
    uint32_t all = 0;
    for (int i = 0; i < CB_CHUNK_ROWS; i++)
        all |= chunk->columns[i] = (uint32_t)surface[i] << 16 | opaque[i];
    chunk->peak = (uint8_t)(16 - cb_clz32(all | 0x8000));
    chunk->has_opaque = (all & CB_COLUMN_OPAQUE) != 0;
    chunk->has_thin_walls = has_thin_walls(snapshot);
}
