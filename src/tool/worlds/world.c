#include "tool/worlds/world.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/array.h"
#include "base/error.h"
#include "base/node.h"
#include "tool/system/memory.h"
#include "tool/worlds/column_set.h"

/* ---- Names ---- */

bool cb_name_is_empty_space(const char *name)
{
    static const char PREFIX[] = "minecraft:";
    if (strcmp(name, "ignore") == 0)
        return true;
    if (strncmp(name, PREFIX, sizeof PREFIX - 1) == 0)
        name += sizeof PREFIX - 1;
    return strcmp(name, "air") == 0 || strcmp(name, "cave_air") == 0 ||
           strcmp(name, "void_air") == 0;
}

const char *cb_class_name(cb_block_class block_class)
{
    static const char *const NAMES[] = {"air", "opaque", "clear"};
    return NAMES[block_class];
}

bool cb_world_name_block(cb_world *world, const char *name, cb_block_class block_class,
                         cb_block *block, cb_error *error)
{
    if (!cb_name_is_empty_space(name))
        return cb_world_add_block(world, name, block_class, block, error);
    *block = 0;
    char **shown = &world->blocks.kinds[0].name;
    if (strcmp(name, "minecraft:air") != 0 || strcmp(name, *shown) == 0)
        return true;
    free(*shown);
    *shown = cb_new_copy(name);
    return true;
}

bool cb_blocks_find(const cb_block_table *table, const char *name, cb_block *block)
{
    *block = cb_blocks_look_up(table, name, NULL);
    return *block || cb_name_is_empty_space(name);
}

/* ---- Contents ---- */

cb_world *cb_world_copy(const cb_world *world)
{
    cb_world *copy = cb_new(1, sizeof *copy);
    for (size_t i = 0; i < world->blocks.count; i++) {
        const cb_block_kind *kind = &world->blocks.kinds[i];
        cb_need(cb_blocks_append(&copy->blocks, kind->name, kind->block_class));
        copy->blocks.kinds[i].overhang = kind->overhang;
    }
    cb_need(cb_map_copy(&copy->chunks, &world->chunks));
    copy->top_level = world->top_level;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&copy->chunks, entry));)
        cb_chunk_retain(entry->value);
    return copy;
}

bool cb_world_add_entity(cb_world *world, cb_chunk_pos pos, cb_error *error)
{
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    if (chunk && chunk->has_entity)
        return true;
    cb_block blocks[CB_CHUNK_BLOCKS];
    cb_chunk_unpack(chunk, blocks);
    cb_chunk *marked = cb_chunk_with_models(cb_chunk_create(&world->blocks, blocks, true),
                                            chunk ? chunk->models : NULL);
    return marked ? cb_world_put_chunk(world, pos, marked, error) : cb_fail_memory(error);
}

cb_block cb_world_cell_at(const cb_world *world, int level, const int32_t at[3])
{
    const cb_chunk *chunk = cb_world_chunk(
        world, cb_node(level, cb_chunk_of(at[0]), cb_chunk_of(at[1]), cb_chunk_of(at[2])));
    return chunk ? cb_chunk_block(chunk, cb_block_index(at[0], at[1], at[2])) : 0;
}

cb_block cb_world_block_at(const cb_world *world, int32_t x, int32_t y, int32_t z)
{
    return cb_world_cell_at(world, 0, (int32_t[]){x, y, z});
}

cb_block_class cb_world_class_at(const cb_world *world, int32_t x, int32_t y, int32_t z)
{
    return world->blocks.kinds[cb_world_block_at(world, x, y, z)].block_class;
}

bool cb_world_chunk_bounds(const cb_world *world, cb_chunk_pos *min, cb_chunk_pos *max)
{
    if (world->land) {
        const int32_t *first = world->land->bounds.min, *end = world->land->bounds.max;
        *min = (cb_chunk_pos){cb_chunk_of(first[0]), cb_chunk_of(first[1]), cb_chunk_of(first[2])};
        *max = (cb_chunk_pos){cb_chunk_of(end[0] - 1), cb_chunk_of(end[1] - 1),
                              cb_chunk_of(end[2] - 1)};
        return true;
    }
    *min = (cb_chunk_pos){INT32_MAX, INT32_MAX, INT32_MAX};
    *max = (cb_chunk_pos){INT32_MIN, INT32_MIN, INT32_MIN};
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        const cb_chunk_pos p = cb_node_chunk(entry->pos);
        const int32_t more = (1 << cb_node_level(entry->pos)) - 1;
        *min = (cb_chunk_pos){CB_MIN(min->x, p.x), CB_MIN(min->y, p.y), CB_MIN(min->z, p.z)};
        *max = (cb_chunk_pos){CB_MAX(max->x, p.x + more), CB_MAX(max->y, p.y + more),
                              CB_MAX(max->z, p.z + more)};
    }
    return world->chunks.count > 0;
}

/* ---- Hashes ---- */

uint64_t cb_kind_hash(const cb_block_kind *kind)
{
    return XXH3_64bits_withSeed(kind->name, strlen(kind->name), kind->block_class);
}

uint64_t cb_chunk_hash(const cb_block_table *table, const cb_chunk *chunk)
{
    uint64_t hash = __atomic_load_n(&chunk->memo, __ATOMIC_RELAXED);
    if (hash)
        return hash;
    uint64_t kinds[CB_CHUNK_BLOCKS];
    for (unsigned i = 0; i < chunk->palette_count; i++)
        kinds[i] = chunk->palette[i] ? cb_kind_hash(&table->kinds[chunk->palette[i]]) : 0;
    const uint64_t seed =
        XXH3_64bits_withSeed(kinds, chunk->palette_count * sizeof *kinds, chunk->has_entity);
    hash = XXH3_64bits_withSeed(chunk->indices, chunk->index_bits * CB_CHUNK_BLOCKS / 8, seed);
    if (chunk->models)
        hash = XXH3_64bits_withSeed(chunk->models, sizeof *chunk->models, hash);
    __atomic_store_n((uint64_t *)&chunk->memo, hash, __ATOMIC_RELAXED);
    return hash;
}

/* The sum of each chunk's hash with its position, so that no order matters and nothing is sorted.
 */
uint64_t cb_world_part_hash(const cb_world *world, const cb_column_set *columns)
{
    const cb_land *land = world->land;
    if (land)
        return XXH3_64bits(land, offsetof(cb_land, heights) +
                                     sizeof *land->heights * land->counts[0] * land->counts[1]);
    uint64_t count = 0, sum = 0;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        const int32_t where[3] = {entry->pos.x, entry->pos.y, entry->pos.z};
        if (columns && !cb_column_set_has(columns, entry->pos.x, entry->pos.z))
            continue;
        count++;
        sum +=
            XXH3_64bits_withSeed(where, sizeof where, cb_chunk_hash(&world->blocks, entry->value));
    }
    const uint64_t totals[2] = {count, sum};
    return XXH3_64bits(totals, sizeof totals);
}
