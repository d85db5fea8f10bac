/* What the tool adds to the library's worlds: games' names for empty space, hashes and copies. */
#ifndef CB_WORLDS_WORLD_H
#define CB_WORLDS_WORLD_H

#include "base/world/world.h"

/* ---- Names ---- */

/* air, cave_air, void_air and ignore, which are all block 0 in the tool's worlds. */
bool cb_name_is_empty_space(const char *name);
/* "air", "opaque" or "clear". */
const char *cb_class_name(cb_block_class block_class);

/* cb_world_add_block, but for those names. Adding "minecraft:air" also makes that the name shown
 * for block 0, which no hash depends on. */
bool cb_world_name_block(cb_world *world, const char *name, cb_block_class block_class,
                         cb_block *block, cb_error *error);
/* The first block added under this name, of any class. */
bool cb_blocks_find(const cb_block_table *table, const char *name, cb_block *block);

/* ---- Contents ---- */

/* Half-open, in blocks. */
typedef struct cb_block_box {
    int32_t min[3], max[3];
} cb_block_box;

/* Ground as heights: see land/land.h. It is one block of memory. Pairs are for x, then z. */
typedef struct cb_land {
    int32_t counts[2];
    int32_t origin[2];   /* the block of the first sample */
    int64_t spacing[2];  /* in 65536ths of a block, and at least a whole one */
    cb_block_box bounds; /* the surface lies within these */
    int32_t heights[];   /* in rows along x; the ground is bilinear between them */
} cb_land;

/* Shares the chunks, so it costs only the map. */
cb_world *cb_world_copy(const cb_world *world);
/* Flags the chunk as holding an entity, creating it if need be. */
bool cb_world_add_entity(cb_world *world, cb_chunk_pos pos, cb_error *error);

cb_block cb_world_cell_at(const cb_world *world, int level, const int32_t at[3]);
cb_block cb_world_block_at(const cb_world *world, int32_t x, int32_t y, int32_t z);
cb_block_class cb_world_class_at(const cb_world *world, int32_t x, int32_t y, int32_t z);
/* The least and greatest chunk coordinates. False for an empty world. */
bool cb_world_chunk_bounds(const cb_world *world, cb_chunk_pos *min, cb_chunk_pos *max);

/* ---- Hashes ----
 *
 * They depend on names, classes and entities alone: not on the format, the order of loading or
 * unused names. Results store them, so they must never change. */

struct cb_column_set;

uint64_t cb_kind_hash(const cb_block_kind *kind);
/* Threads may share a chunk for this call. */
uint64_t cb_chunk_hash(const cb_block_table *table, const cb_chunk *chunk);
/* Of the world as if it had only these columns, or of all of it if that is NULL. */
uint64_t cb_world_part_hash(const cb_world *world, const struct cb_column_set *columns);

static inline uint64_t cb_world_hash(const cb_world *world)
{
    return cb_world_part_hash(world, NULL);
}

/* A chunk's place in a cache that goes by its address. */
static inline size_t cb_chunk_cache_slot(const cb_chunk *chunk, size_t slot_count)
{
    return (size_t)((uint64_t)(uintptr_t)chunk * 0x9e3779b97f4a7c15U >> 40) % slot_count;
}

#endif
