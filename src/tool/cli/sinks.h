/* The files that results go to. They appear together or not at all.
 *
 *     cb_sinks_open once the inputs are read, cb_sinks_commit after the work, and
 *     cb_outputs_discard(&sinks.outputs) in any case
 */
#ifndef CB_CLI_SINKS_H
#define CB_CLI_SINKS_H

#include "tool/cli/args.h"
#include "tool/report/export/export.h"
#include "tool/results/results_write.h"
#include "tool/system/file.h"

#define CB_SINKS 8

/* All zeroes is none. */
typedef struct cb_sinks {
    const char *names[CB_SINKS]; /* NULL where there is none */
    const char **visible_name;   /* where -o puts a .jsonl file; NULL without --visible */
    FILE *streams[CB_SINKS];
    cb_outputs outputs;    /* a command may open more of its own in it */
    const cb_check *check; /* NULL, or the gate's verdicts, for the formats that carry them */
} cb_sinks;

/* -o, --csv, --json and the exports. */
cb_arg_group cb_sinks_group(cb_sinks *sinks);

bool cb_sinks_open(cb_sinks *sinks, cb_error *error);

/* Where the summary for people goes: standard output, unless a sink has that; then standard error
 * if it is a terminal; otherwise NULL. Ask before the commit. */
FILE *cb_sinks_summary_stream(const cb_sinks *sinks);

/* Print everything else first: if standard output has failed, no file is replaced. */
bool cb_sinks_commit(cb_sinks *sinks, const cb_results *results, cb_error *error);

#endif
