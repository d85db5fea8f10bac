/* Where the skyline's rays start, and which of them the frustum holds. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "lib/cull/beam/skyline/skyline.h"
#include "lib/view/camera.h"

/* Each side of the frustum moves outward by this much, which covers the rounding of floats. */
#define SIDE_MARGIN 2e-6
#define BEYOND 1e30F          /* a slope that no side of the frustum can give */
#define TALLEST_ROOM 32       /* in blocks */
#define MOST_START_COLUMNS 64 /* that are worth checking */

/* The stacks that are asked about walls lie in a square of this side, and its middle this many
 * chunks ahead of the eye. They count as a town if their mean weight of walls is over TOWN_WALLS.
 */
#define SAMPLE_SIDE 5
#define SAMPLE_AHEAD 2.5
#define MOST_WALLS 4 /* that one stack counts for there, so that a few cliffs make no town */
#define TOWN_WALLS 0.6

bool cb_skyline_applies(const cb_beam_pass *pass)
{
    const cb_camera *camera = &pass->rays->camera;
    if (pass->starts_in_rock)
        return false;
    int32_t min[3];
    int32_t max[3];
    cb_beam_start_blocks(pass->rays, true, min, max);
    if ((int64_t)(max[0] - min[0] + 1) * (max[2] - min[2] + 1) > MOST_START_COLUMNS)
        return false;
    bool has_walls = false;
    for (int32_t z = min[2]; z <= max[2]; z++) {
        for (int32_t x = min[0]; x <= max[0]; x++) {
            const cb_stack *stack =
                cb_stack_at(&pass->scene->stacks, camera->chunk.x + cb_chunk_of(x),
                            camera->chunk.z + cb_chunk_of(z));
            const int top = stack ? stack->body->rows[0].top[z & 15][x & 15] : 0;
            if (top > 0 && 16 * (stack->base - camera->chunk.y) + top > min[1])
                return false;
            has_walls |= stack && stack->walls;
        }
    }
    /* Among walls, an overhang that was peeled off is most likely the ceiling of a room. */
    max[1] += has_walls ? TALLEST_ROOM : 0;
    /* Leaks are stopped by any block, but the camera's rays by none before the near plane. */
    return !cb_beam_may_hold_rock(pass->scene, camera->chunk, min, max);
}

bool cb_skyline_faces_walls(const cb_beam_pass *pass)
{
    const cb_camera *camera = &pass->rays->camera;
    const int32_t x =
        camera->chunk.x + (int32_t)(SAMPLE_AHEAD * camera->forward[0]) - SAMPLE_SIDE / 2;
    const int32_t z =
        camera->chunk.z + (int32_t)(SAMPLE_AHEAD * camera->forward[2]) - SAMPLE_SIDE / 2;
    int walls = 0;
    for (int i = 0; i < SAMPLE_SIDE * SAMPLE_SIDE; i++) {
        const cb_stack *stack =
            cb_stack_at(&pass->scene->stacks, x + i % SAMPLE_SIDE, z + i / SAMPLE_SIDE);
        walls += stack ? CB_MIN(stack->walls, MOST_WALLS) : 0;
    }
    return walls > TOWN_WALLS * SAMPLE_SIDE * SAMPLE_SIDE;
}

static void place_eye(cb_skyline_face *face, const cb_beam_rays *rays, int side)
{
    double eye[3];
    cb_camera_local_eye(&rays->camera, eye);
    face->axis = side / 2;
    face->across = 2 - face->axis;
    face->sign = side & 1 ? 1 : -1;
    face->middle = rays->camera.distance + CB_SKYLINE_OVERLAP + 1;
    const double depth = side & 1 ? eye[face->axis] : 16 - eye[face->axis];
    for (int i = 0; i < 2; i++) {
        const double way = 2 * i - 1;
        face->eye_depth[i] = depth + way * rays->reach[face->axis];
        face->eye_cell[i] = 16 * face->middle + eye[face->across] + way * rays->reach[face->across];
        face->eye_height[i] = eye[1] + way * rays->reach[1];
    }
}

/* False if the frustum's four edges all lie beyond the same one of the face's two diagonals. */
static bool may_meet_frustum(const cb_skyline_face *face, const cb_camera *camera)
{
    for (int way = -1; way <= 1; way += 2) {
        const double *axes[3] = {camera->forward, camera->right, camera->up};
        double part[3];
        for (int i = 0; i < 3; i++)
            part[i] = face->sign * axes[i][face->axis] + way * axes[i][face->across];
        if (part[0] + camera->tan_half_x * fabs(part[1]) + camera->tan_half_y * fabs(part[2]) <
            -SIDE_MARGIN)
            return false;
    }
    return true;
}

