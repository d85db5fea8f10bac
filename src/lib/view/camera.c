#include "lib/view/camera.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/trig.h"
#include "base/vector.h"

bool cb_camera_place(cb_camera *camera, const cb_lens *lens, cb_error *error)
{
    if (lens->width_px < 1 || lens->height_px < 1 || lens->width_px > CB_MAX_SCREEN_PX ||
        lens->height_px > CB_MAX_SCREEN_PX)
        return cb_fail(error, CB_ERR_LIMIT, "the screen is %dx%d; expected 1 to %d pixels a side",
                       (int)lens->width_px, (int)lens->height_px, CB_MAX_SCREEN_PX);
    if (lens->distance < 0 || lens->distance > CB_MAX_LOD_DISTANCE)
        return cb_fail(error, CB_ERR_LIMIT, "the distance is %d chunks; expected 0 to %d",
                       (int)lens->distance, CB_MAX_LOD_DISTANCE);
    int32_t chunk[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!(fabs(camera->eye[axis]) <= CB_MAX_COORDINATE))
            return cb_fail(error, CB_ERR_LIMIT, "the eye's %c is %g; expected %d to %d",
                           "xyz"[axis], camera -> eye[axis], -CB_MAX_COORDINATE, CB_MAX_COORDINATE);
        chunk[axis] = (int32_t)floor(camera->eye[axis]) >> 4;
    }
    camera->chunk = (cb_chunk_pos){chunk[0], chunk[1], chunk[2]};
    camera->width_px = lens->width_px;
    camera->height_px = lens->height_px;
    camera->distance = lens->distance;
    return true;
}

bool cb_camera_from_pose(cb_camera *camera, const cb_pose *pose, const cb_lens *lens,
                         cb_error *error)
{
    *camera = (cb_camera){.eye = {pose->x, pose->y, pose->z}, .near_plane = CB_NEAR_PLANE};
    if (!isfinite(pose->yaw) || !isfinite(pose->pitch) || !isfinite(pose->roll))
        return cb_fail(error, CB_ERR_INPUT, "an angle of the camera is not a finite number");
    if (!cb_fov_check(lens->fov, error) || !cb_camera_place(camera, lens, error))
        return false;

    const double sin_yaw = cb_sin_deg(pose->yaw), cos_yaw = cb_cos_deg(pose->yaw);
    const double sin_pitch = cb_sin_deg(pose->pitch), cos_pitch = cb_cos_deg(pose->pitch);
    const double sin_roll = cb_sin_deg(pose->roll), cos_roll = cb_cos_deg(pose->roll);
    const double forward[3] = {-sin_yaw * cos_pitch, -sin_pitch, cos_yaw * cos_pitch};
    const double right[3] = {-cos_yaw, 0, -sin_yaw};
    const double up[3] = {-sin_yaw * sin_pitch, cos_pitch, cos_yaw * sin_pitch};
    for (int axis = 0; axis < 3; axis++) {
        camera->forward[axis] = camera->near_normal[axis] = camera->depth_axis[axis] =
            forward[axis];
        camera->right[axis] = right[axis] * cos_roll - up[axis] * sin_roll;
        camera->up[axis] = up[axis] * cos_roll + right[axis] * sin_roll;
    }
    camera->tan_half_y = cb_sin_deg(lens->fov / 2) / cb_cos_deg(lens->fov / 2);
    camera->tan_half_x = camera->tan_half_y * lens->width_px / lens->height_px;
    return true;
}

bool cb_camera_orthographic(cb_camera *camera, const cb_pose *pose, const cb_lens *lens,
                            double height, cb_error *error)
{
    cb_lens any_fov = *lens;
    any_fov.fov = CB_DEFAULT_LENS.fov;
    if (!cb_camera_from_pose(camera, pose, &any_fov, error) || !cb_ortho_size_check(height, error))
        return false;
    camera->tan_half_y = height / 2;
    camera->tan_half_x = height / 2 * lens->width_px / lens->height_px;
    camera->kind = CB_CAMERA_ORTHOGRAPHIC;
    return true;
}

