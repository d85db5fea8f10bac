/* Camera paths: reading, generating, writing. All zeroes is an empty path. */
#ifndef CB_PATHS_PATH_H
#define CB_PATHS_PATH_H

#include <stdio.h>

#include "tool/paths/optics.h"
#include "tool/worlds/own/world_json.h"

#define CB_MAX_FRAMES 5000000
#define CB_MAX_PATH_BYTES ((size_t)1 << 30)
#define CB_DEFAULT_FPS 60.0
#define CB_TICKS_PER_SECOND 20 /* Minecraft's */
#define CB_TIME_UNITS "s|ms|us|ns|ticks|N/s"

/* Fills a box with the block `name`, or else replaces a whole chunk, which is then the box. */
typedef struct cb_path_edit {
    cb_block_box box;
    char *name;
    bool has_class; /* if not, the world must know the name */
    cb_block_class block_class;
    cb_block block;     /* set by cb_path_bind */
    cb_chunk_text text; /* its runs are NULL for a box, and otherwise the same string as `name` */
    cb_chunk *chunk;    /* made of that by cb_path_bind, and the path's own */
} cb_path_edit;

typedef struct cb_frame {
    cb_pose pose;
    double t;         /* seconds; frame / 60 where the source has no times */
    double fov;       /* 0 if the frame has none of its own */
    int32_t distance; /* -1 likewise */
    cb_optics optics;
    /* Applied in order before this frame: path->edits[first_edit] and on. */
    size_t first_edit, edit_count;
} cb_frame;

typedef struct cb_path {
    cb_frame *frames;
    size_t frame_count, frame_capacity;
    cb_path_edit *edits;
    size_t edit_count, edit_capacity;
    char warning[512]; /* for the user, about something that was ignored; usually "" */
} cb_path;

void cb_path_free(cb_path *path);
/* Adds to the warning. */
void cb_path_warn(cb_path *path, const char *format, ...) CB_PRINTF(2, 3);

/* Checks the frame against the limits and appends it, without edits. */
bool cb_path_add_frame(cb_path *path, const cb_frame *frame, cb_error *error);
/* Gives the last frame one more edit. The name is copied. */
void cb_path_add_edit(cb_path *path, const cb_path_edit *edit);

/* Finds each edit's block in the world's table, adding those that state a class. Call it once,
 * before copying the world or applying edits. */
bool cb_path_bind(cb_path *path, cb_world *world, cb_error *error);

/* Applies a bound edit. `affected` is as for cb_world_fill. */
bool cb_path_edit_apply(const cb_path_edit *edit, cb_world *world, cb_pos_list *affected,
                        cb_error *error);

/* `lens` with the frame's own values put in. */
cb_lens cb_frame_lens(const cb_frame *frame, const cb_lens *lens);

/* Of every frame and edit, whatever format they came in. */
uint64_t cb_path_hash(const cb_path *path);

/* ---- Options ---- */

typedef enum cb_convention {
    CB_CONVENTION_CULLBENCH,
    CB_CONVENTION_MINECRAFT,
    CB_CONVENTION_LUANTI,
    CB_CONVENTION_UNITY,
    CB_CONVENTION_GODOT,
    CB_CONVENTION_BLENDER,
    CB_CONVENTION_UNREAL,
    CB_CONVENTIONS
} cb_convention;

typedef enum cb_angle_unit { CB_ANGLES_USUAL, CB_ANGLES_DEGREES, CB_ANGLES_RADIANS } cb_angle_unit;

typedef enum cb_interpolation { CB_INTERPOLATE_LINEAR, CB_INTERPOLATE_SMOOTH } cb_interpolation;

