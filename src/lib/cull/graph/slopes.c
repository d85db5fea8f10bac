/* A ray keeps its slopes, so one that reaches a chunk has slopes that fit every side it crossed on
 * the way. Each step narrows a cone of slopes to the side crossed, and the search ends where the
 * cone is empty. Where ways meet, the cone is widened to hold them all. */
#include <stdlib.h>

#include "base/array.h"
#include "base/bits.h"
#include "lib/cull/graph/search.h"

#define STEEPEST 1e15F /* its square is still a float */

/* Upper limits on the ratios of a ray's three distances from the eye: axis n over the next axis,
 * and the inverse of that. The fourth entries are padding, and always 1. */
typedef struct cone {
    float over[4], under[4];
} cone;

typedef struct node {
    cone entered[3];
    unsigned entries; /* a bit for each axis that the chunk was entered along */
} node;

typedef struct queued {
    int32_t steps[3];
} queued;

/* A shell is the chunks that are one number of steps from the eye. Two are in use at a time. */
typedef struct shell {
    node *nodes; /* by the steps along x and z */
    queued *queue;
    size_t count;
} shell;

struct cb_slopes {
    int32_t side;
    shell shells[2];
    /* For the plane n steps along each axis: its distance from the eye, and the inverse of that,
     * both too large by the slack. */
    float distance[3][CB_MAX_DISTANCE + 2], inverse[3][CB_MAX_DISTANCE + 2];
};

cb_slopes *cb_slopes_create(cb_heap *heap, int32_t max_distance)
{
    cb_slopes *slopes = cb_alloc_zeroed(heap, 1, sizeof *slopes);
    if (!slopes)
        return NULL;
    slopes->side = max_distance + 1;
    bool made = true;
    for (shell *s = slopes->shells; s < slopes->shells + 2; s++) {
        s->nodes = cb_alloc_zeroed(heap, (size_t)slopes->side * slopes->side, sizeof *s->nodes);
        s->queue = cb_alloc_zeroed(heap, (size_t)slopes->side * slopes->side + 1, sizeof *s->queue);
        made = made && s->nodes && s->queue;
    }
    if (made)
        return slopes;
    cb_slopes_destroy(heap, slopes);
    return NULL;
}

void cb_slopes_destroy(cb_heap *heap, cb_slopes *slopes)
{
    for (int i = 0; slopes && i < 2; i++) {
        cb_free(heap, slopes->shells[i].nodes);
        cb_free(heap, slopes->shells[i].queue);
    }
    cb_free(heap, slopes);
}

static void measure_planes(cb_slopes *slopes, const cb_search *frame, const cb_octant *octant)
{
    for (int axis = 0; axis < 3; axis++) {
        for (int32_t n = 0; n <= cb_search_extent(frame, octant, axis) + 1; n++) {
            const double distance = n * CB_CHUNK_SIZE - cb_search_eye_depth(frame, octant, axis);
            slopes->distance[axis][n] = (float)(distance + CB_SEARCH_SLACK);
            slopes->inverse[axis][n] = (float)(1 / CB_MAX(distance - CB_SEARCH_SLACK, 1e-11));
        }
    }
}

/* The rays through the side by which a chunk is entered along `axis`. */
static inline cone cone_of_side(const cb_slopes *slopes, const int32_t steps[3], int axis)
{
    float far[3], near_inverse[3];
    for (int n = 0; n < 3; n++) {
        far[n] = slopes->distance[n][steps[n] + (n != axis)];
        near_inverse[n] = slopes->inverse[n][steps[n]];
    }
    return (cone){
        {far[0] * near_inverse[1], far[1] * near_inverse[2], far[2] * near_inverse[0], 1},
        {far[1] * near_inverse[0], far[2] * near_inverse[1], far[0] * near_inverse[2], 1}};
}

/* Widens `hull` by what two cones share, if they share anything, and says whether they do. The
 * loops are left rolled so that each becomes one vector operation. */
