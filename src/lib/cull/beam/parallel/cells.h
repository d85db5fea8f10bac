/* What the parallel sweep keeps for a chunk: cells of 2x2x2 blocks, in slabs across each axis.
 *
 * Looking along an axis, w is the depth, and u and v run across. A slab of 8x8 cells is one word,
 * with cell (u, v) in bit v * 8 + u. */
#ifndef CB_CULL_BEAM_PARALLEL_CELLS_H
#define CB_CULL_BEAM_PARALLEL_CELLS_H

#include "cullbench.h"

#define CB_CELLS 8 /* along a chunk */
#define CB_EACH_ROW UINT64_C(0x0101010101010101)

typedef struct cb_parallel_slabs {
    uint64_t surface[CB_CELLS]; /* cells with a visible face; all, given an entity */
    /* Cells whose middle plane across the axis has an opaque block on one side or the other at
     * every point. A cell that is neither surface nor wall holds no opaque block. */
    uint64_t wall[CB_CELLS];
} cb_parallel_slabs;

typedef struct cb_parallel_chunk {
    cb_parallel_slabs along[3];
} cb_parallel_chunk;

/* Which axis of the world is u (0), v (1) or w (2) when looking along `w_axis`. */
static inline int cb_parallel_axis(int w_axis, int which)
{
    return which == 0 ? (w_axis == 0 ? 2 : 0) : which == 1 ? (w_axis == 1 ? 2 : 1) : w_axis;
}

/* Turns slabs across y, with rows along z, into slabs across an axis. A region's masks of chunks
 * have that layout too. */
void cb_parallel_turn(uint64_t slabs[CB_CELLS], int axis);

void cb_parallel_summarise(cb_parallel_chunk *chunk, const cb_snapshot *snapshot);

#endif
