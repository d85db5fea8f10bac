#include "base/chunk_map.h"

#include <string.h>

/* Linear probing in a power-of-two table that is at most half full. Nothing here writes a
 * map's heap, which threads that prepare chunks read while another changes the map. */

static size_t home_of(const cb_map *map, cb_chunk_pos pos)
{
    uint64_t mixed = (uint32_t)pos.x * 0x9e3779b97f4a7c15U + (uint32_t)pos.y * 0xc2b2ae3d27d4eb4fU +
                     (uint32_t)pos.z * 0x165667b19e3779f9U;
    mixed = (mixed ^ (mixed >> 29)) * 0xbf58476d1ce4e5b9U;
    return (size_t)(mixed >> 32) & (map->capacity - 1);
}

/* The position's slot, or the free one where it would go. */
static cb_map_entry *probe(const cb_map *map, cb_chunk_pos pos)
{
    size_t at = home_of(map, pos);
    while (map->slots[at].value && !cb_pos_equal(map->slots[at].pos, pos))
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

void *cb_map_get(const cb_map *map, cb_chunk_pos pos)
{
    return map->count ? probe(map, pos)->value : NULL;
}

bool cb_map_reserve(cb_map *map, size_t count)
{
    if (count <= map->capacity / 2)
        return true;
    size_t capacity = 16;
    while (count > capacity / 2)
        capacity *= 2;
    cb_map grown = {.capacity = capacity, .count = map->count, .heap = map->heap};
    grown.slots = cb_alloc_zeroed(map->heap, grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *probe(&grown, map->slots[i].pos) = map->slots[i];
    cb_free(map->heap, map->slots);
    map->slots = grown.slots;
    map->capacity = grown.capacity;
    return true;
}

bool cb_map_put(cb_map *map, cb_chunk_pos pos, void *value)
{
    if (map->count >= map->capacity / 2 && !cb_map_get(map, pos) &&
        !cb_map_reserve(map, map->count + 1))
        return false;
    cb_map_entry *slot = probe(map, pos);
    map->count += !slot->value;
    *slot = (cb_map_entry){pos, value};
    return true;
}

void *cb_map_get_or_add(cb_map *map, cb_chunk_pos pos, size_t size)
{
    void *value = cb_map_get(map, pos);
    if (value)
        return value;
    value = cb_alloc_zeroed(map->heap, 1, size);
    if (value && cb_map_put(map, pos, value))
        return value;
    cb_free(map->heap, value);
    return NULL;
}

void *cb_map_remove(cb_map *map, cb_chunk_pos pos)
{
    if (!map->count)
        return NULL;
    size_t hole = (size_t)(probe(map, pos) - map->slots);
    void *value = map->slots[hole].value;
    if (!value)
        return NULL;
    /* Pull back each later entry of the run that the hole would cut off from its home. */
    const size_t mask = map->capacity - 1;
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].pos)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
    return value;
}

const cb_map_entry *cb_map_next(const cb_map *map, const cb_map_entry *entry)
{
    for (size_t i = entry ? (size_t)(entry - map->slots) + 1 : 0; i < map->capacity; i++)
        if (map->slots[i].value)
            return &map->slots[i];
    return NULL;
}

bool cb_map_copy(cb_map *copy, const cb_map *map)
{
    *copy = (cb_map){.heap = map->heap};
    if (!map->capacity)
        return true;
    cb_map_entry *slots = cb_alloc(map->heap, map->capacity * sizeof *slots);
    if (!slots)
        return false;
    memcpy(slots, map->slots, map->capacity * sizeof *slots);
    *copy = (cb_map){slots, map->capacity, map->count, map->heap};
    return true;
}

void cb_map_free_all(cb_map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        cb_free(map->heap, map->slots[i].value);
    cb_map_free(map);
}

void cb_map_free(cb_map *map)
{
    cb_free(map->heap, map->slots);
    map->slots = NULL;
    map->capacity = map->count = 0;
}
