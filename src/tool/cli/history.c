/* `history`: reads files and folders of results, and shows them over their commits. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/cli/args.h"
#include "tool/cli/commands.h"
#include "tool/report/print.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/folder.h"
#include "tool/system/memory.h"

#define MAX_DEPTH 8 /* of folders, which also ends a loop of links */

typedef struct command {
    const char *json;
    cb_arg_list charts;
    bool tables;
    cb_commit_history history;
} command;

static bool parse_output(const char *file, void *field, cb_error *error)
{
    command *self = field;
    if (cb_path_has_suffix(file, ".json")) {
        self->json = file;
        return true;
    }
    if (!cb_path_has_suffix(file, ".png") && !cb_path_has_suffix(file, ".svg") &&
        !cb_path_has_suffix(file, ".html"))
        return cb_fail(error, CB_ERR_USAGE,
                       "cannot tell the format of \"%s\"; end it in .png, .svg, .html or .json",
                       file);
    if (self->charts.count == CB_MAX_REPEATS)
        return cb_fail(error, CB_ERR_USAGE, "given more than %d times", CB_MAX_REPEATS);
    self->charts.items[self->charts.count++] = file;
    return true;
}

/* Numbers within names count by their value, so that 9.json comes before 10.json. */
static int compare_names(const void *first, const void *second)
{
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    for (; *a && *b; a++, b++) {
        const size_t digits[] = {strspn(a, "0123456789"), strspn(b, "0123456789")};
        if (digits[0] && digits[1] && digits[0] != digits[1])
            return digits[0] < digits[1] ? -1 : 1;
        if (*a != *b)
            break;
    }
    return (unsigned char)*a - (unsigned char)*b;
}

/* A folder may hold other JSON, and one damaged file should not hide the rest of a history. */
static bool read_file(command *self, const char *file, bool in_folder, cb_error *error)
{
    cb_results results;
    if (!cb_results_read(&results, file, error)) {
        if (in_folder && self->json && cb_file_same(file, self->json))
            cb_file_unprotect(file); /* it is this command's own output, from the last time */
        else if (in_folder)
            cb_warn("left out %s", error->message);
        return in_folder;
    }
    cb_commit_history_add(&self->history, &results, file);
    cb_results_free(&results);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH
static bool read_folder(command *self, const char *folder, int depth, cb_error *error)
{
    cb_listing listing = {0};
    if (!cb_folder_list(folder, &listing))
        return cb_fail(error, CB_ERR_IO, "%s: %s", folder, strerror(errno));
    if (listing.count > 0)
        qsort((void *)listing.names, listing.count, sizeof *listing.names, compare_names);
    bool ok = true;
    for (size_t i = 0; ok && i < listing.count; i++) {
        if (listing.names[i][0] == '.')
            continue;
        char *name = cb_path_join(folder, listing.names[i]);
        if (cb_path_is_folder(name))
            ok = depth == MAX_DEPTH || read_folder(self, name, depth + 1, error);
        else if (cb_path_has_suffix(name, ".json"))
            ok = read_file(self, name, true, error);
        free(name);
    }
    cb_listing_free(&listing);
    return ok;
}

static bool show(command *self, const cb_words *inputs, cb_error *error)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const char *name = inputs->items[i];
        if (!(cb_path_is_folder(name) ? read_folder(self, name, 0, error)
                                      : read_file(self, name, false, error)))
            return false;
    }
    if (self->history.count == 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "%s: it holds no results; keep the --json of run, compare or check there",
                       inputs->items[0]);
    FILE *json;
    if (!cb_output_open(self->json, &json, error))
        return false;
    cb_commit_history_analyse(&self->history);
    if (json)
        cb_commit_history_write_json(&self->history, json);
    if (!cb_outputs_have_stdout())
        cb_commit_history_print(&self->history, self->tables, stdout, &self->history.pool);
    return cb_outputs_commit(error);
}

/* As "cullbench plot --history -o FILE -- INPUTS", or the same with "report". */
static int draw(const char *file, const cb_words *inputs)
{
    const char *const front[] = {"", "--history", "-o", file, "--"};
    const size_t count = CB_COUNT_OF(front) + inputs->count;
    char **words = (char **)cb_new(count + 1, sizeof *words);
    memcpy((void *)words, (const void *)front, sizeof front);
    memcpy((void *)(words + CB_COUNT_OF(front)), (void *)inputs->items,
           inputs->count * sizeof *words);
    const int code = (cb_path_has_suffix(file, ".html") ? cb_command_report
                                                        : cb_command_plot)((int)count, words);
    free((void *)words);
    return code;
}

int cb_command_history(int argc, char **argv)
{
    static const cb_arg args[] = {
        {"output", "FILE",
         "A chart (.png or .svg), a page (.html) or JSON, by FILE's extension; may be repeated",
         CB_ARG_CUSTOM, 'o', .parse = parse_output},
        {"json", "FILE", "Every figure at every commit, and the marks; - is standard output",
         CB_ARG_TEXT, .offset = offsetof(command, json)},
        {"tables", NULL, "Print every run and every commit, however many", CB_ARG_FLAG,
         .offset = offsetof(command, tables)},
        {0},
    };
    command self = {0};
    const cb_arg_group groups[] = {{"Options", args, &self}, {0}};
    const cb_usage usage = {
        .command = "history",
        .synopsis = "FILE|FOLDER... [options]",
        .summary = "Shows each figure of stored results over the commits at which they were made. "
                   "It marks the steps, and drift that no single commit showed.",
        .examples = "cullbench run walk --json history/$(git rev-parse HEAD).json\n"
                    "cullbench history history -o history.png -o history.html",
        .groups = groups,
        .min_operands = 1,
        .max_operands = SIZE_MAX,
    };
    const cb_words inputs = cb_args_parse(&usage, argc, argv);
    if (self.json && strcmp(self.json, "-") == 0 && self.charts.count > 0)
        return cb_report_usage("--json -: standard output carries nothing else; name a file");
    cb_error error;
    int code = show(&self, &inputs, &error) ? CB_EXIT_OK : cb_report_error(&error);
    cb_commit_history_free(&self.history);
    for (size_t i = 0; code == CB_EXIT_OK && i < self.charts.count; i++)
        code = draw(self.charts.items[i], &inputs);
    return code;
}
