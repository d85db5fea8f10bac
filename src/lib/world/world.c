/* The public calls of a cb_world. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/world/world.h"

cb_world *cb_world_create(void)
{
    cb_world *world = calloc(1, sizeof *world);
    if (world && !cb_blocks_append(&world->blocks, "air", CB_AIR)) {
        cb_world_destroy(world);
        return NULL;
    }
    return world;
}

void cb_world_destroy(cb_world *world)
{
    if (!world)
        return;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));)
        cb_chunk_release(entry->value);
    cb_map_free(&world->chunks);
    cb_blocks_free(&world->blocks);
    free(world->land);
    free(world);
}

bool cb_world_add_block(cb_world *world, const char *name, cb_block_class block_class,
                        cb_block *block, cb_error *error)
{
    cb_block_table *table = &world->blocks;
    *block = 0;
    const size_t length = strlen(name);
    if (length == 0 || length > CB_MAX_BLOCK_NAME)
        return cb_fail(error, length ? CB_ERR_LIMIT : CB_ERR_INPUT,
                       "a block name has %zu bytes; expected 1 to %d", length, CB_MAX_BLOCK_NAME);
    if ((unsigned)block_class > CB_CLEAR)
        return cb_fail(error, CB_ERR_INPUT, "block '%s' has the unknown class %u", name,
                       (unsigned)block_class);
    *block = cb_blocks_look_up(table, name, &block_class);
    if (*block || (block_class == CB_AIR && strcmp(name, "air") == 0))
        return true;
    if (table->count >= CB_MAX_BLOCK_KINDS)
        return cb_fail(error, CB_ERR_LIMIT, "the limit is %d kinds of block", CB_MAX_BLOCK_KINDS);
    if (!cb_blocks_append(table, name, block_class))
        return cb_fail_memory(error);
    *block = (cb_block)(table->count - 1);
    return true;
}

static bool check_block(const cb_world *world, cb_block block, cb_error *error)
{
    return (block > 0 && block < world->blocks.count) ||
           cb_fail(error, CB_ERR_INPUT, "block %d is air, or not in the world's table", block);
}

bool cb_world_set_overhang(cb_world *world, cb_block block, float overhang, cb_error *error)
{
    if (!check_block(world, block, error) || !cb_overhang_check(overhang, error))
        return false;
    world->blocks.kinds[block].overhang = overhang;
    return true;
}

bool cb_world_set_seamless(cb_world *world, cb_block block, bool seamless, cb_error *error)
{
    if (!check_block(world, block, error))
        return false;
    world->blocks.kinds[block].seamless = seamless;
    return true;
}

bool cb_world_set_chunk(cb_world *world, cb_chunk_pos pos, const cb_block *blocks, bool has_entity,
                        cb_error *error)
{
    cb_block greatest = 0;
    for (int i = 0; blocks && i < CB_CHUNK_BLOCKS; i++)
        greatest = CB_MAX(greatest, blocks[i]);
    if (greatest >= world->blocks.count)
        return cb_fail(error, CB_ERR_INPUT,
                       "chunk %" PRId32 ",%" PRId32 ",%" PRId32
                       " holds block %d, but the world's table ends at %zu",
                       pos.x, pos.y, pos.z, greatest, world->blocks.count - 1);
    cb_chunk *chunk = blocks ? cb_chunk_create(&world->blocks, blocks, has_entity)
                             : cb_chunk_create_uniform(&world->blocks, 0, has_entity);
    return chunk ? cb_world_put_chunk(world, pos, chunk, error) : cb_fail_memory(error);
}
