/* Defaults, limits and helpers for cb_camera. */
#ifndef CB_VIEW_CAMERA_H
#define CB_VIEW_CAMERA_H

#include "cullbench.h"

#define CB_NEAR_PLANE 0.05
#define CB_MIN_FOV 0.1
#define CB_MAX_FOV 179.0
#define CB_MIN_ORTHO_SIZE 0.001 /* in blocks, across or up */
#define CB_MAX_ORTHO_SIZE 1e6
#define CB_MIN_NEAR_PLANE 1e-4 /* of a perspective */
#define CB_MAX_SCREEN_PX 16384
#define CB_DEFAULT_LENS ((cb_lens){.fov = 70, .width_px = 1920, .height_px = 1080, .distance = 12})

bool cb_fov_check(double fov, cb_error *error);
bool cb_ortho_size_check(double blocks, cb_error *error);
/* Once the eye is set, checks it and the lens, and fills in the chunk, the screen and the distance.
 */
bool cb_camera_place(cb_camera *camera, const cb_lens *lens, cb_error *error);

/* cb_camera_set_near_plane for a unit normal, and the plane's distance from the eye along it. */
bool cb_camera_tilt_near_plane(cb_camera *camera, const double normal[3], double distance,
                               cb_error *error);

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

/* The blocks that the near rectangle's bounding box touches, both ends included, counted from the
 * lowest block of the eye's chunk. Every ray starts in one of them. For plain cameras only. */
void cb_camera_near_blocks(const cb_camera *camera, int32_t min[3], int32_t max[3]);
/* The same for the bounding box of that rectangle and the eye. If none of these is opaque, every
 * ray is as good as one from the eye itself. */
void cb_camera_eye_to_near_blocks(const cb_camera *camera, int32_t min[3], int32_t max[3]);

#endif
