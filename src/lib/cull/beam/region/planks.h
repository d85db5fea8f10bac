/* The blocks that the flood passes through. A plank is four chunks side by side along u, turned to
 * face the rays, so that one word holds a row of 64 blocks. */
#ifndef CB_CULL_BEAM_REGION_PLANKS_H
#define CB_CULL_BEAM_REGION_PLANKS_H

#include "lib/cull/beam/grid/slices.h"
#include "lib/cull/beam/region/sight.h"

#define CB_PLANK_CHUNKS 4
#define CB_PLANKS 8                    /* that are at hand at once, one above another along v */
#define CB_PLANK_ROWS (16 * CB_PLANKS) /* row v is at index v % CB_PLANK_ROWS */

enum { CB_FLOOD_U, CB_FLOOD_V, CB_FLOOD_W };

/* A chunk that has been turned. Neighbouring planks share most of theirs. */
typedef struct cb_turned_chunk {
    cb_beam_slices room;
    const cb_beam_slices *slices; /* `room`, or those of air or of rock */
    int32_t at[3];
    bool is_wanted; /* drawable, and not kept yet */
} cb_turned_chunk;

typedef struct cb_planks {
    cb_turned_chunk chunks[CB_PLANKS][CB_PLANK_CHUNKS]; /* by the low bits of v and u */
    uint64_t holes[16][CB_PLANK_ROWS];                  /* blocks that are not opaque, by slab */
    uint64_t surface[CB_BEAM_PAIRS][CB_PLANK_ROWS];     /* of the wanted chunks, by pair of slabs */
    int32_t at[CB_PLANKS][3];                           /* each plank's first chunk */
    cb_sight *sight;
    int side;
} cb_planks;

/* The world's axis for u, v or w, when rays go toward a cb_side. */
static inline int cb_flood_axis(int side, int which)
{
    return cb_parallel_axis(side / 2, which);
}

/* Starts with none at hand, for rays that go toward a cb_side. */
void cb_planks_start(cb_planks *planks, cb_sight *sight, int side);
/* The chunk at (u, v, w), until the next call. Space out of range is air. */
cb_turned_chunk *cb_planks_turn(cb_planks *planks, int32_t u, int32_t v, int32_t w);
/* Has the plank that starts at chunk (u, v, w) at hand. */
void cb_planks_fetch(cb_planks *planks, int32_t u, int32_t v, int32_t w);
/* Keeps the chunks of a plank at hand that have these bits of a row, and takes their surface out.
 */
void cb_planks_keep(cb_planks *planks, int32_t row, uint64_t bits);

#endif
