/* The bounds of each chunk's models that stick out of their blocks. Cullers know only of blocks, so
 * views and shadows test these boxes after them: many at once, and one by one only where some of
 * them may show. */
#ifndef CB_SCENE_OVERHANGS_H
#define CB_SCENE_OVERHANGS_H

#include "base/chunk_map.h"
#include "base/frustum.h"

/* All zeroes, but for the heaps of the maps, is an empty set. */
typedef struct cb_overhangs {
    cb_map boxes;      /* of cb_box, by chunk */
    cb_map cluster_at; /* by cb_region_of */
    struct cb_overhang_cluster **clusters;
    size_t cluster_capacity;
    uint64_t changes;
    uint64_t levels; /* bit y % 64 is set for each chunk that has been added */
} cb_overhangs;

/* The chunk must have none yet. False when out of memory; then remove the chunk. */
bool cb_overhangs_add(cb_overhangs *self, cb_chunk_pos pos, const cb_box *box);
void cb_overhangs_remove(cb_overhangs *self, cb_chunk_pos pos);
void cb_overhangs_free(cb_overhangs *self);

/* What one view or shadow has found out about them. All zeroes is nothing. */
typedef struct cb_overhang_notes {
    struct cb_overhang_note *clusters;
    size_t capacity;
    uint64_t round; /* raise it to forget what the searches so far have found */
} cb_overhang_notes;

/* False when out of memory. */
bool cb_overhang_notes_fit(cb_overhang_notes *notes, const cb_overhangs *self);

typedef struct cb_overhang_search {
    const cb_camera *camera; /* for its range */
    const cb_volume *volume; /* outside which no model matters */
    /* False only if nothing in the box matters. The notes remember the answers. */
    bool (*may_matter)(const void *context, const cb_box *box);
    const void *context;
} cb_overhang_search;

/* Appends the chunks in range whose models may matter, unless the result has them already. Every
 * chunk of the result that has such models gets a floor of 0. */
void cb_overhangs_keep(const cb_overhangs *self, cb_overhang_notes *notes,
                       const cb_overhang_search *search, cb_cull_result *result);

#endif
