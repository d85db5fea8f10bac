/* One frame of `graph`: the regions round the eye, the chunks in them that were reached, and the
 * two searches that can reach them. */
#ifndef CB_CULL_GRAPH_SEARCH_H
#define CB_CULL_GRAPH_SEARCH_H

#include "base/frustum.h"
#include "lib/cull/graph/atlas.h"

/* Rays are given this much room, in blocks, wherever their position is reasoned about. It is far
 * more than any rounding, here or in a renderer. */
#define CB_SEARCH_SLACK (1.0 / 64)

typedef struct cb_search_region {
    const cb_atlas_region *sides; /* NULL until a search comes here */
    cb_chunk_pos corner;
    uint64_t inside[8]; /* the chunks that a search may enter */
    uint64_t reached[8];
} cb_search_region;

typedef struct cb_search {
    const cb_atlas *atlas;
    cb_frustum frustum;
    cb_atlas_start start;
    int32_t centre[3];      /* the eye's chunk */
    double eye[3];          /* from that chunk's lowest corner */
    int32_t min[3], max[3]; /* the chunks to search: in range, and in the box of eye and world */
    unsigned octants;       /* a bit for each octant that may hold a ray */
    int32_t span;           /* `regions` is a cube this many wide, from the region of `min` */
    cb_search_region *regions;
    cb_search_region **visited;
    size_t visited_count;
} cb_search;

/* False when out of memory. */
bool cb_search_init(cb_search *frame, const cb_atlas *atlas, int32_t max_distance);
void cb_search_free(cb_search *frame);

/* Starts a frame in which only the eye's chunk is reached. False if no search can be trusted. */
bool cb_search_begin(cb_search *frame, const cb_camera *camera);

/* Gives the candidates that were reached and that no earlier culler dropped. */
void cb_search_collect(const cb_search *frame, const cb_cull_request *request,
                       cb_cull_result *result);

/* False only if the box is clear of every chunk that a ray may have entered. */
bool cb_search_touches_box(const cb_search *frame, const cb_box *box);

/* Where the region of a chunk is stored. The chunk must be between the frame's min and max. */
static inline cb_search_region *cb_search_place(const cb_search *frame, cb_chunk_pos pos)
{
    const int32_t x = (pos.x >> 3) - (frame->min[0] >> 3), y = (pos.y >> 3) - (frame->min[1] >> 3),
                  z = (pos.z >> 3) - (frame->min[2] >> 3);
    return &frame->regions[(y * frame->span + z) * frame->span + x];
}

void cb_search_load(cb_search *frame, cb_search_region *region, cb_chunk_pos pos);

/* The region that holds a chunk, ready to search. Each is looked up and clipped to the frustum only
 * when a search first comes to it. */
static inline cb_search_region *cb_search_visit(cb_search *frame, cb_chunk_pos pos)
{
    cb_search_region *region = cb_search_place(frame, pos);
    if (!region->sides)
        cb_search_load(frame, region, pos);
    return region;
}

/* How far the eye is, along an octant's axis, past the near side of its own chunk. */
static inline double cb_search_eye_depth(const cb_search *frame, const cb_octant *octant, int axis)
{
    return octant->step[axis] > 0 ? frame->eye[axis] : CB_CHUNK_SIZE - frame->eye[axis];
}

/* How many steps a search may take along an octant's axis. */
static inline int32_t cb_search_extent(const cb_search *frame, const cb_octant *octant, int axis)
{
    return octant->step[axis] > 0 ? frame->max[axis] - frame->centre[axis]
                                  : frame->centre[axis] - frame->min[axis];
}

/* ---- layers.c: the search through joined sides, on 64 chunks at a time ---- */

#define CB_LAYERS_MARGIN (CB_MAX_DISTANCE + 16)
#define CB_LAYERS_SPAN (2 * CB_LAYERS_MARGIN + 1)
#define CB_LAYERS_REGIONS (CB_MAX_DISTANCE / 8 + 2) /* along one axis of an octant */

/* Masks of a layer, in which u and w count columns and rows from the corner nearest the eye. The
 * first index has bit 0 set if x runs backwards, and bit 1 if z does. */
typedef struct cb_layers {
    uint64_t columns[2][CB_LAYERS_SPAN];  /* at CB_LAYERS_MARGIN + n: u >= n */
    uint64_t rows[2][CB_LAYERS_SPAN];     /* w >= n */
    uint64_t diagonal[4][CB_LAYERS_SPAN]; /* u - w >= n */
    cb_octant octants[8];
} cb_layers;

void cb_layers_init(cb_layers *masks);

/* Marks all that can be reached from the eye, and returns how many layers of 8x8 it searched. With
 * `angle`, a chunk is crossed from one side to the opposite one only where a straight line from the
 * eye can do that. */
uint64_t cb_layers_run(const cb_layers *masks, cb_search *frame, bool angle);

/* ---- slopes.c: the same chunk by chunk, carrying the slopes that a ray may still have ---- */

typedef struct cb_slopes cb_slopes;

/* NULL when out of memory. */
cb_slopes *cb_slopes_create(cb_heap *heap, int32_t max_distance);
void cb_slopes_destroy(cb_heap *heap, cb_slopes *slopes);

/* Marks all that can be reached from the eye, and returns how many chunks it searched. */
uint64_t cb_slopes_run(cb_slopes *slopes, cb_search *frame);

#endif
