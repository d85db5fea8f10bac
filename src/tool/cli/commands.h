/* The commands. Each takes its own name as argv[0] and returns an exit code. */
#ifndef CB_CLI_COMMANDS_H
#define CB_CLI_COMMANDS_H

enum { CB_EXIT_OK, CB_EXIT_INPUT, CB_EXIT_USAGE, CB_EXIT_REGRESSION, CB_EXIT_NOISY };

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

#endif
