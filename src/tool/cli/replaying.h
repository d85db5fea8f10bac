/* What `run` and `compare` share, which is all but their help and the options that multiply
 * configurations. */
#ifndef CB_CLI_REPLAYING_H
#define CB_CLI_REPLAYING_H

#include "tool/cli/args.h"

typedef struct cb_comparison {
    bool ladder, ablate, all_opts, break_even, tables;
    double budget_ms;
    cb_arg_list sweeps;
} cb_comparison;

/* Adds the shared options to `usage`, and runs the command. `comparing` is its table of options for
 * a cb_comparison. */
int cb_replay_command(cb_usage usage, bool compares, const cb_arg *comparing, int argc,
                      char **argv);

#endif
