#include "base/world/world.h"

#include "base/array.h"
#include "base/error.h"

bool cb_world_overhang(const cb_world *world, cb_chunk_pos pos, cb_box *bounds)
{
    if (cb_node_level(pos) > 0)
        return false; /* A cell is far larger than any model. */
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    const cb_block_kind *kinds = world->blocks.kinds;
    bool in_palette = false, any = chunk && chunk->models;
    for (int axis = 0; any && axis < 3; axis++) {
        const double corner = cb_chunk_box(pos).min[axis];
        bounds->min[axis] = corner + chunk->models->min[axis];
        bounds->max[axis] = corner + chunk->models->max[axis];
    }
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
    world->top_level = CB_MAX(world->top_level, placed ? cb_node_level(pos) : 0);
    cb_chunk_release(placed ? old : chunk);
    return placed;
}

bool cb_world_list(const cb_world *world, cb_pos_list *list, cb_error *error)
{
    if (!CB_RESERVE(list->items, list->capacity, world->chunks.count))
        return cb_fail_memory(error);
    list->count = 0;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));)
        list->items[list->count++] = entry->pos;
    cb_pos_list_sort(list);
    return true;
}
