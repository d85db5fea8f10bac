/* The sparse world: a table of blocks and the chunks that hold anything. */
#ifndef CB_WORLD_WORLD_H
#define CB_WORLD_WORLD_H

#include "base/chunk_map.h"
#include "lib/world/chunk.h"

#define CB_MAX_CHUNKS 8000000

struct cb_world {
    cb_block_table blocks;
    cb_map chunks; /* of cb_chunk; none is all block 0 without an entity */
};

/* Shares the chunks, so it costs only the map. NULL when out of memory. */
cb_world *cb_world_copy(const cb_world *world);

/* NULL where there is only air. */
static inline const cb_chunk *cb_world_chunk(const cb_world *world, cb_chunk_pos pos)
{
    return cb_map_get(&world->chunks, pos);
}

/* Takes the caller's reference, even on failure. NULL empties the position. Checks the limits on
 * coordinates and chunks. */
bool cb_world_put_chunk(cb_world *world, cb_chunk_pos pos, cb_chunk *chunk, cb_error *error);
/* Flags the chunk as holding an entity, creating it if need be. */
bool cb_world_add_entity(cb_world *world, cb_chunk_pos pos, cb_error *error);

/* The bounds of a chunk's models that stick out of their blocks. False if it has none. */
bool cb_world_overhang(const cb_world *world, cb_chunk_pos pos, cb_box *bounds);

cb_block cb_world_block_at(const cb_world *world, int32_t x, int32_t y, int32_t z);
cb_block_class cb_world_class_at(const cb_world *world, int32_t x, int32_t y, int32_t z);

/* Replaces the list's contents with every chunk's position, sorted. */
bool cb_world_list(const cb_world *world, cb_pos_list *list, cb_error *error);
/* The least and greatest chunk coordinates. False for an empty world. */
bool cb_world_chunk_bounds(const cb_world *world, cb_chunk_pos *min, cb_chunk_pos *max);
/* Depends on contents alone: not on the format, the order of loading or unused names. */
uint64_t cb_world_hash(const cb_world *world);

#endif
