/* Making up for breaches, which held.h explains. A ray that gets to one may pass through any rock
 * from there on, so nothing is hidden in the shaft that such rays fill.
 *
 * Until a ray first touches a breach, the world is as the cullers take it to be. So their own box
 * test says which breaches can be reached, and this works for any culler. */
#ifndef CB_VIEW_SHAFTS_H
#define CB_VIEW_SHAFTS_H

#include "base/frustum.h"
#include "lib/scene/held.h"

/* The rays of a camera, of the sun, or of a region query. */
typedef struct cb_rays {
    const double *direction; /* of them all if they are parallel, or else NULL */
    cb_box eyes;             /* where they start if they are not */
    cb_chunk_pos min, max;   /* the cube of chunks that holds the range */
    bool has_frustum;
    cb_frustum frustum;
} cb_rays;

/* The rays within `volume` and the camera's range: along `direction`, or else from its eye. */
void cb_rays_init(cb_rays *rays, const cb_camera *camera, const double *direction,
                  const cb_volume *volume);

/* A box that moves and grows. At each time t >= 0, it is `start` plus t times `step`. */
typedef struct cb_shaft {
    cb_box start, step;
} cb_shaft;

typedef struct cb_shafts {
    int count;
    cb_shaft items[32]; /* when they are used up, the last grows to hold the rest */
} cb_shafts;

typedef void cb_breach_visitor(void *context, const cb_rays *rays, const cb_box *breach);

/* Calls `visit` with the box of each breach that the rays could enter. With `from_behind`, it also
 * gives those that face away, for a culler whose occluders reach into the missing blocks. */
void cb_visit_breaches(const cb_held *held, const cb_rays *rays, bool from_behind,
                       cb_breach_visitor *visit, void *context);

void cb_shafts_add(cb_shafts *shafts, const cb_rays *rays, const cb_box *breach);
bool cb_shafts_meet_box(const cb_shafts *shafts, const cb_box *box);

/* Adds to the result the drawable chunks in the shafts that it does not have. All that are in
 * them get a floor of 0. */
void cb_shafts_keep(const cb_shafts *shafts, const cb_held *held, const cb_rays *rays,
                    cb_cull_result *result);

#endif
