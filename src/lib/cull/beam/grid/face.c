#include "lib/cull/beam/grid/face.h"

#include <math.h>

#include "base/bits.h"
#include "lib/view/camera.h"

/* Each side of the frustum moves outward by this much slope, which is far more than rounding. */
#define SLOPE_MARGIN 1e-9
#define ROW_MARGIN 0.05 /* in beams */

/* The slopes with a * u + b * v + c >= 0. */
typedef struct half_plane {
    double a, b, c;
} half_plane;

typedef struct polygon {
    double u[16], v[16];
    int count;
} polygon;

void cb_beam_face_init(cb_beam_face *face, const cb_beam_rays *rays, int side, int32_t resolution)
{
    const cb_camera *camera = &rays->camera;
    const int axis = side / 2;
    const int32_t chunk[3] = {camera->chunk.x, camera->chunk.y, camera->chunk.z};
    double eye[3];
    cb_camera_local_eye(camera, eye);
    *face = (cb_beam_face){
        .axes = {cb_beam_u_axis(axis), cb_beam_v_axis(axis)},
        .axis = axis,
        .sign = side & 1 ? 1 : -1,
        .eye_chunk = chunk[axis],
        .eye_depth = side & 1 ? eye[axis] : 16 - eye[axis],
        /* A ray starts at least near_plane from its eye, and w is the longest of its three parts.
         */
        .least_start = CB_MAX(camera->near_plane / 2, 1e-9),
    };
    cb_beam_face_set_resolution(face, resolution);
    face->first_depth = CB_MAX(face->eye_depth - rays->reach[axis], 0);
    const double farthest = face->sign * camera->forward[axis] +
                            camera->tan_half_x * fabs(camera->right[axis]) +
                            camera->tan_half_y * fabs(camera->up[axis]);
    face->last_start = 1e-6 + rays->reach[axis];
    if (!(camera->kind & CB_CAMERA_OBLIQUE))
        face->last_start += camera->near_plane * CB_MAX(farthest, 0);
    for (int across = 0; across < 2; across++) {
        const int32_t centre = chunk[face->axes[across]];
        face->origin[across] = (centre - camera->distance - 2) & ~7;
        face->spread[across] = rays->reach[face->axes[across]] + rays->reach[axis];
        /* In whole units, so that the cell counted from does not change the rounding. */
        face->eye[across] = 16 * (centre - face->origin[across]) +
                            floor(eye[face->axes[across]] * CB_BEAM_UNITS + 0.5) / CB_BEAM_UNITS;
    }
}

/* The slopes whose direction, scaled to 1 along w, has scale * normal . direction + offset >= 0. */
static half_plane facing(const cb_beam_face *face, const double normal[3], double scale,
                         double offset)
{
    return (half_plane){scale * normal[face->axes[CB_BEAM_U]],
                        scale * normal[face->axes[CB_BEAM_V]],
                        scale * face->sign * normal[face->axis] + offset + SLOPE_MARGIN};
}

static void clip(polygon *part, const polygon *whole, half_plane side)
{
    part->count = 0;
    for (int i = 0, before = whole->count - 1; i < whole->count; before = i++) {
        const double from = side.a * whole->u[before] + side.b * whole->v[before] + side.c;
        const double to = side.a * whole->u[i] + side.b * whole->v[i] + side.c;
        if ((from < 0) != (to < 0)) {
            const double share = from / (from - to);
            part->u[part->count] = whole->u[before] + share * (whole->u[i] - whole->u[before]);
            part->v[part->count++] = whole->v[before] + share * (whole->v[i] - whole->v[before]);
        }
        if (to >= 0) {
            part->u[part->count] = whole->u[i];
            part->v[part->count++] = whole->v[i];
        }
    }
}

static cb_beam_span span_of(const double *slopes, int count, int32_t resolution)
{
    cb_beam_span span = {2 * resolution, -1};
    for (int i = 0; i < count; i++) {
        const int32_t beam = CB_MIN((int32_t)((slopes[i] + 1) * resolution), 2 * resolution - 1);
        span = (cb_beam_span){CB_MIN(span.first, beam), CB_MAX(span.last, beam)};
    }
    return span;
}

/* The bytes of a row from FROM_BIT[n % 8] + EDGE - n / 8 have every bit from n on. */
#define EDGE (2 * CB_BEAM_MAX_RESOLUTION / 8)
#define FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define RISING_AT(bit)                                                  \
    {                                                                   \
        [EDGE] = (uint8_t)(0xff << (bit)), FOUR(FOUR(FOUR(0xff, 0xff))) \
    }
static const uint8_t FROM_BIT[8][2 * EDGE + 1] = {
    RISING_AT(0), RISING_AT(1), RISING_AT(2), RISING_AT(3),
    RISING_AT(4), RISING_AT(5), RISING_AT(6), RISING_AT(7),
};

