/* What the beam culler keeps for a chunk that has a visible face or an entity. */
#ifndef CB_CULL_BEAM_CHUNK_H
#define CB_CULL_BEAM_CHUNK_H

#include "lib/cull/beam/parallel/cells.h"
#include "lib/cull/store.h"

#define CB_FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define CB_SIXTEEN(...) CB_FOUR(CB_FOUR(__VA_ARGS__))

/* The two halves of a column of 16 blocks, each from the bottom up. */
#define CB_COLUMN_OPAQUE 0x0000ffffU
#define CB_COLUMN_SURFACE 0xffff0000U

typedef struct cb_beam_chunk {
    cb_parallel_chunk cells; /* first, for shadows and orthographic cameras */
    /* Row y * 16 + z holds block x in bit x. */
    uint16_t opaque[CB_CHUNK_ROWS];
    uint16_t surface[CB_CHUNK_ROWS]; /* blocks with a visible face; all, given an entity */
    uint32_t columns[16 * 16];       /* the same blocks for the skyline, by x * 16 + z */
    uint8_t peak;                    /* the height of the surface */
    bool has_opaque, has_thin_walls;
} cb_beam_chunk;

/* These two have the whole box as their surface, and no columns. */
extern const cb_beam_chunk cb_beam_air, cb_beam_rock;

/* The chunk whose `opaque` rows are known to hide things at this slot; NULL if there are none. */
static inline const cb_beam_chunk *cb_beam_occluder(const cb_region *region, int slot)
{
    if (region->data[slot])
        return region->data[slot];
    return cb_region_hides(region, slot) ? &cb_beam_rock : NULL;
}

/* A cb_opaque_row. */
unsigned cb_beam_opaque_row(const void *data, int row);

void cb_beam_chunk_fill(cb_beam_chunk *chunk, const cb_snapshot *snapshot);

#endif
