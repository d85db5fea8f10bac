/* The inside of a shadow: one link's shadow pass, or the swept frustum, and the last result. */
#ifndef CB_VIEW_SHADOW_H
#define CB_VIEW_SHADOW_H

#include "base/frustum.h"
#include "lib/view/view.h"

struct cb_shadow {
    cb_scene_reader reader; /* first, so that the view's list leads back to the shadow */
    cb_view *view;
    const cb_culler_table *table; /* the last link with a shadow pass; NULL if none, or if idle */
    bool ignores_borders;         /* as that link says */
    void *state;                  /* from its create_shadow */

    cb_chunk_list list;
    cb_box *models; /* see cb_caster_request */
    size_t model_capacity;
    cb_shafts shafts;
    cb_overhang_notes overhang_notes;

    cb_cull_result result;
    cb_volume swept;   /* the frustum swept toward the last sun, if has_frame */
    uint64_t revision; /* the scene's at that time */
    bool has_frame;
};

/* Checks a caller's sun, and makes it as cb_caster_request has it. */
bool cb_sun_read(cb_sun *sun, const cb_sun *given, cb_error *error);

#endif