static const uint8_t *bits_from(uint32_t first)
{
    return FROM_BIT[first % 8] + EDGE - first / 8;
}

static void fill_row(uint8_t *restrict row, size_t size, uint32_t first, uint32_t end)
{
    const uint8_t *from = bits_from(first), *past = bits_from(end);
    for (size_t at = 0; at < size; at += 32) {
        CB_UNROLL(1)
        for (size_t i = at; i < at + 32; i++)
            row[i] = from[i] & ~past[i];
    }
}

/* A side limits each row at one end, taken at whichever edge of the row lets in more. One that runs
 * nearly along the rows is left to the bounds of the polygon, which keeps the terms small enough
 * that floats are out by less than ROW_MARGIN. */
static void limit_rows(float *restrict firsts, float *restrict ends, cb_beam_span rows,
                       half_plane side, double r)
{
    if (fabs(side.a) <= 0.01 * (fabs(side.b) + fabs(side.c)))
        return;
    const double limit = r - (side.c * r + side.b * ((side.b > 0) - r)) / side.a;
    const float base = (float)(side.a > 0 ? limit - ROW_MARGIN : limit + 1 + ROW_MARGIN);
    const float rise = (float)(-side.b / side.a);
    if (side.a > 0) {
        for (int32_t row = rows.first; row <= rows.last; row++)
            firsts[row] = CB_MAX(firsts[row], base + (float)row * rise);
    } else {
        for (int32_t row = rows.first; row <= rows.last; row++)
            ends[row] = CB_MIN(ends[row], base + (float)row * rise);
    }
}

/* Sets the beams of spans[CB_BEAM_V] that touch every half-plane, and narrows the spans to them. */
static void fill_polygon(const cb_beam_face *face, const half_plane *sides, int side_count,
                         cb_beam_rows beams, cb_beam_span spans[2])
{
    static const polygon SQUARE = {{-1, 1, 1, -1}, {-1, -1, 1, 1}, 4};
    polygon parts[2];
    const polygon *shape = &SQUARE;
    for (int i = 0; i < side_count; i++) {
        clip(&parts[i % 2], shape, sides[i]);
        shape = &parts[i % 2];
    }
    const cb_beam_span rows =
        cb_beam_overlap(spans[CB_BEAM_V], span_of(shape->v, shape->count, face->resolution));
    const cb_beam_span columns = span_of(shape->u, shape->count, face->resolution);

    float firsts[2 * CB_BEAM_MAX_RESOLUTION];
    float ends[2 * CB_BEAM_MAX_RESOLUTION];
    for (int32_t row = rows.first; row <= rows.last; row++) {
        firsts[row] = (float)columns.first;
        ends[row] = (float)columns.last + 1;
    }
    for (int i = 0; i < side_count; i++)
        limit_rows(firsts, ends, rows, sides[i], face->resolution);
    for (int32_t row = rows.first; row <= rows.last; row++) {
        const int32_t end = CB_MAX((int32_t)ends[row], 0);
        fill_row(cb_beam_row(beams, row), beams.stride, (uint32_t)CB_MIN((int32_t)firsts[row], end),
                 (uint32_t)end);
    }
    spans[CB_BEAM_U] = columns;
    spans[CB_BEAM_V] = rows;
}

void cb_beam_face_seed(const cb_beam_face *face, const cb_beam_rays *rays, cb_beam_rows beams,
                       cb_beam_span spans[2])
{
    half_plane sides[5];
    for (int i = 0; i < 4; i++) {
        double normal[3];
        cb_beam_side_normal(rays, i, normal);
        sides[i] = facing(face, normal, 1, 0);
    }
    /* A ray that heads away from an oblique near plane never starts. */
    sides[4] = facing(face, rays->camera.near_normal, 1, 0);
    spans[CB_BEAM_V] = (cb_beam_span){0, 2 * face->resolution - 1};
    fill_polygon(face, sides, rays->camera.kind & CB_CAMERA_OBLIQUE ? 5 : 4, beams, spans);
}

cb_beam_span cb_beam_face_unstarted(const cb_beam_face *face, const cb_camera *camera, double depth,
                                    cb_beam_rows beams, cb_beam_span rows)
{
    /* No direction is longer than 2, so a larger limit would change nothing. */
    const double limit = CB_MIN(camera->near_plane / (depth - face->eye_depth), 2);
    const half_plane side = facing(face, camera->near_normal, -1, limit);
    cb_beam_span spans[2] = {[CB_BEAM_V] = rows};
    fill_polygon(face, &side, 1, beams, spans);
    return spans[CB_BEAM_V];
}
