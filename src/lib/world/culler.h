/* cb_culler: a scene with one view, fed from a cb_world through the calls that any engine makes. */
#ifndef CB_WORLD_CULLER_H
#define CB_WORLD_CULLER_H

#include "cullbench.h"

struct cb_culler {
    cb_scene *scene;
    cb_view *view;
};

/* Prepares and commits this one chunk, or removes it if the world has none there. */
bool cb_culler_rebuild(cb_culler *culler, const cb_world *world, cb_chunk_pos pos, cb_error *error);

#endif
