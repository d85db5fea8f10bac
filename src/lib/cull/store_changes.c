/* The calls that change a store. store.c has those that read one. */
#include "lib/cull/store_history.h"

/* Makes the chunk present, and returns its region. NULL when out of memory. */
static cb_region *add_chunk(cb_store *store, cb_chunk_pos pos)
{
    cb_region *region = cb_map_get(&store->regions, cb_region_of(pos));
    if (!region) {
        region = cb_alloc_zeroed(cb_store_heap(store), 1, sizeof *region);
        if (!region || !cb_map_put(&store->regions, cb_region_of(pos), region)) {
            cb_free(cb_store_heap(store), region);
            return NULL;
        }
        region->corner = (cb_chunk_pos){pos.x & ~7, pos.y & ~7, pos.z & ~7};
        region->born = cb_history_epoch(store);
    }
    const int slot = cb_region_slot(pos);
    if (!cb_region_bit(region->present, slot)) {
        cb_region_set_bit(region->present, slot, true);
        region->count++;
        store->count++;
    }
    return region;
}

static void fill_slot(cb_store *store, cb_region *region, int slot, void *data, bool drawable,
                      bool stale)
{
    if (region->data[slot] != data)
        cb_history_retire_data(store, region->data[slot]);
    region->data[slot] = data;
    cb_region_set_bit(region->drawable, slot, drawable);
    cb_region_set_bit(region->stale, slot, stale);
}

static void begin_change(cb_store *store, cb_chunk_pos pos, bool hides, const void *data)
{
    if (store->history)
        cb_history_begin_change(store, pos, hides, data);
}

bool cb_store_commit(void *store, cb_chunk_pos pos, void *data, bool drawable)
{
    begin_change(store, pos, true, data);
    cb_region *region = add_chunk(store, pos);
    if (region)
        fill_slot(store, region, cb_region_slot(pos), data, drawable, false);
    else
        cb_store_discard(store, data);
    return region != NULL;
}

bool cb_store_invalidate(void *store, cb_chunk_pos pos, bool still_hides)
{
    const cb_region *old = cb_store_region(store, pos);
    const int slot = cb_region_slot(pos);
    void *data = old && still_hides ? old->data[slot] : NULL;
    begin_change(store, pos, data != NULL, data);
    cb_region *region = add_chunk(store, pos);
    if (region)
        fill_slot(store, region, slot, data, true, true);
    return region != NULL;
}

void cb_store_remove(void *store, cb_chunk_pos pos)
{
    cb_store *self = store;
    const cb_region *old = cb_store_region(self, pos);
    const int slot = cb_region_slot(pos);
    if (!old || !cb_region_bit(old->present, slot))
        return;
    begin_change(self, pos, false, NULL);
    cb_region *region = cb_map_get(&self->regions, cb_region_of(pos));
    fill_slot(store, region, slot, NULL, false, false);
    cb_region_set_bit(region->present, slot, false);
    self->count--;
    if (--region->count == 0)
        cb_free(cb_store_heap(self), cb_map_remove(&self->regions, cb_region_of(pos)));
}

void cb_store_set_distance(void *store, int32_t max_distance)
{
    ((cb_store *)store)->max_distance = max_distance;
}

void cb_store_free(cb_store *store)
{
    cb_history_free(store);
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&store->regions, &cursor));) {
        cb_region *region = entry->value;
        for (int slot = 0; slot < CB_REGION_CHUNKS; slot++)
            cb_store_discard(store, region->data[slot]);
        cb_free(cb_store_heap(store), region);
    }
    cb_map_free(&store->regions);
    store->count = 0;
}
