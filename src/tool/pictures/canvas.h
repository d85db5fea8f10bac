/* An RGB image and plain drawing on it. Pixel (x, y) has its centre at those whole numbers, from
 * the top left, and whatever falls outside is dropped. */
#ifndef CB_PICTURES_CANVAS_H
#define CB_PICTURES_CANVAS_H

#include <stdio.h>

#include "cullbench.h"

typedef struct cb_colour {
    uint8_t r, g, b;
} cb_colour;

#define CB_WHITE ((cb_colour){255, 255, 255})
#define CB_BLACK ((cb_colour){0, 0, 0})
#define CB_BACKDROP ((cb_colour){16, 19, 26})

/* `share` of the way from a to b. */
cb_colour cb_colour_mix(cb_colour a, cb_colour b, double share);
cb_colour cb_colour_scale(cb_colour colour, double factor);
cb_colour cb_colour_grey(cb_colour colour);

typedef struct cb_canvas {
    cb_colour *pixels;
    int32_t width_px, height_px;
    size_t stride; /* pixels from row to row */
} cb_canvas;

/* Shares the pixels. The part must lie within the canvas. */
cb_canvas cb_canvas_part(const cb_canvas *canvas, int32_t x, int32_t y, int32_t width,
                         int32_t height);

static inline cb_colour *cb_canvas_at(const cb_canvas *canvas, int32_t x, int32_t y)
{
    return &canvas->pixels[(size_t)y * canvas->stride + x];
}

void cb_canvas_blend(cb_canvas *canvas, int32_t x, int32_t y, cb_colour colour, double opacity);
void cb_canvas_fill(cb_canvas *canvas, int32_t x, int32_t y, int32_t width, int32_t height,
                    cb_colour colour, double opacity);
void cb_canvas_clear(cb_canvas *canvas, cb_colour colour);
void cb_canvas_ring(cb_canvas *canvas, double x, double y, double radius, double thickness,
                    cb_colour colour);

/* How many pixels a dot of text or a bold line takes at this size of picture. */
int32_t cb_canvas_zoom(const cb_canvas *canvas);

/* Says which package is missing in a build without libpng. */
bool cb_png_available(cb_error *error);
/* A failed write shows in the stream's error flag. */
bool cb_png_write(const cb_canvas *canvas, FILE *file, cb_error *error);

/* ---- Text ---- */

/* Letters are 6 by 11 dots of `zoom` pixels, spacing included. Those that the font lacks show as
 * question marks. */
#define CB_LETTER_WIDTH 6
#define CB_LETTER_HEIGHT 11
void cb_canvas_text(cb_canvas *canvas, int32_t x, int32_t y, int32_t zoom, const char *text,
                    cb_colour colour);

#endif
