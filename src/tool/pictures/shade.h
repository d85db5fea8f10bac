/* Draws a world's blocks from the ray caster's hits. */
#ifndef CB_PICTURES_SHADE_H
#define CB_PICTURES_SHADE_H

#include "tool/pictures/canvas.h"
#include "tool/score/truth/truth.h"

typedef struct cb_shading {
    const cb_world *world;
    const cb_camera *camera; /* with the canvas's size */
    const cb_pos_list *only; /* as for cb_truth_trace */
    /* Optional. Replaces the lit colour of a face in a chunk. */
    cb_colour (*tint)(const void *context, cb_chunk_pos pos, cb_colour lit);
    const void *context;
    bool diagram; /* a dark backdrop, no haze and nothing see-through */
    /* NULL, or sorted chunks whose faces are never blended with others. */
    const cb_pos_list *unblended;
    const uint8_t *shades; /* NULL, or from cb_truth_shade: darkens what the sun does not reach */
} cb_shading;

/* If `stops` is not NULL, it gets each pixel's opaque hit, to free. */
bool cb_shade_world(cb_truth *truth, const cb_shading *shading, cb_canvas *canvas, cb_hit **stops,
                    cb_error *error);

/* How bright a cb_side is, up to 1. */
double cb_side_light(int side);

#endif
