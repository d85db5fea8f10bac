#include <string.h>

#include "base/array.h"
#include "tool/paths/path.h"
#include "tool/text/text.h"

#define MAX_OTHER_KEYS 16

enum {
    CONVENTION,
    ANGLES,
    TIME_UNIT,
    BLOCK_SIZE,
    EYE_HEIGHT,
    FPS,
    INTERPOLATION,
    KEY_SECONDS,
    TIMELINE,
    SEED,
    LENGTH,
    SPEED,
    START,
};

const cb_path_option cb_path_option_list[CB_PATH_OPTION_COUNT] = {
    [CONVENTION] = {"convention", "ENGINE",
                    "Whose axes and angles a CSV or JSON path has: cullbench (default), minecraft, "
                    "luanti, unity, godot, blender or unreal"},
    [ANGLES] = {"angles", "degrees|radians",
                "The unit of a path's angles, if not the engine's own"},
    [TIME_UNIT] =
        {"time-unit", CB_TIME_UNITS,
         "The unit of a path's times: a tick is 1/20 s, and 24/s is for frames at that rate"},
    [BLOCK_SIZE] = {"block-size", "UNITS",
                    "A block's side in a path's units (default 100 for Unreal, else 1)"},
    [EYE_HEIGHT] = {"eye-height", "BLOCKS",
                    "Added to a path's y (default 1.62 for Minecraft, 1.625 for Luanti, else 0)"},
    [FPS] =
        {"fps", "RATE",
         "Take a path's poses as keyframes and sample them at this rate; ReplayMod, Flashback and "
         "generated paths default to 60"},
    [INTERPOLATION] = {"interpolation", "linear|smooth", "Between keyframes (default linear)"},
    [KEY_SECONDS] = {"key-seconds", "SECONDS", "Between keyframes that have no times (default 1)"},
    [TIMELINE] = {"timeline", "NAME",
                  "A ReplayMod timeline or Flashback scene, in place of the current one"},
    [SEED] = {"seed", "N", "Chooses among generated paths (default 0)"},
    [LENGTH] = {"length", "FRAMES", "Of a generated path (default 600)"},
    [SPEED] = {"speed", "BLOCKS", "A generated path's blocks a second"},
    [START] = {"start", "X,Y,Z", "A generated path starts near this point, or orbits it"},
};

static const char *const json_keys[CB_PATH_OPTION_COUNT] = {
    [CONVENTION] = "convention",
    [ANGLES] = "angles",
    [TIME_UNIT] = "time_unit",
    [BLOCK_SIZE] = "block_size",
    [EYE_HEIGHT] = "eye_height",
    [FPS] = "fps",
    [INTERPOLATION] = "interpolation",
    [KEY_SECONDS] = "key_seconds",
    [TIMELINE] = "timeline",
    [SEED] = "seed",
    [LENGTH] = "length",
    [SPEED] = "speed",
    [START] = "start",
};

static bool set_real(const char *text, double min, double max, double *value, cb_error *error)
{
    return cb_args_reals(text, ',', 1, min, max, value, error);
}

bool cb_time_unit_parse(const char *text, double *per_second, cb_error *error)
{
    static const struct {
        const char *name;
        double per_second;
    } units[] = {{"s", 1},
                 {"sec", 1},
                 {"secs", 1},
                 {"seconds", 1},
                 {"ms", 1e3},
                 {"msec", 1e3},
                 {"milliseconds", 1e3},
                 {"us", 1e6},
                 {"ns", 1e9},
                 {"tick", CB_TICKS_PER_SECOND},
                 {"ticks", CB_TICKS_PER_SECOND}};
    for (size_t i = 0; i < CB_COUNT_OF(units); i++) {
        *per_second = units[i].per_second;
        if (cb_text_same(text, units[i].name))
            return true;
    }
    char rate[32];
    const int length = (int)strcspn(text, "/");
    snprintf(rate, sizeof rate, "%.*s", length, text);
    return (cb_text_same(text + length, "/s") && set_real(rate, 1e-6, 1e12, per_second, NULL)) ||
           cb_fail(error, CB_ERR_USAGE,
                   "expected s, ms, us, ns, ticks or a rate such as 24/s, not \"%.60s\"", text);
}

