/* Tells a pixel that culling spoiled from one that differs only by the rasteriser's rounding.
 *
 * A rasteriser moves corners by a fraction of a pixel, and a shadow map answers for a whole texel,
 * so either can show a face that no exact ray would meet. This follows the pixel's own ray through
 * the mesher's quads in double precision. It shares nothing with the ray caster of --truth, which
 * steps through blocks. */
#ifndef CB_DRAW_EXACT_PIXEL_H
#define CB_DRAW_EXACT_PIXEL_H

#include "base/chunk_map.h"
#include "base/node.h"
#include "tool/replay/drawer.h"

/* Fill in the first group of members and zero the rest. It serves one frame. */
typedef struct cb_exact_frame {
    const cb_world *world;
    const cb_camera *camera;
    const double *sun; /* toward it; NULL without shadows */
    cb_unit unit;
    const cb_pos_list *drawn, *casters; /* units, as cb_unit_of names them, sorted */
    const cb_draw_request *request;     /* for its floors; it may be NULL */

    cb_map chunks; /* the quads of those that rays have met */
    /* Once a pixel has been asked about: how far each level's nodes go from the eye's, or -1. */
    bool has_reaches;
    int32_t reaches[CB_LEVELS];
    cb_quad *scratch;
} cb_exact_frame;

/* Whether the pixel, counted from the bottom left, lacks a face or a shadow that it would have with
 * nothing culled. */
bool cb_exact_pixel_is_wrong(cb_exact_frame *frame, int32_t x, int32_t y);

void cb_exact_frame_free(cb_exact_frame *frame);

#endif
