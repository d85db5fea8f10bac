#include "tool/cli/commands.h"
#include "tool/cli/sinks.h"
#include "tool/report/print.h"

typedef struct merging {
    cb_results results;
    bool tables;
    /* The number of shards that every file so far is one of, or 0, and which of them have come. */
    int32_t shard_count;
    bool has_shard[CB_MAX_RUNS + 1];
    cb_pool pool;
} merging;

static bool take_runs(merging *self, cb_results *part, const char *file, cb_error *error)
{
    for (size_t i = 0; i < part->count; i++) {
        cb_run *run = &part->runs[i];
        if (cb_results_find(&self->results, run->scene, run->config))
            return cb_fail(error, CB_ERR_INPUT,
                           "%s: an earlier file also has scene \"%s\", config \"%s\"; runs that "
                           "differ need their own --label",
                           file, run->scene, run->config);
        if (self->results.count == CB_MAX_RUNS)
            return cb_fail(error, CB_ERR_LIMIT, "%s: the limit is %d runs", file, CB_MAX_RUNS);
        /* Each shard has a reference of its own, so their speed-ups would not be comparable. */
        if (part->shard.count > 1)
            run->speedup = (cb_speedup){0};
        cb_results_add(&self->results, run);
    }
    return true;
}

static bool read_files(merging *self, const cb_words *files, cb_error *error)
{
    for (size_t i = 0; i < files->count; i++) {
        cb_results part;
        if (!cb_results_read(&part, files->items[i], error))
            return false;
        const bool same_split =
            i == 0 || (part.shard.count == self->shard_count && !self->has_shard[part.shard.index]);
        self->shard_count = same_split ? part.shard.count : 0;
        self->has_shard[part.shard.index] = true;
        if (self->results.budget_ms == 0)
            self->results.budget_ms = part.budget_ms;
        const bool ok = take_runs(self, &part, files->items[i], error);
        cb_results_free(&part);
        if (!ok)
            return false;
    }
    return true;
}

/* The shards of one command go back into its order. Other files keep the order given. */
static void put_in_order(merging *self)
{
    cb_results *results = &self->results;
    if (self->shard_count > 0)
        cb_results_sort(results);
    for (size_t i = 0; i < results->count; i++)
        results->runs[i].order = i;

    int32_t missing = 0;
    int32_t first = 0;
    for (int32_t index = self->shard_count; index > 0; index--) {
        missing += !self->has_shard[index];
        first = self->has_shard[index] ? first : index;
    }
    if (missing == 1)
        cb_warn("shard %d/%d is missing", first, self->shard_count);
    else if (missing > 1)
        cb_warn("shard %d/%d and %d more are missing", first, self->shard_count, missing - 1);
}

static bool merge(merging *self, const cb_words *files, cb_sinks *sinks, cb_error *error)
{
    if (!read_files(self, files, error) || !cb_sinks_open(sinks, error))
        return false;
    put_in_order(self);
    FILE *summary = cb_summary_stream();
    if (summary)
        cb_overview_print(&self->results, self->tables, summary, &self->pool);
    return cb_sinks_commit(sinks, &self->results, error);
}

int cb_command_merge(int argc, char **argv)
{
    static const cb_arg args[] = {
        {"budget", "MS", CB_BUDGET_HELP, CB_ARG_REAL,
         .offset = offsetof(merging, results.budget_ms), .min = CB_MIN_BUDGET_MS,
         .max = CB_MAX_BUDGET_MS},
        {"tables", NULL, CB_TABLES_HELP, CB_ARG_FLAG, .offset = offsetof(merging, tables)},
        {0},
    };
    merging self = {0};
    cb_sinks sinks = {0};
    const cb_arg_group groups[] = {{"Ranking", args, &self}, cb_sinks_group(&sinks), {0}};
    const cb_usage usage = {
        .command = "merge",
        .synopsis = "RESULT.json... --json FILE",
        .summary = "Joins results files, such as those of --shard, and prints their summary. With "
                   "one file, it converts that to the other formats.",
        .examples = "cullbench merge shard-1.json shard-2.json --json all.json --csv all.csv",
        .groups = groups,
        .min_operands = 1,
        .max_operands = CB_MAX_RUNS,
    };
    const cb_words files = cb_args_parse(&usage, argc, argv);
    cb_error error;
    const bool ok = merge(&self, &files, &sinks, &error);
    cb_results_free(&self.results);
    cb_pool_free(&self.pool);
    return ok ? CB_EXIT_OK : cb_report_error(&error);
}
