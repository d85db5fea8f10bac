#include "lib/world/world.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"

cb_world *cb_world_create(void)
{
    cb_world *world = calloc(1, sizeof *world);
    if (world && !cb_blocks_init(&world->blocks)) {
        cb_world_destroy(world);
        return NULL;
    }
    return world;
}

void cb_world_destroy(cb_world *world)
{
    if (!world)
        return;
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&world->chunks, &cursor));)
        cb_chunk_release(entry->value);
    cb_map_free(&world->chunks);
    cb_blocks_free(&world->blocks);
    free(world);
}

cb_world *cb_world_copy(const cb_world *world)
{
    cb_world *copy = calloc(1, sizeof *copy);
    if (!copy || !cb_blocks_copy(&copy->blocks, &world->blocks) ||
        !cb_map_copy(&copy->chunks, &world->chunks)) {
        cb_world_destroy(copy);
        return NULL;
    }
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&copy->chunks, &cursor));)
        cb_chunk_retain(entry->value);
    return copy;
}

bool cb_world_add_block(cb_world *world, const char *name, cb_block_class block_class,
                        cb_block *block, cb_error *error)
{
    return cb_blocks_add(&world->blocks, name, block_class, block, error);
}

bool cb_world_set_overhang(cb_world *world, cb_block block, float overhang, cb_error *error)
{
    if (block == 0 || block >= world->blocks.count)
        return cb_fail(error, CB_ERR_INPUT, "block %d is air, or not in the world's table", block);
    if (!cb_overhang_check(overhang, error))
        return false;
    world->blocks.kinds[block].overhang = overhang;
    return true;
}

bool cb_world_overhang(const cb_world *world, cb_chunk_pos pos, cb_box *bounds)
{
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    const cb_block_kind *kinds = world->blocks.kinds;
    bool in_palette = false, any = false;
    for (unsigned i = 0; chunk && i < chunk->palette_count; i++)
        in_palette |= kinds[chunk->palette[i]].overhang > 0;
    for (int index = 0; in_palette && index < CB_CHUNK_BLOCKS; index++) {
        const float overhang = kinds[cb_chunk_block(chunk, index)].overhang;
        if (overhang > 0)
            cb_bounds_add_block(bounds, &any, pos, index, overhang);
    }
    return any;
}

static bool check_room(const cb_world *world, cb_chunk_pos pos, bool is_new, cb_error *error)
{
    if (!cb_pos_check(pos, error))
        return false;
    if (is_new && world->chunks.count >= CB_MAX_CHUNKS)
        return cb_fail(error, CB_ERR_LIMIT, "the world is past the limit of %d chunks",
                       CB_MAX_CHUNKS);
    return true;
}

bool cb_world_put_chunk(cb_world *world, cb_chunk_pos pos, cb_chunk *chunk, cb_error *error)
{
    if (!chunk || (chunk->palette_count == 1 && chunk->palette[0] == 0 && !chunk->has_entity)) {
        cb_chunk_release(chunk);
        cb_chunk_release(cb_map_remove(&world->chunks, pos));
        return true;
    }
    const cb_chunk *old = cb_world_chunk(world, pos);
    const bool placed = check_room(world, pos, !old, error) &&
                        (cb_map_put(&world->chunks, pos, chunk) || cb_fail_memory(error));
    cb_chunk_release(placed ? old : chunk);
    return placed;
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

bool cb_world_add_entity(cb_world *world, cb_chunk_pos pos, cb_error *error)
{
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    if (chunk && chunk->has_entity)
        return true;
    cb_block blocks[CB_CHUNK_BLOCKS];
    cb_chunk_unpack(chunk, blocks);
    return cb_world_set_chunk(world, pos, blocks, true, error);
}

cb_block cb_world_block_at(const cb_world *world, int32_t x, int32_t y, int32_t z)
{
    const cb_chunk_pos pos = {cb_chunk_of(x), cb_chunk_of(y), cb_chunk_of(z)};
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    return chunk ? cb_chunk_block(chunk, cb_block_index(x, y, z)) : 0;
}

cb_block_class cb_world_class_at(const cb_world *world, int32_t x, int32_t y, int32_t z)
{
    return world->blocks.kinds[cb_world_block_at(world, x, y, z)].block_class;
}

bool cb_world_list(const cb_world *world, cb_pos_list *list, cb_error *error)
{
    if (!CB_RESERVE(list->items, list->capacity, world->chunks.count))
        return cb_fail_memory(error);
    list->count = 0;
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&world->chunks, &cursor));)
        list->items[list->count++] = entry->pos;
    cb_pos_list_sort(list);
    return true;
}

bool cb_world_chunk_bounds(const cb_world *world, cb_chunk_pos *min, cb_chunk_pos *max)
{
    *min = (cb_chunk_pos){INT32_MAX, INT32_MAX, INT32_MAX};
    *max = (cb_chunk_pos){INT32_MIN, INT32_MIN, INT32_MIN};
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&world->chunks, &cursor));) {
        const cb_chunk_pos p = entry->pos;
        *min = (cb_chunk_pos){CB_MIN(min->x, p.x), CB_MIN(min->y, p.y), CB_MIN(min->z, p.z)};
        *max = (cb_chunk_pos){CB_MAX(max->x, p.x), CB_MAX(max->y, p.y), CB_MAX(max->z, p.z)};
    }
    return world->chunks.count > 0;
}

/* The sum of each chunk's hash with its position, so that no order matters and nothing is sorted.
 */
uint64_t cb_world_hash(const cb_world *world)
{
    uint64_t totals[2] = {world->chunks.count, 0};
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&world->chunks, &cursor));) {
        const cb_chunk *chunk = entry->value;
        const int32_t where[3] = {entry->pos.x, entry->pos.y, entry->pos.z};
        totals[1] += cb_content_hash(where, sizeof where, chunk->hash);
    }
    return cb_content_hash(totals, sizeof totals, 0);
}
