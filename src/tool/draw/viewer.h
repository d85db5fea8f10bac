/* A window in which to fly through a world, switch culler, freeze what it kept and record a path.
 */
#ifndef CB_DRAW_VIEWER_H
#define CB_DRAW_VIEWER_H

#include "tool/paths/path.h"

typedef struct cb_viewer_setup {
    const cb_world *world;
    cb_pose start;
    cb_lens lens; /* its screen is the window's first size */
    int32_t lod;  /* as for cb_lod_create */
    double speed; /* in blocks a second */
    cb_mesher mesher;
    const char *const *cullers; /* at least one spec */
    size_t culler_count;
    bool recording; /* from the first frame */
} cb_viewer_setup;

/* Returns when the window is closed. Recorded frames are appended to *flight, and are there even
 * after a failure. Only in a build with the `window` feature. */
bool cb_viewer_run(const cb_viewer_setup *setup, cb_path *flight, cb_error *error);

#endif
