/* Reading whole files, and writing files so that a failure loses nothing. Every message from here
 * starts with the file's name. The list of inputs and the signal handlers belong to the process,
 * so this is for the program's main thread and not for the library. */
#ifndef CB_SYSTEM_FILE_H
#define CB_SYSTEM_FILE_H

#include <stdio.h>

#include "cullbench.h"

/* ---- Inputs ---- */

/* All zeroes is empty. */
typedef struct cb_bytes {
    uint8_t *data;
    size_t size, capacity;
} cb_bytes;

void cb_bytes_free(cb_bytes *bytes);

/* Reads a file or a pipe to its end and protects it. A zero byte follows the data, outside `size`.
 * On failure *bytes is empty. A Git LFS pointer, or another stand-in for the file, is refused. */
bool cb_file_read(const char *path, size_t max_size, cb_bytes *bytes, cb_error *error);
/* Refuses such a stand-in, and nothing else. For inputs that are read some other way. */
bool cb_file_check(const char *path, cb_error *error);

/* No output may replace a protected file, under whatever name. For inputs read some other way. A
 * file that does not exist is ignored. */
void cb_file_protect(const char *path);
/* For a command whose job is to update the file that it read. */
void cb_file_unprotect(const char *path);
bool cb_file_is_protected(const char *path);

/* A whole ordinary file as read-only memory, for a large one of which little is wanted. NULL for an
 * empty file or any other kind: a pipe is never opened, as that would use it up. */
const uint8_t *cb_file_map(const char *path, size_t *size);
void cb_file_unmap(const uint8_t *data, size_t size);

/* ---- Files by name. Links are followed, and a failure sets errno. ---- */

typedef enum cb_file_kind { CB_FILE_ORDINARY, CB_FILE_FOLDER, CB_FILE_OTHER } cb_file_kind;

typedef struct cb_file_id {
    uint64_t device, number;
} cb_file_id;

typedef struct cb_file_status {
    cb_file_kind kind;
    cb_file_id id;
    uint64_t size;
    int64_t modified_s, modified_ns; /* both since 1970 */
} cb_file_status;

bool cb_file_stat(const char *path, cb_file_status *status);
bool cb_path_exists(const char *path);
bool cb_path_is_folder(const char *path);
bool cb_path_is_file(const char *path);
/* Whether it is a pipe, a device, or a name for an open stream such as /dev/stdout. */
bool cb_path_is_stream(const char *path);
/* Whether both exist and are one file or folder. */
bool cb_file_same(const char *a, const char *b);

/* Opens an ordinary file to read, in binary. NULL for any other kind, and it never waits. */
FILE *cb_file_open(const char *path);
/* From the start, however far. */
bool cb_file_seek(FILE *file, uint64_t offset);
/* Makes a file that must not exist yet, for this user alone. Results use cb_output_open. */
FILE *cb_file_create(const char *path);
bool cb_file_remove(const char *path);

/* ---- Outputs ----
 *
 * A command's outputs appear together or not at all. Open them after reading the inputs and before
 * the long work, so that a bad name fails early. Nothing reaches a target before the commit, which
 * also notices every failed write. The program discards as it ends what was not committed, and a
 * signal that ends it removes the temporary files. For the main thread. */

/* A NULL path is an output that was not asked for, and gives a NULL stream. "-" is standard output.
 * Devices and pipes are written in place and never replaced, and links are followed. Do not close
 * the stream. A protected file, or a target named twice, is CB_ERR_USAGE. */
bool cb_output_open(const char *path, FILE **stream, cb_error *error);
/* Optional, for very many files: ends the writing of one and frees its descriptor. */
bool cb_output_finish(FILE *stream, cb_error *error);
/* Whether one of them is standard output, which should then carry nothing else. */
bool cb_outputs_have_stdout(void);
/* Closes them all, whether or not it succeeds. Fails first if standard output cannot be written. */
bool cb_outputs_commit(cb_error *error);
/* Closes them all, and leaves the targets as they were. */
void cb_outputs_discard(void);

/* Whether everything printed to stdout so far has arrived. */
bool cb_stdout_flush(cb_error *error);

#endif
