#include "maze.h"

#include <math.h>

#include "support/unit.h"
#include "tool/worlds/edit.h"

static void fill(cb_world *world, const int32_t middle[3], cb_block_box box, cb_block block)
{
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] += middle[axis];
        box.max[axis] += middle[axis];
    }
    require(cb_world_fill(world, &box, block, NULL, NULL));
}

/* A box whose lowest corner is within `spread` of the middle, with sides of up to `size`. */
static cb_block_box random_box(cb_random *random, int32_t spread, int32_t size)
{
    cb_block_box box;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t reach = axis == 1 ? spread / 2 : spread;
        box.min[axis] = cb_random_int(random, -reach, reach);
        box.max[axis] = box.min[axis] + cb_random_int(random, 1, size);
    }
    return box;
}

cb_world *maze_make(cb_random *random, const int32_t middle[3])
{
    cb_world *world = cb_world_create();
    cb_block block;
    require(world && cb_world_add_block(world, "stone", CB_OPAQUE, &block, NULL) &&
            cb_world_add_block(world, "glass", CB_CLEAR, &block, NULL) && block == MAZE_GLASS);
    fill(world, middle, (cb_block_box){{-64, -32, -64}, {64, cb_random_int(random, -12, -2), 64}},
         MAZE_STONE);
    for (int i = cb_random_int(random, 0, 14); i > 0; i--) {
        cb_block_box wall = random_box(random, i % 2 ? 12 : 40, 50);
        const int across = cb_random_int(random, 0, 2);
        for (int axis = 0; axis < 3; axis++)
            wall.min[axis] -= axis == across ? 0 : 16;
        wall.max[across] = wall.min[across] + cb_random_int(random, 1, 3);
        fill(world, middle, wall, MAZE_STONE);
    }
    for (int i = cb_random_int(random, 0, 40); i > 0; i--) {
        cb_block_box hill = random_box(random, 40, 14);
        hill.min[1] = -32;
        fill(world, middle, hill, MAZE_STONE);
    }
    for (int i = 0; i < 150; i++)
        fill(world, middle, random_box(random, i % 2 ? 14 : 50, 3), 0);
    /* Something to see, or to lose, in most chunks. */
    for (int i = 0; i < 300; i++)
        fill(world, middle, random_box(random, 63, 1), i % 3 ? MAZE_STONE : MAZE_GLASS);
    return world;
}

static void follow(sight *ray, const cb_world *world, cb_chunk_pos home, int32_t distance)
{
    int32_t *block = ray->block;
    for (int axis = 0; axis < 3; axis++)
        block[axis] = (int32_t)floor(ray->from[axis]);
    const cb_camera range = {.chunk = home, .distance = distance};
    while (cb_in_range(&range, chunk_at(block))) {
        ray->hit = cb_world_class_at(world, block[0], block[1], block[2]) == CB_OPAQUE;
        if (ray->hit)
            return;
        int next = 0;
        ray->length = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            const double step = ray->direction[axis];
            const double length = (block[axis] + (step > 0) - ray->from[axis]) / step;
            if (step != 0 && length < ray->length) {
                ray->length = length;
                next = axis;
            }
        }
        block[next] += ray->direction[next] > 0 ? 1 : -1;
    }
}

sight maze_sight(const cb_world *world, cb_random *random, const double from[3], cb_chunk_pos home,
                 int32_t distance)
{
    sight ray = {.from = {from[0], from[1], from[2]}};
    for (int axis = 0; axis < 3; axis++)
        ray.direction[axis] = cb_random_real(random, -1, 1);
    follow(&ray, world, home, distance);
    if (!ray.hit || cb_random_int(random, 0, 3) == 0)
        return ray;
    /* Turn it, by halving, to where it only just clears what it hit. */
    sight clear = {.from = {from[0], from[1], from[2]}};
    for (int axis = 0; axis < 3; axis++)
        clear.direction[axis] = ray.direction[axis] + cb_random_real(random, -0.3, 0.3);
    follow(&clear, world, home, distance);
    for (int i = 0; i < 12 && clear.length > 1.5 * ray.length; i++) {
        sight between = {.from = {from[0], from[1], from[2]}};
        for (int axis = 0; axis < 3; axis++)
            between.direction[axis] = (ray.direction[axis] + clear.direction[axis]) / 2;
        follow(&between, world, home, distance);
        *(2 * between.length > ray.length + clear.length ? &clear : &ray) = between;
    }
    return clear;
}

sight sight_through(const cb_world *world, const double from[3], const double through[3],
                    int32_t distance)
{
    sight ray = {.from = {from[0], from[1], from[2]}};
    int32_t block[3];
    for (int axis = 0; axis < 3; axis++) {
        ray.direction[axis] = through[axis] - from[axis];
        block[axis] = (int32_t)floor(from[axis]);
    }
    follow(&ray, world, chunk_at(block), distance);
    return ray;
}

cb_box sight_box(const sight *ray, double share)
{
    cb_box box;
    for (int axis = 0; axis < 3; axis++) {
        const double at = ray->from[axis] + share * ray->length * ray->direction[axis];
        box.min[axis] = at - 1e-5;
        box.max[axis] = at + 1e-5;
    }
    return box;
}

bool region_holds_rays(cb_view *view, const cb_world *world, cb_random *random, const cb_box *eyes,
                       int32_t distance, int ray_count, cb_pos_list *kept)
{
    enum { MOST_RAYS = 1000 };
    static sight rays[MOST_RAYS];
    static cb_box ends[MOST_RAYS];
    require(ray_count <= MOST_RAYS);
    size_t count = 0;
    for (int i = 0; i < ray_count; i++) {
        double eye[3];
        int32_t block[3];
        for (int axis = 0; axis < 3; axis++) {
            const double min = eyes->min[axis], max = eyes->max[axis];
            eye[axis] = i % 4 == 0                    ? cb_random_real(random, min, max)
                        : cb_random_int(random, 0, 1) ? min
                                                      : max;
            block[axis] = (int32_t)floor(eye[axis]);
        }
        if (cb_world_class_at(world, block[0], block[1], block[2]) != CB_OPAQUE) {
            rays[count] = maze_sight(world, random, eye, chunk_at(block), distance);
            ends[count] = sight_box(&rays[count], 0.999);
            count++;
        }
    }
    uint8_t visible[MOST_RAYS];
    const cb_region_query query = {sizeof query, distance, *eyes, ends, count, visible};
    const cb_chunk_pos *chunks;
    size_t chunk_count;
    require(cb_view_cull_region(view, &query, &chunks, &chunk_count, NULL));
    kept->count = 0;
    for (size_t i = 0; i < chunk_count; i++)
        require(cb_pos_list_push(kept, chunks[i]));
    cb_pos_list_sort(kept);
    bool holds = kept->count == chunk_count;
    for (size_t i = 0; i < count; i++)
        holds &= visible[i] && (!rays[i].hit || cb_pos_list_has(kept, chunk_at(rays[i].block)));
    return holds;
}
