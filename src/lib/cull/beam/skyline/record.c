/* Questions after the frame. The sweep records only the lowest slope in each wedge as it entered
 * each layer. A question starts from those, and follows the few wedges that matter through the
 * layer again. */
#include <math.h>
#include <string.h>

#include "lib/cull/beam/skyline/skyline.h"

/* In blocks, on cells and heights. The walk is in doubles, so this is far more than it needs. */
#define MARGIN 0x1p-10

/* ---- Recording ---- */

void cb_record_tile(const cb_skyline *skyline, const cb_skyline_tile *tile)
{
    /* A wedge of the record stands for 2^doublings of the tile's. */
    const float *restrict slopes = tile->slopes;
    float *restrict row = skyline->slopes + (tile->index * CB_SKYLINE_TILE >> skyline->doublings);
    if (skyline->doublings == 0) {
        memcpy(row, slopes, sizeof tile->slopes);
        return;
    }
    float halves[CB_SKYLINE_TILE / 2];
    CB_UNROLL(1)
    for (size_t i = 0; i < CB_SKYLINE_TILE / 2; i++)
        halves[i] = CB_MIN(slopes[2 * i], slopes[2 * i + 1]);
    if (skyline->doublings == 1) {
        memcpy(row, halves, sizeof halves);
        return;
    }
    float quarters[CB_SKYLINE_TILE / 4];
    CB_UNROLL(1)
    for (size_t i = 0; i < CB_SKYLINE_TILE / 4; i++)
        quarters[i] = CB_MIN(halves[2 * i], halves[2 * i + 1]);
    if (skyline->doublings == 2) {
        memcpy(row, quarters, sizeof quarters);
        return;
    }
    const size_t count = CB_SKYLINE_TILE >> skyline->doublings;
    for (size_t left = CB_SKYLINE_TILE / 8; left >= count; left /= 2)
        for (size_t i = 0; i < left; i++)
            quarters[i] = CB_MIN(quarters[2 * i], quarters[2 * i + 1]);
    for (size_t i = 0; i < count; i++)
        row[i] = quarters[i];
}

/* The wedges of the record that hold the slopes from `left` to `right`. */
static cb_beam_span wedges_between(const cb_skyline *skyline, const cb_skyline_face *face,
                                   double left, double right)
{
    /* Slopes are limited and made positive, so that they round down. A leak's edges are floats. */
    const double margin = 1e-6;
    const int32_t resolution = skyline->preset.resolution;
    const double first = (CB_MIN(CB_MAX(left, -2), 2) + 3 - margin) * resolution;
    const double last = (CB_MAX(CB_MIN(right, 2), -2) + 3 + margin) * resolution;
    return cb_beam_overlap(face->wedges, (cb_beam_span){(int32_t)first - 2 * resolution,
                                                        (int32_t)last - 2 * resolution});
}

void cb_record_row(const cb_skyline *skyline)
{
    cb_skyline_face *face = skyline->face;
    float *row = face->record + (size_t)face->rows++ * 2 * (size_t)skyline->preset.resolution;
    memcpy(row + face->wedges.first, skyline->slopes + face->wedges.first,
           (size_t)(face->wedges.last - face->wedges.first + 1) * sizeof *row);
    for (size_t i = 0; skyline->has_lower_tiles && i < skyline->tile_count; i++) {
        const cb_skyline_tile *tile = &skyline->tiles[i];
        for (int32_t k = 0; tile->is_lower && k < CB_SKYLINE_TILE; k++) {
            float *least = &row[(CB_SKYLINE_TILE * tile->index + k) >> skyline->doublings];
            *least = CB_MIN(*least, tile->slopes[k]);
        }
    }
    for (size_t i = 0; i < skyline->leaks.waiting_count; i++) {
        const cb_leak *leak = &skyline->leaks.waiting[i];
        const cb_beam_span wedges = wedges_between(skyline, face, leak->left, leak->right);
        for (int32_t wedge = wedges.first; wedge <= wedges.last; wedge++)
            row[wedge] = CB_MIN(row[wedge], leak->low);
    }
}

