/* The process's one OpenGL 4.5 context. All drawing happens on the thread that opens it. It lasts
 * until the process ends, since a driver that is unloaded leaks its global state. */
#ifndef CB_DRAW_CONTEXT_H
#define CB_DRAW_CONTEXT_H

#include "cullbench.h"

/* Makes a context current, unless one is already. It takes the display's GPU, or else the first
 * that EGL lists, or else a software renderer. The error says what to install. */
bool cb_context_open(cb_error *error);

/* The same with a window that is shown, for a process that has no context yet. Only in a build
 * with the `window` feature. */
struct SDL_Window *cb_context_open_window(const char *title, int32_t width_px, int32_t height_px,
                                          cb_error *error);

/* The driver's name for the device, such as "llvmpipe (LLVM 15.0.6, 256 bits)". */
const char *cb_context_renderer(void);

/* Whether a name of that kind is one of the known renderers that run on the CPU. */
bool cb_renderer_is_software(const char *name);

#endif
