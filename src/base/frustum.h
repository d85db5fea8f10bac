/* The tests of boxes against planes that define candidates: a frustum's four sides and near plane,
 * and for shadow casters, the frustum swept toward the sun. */
#ifndef CB_BASE_FRUSTUM_H
#define CB_BASE_FRUSTUM_H

#include "cullbench.h"

#define CB_FRUSTUM_PLANES 5 /* the near plane is last */
#define CB_VOLUME_PLANES 16 /* the most that sweeping a cascade's seven can give */

/* A point p from the eye is inside when normal . p >= offset. The normal is at most 1 long. */
typedef struct cb_plane {
    double normal[3], offset;
} cb_plane;

/* A convex part of space, which need not be bounded. */
typedef struct cb_volume {
    double eye[3];
    int count;
    cb_plane planes[CB_VOLUME_PLANES];
} cb_volume;

/* The frustum of a camera of any kind. */
void cb_volume_of_camera(cb_volume *volume, const cb_camera *camera);
/* Holds every point that receives shadows: the frustum, cut to the cascade and not yet grown by the
 * filter. The sun is as in cb_caster_request. */
void cb_volume_of_receivers(cb_volume *volume, const cb_camera *camera, const cb_sun *sun);
/* That, swept toward the sun and grown by the filter. */
void cb_volume_of_casters(cb_volume *volume, const cb_camera *camera, const cb_sun *sun);
/* False only if the box is wholly outside a plane. */
bool cb_volume_meets_box(const cb_volume *volume, const cb_box *box);

/* The chunk at offset k from the eye's chunk passes a plane when step . k + bias >= 0. The terms
 * are integers, so every order of summing gives one answer, and a box that touches passes. */
typedef struct cb_frustum_plane {
    int64_t step[3];
    int64_t bias;
} cb_frustum_plane;

/* A volume and the range, for tests of whole chunks. */
typedef struct cb_frustum {
    cb_chunk_pos centre;
    int32_t distance;
    int count;
    cb_frustum_plane planes[CB_VOLUME_PLANES];
    cb_camera camera; /* for its range, if that is round */
} cb_frustum;

void cb_frustum_init(cb_frustum *frustum, const cb_camera *camera);
void cb_frustum_of_volume(cb_frustum *frustum, const cb_camera *camera, const cb_volume *volume);

/* In range and not wholly outside any plane. */
bool cb_frustum_has_chunk(const cb_frustum *frustum, cb_chunk_pos pos);

/* The same for 8x8x8 chunks from `corner` up, against the range and the first `plane_count` planes.
 * Clears the bits of those that fail, in word y at bit z * 8 + x. Returns whether any is left. */
bool cb_frustum_clip_region(const cb_frustum *frustum, int plane_count, cb_chunk_pos corner,
                            uint64_t mask[8]);

/* Whether every chunk from min to max, both included, is in range. */
bool cb_range_holds_chunks(const cb_camera *camera, cb_chunk_pos min, cb_chunk_pos max);

/* False only if the box is wholly outside a plane or out of range. */
bool cb_camera_may_see_box(const cb_camera *camera, const cb_box *box);
/* False only if it is wholly outside a plane. */
bool cb_camera_frustum_meets_box(const cb_camera *camera, const cb_box *box);
/* Whether any of it, and whether all of it, is in range. */
bool cb_camera_range_meets_box(const cb_camera *camera, const cb_box *box);
bool cb_camera_range_holds_box(const cb_camera *camera, const cb_box *box);

#endif