void cb_record_start(cb_skyline *skyline)
{
    cb_skyline_face *face = skyline->face;
    face->rows = 0;
    face->wedges = (cb_beam_span){0, -1};
    if (skyline->tile_count == 0)
        return;
    const int32_t per_tile = CB_SKYLINE_TILE >> skyline->doublings;
    face->wedges =
        (cb_beam_span){per_tile * skyline->tiles[0].index,
                       per_tile * (skyline->tiles[skyline->tile_count - 1].index + 1) - 1};
    for (int32_t wedge = face->wedges.first; wedge <= face->wedges.last; wedge++)
        skyline->slopes[wedge] = CB_SKYLINE_STEEP;
    for (size_t i = 0; i < skyline->tile_count; i++)
        cb_record_tile(skyline, &skyline->tiles[i]);
    cb_record_row(skyline);
}

/* ---- Carrying on from finer levels ---- */

/* A sweep is right only for rays that stay within its own range. One that falls faster than this
 * may not, and may yet reach a coarser node. */
#define STEEPEST_FALL (-16.0F)

static void raise_tile(cb_skyline_tile *restrict tile, const float *restrict row, int doublings)
{
    for (int i = 0; i < CB_SKYLINE_TILE; i++) {
        const float slope = row[i >> doublings];
        tile->slopes[i] = slope > CB_MAX(tile->slopes[i], STEEPEST_FALL) ? slope : tile->slopes[i];
    }
    const float first = cb_least_of_16(tile->slopes), second = cb_least_of_16(tile->slopes + 16);
    tile->least_slope = CB_MIN(first, second);
}

void cb_record_carry_on(cb_skyline *skyline)
{
    const cb_skyline_face *face = skyline->face;
    const cb_chunk_pos eye = skyline->pass->rays->camera.chunk;
    const int32_t per_tile = CB_SKYLINE_TILE >> skyline->doublings;
    for (cb_finer_skyline *finer = skyline->finer; finer < skyline->finer + skyline->finer_count;
         finer++) {
        const cb_skyline_face *own = &finer->faces[face - skyline->faces];
        /* The finer layer that starts at the same plane as this one. */
        const int32_t within = face->axis == 0 ? finer->eye.x - finer->scale * eye.x
                                               : finer->eye.z - finer->scale * eye.z;
        const int32_t layer =
            finer->scale * skyline->index - (face->sign > 0 ? within : finer->scale - 1 - within);
        const int32_t row = CB_MIN(CB_MIN(layer, finer->last_row), own->rows - 1);
        if (skyline->index == 0)
            finer->row = 0;
        if (row <= finer->row)
            continue;
        finer->row = row;
        const float *slopes = own->record + (size_t)row * 2 * (size_t)skyline->preset.resolution;
        for (size_t i = 0; i < skyline->tile_count; i++) {
            const int32_t first = per_tile * skyline->tiles[i].index;
            if (first >= own->wedges.first && first + per_tile - 1 <= own->wedges.last)
                raise_tile(&skyline->tiles[i], slopes + first, skyline->doublings);
        }
    }
}

/* ---- Asking ---- */

/* A wedge at the first resolution, on its way through a layer. */
typedef struct wedge_walk {
    const cb_beam_pass *pass;
    const cb_skyline_face *face;
    double left, right; /* its slopes across */
    double slope;
    /* The last stack that it looked up, which is in its layer. NULL if there is none on that line.
     */
    int32_t line;
    const cb_stack *stack;
} wedge_walk;

/* Heights from the bottom of the eye's chunk. */
typedef struct height_run {
    int32_t bottom, top;
} height_run;

