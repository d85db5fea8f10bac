/* One whole sweep, and the memory for it: the skyline where it applies, or else the grid.
 * A level of nodes has no grid, and then keeps all that is in the frustum. */
#ifndef CB_CULL_BEAM_SWEEPER_H
#define CB_CULL_BEAM_SWEEPER_H

#include "lib/cull/beam/grid/grid.h"
#include "lib/cull/beam/skyline/skyline.h"

enum { CB_BEAM_SKYLINE_STAGE, CB_BEAM_GRID_STAGE };

typedef struct cb_beam_preset {
    cb_skyline_preset skyline;
    cb_beam_grid_preset grid;
} cb_beam_preset;

/* In the order of the option `quality`. */
extern const cb_beam_preset cb_beam_presets[3];

/* The last finer level's sweep of the same frame, which a level of nodes carries on from. */
typedef struct cb_beam_lead {
    const struct cb_beam_sweeper *sweeper; /* NULL if there is none */
    uint64_t sweeps;                       /* that sweeper's, at the time */
    int32_t reach;                         /* as cb_cull_request.finer_reach */
} cb_beam_lead;

/* It points into itself, so it must not move. */
typedef struct cb_beam_sweeper {
    cb_beam_rays rays;
    cb_beam_pass pass;
    cb_beam_lead lead; /* Set it before a sweep of nodes. */
    uint64_t sweeps;   /* so far */
    bool used_skyline;
    cb_skyline skyline;
    cb_beam_grid grid;
    cb_beam_arena arena;
} cb_beam_sweeper;

/* These two return false when out of memory. Call `fit` before a sweep if the scene has grown, and
 * `free` even after a failure. */
bool cb_beam_sweeper_init(cb_beam_sweeper *sweeper, const cb_beam_scene *scene);
bool cb_beam_sweeper_fit(cb_beam_sweeper *sweeper);
void cb_beam_sweeper_free(cb_beam_sweeper *sweeper);

/* Sets the result's chunks to those that the rays may see, with their floors if it has room for
 * any, and adds to its times and counters. The request's camera must have the rays' chunk and
 * distance. */
void cb_beam_sweep(cb_beam_sweeper *sweeper, const cb_beam_rays *rays,
                   const cb_cull_request *request, cb_cull_result *result);

/* Only one skyline carries on from another. This drops the nodes that any other finer sweep hides.
 */
void cb_beam_drop_behind_finer(const cb_beam_sweeper *sweeper, const cb_camera *camera,
                               cb_cull_result *result);

/* These two ask about the last sweep. The depth is a multiple of `ray`, or infinity. */
bool cb_beam_sees_box(const cb_beam_sweeper *sweeper, const cb_box *box);
float cb_beam_depth(const cb_beam_sweeper *sweeper, const double ray[3]);

#endif