/* All zeroes gives the defaults. */
typedef struct cb_path_options {
    cb_convention convention;
    cb_angle_unit angles;
    double time_unit;  /* how many of a log's times make a second */
    double block_size; /* how many of its lengths make a block */
    bool has_eye_height;
    double eye_height; /* added to y; by default the source's own */
    double fps;        /* if not 0, the poses are keyframes, sampled at this rate */
    cb_interpolation interpolation;
    double key_seconds; /* between keyframes that have no times; 0 means 1 */
    char timeline[128]; /* a ReplayMod timeline or Flashback scene; "" is the current one */
    /* For generated paths. */
    uint64_t seed;
    int32_t length; /* in frames; 0 means 600 */
    double speed;   /* in blocks a second; 0 means the kind's own */
    bool has_start;
    double start[3];
} cb_path_options;

/* A command-line flag (--NAME VALUE), or a key of a scene's path object with _ for each dash. */
typedef struct cb_path_option {
    const char *name, *value_name, *help;
} cb_path_option;

#define CB_PATH_OPTION_COUNT 13
#define CB_PATH_READING_OPTIONS 9 /* come first; the rest, and fps, are for generated paths */
extern const cb_path_option cb_path_option_list[CB_PATH_OPTION_COUNT];

/* `name` is one from the list. A bad value is a usage error. */
bool cb_path_options_set(cb_path_options *options, const char *name, const char *value,
                         cb_error *error);

/* How many of a unit such as "ms" or "24/s" make a second. */
bool cb_time_unit_parse(const char *text, double *per_second, cb_error *error);

/* Sets the options that an object has keys for. It may have the `other_keys` too, which end with
 * NULL, and no more. */
bool cb_path_options_from_json(cb_path_options *options, const cJSON *object,
                               const char *const *other_keys, cb_error *error);

/* ---- Reading. Each fills an empty path with at least one frame, or leaves it empty ---- */

/* CSV, JSON, JSON Lines, pasted F3+C and /tp lines, or ReplayMod's or Flashback's keyframes, told
 * apart by content. `options` may be NULL. Messages name the file. */
bool cb_path_load(cb_path *path, const char *file_name, const cb_path_options *options,
                  cb_error *error);
/* The same for bytes in memory. Messages name no file. */
bool cb_path_parse(cb_path *path, const void *bytes, size_t size, const cb_path_options *options,
                   cb_error *error);
/* An object with "frames", as in a scene. Options in it, such as "fps", win over `options`. */
bool cb_path_from_json(cb_path *path, const cJSON *node, const cb_path_options *options,
                       cb_error *error);
/* Whether the file's content looks like a path rather than a world. False if it is unreadable. */
bool cb_path_sniff(const char *file_name);

/* ---- Generating ---- */

typedef enum cb_path_kind {
    CB_PATH_WALK,
    CB_PATH_FLY,
    CB_PATH_CAVE,
    CB_PATH_ORBIT,
    CB_PATH_PLAY
} cb_path_kind;

#define CB_PATH_KINDS 5
extern const char *const cb_path_kind_names[CB_PATH_KINDS];

/* False if `name` is not exactly one of those names. */
bool cb_path_kind_parse(const char *name, cb_path_kind *kind);

/* The same frames on every machine, with neither the eye nor the near plane in an opaque block. */
bool cb_path_generate(cb_path *path, const cb_world *world, cb_path_kind kind,
                      const cb_path_options *options, cb_error *error);

/* How many blocks each way from its start, or from the middle, a generator should be given of a
 * large world. Sets *suffices if the path is then the same as in the whole world. */
double cb_path_generator_radius(cb_path_kind kind, const cb_path_options *options, bool *suffices);

/* ---- Writing ---- */

typedef enum cb_path_format { CB_PATH_CSV, CB_PATH_JSON } cb_path_format;

/* Reads back with the same hash. CSV cannot hold edits or optics, and refuses them. */
bool cb_path_write(const cb_path *path, cb_path_format format, FILE *file, cb_error *error);
/* As an object with "frames", within other JSON. */
void cb_path_put(cb_json_writer *json, const char *key, const cb_path *path);
/* Writes an output for the caller to commit: JSON if its name ends in .json, and otherwise CSV. */
bool cb_path_save(const cb_path *path, const char *file_name, cb_error *error);

#endif
