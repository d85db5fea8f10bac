/* `run` and `compare`, which differ only in the options that multiply configurations. */
#include <errno.h>

#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/cli/sinks.h"
#include "tool/gate/counting.h"
#include "tool/plan/plan.h"
#include "tool/report/print.h"
#include "tool/results/runner.h"
#include "tool/system/machine.h"
#include "tool/system/program.h"

typedef struct command {
    cb_scenario_args scene;
    bool ladder, ablate, all_opts, tables;
    cb_arg_list sweeps;
    cb_runner runner;
    cb_shard shard;
    bool counts_instructions;
    int32_t cpu; /* -1 if not pinned */
    cb_sinks sinks;
    const char *visible_name;

    cb_plan plan;
    bool opened; /* the outputs */
    FILE *visible;
    cb_results results;
} command;

static bool parse_shard(const char *text, void *field, cb_error *error)
{
    int32_t parts[2];
    if (!cb_args_integers(text, '/', 2, 1, CB_MAX_RUNS, parts, error) || parts[0] > parts[1])
        return cb_fail(error, CB_ERR_USAGE,
                       "expected I/N, with I from 1 to N and N at most %d, not \"%s\"", CB_MAX_RUNS,
                       text);
    *(cb_shard *)field = (cb_shard){parts[0], parts[1]};
    return true;
}

static bool parse_warmup(const char *text, void *field, cb_error *error)
{
    cb_runner *runner = field;
    runner->settle = false;
    return cb_args_integers(text, ',', 1, 0, CB_MAX_PASSES, &runner->warmup, error);
}

#define AT(member) .offset = offsetof(command, member)

static const cb_arg measuring_args[] = {
    {"repeat", "N", "Timed passes (default 5); a frame's ms is its median over them",
     CB_ARG_INTEGER, AT(runner.repeat), .min = 1, .max = CB_MAX_PASSES},
    {"warmup", "N", "Untimed passes before those (default: one, and more until times settle)",
     CB_ARG_CUSTOM, AT(runner), .parse = parse_warmup},
    {"truth", NULL, "Also score against the ray caster, and report each false cull", CB_ARG_FLAG,
     AT(scene.settings.truth)},
    {"instructions", NULL,
     "Also count each frame's instructions under Valgrind, for a gate on speed that load cannot "
     "disturb",
     CB_ARG_FLAG, AT(counts_instructions)},
    {"no-cache", NULL, "Neither use nor keep the ray caster's earlier answers", CB_ARG_FLAG,
     AT(runner.no_cache)},
    {"label", "NAME", "The config name in the results; by default it describes the settings",
     CB_ARG_TEXT, AT(scene.settings.label)},
    {"shard", "I/N", "Make only part I, from 1, of N parts of the runs; see cullbench merge",
     CB_ARG_CUSTOM, AT(shard), .parse = parse_shard},
    {"pin", "CPU", "Keep every thread on this CPU, numbered from 0", CB_ARG_INTEGER, AT(cpu),
     .max = CB_MAX_CPUS - 1},
    {0},
};

static const cb_arg comparing_args[] = {
    {"ladder", NULL, "No switch, then each of the culler's switches added in turn", CB_ARG_FLAG,
     AT(ladder)},
    {"ablate", NULL, "Every switch, then each left out", CB_ARG_FLAG, AT(ablate)},
    {"all-opts", NULL, "Every combination of the switches", CB_ARG_FLAG, AT(all_opts)},
    {"sweep", "KEY=A,B,C",
     "A run for each value of distance, fov or a culler's key; may be repeated. A value may be a "
     "range: 1..4, 4..32:4 in steps, or 64..512:x2 doubling",
     CB_ARG_LIST, AT(sweeps)},
    {"break-even", NULL, "Also say what drawing a quad must cost for each run to shorten a frame",
     CB_ARG_FLAG, AT(runner.break_even)},
    {"budget", "MS", CB_BUDGET_HELP "; implies --truth", CB_ARG_REAL, AT(results.budget_ms),
     .min = CB_MIN_BUDGET_MS, .max = CB_MAX_BUDGET_MS},
    {"tables", NULL, CB_TABLES_HELP, CB_ARG_FLAG, AT(tables)},
    {0},
};