static const float *recorded_slopes(const cb_skyline *skyline, const cb_skyline_face *face,
                                    int32_t layer)
{
    const size_t row = (size_t)CB_MIN(layer, face->rows - 1);
    return face->record + row * 2 * (size_t)skyline->preset.resolution;
}

static wedge_walk start_walk(const cb_skyline *skyline, const cb_beam_pass *pass,
                             const cb_skyline_face *face, int32_t layer, int32_t wedge)
{
    const double resolution = skyline->preset.resolution;
    return (wedge_walk){pass,
                        face,
                        wedge / resolution - 1,
                        (wedge + 1) / resolution - 1,
                        recorded_slopes(skyline, face, layer)[wedge],
                        .line = INT32_MIN};
}

/* No ray that is still going is lower than this anywhere from one depth to another. */
static double lowest_height(const wedge_walk *walk, double from, double to)
{
    const cb_skyline_face *face = walk->face;
    /* The steepest slope stands for all steeper ones. */
    const double depth = walk->slope < 0 ? CB_MAX(to - face->eye_depth[0], CB_SKYLINE_NEAREST)
                                         : CB_MAX(from - face->eye_depth[1], 0);
    return face->eye_height[0] - MARGIN + walk->slope * depth;
}

static height_run run_at(wedge_walk *walk, int32_t cell, int32_t depth)
{
    const cb_skyline_face *face = walk->face;
    const cb_chunk_pos eye = walk->pass->rays->camera.chunk;
    if (walk->line != cell >> 4) {
        walk->line = cell >> 4;
        const cb_chunk_pos pos = cb_skyline_chunk_at(face, eye, walk->line, depth >> 4);
        walk->stack = cb_stack_at(&walk->pass->scene->stacks, pos.x, pos.z);
    }
    const cb_stack *stack = walk->stack;
    const cb_stack_rows *rows = stack ? &stack->body->rows[face->axis == 0] : NULL;
    const int slab = (face->sign > 0 ? depth : ~depth) & 15;
    if (!rows || !rows->top[slab][cell & 15])
        return (height_run){INT32_MIN, INT32_MIN};
    const int32_t base = 16 * (stack->base - eye.y);
    return (height_run){base + rows->bottom[slab][cell & 15], base + rows->top[slab][cell & 15]};
}

/* Raises the slope if, at the plane before slab `depth`, that slab's runs hold the lowest rays. */
static void cross_plane(wedge_walk *walk, int32_t depth)
{
    const cb_skyline_face *face = walk->face;
    const double least = depth - face->eye_depth[1], most = depth - face->eye_depth[0];
    if (least < CB_SKYLINE_NEAREST)
        return;
    const double height = lowest_height(walk, depth, depth);
    const int32_t first =
        (int32_t)(face->eye_cell[0] - MARGIN + CB_MIN(walk->left * least, walk->left * most));
    const int32_t last =
        (int32_t)(face->eye_cell[1] + MARGIN + CB_MAX(walk->right * least, walk->right * most));
    int32_t top = INT32_MAX;
    for (int32_t cell = first; cell <= last; cell++) {
        const height_run run = run_at(walk, cell, depth);
        if (run.bottom > height || run.top <= height)
            return;
        top = CB_MIN(top, run.top);
    }
    const double rise = top - face->eye_height[1] - MARGIN;
    walk->slope = CB_MAX(walk->slope, CB_MIN(rise / least, rise / most));
}

