/* The outputs of file.h. A file is written under a hidden name beside its target and renamed. What
 * is bound for a device or a pipe waits in an unnamed file, so that a failed run sends none of it.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"

enum { NAME_TRIES = 100 };

typedef struct cb_output {
    struct cb_output *_Atomic next;
    char *name; /* for messages */
    FILE *stream;
    bool in_place;
    FILE *standard;          /* stdout or stderr, if that is the target */
    char *target;            /* with links followed */
    char *_Atomic temporary; /* NULL when there is none on disk */
    char *backup;            /* a second link to the old target, during a commit */
    bool created;            /* the commit has put a file where there was none */
} cb_output;

/* A signal handler walks this list, so interruptions are held while anything leaves it. */
static cb_output *_Atomic outputs;

void cb_outputs_abandon(void)
{
    for (const cb_output *output = outputs; output; output = output->next)
        if (output->temporary)
            cb_file_remove(output->temporary);
}

bool cb_outputs_have_stdout(void)
{
    bool have = false;
    for (const cb_output *output = outputs; output; output = output->next)
        have |= output->standard == stdout;
    return have;
}

/* ---- Opening ---- */

static bool fail_write(const char *name, cb_error *error)
{
    const char *cause = errno == EBUSY ? "another program has it open"
                        : errno        ? strerror(errno)
                                       : "a write failed";
    return cb_fail(error, CB_ERR_IO, "%s: cannot write: %s", name, cause);
}

static bool check_not_input(const char *path, const char *name, cb_error *error)
{
    if (cb_file_is_protected(path))
        return cb_fail(error, CB_ERR_USAGE, "%s: is an input, and will not be written over", name);
    return true;
}

static char *hidden_name_beside(const char *target)
{
    static unsigned serial;
    char name[64];
    snprintf(name, sizeof name, ".cullbench-%lu-%u.tmp", cb_native_process_id(), serial++);
    return cb_path_beside(target, name);
}

static bool open_beside(cb_output *output, cb_error *error)
{
    cb_native_hold_interruptions();
    for (int i = 0; i < NAME_TRIES; i++) {
        char *name = hidden_name_beside(output->target);
        output->stream = cb_native_create_for(name, output->target);
        if (output->stream) {
            output->temporary = name;
            break;
        }
        free(name);
        if (errno != EEXIST)
            break;
    }
    const bool ok = output->stream || fail_write(output->name, error);
    cb_native_release_interruptions();
    return ok;
}

/* Decides how the output is written, and to where. */
static bool locate(cb_output *output, const char *path, cb_error *error)
{
    cb_file_status old;
    if (strcmp(path, "-") == 0) {
        output->standard = stdout;
        output->in_place = true;
    } else if (cb_file_stat(path, &old)) {
        if (old.kind == CB_FILE_FOLDER)
            return cb_fail(error, CB_ERR_IO, "%s: cannot write: it is a folder", path);
        if (!check_not_input(path, path, error))
            return false;
        output->standard = cb_native_standard_stream(path);
        output->in_place = output->standard || cb_path_is_stream(path);
        if (!output->standard && !cb_native_can_replace(path))
            return fail_write(path, error);
    } else if (errno != ENOENT) {
        return fail_write(path, error);
    }
    output->target = output->in_place ? cb_new_copy(path) : cb_native_target(path);
    return output->target ? true : fail_write(path, error);
}

static bool check_unique(const cb_output *output, cb_error *error)
{
    for (const cb_output *other = outputs; other != output; other = other->next) {
        const bool same = output->in_place ? output->standard == stdout && other->standard == stdout
                                           : cb_native_same_target(output->target, other->target);
        if (same)
            return cb_fail(error, CB_ERR_USAGE, "%s: two outputs cannot both go there",
                           output->name);
    }
    return true;
}

static bool open_output(cb_output *output, const char *path, cb_error *error)
{
    const bool dash = strcmp(path, "-") == 0;
    output->name = cb_new_copy(dash ? "standard output" : path);
    if (!locate(output, path, error) || !check_unique(output, error))
        return false;
    if (!output->in_place)
        return open_beside(output, error);
    /* A closed standard output would lend its number to the next file opened. */
    if (output->standard && !cb_native_is_open(output->standard))
        return fail_write(output->name, error);
    output->stream = cb_native_scratch();
    return output->stream ? true : fail_write("a temporary file", error);
}

