#include "tool/score/truth/screen.h"

#include <math.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/node.h"
#include "base/vector.h"

/* Far more than projection can be off by, at the narrowest view and the largest screen. */
#define SLACK_PX 0.02

static void place_on_screen(const cb_camera *camera, cb_pixel pixel, double *x, double *y)
{
    const double width = camera->width_px, height = camera->height_px;
    *x = (2 * pixel.x + 1 - width) / width;
    *y = (height - 2 * pixel.y - 1) / height;
}

cb_ray cb_ray_of_pixel(const cb_camera *camera, cb_pixel pixel)
{
    cb_ray ray = {.start = camera->near_plane};
    double x, y;
    place_on_screen(camera, pixel, &x, &y);
    cb_camera_ray(camera, x, y, ray.direction);
    cb_camera_local_eye(camera, ray.origin);
    if (camera->kind == 0)
        return ray;

    double aside[3];
    cb_camera_ray_origin(camera, x, y, aside);
    for (int a = 0; a < 3; a++)
        ray.origin[a] += aside[a];
    if (camera->kind & CB_CAMERA_OBLIQUE) {
        const double *normal = camera->near_normal;
        const double rate = cb_dot(normal, ray.direction);
        ray.start = rate > 0 ? (camera->near_plane - cb_dot(normal, aside)) / rate : INFINITY;
    }
    return ray;
}

cb_chunk_pos cb_hit_cell(const cb_camera *camera, const cb_hit *hit, int32_t cell[3])
{
    const int32_t home[3] = {camera->chunk.x, camera->chunk.y, camera->chunk.z};
    for (int a = 0; a < 3; a++)
        cell[a] = (home[a] * CB_CHUNK_SIZE + hit->block[a]) >> hit->level;
    return cb_node(hit->level, cb_chunk_of(cell[0]), cb_chunk_of(cell[1]), cb_chunk_of(cell[2]));
}

/* Whether a ray has come to the high side of a plane across `axis` when it makes a crossing of
 * `crossed_axis` at `depth`. */
static bool is_above(const cb_ray *ray, int32_t plane, int axis, double depth, int crossed_axis)
{
    if (ray->direction[axis] == 0)
        return ray->origin[axis] >= plane;
    const double own_depth = (plane - ray->origin[axis]) / ray->direction[axis];
    const bool crossed = own_depth < depth || (own_depth == depth && axis < crossed_axis);
    return crossed == (ray->direction[axis] > 0);
}

bool cb_ray_crosses(const cb_ray *ray, double depth, int axis, const int32_t min[3],
                    const int32_t max[3])
{
    for (int a = 0; a < 3; a++)
        if (a != axis &&
            (!is_above(ray, min[a], a, depth, axis) || is_above(ray, max[a], a, depth, axis)))
            return false;
    return true;
}

/* A camera made from an engine's matrices is only nearly orthonormal, so this is a true inverse. */
static void invert_rays(cb_screen *screen)
{
    const cb_camera *camera = screen->camera;
    double across[3], upward[3], ahead[3];
    cb_cross(across, camera->up, camera->forward);
    cb_cross(upward, camera->forward, camera->right);
    cb_cross(ahead, camera->right, camera->up);
    const double volume = cb_dot(ahead, camera->forward);

    const double half_x = camera->width_px / 2.0, half_y = camera->height_px / 2.0;
    for (int a = 0; a < 3; a++) {
        const double depth = ahead[a] / volume;
        const double widening = screen->parallel ? 0 : depth;
        screen->project[a][0] =
            across[a] / volume * half_x / camera->tan_half_x + widening * (half_x - 0.5);
        screen->project[a][1] =
            -upward[a] / volume * half_y / camera->tan_half_y + widening * (half_y - 0.5);
        screen->project[a][2] = depth;
    }
}

