/* Which chunks the grid has kept so far. The bits are kept by region, so memory follows the scene
 * and not the range. */
#ifndef CB_CULL_BEAM_MARKS_H
#define CB_CULL_BEAM_MARKS_H

#include "lib/cull/store.h"

typedef struct cb_beam_region_marks {
    uint64_t kept[8]; /* a mask like a cb_region's */
    cb_chunk_pos key; /* cb_region_of its chunks */
    uint32_t place;   /* in the index */
} cb_beam_region_marks;

typedef struct cb_beam_marks {
    cb_beam_region_marks *regions;
    uint32_t count, capacity;
    uint32_t *index; /* a hash table with 2 * capacity places: 0, or one more than a region's */
    cb_beam_region_marks *recent[8]; /* the last found, by the low bit of each coordinate */
} cb_beam_marks;

/* Makes room for this many regions, and clears the marks if it has to grow. False when out of
 * memory. */
bool cb_beam_marks_fit(cb_beam_marks *marks, cb_heap *heap, size_t regions);
void cb_beam_marks_free(cb_beam_marks *marks, cb_heap *heap);
void cb_beam_marks_clear(cb_beam_marks *marks);

cb_beam_region_marks *cb_beam_marks_find(cb_beam_marks *marks, cb_chunk_pos key);

/* The marks of the region that holds a chunk, which must be one of the scene's regions. */
static inline cb_beam_region_marks *cb_beam_marks_at(cb_beam_marks *marks, cb_chunk_pos pos)
{
    const cb_chunk_pos key = cb_region_of(pos);
    cb_beam_region_marks **recent =
        &marks->recent[(key.x & 1) | (key.y & 1) << 1 | (key.z & 1) << 2];
    if (!*recent || !cb_pos_equal((*recent)->key, key))
        *recent = cb_beam_marks_find(marks, key);
    return *recent;
}

#endif
