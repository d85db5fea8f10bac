#include "unit/property/probes.h"

#include <math.h>

#include "base/frustum.h"
#include "unit/property/scenario.h"
#include "unit/truth/reference.h"

/* More than coordinates round by at the edge of the world. */
#define MARGIN 1e-6

/* The first pixel to see a chunk lies on a silhouette, where a culler has least room. */
static cb_pixel pick_pixel(const cb_camera *camera, const cb_truth_result *seen, cb_random *random)
{
    if (seen->chunks.count > 0 && one_in(random, 2))
        return seen->pixels[cb_random_int(random, 0, (int32_t)seen->chunks.count - 1)];
    cb_pixel pixel;
    pixel.x = cb_random_int(random, 0, camera->width_px - 1);
    pixel.y = cb_random_int(random, 0, camera->height_px - 1);
    return pixel;
}

static bool make_probe(reference *rays, cb_pixel pixel, cb_random *random, cb_box *box)
{
    static const double reaches[] = {0, 0, 0, 0.01, 0.5, 2, 20};
    const cb_camera *camera = rays->camera;
    cb_hit stop, clear;
    reference_cast_ray(rays, pixel, &stop, &clear);
    const double end = isinf(stop.depth) ? 16.0 * (camera->distance + 1) : stop.depth * 0.9999;
    if (end < camera->near_plane)
        return false;
    const double depth = one_in(random, 2) ? end : cb_random_real(random, camera->near_plane, end);

    const cb_ray ray = cb_ray_of_pixel(camera, pixel);
    const double reach = PICK(random, reaches);
    cb_box point;
    for (int a = 0; a < 3; a++) {
        const double at = camera->eye[a] + ray.direction[a] * depth;
        point.min[a] = at - MARGIN;
        point.max[a] = at + MARGIN;
        box->min[a] = at - MARGIN - cb_random_real(random, 0, reach);
        box->max[a] = at + MARGIN + cb_random_real(random, 0, reach);
    }
    return cb_camera_range_holds_box(camera, &point);
}

size_t make_probes(const cb_world *world, const cb_camera *camera, const cb_truth_result *seen,
                   cb_random *random, cb_box boxes[MAX_PROBES])
{
    reference rays = reference_start(world, camera);
    size_t count = 0;
    for (int i = 0; i < MAX_PROBES; i++)
        count += make_probe(&rays, pick_pixel(camera, seen, random), random, &boxes[count]);
    reference_free(&rays);
    return count;
}
