/* Smooth lines, flat or in perspective, and the geometry that pictures share. */
#ifndef CB_PICTURES_LINES_H
#define CB_PICTURES_LINES_H

#include "base/node.h"
#include "tool/pictures/canvas.h"
#include "tool/score/truth/screen.h"

typedef struct cb_pen {
    cb_canvas *canvas;
    cb_colour colour;
    double opacity;
    double width_px;
    const cb_hit *behind; /* NULL, or one hit a pixel: lines do not show through them */
    bool parallel;        /* a line's ends give the depth itself */
} cb_pen;

/* Each end is x, y and 1 / depth; the last matters only with `behind`. */
void cb_pen_line(const cb_pen *pen, const double from[3], const double to[3]);

/* These take points as a cb_screen does: in blocks from the lowest corner of the eye's chunk. */
void cb_pen_segment(const cb_pen *pen, const cb_screen *screen, const double from[3],
                    const double to[3]);
void cb_pen_chunk(const cb_pen *pen, const cb_screen *screen, cb_chunk_pos pos);
/* The chunk's edges, bold and bordered with black. */
void cb_outline_chunk(cb_canvas *canvas, const cb_screen *screen, cb_chunk_pos pos,
                      cb_colour colour, int32_t zoom);

/* Where a chunk's lowest corner is, in those terms. */
void cb_chunk_corner(const cb_camera *camera, cb_chunk_pos pos, double corner[3]);

/* To x * depth, y * depth and depth, or for an orthographic camera, to x, y and depth. */
void cb_project_point(const cb_screen *screen, const double point[3], double projected[3]);

typedef struct cb_box_entry {
    double depth; /* infinity for a miss */
    int axis;     /* of the side by which the ray enters; -1 for a miss, or a start inside */
} cb_box_entry;

/* For a pixel's ray, and a box given from the eye. */
cb_box_entry cb_pixel_enter_box(const cb_camera *camera, cb_pixel pixel, const cb_box *box);

#endif
