/* The drawer of a build without the `draw` feature. */
#include "base/error.h"
#include "tool/draw/drawer.h"

static cb_renderer *refuse(const cb_renderer_setup *setup, cb_error *error)
{
    (void)setup;
    cb_error_set(error, CB_ERR_UNSUPPORTED,
                 "this build cannot draw; install libepoxy-dev and build again");
    return NULL;
}

const cb_drawer cb_opengl_drawer = {.cullers = cb_gpu_cullers, .open = refuse};
