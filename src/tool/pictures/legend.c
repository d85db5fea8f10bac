#include "tool/pictures/legend.h"

#include <stdarg.h>
#include <string.h>

#include "base/array.h"

#define MARGIN 4 /* in dots */
#define SWATCH 7

void cb_legend_add(cb_legend *legend, const cb_colour *swatch, const char *format, ...)
{
    if (legend->count == CB_COUNT_OF(legend->lines))
        return;
    cb_legend_line *line = &legend->lines[legend->count++];
    *line = (cb_legend_line){.has_swatch = swatch != NULL, .swatch = swatch ? *swatch : CB_BLACK};
    va_list values;
    va_start(values, format);
    vsnprintf(line->text, sizeof line->text, format, values);
    va_end(values);
}

static int32_t indent_of(const cb_legend_line *line)
{
    return MARGIN + (line->has_swatch ? SWATCH + MARGIN : 0);
}

void cb_legend_draw(const cb_legend *legend, cb_canvas *canvas, const int32_t keep_clear[2])
{
    const int32_t zoom = cb_canvas_zoom(canvas);
    int32_t width = 0;
    for (int i = 0; i < legend->count; i++) {
        const cb_legend_line *line = &legend->lines[i];
        const int32_t text_width = (int32_t)strlen(line->text) * CB_LETTER_WIDTH;
        width = CB_MAX(width, (indent_of(line) + text_width + MARGIN) * zoom);
    }
    const int32_t height = (legend->count * CB_LETTER_HEIGHT + 2 * MARGIN - 2) * zoom;
    if (canvas->width_px < 400 || height > canvas->height_px / 3)
        return;

    int32_t top = canvas->height_px - height;
    if (keep_clear && keep_clear[0] < width && keep_clear[1] >= top)
        top = 0;
    cb_canvas_fill(canvas, 0, top, width, height, CB_BACKDROP, 0.85);
    for (int i = 0; i < legend->count; i++) {
        const cb_legend_line *line = &legend->lines[i];
        const int32_t y = top + (MARGIN + i * CB_LETTER_HEIGHT) * zoom;
        if (line->has_swatch) {
            cb_canvas_fill(canvas, MARGIN * zoom - 1, y - 1, SWATCH * zoom + 2, SWATCH * zoom + 2,
                           CB_WHITE, 0.4);
            cb_canvas_fill(canvas, MARGIN * zoom, y, SWATCH * zoom, SWATCH * zoom, line->swatch, 1);
        }
        cb_canvas_text(canvas, indent_of(line) * zoom, y, zoom, line->text,
                       (cb_colour){232, 234, 238});
    }
}
