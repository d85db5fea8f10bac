/* The rasteriser in plain C. The vector kernels do the same sums in the same order. */
#include <math.h>

#include "base/compiler.h"
#include "base/config.h"
#include "base/cpu.h"
#include "lib/cull/raster/kernels.h"

typedef struct eye_box {
    float min[3], max[3]; /* from the eye */
} eye_box;

/* The bounds of a box's corners: pixels from the screen's centre on two axes, then depth. */
typedef struct projection {
    float min[3], max[3];
} projection;

/* On row y it lies at slope * y + offset. */
typedef struct edge {
    float slope, offset;
} edge;

/* A convex shape: the pixels of a rectangle that lie between the left edges and the right ones. */
typedef struct outline {
    float first[2], end[2];
    edge sides[2][CB_RASTER_EDGES]; /* left, then right */
    int counts[2];
} outline;

typedef struct span {
    int32_t first, end;
} span;

static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float greater(float a, float b)
{
    return a > b ? a : b;
}

static inline float dot(const float row[3], const float point[3])
{
    return row[0] * point[0] + row[1] * point[1] + row[2] * point[2];
}

static inline eye_box load_box(const cb_raster_view *view, const cb_raster_boxes *boxes, size_t i)
{
    eye_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = boxes->min[axis][i] - view->eye_for_min[axis];
        box.max[axis] = boxes->max[axis][i] - view->eye_for_max[axis];
    }
    return box;
}

static inline bool sphere_is_outside(const cb_raster_view *view, const eye_box *box)
{
    float centre[3], half[3];
    for (int axis = 0; axis < 3; axis++) {
        half[axis] = (box->max[axis] - box->min[axis]) * 0.5F;
        centre[axis] = box->min[axis] + half[axis];
    }
    float inside = INFINITY;
    for (int i = 0; i < CB_FRUSTUM_PLANES; i++)
        inside = lesser(inside, dot(view->planes[i], centre) + view->planes[i][3]);
    return inside < 0 && inside * inside > dot(half, half);
}

static inline void find_bounds(float corners[3][8], projection *bounds)
{
    for (int k = 0; k < 3; k++) {
        float min = corners[k][0], max = min;
        for (int i = 1; i < 8; i++) {
            min = lesser(min, corners[k][i]);
            max = greater(max, corners[k][i]);
        }
        bounds->min[k] = min;
        bounds->max[k] = max;
    }
}

/* Rotates one corner and reaches the others along the rotated edges. Like project_by_matrix, it
 * returns false if a corner is behind the near plane. */
static inline bool project_cheaply(const cb_raster_view *view, const eye_box *box,
                                   projection *bounds)
{
    float corners[3][8];
    for (int k = 0; k < 3; k++) {
        corners[k][0] = dot(view->rotation[k], box->min);
        for (int axis = 0; axis < 3; axis++) {
            const float step = view->rotation[k][axis] * (box->max[axis] - box->min[axis]);
            for (int i = 0; i < 1 << axis; i++)
                corners[k][i + (1 << axis)] = corners[k][i] + step;
        }
    }
    for (int i = 0; i < 8; i++) {
        const float scale = 1 / corners[2][i];
        corners[0][i] *= scale;
        corners[1][i] *= scale;
    }
    find_bounds(corners, bounds);
    return bounds->min[2] >= view->near_plane;
}

static inline bool project_by_matrix(const cb_raster_view *view, const eye_box *box,
                                     projection *bounds)
{
    float corners[3][8];
    for (int i = 0; i < 8; i++) {
        const float corner[3] = {i & 1 ? box->max[0] : box->min[0],
                                 i & 2 ? box->max[1] : box->min[1],
                                 i & 4 ? box->max[2] : box->min[2]};
        float clip[4];
        for (int k = 0; k < 4; k++)
            clip[k] = dot(view->matrix[k], corner) + view->matrix[k][3];
        if (clip[3] < view->near_plane)
            return false;
        const float scale = 1 / clip[3];
        corners[0][i] = clip[0] * scale * (view->size_px[0] * 0.5F);
        corners[1][i] = clip[1] * scale * (view->size_px[1] * 0.5F);
        corners[2][i] = clip[2] * scale;
    }
    find_bounds(corners, bounds);
    return true;
}

