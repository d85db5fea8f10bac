/* Counting a world's blocks by name. */
#ifndef CB_WORLDS_CENSUS_H
#define CB_WORLDS_CENSUS_H

#include "tool/worlds/world.h"

typedef struct cb_name_count {
    char *name;
    uint64_t count;
    uint64_t by_class[3]; /* a name can have several: a slab is clear, a double slab opaque */
} cb_name_count;

/* Commonest first, then by name. All zeroes is empty. */
typedef struct cb_census {
    cb_name_count *names;
    size_t count;
} cb_census;

/* Leaves out empty space and names that are not used. `wanted` is NULL, or has an entry for each of
 * the world's blocks. */
void cb_census_take(cb_census *census, const cb_world *world, const bool *wanted);
void cb_census_free(cb_census *census);

/* The least and greatest coordinates of the blocks that are not empty space. False if none is. */
bool cb_world_block_bounds(const cb_world *world, int32_t min[3], int32_t max[3]);

#endif
