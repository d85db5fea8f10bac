/* `render`: plays a scene to a frame, draws it, and explains what it is asked to. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/pictures/canvas.h"
#include "tool/pictures/explain.h"
#include "tool/pictures/picture.h"
#include "tool/plan/spec_text.h"
#include "tool/report/print.h"
#include "tool/results/measurement.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/program.h"
#include "tool/text/pool.h"

#define TIMED_PASSES 5 /* to find the worst frame; as many as `run` makes by default */

typedef struct render_args {
    cb_scenario_args scene;
    int32_t frame, from, step; /* each -1 if not given */
    bool worst;
    const char *output;
    cb_picture_options picture;
    const cb_chunk_pos *chunk; /* to explain, or NULL */
    bool numbered;             /* a range of frames is drawn, so each file's name holds its frame */
} render_args;

static bool parse_frame(const char *text, void *field, cb_error *error)
{
    render_args *args = field;
    args->frame = -1;
    args->worst = strcmp(text, "worst") == 0;
    return args->worst || cb_args_integers(text, ',', 1, 0, INT32_MAX, &args->frame, error) ||
           cb_fail(error, CB_ERR_USAGE,
                   "expected a frame's number, from 0, or \"worst\", not \"%s\"", text);
}

static bool parse_pixel(const char *text, void *field, cb_error *error)
{
    cb_picture_options *options = field;
    int32_t at[2];
    if (!cb_args_integers(text, ',', 2, 0, CB_MAX_SCREEN_PX - 1, at, error))
        return false;
    options->has_pixel = true;
    options->pixel = (cb_pixel){at[0], at[1]};
    return true;
}

static bool parse_levels(const char *text, void *field, cb_error *error)
{
    int32_t levels[32];
    size_t count = 1;
    for (const char *at = text; *at && count < 32; at++)
        count += *at == ',';
    if (!cb_args_integers(text, ',', count, 0, 31, levels, error))
        return false;
    for (size_t i = 0; i < count; i++)
        *(uint32_t *)field |= 1U << levels[i];
    return true;
}

static const cb_arg picture_args[] = {
    {"output", "FILE.png",
     "Where to write. With --frames, each frame's number replaces %d or %04d in the name, or else "
     "goes before the extension",
     CB_ARG_TEXT, .offset = offsetof(render_args, output), .letter = 'o'},
    {"frame", "N|worst",
     "The frame to draw (default 0). \"worst\" times the path, or --frames, takes the slowest "
     "frame, and prints its counters beside a typical frame's",
     CB_ARG_CUSTOM, .parse = parse_frame},
    {"cold", NULL, "With --frame worst, empty the CPU's caches before timing each frame",
     CB_ARG_FLAG, .offset = offsetof(render_args, scene.settings.cold)},
    {"from", "N",
     "With --frame, the first frame played by a culler that carries work from frame to frame "
     "(default 0)",
     CB_ARG_INTEGER, .offset = offsetof(render_args, from), .max = INT32_MAX},
    {"step", "N", "With --frame, such a culler plays only every Nth frame, as in a run with a STEP",
     CB_ARG_INTEGER, .offset = offsetof(render_args, step), .min = 1, .max = INT32_MAX},
    {"chunk", "X,Y,Z",
     "Say why this chunk (a block's coordinates over 16) was kept or dropped, and outline it",
     CB_ARG_CUSTOM, .offset = offsetof(render_args, chunk), .parse = cb_parse_chunk},
    {"view", CB_VIEW_NAMES, "What to draw (default scene)", CB_ARG_CHOICE,
     .offset = offsetof(render_args, picture.view)},
    {"level", "N,...", "Only occluders of these levels, which the legend lists", CB_ARG_CUSTOM,
     .offset = offsetof(render_args, picture.levels), .parse = parse_levels},
    {"pixel", "X,Y", "Ring this pixel, counted from the top left", CB_ARG_CUSTOM,
     .offset = offsetof(render_args, picture), .parse = parse_pixel},
    {"no-legend", NULL, "Leave out the legend", CB_ARG_FLAG,
     .offset = offsetof(render_args, picture.no_legend)},
    {0},
};

