#include "tool/worlds/land/land.h"

#include <assert.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"

#define GROUND_NAME "grass"
#define MOST_WHOLE_COLUMNS 262144 /* of chunks, in a land that is turned into blocks */

/* ---- Making one ---- */

static int32_t block_of_sample(const cb_land *land, int i, int32_t sample)
{
    return land->origin[i] + (int32_t)(sample * land->spacing[i] >> 16);
}

bool cb_land_start(cb_world *world, const int32_t counts[2], const double spacing[2],
                   cb_error *error)
{
    cb_block ground;
    if (!cb_world_add_block(world, GROUND_NAME, CB_OPAQUE, &ground, error))
        return false;
    cb_land *land = world->land =
        calloc(1, sizeof *land + (size_t)counts[0] * (size_t)counts[1] * sizeof *land->heights);
    if (!land)
        return cb_fail_memory(error);
    for (int i = 0, axis = 0; i < 2; i++, axis += 2) {
        assert(counts[i] > 1 && spacing[i] >= 1 && spacing[i] <= CB_MAX_LAND_SPACING);
        land->counts[i] = counts[i];
        land->spacing[i] = (int64_t)(spacing[i] * 65536);
        land->origin[i] = -(block_of_sample(land, i, counts[i] - 1) / 2);
        land->bounds.min[axis] = land->origin[i];
        land->bounds.max[axis] = block_of_sample(land, i, counts[i] - 1) + 1;
    }
    return true;
}

/* The highest block under a height. */
static int32_t surface_block(int64_t steps, int64_t divisor)
{
    const int64_t block = CB_LAND_HEIGHT_STEPS * divisor;
    return (int32_t)((steps + CB_MAX_LAND_HEIGHT * block) / block) - CB_MAX_LAND_HEIGHT - 1;
}

void cb_land_finish(cb_land *land)
{
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (int32_t i = 0; i < land->counts[0] * land->counts[1]; i++) {
        low = CB_MIN(low, land->heights[i]);
        high = CB_MAX(high, land->heights[i]);
    }
    land->bounds.min[1] = surface_block(low, 1);
    land->bounds.max[1] = surface_block(high, 1) + 1;
}

bool cb_land_crop(cb_land *land, const cb_block_box *crop, cb_error *error)
{
    cb_block_box *own = &land->bounds;
    if (crop->min[1] != INT32_MIN)
        return cb_fail(error, CB_ERR_USAGE, "--crop: a height map takes only X0,Z0:X1,Z1");
    for (int axis = 0; axis < 3; axis += 2)
        if (crop->min[axis] >= own->max[axis] || crop->max[axis] <= own->min[axis])
            return cb_fail(error, CB_ERR_INPUT,
                           "it has no blocks within the --crop; it covers %d,%d:%d,%d",
                           (int)own->min[0], (int)own->min[2], (int)own->max[0], (int)own->max[2]);
    for (int axis = 0; axis < 3; axis += 2) {
        own->min[axis] = CB_MAX(own->min[axis], crop->min[axis]);
        own->max[axis] = CB_MIN(own->max[axis], crop->max[axis]);
    }
    return true;
}

/* ---- Heights ---- */

/* A block's place along one axis: `past` of the `width` blocks from a sample to the next. */
typedef struct stop {
    int32_t block, sample;
    int64_t past, width;
} stop;

static stop stop_after(const cb_land *land, int i, int32_t sample, int32_t block)
{
    sample = CB_MIN(sample, land->counts[i] - 2);
    const int32_t first = block_of_sample(land, i, sample);
    return (stop){block, sample, block - first, block_of_sample(land, i, sample + 1) - first};
}

static stop stop_at(const cb_land *land, int i, int32_t block)
{
    const int64_t end = ((int64_t)(block - land->origin[i] + 1) << 16) - 1;
    return stop_after(land, i, (int32_t)(end / land->spacing[i]), block);
}

/* Moves on to the next sample, or to `last` if that comes first. False if it is there already. */
static bool next_stop(const cb_land *land, int i, int32_t last, stop *at)
{
    if (at->block == last)
        return false;
    const int32_t next = block_of_sample(land, i, at->sample + 1);
    *at = stop_after(land, i, at->sample + (next <= last), CB_MIN(next, last));
    return true;
}

static int32_t surface_at(const cb_land *land, stop x, stop z)
{
    const int32_t *near = &land->heights[z.sample * land->counts[0] + x.sample];
    const int32_t *far = near + land->counts[0];
    return surface_block((near[0] * (x.width - x.past) + near[1] * x.past) * (z.width - z.past) +
                             (far[0] * (x.width - x.past) + far[1] * x.past) * z.past,
                         x.width * z.width);
}

