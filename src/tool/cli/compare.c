#include "tool/cli/commands.h"
#include "tool/cli/replaying.h"
#include "tool/report/overview.h"

static const cb_arg comparing_args[] = {
    {"ladder", NULL, "No switch, then each of the culler's switches added in turn", CB_ARG_FLAG,
     .offset = offsetof(cb_comparison, ladder)},
    {"ablate", NULL, "Every switch, then each left out", CB_ARG_FLAG,
     .offset = offsetof(cb_comparison, ablate)},
    {"all-opts", NULL, "Every combination of the switches", CB_ARG_FLAG,
     .offset = offsetof(cb_comparison, all_opts)},
    {"sweep", "KEY=A,B,C",
     "A run for each value of distance, fov or a culler's key; may be repeated. A value may be a "
     "range: 1..4, 4..32:4 in steps, or 64..512:x2 doubling",
     CB_ARG_LIST, .offset = offsetof(cb_comparison, sweeps)},
    {"break-even", NULL, "Also say what drawing a quad must cost for each run to shorten a frame",
     CB_ARG_FLAG, .offset = offsetof(cb_comparison, break_even)},
    {"budget", "MS", CB_BUDGET_HELP "; implies --truth", CB_ARG_REAL,
     .offset = offsetof(cb_comparison, budget_ms), .min = CB_MIN_BUDGET_MS,
     .max = CB_MAX_BUDGET_MS},
    {"tables", NULL, CB_TABLES_HELP, CB_ARG_FLAG, .offset = offsetof(cb_comparison, tables)},
    {0},
};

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
    return cb_replay_command(usage, true, comparing_args, argc, argv);
}
