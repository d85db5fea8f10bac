/* Command lines that repeat a run, quoted for this system's shell. */
#ifndef CB_PLAN_COMMAND_H
#define CB_PLAN_COMMAND_H

#include "tool/plan/settings.h"

/* The scene, view, culler and streaming arguments that `run` and `render` share: not --frames,
 * --truth, --label, --cold or --unit. File names are relative to `folder`, or stay as they are if
 * that is NULL. */
const char *cb_settings_arguments(const cb_settings *settings, const char *folder, cb_pool *pool);
/* The same for `render`, with the frame at which the culler was last reset. */
const char *cb_render_arguments(const cb_settings *settings, const char *folder, cb_pool *pool);

/* Writes "cullbench render ARGUMENTS --frame N ...", which shows a false cull. */
#define CB_RENDER_FORMAT \
    "cullbench render %s --frame %zu --view errors --pixel %d,%d -o frame-%zu.png"
/* The same for a false cull of a caster. */
#define CB_RENDER_SHADOWS_FORMAT \
    "cullbench render %s --frame %zu --view shadows --pixel %d,%d -o frame-%zu.png"

#endif
