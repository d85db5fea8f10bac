/* A player's side of --draw: keeps a renderer's meshes in step with the world, and draws frames. */
#ifndef CB_REPLAY_DRAWING_H
#define CB_REPLAY_DRAWING_H

#include "tool/replay/step.h"

typedef struct cb_drawing cb_drawing;

/* Also registers the drawer's cullers. For the main thread, as the program starts. */
void cb_drawer_register(const cb_drawer *table);

/* A usage error if a link of the culler runs on the GPU. */
bool cb_drawing_refuse_gpu_links(const cb_culler_info *info, cb_error *error);

cb_drawing *cb_drawing_open(const cb_settings *settings, const cb_culler_info *info,
                            cb_error *error);
/* Takes NULL. Destroy any stream that has its sink first. */
void cb_drawing_close(cb_drawing *drawing);
cb_renderer_info cb_drawing_describe(const cb_drawing *drawing);

/* A stream uploads its meshes through this. */
const cb_mesh_sink *cb_drawing_sink(cb_drawing *drawing);
/* Forgets every mesh and frame, for a new pass. */
void cb_drawing_reset(cb_drawing *drawing);

/* Before a step's cull: uploads its changes. Unless the step starts a pass, that adds to its
 * update_ns. */
bool cb_drawing_update(cb_drawing *drawing, cb_step *step, bool starts_pass, cb_error *error);
/* After the cull: fills in the times of step->drawing. If the GPU culls too, step->result becomes
 * what it kept. */
bool cb_drawing_draw(cb_drawing *drawing, cb_step *step, cb_error *error);
/* After that: fills in the pixels of step->drawing. */
bool cb_drawing_count_pixels(cb_drawing *drawing, cb_step *step, cb_error *error);

#endif
