/* Defaults, limits and rays of a cb_camera. */
#ifndef CB_BASE_CAMERA_H
#define CB_BASE_CAMERA_H

#include "cullbench.h"

#define CB_NEAR_PLANE 0.05
#define CB_MIN_FOV 0.1
#define CB_MAX_FOV 179.0
#define CB_MIN_ORTHO_SIZE 0.001 /* in blocks, across or up */
#define CB_MAX_ORTHO_SIZE 1e6
#define CB_MIN_NEAR_PLANE 1e-4 /* of a perspective */
#define CB_MAX_PLAIN_NEAR 16   /* a perspective with its near plane further off is oblique */
#define CB_MAX_SCREEN_PX 16384
#define CB_DEFAULT_LENS ((cb_lens){.fov = 70, .width_px = 1920, .height_px = 1080, .distance = 12})

bool cb_fov_check(double fov, cb_error *error);
bool cb_ortho_size_check(double blocks, cb_error *error);

static inline bool cb_camera_is_orthographic(const cb_camera *camera)
{
    return camera->kind & CB_CAMERA_ORTHOGRAPHIC;
}

/* The eye from the lowest corner of its own chunk: exact, and in [0, 16]. Working from here and
 * from chunk offsets keeps answers the same at any distance from the origin. */
void cb_camera_local_eye(const cb_camera *camera, double eye[3]);

/* The direction through a point of the screen, scaled to 1 along forward. Both coordinates run
 * from -1 to 1, x to the right and y up. */
void cb_camera_ray(const cb_camera *camera, double x, double y, double direction[3]);
/* Where that ray has depth 0, from the eye. Unless the camera is orthographic, it is the eye. */
void cb_camera_ray_origin(const cb_camera *camera, double x, double y, double origin[3]);

#endif
