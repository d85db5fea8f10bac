/* Text on a canvas. */
#ifndef CB_PICTURES_FONT_H
#define CB_PICTURES_FONT_H

#include "tool/pictures/canvas.h"

/* Letters are 6 by 11 dots of `zoom` pixels, spacing included. Those that the font lacks show as
 * question marks. */
#define CB_LETTER_WIDTH 6
#define CB_LETTER_HEIGHT 11
void cb_canvas_text(cb_canvas *canvas, int32_t x, int32_t y, int32_t zoom, const char *text,
                    cb_colour colour);

#endif
