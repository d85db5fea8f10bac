/* What a store keeps for views that carry an answer from frame to frame: a log of recent changes,
 * and old versions of itself for jobs to read.
 *
 * A job reads a copy of the cb_store struct, made when it was pinned. While any job is pinned, the
 * writer copies the map and each region before it first changes them, and puts off freeing what it
 * replaces. So a job sees one version throughout, and the writer does not wait for it. */
#ifndef CB_CULL_STORE_HISTORY_H
#define CB_CULL_STORE_HISTORY_H

#include "lib/cull/store.h"

#define CB_LOGGED_CHANGES 256

typedef struct cb_change {
    cb_chunk_pos pos;
    bool opened, closed; /* some block ceased to be opaque; some block became so */
} cb_change;

typedef enum cb_pin_state {
    CB_PIN_FREE,
    CB_PIN_WAITING, /* handed to the engine, and not yet run */
    CB_PIN_RUNNING,
    CB_PIN_DONE,
    CB_PIN_CANCELLED, /* before it ran; running it only frees the pin */
} cb_pin_state;

/* One job's hold on a version of the store. */
typedef struct cb_pin {
    struct cb_pin *next;
    atomic_size_t state; /* a cb_pin_state */
    size_t epoch;
} cb_pin;

typedef struct cb_retired {
    void *block;
    enum cb_retired_kind { CB_RETIRED_BLOCK, CB_RETIRED_EXACT, CB_RETIRED_DATA } kind;
    size_t size;
    size_t epoch; /* the first in which it was no longer part of the store */
} cb_retired;

struct cb_store_history {
    cb_opaque_row *opaque_row;
    uint64_t change_count;
    cb_change changes[CB_LOGGED_CHANGES]; /* change n is at n % CB_LOGGED_CHANGES */

    cb_pin *pins;
    /* The epoch rises at the first change after a job is pinned. A block that was made in a pin's
     * epoch or before it may be in that job's version. */
    size_t epoch, map_born;
    size_t pinned_epoch; /* during a change, the newest pin's; 0 if there is none */
    cb_retired *retired; /* oldest first */
    size_t retired_count, retired_capacity;
};

/* False when out of memory. cb_store_free ends it. */
bool cb_history_start(cb_store *store, cb_opaque_row *opaque_row);

/* ---- For the writer ---- */

/* These make what a culler keeps beside its store safe to change, after the store's own change. The
 * first gives `block`, which is from cb_alloc and was last owned in epoch `born`, or else a copy to
 * put in its place. Either may then be changed or freed. None fails or needs a history. */
void *cb_history_own(cb_store *store, void *block, size_t size, size_t born);
/* For a block from cb_alloc_exact. The copy is aligned to 64 bytes. */
void *cb_history_own_exact(cb_store *store, void *block, size_t size, size_t born);
void cb_history_own_map(cb_store *store, cb_map *map, size_t *born);

/* What to record as `born` for a block that has just been made or owned. */
static inline size_t cb_history_epoch(const cb_store *store)
{
    return store->history ? store->history->epoch : 0;
}

/* Like creating and destroying a view, these two change the scene. */
void cb_history_add_pin(cb_store_history *history, cb_pin *pin);
void cb_history_remove_pin(cb_store_history *history, cb_pin *pin);

/* ---- For a view and its job ---- */

/* Moves the pin on, unless another thread has moved it from `from` first. */
bool cb_pin_move(cb_pin *pin, cb_pin_state from, cb_pin_state to);

#endif
