/* The commands, and how they end and report on standard error. */
#ifndef CB_CLI_COMMANDS_H
#define CB_CLI_COMMANDS_H

#include <stdio.h>

#include "base/error.h"

enum { CB_EXIT_OK, CB_EXIT_INPUT, CB_EXIT_USAGE, CB_EXIT_REGRESSION, CB_EXIT_NOISY };

/* Each takes its own name as argv[0] and returns an exit code. */
int cb_command_run(int argc, char **argv);
int cb_command_compare(int argc, char **argv);
int cb_command_tune(int argc, char **argv);
int cb_command_history(int argc, char **argv);
int cb_command_check(int argc, char **argv);
int cb_command_render(int argc, char **argv);
int cb_command_reduce(int argc, char **argv);
int cb_command_plot(int argc, char **argv);
int cb_command_report(int argc, char **argv);
int cb_command_view(int argc, char **argv);
int cb_command_mesh(int argc, char **argv);
int cb_command_import(int argc, char **argv);
int cb_command_info(int argc, char **argv);
int cb_command_gen(int argc, char **argv);
int cb_command_merge(int argc, char **argv);

/* ---- console.c. Each message clears the progress line first. ---- */

/* Ends the program: discards the outputs that were not committed, and checks that what it printed
 * was written. */
_Noreturn void cb_exit(int code);

/* Each prints "cullbench: error: ..." and returns the exit code. */
int cb_report_error(const cb_error *error);
int cb_report_usage(const char *format, ...) CB_PRINTF(1, 2);

void cb_warn(const char *format, ...) CB_PRINTF(1, 2);

/* True for a terminal, unless NO_COLOR is set. */
bool cb_colour_wanted(FILE *stream);

#endif