static void print_more_help(FILE *out)
{
    fputs("\nViews:\n", out);
    cb_help_entry(out, "scene", "The blocks of the chunks that the culler kept");
    cb_help_entry(out, "errors", "The true scene in grey, with wrongly culled chunks in magenta");
    cb_help_entry(out, "depth", "The culler's own depth buffer");
    cb_help_entry(out, "occluders", "The culler's occluders, coloured by chunk");
    cb_help_entry(out, "map", "The frustum and what became of each chunk, from outside");
    cb_help_entry(out, "wireframe", "The edges of the drawn quads, hidden ones too");
    cb_help_entry(out, "filled-wireframe", "The scene with the edges of its quads");
    cb_help_entry(out, "shadows",
                  "With --sun: the true shadows, with any that were lost in magenta");
    cb_help_cullers(out);
}

static bool choose_frames(render_args *args, cb_error *error)
{
    cb_frame_range *frames = &args->scene.settings.frames;
    const bool ranged = frames->end != SIZE_MAX;
    if (ranged && args->frame >= 0)
        return cb_fail(error, CB_ERR_USAGE, "give --frame or --frames, not both");
    if ((args->from >= 0 || args->step) && (ranged || args->worst))
        return cb_fail(error, CB_ERR_USAGE,
                       "--from or --step goes with --frame N; --frames sets a range");
    if (args->scene.settings.cold && !args->worst)
        return cb_fail(error, CB_ERR_USAGE, "--cold has no effect without --frame worst");
    args->numbered = ranged && !args->worst;
    if (!ranged) {
        frames->first = args->frame < 0 ? 0 : (size_t)args->frame;
        frames->end = args->worst ? 0 : frames->first + 1;
        frames->step = (size_t)args->step;
    }
    if (args->from >= 0 && (size_t)args->from > frames->first)
        return cb_fail(error, CB_ERR_USAGE, "--from %d is after the frame to draw, %zu",
                       (int)args->from, frames->first);
    if (args->step && (frames->first - (size_t)CB_MAX(args->from, 0)) % frames->step != 0)
        return cb_fail(error, CB_ERR_USAGE, "--step %d never reaches frame %zu", (int)args->step,
                       frames->first);
    return true;
}

static bool check_args(render_args *args, cb_error *error)
{
    if (!choose_frames(args, error))
        return false;
    if (args->picture.view == CB_VIEW_SHADOWS && !args->scene.settings.sun.on)
        return cb_fail(error, CB_ERR_USAGE, "--view shadows needs a sun, such as --sun 30,-50");
    if (!args->output && (args->chunk || args->worst))
        return true;
    if (!args->output)
        return cb_fail(error, CB_ERR_USAGE, "name the picture with -o FILE.png");
    if (args->numbered && strcmp(args->output, "-") == 0)
        return cb_fail(error, CB_ERR_USAGE, "standard output takes one picture; use --frame");
    if (args->picture.levels && args->picture.view != CB_VIEW_OCCLUDERS)
        return cb_fail(error, CB_ERR_USAGE, "--level has no effect without --view occluders");
    return cb_png_available(error);
}

static bool check_scene(const render_args *args, const cb_scenario *scene, cb_error *error)
{
    const cb_settings *settings = &args->scene.settings;
    const cb_lens lens = cb_scenario_lens(scene, settings);
    const cb_pixel pixel = args->picture.pixel;
    if (args->frame >= 0 && settings->frames.first >= scene->path.frame_count)
        return cb_fail(error, CB_ERR_USAGE, "--frame is %zu, but the path's frames are 0 to %zu",
                       settings->frames.first, scene->path.frame_count - 1);
    if (lens.width_px * lens.height_px > CB_MAX_PICTURE_PIXELS)
        return cb_fail(error, CB_ERR_LIMIT, "the screen is %dx%d; a picture has at most %d pixels",
                       (int)lens.width_px, (int)lens.height_px, CB_MAX_PICTURE_PIXELS);
    if (pixel.x >= lens.width_px || pixel.y >= lens.height_px)
        return cb_fail(error, CB_ERR_USAGE, "--pixel %d,%d is outside the %dx%d screen",
                       (int)pixel.x, (int)pixel.y, (int)lens.width_px, (int)lens.height_px);
    return true;
}

static const char *number_name(const char *pattern, size_t frame, cb_pool *pool)
{
    const char *base = cb_path_name(pattern);
    for (const char *mark = strchr(base, '%'); mark; mark = strchr(mark + 1, '%')) {
        const size_t digits = strspn(mark + 1, "0123456789");
        if (digits <= 2 && mark[1 + digits] == 'd')
            return cb_pool_format(pool, "%.*s%0*zu%s", (int)(mark - pattern), pattern,
                                  digits ? mark[digits] - '0' : 0, frame, mark + 2 + digits);
    }
    const char *extension = strrchr(base, '.');
    if (!extension)
        extension = base + strlen(base);
    return cb_pool_format(pool, "%.*s-%04zu%s", (int)(extension - pattern), pattern, frame,
                          extension);
}

