/* Steps in making a cb_camera, and the blocks where its rays start. */
#ifndef CB_VIEW_CAMERA_H
#define CB_VIEW_CAMERA_H

#include "base/camera.h"

/* Once the eye is set, checks it and the lens, and fills in the chunk, the screen and the distance.
 */
bool cb_camera_place(cb_camera *camera, const cb_lens *lens, cb_error *error);

/* cb_camera_set_near_plane for a unit normal, and the plane's distance from the eye along it. */
bool cb_camera_tilt_near_plane(cb_camera *camera, const double normal[3], double distance,
                               cb_error *error);

/* The blocks that the near rectangle's bounding box touches, both ends included, counted from the
 * lowest block of the eye's chunk. Every ray starts in one of them. For plain cameras only. */
void cb_camera_near_blocks(const cb_camera *camera, int32_t min[3], int32_t max[3]);
/* The same for the bounding box of that rectangle and the eye. If none of these is opaque, every
 * ray is as good as one from the eye itself. */
void cb_camera_eye_to_near_blocks(const cb_camera *camera, int32_t min[3], int32_t max[3]);

#endif