bool cb_camera_tilt_near_plane(cb_camera *camera, const double normal[3], double distance,
                               cb_error *error)
{
    if (!isfinite(distance))
        return cb_fail(error, CB_ERR_INPUT, "the near plane is at %g", distance);
    if (cb_camera_is_orthographic(camera)) {
        if (!(cb_dot(normal, camera->forward) >= 1e-6))
            return cb_fail(error, CB_ERR_INPUT,
                           "an orthographic camera must look toward its near plane's drawn side");
    } else if (distance < CB_MIN_NEAR_PLANE) {
        return cb_fail(error, CB_ERR_INPUT,
                       "the eye is %g blocks behind the oblique near plane; expected at least %g, "
                       "on the side that is not drawn",
                       distance, CB_MIN_NEAR_PLANE);
    }
    memcpy(camera->near_normal, normal, sizeof camera->near_normal);
    camera->near_plane = distance;
    camera->kind |= CB_CAMERA_OBLIQUE;
    return true;
}

bool cb_camera_set_near_plane(cb_camera *camera, const double normal[3], const double point[3],
                              cb_error *error)
{
    double unit[3] = {normal[0], normal[1], normal[2]};
    if (!cb_normalise(unit))
        return cb_fail(error, CB_ERR_INPUT,
                       "the near plane's normal is %g, %g, %g; expected a direction", normal[0],
                       normal[1], normal[2]);
    const double *eye = camera->eye;
    const double from_eye[3] = {point[0] - eye[0], point[1] - eye[1], point[2] - eye[2]};
    return cb_camera_tilt_near_plane(camera, unit, cb_dot(unit, from_eye), error);
}

bool cb_camera_set_range(cb_camera *camera, cb_range_shape shape, double blocks, cb_error *error)
{
    if ((unsigned)shape > CB_RANGE_SPHERE)
        return cb_fail(error, CB_ERR_USAGE, "the shape is %u, which is no cb_range_shape",
                       (unsigned)shape);
    if (!(blocks >= 0 && blocks <= CB_CHUNK_SIZE * CB_MAX_LOD_DISTANCE))
        return cb_fail(error, CB_ERR_LIMIT, "the range is %g blocks; expected 0 to %d", blocks,
                       CB_CHUNK_SIZE * CB_MAX_LOD_DISTANCE);
    if (blocks > 0)
        camera->distance = (int32_t)ceil(blocks / CB_CHUNK_SIZE);
    camera->range = shape;
    camera->range_blocks = shape == CB_RANGE_CUBE ? 0
                           : blocks > 0           ? blocks
                                                  : 16.0 * camera->distance;
    return true;
}

void cb_camera_near_blocks(const cb_camera *camera, int32_t min[3], int32_t max[3])
{
    assert(camera->kind == 0);
    const double margin = 1e-9; /* for rounding, and for a start exactly on a face */
    double eye[3];
    cb_camera_local_eye(camera, eye);
    for (int axis = 0; axis < 3; axis++) {
        const double centre = eye[axis] + camera->near_plane * camera->forward[axis];
        const double reach = camera->near_plane * (camera->tan_half_x * fabs(camera->right[axis]) +
                                                   camera->tan_half_y * fabs(camera->up[axis]));
        min[axis] = (int32_t)floor(centre - reach - margin);
        max[axis] = (int32_t)floor(centre + reach + margin);
    }
}

void cb_camera_eye_to_near_blocks(const cb_camera *camera, int32_t min[3], int32_t max[3])
{
    double eye[3];
    cb_camera_local_eye(camera, eye);
    cb_camera_near_blocks(camera, min, max);
    for (int axis = 0; axis < 3; axis++) {
        const int32_t block = CB_MIN((int32_t)eye[axis], CB_CHUNK_SIZE - 1);
        min[axis] = CB_MIN(min[axis], block);
        max[axis] = CB_MAX(max[axis], block);
    }
}
