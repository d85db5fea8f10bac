#include "tool/pictures/canvas.h"

#include <math.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/build_info.h"

static uint8_t channel(double value)
{
    return (uint8_t)CB_MIN(CB_MAX(value + 0.5, 0), 255);
}

cb_colour cb_colour_mix(cb_colour a, cb_colour b, double share)
{
    return (cb_colour){channel(a.r + (b.r - a.r) * share), channel(a.g + (b.g - a.g) * share),
                       channel(a.b + (b.b - a.b) * share)};
}

cb_colour cb_colour_scale(cb_colour colour, double factor)
{
    return cb_colour_mix(CB_BLACK, colour, factor);
}

cb_colour cb_colour_grey(cb_colour colour)
{
    const uint8_t luma = channel(0.30 * colour.r + 0.59 * colour.g + 0.11 * colour.b);
    return (cb_colour){luma, luma, luma};
}

cb_canvas cb_canvas_part(const cb_canvas *canvas, int32_t x, int32_t y, int32_t width,
                         int32_t height)
{
    return (cb_canvas){cb_canvas_at(canvas, x, y), width, height, canvas->stride};
}

void cb_canvas_blend(cb_canvas *canvas, int32_t x, int32_t y, cb_colour colour, double opacity)
{
    if (x < 0 || y < 0 || x >= canvas->width_px || y >= canvas->height_px)
        return;
    cb_colour *pixel = cb_canvas_at(canvas, x, y);
    *pixel = cb_colour_mix(*pixel, colour, opacity);
}

void cb_canvas_fill(cb_canvas *canvas, int32_t x, int32_t y, int32_t width, int32_t height,
                    cb_colour colour, double opacity)
{
    for (int32_t row = y; row < y + height; row++) {
        for (int32_t column = x; column < x + width; column++)
            cb_canvas_blend(canvas, column, row, colour, opacity);
    }
}

void cb_canvas_clear(cb_canvas *canvas, cb_colour colour)
{
    cb_canvas_fill(canvas, 0, 0, canvas->width_px, canvas->height_px, colour, 1);
}

void cb_canvas_ring(cb_canvas *canvas, double x, double y, double radius, double thickness,
                    cb_colour colour)
{
    const int32_t reach = (int32_t)(radius + thickness) + 2;
    for (int32_t row = (int32_t)y - reach; row <= (int32_t)y + reach; row++) {
        for (int32_t column = (int32_t)x - reach; column <= (int32_t)x + reach; column++) {
            const double away = sqrt((column - x) * (column - x) + (row - y) * (row - y));
            const double cover = (thickness + 1) / 2 - fabs(away - radius);
            if (cover > 0)
                cb_canvas_blend(canvas, column, row, colour, CB_MIN(cover, 1));
        }
    }
}

int32_t cb_canvas_zoom(const cb_canvas *canvas)
{
    return CB_MAX(1, CB_MIN((canvas->width_px + 320) / 800, (canvas->height_px + 180) / 450));
}

/* ---- PNG files ---- */

#if CB_HAVE_PICTURES

#include <png.h>

bool cb_png_available(cb_error *error)
{
    (void)error;
    return true;
}

bool cb_png_write(const cb_canvas *canvas, FILE *file, cb_error *error)
{
    _Static_assert(sizeof(cb_colour) == 3, "libpng reads the pixels as bytes");
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)canvas->width_px,
        .height = (png_uint_32)canvas->height_px,
        .format = PNG_FORMAT_RGB,
    };
    const png_int_32 stride = (png_int_32)(canvas->stride * sizeof(cb_colour));
    return png_image_write_to_stdio(&image, file, 0, canvas->pixels, stride, NULL) ||
           ferror(file) || cb_fail(error, CB_ERR_IO, "cannot encode a PNG: %s", image.message);
}

#else

bool cb_png_available(cb_error *error)
{
    return cb_fail(error, CB_ERR_UNSUPPORTED,
                   "this build cannot draw pictures; install libpng-dev and build it again");
}

bool cb_png_write(const cb_canvas *canvas, FILE *file, cb_error *error)
{
    (void)canvas;
    (void)file;
    return cb_png_available(error);
}

#endif
