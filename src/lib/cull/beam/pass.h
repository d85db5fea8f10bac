/* One sweep from start to end: what it is asked, and what it has found so far. */
#ifndef CB_CULL_BEAM_PASS_H
#define CB_CULL_BEAM_PASS_H

#include "base/frustum.h"
#include "lib/cull/beam/marks.h"
#include "lib/cull/beam/scene.h"

enum {
    CB_BEAM_PLANES,
    CB_BEAM_TILE_ROWS,
    CB_BEAM_CHUNKS_MET,
    CB_BEAM_SURFACES,
    CB_BEAM_WEDGE_TILES,
    CB_BEAM_LEAK_STEPS,
    CB_BEAM_COUNTERS
};

/* Both ends are included, and first > last means none. */
typedef struct cb_beam_span {
    int32_t first, last;
} cb_beam_span;

static inline cb_beam_span cb_beam_overlap(cb_beam_span a, cb_beam_span b)
{
    return (cb_beam_span){a.first > b.first ? a.first : b.first, a.last < b.last ? a.last : b.last};
}

static inline bool cb_beam_none(cb_beam_span span)
{
    return span.first > span.last;
}

/* The most that the reach along one axis and that along another may add up to, in blocks. */
#define CB_BEAM_MOST_SPREAD 1.25

/* The rays that a sweep answers for: those of the camera, with its eye moved by up to `reach` along
 * each axis. All those eyes lie in the camera's chunk. An oblique camera has no reach. */
typedef struct cb_beam_rays {
    cb_camera camera;
    double reach[3];
    bool every_way; /* in all directions, from the eyes themselves: near_plane is 0 */
} cb_beam_rays;

typedef struct cb_beam_pass {
    const cb_beam_scene *scene;
    const cb_beam_rays *rays;
    const cb_cull_request *request; /* for the chunks that are dropped already */
    cb_frustum frustum;             /* holds every chunk that the rays touch */
    /* The chunks that are in range and within the scene's bounds, counted from the eye's. */
    cb_beam_span extent[3];
    bool is_oblique;
    bool starts_in_rock; /* some ray may */
    uint64_t *counters;

    cb_beam_marks marks;
    cb_chunk_pos *kept;
    uint8_t *floors; /* NULL, or where the skyline puts that of each kept chunk */
    size_t kept_count;
} cb_beam_pass;

/* Readies a pass, all but its `kept`, `floors` and `counters`, for these rays. */
void cb_beam_pass_start(cb_beam_pass *pass, const cb_beam_rays *rays,
                        const cb_cull_request *request);

/* The blocks that rays start in, or with `with_eyes` that they touch until they start, counted from
 * the corner of the eye's chunk. Not for an oblique camera. */
void cb_beam_start_blocks(const cb_beam_rays *rays, bool with_eyes, int32_t min[3], int32_t max[3]);

/* The inward normal of one of the frustum's four sides, at most 1 long. 0 if there are no sides. */
static inline void cb_beam_side_normal(const cb_beam_rays *rays, int side, double normal[3])
{
    const cb_camera *camera = &rays->camera;
    const double *across = side < 2 ? camera->right : camera->up;
    const double slope = side < 2 ? camera->tan_half_x : camera->tan_half_y;
    const double inward = (side & 1 ? -1 : 1) / (1 + slope);
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = rays->every_way
                           ? 0
                           : slope / (1 + slope) * camera->forward[axis] + inward * across[axis];
}

/* The layers of chunks that a sweep toward a cb_side can meet. */
static inline cb_beam_span cb_beam_layers(const cb_beam_pass *pass, int side)
{
    const cb_beam_span along = pass->extent[side / 2];
    return side & 1 ? along : (cb_beam_span){-along.last, -along.first};
}

#endif
