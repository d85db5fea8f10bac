/* A camera's rays as linear functions of the pixel, and the pixels that a box may cover.
 * Positions here are in blocks from the lowest corner of the eye's chunk. */
#ifndef CB_SCORE_TRUTH_SCREEN_H
#define CB_SCORE_TRUTH_SCREEN_H

#include "cullbench.h"

/* From the top left of the screen. */
typedef struct cb_pixel {
    int32_t x, y;
} cb_pixel;

/* At depth t it is at origin + t * direction, and it meets nothing before `start`. */
typedef struct cb_ray {
    double origin[3], direction[3];
    double start; /* infinite if it never crosses an oblique near plane */
} cb_ray;

cb_ray cb_ray_of_pixel(const cb_camera *camera, cb_pixel pixel);

/* Whether a ray crosses a rectangle of the block grid, which is flat along `axis`, given the depth
 * at which it crosses that plane. Crossings happen in order of depth, then of axis. */
bool cb_ray_crosses(const cb_ray *ray, double depth, int axis, const int32_t min[3],
                    const int32_t max[3]);

/* The face that a ray meets. */
typedef struct cb_hit {
    float depth;      /* along forward; infinity if there is none */
    int32_t block[3]; /* the cell's lowest, counted from the lowest block of the eye's chunk */
    uint8_t side;     /* a cb_side */
    uint8_t level;
} cb_hit;

/* Gives the cell's coordinates among those of its level, and returns its node. */
cb_chunk_pos cb_hit_cell(const cb_camera *camera, const cb_hit *hit, int32_t cell[3]);

/* What becomes of the sunlight at a pixel. */
enum {
    CB_SHADE_DARK = 1,    /* the sun does not reach the opaque face that stops the ray */
    CB_SHADE_MISSING = 2, /* a caster that the pixel needs was dropped */
    CB_SHADE_LOST = 4,    /* and so a point that is in shadow would be lit */
};

/* Both ends are included. */
typedef struct cb_rect {
    int32_t left, top, right, bottom;
} cb_rect;

typedef struct cb_screen {
    const cb_camera *camera;
    double eye[3];
    bool parallel;
    /* But for rounding, pixel (x, y) has first + x * per_x + y * per_y: as its ray's direction, or
     * if the rays are parallel, as its origin less the eye. */
    double first[3], per_x[3], per_y[3];
    double longest; /* none of those has a larger component */
    /* The inverse: a step along axis a adds project[a] to (x * depth, y * depth, depth), or
     * if the rays are parallel, to (x, y, depth) from the middle of the screen. */
    double project[3][3];
} cb_screen;

/* The camera must outlast the screen. */
void cb_screen_init(cb_screen *screen, const cb_camera *camera);

/* Shrinks `rect` to hold no more than the pixels whose rays may touch the box, which may be flat.
 * False if none is left. */
bool cb_screen_clip_to_box(const cb_screen *screen, const int32_t min[3], const int32_t max[3],
                           cb_rect *rect);

#endif
