/* What commands say on standard error: errors, warnings and progress. */
#ifndef CB_CLI_CONSOLE_H
#define CB_CLI_CONSOLE_H

#include <stdio.h>

#include "base/error.h"

/* Each prints "cullbench: error: ..." and returns the exit code. main() flushes standard output and
 * reports a failure to write it, so commands need not. */
int cb_report_error(const cb_error *error);
int cb_report_usage(const char *format, ...) CB_PRINTF(1, 2);

void cb_warn(const char *format, ...) CB_PRINTF(1, 2);

/* One line, rewritten in place a few times a second, and only on a terminal. Errors and warnings
 * clear it; call cb_progress_clear before printing anything else. */
void cb_progress(const char *task, size_t done, size_t total);
void cb_progress_clear(void);

/* True for a terminal, unless NO_COLOR is set. */
bool cb_colour_wanted(FILE *stream);

#endif
