/* The files that results go to. Open them once the inputs are read, and commit after the work. */
#ifndef CB_CLI_SINKS_H
#define CB_CLI_SINKS_H

#include "tool/cli/args.h"
#include "tool/report/export/export.h"
#include "tool/results/results.h"
#include "tool/system/file.h"

#define CB_SINKS 8

/* All zeroes is none. */
typedef struct cb_sinks {
    const char *names[CB_SINKS]; /* NULL where there is none */
    const char **visible_name;   /* where -o puts a .jsonl file; NULL without --visible */
    FILE *streams[CB_SINKS];
    const cb_check *check; /* NULL, or the gate's verdicts, for the formats that carry them */
} cb_sinks;

/* -o, --csv, --json and the exports. */
cb_arg_group cb_sinks_group(cb_sinks *sinks);

bool cb_sinks_open(cb_sinks *sinks, cb_error *error);

/* Where the summary for people goes: standard output, unless a sink has that; then standard error
 * if it is a terminal; otherwise NULL. Ask before the commit. */
FILE *cb_summary_stream(void);

/* Print everything else first: if standard output has failed, no file is replaced. */
bool cb_sinks_commit(cb_sinks *sinks, const cb_results *results, cb_error *error);

#endif