/* Takes it out of the list. */
static void destroy(cb_output *_Atomic *link)
{
    cb_output *output = *link;
    if (output->stream)
        fclose(output->stream);
    cb_native_hold_interruptions();
    if (output->temporary)
        cb_file_remove(output->temporary);
    *link = output->next;
    cb_native_release_interruptions();
    free(output->temporary);
    free(output->name);
    free(output->target);
    free(output);
}

bool cb_output_open(const char *path, FILE **stream, cb_error *error)
{
    *stream = NULL;
    if (!path)
        return true;
    if (!path[0])
        return cb_fail(error, CB_ERR_USAGE, "an output's file name is empty");
    cb_native_watch_interruptions();
    cb_output *_Atomic *last = &outputs;
    while (*last)
        last = &(*last)->next;
    *last = cb_new(1, sizeof(cb_output));
    if (open_output(*last, path, error))
        *stream = (*last)->stream;
    else
        destroy(last);
    return *stream != NULL;
}

/* ---- Committing ---- */

static bool flush(FILE *stream)
{
    /* A stream forgets why a write failed, so one more byte is sent to find out. */
    errno = 0;
    if (ferror(stream) && stream != stdout)
        fputc('\n', stream);
    return fflush(stream) == 0 && !ferror(stream);
}

static bool finish(cb_output *output, cb_error *error)
{
    if (!output->stream)
        return true;
    if (!flush(output->stream))
        return fail_write(output->name, error);
    if (output->in_place)
        return true;
    if (!cb_native_sync(output->stream))
        return fail_write(output->name, error);
    FILE *stream = output->stream;
    output->stream = NULL;
    return fclose(stream) == 0 ? true : fail_write(output->name, error);
}

bool cb_output_finish(FILE *stream, cb_error *error)
{
    for (cb_output *output = outputs; output; output = output->next)
        if (output->stream == stream)
            return finish(output, error);
    return true;
}

static bool copy_to(FILE *to, FILE *from)
{
    char buffer[1 << 16];
    if (fseek(from, 0, SEEK_SET) != 0)
        return false;
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, from)) > 0;)
        if (fwrite(buffer, 1, size, to) != size)
            return false;
    return !ferror(from) && fflush(to) == 0;
}

static bool send_in_place(const cb_output *output, cb_error *error)
{
    FILE *to = output->standard ? output->standard : cb_native_append(output->target);
    const bool ok = (to && copy_to(to, output->stream)) || fail_write(output->name, error);
    if (output->standard)
        clearerr(to); /* any failure has its message now */
    else if (to)
        fclose(to);
    return ok;
}

static bool replace_target(cb_output *output, cb_error *error)
{
    const bool existed = cb_path_exists(output->target);
    /* Where the file system has no links, this one rename cannot be taken back. */
    char *backup = existed && output->next ? hidden_name_beside(output->target) : NULL;
    if (backup && cb_native_link(output->target, backup))
        output->backup = backup;
    else
        free(backup);
    if (!cb_native_rename(output->temporary, output->target))
        return fail_write(output->name, error);
    output->created = !existed;
    free(atomic_exchange(&output->temporary, NULL));
    return true;
}

static bool replace_targets(cb_error *error)
{
    bool ok = true;
    cb_native_hold_interruptions();
    for (cb_output *output = outputs; ok && output; output = output->next)
        ok = output->in_place || replace_target(output, error);
    for (cb_output *output = outputs; output; output = output->next) {
        if (!ok && output->created)
            cb_file_remove(output->target);
        if (!output->backup)
            continue;
        /* An output that still has its temporary file has replaced nothing. */
        if (ok || output->temporary)
            cb_file_remove(output->backup);
        else
            cb_native_rename(output->backup, output->target);
        free(output->backup);
    }
    cb_native_release_interruptions();
    return ok;
}

bool cb_outputs_commit(cb_error *error)
{
    bool ok = cb_stdout_flush(error);
    /* An input may have been read since the output was opened. */
    for (cb_output *output = outputs; ok && output; output = output->next)
        ok = finish(output, error) &&
             (output->in_place || check_not_input(output->target, output->name, error));
    /* What cannot be taken back goes first, so that its failure leaves the files as they were. */
    for (cb_output *output = outputs; ok && output; output = output->next)
        ok = !output->in_place || send_in_place(output, error);
    ok = ok && replace_targets(error);
    cb_outputs_discard();
    return ok;
}

void cb_outputs_discard(void)
{
    while (outputs)
        destroy(&outputs);
}

bool cb_stdout_flush(cb_error *error)
{
    return flush(stdout) ? true : fail_write("standard output", error);
}
