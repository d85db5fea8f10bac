/* All that decides what a run does. Strings are borrowed, and file names are usable from the
 * current folder. */
#ifndef CB_PLAN_SETTINGS_H
#define CB_PLAN_SETTINGS_H

#include "tool/paths/path.h"
#include "tool/text/pool.h"
#include "tool/worlds/mesh.h"
#include "tool/worlds/options.h"

/* The value of each of cb_path_option_list as a user would type it, or NULL. */
typedef struct cb_path_texts {
    const char *values[CB_PATH_OPTION_COUNT];
} cb_path_texts;

/* Sets those that are given, and leaves the rest of *options alone. */
bool cb_path_texts_apply(const cb_path_texts *texts, cb_path_options *options, cb_error *error);

/* Where the world and the path come from. It needs `scene` or `world`; the rest may be NULL, and
 * overrides the scene. */
typedef struct cb_source {
    const char *scene; /* a file, or a bundled scene's name */
    const char *world;
    const char *path; /* a file, or a kind of path to generate */
    cb_import_options import;
    cb_path_texts path_options;
} cb_source;

/* Whether two sources name the same inputs in the same way, so that one load serves both. */
bool cb_source_equal(const cb_source *a, const cb_source *b);

/* Frames first to end - 1. An end of 0 is the path's. */
typedef struct cb_frame_range {
    size_t first, end;
    size_t step; /* only every step'th of them; 0 is the same as 1 */
} cb_frame_range;

static inline size_t cb_frame_step(cb_frame_range frames)
{
    return frames.step ? frames.step : 1;
}

/* Of a range whose end is given. */
static inline size_t cb_frame_count(cb_frame_range frames)
{
    return (frames.end - frames.first - 1) / cb_frame_step(frames) + 1;
}

/* The parts of a cb_lens. */
enum { CB_VIEW_DISTANCE = 1, CB_VIEW_FOV = 2, CB_VIEW_SCREEN = 4, CB_VIEW_LOD = 8 };

#define CB_MAX_STREAM_BUDGET 1000000
#define CB_MAX_STREAM_WORKERS 64

typedef struct cb_stream_settings {
    /* A frame, up to CB_MAX_STREAM_BUDGET. 0 is as many as keep up at the run's distance. */
    int32_t arrivals, rebuilds;
    /* With 0 the rebuilds run in line, and are used a frame sooner. */
    int32_t workers;
    cb_mesher mesher;
} cb_stream_settings;

#define CB_DEFAULT_STREAM_SETTINGS ((cb_stream_settings){.workers = 2, .mesher = CB_MESHER_BINARY})

/* What an engine draws at once: a chunk, 2x2x2 chunks, or every chunk above and below one. */
typedef enum cb_unit { CB_UNIT_16, CB_UNIT_32, CB_UNIT_COLUMN } cb_unit;

/* The angles of a camera that looks at the sun. */
typedef struct cb_sun_setting {
    bool on;
    double yaw, pitch;
} cb_sun_setting;

/* The unit vector toward it. */
void cb_sun_direction(const cb_sun_setting *sun, double toward[3]);

typedef struct cb_settings {
    cb_source source;
    /* Overrides the scene's and the path's. A distance of -1, or 0 in another member, does not. */
    cb_lens lens;
    unsigned path_wins; /* parts of it that give way to the path's columns, as a stored run's may */
    double ortho;       /* an orthographic screen's height in blocks; 0 leaves it to the scene */
    /* Its blocks, if it has any, stand for a distance unless the lens has one. */
    cb_range_choice range;
    cb_frame_range frames;

    const char *culler; /* a spec */
    /* Which of its switches are on, as --opts lists them; NULL for all. A spec's keys win. */
    const char *opts;
    cb_isa isa;
    const char *label; /* the run's config; NULL to describe the settings. A spec's label wins. */

    bool truth;
    bool cold; /* empty the CPU's caches before each timed frame */
    cb_unit unit;
    int32_t lod; /* as for cb_lod_create; 0 leaves it to the scene */
    bool floors; /* count and draw only the quads that reach their chunk's floor */
    cb_sun_setting sun;
    bool draw;          /* with OpenGL, after each cull */
    int32_t job_frames; /* after which a culler's job counts as ready */
    bool real_time;     /* keep to the path's pace, and run jobs on a thread instead */
    bool stream, preload;
    cb_stream_settings streaming; /* its mesher also counts quads when there is no stream */
} cb_settings;

#define CB_DEFAULT_CULLER "raster"
#define CB_DEFAULT_SETTINGS                     \
    ((cb_settings){.lens = {.distance = -1},    \
                   .culler = CB_DEFAULT_CULLER, \
                   .job_frames = 1,             \
                   .streaming = CB_DEFAULT_STREAM_SETTINGS})

/* The parts of the lens that replace the path's columns. */
unsigned cb_settings_over_path(const cb_settings *settings);

/* A setting that is one flag. Its entry in cb_setting_list is all that it needs to be parsed,
 * listed in --help, stored in results, read back, and named in a config and in a command line. */
typedef struct cb_setting {
    const char *name;       /* of the flag and of the JSON key; NULL ends the list */
    const char *value_name; /* NULL for a bool */
    const char *help;
    bool for_render; /* `render` takes it too */
    bool unnamed;    /* left out of a config's name, as `truth` is */
    size_t offset;   /* of the member of cb_settings, which holds no pointer */
    /* Both are NULL for a bool. `format` may give NULL for a setting that is off. */
    bool (*parse)(const char *text, void *member, cb_error *error);
    const char *(*format)(const void *member, cb_pool *pool);
} cb_setting;

#define CB_LOD_HELP                                                                             \
    "Draw coarser nodes further off: split a node while it is nearer than N of its children's " \
    "widths"
bool cb_parse_lod(const char *text, void *member, cb_error *error);

#define CB_MAX_SETTINGS 16
extern const cb_setting cb_setting_list[CB_MAX_SETTINGS + 1];

/* The value as a user would type it: "" for a bool that is set, and NULL for what is off. */
const char *cb_setting_text(const cb_setting *setting, const cb_settings *settings, cb_pool *pool);
/* The same, but NULL for the default. */
const char *cb_setting_given(const cb_setting *setting, const cb_settings *settings, cb_pool *pool);
/* The name of the first listed setting in which the two differ, or NULL. */
const char *cb_settings_difference(const cb_settings *a, const cb_settings *b);

#endif
