/* Every change to a store, and the old versions that jobs still read. store.c only reads one. */
#include "lib/cull/store_history.h"

#include <assert.h>
#include <string.h>

#include "base/array.h"

/* A job that the engine never runs would hold old versions for ever. Past this many blocks, those
 * that have not started are cancelled. */
#define MOST_RETIRED 4096

bool cb_history_start(cb_store *store, cb_opaque_row *opaque_row)
{
    store->history = cb_alloc_zeroed(cb_store_heap(store), 1, sizeof *store->history);
    if (store->history) {
        store->history->opaque_row = opaque_row;
        store->history->epoch = 1;
    }
    return store->history != NULL;
}

void cb_history_add_pin(cb_store_history *history, cb_pin *pin)
{
    atomic_init(&pin->state, CB_PIN_FREE);
    pin->next = history->pins;
    history->pins = pin;
}

void cb_history_remove_pin(cb_store_history *history, cb_pin *pin)
{
    assert(atomic_load(&pin->state) != CB_PIN_RUNNING);
    cb_pin **link = &history->pins;
    while (*link != pin)
        link = &(*link)->next;
    *link = pin->next;
}

bool cb_pin_move(cb_pin *pin, cb_pin_state from, cb_pin_state to)
{
    size_t found = from;
    while (found == (size_t)from)
        if (atomic_compare_exchange_weak(&pin->state, &found, (size_t)to))
            return true;
    return false;
}

/* ---- Old versions ---- */

static void release(const cb_store *store, cb_retired gone)
{
    if (gone.kind == CB_RETIRED_DATA)
        cb_store_discard(store, gone.block);
    else if (gone.kind == CB_RETIRED_EXACT)
        cb_free_exact(cb_store_heap(store), gone.block, gone.size);
    else
        cb_free(cb_store_heap(store), gone.block);
}

/* Frees what no job can read any more. Returns the newest pinned epoch, or 0 if there is none. */
static size_t free_retired(cb_store *store)
{
    cb_store_history *history = store->history;
    size_t oldest = SIZE_MAX, newest = 0;
    for (cb_pin *pin = history->pins; pin; pin = pin->next) {
        const size_t state = atomic_load(&pin->state);
        if (state == CB_PIN_WAITING || state == CB_PIN_RUNNING) {
            oldest = CB_MIN(oldest, pin->epoch);
            newest = CB_MAX(newest, pin->epoch);
        }
    }
    size_t freed = 0;
    while (freed < history->retired_count && history->retired[freed].epoch <= oldest)
        release(store, history->retired[freed++]);
    history->retired_count -= freed;
    if (freed > 0)
        memmove(history->retired, history->retired + freed,
                history->retired_count * sizeof(cb_retired));
    return newest;
}

static void cancel_waiting_jobs(cb_store_history *history)
{
    for (cb_pin *pin = history->pins; pin; pin = pin->next)
        cb_pin_move(pin, CB_PIN_WAITING, CB_PIN_CANCELLED);
}

/* Cancels the jobs that have not started, and waits for the others. A removal may not fail, so this
 * is what it does when there is no memory for a copy. */
static void outlast_jobs(cb_store *store)
{
    cancel_waiting_jobs(store->history);
    while (store->history->pinned_epoch > 0)
        store->history->pinned_epoch = free_retired(store);
}

static bool is_shared(const cb_store *store, size_t born)
{
    return store->history && store->history->pinned_epoch > 0 &&
           born <= store->history->pinned_epoch;
}

/* False if there was no room, in which case no job is left and the block is still the caller's. */
static bool retire(cb_store *store, cb_retired old)
{
    cb_store_history *history = store->history;
    if (!CB_HEAP_RESERVE(cb_store_heap(store), history->retired, history->retired_capacity,
                         history->retired_count + 1)) {
        outlast_jobs(store);
        return false;
    }
    old.epoch = history->epoch;
    history->retired[history->retired_count++] = old;
    return true;
}