/* Words go to standard output, unless the picture does. */
static FILE *text_stream(const render_args *args)
{
    return args->output && strcmp(args->output, "-") == 0 ? stderr : stdout;
}

/* Times the frames as `run` would, and narrows the arguments to the slowest. */
static bool find_worst(render_args *args, const cb_scenario *scene, cb_error *error)
{
    cb_settings *settings = &args->scene.settings;
    cb_measurement *measurement = cb_measurement_open(scene, settings, error);
    if (!measurement)
        return false;
    bool ok = cb_measurement_score(measurement, &(cb_scoring){0}, error);
    for (size_t pass = 0; ok && pass < TIMED_PASSES; pass++) {
        cb_progress("timing", pass, TIMED_PASSES);
        ok = cb_measurement_advance(measurement, cb_measurement_frame_count(measurement), NULL,
                                    error);
        if (ok)
            cb_measurement_end_pass(measurement, NAN);
    }
    cb_progress_clear();
    cb_run run = {0};
    if (ok) {
        cb_measurement_finish(measurement, &run);
        const size_t worst = run.frames[cb_run_summary(&run).worst].frame;
        fprintf(text_stream(args), "worst frame %zu, the slowest of %zu over %d passes\n\n", worst,
                run.frame_count, TIMED_PASSES);
        cb_worst_frame_print(&run, text_stream(args), &run.pool);
        args->from = (int32_t)settings->frames.first;
        settings->frames = (cb_frame_range){worst, worst + 1, settings->frames.step};
        settings->cold = false;
    }
    cb_run_free(&run);
    cb_measurement_close(measurement);
    return ok;
}

typedef struct renderer {
    const render_args *args;
    cb_player *player;
    cb_step step;
    cb_tally tally;
    cb_truth *truth;
    /* With --chunk, a chain is also played as far as each link but its last. */
    cb_player *shorter[CB_MAX_CHAIN - 1];
    size_t shorter_count;
    cb_chain_prefix prefixes[CB_MAX_CHAIN];
    cb_pool pool;
} renderer;

static bool carries_work(const cb_culler_info *info)
{
    for (size_t i = 0; i < info->link_count; i++)
        if (info->links[i].table->reset)
            return true;
    return false;
}

static bool open_shorter_chains(renderer *self, const cb_scenario *scene, cb_settings settings,
                                cb_error *error)
{
    const char *spec = settings.culler;
    for (cb_link_text link = {0}; cb_next_link(spec, &link) && *link.end;) {
        settings.culler = cb_pool_format(&self->pool, "%.*s", (int)(link.end - spec), spec);
        self->shorter[self->shorter_count] = cb_player_open(scene, &settings, error);
        if (!self->shorter[self->shorter_count])
            return false;
        self->shorter_count++;
    }
    return true;
}

static bool open_players(renderer *self, const cb_scenario *scene, cb_error *error)
{
    const render_args *args = self->args;
    cb_settings settings = args->scene.settings;
    self->player = cb_player_open(scene, &settings, error);
    /* Such a culler gives the answer that it gave in a run only after the same earlier frames. */
    const size_t from = args->from < 0 ? 0 : (size_t)args->from;
    if (self->player && !args->numbered && from < settings.frames.first &&
        carries_work(cb_player_describe(self->player)->chain->info)) {
        cb_player_close(self->player);
        settings.frames.first = from;
        self->player = cb_player_open(scene, &settings, error);
    }
    return self->player && (!args->chunk || open_shorter_chains(self, scene, settings, error));
}

static bool play_frame(renderer *self, cb_error *error)
{
    for (size_t i = 0; i < self->shorter_count; i++) {
        cb_step step;
        if (!cb_player_step(self->shorter[i], &step, error))
            return false;
        self->prefixes[i] =
            (cb_chain_prefix){cb_player_describe(self->shorter[i])->chain, step.result};
    }
    if (!cb_player_step(self->player, &self->step, error))
        return false;
    self->prefixes[self->shorter_count] =
        (cb_chain_prefix){cb_player_describe(self->player)->chain, self->step.result};
    cb_tally_take(&self->tally, &self->step);
    return true;
}

