/* A random world of walls with small holes, and rays that graze their edges. The rays are followed
 * block by block, with no code of any culler's. */
#ifndef CB_TESTS_MAZE_H
#define CB_TESTS_MAZE_H

#include "tool/system/random.h"
#include "tool/worlds/world.h"

#define MAZE_DISTANCE 5
#define MAZE_STONE 1
#define MAZE_GLASS 2

/* It lies about 64 blocks either side of `middle`, which is a multiple of 16 on each axis. */
cb_world *maze_make(cb_random *random, const int32_t middle[3]);

typedef struct sight {
    double from[3], direction[3];
    double length; /* in multiples of `direction`, to the first opaque block or the range's end */
    bool hit;
    int32_t block[3]; /* that it hit */
} sight;

/* A ray from a point in the open: toward a corner of a nearby block and just past it, or toward
 * anywhere. The range is counted from `home`. */
sight maze_sight(const cb_world *world, cb_random *random, const double from[3], cb_chunk_pos home,
                 int32_t distance);

/* A ray from a point through another. */
sight sight_through(const cb_world *world, const double from[3], const double through[3],
                    int32_t distance);

/* A tiny box round the point at a share of the ray's length. */
cb_box sight_box(const sight *ray, double share);

/* Makes a region query, and follows grazing rays from the box's corners and from inside it. False
 * if it hid the end of one or gave a chunk twice. Leaves its chunks in `kept`, sorted. */
bool region_holds_rays(cb_view *view, const cb_world *world, cb_random *random, const cb_box *eyes,
                       int32_t distance, int ray_count, cb_pos_list *kept);

static inline cb_chunk_pos chunk_at(const int32_t block[3])
{
    return (cb_chunk_pos){cb_chunk_of(block[0]), cb_chunk_of(block[1]), cb_chunk_of(block[2])};
}

#endif
