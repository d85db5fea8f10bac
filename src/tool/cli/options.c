#include "tool/cli/options.h"

#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/cpu.h"
#include "tool/plan/bundled.h"
#include "tool/plan/spec_text.h"
#include "tool/text/text.h"

#define SETTING(member) offsetof(cb_scenario_args, settings.member)

/* Strings made from the arguments. Like argv, they last as long as the process. */
static cb_pool strings;

cb_arg_group cb_import_group(cb_import_options *options)
{
    static cb_arg args[CB_IMPORT_OPTION_COUNT + 1];
    for (size_t i = 0; i < CB_IMPORT_OPTION_COUNT; i++) {
        const cb_import_option *option = &cb_import_option_list[i];
        args[i] =
            (cb_arg){option->name, option->value_name, option->help,
                     option->value_name ? CB_ARG_TEXT : CB_ARG_FLAG, .offset = option->offset};
    }
    return (cb_arg_group){"Reading worlds", args, options};
}

cb_arg_group cb_path_group(cb_path_texts *texts)
{
    static cb_arg args[CB_PATH_OPTION_COUNT + 1];
    for (size_t i = 0; i < CB_PATH_OPTION_COUNT; i++) {
        const cb_path_option *option = &cb_path_option_list[i];
        args[i] = (cb_arg){option->name, option->value_name, option->help, CB_ARG_TEXT,
                           .offset = i * sizeof texts->values[0]};
    }
    return (cb_arg_group){"Reading and generating paths", args, texts};
}

bool cb_parse_screen(const char *text, void *field, cb_error *error)
{
    cb_lens *lens = field;
    int32_t size[2];
    if (!cb_args_integers(text, strchr(text, 'X') ? 'X' : 'x', 2, 1, CB_MAX_SCREEN_PX, size, error))
        return false;
    lens->width_px = size[0];
    lens->height_px = size[1];
    return true;
}

bool cb_parse_chunk(const char *text, void *field, cb_error *error)
{
    static cb_chunk_pos chunk;
    const double most = CB_MAX_COORDINATE / (double)CB_CHUNK_SIZE;
    double at[4];
    const size_t count = cb_args_reals(text, ',', 4, -most, most, at, NULL) ? 4 : 3;
    if (!cb_args_reals(text, ',', count, -most, most, at, NULL) ||
        !cb_node_of_numbers(at, count, &chunk))
        return cb_fail(error, CB_ERR_USAGE,
                       "expected X,Y,Z, or X,Y,Z,LEVEL for a node, in whole numbers within %.0f of "
                       "zero, not \"%s\"",
                       most, text);
    *(const cb_chunk_pos **)field = &chunk;
    return true;
}

/* A:B or A:B:STEP, in which A or B may be left out; or a count from the start. */
static bool parse_frames(const char *text, void *field, cb_error *error)
{
    char copy[64], *rest = copy;
    bool ok = snprintf(copy, sizeof copy, "%s", text) < (int)sizeof copy;
    int64_t parts[3] = {0, -1, 1};
    for (size_t i = strchr(text, ':') ? 0 : 1; ok && rest; i++) {
        const char *part = cb_text_trim(strsep(&rest, ":"));
        ok = i < 3 && (!*part || (cb_parse_integer(part, &parts[i]) && parts[i] >= (i == 2) &&
                                  parts[i] <= INT32_MAX));
    }
    if (!ok || (parts[1] < 1 && !strchr(text, ':')))
        return cb_fail(error, CB_ERR_USAGE,
                       "expected a number of frames, from 1, or A:B, or A:B:STEP with a STEP from "
                       "1, not \"%s\"",
                       text);
    if (parts[1] >= 0 && parts[1] <= parts[0])
        return cb_fail(error, CB_ERR_USAGE, "\"%s\" holds no frames: A:B is frames A to B-1", text);
    *(cb_frame_range *)field =
        (cb_frame_range){(size_t)parts[0], (size_t)CB_MAX(parts[1], 0), (size_t)parts[2]};
    return true;
}

static bool parse_isa(const char *text, void *field, cb_error *error)
{
    return cb_isa_parse(text, field, error);
}

static bool parse_mesher(const char *text, void *field, cb_error *error)
{
    return cb_mesher_parse(text, field, error);
}

/* Appends the options of cb_setting_list that `render` takes, or those that it does not. */
static void add_listed(cb_arg *table, bool for_render)
{
    for (const cb_setting *setting = cb_setting_list; setting->name; setting++)
        if (setting->for_render == for_render)
            *table++ = (cb_arg){setting->name,
                                setting->value_name,
                                setting->help,
                                setting->parse ? CB_ARG_CUSTOM : CB_ARG_FLAG,
                                .offset = offsetof(cb_scenario_args, settings) + setting->offset,
                                .parse = setting->parse};
}

cb_arg_group cb_measuring_group(cb_scenario_args *args)
{
    static cb_arg table[CB_MAX_SETTINGS + 1];
    add_listed(table, false);
    return (cb_arg_group){NULL, table, args};
}

