#include "base/error.h"
#include "tool/build_info.h"
#include "tool/pictures/canvas.h"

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
