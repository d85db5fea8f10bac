/* Casts all the rays of a strip of the screen at once.
 *
 * Every ray visits nodes in the order of cb_node_order. Taking them in that order, with one bit a
 * pixel for "not stopped yet", gives each ray's own answer: a node is seen by the open pixels that
 * cross any of its faces. */
#ifndef CB_SCORE_TRUTH_TILES_H
#define CB_SCORE_TRUTH_TILES_H

#include "tool/score/truth/light.h"
#include "tool/worlds/world.h"

typedef struct cb_sweep {
    const cb_world *world;
    cb_screen screen;
    cb_target *targets; /* in order */
    size_t target_count;
    cb_hit *opaque, *clear; /* NULL unless a picture is wanted */
    const cb_light *light;  /* NULL, or what to hand every point where a ray meets a face */
    /* NULL, or a pointer to the floor of each chunk that has one. A target's pixel is then the
     * first that sees a face under its floor. */
    const cb_map *floors;
} cb_sweep;

/* Columns `left` to `right`. Threads may share a sweep. */
void cb_sweep_strip(const cb_sweep *sweep, int32_t left, int32_t right);

#endif
