/* `reduce`: shrinks a false cull to a small scene, and says how to look at it. */
#include <string.h>

#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/plan/command.h"
#include "tool/reduce/reduce.h"
#include "tool/system/file.h"
#include "tool/system/program.h"

typedef struct reduce_args {
    cb_scenario_args scene;
    const char *output;
    int32_t frame, from; /* each -1 if not given */
    cb_reduce_options options;
} reduce_args;

static const cb_arg own_args[] = {
    {"output", "CASE.json", "Where to write the scene", CB_ARG_TEXT,
     .offset = offsetof(reduce_args, output), .letter = 'o'},
    {"frame", "N", "The frame that has the false cull (default: the first that has one)",
     CB_ARG_INTEGER, .offset = offsetof(reduce_args, frame), .max = INT32_MAX},
    {"from", "N", "With --frame, the first frame to play (default 0)", CB_ARG_INTEGER,
     .offset = offsetof(reduce_args, from), .max = INT32_MAX},
    {"chunk", "X,Y,Z", "The chunk that is missing: a block's coordinates over 16 (default: any)",
     CB_ARG_CUSTOM, .offset = offsetof(reduce_args, options.chunk), .parse = cb_parse_chunk},
    {"time-limit", "SECONDS",
     "Stop shrinking after this long, and write what there is (default 40)", CB_ARG_REAL,
     .offset = offsetof(reduce_args, options.seconds), .max = 1e6},
    {0},
};

static bool check_args(reduce_args *args, cb_error *error)
{
    cb_frame_range *frames = &args->scene.settings.frames;
    if (!args->output)
        return cb_fail(error, CB_ERR_USAGE, "name the scene to write with -o CASE.json");
    if (args->from >= 0 && (args->frame < 0 || frames->first > 0 || frames->end > 0))
        return cb_fail(error, CB_ERR_USAGE, "--from goes with --frame N; --frames sets a range");
    if (args->frame < 0)
        return true;
    const size_t frame = (size_t)args->frame;
    if (args->from >= 0)
        frames->first = (size_t)args->from;
    if (frame < frames->first || (frames->end > 0 && frame >= frames->end))
        return cb_fail(error, CB_ERR_USAGE, "--frame %zu is not among the frames to play", frame);
    frames->end = frame + 1;
    args->options.last_frame_only = true;
    return true;
}

static const char *counted(size_t count, const char *one, const char *many, cb_pool *pool)
{
    return cb_pool_format(pool, "%zu %s", count, count == 1 ? one : many);
}

static const char *describe(const cb_hole *hole, cb_pool *pool)
{
    return cb_pool_format(pool, "drops chunk %d,%d,%d in frame %zu, though %s at pixel %d,%d",
                          hole->chunk.x, hole->chunk.y, hole->chunk.z, hole->frame,
                          hole->is_caster ? "its shadow shows" : "it shows", hole->pixel.x,
                          hole->pixel.y);
}

static void print_summary(const reduce_args *args, const cb_reduction *result, FILE *out,
                          cb_pool *pool)
{
    const cb_hole *hole = &result->hole;
    fprintf(out, "In %s, the culler %s.\nIt still does with %s and %s, found in %zu trials.\n",
            result->view.name, describe(&result->found, pool),
            counted(result->draft.frame_count, "frame", "frames", pool),
            counted(result->draft.box_count, "box", "boxes", pool), result->trials);
    if (result->timed_out)
        fputs("Time ran out. Reduce the new scene, or raise --time-limit, for a smaller one.\n",
              out);
    cb_settings settings = result->settings;
    settings.source.scene = out == stdout ? args->output : "CASE.json";
    const char *words = cb_settings_arguments(&settings, NULL, pool);
    fprintf(out, "\n  cullbench run %s --truth\n", words);
    if (hole->is_caster)
        fprintf(out, "  " CB_RENDER_SHADOWS_FORMAT "\n", words, hole->frame, hole->pixel.x,
                hole->pixel.y, hole->frame);
    else
        fprintf(out, "  cullbench render %s --frame %zu --chunk=%d,%d,%d -o why.png\n", words,
                hole->frame, hole->chunk.x, hole->chunk.y, hole->chunk.z);
}

static bool reduce_scene(const reduce_args *args, const cb_scenario *scene, cb_error *error)
{
    const cb_settings *settings = &args->scene.settings;
    if (args->frame >= 0 && (size_t)args->frame >= scene->path.frame_count)
        return cb_fail(error, CB_ERR_USAGE, "--frame is %d, but the path's frames are 0 to %zu",
                       (int)args->frame, scene->path.frame_count - 1);
    cb_scenario_warn(scene, settings);
    cb_reduction result = {0};
    cb_pool pool = {0};
    /* The output is opened last, so that the culler's own files are known and protected. */
    bool ok = cb_reduce(scene, settings, &args->options, &result, error);
    cb_progress_clear();
    FILE *file;
    ok = ok && cb_output_open(args->output, &file, error);
    FILE *words = cb_outputs_have_stdout() ? stderr : stdout;
    ok = ok &&
         cb_draft_write(&result.draft, &result.palette, &result.view,
                        cb_pool_format(&pool, "Reduced from %s. The culler %s %s.", scene->name,
                                       settings->culler, describe(&result.hole, &pool)),
                        file, error) &&
         cb_outputs_commit(error);
    if (ok)
        print_summary(args, &result, words, &pool);
    cb_reduction_free(&result);
    cb_pool_free(&pool);
    return ok;
}

int cb_command_reduce(int argc, char **argv)
{
    reduce_args args = {.frame = -1, .from = -1, .options.seconds = 40};
    cb_scenario_args_init(&args.scene);
    const cb_arg_group groups[] = {
        {"Reducing", own_args, &args},
        cb_view_group(&args.scene),
        cb_culler_group(&args.scene),
        cb_stream_group(&args.scene),
        cb_import_group(&args.scene.settings.source.import),
        cb_path_group(&args.scene.settings.source.path_options),
        {0},
    };
    const cb_usage usage = {
        .command = "reduce",
        .synopsis = "[SCENE] --culler SPEC -o CASE.json [options]",
        .summary = "Shrink a false cull to a small scene that still shows it.",
        .examples = "cullbench reduce town --culler raster:inset=0 -o case.json\n"
                    "cullbench reduce town --culler plugin:file=./mine.so --frame 120 -o case.json",
        .groups = groups,
        .max_operands = 1,
        .more_help = cb_help_cullers,
    };
    const cb_words operands = cb_args_parse(&usage, argc, argv);
    cb_error error;
    cb_scenario scene = {0};
    const bool ok =
        cb_scenario_args_finish(&args.scene, &operands, false, &error) &&
        check_args(&args, &error) &&
        cb_scenario_load_for(&scene, (const cb_settings *[]){&args.scene.settings}, 1, &error) &&
        reduce_scene(&args, &scene, &error);
    cb_scenario_free(&scene);
    return ok ? CB_EXIT_OK : cb_report_error(&error);
}
