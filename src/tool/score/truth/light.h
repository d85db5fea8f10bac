/* Finds the first opaque face that sunlight meets on its way to a point.
 *
 * Seen from the sun, a point lies over only a few chunks, and over only a few faces of each. Two
 * grids across the light list them, and the ray from the point toward the sun is tested exactly
 * against those. Chunks are listed in the order in which light passes them. */
#ifndef CB_SCORE_TRUTH_LIGHT_H
#define CB_SCORE_TRUTH_LIGHT_H

#include "tool/score/truth/faces.h"

typedef struct cb_lighting {
    const double *sun; /* the unit vector toward it */
    /* Both NULL unless a picture is wanted: see cb_truth_shade. */
    const cb_pos_list *kept;
    uint8_t *shades;
} cb_lighting;

/* A point where a pixel's ray meets a face. */
typedef struct cb_receiver {
    double at[3]; /* from the corner of the eye's chunk */
    cb_target *target;
    uint32_t pixel;
    int side;
    bool opaque;
} cb_receiver;

typedef struct cb_light cb_light;

/* All that it is given must outlast it. Destroying takes NULL. */
cb_light *cb_light_create(const cb_lighting *lighting, const cb_world *world, cb_target *targets,
                          size_t count);
void cb_light_destroy(cb_light *light);

/* Notes the pixel in the point's caster, if it has one. Threads may share a light, so long as each
 * has its own pixels. */
void cb_light_receive(const cb_light *light, const cb_receiver *point);

#endif