cb_arg_group cb_view_group(cb_scenario_args *args)
{
    static const cb_arg view[] = {
        {"world", "WORLD", "A world in any format, instead of a scene's", CB_ARG_TEXT,
         .offset = offsetof(cb_scenario_args, world)},
        {"path", "PATH",
         "A camera path, or walk, fly, cave, orbit or play to generate one (default walk)",
         CB_ARG_TEXT, .offset = SETTING(source.path)},
        {"distance", "N",
         "Range in chunks: up to 128, or with --lod 4096 (default: the path's, the scene's, or 12)",
         CB_ARG_INTEGER, .offset = SETTING(lens.distance), .max = CB_MAX_LOD_DISTANCE},
        {"fov", "DEGREES", "Vertical field of view (default: the path's, the scene's, or 70)",
         CB_ARG_REAL, .offset = SETTING(lens.fov), .min = CB_MIN_FOV, .max = CB_MAX_FOV},
        {"screen", "WxH", "In pixels (default 1920x1080)", CB_ARG_CUSTOM, .offset = SETTING(lens),
         .parse = cb_parse_screen},
        {"frames", "N|A:B[:STEP]",
         "Only the first N frames, or frames A to B-1, or every STEPth of those: ::10 samples the "
         "whole path",
         CB_ARG_CUSTOM, .offset = SETTING(frames), .parse = parse_frames},
    };
    static cb_arg table[CB_COUNT_OF(view) + CB_MAX_SETTINGS + 1];
    memcpy(table, view, sizeof view);
    add_listed(table + CB_COUNT_OF(view), true);
    return (cb_arg_group){"Scene and view", table, args};
}

cb_arg_group cb_culler_group(cb_scenario_args *args)
{
    static const cb_arg fixed[] = {
        {"culler", "SPEC",
         "NAME[:KEY=VALUE,...] from the list below (default " CB_DEFAULT_CULLER
         "); A+B keeps what both keep",
         CB_ARG_LIST, .offset = offsetof(cb_scenario_args, cullers)},
        {"isa", "NAME", "auto (the default), scalar, sse4, avx2, avx512 or neon", CB_ARG_CUSTOM,
         .offset = SETTING(isa), .parse = parse_isa},
        {"opts", "all|none|LIST", "Which of the culler's switches are on (default all)",
         CB_ARG_TEXT, .offset = offsetof(cb_scenario_args, opts)},
    };
    static cb_arg table[CB_COUNT_OF(fixed) + CB_MAX_SWITCHES + 1];
    memcpy(table, fixed, sizeof fixed);
    const cb_switches switches = cb_switches_built_in();
    for (int i = 0; i < switches.count; i++)
        table[CB_COUNT_OF(fixed) + (size_t)i] =
            (cb_arg){cb_pool_format(&strings, "no-%s", switches.names[i]), NULL,
                     cb_pool_format(&strings, "Turn off: %s", cb_switch_help(switches.names[i])),
                     CB_ARG_FLAG,
                     .offset = offsetof(cb_scenario_args, no_switch) + (size_t)i * sizeof(bool)};
    return (cb_arg_group){"Culler", table, args};
}

cb_arg_group cb_stream_group(cb_scenario_args *args)
{
    static const cb_arg table[] = {
        {"mesher", "NAME", "What makes the quads: naive, greedy or binary (the default)",
         CB_ARG_CUSTOM, .offset = SETTING(streaming.mesher), .parse = parse_mesher},
        {"stream", NULL, "Start empty, and load and drop chunks as a game does", CB_ARG_FLAG,
         .offset = SETTING(stream)},
        {"preload", NULL, "Start with the first frame's range loaded", CB_ARG_FLAG,
         .offset = SETTING(preload)},
        {"workers", "N", "Threads that rebuild chunks (default 2); 0 rebuilds them in line",
         CB_ARG_INTEGER, .offset = offsetof(cb_scenario_args, streaming.workers),
         .max = CB_MAX_STREAM_WORKERS},
        {"arrivals", "N", "Chunks that may arrive in a frame (default: one layer of the range)",
         CB_ARG_INTEGER, .offset = offsetof(cb_scenario_args, streaming.arrivals), .min = 1,
         .max = CB_MAX_STREAM_BUDGET},
        {"rebuilds", "N",
         "Rebuilds that may be dispatched in a frame (default: 4 for each arrival)", CB_ARG_INTEGER,
         .offset = offsetof(cb_scenario_args, streaming.rebuilds), .min = 1,
         .max = CB_MAX_STREAM_BUDGET},
        {0},
    };
    return (cb_arg_group){"Meshing and streaming", table, args};
}

void cb_scenario_args_init(cb_scenario_args *args)
{
    *args = (cb_scenario_args){
        .settings = CB_DEFAULT_SETTINGS,
        .streaming = {.arrivals = -1, .rebuilds = -1, .workers = -1},
    };
}

