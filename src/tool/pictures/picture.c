#include "tool/pictures/picture.h"

#include <stdlib.h>

#include "tool/pictures/lines.h"
#include "tool/system/memory.h"

static void ring_pixel(cb_canvas *canvas, cb_pixel pixel, int32_t radius, cb_colour colour)
{
    const int32_t zoom = cb_canvas_zoom(canvas);
    cb_canvas_ring(canvas, pixel.x, pixel.y, radius * zoom, 3 * zoom, CB_BLACK);
    cb_canvas_ring(canvas, pixel.x, pixel.y, radius * zoom, 1.5 * zoom, colour);
}

/* What goes over every view. The map is not seen from the eye, so it marks the chunk itself. */
static void annotate(const cb_picture *picture, const cb_legend *legend, cb_canvas *canvas)
{
    const cb_picture_options *options = &picture->options;
    const bool from_eye = options->view != CB_VIEW_MAP;
    const cb_chunk_mark *mark = from_eye ? picture->mark : NULL;
    const cb_pixel *ringed = mark && mark->has_pixel ? &mark->pixel : NULL;
    if (mark) {
        cb_screen screen;
        cb_screen_init(&screen, &picture->step->camera);
        cb_outline_chunk(canvas, &screen, mark->chunk, CB_MARK_COLOUR, cb_canvas_zoom(canvas));
    }
    const cb_pixel *keep_clear = options->has_pixel ? &options->pixel : ringed;
    if (!options->no_legend)
        cb_legend_draw(legend, canvas,
                       keep_clear ? (int32_t[]){keep_clear->x, keep_clear->y} : NULL);
    if (ringed)
        ring_pixel(canvas, *ringed, 11, CB_MARK_COLOUR);
    if (options->has_pixel && from_eye)
        ring_pixel(canvas, options->pixel, 16, (cb_colour){255, 230, 60});
}

bool cb_picture_write(const cb_picture *picture, FILE *file, cb_error *error)
{
    static cb_draw_view *const views[] = {
        [CB_VIEW_SCENE] = cb_draw_scene,
        [CB_VIEW_ERRORS] = cb_draw_errors,
        [CB_VIEW_DEPTH] = cb_draw_depth,
        [CB_VIEW_OCCLUDERS] = cb_draw_occluders,
        [CB_VIEW_MAP] = cb_draw_map,
        [CB_VIEW_WIREFRAME] = cb_draw_wireframe,
        [CB_VIEW_FILLED_WIREFRAME] = cb_draw_wireframe,
        [CB_VIEW_SHADOWS] = cb_draw_shadows,
    };
    const cb_picture_options *options = &picture->options;
    const int32_t width = picture->step->camera.width_px, height = picture->step->camera.height_px;
    cb_canvas canvas = {cb_new((size_t)width * height, sizeof(cb_colour)), width, height, width};

    cb_legend legend = {0};
    cb_legend_add(&legend, NULL, "frame %zu, %.36s", picture->step->frame, picture->culler_name);
    const cb_chunk_mark *mark = picture->mark;
    if (mark)
        cb_legend_add(&legend, &CB_MARK_COLOUR, "%s %s", cb_name_node(mark->chunk).text,
                      mark->verdict);
    bool ok = views[options->view](picture, &canvas, &legend, error);
    if (ok) {
        annotate(picture, &legend, &canvas);
        ok = cb_png_write(&canvas, file, error);
    }
    free(canvas.pixels);
    return ok;
}
