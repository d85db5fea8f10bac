#include "tool/cli/sinks.h"

#include "base/array.h"
#include "tool/report/export/findings.h"
#include "tool/system/file_name.h"
#include "tool/system/program.h"

enum { CSV, JSON, MARKDOWN, JUNIT, BMF, GITHUB, GOOGLE, TRACE };

static bool parse_output(const char *file, void *field, cb_error *error)
{
    cb_sinks *sinks = field;
    const struct {
        const char *extension;
        const char **name;
    } kinds[] = {
        {".csv", &sinks->names[CSV]},     {".json", &sinks->names[JSON]},
        {".md", &sinks->names[MARKDOWN]}, {".xml", &sinks->names[JUNIT]},
        {".jsonl", sinks->visible_name},
    };
    for (size_t i = 0; i < CB_COUNT_OF(kinds); i++) {
        if (kinds[i].name && cb_path_has_suffix(file, kinds[i].extension)) {
            *kinds[i].name = file;
            return true;
        }
    }
    return cb_fail(
        error, CB_ERR_USAGE,
        "cannot tell the format of \"%s\"; end it in .csv, .json, .md%s, or use --csv or --json",
        file, sinks->visible_name ? ", .xml or .jsonl" : " or .xml");
}

#define NAMES(sink) CB_ARG_TEXT, .offset = offsetof(cb_sinks, names[sink])

cb_arg_group cb_sinks_group(cb_sinks *sinks)
{
    static const cb_arg args[] = {
        {"output", "FILE",
         "As --csv, --json, --markdown (.md), --junit (.xml) or --visible (.jsonl), by FILE's "
         "extension",
         CB_ARG_CUSTOM, 'o', .parse = parse_output},
        {"csv", "FILE", "A row for each scene, config and frame", NAMES(CSV)},
        {"json", "FILE", "All the results and settings; a baseline for cullbench check",
         NAMES(JSON)},
        {"markdown", "FILE", "Write a Markdown summary for a pull request", NAMES(MARKDOWN)},
        {"junit", "FILE", "Write JUnit XML", NAMES(JUNIT)},
        {"bmf", "FILE", "Write Bencher Metric Format", NAMES(BMF)},
        {"github-benchmark", "FILE",
         "Write JSON for github-action-benchmark's customSmallerIsBetter", NAMES(GITHUB)},
        {"google-benchmark", "FILE", "Write Google Benchmark's JSON", NAMES(GOOGLE)},
        {"trace", "FILE", "Write a Chrome trace of the stages, for Perfetto", NAMES(TRACE)},
        {0},
    };
    return (cb_arg_group){"Outputs (- is standard output)", args, sinks};
}

bool cb_sinks_open(cb_sinks *sinks, cb_error *error)
{
    for (size_t i = 0; i < CB_SINKS; i++)
        if (!cb_output_open(sinks->names[i], &sinks->streams[i], error))
            return false;
    return true;
}

FILE *cb_summary_stream(void)
{
    if (!cb_outputs_have_stdout())
        return stdout;
    return cb_stream_is_terminal(stderr) ? stderr : NULL;
}

bool cb_sinks_commit(cb_sinks *sinks, const cb_results *results, cb_error *error)
{
    static cb_exporter *const exporters[CB_SINKS] = {[CSV] = cb_export_csv,
                                                     [BMF] = cb_export_bmf,
                                                     [GITHUB] = cb_export_github_benchmark,
                                                     [GOOGLE] = cb_export_google_benchmark,
                                                     [TRACE] = cb_export_trace};
    FILE *const *streams = sinks->streams;
    cb_pool pool = {0};
    for (size_t i = 0; i < CB_SINKS; i++)
        if (streams[i] && exporters[i])
            exporters[i](streams[i], results, &pool);
    if (streams[MARKDOWN])
        cb_export_markdown(streams[MARKDOWN], results, sinks->check);
    if (streams[JUNIT])
        cb_export_junit(streams[JUNIT], results, sinks->check);
    cb_pool_free(&pool);
    if (streams[JSON]) {
        /* Where a pipe leads is unknown, so its JSON names inputs from the current folder. */
        const char *name = cb_path_is_stream(sinks->names[JSON]) ? "-" : sinks->names[JSON];
        cb_results_write_json(results, streams[JSON], name, sinks->check ? cb_check_put_json : NULL,
                              sinks->check);
    }
    return cb_outputs_commit(error);
}