static bool refuse(const char *text, void *field, cb_error *error)
{
    (void)text;
    (void)field;
    return cb_fail(error, CB_ERR_USAGE, "only cullbench compare takes this option");
}

static const cb_arg refused_args[] = {
    {"ladder", .type = CB_ARG_CUSTOM, .parse = refuse},
    {"ablate", .type = CB_ARG_CUSTOM, .parse = refuse},
    {"all-opts", .type = CB_ARG_CUSTOM, .parse = refuse},
    {"sweep", "KEY=A,B,C", .type = CB_ARG_CUSTOM, .parse = refuse},
    {0},
};

static const cb_arg visible_args[] = {
    {"visible", "FILE", "The chunks drawn in each frame, and any casters, as JSON Lines",
     CB_ARG_TEXT, AT(visible_name)},
    {0},
};

static bool pin(int32_t cpu, cb_error *error)
{
    if (cb_cpu_pin(cpu))
        return true;
    if (errno == ENOTSUP)
        return cb_fail(error, CB_ERR_USAGE, "--pin: this system cannot keep a thread on one CPU");
    return cb_fail(error, CB_ERR_USAGE, "--pin: CPU %d does not exist, or may not be used", cpu);
}

static bool check_comparing(command *self, cb_error *error)
{
    const bool has_budget = self->results.budget_ms > 0, break_even = self->runner.break_even;
    if (break_even && self->scene.settings.draw)
        return cb_fail(error, CB_ERR_USAGE, "--break-even stands in for --draw; give one of them");
    if ((break_even || has_budget) && self->runner.warmup == 0 && !self->scene.settings.cold)
        return cb_fail(error, CB_ERR_USAGE, "--%s needs cold times, so --cold or a --warmup",
                       break_even ? "break-even" : "budget");
    /* Whether a config drops anything visible is for the truth to say. */
    self->scene.settings.truth |= has_budget;
    return true;
}

static bool open_outputs(command *self, cb_error *error)
{
    if (self->opened)
        return true;
    self->opened = true;
    return cb_sinks_open(&self->sinks, error) &&
           cb_output_open(self->visible_name, &self->visible, error);
}

static bool on_scene(void *context, const cb_scenario *scene, const cb_planned_run *jobs,
                     size_t count, cb_error *error)
{
    if (!open_outputs(context, error))
        return false;
    cb_scenario_warn(scene, &jobs[0].settings);
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (jobs[first].settings.lens.distance != jobs[i].settings.lens.distance)
            first++;
        if (first == i)
            cb_scenario_warn_of_edge(scene, &jobs[i].settings);
    }
    return true;
}

static void on_frame(void *context, const cb_run *run, size_t frame, const cb_pos_list *drawn,
                     const cb_pos_list *casters)
{
    const command *self = context;
    const bool several = self->plan.count > 1 || self->shard.count > 1;
    if (self->visible)
        cb_visible_write(self->visible, several ? run : NULL, frame, drawn, casters);
}

/* A shard does not read every input that the command names, but must spare them all. */
static void protect_inputs(const cb_scenario_args *args, const cb_words *scenes)
{
    for (size_t i = 0; i < scenes->count; i++)
        cb_file_protect(scenes->items[i]);
    if (args->world)
        cb_file_protect(args->world);
    if (args->settings.source.path)
        cb_file_protect(args->settings.source.path);
}

static bool make_plan(command *self, const cb_words *scenes, cb_error *error)
{
    const cb_source *sources =
        cb_scenario_args_sources(&self->scene, scenes, &self->plan.pool, error);
    const cb_request request = {
        .settings = self->scene.settings,
        .sources = sources,
        .source_count = scenes->count,
        .cullers = self->scene.cullers.items,
        .culler_count = self->scene.cullers.count,
        .sweeps = self->sweeps.items,
        .sweep_count = self->sweeps.count,
        .ladder = self->ladder,
        .ablate = self->ablate,
        .all_opts = self->all_opts,
        .shard = self->shard,
    };
    return sources && cb_plan_make(&self->plan, &request, error);
}