static inline bool project(const cb_raster_view *view, const eye_box *box, projection *bounds)
{
    return view->cheap_transform ? project_cheaply(view, box, bounds)
                                 : project_by_matrix(view, box, bounds);
}

/* False if the rectangle holds no pixel of the buffer. */
static inline bool find_rectangle(const cb_raster_view *view, const projection *bounds,
                                  outline *shape)
{
    for (int k = 0; k < 2; k++) {
        const float size = view->size_px[k], centre = size * 0.5F + 0.5F;
        const float first = bounds->min[k] + (centre - view->grow_px);
        const float end = bounds->max[k] + (centre + view->grow_px);
        shape->first[k] = (float)(int32_t)lesser(greater(first, 0), size);
        shape->end[k] = (float)(int32_t)lesser(greater(end, 0), size);
    }
    return shape->first[0] < shape->end[0] && shape->first[1] < shape->end[1];
}

/* Keeps the rays that pass anticlockwise of the point (p, q) on the world axes i and j. On the
 * screen those are the pixels where a x + b y + c >= 0. Moving a pixel's centre by grow_px along
 * both x and y changes that by grow_px (|a| + |b|), which is how a span comes to be taken where
 * it is narrowest, or widest. */
static inline void add_edge(const cb_raster_view *view, int i, int j, float p, float q,
                            outline *shape)
{
    const float a = p * view->ray[j][0] - q * view->ray[i][0];
    const float b = p * view->ray[j][1] - q * view->ray[i][1];
    const float c = p * view->ray[j][2] - q * view->ray[i][2];
    const float scale = -1 / copysignf(greater(fabsf(a), CB_RASTER_LEAST_GRADIENT), a);
    const int side = scale > 0;
    shape->sides[side][shape->counts[side]++] =
        (edge){b * scale, (c + view->grow_px * (fabsf(a) + fabsf(b))) * scale};
}

/* Seen along any axis the box is a rectangle, and a ray meets the box just when it meets all three
 * rectangles. So of the four edges along each axis, only the outer two bound the outline, and none
 * does if the eye is inside that rectangle. */
static inline void find_edges(const cb_raster_view *view, const eye_box *box, outline *shape)
{
    bool above[3], within[3];
    float nearer[3];
    for (int axis = 0; axis < 3; axis++) {
        above[axis] = box->min[axis] > 0;
        within[axis] = !above[axis] && box->max[axis] >= 0;
        nearer[axis] = above[axis] ? box->min[axis] : box->max[axis];
    }
    shape->counts[0] = shape->counts[1] = 0;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        if (within[i] && within[j])
            continue;
        const float p[2] = {box->min[i], box->max[i]}, q[2] = {box->min[j], box->max[j]};
        add_edge(view, i, j, within[j] ? nearer[i] : p[above[j]],
                 within[i] ? nearer[j] : q[!above[i]], shape);
        add_edge(view, i, j, -(within[j] ? nearer[i] : p[!above[j]]),
                 -(within[i] ? nearer[j] : q[above[i]]), shape);
    }
}

static inline span find_span(const outline *shape, float y)
{
    float first = shape->first[0], end = shape->end[0];
    for (int i = 0; i < shape->counts[0]; i++)
        first = greater(first, shape->sides[0][i].slope * y + shape->sides[0][i].offset);
    for (int i = 0; i < shape->counts[1]; i++)
        end = lesser(end, shape->sides[1][i].slope * y + shape->sides[1][i].offset);
    end = greater(end, 0);
    return (span){(int32_t)lesser(first, end), (int32_t)end};
}

static void draw_boxes(const cb_raster_view *view, const cb_raster_boxes *boxes, float *depth,
                       cb_raster_work *work)
{
    for (size_t i = 0; i < boxes->count; i++) {
        const eye_box box = load_box(view, boxes, i);
        if (view->test_spheres && sphere_is_outside(view, &box))
            continue;
        work->boxes_transformed++;
        projection bounds;
        outline shape;
        if (!project(view, &box, &bounds) || !find_rectangle(view, &bounds, &shape))
            continue;
        find_edges(view, &box, &shape);
        const float farthest = bounds.max[2];
        for (int32_t y = (int32_t)shape.first[1]; y < (int32_t)shape.end[1]; y++) {
            const span pixels = find_span(&shape, (float)y);
            float *row = depth + y * view->stride;
            for (int32_t x = pixels.first; x < pixels.end; x++)
                row[x] = lesser(row[x], farthest);
            work->pixels_written += (uint64_t)(pixels.end - pixels.first);
        }
    }
}

