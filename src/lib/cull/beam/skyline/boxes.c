/* The sweep records only each wedge's slope as it entered each layer. A question starts from those
 * and follows the few wedges that matter through the layer again. */
#include <math.h>

#include "base/array.h"
#include "lib/cull/beam/skyline/skyline.h"

/* A wedge at the first resolution, on its way through a layer. */
typedef struct wedge_walk {
    const cb_beam_pass *pass;
    const cb_skyline_face *face;
    double left, right; /* its slopes across */
    double slope;
} wedge_walk;

/* Heights from the bottom of the eye's chunk. */
typedef struct height_run {
    int32_t bottom, top;
} height_run;

static double recorded_slope(const cb_skyline *skyline, const cb_skyline_face *face, int32_t layer,
                             int32_t wedge)
{
    const size_t row = (size_t)CB_MIN(layer, face->rows - 1);
    return face->slopes[row * 2 * (size_t)skyline->preset.resolution + (size_t)wedge];
}

static wedge_walk start_walk(const cb_skyline *skyline, const cb_beam_pass *pass,
                             const cb_skyline_face *face, int32_t layer, int32_t wedge)
{
    const double resolution = skyline->preset.resolution;
    return (wedge_walk){pass, face, wedge / resolution - 1, (wedge + 1) / resolution - 1,
                        recorded_slope(skyline, face, layer, wedge)};
}

/* No ray that is still going is lower than this anywhere from one depth to another. */
static double lowest_height(const wedge_walk *walk, double from, double to)
{
    const cb_skyline_face *face = walk->face;
    const double depth =
        walk->slope < 0 ? to - face->eye_depth[0] : CB_MAX(from - face->eye_depth[1], 0);
    return face->eye_height[0] - CB_SKYLINE_MARGIN + walk->slope * depth;
}

static height_run run_at(const wedge_walk *walk, int32_t cell, int32_t depth)
{
    const cb_skyline_face *face = walk->face;
    const cb_chunk_pos eye = walk->pass->rays->camera.chunk;
    const cb_chunk_pos pos = cb_skyline_chunk_at(face, eye, cell >> 4, depth >> 4);
    const cb_stack *stack = cb_stack_at(&walk->pass->scene->stacks, pos.x, pos.z);
    const cb_run_row *row =
        cb_skyline_has_runs(eye, stack)
            ? &stack->runs[face->axis == 0][(face->sign > 0 ? depth : ~depth) & 15]
            : NULL;
    if (!row || !row->top[cell & 15])
        return (height_run){INT32_MIN, INT32_MIN};
    const int32_t base = stack->base - 16 * eye.y;
    return (height_run){base + row->bottom[cell & 15], base + row->top[cell & 15]};
}

/* Raises the slope if, at the plane before slab `depth`, that slab's runs hold the lowest rays. */
static void cross_plane(wedge_walk *walk, int32_t depth)
{
    const cb_skyline_face *face = walk->face;
    const double least = depth - face->eye_depth[1], most = depth - face->eye_depth[0];
    if (least <= 1e-6)
        return;
    const double height = lowest_height(walk, depth, depth);
    const int32_t first =
        (int32_t)(face->eye_cell[0] + CB_MIN(walk->left * least, walk->left * most));
    const int32_t last =
        (int32_t)(face->eye_cell[1] + CB_MAX(walk->right * least, walk->right * most));
    int32_t top = INT32_MAX;
    for (int32_t cell = first; cell <= last; cell++) {
        const height_run run = run_at(walk, cell, depth);
        if (run.bottom > height || run.top <= height)
            return;
        top = CB_MIN(top, run.top);
    }
    const double rise = top - face->eye_height[1];
    walk->slope = CB_MAX(walk->slope, CB_MIN(rise / least, rise / most));
}

/* Whether a ray of the wedge may be at or under `top` between two depths in a layer. */
static bool wedge_reaches(wedge_walk walk, int32_t layer, double from, double to, double top)
{
    for (int32_t depth = 16 * layer; lowest_height(&walk, from, to) <= top; depth++) {
        if (depth + CB_SKYLINE_MARGIN >= from)
            return true;
        cross_plane(&walk, depth);
    }
    return false;
}

