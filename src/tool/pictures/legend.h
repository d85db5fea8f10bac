/* The box of captions in a corner of a picture. */
#ifndef CB_PICTURES_LEGEND_H
#define CB_PICTURES_LEGEND_H

#include "base/error.h"
#include "tool/pictures/canvas.h"

typedef struct cb_legend_line {
    char text[80];
    bool has_swatch;
    cb_colour swatch;
} cb_legend_line;

/* All zeroes is empty. */
typedef struct cb_legend {
    cb_legend_line lines[11];
    int count;
} cb_legend;

/* `swatch` may be NULL. Text that is too long is cut. */
void cb_legend_add(cb_legend *legend, const cb_colour *swatch, const char *format, ...)
    CB_PRINTF(3, 4);

/* In the bottom left corner, or the top left if that leaves `keep_clear` (x, y) showing and the
 * other would not. A picture that it would largely cover gets none. */
void cb_legend_draw(const cb_legend *legend, cb_canvas *canvas, const int32_t keep_clear[2]);

#endif
