/* The inside of a shadow: one link's shadow pass, or the swept frustum, and the last result. */
#ifndef CB_VIEW_SHADOW_H
#define CB_VIEW_SHADOW_H

#include "base/frustum.h"
#include "lib/view/view.h"

/* As cb_view_levels. */
typedef struct cb_shadow_levels {
    cb_shadow *shadows[CB_LEVELS];
    cb_node_list list;
    cb_cull_result result;
    cb_box *receivers;
    size_t receiver_capacity;
} cb_shadow_levels;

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
    cb_shadow_levels *all; /* NULL unless the view has its own */
};

/* Checks a caller's sun, and makes it as cb_caster_request has it. */
bool cb_sun_read(cb_sun *sun, const cb_sun *given, cb_error *error);

/* These two take a sun that has been read. The first is for the scene's own chunks, and the rest,
 * from levels.c, for all levels. */
bool cb_shadow_cull_chunks(cb_shadow *shadow, const cb_sun *sun, cb_error *error);
bool cb_shadow_cull_levels(cb_shadow *shadow, const cb_sun *sun, cb_error *error);
bool cb_shadow_fit_levels(cb_shadow *shadow);
void cb_shadow_free_levels(cb_shadow *shadow);

#endif