static bool finish_streaming(cb_scenario_args *args, cb_error *error)
{
    cb_settings *settings = &args->settings;
    const char *given = settings->preload ? "preload" : NULL;
    if (args->streaming.workers >= 0) {
        settings->streaming.workers = args->streaming.workers;
        given = "workers";
    }
    if (args->streaming.arrivals >= 0) {
        settings->streaming.arrivals = args->streaming.arrivals;
        given = "arrivals";
    }
    if (args->streaming.rebuilds >= 0) {
        settings->streaming.rebuilds = args->streaming.rebuilds;
        given = "rebuilds";
    }
    if (given && !settings->stream)
        return cb_fail(error, CB_ERR_USAGE, "--%s has no effect without --stream", given);
    return true;
}

bool cb_split_cullers(cb_arg_list *cullers, cb_error *error)
{
    const cb_arg_list given = *cullers;
    cullers->count = 0;
    for (size_t i = 0; i < given.count; i++) {
        for (const char *rest = given.items[i]; rest;) {
            if (cullers->count == CB_MAX_REPEATS)
                return cb_fail(error, CB_ERR_USAGE, "--culler: the limit is %d cullers",
                               CB_MAX_REPEATS);
            const char *spec = cb_spec_list_next(&rest, &strings);
            if (!*spec)
                return cb_fail(error, CB_ERR_USAGE,
                               "--culler: expected a culler on each side of every comma in \"%s\"",
                               given.items[i]);
            cullers->items[cullers->count++] = spec;
        }
    }
    return true;
}

static bool finish_cullers(cb_scenario_args *args, bool several, cb_error *error)
{
    cb_arg_list *cullers = &args->cullers;
    if (!cb_split_cullers(cullers, error))
        return false;
    if (cullers->count > 1 && !several)
        return cb_fail(error, CB_ERR_USAGE,
                       "--culler names %zu cullers; only cullbench compare takes several",
                       cullers->count);
    if (cullers->count == 0)
        cullers->items[cullers->count++] = args->settings.culler;
    args->settings.culler = cullers->items[0];
    return true;
}

/* Joins --opts and each --no-NAME into one list, over the switches of all the cullers. */
static bool finish_switches(cb_scenario_args *args, cb_error *error)
{
    cb_switches switches = cb_switches_built_in();
    uint64_t off = 0;
    for (int i = 0; i < switches.count; i++)
        off |= (uint64_t)args->no_switch[i] << i;
    if (!off && !args->opts)
        return true;
    for (size_t i = 0; i < args->cullers.count; i++)
        cb_switches_add(&switches, args->cullers.items[i], &strings);
    if (!cb_switches_check(&switches, args->opts, error))
        return cb_fail_in(error, "--opts");
    off |= cb_switches_off(&switches, args->opts);
    args->settings.opts = off ? cb_switches_format(&switches, off, &strings) : NULL;
    return true;
}

/* A bundled scene's name keeps its meaning beside a folder of that name. */
static bool names_a_world(const char *operand)
{
    cb_pool pool = {0};
    const bool bundled = cb_scenario_is_bundled(operand) && cb_scenario_find(operand, &pool, NULL);
    cb_pool_free(&pool);
    return !bundled && cb_world_sniff(operand);
}

/* The operand is a scene, a world or NULL. */
static bool find_source(const cb_scenario_args *args, const char *operand, cb_source *source,
                        cb_error *error)
{
    const bool is_world = operand && names_a_world(operand);
    if (is_world && args->world)
        return cb_fail(error, CB_ERR_USAGE, "%s is a world, and so is --world %s; give one of them",
                       operand, args->world);
    *source = args->settings.source;
    source->scene = is_world ? NULL : operand;
    source->world = is_world ? operand : args->world;
    return true;
}

const cb_source *cb_scenario_args_sources(const cb_scenario_args *args, const cb_words *operands,
                                          cb_pool *pool, cb_error *error)
{
    cb_source *sources = cb_pool_array(pool, operands->count, sizeof *sources);
    bool ok = true;
    for (size_t i = 0; ok && i < CB_MAX(operands->count, 1); i++)
        ok = find_source(args, operands->count ? operands->items[i] : NULL, &sources[i], error);
    return ok ? sources : NULL;
}

bool cb_scenario_args_finish(cb_scenario_args *args, const cb_words *operands, bool several_cullers,
                             cb_error *error)
{
    cb_settings *settings = &args->settings;
    if (operands->count == 0 && !args->world)
        return cb_fail(error, CB_ERR_USAGE,
                       "give a scene, or a world with --world; --help lists the bundled scenes");
    if (!find_source(args, operands->count ? operands->items[0] : NULL, &settings->source, error))
        return false;

    cb_path_options checked = {0};
    return finish_cullers(args, several_cullers, error) && finish_switches(args, error) &&
           finish_streaming(args, error) &&
           cb_path_texts_apply(&settings->source.path_options, &checked, error);
}