/* Whether a ray of the wedge may be at or under `top` between two depths in a layer. */
static bool wedge_reaches(wedge_walk walk, int32_t layer, double from, double to, double top)
{
    for (int32_t depth = 16 * layer; lowest_height(&walk, from, to) <= top; depth++) {
        if (depth + MARGIN >= from)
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
    const double left = low - face->eye_cell[1] - MARGIN, right = high - face->eye_cell[0] + MARGIN;
    return wedges_between(skyline, face, fmin(left / near, left / far),
                          fmax(right / near, right / far));
}

/* A wedge whose slope is above this has its lowest_height above `top`. Rounding only raises it. */
static float steepest_to_reach(const cb_skyline_face *face, double from, double to, double top)
{
    const double rise = top - face->eye_height[0] + MARGIN;
    const double slope = rise / (rise < 0 ? CB_MAX(to - face->eye_depth[0], CB_SKYLINE_NEAREST)
                                          : CB_MAX(from - face->eye_depth[1], 1e-30));
    return slope < 1e30 ? (float)(CB_MAX(slope, -1e30) + 1e-6 * (1 + fabs(CB_MAX(slope, -1e30))))
                        : INFINITY;
}

/* The first of some wedges whose slope is at most `steepest`, or one past the last. It passes over
 * them eight at a time, which compilers can do at once. */
static int32_t first_low_wedge(const float *slopes, int32_t wedge, int32_t last, float steepest)
{
    for (int low = 0; wedge + 7 <= last; wedge += 8) {
        CB_UNROLL(1)
        for (int i = 0; i < 8; i++)
            low |= slopes[wedge + i] <= steepest;
        if (low)
            break;
    }
    while (wedge <= last && slopes[wedge] > steepest)
        wedge++;
    return wedge;
}

static bool face_sees_box(const cb_skyline *skyline, const cb_beam_pass *pass,
                          const cb_skyline_face *face, const cb_box *box)
{
    if (cb_beam_none(face->wedges))
        return false;
    const cb_camera *camera = &pass->rays->camera;
    const int32_t eye[3] = {camera->chunk.x, camera->chunk.y, camera->chunk.z};
    const double back = 16.0 * (eye[face->axis] + (face->sign < 0));
    const double *nearer = face->sign > 0 ? box->min : box->max;
    const double *farther = face->sign > 0 ? box->max : box->min;
    const double corner = 16.0 * (eye[face->across] - face->middle);
    const double low = box->min[face->across] - corner, high = box->max[face->across] - corner;
    /* No slope across is steeper than 1, so a box far to the side is met no sooner than that. */
    const double aside = fmax(fmax(low - face->eye_cell[1], face->eye_cell[0] - high), 0);
    const double from =
        fmax(face->sign * (nearer[face->axis] - back), face->eye_depth[0] + aside - MARGIN);
    const double to = fmin(face->sign * (farther[face->axis] - back), 16.0 * camera->distance + 16);
    if (from > to)
        return false;
    const double top = box->max[1] - 16.0 * eye[1];
    const int32_t last = CB_MIN((int32_t)to / 16, camera->distance);
    const int32_t first = CB_MIN((int32_t)fmax(from, 0) / 16, last);
    for (int32_t i = first; i <= last; i++) {
        /* The first layer comes last, since only there must wedges be followed up to the box. */
        const int32_t layer = i < last ? i + 1 : first;
        const double start = CB_MAX(from, 16 * layer), end = CB_MIN(to, 16 * layer + 16);
        const cb_beam_span wedges = wedges_over(skyline, face, low, high, start, end);
        const float *slopes = recorded_slopes(skyline, face, layer);
        const float steepest = steepest_to_reach(face, start, end, top);
        for (int32_t wedge = wedges.first;
             (wedge = first_low_wedge(slopes, wedge, wedges.last, steepest)) <= wedges.last;
             wedge++)
            if (wedge_reaches(start_walk(skyline, pass, face, layer, wedge), layer, start, end,
                              top))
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
        if (recorded_slopes(skyline, face, layer + 1)[wedge] <= slope + 1e-6 * (1 + fabs(slope)))
            continue;
        wedge_walk walk = start_walk(skyline, pass, face, layer, wedge);
        int32_t depth = 16 * layer;
        for (cross_plane(&walk, depth); depth < 16 * layer + 15 && walk.slope <= slope;)
            cross_plane(&walk, ++depth);
        return (float)((depth + 1 - face->eye_depth[0]) / along);
    }
    return INFINITY;
}