/* A convex shape holds the middle of its bounds, and most visible boxes are seen there. Trying that
 * pixel first spares them their edges. */
static inline bool middle_is_visible(const cb_raster_view *view, const projection *bounds,
                                     const float *depth, cb_raster_work *work)
{
    float middle[2];
    for (int k = 0; k < 2; k++) {
        middle[k] = (bounds->min[k] + bounds->max[k] + view->size_px[k]) * 0.5F;
        if (middle[k] < 0 || middle[k] >= view->size_px[k])
            return false;
    }
    work->pixels_tested++;
    return bounds->min[2] <= depth[(int32_t)middle[1] * view->stride + (int32_t)middle[0]];
}

/* Reads the outline's rectangle, and works out a row's span only if the row has a pixel that would
 * show the box. Most rows of a hidden box have none. */
static inline bool outline_is_visible(const outline *shape, float nearest, const float *depth,
                                      int32_t stride, cb_raster_work *work)
{
    const int32_t left = (int32_t)shape->first[0], right = (int32_t)shape->end[0];
    for (int32_t y = (int32_t)shape->first[1]; y < (int32_t)shape->end[1]; y++) {
        const float *row = depth + y * stride;
        int32_t x = left;
        while (x < right && row[x] < nearest)
            x++;
        if (x < right) {
            const span pixels = find_span(shape, (float)y);
            for (x = x > pixels.first ? x : pixels.first; x < pixels.end; x++) {
                if (nearest <= row[x]) {
                    work->pixels_tested += (uint64_t)(x + 1 - left);
                    return true;
                }
            }
        }
        work->pixels_tested += (uint64_t)(right - left);
    }
    return false;
}

static bool test_box(const cb_raster_view *view, const eye_box *box, const float *depth,
                     cb_raster_work *work)
{
    work->boxes_tested++;
    if (view->test_spheres && sphere_is_outside(view, box))
        return false;
    work->boxes_transformed++;
    projection bounds;
    outline shape;
    if (!project(view, box, &bounds))
        return true;
    if (!find_rectangle(view, &bounds, &shape))
        return false;
    if (middle_is_visible(view, &bounds, depth, work))
        return true;
    find_edges(view, box, &shape);
    return outline_is_visible(&shape, bounds.min[2], depth, view->stride, work);
}

static bool test_boxes(const cb_raster_view *view, const cb_raster_boxes *boxes, const float *depth,
                       bool *visible, cb_raster_work *work)
{
    bool any = false;
    for (size_t i = 0; i < boxes->count && (visible || !any); i++) {
        const eye_box box = load_box(view, boxes, i);
        const bool seen = test_box(view, &box, depth, work);
        any |= seen;
        if (visible)
            visible[i] = seen;
    }
    return any;
}

const cb_raster_kernels cb_raster_kernels_scalar = {CB_ISA_SCALAR, draw_boxes, test_boxes};

/* The vector kernels are written with GNU C's vector types, so MSVC gets the plain ones. */
const cb_raster_kernels *cb_raster_kernels_for(cb_isa isa)
{
    switch (isa == CB_ISA_AUTO ? cb_isa_default() : isa) {
#if CB_HAVE_SSE4 && CB_GNU_C
    case CB_ISA_SSE4:
        return &cb_raster_kernels_sse4;
#endif
#if CB_HAVE_AVX2 && CB_GNU_C
    case CB_ISA_AVX2:
        return &cb_raster_kernels_avx2;
#endif
#if CB_HAVE_AVX512 && CB_GNU_C
    case CB_ISA_AVX512:
        return &cb_raster_kernels_avx512;
#endif
#if CB_HAVE_NEON && CB_GNU_C
    case CB_ISA_NEON:
        return &cb_raster_kernels_neon;
#endif
    default:
        return &cb_raster_kernels_scalar;
    }
}