static bool set_choice(cb_path_options *options, size_t option, const char *text, cb_error *error)
{
    static const char *const engines[] = {"cullbench", "minecraft", "luanti", "unity",
                                          "godot",     "blender",   "unreal"};
    static const char *const units[] = {"degrees", "radians"};
    static const char *const curves[] = {"linear", "smooth"};
    const char *const *names = option == CONVENTION ? engines : option == ANGLES ? units : curves;
    const size_t count = option == CONVENTION ? CB_COUNT_OF(engines) : 2;
    size_t index = 0;
    if (option == CONVENTION && cb_text_same(text, "minetest"))
        text = "luanti";
    if (!cb_choose(json_keys[option], text, names, count, CB_ERR_USAGE, &index, error))
        return false;
    if (option == CONVENTION)
        options->convention = (cb_convention)index;
    else if (option == ANGLES)
        options->angles = index ? CB_ANGLES_RADIANS : CB_ANGLES_DEGREES;
    else
        options->interpolation = (cb_interpolation)index;
    return true;
}

static bool set_option(cb_path_options *options, size_t option, const char *text, cb_error *error)
{
    switch (option) {
    case TIME_UNIT:
        return cb_time_unit_parse(text, &options->time_unit, error);
    case BLOCK_SIZE:
        return set_real(text, 1e-6, 1e6, &options->block_size, error);
    case EYE_HEIGHT:
        options->has_eye_height = true;
        return set_real(text, -1000, 1000, &options->eye_height, error);
    case FPS:
        return set_real(text, 0.001, 10000, &options->fps, error);
    case KEY_SECONDS:
        return set_real(text, 0.0001, 100000, &options->key_seconds, error);
    case TIMELINE:
        snprintf(options->timeline, sizeof options->timeline, "%s", text);
        return strlen(text) < sizeof options->timeline ||
               cb_fail(error, CB_ERR_USAGE, "the name is too long");
    case SEED:
        return cb_args_seed(text, &options->seed, error);
    case LENGTH:
        return cb_args_integers(text, ',', 1, 1, CB_MAX_FRAMES, &options->length, error);
    case SPEED:
        return set_real(text, 0.001, 10000, &options->speed, error);
    case START:
        options->has_start = true;
        return cb_args_reals(text, ',', 3, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, options->start,
                             error);
    default:
        return set_choice(options, option, text, error);
    }
}

bool cb_path_options_set(cb_path_options *options, const char *name, const char *value,
                         cb_error *error)
{
    const char *names[CB_PATH_OPTION_COUNT];
    size_t option = 0;
    for (size_t i = 0; i < CB_PATH_OPTION_COUNT; i++)
        names[i] = cb_path_option_list[i].name;
    return cb_choose("path option", name, names, CB_COUNT_OF(names), CB_ERR_USAGE, &option,
                     error) &&
           set_option(options, option, value, error);
}

static bool set_from_node(cb_path_options *options, size_t option, const cJSON *node,
                          cb_error *error)
{
    if (option == START && cJSON_IsArray(node)) {
        options->has_start = true;
        return cb_json_as_reals(node, 3, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, options->start,
                                error);
    }
    char number[CB_REAL_TEXT_SIZE];
    const char *text = number;
    if (cJSON_IsNumber(node))
        cb_format_real(node->valuedouble, number);
    else if (!cb_json_as_string(node, &text, error))
        return false;
    cb_error cause;
    return set_option(options, option, text, &cause) ||
           cb_json_fail(node, error, "%s", cause.message);
}

bool cb_path_options_from_json(cb_path_options *options, const cJSON *object,
                               const char *const *other_keys, cb_error *error)
{
    const char *keys[MAX_OTHER_KEYS + CB_PATH_OPTION_COUNT + 1] = {0};
    size_t count = 0;
    for (; count < MAX_OTHER_KEYS && other_keys[count]; count++)
        keys[count] = other_keys[count];
    memcpy(keys + count, json_keys, sizeof json_keys);
    if (!cb_json_check_keys(object, keys, error))
        return false;
    for (size_t option = 0; option < CB_PATH_OPTION_COUNT; option++) {
        const cJSON *node = cb_json_member(object, json_keys[option]);
        if (node && !set_from_node(options, option, node, error))
            return false;
    }
    return true;
}
