/* What all views of the beam culler share. Only commits, invalidations and removals change it. */
#ifndef CB_CULL_BEAM_SCENE_H
#define CB_CULL_BEAM_SCENE_H

#include "lib/cull/beam/skyline/stacks.h"

typedef struct cb_beam_scene {
    cb_store store; /* of cb_beam_chunk. NULL is solid rock unless the chunk is stale. */
    cb_stacks stacks;
    /* Every chunk lies from min to max, both included. They mean nothing in an empty store. */
    cb_chunk_pos min, max;
    size_t regions_gone; /* since those were last drawn in */
    const struct cb_beam_kernels *kernels;
    const struct cb_skyline_kernels *skyline_kernels;
    const struct cb_beam_preset *preset;
    int32_t max_distance;
    int level; /* of the nodes that are its chunks */
} cb_beam_scene;

void cb_beam_scene_init(cb_beam_scene *scene, const cb_culler_setup *setup);
void cb_beam_scene_free(cb_beam_scene *scene);

/* The table's functions of the same names. */
bool cb_beam_prepare(const void *self, const cb_snapshot *snapshot, void **data);
void cb_beam_discard(const void *self, void *data);
bool cb_beam_commit(void *self, cb_chunk_pos pos, void *data, bool drawable);
bool cb_beam_invalidate(void *self, cb_chunk_pos pos, bool still_hides);
void cb_beam_remove(void *self, cb_chunk_pos pos);
void cb_beam_set_distance(void *self, int32_t max_distance);

/* Whether a block from min to max, counted from the corner of chunk `origin`, may be opaque. */
bool cb_beam_may_hold_rock(const cb_beam_scene *scene, cb_chunk_pos origin, const int32_t min[3],
                           const int32_t max[3]);

#endif