void cb_screen_init(cb_screen *screen, const cb_camera *camera)
{
    screen->camera = camera;
    screen->parallel = cb_camera_is_orthographic(camera);
    cb_camera_local_eye(camera, screen->eye);
    double x, y;
    place_on_screen(camera, (cb_pixel){0, 0}, &x, &y);
    (screen->parallel ? cb_camera_ray_origin : cb_camera_ray)(camera, x, y, screen->first);
    const double half_x = camera->tan_half_x, half_y = camera->tan_half_y;
    for (int a = 0; a < 3; a++) {
        screen->per_x[a] = camera->right[a] * half_x * 2 / camera->width_px;
        screen->per_y[a] = -camera->up[a] * half_y * 2 / camera->height_px;
    }
    screen->longest = 1.01 * (1 + half_x + half_y);
    invert_rays(screen);
}

typedef struct extent {
    double min[2], max[2];
} extent;

static void extend(extent *bounds, const double point[3])
{
    const double scale = 1 / point[2];
    for (int i = 0; i < 2; i++) {
        const double at = point[i] * scale;
        bounds->min[i] = CB_MIN(bounds->min[i], at);
        bounds->max[i] = CB_MAX(bounds->max[i], at);
    }
}

/* Adds the points where edges from a corner that is too near come out to the given depth. */
static void extend_by_cuts(extent *bounds, double corners[8][3], int count, int from, double depth)
{
    const double *inner = corners[from];
    for (int bit = 1; bit < count; bit *= 2) {
        const double *outer = corners[from ^ bit];
        if (outer[2] < depth)
            continue;
        const double share = (depth - inner[2]) / (outer[2] - inner[2]);
        const double cut[3] = {inner[0] + (outer[0] - inner[0]) * share,
                               inner[1] + (outer[1] - inner[1]) * share, depth};
        extend(bounds, cut);
    }
}

/* Corners joined by an edge have indices that differ in one bit. Returns how many there are. */
static int project_corners(const cb_screen *screen, const int32_t min[3], const int32_t max[3],
                           double corners[8][3])
{
    for (int i = 0; i < 3; i++) {
        corners[0][i] = (min[0] - screen->eye[0]) * screen->project[0][i] +
                        (min[1] - screen->eye[1]) * screen->project[1][i] +
                        (min[2] - screen->eye[2]) * screen->project[2][i];
    }
    int count = 1;
    for (int a = 0; a < 3; a++) {
        if (min[a] == max[a])
            continue;
        for (int c = 0; c < count; c++) {
            for (int i = 0; i < 3; i++)
                corners[count + c][i] = corners[c][i] + (max[a] - min[a]) * screen->project[a][i];
        }
        count *= 2;
    }
    return count;
}

static bool clip_range(double min, double max, int32_t *first, int32_t *last)
{
    min -= SLACK_PX;
    max += SLACK_PX;
    if (min > *last || max < *first)
        return false;
    if (min > *first)
        *first = (int32_t)min + 1;
    if (max < *last)
        *last = (int32_t)max;
    return *first <= *last;
}

bool cb_screen_clip_to_box(const cb_screen *screen, const int32_t min[3], const int32_t max[3],
                           cb_rect *rect)
{
    double corners[8][3];
    const int count = project_corners(screen, min, max, corners);
    const cb_camera *camera = screen->camera;
    /* Cutting well short of any ray's start leaves room for rounding. */
    const double nearest = camera->near_plane / (camera->kind ? 2 * screen->longest : 2);
    extent bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (int c = 0; c < count; c++) {
        if (screen->parallel)
            extend(&bounds, (const double[3]){corners[c][0] + (camera->width_px - 1) / 2.0,
                                              corners[c][1] + (camera->height_px - 1) / 2.0, 1});
        else if (corners[c][2] >= nearest)
            extend(&bounds, corners[c]);
        else
            extend_by_cuts(&bounds, corners, count, c, nearest);
    }
    return clip_range(bounds.min[0], bounds.max[0], &rect->left, &rect->right) &&
           clip_range(bounds.min[1], bounds.max[1], &rect->top, &rect->bottom);
}
