/* The views of a culler's debug buffers: its depths and its occluders. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/pictures/lines.h"
#include "tool/pictures/paints.h"
#include "tool/pictures/picture.h"
#include "tool/pictures/shade.h"
#include "tool/system/memory.h"

static bool get_debug(const cb_picture *picture, const char *what, cb_culler_debug *debug,
                      cb_error *error)
{
    const cb_culler_info *info = picture->chain->info;
    for (size_t i = 0; i < info->link_count; i++) {
        if (info->links[i].table->debug)
            return cb_view_debug(picture->chain->view, debug, error);
    }
    return cb_fail(error, CB_ERR_USAGE, "culler %s has no %s to draw; try --view map",
                   picture->culler_name, what);
}

/* Light and warm when near, dark and cool when far, so that it reads without colour too. */
static cb_colour colour_of_depth(double depth, const cb_camera *camera)
{
    static const cb_colour ramp[] = {
        {255, 244, 180}, {250, 190, 70}, {90, 176, 130}, {44, 116, 160}, {66, 50, 136}};
    const int last = (int)CB_COUNT_OF(ramp) - 1;
    const double farthest = CB_CHUNK_SIZE * (camera->distance + 1.0);
    const double at = depth > 1 ? last * CB_MIN(log(depth) / log(farthest), 1) : 0;
    const int below = CB_MIN((int)at, last - 1);
    return cb_colour_mix(ramp[below], ramp[below + 1], at - below);
}

float cb_debug_depth_at(const cb_culler_debug *debug, const cb_camera *camera, cb_pixel pixel)
{
    const size_t row = (size_t)((pixel.y + 0.5) * debug->height_px / camera->height_px);
    const size_t column = (size_t)((pixel.x + 0.5) * debug->width_px / camera->width_px);
    return debug->depth[row * debug->width_px + column];
}

bool cb_draw_depth(const cb_picture *picture, cb_canvas *canvas, cb_legend *legend, cb_error *error)
{
    const cb_camera *camera = &picture->step->camera;
    cb_culler_debug debug;
    if (!get_debug(picture, "depth buffer", &debug, error))
        return false;
    cb_canvas_clear(canvas, CB_BACKDROP);
    if (!debug.depth || debug.width_px < 1 || debug.height_px < 1) {
        cb_legend_add(legend, NULL, "no depth buffer in this frame");
        return true;
    }
    for (int32_t y = 0; y < canvas->height_px; y++) {
        for (int32_t x = 0; x < canvas->width_px; x++) {
            const float depth = cb_debug_depth_at(&debug, camera, (cb_pixel){x, y});
            if (depth < INFINITY)
                *cb_canvas_at(canvas, x, y) = colour_of_depth(depth, camera);
        }
    }
    cb_legend_add(legend, NULL, "%dx%d buffer, hiding all beyond:", (int)debug.width_px,
                  (int)debug.height_px);
    for (int depth = 2; depth <= CB_CHUNK_SIZE * (camera->distance + 1); depth *= 4) {
        const cb_colour swatch = colour_of_depth(depth, camera);
        cb_legend_add(legend, &swatch, "%d blocks", depth);
    }
    cb_legend_add(legend, &CB_BACKDROP, "open");
    return true;
}

typedef struct box_painter {
    cb_canvas *canvas;
    cb_screen screen;
    float *depths;
    cb_box box; /* the one being painted, from the eye */
    cb_colour colour;
} box_painter;

static void paint_box_pixel(box_painter *self, cb_pixel pixel, float *nearest)
{
    const cb_camera *camera = self->screen.camera;
    const cb_box_entry entry = cb_pixel_enter_box(camera, pixel, &self->box);
    const cb_ray ray = cb_ray_of_pixel(camera, pixel);
    const int axis = entry.axis;
    const double depth = entry.depth;
    if (axis < 0 || (float)depth >= *nearest)
        return;
    *nearest = (float)depth;

    double from_edge = INFINITY;
    for (int a = 0; a < 3; a++) {
        const double at = ray.origin[a] - self->screen.eye[a] + ray.direction[a] * depth;
        if (a != axis)
            from_edge = CB_MIN(from_edge, CB_MIN(at - self->box.min[a], self->box.max[a] - at));
    }
    const double from_edge_px = from_edge / ((self->screen.parallel ? 2 : 2 * depth) *
                                             camera->tan_half_y / camera->height_px);
    const double light = cb_side_light(2 * axis + (ray.direction[axis] < 0));
    *cb_canvas_at(self->canvas, pixel.x, pixel.y) =
        cb_colour_scale(self->colour, light * (0.45 + 0.55 * CB_MIN(from_edge_px / 1.5, 1)));
}