static void *own(cb_store *store, cb_retired old, size_t born)
{
    if (!old.block || !is_shared(store, born))
        return old.block;
    cb_heap *heap = cb_store_heap(store);
    cb_retired copy = old;
    copy.block = old.kind == CB_RETIRED_EXACT ? cb_alloc_exact(heap, old.size, 64)
                                              : cb_alloc(heap, old.size);
    if (copy.block && retire(store, old))
        return memcpy(copy.block, old.block, old.size);
    release(store, copy);
    outlast_jobs(store);
    return old.block;
}

void *cb_history_own(cb_store *store, void *block, size_t size, size_t born)
{
    return own(store, (cb_retired){.block = block, .kind = CB_RETIRED_BLOCK, .size = size}, born);
}

void *cb_history_own_exact(cb_store *store, void *block, size_t size, size_t born)
{
    return own(store, (cb_retired){.block = block, .kind = CB_RETIRED_EXACT, .size = size}, born);
}

void cb_history_own_map(cb_store *store, cb_map *map, size_t *born)
{
    map->slots = cb_history_own(store, map->slots, map->capacity * sizeof *map->slots, *born);
    *born = cb_history_epoch(store);
}

/* Frees the data that a chunk had before the change, as soon as no job can read it. */
static void retire_data(cb_store *store, void *data)
{
    if (!data || !is_shared(store, 0) ||
        !retire(store, (cb_retired){.block = data, .kind = CB_RETIRED_DATA}))
        cb_store_discard(store, data);
}

/* ---- A change ---- */

static void log_change(cb_store *store, cb_chunk_pos pos, bool hides, const void *data)
{
    cb_store_history *history = store->history;
    const cb_region *region = cb_store_region(store, pos);
    const int slot = cb_region_slot(pos);
    const bool hid = region && cb_region_hides(region, slot);
    unsigned opened = 0, closed = 0;
    for (int row = 0; (hid || hides) && row < CB_CHUNK_ROWS; row++) {
        const unsigned before = hid ? history->opaque_row(region->data[slot], row) : 0;
        const unsigned after = hides ? history->opaque_row(data, row) : 0;
        opened |= before & ~after;
        closed |= after & ~before;
    }
    history->changes[history->change_count++ % CB_LOGGED_CHANGES] =
        (cb_change){pos, opened, closed};
}

/* Logs a change, and makes the map and the chunk's region safe to change. The chunk is about to get
 * `data`, or to hide nothing if `hides` is false. */
static void begin_change(cb_store *store, cb_chunk_pos pos, bool hides, const void *data)
{
    cb_store_history *history = store->history;
    if (!history)
        return;
    log_change(store, pos, hides, data);
    if (history->retired_count > MOST_RETIRED)
        cancel_waiting_jobs(history);
    history->pinned_epoch = free_retired(store);
    history->epoch = CB_MAX(history->epoch, history->pinned_epoch + 1);

    cb_history_own_map(store, &store->regions, &history->map_born);
    cb_region *region = cb_map_get(&store->regions, cb_region_of(pos));
    if (region) {
        region = cb_history_own(store, region, sizeof *region, region->born);
        region->born = history->epoch;
        cb_map_put(&store->regions, cb_region_of(pos), region); /* replacing cannot fail */
    }
}

/* ---- The store's own changes ---- */

/* Makes the chunk present, and returns its region. NULL when out of memory. */
static cb_region *add_chunk(cb_store *store, cb_chunk_pos pos)
{
    cb_region *region = cb_map_get_or_add(&store->regions, cb_region_of(pos), sizeof *region);
    if (!region)
        return NULL;
    if (region->count == 0) {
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
        retire_data(store, region->data[slot]);
    region->data[slot] = data;
    cb_region_set_bit(region->drawable, slot, drawable);
    cb_region_set_bit(region->stale, slot, stale);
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
    if (store->history) {
        assert(!store->history->pins);
        free_retired(store);
        cb_free(cb_store_heap(store), store->history->retired);
        cb_free(cb_store_heap(store), store->history);
        store->history = NULL;
    }
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&store->regions, entry));) {
        cb_region *region = entry->value;
        for (int slot = 0; slot < CB_REGION_CHUNKS; slot++)
            cb_store_discard(store, region->data[slot]);
        cb_free(cb_store_heap(store), region);
    }
    cb_map_free(&store->regions);
    store->count = 0;
}
