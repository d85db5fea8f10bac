#include "tool/draw/context.h"

#include <assert.h>
#include <epoxy/gl.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/build_info.h"

/* libepoxy installs this header only where it was built with EGL. */
#if __has_include(<epoxy/egl.h>)
#include <epoxy/egl.h>
#define HAVE_EGL 1
#else
#define HAVE_EGL 0
#endif

#if CB_HAVE_WINDOW
#define SDL_MAIN_HANDLED
#include <SDL.h>
#endif

#define GL_MAJOR 4
#define GL_MINOR 5
#define ADVICE                                                                                   \
    "Install your GPU's driver, or Mesa, which also works without a GPU (on Debian and Ubuntu: " \
    "apt-get install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri)"

static bool is_open;

static bool has_display(void)
{
    const char *x11 = getenv("DISPLAY");
    const char *wayland = getenv("WAYLAND_DISPLAY");
    /* Systems without EGL have no such variables, and always have a display. */
    return !HAVE_EGL || (x11 && *x11) || (wayland && *wayland);
}

/* ---- SDL ---- */

#if CB_HAVE_WINDOW

static SDL_Window *window;
static SDL_GLContext window_context;

static void close_sdl(void)
{
    if (window_context)
        SDL_GL_DeleteContext(window_context);
    if (window)
        SDL_DestroyWindow(window);
    window_context = window = NULL;
    SDL_Quit();
}

static bool open_sdl(const char *title, int width_px, int height_px, bool shown, cb_error *error)
{
    /* SDL would turn an interrupt into an event, which only a shown window reads. */
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, shown ? "0" : "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetMainReady();
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, GL_MAJOR);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, GL_MINOR);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
        window = SDL_CreateWindow(
            title, SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, width_px, height_px,
            SDL_WINDOW_OPENGL | (shown ? SDL_WINDOW_RESIZABLE : SDL_WINDOW_HIDDEN));
    }
    if (window && (window_context = SDL_GL_CreateContext(window)))
        return true;
    cb_error_set(error, CB_ERR_UNSUPPORTED, "SDL says: %s", SDL_GetError());
    close_sdl();
    return false;
}

/* SDL falls back to these drivers when it cannot reach the display. */
static bool window_is_invisible(void)
{
    const char *driver = SDL_GetCurrentVideoDriver();
    return strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0;
}

SDL_Window *cb_context_open_window(const char *title, int32_t width_px, int32_t height_px,
                                   cb_error *error)
{
    assert(!is_open);
    cb_error cause;
    if (!has_display()) {
        cb_error_set(error, CB_ERR_UNSUPPORTED,
                     "a window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set");
    } else if (!open_sdl(title, width_px, height_px, true, &cause)) {
        cb_error_set(error, cause.status, "cannot open a window with OpenGL %d.%d (%s). " ADVICE,
                     GL_MAJOR, GL_MINOR, cause.message);
    } else if (window_is_invisible()) {
        cb_error_set(error, CB_ERR_UNSUPPORTED,
                     "cannot open a window: the display does not answer");
        close_sdl();
    } else {
        is_open = true;
    }
    return window;
}

static bool open_hidden_window(cb_error *error)
{
    return open_sdl("cullbench", 16, 16, false, error);
}

static void make_window_current(bool current)
{
    SDL_GL_MakeCurrent(window, current ? window_context : NULL);
}

#else

static bool open_hidden_window(cb_error *error)
{
    return cb_fail(error, CB_ERR_UNSUPPORTED, "this build lacks SDL2, from libsdl2-dev");
}

static void make_window_current(bool current)
{
    (void)current;
}

#endif

/* ---- EGL ---- */

#if HAVE_EGL

static bool open_egl_platform(EGLenum platform, void *device)
{
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,
        GL_MAJOR,
        EGL_CONTEXT_MINOR_VERSION,
        GL_MINOR,
        EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_NONE,
    };
    EGLDisplay display = eglGetPlatformDisplayEXT(platform, device, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL))
        return false;
    EGLContext context = eglBindAPI(EGL_OPENGL_API) ? eglCreateContext(display, EGL_NO_CONFIG_KHR,
                                                                       EGL_NO_CONTEXT, attributes)
                                                    : EGL_NO_CONTEXT;
    return context != EGL_NO_CONTEXT &&
           eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static bool egl_has(const char *extension)
{
    return epoxy_has_egl_extension(EGL_NO_DISPLAY, extension);
}

/* Whether the user has told Mesa to leave the GPU alone, in a spelling that it takes for yes. */
static bool software_is_wanted(void)
{
    const char *value = getenv("LIBGL_ALWAYS_SOFTWARE");
    return value && *value && strchr("1tTyY", *value);
}

/* Asks each device in turn. Where Mesa is installed beside a vendor's own driver, its surfaceless
 * platform would miss that GPU. */
static bool open_egl_gpu(void)
{
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    if (!software_is_wanted() && epoxy_has_egl() && egl_has("EGL_EXT_platform_device") &&
        egl_has("EGL_EXT_device_enumeration"))
        eglQueryDevicesEXT(CB_COUNT_OF(devices), devices, &count);
    for (EGLint i = 0; i < count; i++) {
        const char *extensions = eglQueryDeviceStringEXT(devices[i], EGL_EXTENSIONS);
        if (epoxy_extension_in_string(extensions, "EGL_MESA_device_software") ||
            !open_egl_platform(EGL_PLATFORM_DEVICE_EXT, devices[i]))
            continue;
        /* Mesa draws in software on a device that it has no driver for. */
        if (!cb_renderer_is_software(cb_context_renderer()))
            return true;
        eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    }
    return false;
}

static bool open_egl_surfaceless(cb_error *error)
{
    if (!epoxy_has_egl())
        return cb_fail(error, CB_ERR_UNSUPPORTED, "libEGL is not installed");
    return (egl_has("EGL_MESA_platform_surfaceless") &&
            open_egl_platform(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY)) ||
           cb_fail(error, CB_ERR_UNSUPPORTED, "no EGL driver offers it without a display");
}

#else

static bool open_egl_gpu(void)
{
    return false;
}

/* Leaves the error that SDL gave. */
static bool open_egl_surfaceless(cb_error *error)
{
    (void)error;
    return false;
}

#endif

/* ---- Either ---- */

static bool open_best(cb_error *error)
{
    if (!has_display() || !open_hidden_window(error))
        return open_egl_gpu() || open_egl_surfaceless(error);
    /* A virtual display, such as Xvfb, draws in software even on a machine that has a GPU. */
    if (cb_renderer_is_software(cb_context_renderer())) {
        make_window_current(false);
        if (!open_egl_gpu())
            make_window_current(true);
    }
    return true;
}

bool cb_context_open(cb_error *error)
{
    cb_error cause;
    if (!is_open && !open_best(&cause))
        return cb_fail(error, cause.status, "drawing needs OpenGL %d.%d, and %s. " ADVICE, GL_MAJOR,
                       GL_MINOR, cause.message);
    is_open = true;
    return true;
}

const char *cb_context_renderer(void)
{
    const char *name = (const char *)glGetString(GL_RENDERER);
    return name ? name : "unknown";
}

bool cb_renderer_is_software(const char *name)
{
    static const char *const marks[] = {
        "llvmpipe", "softpipe", "SWR", "SwiftShader", "Software", "Basic Render Driver",
    };
    for (size_t i = 0; i < CB_COUNT_OF(marks); i++)
        if (strstr(name, marks[i]))
            return true;
    return false;
}