/* A side of the frustum holds the slopes with a u + b v + c >= 0, for u across and v up. That
 * bounds v from below if b is positive, and otherwise from above. */
typedef struct side_bound {
    float a, c, scale; /* the bound is (a u + c) * scale */
} side_bound;

static side_bound bound_of(const cb_skyline_face *face, const cb_beam_rays *rays, int side,
                           double wedge_slope)
{
    double normal[3];
    cb_beam_side_normal(rays, side, normal);
    const double a = normal[face->across];
    const double b = fabs(normal[1]) < 1e-20 ? 1e-20 : normal[1];
    /* u will be a wedge's left edge, and c takes in the right one if that lets more through. */
    const double c = face->sign * normal[face->axis] + CB_MAX(a, 0) * wedge_slope + SIDE_MARGIN;
    return (side_bound){(float)a, (float)c, (float)(-1 / b)};
}

static void apply_bound(float *restrict lower, float *restrict upper, side_bound bound,
                        int32_t place, float wedge_slope)
{
    if (bound.scale < 0) {
        CB_UNROLL(1)
        for (int i = 0; i < CB_SKYLINE_TILE; i++) {
            const float v = (bound.a * ((float)(place + i) * wedge_slope) + bound.c) * bound.scale;
            lower[i] = CB_MAX(lower[i], v);
        }
    } else {
        CB_UNROLL(1)
        for (int i = 0; i < CB_SKYLINE_TILE; i++) {
            const float v = (bound.a * ((float)(place + i) * wedge_slope) + bound.c) * bound.scale;
            upper[i] = CB_MIN(upper[i], v);
        }
    }
}

static float least_in_tile(const float values[CB_SKYLINE_TILE])
{
    const float first = cb_least_of_16(values);
    const float second = cb_least_of_16(values + 16);
    return CB_MIN(first, second);
}

/* Returns whether any of its wedges touches the frustum. */
static bool seed_tile(cb_skyline_tile *tile, int32_t index, int32_t resolution,
                      const side_bound bounds[4])
{
    float upper[CB_SKYLINE_TILE];
    for (int i = 0; i < CB_SKYLINE_TILE; i++) {
        tile->slopes[i] = -BEYOND;
        upper[i] = BEYOND;
    }
    for (int side = 0; side < 4; side++)
        apply_bound(tile->slopes, upper, bounds[side], index * CB_SKYLINE_TILE - resolution,
                    1.0F / (float)resolution);
    CB_UNROLL(1)
    for (int i = 0; i < CB_SKYLINE_TILE; i++) {
        const float high = CB_MAX(upper[i], -CB_SKYLINE_STEEP);
        tile->highs[i] = CB_MIN(high, CB_SKYLINE_STEEP);
    }
    /* A wedge outside the frustum gets the steepest slope. Its top is negated, like the others', so
     * that the greatest can be found as a least. */
    CB_UNROLL(1)
    for (int i = 0; i < CB_SKYLINE_TILE; i++) {
        const float lower = tile->slopes[i] <= upper[i] ? tile->slopes[i] : BEYOND;
        upper[i] = tile->slopes[i] <= upper[i] ? -upper[i] : BEYOND;
        tile->slopes[i] = lower;
    }
    CB_UNROLL(1)
    for (int i = 0; i < CB_SKYLINE_TILE; i++)
        tile->slopes[i] = CB_MAX(tile->slopes[i], -CB_SKYLINE_STEEP);
    CB_UNROLL(1)
    for (int i = 0; i < CB_SKYLINE_TILE; i++)
        tile->slopes[i] = CB_MIN(tile->slopes[i], CB_SKYLINE_STEEP);
    const float most = -least_in_tile(upper);
    tile->least_slope = least_in_tile(tile->slopes);
    tile->most_slope = CB_MAX(most, -CB_SKYLINE_STEEP);
    tile->index = index;
    tile->open_bits = 0;
    tile->is_lower = false;
    memset(tile->open, 0, sizeof tile->open);
    return most > -BEYOND;
}

void cb_skyline_seed(cb_skyline *skyline, const cb_beam_rays *rays, int side)
{
    const int32_t resolution = skyline->preset.resolution << skyline->doublings;
    place_eye(skyline->face, rays, side);
    skyline->tile_count = 0;
    if (!rays->every_way && !may_meet_frustum(skyline->face, &rays->camera))
        return;
    side_bound bounds[4];
    for (int i = 0; i < 4; i++)
        bounds[i] = bound_of(skyline->face, rays, i, 1.0 / resolution);
    for (int32_t index = 0; index < 2 * resolution / CB_SKYLINE_TILE; index++)
        skyline->tile_count +=
            seed_tile(&skyline->tiles[skyline->tile_count], index, resolution, bounds);
}