/* The wedges that may pass between two cells, from one depth to another. */
static cb_beam_span wedges_over(const cb_skyline *skyline, const cb_skyline_face *face, double low,
                                double high, double from, double to)
{
    const double near = CB_MAX(from - face->eye_depth[1], 1e-9);
    const double far = CB_MAX(to - face->eye_depth[0], 1e-9);
    const double left = low - face->eye_cell[1], right = high - face->eye_cell[0];
    const double first = fmin(fmax(CB_MIN(left / near, left / far), -2), 2);
    const double last = fmin(fmax(CB_MAX(right / near, right / far), -2), 2);
    const double resolution = skyline->preset.resolution;
    return cb_beam_overlap(face->wedges, (cb_beam_span){(int32_t)floor((first + 1) * resolution),
                                                        (int32_t)floor((last + 1) * resolution)});
}

static bool face_sees_box(const cb_skyline *skyline, const cb_beam_pass *pass,
                          const cb_skyline_face *face, const cb_box *box)
{
    const cb_camera *camera = &pass->rays->camera;
    const int32_t eye[3] = {camera->chunk.x, camera->chunk.y, camera->chunk.z};
    const double back = 16.0 * (eye[face->axis] + (face->sign < 0));
    const double *nearer = face->sign > 0 ? box->min : box->max;
    const double *farther = face->sign > 0 ? box->max : box->min;
    const double corner = 16.0 * (eye[face->across] - face->middle);
    const double low = box->min[face->across] - corner, high = box->max[face->across] - corner;
    /* No slope across is steeper than 1, so a box far to the side is met no sooner than that. */
    const double aside = fmax(fmax(low - face->eye_cell[1], face->eye_cell[0] - high), 0);
    const double from = fmax(face->sign * (nearer[face->axis] - back), face->eye_depth[0] + aside);
    const double to = fmin(face->sign * (farther[face->axis] - back), 16.0 * camera->distance + 16);
    if (cb_beam_none(face->wedges) || from > to)
        return false;
    const int32_t last = CB_MIN((int32_t)to / 16, camera->distance);
    for (int32_t layer = CB_MIN((int32_t)fmax(from, 0) / 16, last); layer <= last; layer++) {
        const double start = fmax(from, 16 * layer), end = fmin(to, 16 * layer + 16);
        const cb_beam_span wedges = wedges_over(skyline, face, low, high, start, end);
        for (int32_t wedge = wedges.first; wedge <= wedges.last; wedge++)
            if (wedge_reaches(start_walk(skyline, pass, face, layer, wedge), layer, start, end,
                              box->max[1] - 16.0 * eye[1]))
                return true;
    }
    return false;
}

bool cb_skyline_sees_box(const cb_skyline *skyline, const cb_beam_pass *pass, const cb_box *box)
{
    for (int i = 0; i < 4; i++)
        if (face_sees_box(skyline, pass, &skyline->faces[i], box))
            return true;
    return false;
}

float cb_skyline_depth(const cb_skyline *skyline, const cb_beam_pass *pass, const double ray[3])
{
    const int axis = fabs(ray[0]) > fabs(ray[2]) ? 0 : 2;
    const cb_skyline_face *face = &skyline->faces[axis + (ray[axis] > 0)];
    const double along = fmax(fabs(ray[axis]), 1e-9);
    const int32_t resolution = skyline->preset.resolution;
    const int32_t wedge =
        CB_MIN((int32_t)((ray[face->across] / along + 1) * resolution), 2 * resolution - 1);
    if (wedge < face->wedges.first || wedge > face->wedges.last)
        return INFINITY;
    const double slope = ray[1] / along;
    for (int32_t layer = 0; layer + 1 < face->rows; layer++) {
        if (recorded_slope(skyline, face, layer + 1, wedge) <= slope + 1e-6 * (1 + fabs(slope)))
            continue;
        wedge_walk walk = start_walk(skyline, pass, face, layer, wedge);
        int32_t depth = 16 * layer;
        for (cross_plane(&walk, depth); depth < 16 * layer + 15 && walk.slope <= slope;)
            cross_plane(&walk, ++depth);
        return (float)((depth + 1 - face->eye_depth[0]) / along);
    }
    return INFINITY;
}
