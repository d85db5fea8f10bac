#include "tool/cli/sinks.h"

#include <string.h>

#include "base/array.h"
#include "tool/report/csv.h"
#include "tool/system/program.h"
#include "tool/text/text.h"

#define NAME_AT(sink) (offsetof(cb_sinks, names) + (sink) * sizeof(const char *))

static const char **export_name(cb_sinks *sinks, const char *flag)
{
    size_t index = 0;
    while (strcmp(cb_export_formats[index].flag, flag) != 0)
        index++;
    return &sinks->names[CB_SINK_EXPORTS + index];
}

static bool parse_output(const char *file, void *field, cb_error *error)
{
    cb_sinks *sinks = field;
    const struct {
        const char *extension;
        const char **name;
    } kinds[] = {
        {".csv", &sinks->names[CB_SINK_CSV]},    {".json", &sinks->names[CB_SINK_JSON]},
        {".md", export_name(sinks, "markdown")}, {".xml", export_name(sinks, "junit")},
        {".jsonl", sinks->visible_name},
    };
    const char *dot = strrchr(file, '.');
    for (size_t i = 0; dot && i < CB_COUNT_OF(kinds); i++) {
        if (kinds[i].name && cb_text_same(dot, kinds[i].extension)) {
            *kinds[i].name = file;
            return true;
        }
    }
    return cb_fail(
        error, CB_ERR_USAGE,
        "cannot tell the format of \"%s\"; end it in .csv, .json, .md%s, or use --csv or --json",
        file, sinks->visible_name ? ", .xml or .jsonl" : " or .xml");
}

cb_arg_group cb_sinks_group(cb_sinks *sinks)
{
    static cb_arg args[1 + CB_SINKS + 1] = {
        {"output", "FILE",
         "As --csv, --json, --markdown (.md), --junit (.xml) or --visible (.jsonl), by FILE's "
         "extension",
         CB_ARG_CUSTOM, 'o', .parse = parse_output},
        {"csv", "FILE", "A row for each scene, config and frame", CB_ARG_TEXT,
         .offset = NAME_AT(CB_SINK_CSV)},
        {"json", "FILE", "All the results and settings; a baseline for cullbench check",
         CB_ARG_TEXT, .offset = NAME_AT(CB_SINK_JSON)},
    };
    for (size_t i = 0; i < CB_EXPORT_COUNT; i++)
        args[1 + CB_SINK_EXPORTS + i] =
            (cb_arg){cb_export_formats[i].flag, "FILE", cb_export_formats[i].help, CB_ARG_TEXT,
                     .offset = NAME_AT(CB_SINK_EXPORTS + i)};
    return (cb_arg_group){"Outputs (- is standard output)", args, sinks};
}

bool cb_sinks_open(cb_sinks *sinks, cb_error *error)
{
    for (size_t i = 0; i < CB_SINKS; i++)
        if (sinks->names[i] &&
            !(sinks->streams[i] = cb_outputs_open(&sinks->outputs, sinks->names[i], error)))
            return false;
    return true;
}

FILE *cb_sinks_summary_stream(const cb_sinks *sinks)
{
    if (!sinks->outputs.has_stdout)
        return stdout;
    return cb_stream_is_terminal(stderr) ? stderr : NULL;
}

static bool write_sink(const cb_sinks *sinks, size_t index, const cb_results *results,
                       cb_error *error)
{
    FILE *stream = sinks->streams[index];
    if (index == CB_SINK_CSV)
        return cb_results_write_csv(results, stream, error);
    if (index != CB_SINK_JSON)
        return cb_export_formats[index - CB_SINK_EXPORTS].write(stream, results, sinks->check,
                                                                error);
    /* Where a pipe or a device leads is unknown, so its JSON names inputs from the current folder.
     */
    const char *name = sinks->names[index];
    return cb_results_write_json(results, stream, cb_path_is_stream(name) ? "-" : name,
                                 sinks->extra, sinks->extra_context, error);
}

bool cb_sinks_commit(cb_sinks *sinks, const cb_results *results, cb_error *error)
{
    for (size_t i = 0; i < CB_SINKS; i++)
        if (sinks->streams[i] && !write_sink(sinks, i, results, error))
            return false;
    return cb_outputs_commit(&sinks->outputs, error);
}
