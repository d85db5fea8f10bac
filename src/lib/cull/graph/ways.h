/* The ways through a chunk that a ray may take. Two sides see each other if one body of open blocks
 * touches both. A way asks that for one eighth of all directions. */
#ifndef CB_CULL_GRAPH_WAYS_H
#define CB_CULL_GRAPH_WAYS_H

#include "cullbench.h"

/* ---- Sides ---- */

#define CB_ALL_SIDES 0x3fU
#define CB_OPEN_WORDS 64

/* A chunk's blocks that are not opaque. Block (y * 16 + z) * 16 + x is that bit of the array, so a
 * word is four rows and a layer is four words. */
typedef struct cb_open_blocks {
    uint64_t words[CB_OPEN_WORDS];
} cb_open_blocks;

/* Numbers the pairs of different sides from 0 to 14, in either order. */
static inline int cb_side_pair(int a, int b)
{
    return a < b ? b * (b - 1) / 2 + a : a * (a - 1) / 2 + b;
}

void cb_open_blocks_init(cb_open_blocks *open, const uint16_t opaque[CB_CHUNK_ROWS]);

/* The sides that any open block lies on, a bit for each cb_side. */
unsigned cb_sides_open(const cb_open_blocks *open);

/* The pairs that see each other, a bit for each cb_side_pair. */
unsigned cb_sides_joined(const cb_open_blocks *open);

/* The sides that a flood from one open block reaches. `open_sides` is from cb_sides_open. */
unsigned cb_sides_from_block(const cb_open_blocks *open, unsigned open_sides, int index);

/* ---- Ways ---- */

/* In along one of three axes and out along one of three, in each of four octants. The other four
 * octants have the same ways backwards. */
#define CB_WAYS 36
#define CB_ALL_WAYS (((uint64_t)1 << CB_WAYS) - 1)

/* Within an octant, a ray only ever steps away from the eye. */
typedef struct cb_octant {
    int32_t step[3]; /* 1 or -1 */
    int exit_side[3];
    int first_way;
    int way[3][3]; /* for a chunk entered along the first axis and left along the second */
} cb_octant;

/* A way's number, counted from its octant's first. */
static inline int cb_way_offset(bool x_backwards, int in, int out)
{
    return x_backwards ? out * 3 + in : in * 3 + out;
}

/* Bit n of `index` is set where axis n runs backwards. */
cb_octant cb_octant_of(int index);

/* The ways between joined sides, a bit each, from a bit for each cb_side_pair. */
uint64_t cb_ways_of_pairs(unsigned pairs);

/* The ways that a path of open blocks takes without ever stepping against its octant. */
uint64_t cb_ways_monotone(const cb_open_blocks *open);

/* The axes along which such a path leaves the chunk from one open block, a bit each. */
unsigned cb_ways_from_block(const cb_open_blocks *open, const cb_octant *octant, int index);

/* The axes along which a chunk may be left, given those it was entered along. */
static inline unsigned cb_octant_exits(const cb_octant *octant, uint64_t barred, unsigned entries)
{
    unsigned exits = 0;
    for (int in = 0; in < 3; in++) {
        for (int out = 0; out < 3; out++)
            exits |= (entries >> in & (unsigned)(~barred >> octant->way[in][out]) & 1) << out;
    }
    return exits;
}

#endif
