/* The cube of chunks around the eye, what enters or leaves it, and what it meets along a path. */
#ifndef CB_PLAN_RANGE_H
#define CB_PLAN_RANGE_H

#include "base/chunk_map.h"
#include "tool/plan/settings.h"

/* Half-open, so all zeroes is an empty range. */
typedef struct cb_range {
    cb_chunk_pos min, max;
} cb_range;

cb_range cb_range_of(const cb_camera *camera);
/* `lens` gives the distance unless the frame has its own. */
cb_range cb_range_of_frame(const cb_frame *frame, const cb_lens *lens);

/* How many chunks are in both. */
size_t cb_range_overlap(const cb_range *a, const cb_range *b);

static inline bool cb_range_has(const cb_range *range, cb_chunk_pos pos)
{
    return pos.x >= range->min.x && pos.x < range->max.x && pos.y >= range->min.y &&
           pos.y < range->max.y && pos.z >= range->min.z && pos.z < range->max.z;
}

/* Replaces the list's contents with the map's positions that are in one range and not in the
 * other. It searches the map or the difference, whichever is smaller. */
void cb_range_difference(const cb_map *map, const cb_range *in, const cb_range *not_in,
                         cb_pos_list *list);

/* Fills an empty list with the world's chunks that are in range in any of the frames, sorted. A
 * culler need not hold the rest of a large world. */
void cb_reach_list(const cb_world *world, const cb_path *path, const cb_lens *lens,
                   cb_frame_range frames, cb_pos_list *list);

#endif