static void paint_box(box_painter *self, const cb_debug_occluder *occluder)
{
    const cb_camera *camera = self->screen.camera;
    int32_t min[3], max[3];
    double nearest = 0;
    for (int a = 0; a < 3; a++) {
        self->box.min[a] = occluder->box.min[a] - camera->eye[a];
        self->box.max[a] = occluder->box.max[a] - camera->eye[a];
        /* A plug-in may hand out anything. */
        if (!(self->box.min[a] > -1e6 && self->box.min[a] <= self->box.max[a] &&
              self->box.max[a] < 1e6))
            return;
        min[a] = (int32_t)floor(self->box.min[a] + self->screen.eye[a]);
        max[a] = (int32_t)ceil(self->box.max[a] + self->screen.eye[a]);
        nearest +=
            camera->forward[a] * (camera->forward[a] > 0 ? self->box.min[a] : self->box.max[a]);
    }
    cb_rect rect = {0, 0, camera->width_px - 1, camera->height_px - 1};
    if (!cb_screen_clip_to_box(&self->screen, min, max, &rect))
        return;

    /* Steps that keep the hues of neighbours well apart. */
    const cb_chunk_pos pos = occluder->chunk;
    self->colour = cb_colour_of_hash((
        uint64_t)(((int64_t)pos.x * 137 + (int64_t)pos.y * 181 + (int64_t)pos.z * 79) % 360 + 360));
    for (int32_t y = rect.top; y <= rect.bottom; y++) {
        float *row = self->depths + (size_t)y * camera->width_px;
        for (int32_t x = rect.left; x <= rect.right; x++) {
            if (row[x] > nearest)
                paint_box_pixel(self, (cb_pixel){x, y}, &row[x]);
        }
    }
}

static cb_colour dim(const void *context, cb_chunk_pos pos, cb_colour lit)
{
    (void)context;
    (void)pos;
    return cb_colour_mix(CB_BACKDROP, cb_colour_grey(lit), 0.5);
}

bool cb_draw_occluders(const cb_picture *picture, cb_canvas *canvas, cb_legend *legend,
                       cb_error *error)
{
    const cb_step *step = picture->step;
    const cb_shading shading = {step->world, &step->camera, .tint = dim, .diagram = true};
    cb_culler_debug debug;
    if (!get_debug(picture, "occluders", &debug, error) ||
        !cb_shade_world(picture->truth, &shading, canvas, NULL, error))
        return false;
    const size_t pixel_count = (size_t)canvas->width_px * canvas->height_px;
    box_painter painter = {.canvas = canvas, .depths = cb_new_unset(pixel_count * sizeof(float))};
    for (size_t i = 0; i < pixel_count; i++)
        painter.depths[i] = INFINITY;
    cb_screen_init(&painter.screen, &step->camera);

    const uint32_t wanted = picture->options.levels;
    size_t counts[32] = {0};
    for (size_t i = 0; i < debug.occluder_count; i++) {
        const int32_t level = CB_MIN(CB_MAX(debug.occluders[i].level, 0), 31);
        counts[level]++;
        if (!wanted || wanted >> level & 1)
            paint_box(&painter, &debug.occluders[i]);
    }
    free(painter.depths);

    cb_legend_add(legend, NULL, "%zu occluders, coloured by chunk", debug.occluder_count);
    for (int level = 0; level < 32; level++) {
        if (counts[level])
            cb_legend_add(legend, NULL, "level %d: %zu%s", level, counts[level],
                          !wanted || wanted >> level & 1 ? "" : " (not shown)");
    }
    return true;
}
