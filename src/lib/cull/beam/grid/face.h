/* One face of the cube of directions around the eye, and its beams.
 *
 * A direction is a pair of slopes (u, v) in [-1, 1]. Beam i of row j holds the slopes from
 * (i / R - 1, j / R - 1) to 1 / R more, both ends included. A cell is a block's place across the
 * sweep, counted from a corner that leaves every cell in reach positive. Depth counts along the
 * sweep from the back of the eye's chunk, so layer n of chunks holds the slabs 16n to 16n + 15. */
#ifndef CB_CULL_BEAM_GRID_FACE_H
#define CB_CULL_BEAM_GRID_FACE_H

#include <string.h>

#include "base/array.h"
#include "lib/cull/beam/grid/kernels.h"
#include "lib/cull/beam/pass.h"

#define CB_BEAM_MAX_RESOLUTION 512 /* R; a row is then 32 tiles */

/* Blocks by which boxes grow before they are turned into beams. Rounding to floats moves an edge by
 * under a quarter of this. */
#define CB_BEAM_BOX_MARGIN (1.0F / 256)

enum { CB_BEAM_U, CB_BEAM_V };

typedef struct cb_beam_face {
    int axes[2], axis; /* u and v, then w */
    int sign;          /* 1 if depth rises with the coordinate, or -1 */
    int32_t resolution;
    int32_t origin[2]; /* the chunk that holds cell 0, at a region's corner */
    int32_t eye_chunk; /* along w */
    double eye[2];     /* in cells */
    double eye_depth;
    /* In blocks, along u and v: how far a ray can be from the one with its slopes from `eye`. */
    double spread[2];
    double first_depth; /* of the hindmost eye */
    double step_scale;  /* from depth to the width of a beam, in units */
    /* How far from the eye, along w, rays can start. An oblique plane is not counted in the last.
     */
    double least_start, last_start;
} cb_beam_face;

/* The part of the sweep between two depths. */
typedef struct cb_beam_stretch {
    float eye[2];
    float margin[2];
    float near_scale, far_scale; /* beams to a block */
    float resolution;
} cb_beam_stretch;

/* The same, for going from beams to cells along u or v. */
typedef struct cb_beam_ruler_pair {
    cb_beam_ruler near, far;
} cb_beam_ruler_pair;

void cb_beam_face_init(cb_beam_face *face, const cb_beam_rays *rays, int side, int32_t resolution);

static inline void cb_beam_face_set_resolution(cb_beam_face *face, int32_t resolution)
{
    face->resolution = resolution;
    face->step_scale = (double)CB_BEAM_UNITS / resolution;
}

/* Sets the beams that touch the frustum, and finds their columns and rows. Other rows are left as
 * they were. */
void cb_beam_face_seed(const cb_beam_face *face, const cb_beam_rays *rays, cb_beam_rows beams,
                       cb_beam_span spans[2]);

/* For an oblique camera: sets, within `rows`, the beams that hold a ray which has not passed the
 * near plane by `depth`. Returns the rows that it wrote, outside which there are none. */
cb_beam_span cb_beam_face_unstarted(const cb_beam_face *face, const cb_camera *camera, double depth,
                                    cb_beam_rows beams, cb_beam_span rows);

/* Each footprint is widened to cover the other eyes, and the rounding of the eye and of R steps. */
static inline cb_beam_ruler cb_beam_ruler_at(const cb_beam_face *face, int across, double depth)
{
    const double ahead = CB_MAX(depth - face->eye_depth, 0);
    const int32_t step = (int32_t)(ahead * face->step_scale + 0.5);
    const int32_t margin =
        face->resolution / 2 + 4 + (int32_t)(face->spread[across] * CB_BEAM_UNITS);
    const int32_t start =
        (int32_t)(face->eye[across] * CB_BEAM_UNITS) - face->resolution * step - margin;
    return (cb_beam_ruler){start, step, step + 2 * margin};
}

/* The cells that a span of beams touches. */
static inline cb_beam_span cb_beam_cells_under(cb_beam_ruler ruler, cb_beam_span beams)
{
    return (cb_beam_span){(ruler.start + beams.first * ruler.step) >> CB_BEAM_SHIFT,
                          (ruler.start + beams.last * ruler.step + ruler.width) >> CB_BEAM_SHIFT};
}

static inline cb_beam_ruler_pair cb_beam_rulers_between(const cb_beam_face *face, int across,
                                                        double from, double to)
{
    return (cb_beam_ruler_pair){cb_beam_ruler_at(face, across, from),
                                cb_beam_ruler_at(face, across, to)};
}

