/* Finds the command and runs it. */
#include <string.h>

#include "base/array.h"
#include "base/config.h"
#include "tool/cli/commands.h"
#include "tool/draw/drawer.h"
#include "tool/plan/cullers.h"
#include "tool/replay/command/command.h"
#include "tool/replay/drawing.h"
#include "tool/score/adapters.h"
#include "tool/system/program.h"
#include "tool/text/text.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", cb_command_run, "Replay scenes through a culler and write per-frame results"},
    {"compare", cb_command_compare, "Time several configurations side by side"},
    {"tune", cb_command_tune, "Find the tightest setting of a culler that fits a budget"},
    {"check", cb_command_check, "Gate on a baseline, for continuous integration"},
    {"history", cb_command_history, "Show stored results over commits, with their steps and drift"},
    {"render", cb_command_render, "Draw what a culler did in a frame"},
    {"reduce", cb_command_reduce, "Shrink a false cull to a small scene"},
    {"plot", cb_command_plot, "Draw results as charts"},
    {"report", cb_command_report, "Write results as an HTML page"},
    {"view", cb_command_view, "Fly through a world in a window, and record a path"},
    {"mesh", cb_command_mesh, "Time the meshers on a world"},
    {"import", cb_command_import, "Convert a world or a camera path"},
    {"info", cb_command_info, "Describe a world"},
    {"gen", cb_command_gen, "Generate a world or a camera path"},
    {"merge", cb_command_merge, "Join results files"},
};

static void print_help(FILE *out)
{
    fputs("Usage: cullbench COMMAND [options]\n\n"
          "Replays camera paths through block worlds, and times and checks occlusion cullers.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < CB_COUNT_OF(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'cullbench COMMAND --help' lists a command's options; --version gives the version.\n\n"
          "Example:\n"
          "  cullbench run --world ~/.minecraft/saves/World --path walk --csv frames.csv\n\n"
          "Exit codes: 0 fine, 1 bad input or I/O, 2 bad usage, 3 regression, 4 too noisy.\n",
          out);
}

static int refuse_command(const char *word)
{
    const char *names[CB_COUNT_OF(commands) + 2] = {"--help", "--version"};
    for (size_t i = 0; i < CB_COUNT_OF(commands); i++)
        names[i + 2] = commands[i].name;
    const char *kind = word[0] == '-' ? "option" : "command";
    const char *near = cb_suggest(word, names, CB_COUNT_OF(names));
    if (near)
        return cb_report_usage("unknown %s \"%s\"; did you mean \"%s\"?", kind, word, near);
    return cb_report_usage("unknown %s \"%s\"; cullbench --help lists the commands", kind, word);
}

static int run_command(int argc, char **argv)
{
    for (size_t i = 0; i < CB_COUNT_OF(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    return refuse_command(argv[0]);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return CB_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("cullbench " CB_VERSION_TEXT);
        return CB_EXIT_OK;
    }
    if (strcmp(argv[1], "help") != 0 && strcmp(argv[1], "--help") != 0 &&
        strcmp(argv[1], "-h") != 0)
        return run_command(argc - 1, argv + 1);
    if (argc > 2)
        return run_command(2, (char *[]){argv[2], "--help", NULL});
    print_help(stdout);
    return CB_EXIT_OK;
}

int main(int argc, char **argv)
{
    cb_program_start(&argc, &argv);
    cb_cullers_register(cb_adapters);
    cb_table_loader_register(&cb_command_loader);
    cb_drawer_register(&cb_opengl_drawer);

    cb_exit(dispatch(argc, argv));
}
