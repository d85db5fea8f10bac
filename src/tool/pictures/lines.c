#include "tool/pictures/lines.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"

/* Keeps the part of a segment where sign * (coordinate - limit) >= 0. False if there is none. */
static bool clip(double ends[2][3], int coordinate, double sign, double limit)
{
    const double inside[2] = {sign * (ends[0][coordinate] - limit),
                              sign * (ends[1][coordinate] - limit)};
    if (inside[0] < 0 && inside[1] < 0)
        return false;
    if (inside[0] < 0 || inside[1] < 0) {
        const int out = inside[1] < 0;
        const double share = inside[out] / (inside[out] - inside[!out]);
        for (int i = 0; i < 3; i++)
            ends[out][i] += (ends[!out][i] - ends[out][i]) * share;
    }
    return true;
}

/* An edge lies between the pixels around it, so it shows unless all of those are nearer. */
static bool is_hidden(const cb_pen *pen, const double at[3])
{
    const cb_canvas *canvas = pen->canvas;
    for (int i = 0; i < 4; i++) {
        const int32_t x = (int32_t)floor(at[0]) + i % 2, y = (int32_t)floor(at[1]) + i / 2;
        if (x < 0 || y < 0 || x >= canvas->width_px || y >= canvas->height_px)
            continue;
        const float depth = pen->behind[(size_t)y * canvas->width_px + x].depth;
        if (pen->parallel ? depth > at[2] - 0.05 : depth * at[2] > 0.998)
            return false;
    }
    return true;
}

/* One column of a flat line, or one row of a steep one. */
static void draw_cross_section(const cb_pen *pen, const double at[3], int along)
{
    const double centre = at[!along], reach = (pen->width_px + 1) / 2;
    int32_t pixel[2];
    pixel[along] = (int32_t)lround(at[along]);
    for (int32_t i = (int32_t)ceil(centre - reach); i < centre + reach; i++) {
        pixel[!along] = i;
        const double cover = CB_MIN(reach - fabs(i - centre), 1);
        cb_canvas_blend(pen->canvas, pixel[0], pixel[1], pen->colour, pen->opacity * cover);
    }
}

void cb_pen_line(const cb_pen *pen, const double from[3], const double to[3])
{
    double ends[2][3];
    memcpy(ends[0], from, sizeof ends[0]);
    memcpy(ends[1], to, sizeof ends[1]);
    if (!clip(ends, 0, 1, -1) || !clip(ends, 0, -1, pen->canvas->width_px) ||
        !clip(ends, 1, 1, -1) || !clip(ends, 1, -1, pen->canvas->height_px))
        return;
    const int along = fabs(ends[1][1] - ends[0][1]) > fabs(ends[1][0] - ends[0][0]);
    const int first = ends[1][along] < ends[0][along];
    const double *start = ends[first], *end = ends[!first];
    for (int32_t i = (int32_t)ceil(start[along]); i < end[along]; i++) {
        const double share = (i - start[along]) / (end[along] - start[along]);
        double at[3];
        for (int k = 0; k < 3; k++)
            at[k] = start[k] + (end[k] - start[k]) * share;
        if (!pen->behind || !is_hidden(pen, at))
            draw_cross_section(pen, at, along);
    }
}

void cb_project_point(const cb_screen *screen, const double point[3], double projected[3])
{
    for (int i = 0; i < 3; i++) {
        projected[i] = 0;
        for (int a = 0; a < 3; a++)
            projected[i] += (point[a] - screen->eye[a]) * screen->project[a][i];
    }
    if (screen->parallel) {
        projected[0] += (screen->camera->width_px - 1) / 2.0;
        projected[1] += (screen->camera->height_px - 1) / 2.0;
    }
}

void cb_pen_segment(const cb_pen *pen, const cb_screen *screen, const double from[3],
                    const double to[3])
{
    double ends[2][3];
    cb_project_point(screen, from, ends[0]);
    cb_project_point(screen, to, ends[1]);
    if (!clip(ends, 2, 1, screen->camera->near_plane))
        return;
    cb_pen own = *pen;
    own.parallel = screen->parallel;
    for (int i = 0; i < 2 && !screen->parallel; i++) {
        ends[i][2] = 1 / ends[i][2];
        ends[i][0] *= ends[i][2];
        ends[i][1] *= ends[i][2];
    }
    cb_pen_line(&own, ends[0], ends[1]);
}

void cb_chunk_corner(const cb_camera *camera, cb_chunk_pos pos, double corner[3])
{
    pos = cb_node_chunk(pos);
    corner[0] = (double)(pos.x - camera->chunk.x) * CB_CHUNK_SIZE;
    corner[1] = (double)(pos.y - camera->chunk.y) * CB_CHUNK_SIZE;
    corner[2] = (double)(pos.z - camera->chunk.z) * CB_CHUNK_SIZE;
}

void cb_pen_chunk(const cb_pen *pen, const cb_screen *screen, cb_chunk_pos pos)
{
    for (int edge = 0; edge < 12; edge++) {
        const int along = edge / 4;
        double from[3], to[3];
        cb_chunk_corner(screen->camera, pos, from);
        from[(along + 1) % 3] += edge & 1 ? cb_node_width(pos) : 0;
        from[(along + 2) % 3] += edge & 2 ? cb_node_width(pos) : 0;
        memcpy(to, from, sizeof to);
        to[along] += cb_node_width(pos);
        cb_pen_segment(pen, screen, from, to);
    }
}

void cb_outline_chunk(cb_canvas *canvas, const cb_screen *screen, cb_chunk_pos pos,
                      cb_colour colour, int32_t zoom)
{
    cb_pen_chunk(&(cb_pen){canvas, CB_BLACK, .opacity = 0.8, .width_px = 2.0 + zoom}, screen, pos);
    cb_pen_chunk(&(cb_pen){canvas, colour, .opacity = 1, .width_px = 0.5 + zoom}, screen, pos);
}

cb_box_entry cb_pixel_enter_box(const cb_camera *camera, cb_pixel pixel, const cb_box *box)
{
    const cb_ray ray = cb_ray_of_pixel(camera, pixel);
    double eye[3];
    cb_camera_local_eye(camera, eye);
    const cb_box_entry miss = {INFINITY, -1};
    cb_box_entry entry = {ray.start, -1};
    double leave = INFINITY;
    for (int a = 0; a < 3; a++) {
        const double aside = ray.origin[a] - eye[a];
        const double min = box->min[a] - aside, max = box->max[a] - aside;
        if (ray.direction[a] == 0) {
            if (min > 0 || max <= 0)
                return miss;
            continue;
        }
        const double low = min / ray.direction[a], high = max / ray.direction[a];
        if (CB_MIN(low, high) > entry.depth)
            entry = (cb_box_entry){CB_MIN(low, high), a};
        leave = CB_MIN(CB_MAX(low, high), leave);
    }
    return entry.depth <= leave ? entry : miss;
}
