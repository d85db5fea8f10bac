/* The sparse world: a table of blocks and the chunks that hold anything. */
#ifndef CB_BASE_WORLD_WORLD_H
#define CB_BASE_WORLD_WORLD_H

#include "base/chunk_map.h"
#include "base/world/chunk.h"

#define CB_MAX_CHUNKS 8000000

struct cb_world {
    cb_block_table blocks;
    cb_map chunks; /* of cb_chunk; none is all block 0 without an entity */
    int top_level; /* of any node that it has had */
    /* NULL, or from malloc: ground that the tool makes chunks of only where it needs them. */
    struct cb_land *land;
};

/* NULL where there is only air. */
static inline const cb_chunk *cb_world_chunk(const cb_world *world, cb_chunk_pos pos)
{
    return cb_map_get(&world->chunks, pos);
}

/* Takes the caller's reference, even on failure. NULL empties the position. Checks the limits on
 * coordinates and chunks. */
bool cb_world_put_chunk(cb_world *world, cb_chunk_pos pos, cb_chunk *chunk, cb_error *error);

/* The bounds of a chunk's models that stick out of their blocks. False if it has none. */
bool cb_world_overhang(const cb_world *world, cb_chunk_pos pos, cb_box *bounds);

/* Replaces the list's contents with every chunk's position, sorted. */
bool cb_world_list(const cb_world *world, cb_pos_list *list, cb_error *error);

#endif