static void warn_of_results(const command *self)
{
    if (self->results.count == 0)
        cb_warn("shard %d/%d has no runs: there are fewer runs than shards", self->shard.index,
                self->shard.count);
    for (size_t i = 0; i < self->results.count; i++) {
        const cb_run *run = &self->results.runs[i];
        if (!run->exact && !(run->settings.real_time && run->settings.stream))
            cb_warn("%s: %s kept different chunks from one pass to another; the counts are the "
                    "first pass's",
                    run->scene, run->config);
    }
}

static bool count_instructions(command *self, cb_error *error)
{
    for (size_t i = 0; self->counts_instructions && i < self->results.count; i++)
        if (!cb_count_instructions(&self->results.runs[i], error))
            return false;
    return true;
}

static bool report(command *self, cb_error *error)
{
    cb_progress_clear();
    FILE *summary = cb_summary_stream();
    self->results.shard = self->shard;
    warn_of_results(self);
    cb_pool *pool = &self->plan.pool;
    if (summary)
        cb_overview_print(&self->results, self->tables, summary, pool);
    else
        cb_false_culls_print(&self->results, stderr, pool);
    return cb_sinks_commit(&self->sinks, &self->results, error);
}

/* Adds the options to `usage`, and runs the command. */
static int replay(cb_usage usage, bool compares, int argc, char **argv)
{
    command self = {
        .runner = {.repeat = 5,
                   .warmup = 1,
                   .settle = true,
                   .sample_cold = true,
                   .context = &self,
                   .on_scene = on_scene,
                   .on_frame = on_frame},
        .cpu = -1,
    };
    cb_scenario_args_init(&self.scene);
    self.sinks.visible_name = &self.visible_name;
    const cb_arg_group groups[] = {
        {compares ? "Comparing" : NULL, compares ? comparing_args : refused_args, &self},
        cb_view_group(&self.scene),
        cb_culler_group(&self.scene),
        {"Measuring", measuring_args, &self},
        cb_measuring_group(&self.scene),
        cb_sinks_group(&self.sinks),
        {NULL, visible_args, &self},
        cb_stream_group(&self.scene),
        cb_import_group(&self.scene.settings.source.import),
        cb_path_group(&self.scene.settings.source.path_options),
        {0},
    };
    usage.groups = groups;
    usage.synopsis = "[SCENE|WORLD...] [options]";
    usage.max_operands = CB_MAX_RUNS;
    usage.more_help = cb_help_cullers;
    const cb_words scenes = cb_args_parse(&usage, argc, argv);

    protect_inputs(&self.scene, &scenes);
    cb_error error;
    const bool ok =
        cb_scenario_args_finish(&self.scene, &scenes, compares, &error) &&
        check_comparing(&self, &error) && make_plan(&self, &scenes, &error) &&
        (!self.counts_instructions || cb_counting_is_possible(&error)) &&
        (self.cpu < 0 || pin(self.cpu, &error)) &&
        cb_runner_run(&self.runner, self.plan.jobs, self.plan.count, &self.results, &error) &&
        open_outputs(&self, &error) && count_instructions(&self, &error) && report(&self, &error);
    cb_results_free(&self.results);
    cb_plan_free(&self.plan);
    return ok ? CB_EXIT_OK : cb_report_error(&error);
}

int cb_command_run(int argc, char **argv)
{
    const cb_usage usage = {
        .command = "run",
        .summary = "Replays each scene through one culler, prints a summary, and writes per-frame "
                   "results. A SCENE is a JSON file or a bundled scene's name; a WORLD, such as a "
                   "save's folder, gets a generated walk.",
        .examples = "cullbench run saves/World -o frames.csv\n"
                    "cullbench run scene.json --culler beam --truth --json baseline.json",
    };
    return replay(usage, false, argc, argv);
}

int cb_command_compare(int argc, char **argv)
{
    const cb_usage usage = {
        .command = "compare",
        .summary = "Replays each scene through several configurations, with their passes "
                   "interleaved, and prints them side by side with their speed-ups over the first. "
                   "In a sweep, that is the first at the same distance or other swept value. List "
                   "the cullers with commas, or give --culler for each.",
        .examples = "cullbench compare saves/World --ladder --json ladder.json\n"
                    "cullbench compare scene.json --culler graph,beam --truth\n"
                    "cullbench compare walk cave town --culler graph,raster,beam --budget 0.3\n"
                    "cullbench compare scene.json --sweep distance=8..32:8",
    };
    return replay(usage, true, argc, argv);
}