/* The cells that a span of beams touches anywhere between two planes. */
static inline cb_beam_span cb_beam_cells_swept(const cb_beam_ruler_pair *rulers, cb_beam_span beams)
{
    const cb_beam_span a = cb_beam_cells_under(rulers->near, beams);
    const cb_beam_span b = cb_beam_cells_under(rulers->far, beams);
    return (cb_beam_span){CB_MIN(a.first, b.first), CB_MAX(a.last, b.last)};
}

static inline cb_beam_stretch cb_beam_stretch_of(const cb_beam_face *face, double from, double to)
{
    const double near = CB_MAX(from - face->eye_depth, face->least_start);
    const double far = CB_MAX(to - face->eye_depth, face->least_start);
    return (cb_beam_stretch){
        {(float)face->eye[0], (float)face->eye[1]},
        {(float)face->spread[0] + CB_BEAM_BOX_MARGIN, (float)face->spread[1] + CB_BEAM_BOX_MARGIN},
        (float)(face->resolution / near),
        (float)(face->resolution / far),
        (float)face->resolution};
}

/* The beams that may pass between two places, given in cells, within a stretch. */
static inline cb_beam_span cb_beam_beams_over(const cb_beam_stretch *stretch, int across,
                                              float from, float to)
{
    const float low = from - stretch->eye[across] - stretch->margin[across];
    const float high = to - stretch->eye[across] + stretch->margin[across];
    const float r = stretch->resolution;
    const float first = CB_MIN(low * stretch->near_scale, low * stretch->far_scale) + r;
    const float last = CB_MAX(high * stretch->near_scale, high * stretch->far_scale) + r + 1;
    return (cb_beam_span){(int32_t)CB_MIN(CB_MAX(first, 0), 2 * r),
                          (int32_t)CB_MAX(CB_MIN(last, 2 * r), 0) - 1};
}

static inline cb_beam_span cb_beam_chunks_of(cb_beam_span cells)
{
    return (cb_beam_span){cells.first >> 4, cells.last >> 4};
}

/* Cells counted from the corner of a column or strip of chunks, and cut to it. */
static inline cb_beam_span cb_beam_within_chunk(cb_beam_span cells, int32_t chunk)
{
    return (cb_beam_span){CB_MAX(cells.first - 16 * chunk, 0), CB_MIN(cells.last - 16 * chunk, 15)};
}

/* The bits of a span that is not empty and lies within 0 to 31. */
static inline uint32_t cb_beam_mask_of(cb_beam_span span)
{
    return (UINT32_MAX << span.first) & (UINT32_MAX >> (31 - span.last));
}

/* How many bits one unaligned load is sure to hold. */
#define CB_BEAM_READ 56

/* Up to CB_BEAM_READ bits of a row, as a place to load 8 bytes from and a mask. */
typedef struct cb_beam_window {
    size_t byte;
    uint64_t mask;
} cb_beam_window;

static inline cb_beam_window cb_beam_window_on(int32_t first, int32_t last)
{
    const uint64_t bits = ((uint64_t)1 << CB_MIN(last - first + 1, CB_BEAM_READ)) - 1;
    return (cb_beam_window){(size_t)first >> 3, bits << (first & 7)};
}

static inline uint64_t cb_beam_peek(const uint8_t *row, cb_beam_window window)
{
    uint64_t word;
    memcpy(&word, row + window.byte, sizeof word);
    return word & window.mask;
}

static inline bool cb_beam_any(const uint8_t *row, cb_beam_span span)
{
    uint64_t any = 0;
    for (int32_t at = span.first; at <= span.last; at += CB_BEAM_READ)
        any |= cb_beam_peek(row, cb_beam_window_on(at, span.last));
    return any != 0;
}

static inline cb_chunk_pos cb_beam_chunk_at(const cb_beam_face *face, int32_t column, int32_t strip,
                                            int32_t layer)
{
    const int32_t u = face->origin[CB_BEAM_U] + column;
    const int32_t v = face->origin[CB_BEAM_V] + strip;
    const int32_t w = face->eye_chunk + face->sign * layer;
    return face->axis == 0   ? (cb_chunk_pos){w, v, u}
           : face->axis == 1 ? (cb_chunk_pos){u, w, v}
                             : (cb_chunk_pos){u, v, w};
}

/* Which of its chunk's slabs lies at a depth. */
static inline int cb_beam_slab_at(const cb_beam_face *face, int32_t depth)
{
    return (face->sign > 0 ? depth : ~depth) & 15;
}

#endif
