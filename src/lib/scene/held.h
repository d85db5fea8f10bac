/* What a scene itself records of each chunk, whatever its cullers are.
 *
 * A chunk has no face toward an opaque block in its border, and cullers take rock to be wrapped in
 * faces. If the neighbour is gone, has changed or never came, rays get into the rock there and pass
 * right through it. Such a side of a chunk is a breach. To find them, the scene keeps each chunk's
 * outer layers and borders, and compares them with its neighbours' at every change. */
#ifndef CB_SCENE_HELD_H
#define CB_SCENE_HELD_H

#include "base/regions.h"

/* A chunk's six outer layers of opaque blocks, and what it counts on in its six borders. */
typedef struct cb_sides cb_sides;

/* The masks have a bit for each chunk of a region, as in regions.h. */
typedef struct cb_held_region {
    uint64_t held[8];
    uint64_t drawable[8]; /* has a visible face or an entity, or is invalidated */
    uint64_t breached[CB_SIDES][8];
    uint32_t count, breach_count;
    uint64_t *handles;                       /* by slot; NULL while all are 0 */
    const cb_sides *sides[CB_REGION_CHUNKS]; /* NULL for a chunk that hides nothing */
} cb_held_region;

/* All zeroes, but for the map's heap, holds nothing. */
typedef struct cb_held {
    cb_map regions; /* of cb_held_region */
    size_t count, breach_count;
    bool has_handles; /* now or at any earlier time */
} cb_held;

/* Any thread may run these two. The first gives NULL when out of memory, which the second takes. */
const cb_sides *cb_sides_create(cb_heap *heap, const cb_snapshot *snapshot);
void cb_sides_destroy(cb_heap *heap, const cb_sides *sides);

/* These follow the scene's calls of the same names, and are false when out of memory. A commit
 * takes `sides` even then. */
bool cb_held_commit(cb_held *held, cb_chunk_pos pos, bool drawable, uint64_t handle,
                    const cb_sides *sides);
bool cb_held_invalidate(cb_held *held, cb_chunk_pos pos, bool still_hides);
void cb_held_remove(cb_held *held, cb_chunk_pos pos);
void cb_held_reset(cb_held *held);

/* Writes the handle of each of the chunks. */
void cb_held_handles(const cb_held *held, const cb_chunk_pos *chunks, size_t count,
                     uint64_t *handles);

/* The bounds of the blocks that a breached side counts on, and that are not there. */
cb_box cb_held_breach(const cb_held *held, cb_chunk_pos pos, int side);

#endif
