/* What the beam culler keeps for a chunk that has a visible face or an entity. */
#ifndef CB_CULL_BEAM_CHUNK_H
#define CB_CULL_BEAM_CHUNK_H

#include "lib/cull/beam/parallel/cells.h"

/* Where a chunk's surface lies, in blocks from its corner. */
typedef struct cb_beam_outline {
    uint8_t bottom, top; /* the lowest block, and one above the highest */
    uint8_t peak[2];     /* x and z of a highest block */
} cb_beam_outline;

typedef struct cb_beam_chunk {
    cb_parallel_chunk cells; /* first, for shadows and orthographic cameras */
    /* Row y * 16 + z holds block x in bit x. */
    uint16_t opaque[CB_CHUNK_ROWS];
    uint16_t surface[CB_CHUNK_ROWS]; /* blocks with a visible face; all, given an entity */
    /* For each column of blocks, the height of its surface above cb_beam_tops_base, at least 1, or
     * 0 if it has none. [z][x] is in the low four bits and [x][z] in the high four. */
    uint8_t tops[16][16];
    cb_beam_outline outline;
    bool has_thin_walls;
} cb_beam_chunk;

/* These two have the whole box as their surface. */
extern const cb_beam_chunk cb_beam_air, cb_beam_rock;

/* Four bits hold 15 heights, so a chunk that needs the 16th gives up telling the lowest two apart.
 */
static inline int cb_beam_tops_base(cb_beam_outline outline)
{
    return outline.top == 16;
}

void cb_beam_chunk_fill(cb_beam_chunk *chunk, const cb_snapshot *snapshot);

#endif
