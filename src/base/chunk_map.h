/* A hash map from chunk coordinates to pointers that are not NULL. All zeroes is an empty map. */
#ifndef CB_BASE_CHUNK_MAP_H
#define CB_BASE_CHUNK_MAP_H

#include "base/heap.h"
#include "base/pos.h"

typedef struct cb_map_entry {
    cb_chunk_pos pos;
    void *value; /* NULL in a free slot */
} cb_map_entry;

typedef struct cb_map {
    cb_map_entry *slots;
    size_t capacity, count;
    cb_heap *heap; /* NULL for malloc */
} cb_map;

/* NULL if absent. */
void *cb_map_get(const cb_map *map, cb_chunk_pos pos);
/* Adds or replaces. False when out of memory, which replacing never is. */
bool cb_map_put(cb_map *map, cb_chunk_pos pos, void *value);
/* The position's value, after adding one of `size` zeroed bytes from the map's heap if it had none.
 * NULL when out of memory. */
void *cb_map_get_or_add(cb_map *map, cb_chunk_pos pos, size_t size);
/* Makes room for `count` entries in all, so that adding them allocates nothing. */
bool cb_map_reserve(cb_map *map, size_t count);
/* Returns what was there, or NULL. */
void *cb_map_remove(cb_map *map, cb_chunk_pos pos);
/* The entry after this one, in no useful order, or the first after NULL. NULL at the end. The map
 * must not gain or lose entries meanwhile. */
const cb_map_entry *cb_map_next(const cb_map *map, const cb_map_entry *entry);
/* Both leave the values alone. */
bool cb_map_copy(cb_map *copy, const cb_map *map);
void cb_map_free(cb_map *map);
/* Frees the values too, which came from the map's heap. */
void cb_map_free_all(cb_map *map);

#endif