static bool draw_frame(renderer *self, cb_error *error)
{
    const render_args *args = self->args;
    cb_chunk_mark mark = {.chunk = args->chunk ? *args->chunk : (cb_chunk_pos){0}};
    const cb_picture picture = {
        .options = args->picture,
        .culler_name = args->scene.settings.culler,
        .chain = cb_player_describe(self->player)->chain,
        .step = &self->step,
        .tally = &self->tally,
        .streamed = args->scene.settings.stream,
        .truth = self->truth,
        .mark = args->chunk ? &mark : NULL,
    };
    if (args->chunk) {
        cb_progress_clear();
        if (!cb_chunk_explain(&picture, self->prefixes, &mark, text_stream(args), error))
            return false;
    }
    if (!args->output)
        return true;
    const char *name =
        args->numbered ? number_name(args->output, self->step.frame, &self->pool) : args->output;
    FILE *file;
    return cb_output_open(name, &file, error) && cb_picture_write(&picture, file, error) &&
           cb_output_finish(file, error);
}

static bool draw_frames(renderer *self, cb_error *error)
{
    self->truth = cb_truth_create(&(cb_truth_options){0});
    const cb_frame_range played = cb_player_describe(self->player)->frames;
    const size_t first_drawn = self->args->scene.settings.frames.first;
    bool ok = true;
    for (size_t frame = played.first; ok && frame < played.end; frame += cb_frame_step(played)) {
        cb_progress(frame < first_drawn ? "playing" : "drawing", frame - played.first,
                    played.end - played.first);
        ok = play_frame(self, error) && (frame < first_drawn || draw_frame(self, error));
    }
    cb_progress_clear();
    return ok && cb_outputs_commit(error);
}

static void close_renderer(renderer *self)
{
    cb_tally_free(&self->tally);
    cb_truth_destroy(self->truth);
    for (size_t i = 0; i < self->shorter_count; i++)
        cb_player_close(self->shorter[i]);
    cb_player_close(self->player);
    cb_pool_free(&self->pool);
}

static bool render(render_args *args, cb_error *error)
{
    const cb_settings *settings = &args->scene.settings;
    renderer self = {.args = args, .tally = {.mesher = settings->streaming.mesher}};
    cb_scenario scene;
    /* A culler that carries work from frame to frame also plays those before the one drawn. */
    cb_settings played = *settings;
    played.frames.first = args->from > 0 ? (size_t)args->from : 0;
    bool ok = cb_scenario_load_for(&scene, (const cb_settings *[]){&played}, 1, error) &&
              check_scene(args, &scene, error);
    if (ok)
        cb_scenario_warn(&scene, settings);
    if (ok && args->worst)
        ok = find_worst(args, &scene, error);
    if (ok && (args->output || args->chunk))
        ok = open_players(&self, &scene, error) && draw_frames(&self, error);
    close_renderer(&self);
    cb_scenario_free(&scene);
    return ok;
}

int cb_command_render(int argc, char **argv)
{
    render_args args = {.frame = -1, .from = -1};
    cb_scenario_args_init(&args.scene);
    args.scene.settings.frames.end = SIZE_MAX; /* which --frames never gives */
    const cb_arg_group groups[] = {
        {"Picture", picture_args, &args},
        cb_view_group(&args.scene),
        cb_culler_group(&args.scene),
        cb_stream_group(&args.scene),
        cb_import_group(&args.scene.settings.source.import),
        cb_path_group(&args.scene.settings.source.path_options),
        {0},
    };
    const cb_usage usage = {
        .command = "render",
        .synopsis = "[SCENE] --frame N --view VIEW -o FILE.png [options]",
        .summary = "Draw a frame, or a range of frames, as a culler left it.",
        .examples = "cullbench render town --frame 100 --view map -o map.png\n"
                    "cullbench render town --frame worst -o worst.png\n"
                    "cullbench render town --frame 100 --chunk 3,1,-2 -o why.png\n"
                    "cullbench render town --frames 0:60 --view depth -o depth-%04d.png",
        .groups = groups,
        .max_operands = 1,
        .more_help = print_more_help,
    };
    const cb_words operands = cb_args_parse(&usage, argc, argv);
    cb_error error;
    if (!cb_scenario_args_finish(&args.scene, &operands, false, &error) ||
        !check_args(&args, &error) || !render(&args, &error))
        return cb_report_error(&error);
    return CB_EXIT_OK;
}
