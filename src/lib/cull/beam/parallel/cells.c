#include "lib/cull/beam/parallel/cells.h"

#include <string.h>

/* Gathers the even bits. */
static inline uint8_t pack(uint16_t bits)
{
    bits &= 0x5555;
    bits = (bits | bits >> 1) & 0x3333;
    bits = (bits | bits >> 2) & 0x0f0f;
    return (uint8_t)(bits | bits >> 4);
}

/* Exchanges bits between two words, or within one: those of `mask` in `high`, and those `shift`
 * higher in `low`. */
static inline void exchange(uint64_t *low, uint64_t *high, int shift, uint64_t mask)
{
    const uint64_t differ = (*low >> shift ^ *high) & mask;
    *low ^= differ << shift;
    *high ^= differ;
}

/* Row r of slab s becomes row s of slab r. */
static void swap_slabs_and_rows(uint64_t slabs[CB_CELLS])
{
    for (int i = 0; i < 4; i++)
        exchange(&slabs[i], &slabs[i + 4], 32, 0x00000000ffffffffU);
    for (int i = 0; i < 4; i++)
        exchange(&slabs[i + (i & 2)], &slabs[i + (i & 2) + 2], 16, 0x0000ffff0000ffffU);
    for (size_t i = 0; i < CB_CELLS; i += 2)
        exchange(&slabs[i], &slabs[i + 1], 8, 0x00ff00ff00ff00ffU);
}

/* Transposes each slab (Warren, Hacker's Delight, 7-3). */
static void swap_rows_and_bits(uint64_t slabs[CB_CELLS])
{
    for (int i = 0; i < CB_CELLS; i++) {
        exchange(&slabs[i], &slabs[i], 7, 0x00aa00aa00aa00aaU);
        exchange(&slabs[i], &slabs[i], 14, 0x0000cccc0000ccccU);
        exchange(&slabs[i], &slabs[i], 28, 0x00000000f0f0f0f0U);
    }
}

void cb_parallel_turn(uint64_t slabs[CB_CELLS], int axis)
{
    if (axis == 0)
        swap_rows_and_bits(slabs);
    if (axis != 1)
        swap_slabs_and_rows(slabs);
}

/* From rows of cells along x, numbered y * 8 + z, to slabs across an axis. */
static void cut_slabs(uint64_t slabs[CB_CELLS], const uint8_t rows[64], int axis)
{
    for (size_t y = 0; y < CB_CELLS; y++) {
        const uint8_t *row = rows + 8 * y;
        slabs[y] = (uint64_t)row[0] | (uint64_t)row[1] << 8 | (uint64_t)row[2] << 16 |
                   (uint64_t)row[3] << 24 | (uint64_t)row[4] << 32 | (uint64_t)row[5] << 40 |
                   (uint64_t)row[6] << 48 | (uint64_t)row[7] << 56;
    }
    cb_parallel_turn(slabs, axis);
}

void cb_parallel_summarise(cb_parallel_chunk *chunk, const cb_snapshot *snapshot)
{
    uint8_t surface[64], walls[3][64];
    for (size_t y = 0; y < CB_CELLS; y++) {
        const uint16_t *faces = snapshot->surface + 32 * y, *opaque = snapshot->opaque + 32 * y;
        for (size_t z = 0; z < CB_CELLS; z++) {
            const uint16_t any =
                faces[2 * z] | faces[2 * z + 1] | faces[2 * z + 16] | faces[2 * z + 17];
            /* The four rows of blocks: a and b below c and d. */
            const uint16_t a = opaque[2 * z], b = opaque[2 * z + 1];
            const uint16_t c = opaque[2 * z + 16], d = opaque[2 * z + 17];
            const uint16_t across_y = (a | c) & (b | d), across_z = (a | b) & (c | d);
            surface[8 * y + z] = pack(any | any >> 1);
            walls[0][8 * y + z] = pack((a | a >> 1) & (b | b >> 1) & (c | c >> 1) & (d | d >> 1));
            walls[1][8 * y + z] = pack(across_y & across_y >> 1);
            walls[2][8 * y + z] = pack(across_z & across_z >> 1);
        }
    }
    if (snapshot->has_entity)
        memset(surface, 0xff, sizeof surface);
    for (int axis = 0; axis < 3; axis++) {
        cut_slabs(chunk->along[axis].surface, surface, axis);
        cut_slabs(chunk->along[axis].wall, walls[axis], axis);
    }
}
