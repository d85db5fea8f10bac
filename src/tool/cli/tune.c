#include "tool/tune/tune.h"

#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/cli/sinks.h"
#include "tool/report/grid.h"
#include "tool/report/print.h"
#include "tool/system/program.h"

typedef struct command {
    cb_scenario_args scene;
    cb_tuning tuning;
    cb_sinks sinks;
    size_t scenes_loaded;
    cb_results results;
    cb_pool pool;
} command;

/* The outputs are opened before the search, so that a bad name does not waste it. */
static bool on_scene(void *context, const cb_scenario *scene, cb_error *error)
{
    command *self = context;
    cb_scenario_warn(scene, &self->scene.settings);
    cb_scenario_warn_of_edge(scene, &self->scene.settings);
    return ++self->scenes_loaded < self->tuning.source_count || cb_sinks_open(&self->sinks, error);
}

static bool read_request(command *self, const cb_words *scenes, cb_error *error)
{
    if (!cb_scenario_args_finish(&self->scene, scenes, false, error))
        return false;
    if (self->tuning.budget_ms == 0)
        return cb_fail(error, CB_ERR_USAGE, "give the time that a frame may take, as --budget MS");
    if (self->scene.settings.draw)
        return cb_fail(error, CB_ERR_USAGE, "--draw: tune times culling on the CPU alone");
    self->tuning.settings = self->scene.settings;
    self->tuning.sources = cb_scenario_args_sources(&self->scene, scenes, &self->pool, error);
    self->tuning.source_count = scenes->count ? scenes->count : 1;
    return self->tuning.sources != NULL;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static bool report(command *self, const cb_tuning_account *account, bool *found, cb_error *error)
{
    cb_progress_clear();
    const cb_ranking ranking = cb_ranking_of(&self->results, &self->pool);
    *found = cb_ranking_winner(&ranking) != NULL;
    FILE *stream = cb_summary_stream();
    if (stream) {
        cb_print_wrapped(
            stream,
            cb_pool_format(
                &self->pool,
                "Tried %zu setting%s of %zu key%s%s. The best were then compared on %zu "
                "frame%s, of which the search had not seen %zu.",
                account->trials, plural(account->trials), account->keys, plural(account->keys),
                account->out_of_time ? ", as many as --time-limit allowed" : "",
                account->checked_frames, plural(account->checked_frames), account->unseen_frames));
        fputc('\n', stream);
        cb_ranking_print(&ranking, true, stream, &self->pool);
    }
    return cb_sinks_commit(&self->sinks, &self->results, error);
}

int cb_command_tune(int argc, char **argv)
{
    static const cb_arg args[] = {
        {"budget", "MS", "The most that the worst scene's p95 may be, with cold caches",
         CB_ARG_REAL, .offset = offsetof(cb_tuning, budget_ms), .min = CB_MIN_BUDGET_MS,
         .max = CB_MAX_BUDGET_MS},
        {"time-limit", "SECONDS", "For the search and the check together (default 100)",
         CB_ARG_REAL, .offset = offsetof(cb_tuning, limit_s), .min = 1, .max = 1e6},
        {0},
    };
    command self = {
        .tuning = {.limit_s = 100, .on_scene = on_scene, .context = &self},
    };
    cb_scenario_args_init(&self.scene);
    const cb_arg_group groups[] = {
        {"Tuning", args, &self.tuning},
        cb_measuring_group(&self.scene),
        cb_view_group(&self.scene),
        cb_culler_group(&self.scene),
        cb_sinks_group(&self.sinks),
        cb_stream_group(&self.scene),
        cb_import_group(&self.scene.settings.source.import),
        cb_path_group(&self.scene.settings.source.path_options),
        {0},
    };
    const cb_usage usage = {
        .command = "tune",
        .synopsis = "SCENE|WORLD... --culler SPEC --budget MS [options]",
        .summary =
            "Searches a culler's switches, choices and numbers for the tightest setting that "
            "fits the budget in every scene and drops nothing visible, and prints its spec. "
            "Keys that SPEC gives are held. The exit code is 3 if nothing fits.",
        .examples = "cullbench tune walk cave town flight --culler raster --budget 0.3\n"
                    "cullbench tune scene.json --culler plugin:file=./mine.so --budget 0.5",
        .groups = groups,
        .max_operands = CB_MAX_RUNS,
        .more_help = cb_help_cullers,
    };
    const cb_words scenes = cb_args_parse(&usage, argc, argv);
    cb_error error;
    cb_tuning_account account;
    bool found = false;
    const bool ok = read_request(&self, &scenes, &error) &&
                    cb_tune(&self.tuning, &self.results, &account, &error) &&
                    report(&self, &account, &found, &error);
    cb_results_free(&self.results);
    cb_pool_free(&self.pool);
    return !ok ? cb_report_error(&error) : found ? CB_EXIT_OK : CB_EXIT_REGRESSION;
}
