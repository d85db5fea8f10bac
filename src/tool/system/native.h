/* What the shared files of this folder and each system's own files need from each other. Nothing
 * outside the folder includes it. A function that fails sets errno. */
#ifndef CB_SYSTEM_NATIVE_H
#define CB_SYSTEM_NATIVE_H

#include <stdbool.h>
#include <stdio.h>

struct cb_listing;

/* ---- From each system: files and folders ---- */

/* Opens any kind of file to read, in binary. */
FILE *cb_native_open(const char *path);
/* Absolute and with "/" between parts, to free. It may still hold "." and "..". */
char *cb_native_absolute(const char *path);
/* Compares the first bytes of two names, ignoring ASCII case if the system always does. */
bool cb_native_same_name(const char *a, const char *b, size_t length);
/* Calls cb_listing_add for each entry. */
bool cb_native_list(const char *folder, struct cb_listing *listing);
bool cb_native_make_folder(const char *folder);
/* Removes a file, a link or an empty folder. errno is ENOTEMPTY for any other folder. */
bool cb_native_remove(const char *path);
/* Has a temporary folder removed if this process is interrupted. */
void cb_native_remove_at_end(const char *folder);

/* ---- From each system: outputs ---- */

/* The file that writing to `path` would reach, which need not exist, to free. */
char *cb_native_target(const char *path);
/* Whether two such names are one, even if there is no file yet. */
bool cb_native_same_target(const char *a, const char *b);
/* stdout or stderr if that is where the existing file `path` leads, and otherwise NULL. */
FILE *cb_native_standard_stream(const char *path);
bool cb_native_is_open(FILE *stream);
/* Whether an existing file may be written over. errno is EBUSY if another program prevents it. */
bool cb_native_can_replace(const char *path);
/* Makes a file that must not exist yet, with the permissions of `target` if that exists. */
FILE *cb_native_create_for(const char *path, const char *target);
/* A file with no name, to write and read back. */
FILE *cb_native_scratch(void);
/* Opens a device or a pipe. */
FILE *cb_native_append(const char *path);
/* Waits until what has been flushed is on the disk. */
bool cb_native_sync(FILE *stream);
bool cb_native_link(const char *existing, const char *name);
/* Replaces `to` in one step. */
bool cb_native_rename(const char *from, const char *to);
unsigned long cb_native_process_id(void);

/* From now on, an interruption such as Ctrl-C calls cb_outputs_abandon and ends the process. */
void cb_native_watch_interruptions(void);
/* Between these two it waits. They do not nest. */
void cb_native_hold_interruptions(void);
void cb_native_release_interruptions(void);

/* Writes to standard error without a lock or a buffer. Safe in a signal handler. */
void cb_native_say(const char *text);

/* ---- From the shared files ---- */

/* Copies the name, unless it is "." or "..". */
void cb_listing_add(struct cb_listing *listing, const char *name);

/* These three are for a dying process, and are safe in a signal handler. */

/* Removes the temporary files of all outputs. */
void cb_outputs_abandon(void);
/* Reports a crash and abandons the outputs. True if foreign code was to blame. */
bool cb_crash_report(const char *cause);
void cb_crash_report_hang(const char *cause);
/* The same for an exit. False, with nothing done, after cb_program_end. */
bool cb_crash_report_exit(void);

#endif
