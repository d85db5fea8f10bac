/* `plot` and `report`. Python scripts do the work; the options are checked here first, so that help
 * and usage errors are those of every other command and need no Python. */
#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "tool/cli/args.h"
#include "tool/cli/commands.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/process.h"
#include "tool/system/program.h"
#include "tool/text/pool.h"

#define HISTORY_HELP "Show the results over their commits, as is done for a folder"

/* Where the parser puts values. Nothing reads them, since the script gets the words as typed. */
typedef union unread_value {
    const char *text;
    bool flag;
    int choice;
    int32_t integer;
} unread_value;

static const char *find_script(const char *command, cb_pool *pool)
{
    /* From the program's folder: an installation, the link that a build folder has, and the
     * checkout round a build folder on a system without links. */
    static const char *const prefixes[] = {"cullbench-", "source-scripts/", "../scripts/"};
    for (size_t i = 0; i < CB_COUNT_OF(prefixes); i++) {
        const char *name = cb_pool_format(pool, "%s%s", prefixes[i], command);
        const char *file = cb_pool_adopt(pool, cb_path_beside(cb_program_file(), name));
        if (cb_path_is_file(file))
            return file;
    }
    return NULL;
}

/* Puts the interpreter's name in words[0]. */
static bool run_python(const char *command, const char **words, int *code, cb_error *error)
{
    static const char *const names[] = {"python3", "python", "py"};
    for (size_t i = 0; i < CB_COUNT_OF(names); i++) {
        words[0] = names[i];
        cb_process_end end;
        if (cb_process_run(words, &end)) {
            *code = end.exit_code;
            return end.exit_code >= 0 || cb_fail(error, CB_ERR_IO, "%s stopped: %s", words[1],
                                                 end.crash[0] ? end.crash : "it was killed");
        }
        if (errno != ENOENT)
            return cb_fail(error, CB_ERR_IO, "%s: %s", names[i], strerror(errno));
    }
    return cb_fail(error, CB_ERR_UNSUPPORTED,
                   "%s needs Python 3, and there is none on PATH; install it with Matplotlib (on "
                   "Debian or Ubuntu, python3-matplotlib and libjs-chart.js)",
                   command);
}

static int script_command(cb_usage usage, const cb_arg *args, int argc, char **argv)
{
    enum { PYTHON, SCRIPT, PROGRAM_FLAG, PROGRAM, FIRST_ARGUMENT };
    cb_pool pool = {0};
    const char **words = cb_pool_array(&pool, FIRST_ARGUMENT + (size_t)argc, sizeof *words);
    /* Copied first, since the parser rearranges argv. */
    for (int i = 1; i < argc; i++)
        words[FIRST_ARGUMENT + i - 1] = argv[i];

    unread_value unread;
    const cb_arg_group groups[] = {{"Options", args, &unread}, {0}};
    usage.groups = groups;
    usage.synopsis = "RESULTS... [options]";
    usage.min_operands = 1;
    usage.max_operands = SIZE_MAX;
    cb_args_parse(&usage, argc, argv);

    words[SCRIPT] = find_script(usage.command, &pool);
    words[PROGRAM_FLAG] = "--cullbench";
    words[PROGRAM] = cb_program_file();
    cb_error error;
    int code = CB_EXIT_OK;
    const bool ok =
        words[SCRIPT]
            ? run_python(usage.command, words, &code, &error)
            : cb_fail(&error, CB_ERR_IO,
                      "the script cullbench-%s is not beside %s; \"meson install\" puts it there",
                      usage.command, cb_program_file());
    cb_pool_free(&pool);
    return ok ? code : cb_report_error(&error);
}

int cb_command_plot(int argc, char **argv)
{
    static const cb_arg args[] = {
        {"output", "FILE", "A .png or .svg (default: the first input's name, with .png)",
         CB_ARG_TEXT, .letter = 'o'},
        {"kind",
         "ranking|scenes|sweep|frame|ladder|ms|cull|drawn|quads|casters|shadow-ms|stages|"
         "efficiency|all",
         "Draw this chart; may be repeated (default: the few that suit the results)",
         .type = CB_ARG_CHOICE},
        {"scene", "NAME", "Only this scene, in which * stands for any text; may be repeated",
         .type = CB_ARG_TEXT},
        {"config", "NAME", "Only this config, likewise", .type = CB_ARG_TEXT},
        {"history", NULL, HISTORY_HELP, .type = CB_ARG_FLAG},
        {"cullbench", "FILE", NULL, .type = CB_ARG_TEXT},
        {0},
    };
    const cb_usage usage = {
        .command = "plot",
        .summary = "Draw results, JSON or CSV, as charts in one picture. It needs matplotlib.",
        .examples = "cullbench plot ladder.json\n"
                    "cullbench plot distances.json --kind sweep -o distances.svg",
    };
    return script_command(usage, args, argc, argv);
}

int cb_command_report(int argc, char **argv)
{
    static const cb_arg args[] = {
        {"output", "FILE", "The page (default: the first input's name, with .html)", CB_ARG_TEXT,
         .letter = 'o'},
        {"history", NULL, HISTORY_HELP, .type = CB_ARG_FLAG},
        {"title", "TEXT", "The page's heading", .type = CB_ARG_TEXT},
        {"pictures", "N", "Draw at most this many frames (default 6)", CB_ARG_INTEGER,
         .max = INT32_MAX},
        {"run-plugins", NULL,
         "Also draw frames whose culler is a plug-in or a program that the results name",
         .type = CB_ARG_FLAG},
        {"cullbench", "FILE", "The program that draws them (default: this one)",
         .type = CB_ARG_TEXT},
        {"chart-js", "FILE", "Chart.js 3 or 4, if not Debian's libjs-chart.js",
         .type = CB_ARG_TEXT},
        {0},
    };
    const cb_usage usage = {
        .command = "report",
        .summary = "Write results, JSON or CSV, as one HTML page that loads nothing else.",
        .examples = "cullbench report check.json -o report.html",
    };
    return script_command(usage, args, argc, argv);
}
