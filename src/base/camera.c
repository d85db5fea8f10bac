#include "base/camera.h"

#include <string.h>

#include "base/error.h"

bool cb_fov_check(double fov, cb_error *error)
{
    return (fov >= CB_MIN_FOV && fov <= CB_MAX_FOV) ||
           cb_fail(error, CB_ERR_INPUT, "the field of view is %g degrees; expected %g to %g", fov,
                   CB_MIN_FOV, CB_MAX_FOV);
}

bool cb_ortho_size_check(double blocks, cb_error *error)
{
    return (blocks >= CB_MIN_ORTHO_SIZE && blocks <= CB_MAX_ORTHO_SIZE) ||
           cb_fail(error, CB_ERR_INPUT,
                   "the orthographic screen is %g blocks across; expected %g to %.0f", blocks,
                   CB_MIN_ORTHO_SIZE, CB_MAX_ORTHO_SIZE);
}

void cb_camera_local_eye(const cb_camera *camera, double eye[3])
{
    eye[0] = camera->eye[0] - 16.0 * camera->chunk.x;
    eye[1] = camera->eye[1] - 16.0 * camera->chunk.y;
    eye[2] = camera->eye[2] - 16.0 * camera->chunk.z;
}

/* Adds the step from the middle of the screen to a point of it. */
static void add_screen_step(const cb_camera *camera, double x, double y, double sum[3])
{
    for (int axis = 0; axis < 3; axis++)
        sum[axis] = sum[axis] + x * camera->tan_half_x * camera->right[axis] +
                    y * camera->tan_half_y * camera->up[axis];
}

void cb_camera_ray(const cb_camera *camera, double x, double y, double direction[3])
{
    memcpy(direction, camera->forward, sizeof camera->forward);
    if (!cb_camera_is_orthographic(camera))
        add_screen_step(camera, x, y, direction);
}

void cb_camera_ray_origin(const cb_camera *camera, double x, double y, double origin[3])
{
    origin[0] = origin[1] = origin[2] = 0;
    if (cb_camera_is_orthographic(camera))
        add_screen_step(camera, x, y, origin);
}
