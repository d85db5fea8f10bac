/* A chunk's visible faces, merged into rectangles, and the chunks that a frame's rays may meet. */
#ifndef CB_SCORE_TRUTH_FACES_H
#define CB_SCORE_TRUTH_FACES_H

#include <stdatomic.h>

#include "base/node.h"
#include "base/world/snapshot.h"
#include "tool/score/truth/screen.h"

/* A flat box, in cells from the node's lowest corner. */
typedef struct cb_face {
    uint8_t min[3], max[3];
    bool opaque;
} cb_face;

typedef struct cb_faces {
    uint64_t key; /* a hash of all that they were made from */
    bool has_entity;
    /* Side s has items[first[s]] up to items[first[s + 1]], nearest to a viewer first. */
    uint32_t first[CB_SIDES + 1];
    cb_face items[];
} cb_faces;

#define CB_UNSEEN UINT32_MAX

/* A chunk that a frame's rays may meet. A pixel's number is y * width + x. */
typedef struct cb_target {
    cb_chunk_pos pos;
    int32_t corner[3]; /* in blocks from that of the eye's chunk */
    int level;
    uint64_t order;            /* a cb_node_order, along the camera's rays */
    cb_rect rect;              /* empty if it is off the screen */
    cb_faces *known;           /* from an earlier frame, perhaps out of date; or NULL */
    _Atomic(cb_faces *) faces; /* NULL until a ray comes near; then `known` or new, from malloc */
    /* The least pixel that sees it, and the least that needs it as a caster; or CB_UNSEEN. */
    _Atomic uint32_t pixel, shaded_pixel;
} cb_target;

/* Threads may share a target. */
const cb_faces *cb_target_faces(cb_target *target, const cb_world *world);

/* Where one of its faces is, in the same terms as its corner. */
static inline void cb_place_face(const cb_target *target, const cb_face *face, int32_t min[3],
                                 int32_t max[3])
{
    for (int a = 0; a < 3; a++) {
        min[a] = target->corner[a] + (face->min[a] << target->level);
        max[a] = target->corner[a] + (face->max[a] << target->level);
    }
}

static inline void cb_keep_least(_Atomic uint32_t *least, uint32_t value)
{
    uint32_t known = atomic_load(least);
    while (value < known && !atomic_compare_exchange_weak(least, &known, value))
        continue;
}

#endif
