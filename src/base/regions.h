/* Regions of 8x8x8 chunks, and the walk through those of a map that reach into a camera's range. */
#ifndef CB_BASE_REGIONS_H
#define CB_BASE_REGIONS_H

#include "base/chunk_map.h"

#define CB_REGION_CHUNKS 512

/* A chunk's bit in a region's mask is slot % 64 of word slot / 64. */
static inline int cb_region_slot(cb_chunk_pos pos)
{
    return (pos.y & 7) << 6 | (pos.z & 7) << 3 | (pos.x & 7);
}

static inline cb_chunk_pos cb_slot_pos(cb_chunk_pos corner, int slot)
{
    return (cb_chunk_pos){corner.x + (slot & 7), corner.y + (slot >> 6),
                          corner.z + (slot >> 3 & 7)};
}

static inline bool cb_region_bit(const uint64_t mask[8], int slot)
{
    return (mask[slot >> 6] >> (slot & 63)) & 1;
}

static inline void cb_region_set_bit(uint64_t mask[8], int slot, bool on)
{
    mask[slot >> 6] &= ~((uint64_t)1 << (slot & 63));
    mask[slot >> 6] |= (uint64_t)on << (slot & 63);
}

/* Clears the bits of the chunks outside a box, whose ends are included and are counted from the
 * region's lowest chunk. False, with the mask unchanged, if the box misses the region. */
static inline bool cb_region_clip(uint64_t mask[8], const int64_t min[3], const int64_t max[3])
{
    int64_t first[3];
    int64_t last[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = CB_MAX(min[axis], 0);
        last[axis] = CB_MIN(max[axis], 7);
        if (first[axis] > last[axis])
            return false;
    }
    const uint64_t row = (0xffU << first[0]) & (0xffU >> (7 - last[0]));
    const uint64_t layer =
        (row * 0x0101010101010101U << (8 * first[2])) & (UINT64_MAX >> (8 * (7 - last[2])));
    for (int y = 0; y < 8; y++)
        mask[y] &= y >= first[1] && y <= last[1] ? layer : 0;
    return true;
}

/* It goes in the order of the regions' coordinates. */
typedef struct cb_region_walk {
    const cb_map *regions; /* by cb_region_of */
    cb_chunk_pos min, max, next;
    cb_chunk_pos corner; /* the lowest chunk of the last region given */
} cb_region_walk;

/* Those that hold any chunk from min to max, both included. */
cb_region_walk cb_regions_between(const cb_map *regions, cb_chunk_pos min, cb_chunk_pos max);
cb_region_walk cb_regions_in_range(const cb_map *regions, const cb_camera *camera);
/* NULL at the end. */
const void *cb_region_walk_next(cb_region_walk *walk);

#endif