/* Between samples the ground is straight along each axis, so it is highest and lowest at a sample
 * or at the square's edge. */
bool cb_land_surface(const cb_land *land, int32_t x, int32_t z, int32_t width, cb_land_span *ys)
{
    const cb_block_box *bounds = &land->bounds;
    const int32_t first[2] = {CB_MAX(x, bounds->min[0]), CB_MAX(z, bounds->min[2])};
    const int32_t last[2] = {CB_MIN(x + width, bounds->max[0]) - 1,
                             CB_MIN(z + width, bounds->max[2]) - 1};
    if (first[0] > last[0] || first[1] > last[1])
        return false;
    *ys = (cb_land_span){INT32_MAX, INT32_MIN};
    const stop row_start = stop_at(land, 0, first[0]);
    stop row = stop_at(land, 1, first[1]);
    do {
        stop column = row_start;
        do {
            const int32_t y = surface_at(land, column, row);
            *ys = (cb_land_span){CB_MIN(ys->low, y), CB_MAX(ys->high, y)};
        } while (next_stop(land, 0, last[0], &column));
    } while (next_stop(land, 1, last[1], &row));
    return true;
}

/* ---- Nodes ---- */

bool cb_land_crust(const cb_land *land, int level, int32_t x, int32_t z, cb_land_span *ys)
{
    const int32_t width = CB_CHUNK_SIZE << level;
    cb_land_span around;
    if (!cb_land_surface(land, x * width, z * width, width, ys) ||
        !cb_land_surface(land, x * width - 1, z * width - 1, width + 2, &around))
        return false;
    *ys = (cb_land_span){cb_chunk_of(CB_MIN(ys->low, around.low + 1) >> level),
                         cb_chunk_of(ys->high >> level)};
    return true;
}

cb_chunk *cb_land_node(const cb_world *world, int level, cb_chunk_pos place)
{
    const cb_block ground = cb_blocks_look_up(&world->blocks, GROUND_NAME, NULL);
    const int32_t width = 1 << level;
    cb_block cells[CB_CHUNK_BLOCKS] = {0};
    for (int32_t i = 0; i < CB_CHUNK_ROWS; i++) {
        const int32_t x = CB_CHUNK_SIZE * place.x + i % 16, z = CB_CHUNK_SIZE * place.z + i / 16;
        cb_land_span ys;
        if (!cb_land_surface(world->land, x * width, z * width, width, &ys))
            continue;
        for (int32_t y = CB_MIN((ys.high >> level) - CB_CHUNK_SIZE * place.y, 15); y >= 0; y--)
            cells[cb_block_index(x, y, z)] = ground;
    }
    return cb_chunk_create(&world->blocks, cells, false);
}

static bool lay_column(cb_world *world, cb_chunk_pos pos, cb_error *error)
{
    cb_land_span ys;
    if (!cb_land_crust(world->land, 0, pos.x, pos.z, &ys))
        return true;
    for (pos.y = ys.low; pos.y <= ys.high && !cb_world_chunk(world, pos); pos.y++) {
        cb_chunk *chunk = cb_land_node(world, 0, pos);
        if (!(chunk ? cb_world_put_chunk(world, pos, chunk, error) : cb_fail_memory(error)))
            return false;
    }
    return true;
}

bool cb_land_lay(cb_world *world, cb_chunk_pos min, cb_chunk_pos max, cb_error *error)
{
    for (cb_chunk_pos pos = min; pos.z <= max.z; pos.z++)
        for (pos.x = min.x; pos.x <= max.x; pos.x++)
            if (!lay_column(world, pos, error))
                return false;
    return true;
}

bool cb_land_lay_all(cb_world *world, cb_error *error)
{
    cb_chunk_pos min, max;
    if (!world->land || !cb_world_chunk_bounds(world, &min, &max))
        return true;
    const cb_block_box *box = &world->land->bounds;
    const double columns = (max.x - min.x + 1.0) * (max.z - min.z + 1.0);
    if (columns > MOST_WHOLE_COLUMNS)
        return cb_fail(error, CB_ERR_LIMIT,
                       "it covers %d,%d:%d,%d, which is %.0f columns of chunks, and at most %d can "
                       "be made into blocks at once; use --crop, or for a height map a greater "
                       "--block-metres",
                       (int)box->min[0], (int)box->min[2], (int)box->max[0], (int)box->max[2],
                       columns, MOST_WHOLE_COLUMNS);
    const bool ok = cb_land_lay(world, min, max, error);
    free(world->land);
    world->land = NULL;
    return ok;
}
