/* Shrinks a false cull to a small scene that still shows it. */
#ifndef CB_REDUCE_REDUCE_H
#define CB_REDUCE_REDUCE_H

#include "tool/reduce/draft.h"
#include "tool/score/truth/truth.h"

/* A chunk that is truly visible, or that casts a visible shadow, and was dropped. */
typedef struct cb_hole {
    size_t frame;
    cb_chunk_pos chunk;
    cb_pixel pixel;
    bool is_caster;
} cb_hole;

typedef struct cb_reduce_options {
    bool last_frame_only;      /* look for the hole in the last of the settings' frames */
    const cb_chunk_pos *chunk; /* NULL, or the only one to look for */
    double seconds;            /* for shrinking */
} cb_reduce_options;

typedef struct cb_reduction {
    cb_hole found; /* in the scene that was given */
    cb_hole hole;  /* in the last frame of the draft */
    cb_draft draft;
    cb_draft_palette palette;
    /* To play the draft with. They have no source, lens or frames, and stream only if they must. */
    cb_settings settings;
    cb_scenario view; /* only its name, lens and ortho */
    size_t trials;
    bool timed_out; /* the draft shows the hole, but might have become smaller */
} cb_reduction;

/* Shrinks the first hole in the settings' frames. It is an input error if there is none. Free the
 * result even after a failure. */
bool cb_reduce(const cb_scenario *scene, const cb_settings *settings,
               const cb_reduce_options *options, cb_reduction *result, cb_error *error);
void cb_reduction_free(cb_reduction *result);

#endif