static inline bool add_overlap(cone *hull, const cone *a, const cone *b)
{
    cone both;
    int empty = 0;
    CB_UNROLL(1)
    for (int i = 0; i < 4; i++) {
        both.over[i] = CB_MIN(a->over[i], b->over[i]);
        both.under[i] = CB_MIN(a->under[i], b->under[i]);
        empty |= -(both.over[i] * both.under[i] < 1);
    }
    if (empty)
        return false;
    CB_UNROLL(1)
    for (int i = 0; i < 4; i++) {
        hull->over[i] = CB_MAX(hull->over[i], both.over[i]);
        hull->under[i] = CB_MAX(hull->under[i], both.under[i]);
    }
    return true;
}

typedef struct search {
    cb_slopes *slopes;
    cb_search *frame;
    cb_octant octant;
    int32_t extent[3];
} search;

static inline cb_chunk_pos chunk_at(const search *s, const int32_t steps[3])
{
    const int32_t *centre = s->frame->centre, *step = s->octant.step;
    return (cb_chunk_pos){centre[0] + step[0] * steps[0], centre[1] + step[1] * steps[1],
                          centre[2] + step[2] * steps[2]};
}

static inline node *node_at(const search *s, const shell *in, const int32_t steps[3])
{
    return &in->nodes[steps[2] * s->slopes->side + steps[0]];
}

/* Steps on along `axis`, with the rays that came in along any of `entries`. */
static CB_ALWAYS_INLINE void step_on(const search *s, queued to, const node *from, unsigned entries,
                                     int axis, shell *next)
{
    if (!entries || to.steps[axis]++ == s->extent[axis])
        return;
    const cb_chunk_pos pos = chunk_at(s, to.steps);
    const int slot = cb_region_slot(pos);
    cb_search_region *region = cb_search_visit(s->frame, pos);
    if (!cb_region_bit(region->inside, slot))
        return;
    const cone side = cone_of_side(s->slopes, to.steps, axis);
    cone through = {0};
    bool any = false;
    for (; entries; entries &= entries - 1)
        any |= add_overlap(&through, &from->entered[cb_ctz32(entries)], &side);
    if (!any)
        return;
    node *target = node_at(s, next, to.steps);
    next->queue[next->count] = to;
    next->count += target->entries == 0;
    target->entries |= 1U << axis;
    target->entered[axis] = through;
    region->reached[slot / 64] |= (uint64_t)1 << (slot % 64);
}

static void leave_chunk(const search *s, queued at, node *from, shell *next)
{
    const cb_chunk_pos pos = chunk_at(s, at.steps);
    const uint64_t ways = ~cb_search_place(s->frame, pos)->sides->barred[cb_region_slot(pos)];
    CB_UNROLL(3)
    for (int out = 0; out < 3; out++) {
        unsigned entries = 0;
        for (int in = 0; in < 3; in++)
            entries |= (unsigned)(ways >> s->octant.way[in][out] & 1) << in;
        step_on(s, at, from, from->entries & entries, out, next);
    }
    from->entries = 0;
}

static uint64_t search_octant(const search *s)
{
    shell *now = &s->slopes->shells[0], *next = &s->slopes->shells[1];
    const node eye = {
        .entered[0] = {{STEEPEST, STEEPEST, STEEPEST, 1}, {STEEPEST, STEEPEST, STEEPEST, 1}}};
    const unsigned exits = cb_atlas_exits(&s->frame->start, &s->octant);
    for (int axis = 0; axis < 3; axis++)
        step_on(s, (queued){{0}}, &eye, exits >> axis & 1, axis, now);
    uint64_t searched = 0;
    while (now->count > 0) {
        for (size_t i = 0; i < now->count; i++)
            leave_chunk(s, now->queue[i], node_at(s, now, now->queue[i].steps), next);
        searched += now->count;
        now->count = 0;
        shell *const emptied = now;
        now = next;
        next = emptied;
    }
    return searched;
}

uint64_t cb_slopes_run(cb_slopes *slopes, cb_search *frame)
{
    uint64_t searched = 0;
    for (int index = 0; index < 8; index++) {
        if (!(frame->octants >> index & 1))
            continue;
        search s = {.slopes = slopes, .frame = frame, .octant = cb_octant_of(index)};
        for (int axis = 0; axis < 3; axis++)
            s.extent[axis] = cb_search_extent(frame, &s.octant, axis);
        measure_planes(slopes, frame, &s.octant);
        searched += search_octant(&s);
    }
    return searched;
}
