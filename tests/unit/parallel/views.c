#include "unit/parallel/views.h"

#include "base/vector.h"
#include "lib/view/camera.h"
#include "support/unit.h"

void random_direction(cb_random *random, double direction[3])
{
    static const double parts[] = {0, 0, 0, 0, 1, 1, 1, 1, 0.5, 0.25, 1e-3, 1e-7, 1e-13, 1 - 1e-9};
    const bool any = one_in(random, 3);
    do {
        for (int a = 0; a < 3; a++) {
            direction[a] =
                any || one_in(random, 5) ? cb_random_real(random, 0, 1) : PICK(random, parts);
            direction[a] *= one_in(random, 2) ? 1 : -1;
        }
    } while (!cb_normalise(direction));
}

/* Planes along the axes lie on the blocks' faces, as water does. */
static void tilt_near_plane(cb_camera *camera, cb_random *random)
{
    static const double depths[] = {0.1, 1, 3, 10, 30, 70};
    double normal[3], point[3];
    do {
        random_direction(random, normal);
        const double depth = PICK(random, depths);
        for (int a = 0; a < 3; a++)
            point[a] = round(camera->eye[a] + depth * camera->forward[a]);
        if (cb_dot(normal, camera->forward) < 0)
            for (int a = 0; a < 3; a++)
                normal[a] = -normal[a];
    } while (!cb_camera_set_near_plane(camera, normal, point, NULL));
}

cb_camera random_camera(const scenario *scene, int frame, uint32_t kind, cb_random *random)
{
    static const double heights[] = {0.01, 1, 7, 16, 32, 32, 64, 100, 300};
    static const double nears[] = {0.05, 0.05, 0, -3, -16, -50, -1000, 5};
    cb_camera camera = scenario_camera(scene, frame);
    if (kind & CB_CAMERA_ORTHOGRAPHIC) {
        const cb_lens lens = {0, scene->width_px, scene->height_px, camera.distance};
        const double height = fmin(PICK(random, heights), 600.0 * lens.height_px / lens.width_px);
        require(cb_camera_orthographic(&camera, &scene->frames[frame].pose, &lens, height, NULL));
        camera.near_plane = PICK(random, nears);
    }
    if (one_in(random, 2)) {
        const double blocks = one_in(random, 2) ? 0 : cb_random_real(random, 1, 90);
        require(cb_camera_set_range(
            &camera, cb_random_int(random, CB_RANGE_CYLINDER, CB_RANGE_SPHERE), blocks, NULL));
    }
    if (kind & CB_CAMERA_OBLIQUE)
        tilt_near_plane(&camera, random);
    return camera;
}
