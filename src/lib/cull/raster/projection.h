/* A frame's camera, as the single-precision constants that the kernels work from.
 *
 * Boxes are given in blocks from the lowest corner of the eye's own block, so the coordinates of
 * cubes are small whole numbers wherever the eye is. Pixel (x, y) covers [x, x + 1) by [y, y + 1),
 * with y running down. */
#ifndef CB_CULL_RASTER_PROJECTION_H
#define CB_CULL_RASTER_PROJECTION_H

#include "base/frustum.h"
#include "lib/cull/raster/settings.h"

/* Vector kernels run past the end of a row, and past the last row, by less than this. */
#define CB_RASTER_PADDING 16

typedef struct cb_raster_view {
    bool cheap_transform;
    bool test_spheres;
    int32_t stride; /* floats from one row of the buffer to the next */
    float size_px[2];
    /* Taken from a box's min and max. They differ by the margin that absorbs rounding. */
    float eye_for_min[3], eye_for_max[3];
    /* A pixel belongs to a box if its centre is within this of the outline, along x and y at once:
     * 1/2 gives the pixels that it touches, and -1/2 those that it wholly covers. */
    float grow_px;
    float near_plane;
    float rotation[3][3]; /* rows: right and down, times the focal length in pixels; forward */
    float matrix[4][4]; /* view-projection, by rows; z / w is -1 at the near plane, 0 at infinity */
    float planes[CB_FRUSTUM_PLANES][4]; /* unit normals, pointing in */
    /* On each world axis, the ray through the centre of pixel (x - 1, y) is [0] x + [1] y + [2].
     * Being one pixel out lets truncation round both ends of a span. */
    float ray[3][3];
} cb_raster_view;

/* One view for each kind of box, since each rounds its own way. */
typedef struct cb_raster_views {
    cb_raster_view occluder; /* inward */
    cb_raster_view cube;     /* outward */
    cb_raster_view box;      /* the same, for what is known to pass the frustum */
    cb_raster_view group;    /* further outward, to hold every pixel of the boxes within */
    int32_t eye_block[3];    /* from the lowest block of the eye's chunk */
} cb_raster_views;

/* False for a lens so extreme that rounding would swamp the buffer. */
bool cb_raster_views_init(cb_raster_views *views, const cb_raster_settings *settings,
                          const cb_camera *camera);

/* Turns a value from the buffer into blocks along forward. */
float cb_raster_linear_depth(const cb_raster_view *view, float depth);

#endif
