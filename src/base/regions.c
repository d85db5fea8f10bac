#include "base/regions.h"

cb_region_walk cb_regions_between(const cb_map *regions, cb_chunk_pos min, cb_chunk_pos max)
{
    const cb_chunk_pos first = cb_region_of(min);
    return (cb_region_walk){regions, first, cb_region_of(max), first, first};
}

cb_region_walk cb_regions_in_range(const cb_map *regions, const cb_camera *camera)
{
    const cb_chunk_pos c = camera->chunk;
    const int32_t d = camera->distance;
    return cb_regions_between(regions, (cb_chunk_pos){c.x - d, c.y - d, c.z - d},
                              (cb_chunk_pos){c.x + d, c.y + d, c.z + d});
}

const void *cb_region_walk_next(cb_region_walk *walk)
{
    const void *region = NULL;
    cb_chunk_pos next = walk->next;
    while (!region && next.x <= walk->max.x) {
        region = cb_map_get(walk->regions, next);
        walk->corner = (cb_chunk_pos){8 * next.x, 8 * next.y, 8 * next.z};
        if (++next.z > walk->max.z) {
            next.z = walk->min.z;
            if (++next.y > walk->max.y) {
                next.y = walk->min.y;
                next.x++;
            }
        }
    }
    walk->next = next;
    return region;
}
