/* This folder's way in for the frame loop. It is there in every build: without the `draw` feature,
 * opening a renderer fails and names the package that is missing. */
#ifndef CB_DRAW_DRAWER_H
#define CB_DRAW_DRAWER_H

#include "tool/replay/drawer.h"

extern const cb_drawer cb_opengl_drawer;

/* gpu-boxes, gpu-hiz, then NULL. */
const cb_culler_table *const *cb_gpu_cullers(void);

/* ---- What a window and the tests need of a renderer besides ---- */

/* Changes the culler that the setup named, and keeps the meshes. With NULL, or after a failure,
 * nothing is culled on the GPU. */
bool cb_renderer_set_culler(cb_renderer *renderer, const cb_culler_info *culler, cb_error *error);

/* Copies the last frame to the context's window, which is the same size. */
void cb_renderer_show(const cb_renderer *renderer);

/* The last frame, bottom row first: four bytes and a depth for each pixel. The fourth byte counts
 * clear faces, and the depth is the near plane's over the opaque face's, or 0 for the sky. */
void cb_renderer_read(const cb_renderer *renderer, uint8_t *colours, float *depths);

#endif
