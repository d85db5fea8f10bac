/* Where built-in cullers keep their chunks: regions of 8x8x8, each with masks for bulk tests. */
#ifndef CB_CULL_STORE_H
#define CB_CULL_STORE_H

#include "base/frustum.h"
#include "base/regions.h"

typedef struct cb_region {
    cb_chunk_pos corner; /* its lowest chunk */
    uint32_t count;
    size_t born; /* the epoch in which it was made; see store_history.h */
    uint64_t present[8];
    uint64_t drawable[8]; /* has a visible face or an entity, or is stale */
    uint64_t stale[8];    /* invalidated and not yet committed */
    /* From the store's heap. May be NULL, and is for a stale chunk that no longer hides anything.
     */
    void *data[CB_REGION_CHUNKS];
} cb_region;

/* Row y * 16 + z of the opaque blocks of a committed chunk with this data, which may be NULL. */
typedef unsigned cb_opaque_row(const void *data, int row);

typedef struct cb_store_history cb_store_history;

/* All zeroes is an empty store that uses malloc. */
typedef struct cb_store {
    cb_map regions; /* by corner / 8 */
    size_t count;
    int32_t max_distance; /* that new views must serve */
    /* Frees a chunk's data, which is not NULL. By default, cb_free does. */
    void (*free_data)(cb_heap *heap, void *data);
    cb_store_history *history; /* NULL unless views carry answers from frame to frame */
} cb_store;

/* A built-in culler's setup->host is its scene's heap. */
static inline cb_store cb_store_for(const cb_culler_setup *setup)
{
    return (cb_store){.regions = {.heap = setup->host}, .max_distance = setup->max_distance};
}

static inline cb_heap *cb_store_heap(const cb_store *store)
{
    return store->regions.heap;
}

/* The table's functions of the same names, for a culler whose state starts with its cb_store. */
void cb_store_discard(const void *store, void *data);
bool cb_store_commit(void *store, cb_chunk_pos pos, void *data, bool drawable);
bool cb_store_invalidate(void *store, cb_chunk_pos pos, bool still_hides);
void cb_store_remove(void *store, cb_chunk_pos pos);
void cb_store_set_distance(void *store, int32_t max_distance);
void cb_store_free(cb_store *store);

/* The region that holds a chunk, or NULL. */
static inline const cb_region *cb_store_region(const cb_store *store, cb_chunk_pos pos)
{
    return cb_map_get(&store->regions, cb_region_of(pos));
}

static inline cb_chunk_pos cb_region_pos(const cb_region *region, int slot)
{
    return cb_slot_pos(region->corner, slot);
}

/* Whether the chunk's data, even if NULL, says which of its blocks hide things. */
static inline bool cb_region_hides(const cb_region *region, int slot)
{
    return region->data[slot] ||
           (cb_region_bit(region->present, slot) && !cb_region_bit(region->stale, slot));
}

static inline cb_region_walk cb_store_walk(const cb_store *store, const cb_camera *camera)
{
    return cb_regions_in_range(&store->regions, camera);
}

/* Whether any block from min to max, counted from the lowest block of chunk `origin`, may be
 * opaque. A ray that starts in rock sees out of it, so cullers ask this of cb_camera_near_blocks. A
 * stale chunk may hold rock anywhere, and a box too large to be worth reading is taken to. */
bool cb_store_may_hold_rock(const cb_store *store, cb_chunk_pos origin, const int32_t min[3],
                            const int32_t max[3], cb_opaque_row *opaque_row);

/* Appends every drawable chunk that is in range and passes the frustum. */
void cb_store_keep_candidates(const cb_store *store, const cb_camera *camera,
                              cb_cull_result *result);
/* The same, with a frustum in place of the camera's own. */
void cb_store_keep_in_frustum(const cb_store *store, const cb_camera *camera,
                              const cb_frustum *frustum, cb_cull_result *result);

#endif
