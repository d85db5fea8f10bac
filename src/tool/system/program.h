/* This process: its start, its own file, its standard streams, and what it says if it crashes. */
#ifndef CB_SYSTEM_PROGRAM_H
#define CB_SYSTEM_PROGRAM_H

#include <stdbool.h>
#include <stdio.h>

#include "cullbench.h"
#include "tool/system/folder.h"

/* The variable that lists folders to search for libraries, with colons between. */
#ifdef __APPLE__
#define CB_LIBRARY_PATH "DYLD_LIBRARY_PATH"
#else
#define CB_LIBRARY_PATH "LD_LIBRARY_PATH"
#endif

/* The first call in main(). Afterwards the arguments are UTF-8 on Windows, the standard streams are
 * binary, a write to a closed pipe is an error rather than a signal, and a crash is reported. */
void cb_program_start(int *argc, char ***argv);
/* The last: `exit(cb_program_end(code))`. An exit before it is an error, whatever its code. */
int cb_program_end(int code);

/* The absolute name of the running program, or else the name by which it was started. */
const char *cb_program_file(void);
/* The files of the libraries that it has loaded, but for those in the system's own folders. */
void cb_program_list_libraries(cb_listing *libraries);

/* Names the foreign code that is running, such as "culler plugin:file=a.so", or NULL for none. A
 * crash on any thread, or a call of exit(), then prints "cullbench: error: NAME crashed: CAUSE" or
 * "NAME called exit", and the exit code is 1. With no name, a crash ends the process as it would
 * have. Unfinished outputs are removed either way. The text is not copied. Returns the previous
 * name, at the cost of one atomic exchange. */
const char *cb_crash_blame(const char *name);
/* Adds " (frame N)" to that message. A negative number adds nothing. */
void cb_crash_set_frame(long frame);

/* Makes this process end when its parent does. */
void cb_program_follow_parent(void);

/* Returns a stream to standard output, and sends whatever else is printed there from now on to
 * standard error. NULL on failure. */
FILE *cb_stdout_take(void);

bool cb_stream_is_terminal(FILE *stream);
/* Whether it is a terminal that understands escape sequences. */
bool cb_stream_takes_escapes(FILE *stream);
/* In characters, or 0 if it is not a terminal. */
int cb_terminal_width(FILE *stream);

/* One line on standard error, rewritten in place a few times a second, and only on a terminal.
 * Clear it before printing anything else. For the main thread, outside timed spans. */
void cb_progress(const char *task, size_t done, size_t total);
void cb_progress_clear(void);

/* `word` as one argument for this system's shell, to free. */
char *cb_shell_quote(const char *word);

/* ---- Plug-ins ---- */

/* Loads the file, unless it is loaded already, and finds a function in it. No other folder is
 * searched, and the library stays until the program ends. */
bool cb_library_find(const char *file, const char *name, void (**function)(void), cb_error *error);

/* ---- Foreign code that never returns ---- */

/* How long one call of a culler may take: $CULLBENCH_TIMEOUT if that is a number above 0, or 30. */
double cb_hang_seconds(void);
#define CB_HANG_ADVICE "; if it needs longer, set CULLBENCH_TIMEOUT to the seconds"

/* Once it is set, a watch that is neither set again nor cleared in that time ends the program as a
 * crash does, naming what cb_crash_blame named. For the main thread. */
void cb_watch_set(bool on);

#endif
