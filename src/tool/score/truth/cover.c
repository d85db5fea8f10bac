#include "tool/score/truth/cover.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/vector.h"

/* Relative. A line's value is off by some 1e-15 of its terms, and so is a ray's crossing. */
#define ROUNDING 1e-12

static bool ray_crosses(const cb_cover *cover, cb_pixel pixel)
{
    const int axis = cover->axis;
    const cb_ray ray = cb_ray_of_pixel(cover->screen->camera, pixel);
    if (ray.direction[axis] == 0)
        return false;
    const double depth = (cover->min[axis] - ray.origin[axis]) / ray.direction[axis];
    return depth >= ray.start && cb_ray_crosses(&ray, depth, axis, cover->min, cover->max);
}

/* A linear function of the vector that the screen gives each pixel: constant + weights . vector. */
typedef struct linear {
    double constant, weights[3];
    /* The sizes of the terms that went into each of those, before any cancelled. */
    double constant_size, weight_size;
} linear;

static void add_constant(linear *sum, double term)
{
    sum->constant += term;
    sum->constant_size += fabs(term);
}

static void add_weight(linear *sum, int axis, double term)
{
    sum->weights[axis] += term;
    sum->weight_size += fabs(term);
}

/* Keeps the pixels where the function is not negative. */
static void add_edge(cb_cover *cover, const linear *line)
{
    const cb_screen *screen = cover->screen;
    const double error = ROUNDING * (line->constant_size + line->weight_size * screen->longest);
    double per_x = cb_dot(line->weights, screen->per_x);
    /* A level line is tilted a little, which moves it by at most twice the error again. */
    const double least = error / CB_MAX_SCREEN_PX + 1e-200;
    if (fabs(per_x) < least)
        per_x = least;
    const double scale = -1 / per_x;
    const cb_cover_edge edge = {
        .start = (line->constant + cb_dot(line->weights, screen->first)) * scale,
        .slope = cb_dot(line->weights, screen->per_y) * scale,
        .doubt = 3 * CB_MAX_SCREEN_PX * least * fabs(scale),
    };
    if (per_x > 0)
        cover->left[cover->left_count++] = edge;
    else
        cover->right[cover->right_count++] = edge;
}

/* A ray meets the plane at eye + ray * gap / (toward * ray[axis]). Multiplied out, the bounds on
 * that point are linear in the ray, and opposite ones together shut out rays that lead away from
 * the plane, so nothing needs clipping. */
static void add_perspective_edges(cb_cover *cover)
{
    const cb_screen *screen = cover->screen;
    const cb_camera *camera = screen->camera;
    const int axis = cover->axis;
    const double toward = cover->min[axis] > screen->eye[axis] ? 1 : -1;
    const double gap = fabs(cover->min[axis] - screen->eye[axis]);
    for (int side = 0; side < CB_SIDES; side++) {
        const int a = side / 2;
        if (a == axis)
            continue;
        const double inward = side & 1 ? -1 : 1;
        linear line = {0};
        add_weight(&line, axis,
                   (screen->eye[a] - (side & 1 ? cover->max : cover->min)[a]) * toward * inward);
        add_weight(&line, a, gap * inward);
        add_edge(cover, &line);
    }
    if (camera->kind == 0 && gap > camera->near_plane * screen->longest)
        return;
    linear start = {0};
    for (int a = 0; a < 3; a++)
        add_weight(&start, a, gap * camera->near_normal[a]);
    add_weight(&start, axis, -camera->near_plane * toward);
    add_edge(cover, &start);
}

/* Adds scale * |forward[axis]| * (p[a] - base), where p is the point at which a pixel's parallel
 * ray meets the plane. */
static void add_meeting(linear *sum, const cb_cover *cover, int a, double base, double scale)
{
    const double *eye = cover->screen->eye, *forward = cover->screen->camera->forward;
    const int axis = cover->axis;
    const double rate = scale * fabs(forward[axis]);
    const double drift = scale * (forward[axis] > 0 ? forward[a] : -forward[a]);
    add_constant(sum, rate * eye[a]);
    add_constant(sum, -rate * base);
    add_constant(sum, drift * cover->min[axis]);
    add_constant(sum, -drift * eye[axis]);
    add_weight(sum, a, rate);
    add_weight(sum, axis, -drift);
}

static void add_parallel_edges(cb_cover *cover)
{
    const cb_camera *camera = cover->screen->camera;
    linear start = {0};
    add_constant(&start, -camera->near_plane * fabs(camera->forward[cover->axis]));
    for (int a = 0; a < 3; a++) {
        add_meeting(&start, cover, a, cover->screen->eye[a], camera->near_normal[a]);
        for (int high = 0; a != cover->axis && high < 2; high++) {
            linear line = {0};
            add_meeting(&line, cover, a, (high ? cover->max : cover->min)[a], high ? -1 : 1);
            add_edge(cover, &line);
        }
    }
    add_edge(cover, &start);
}

void cb_cover_init(cb_cover *cover, const cb_screen *screen, int axis, const int32_t min[3],
                   const int32_t max[3])
{
    cover->screen = screen;
    cover->axis = axis;
    memcpy(cover->min, min, sizeof cover->min);
    memcpy(cover->max, max, sizeof cover->max);
    cover->left_count = cover->right_count = 0;
    if (screen->parallel)
        add_parallel_edges(cover);
    else
        add_perspective_edges(cover);
}

/* For values from 0 to the width of a screen. */
static int32_t round_up(double value)
{
    const int32_t whole = (int32_t)value;
    return whole + (whole < value);
}

cb_words cb_cover_row(const cb_cover *cover, const cb_rect *rect, int32_t y, const uint64_t *open,
                      uint64_t *met)
{
    double maybe_from = rect->left, surely_from = rect->left;
    for (int i = 0; i < cover->left_count; i++) {
        const cb_cover_edge *edge = &cover->left[i];
        const double x = edge->start + edge->slope * y;
        maybe_from = CB_MAX(maybe_from, x - edge->doubt);
        surely_from = CB_MAX(surely_from, x + edge->doubt);
    }
    double maybe_to = rect->right, surely_to = rect->right;
    for (int i = 0; i < cover->right_count; i++) {
        const cb_cover_edge *edge = &cover->right[i];
        const double x = edge->start + edge->slope * y;
        maybe_to = CB_MIN(maybe_to, x + edge->doubt);
        surely_to = CB_MIN(surely_to, x - edge->doubt);
    }
    if (maybe_from > maybe_to)
        return (cb_words){0, -1};

    const int32_t left = round_up(maybe_from), right = (int32_t)maybe_to;
    const bool any_sure = surely_from <= surely_to;
    const int32_t sure_left = any_sure ? round_up(surely_from) : 1;
    const int32_t sure_right = any_sure ? (int32_t)surely_to : 0;
    const bool all_sure = sure_left == left && sure_right == right;
    const cb_words words = {left >> 6, right >> 6};
    for (int word = words.first; word <= words.last; word++) {
        uint64_t bits = open[word] & cb_word_span(word, left, right);
        uint64_t doubtful = all_sure ? 0 : bits & ~cb_word_span(word, sure_left, sure_right);
        for (; doubtful; doubtful &= doubtful - 1) {
            const int bit = __builtin_ctzll(doubtful);
            if (!ray_crosses(cover, (cb_pixel){word * 64 + bit, y}))
                bits &= ~(UINT64_C(1) << bit);
        }
        met[word] = bits;
    }
    return words;
}
