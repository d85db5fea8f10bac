#include "tool/replay/command/child.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/memory.h"
#include "tool/system/process.h"
#include "tool/system/program.h"

#define READ_BYTES 65536
#define GRACE_MS 2000 /* in which a runtime removes its own temporary files */

struct cb_child {
    cb_process *process; /* NULL once it has ended */
    uint8_t *received;
    size_t size, capacity;
};

cb_child *cb_child_start(const char *program, const char *folder, cb_error *error)
{
    /* It works in its own folder. Were that ours, a script's relative class path would give both
     * sides of --against this checkout's classes. */
    char *file = cb_path_absolute(program), *scratch = cb_path_absolute(folder);
    char *home = file ? cb_path_folder(file) : NULL;
    cb_child *child = cb_new(1, sizeof *child);
    if (home && scratch)
        child->process = cb_process_start_in(home, (const char *[]){file, scratch, NULL});
    const int cause = errno;
    free(file);
    free(scratch);
    free(home);
    if (child->process)
        return child;
    free(child);
    const bool exists = cb_path_is_file(program);
    cb_error_set(error, CB_ERR_IO, "it cannot be started: %s%s", strerror(cause),
                 !exists && strchr(program, ' ') ? "; put a command with arguments in a script"
                 : exists && cause == EACCES     ? "; make it executable"
                 : exists ? "; a script must start with #! and its interpreter"
                          : "");
    return NULL;
}

static int32_t ms_until(uint64_t deadline_ns)
{
    const uint64_t now_ns = cb_now_ns();
    return now_ns < deadline_ns ? (int32_t)((deadline_ns - now_ns) / 1000000) + 1 : 0;
}

static cb_process_end end_process(cb_child *child, int32_t grace_ms)
{
    const uint64_t deadline_ns = cb_now_ns() + (uint64_t)grace_ms * 1000000;
    if (child->process) {
        cb_process_close_input(child->process);
        char ignored[4096];
        size_t size = 0;
        while (cb_now_ns() < deadline_ns &&
               cb_process_read(child->process, ignored, sizeof ignored, &size,
                               ms_until(deadline_ns)) == CB_PROCESS_DATA)
            continue;
    }
    const cb_process_end end = cb_process_stop(child->process);
    child->process = NULL;
    return end;
}

void cb_child_stop(cb_child *child)
{
    if (!child)
        return;
    end_process(child, GRACE_MS);
    free(child->received);
    free(child);
}

static bool fail_ended(cb_child *child, cb_error *error)
{
    const cb_process_end end = end_process(child, 0);
    if (end.crash[0])
        return cb_fail(error, CB_ERR_INPUT, "it crashed: %s", end.crash);
    if (end.exit_code < 0)
        return cb_fail(error, CB_ERR_INPUT, "it was killed, or closed its standard output");
    return cb_fail(error, CB_ERR_INPUT, "it ended with exit code %d", end.exit_code);
}

/* Quotes the first line of the stray output that has anything in it. */
static bool fail_stray(cb_reader stray, cb_error *error)
{
    char line[81];
    size_t length = 0;
    for (uint8_t byte; length + 1 < sizeof line && cb_read_u8(&stray, &byte);) {
        const bool ends_line = byte == '\n' || byte == '\r';
        if (ends_line && length > 0)
            break;
        if (!ends_line && (length > 0 || (byte != '#' && byte != ' ')))
            line[length++] = byte >= ' ' && byte <= '~' ? (char)byte : '?';
    }
    return cb_fail(error, CB_ERR_INPUT,
                   "it wrote \"%.*s\" to standard output, which is for replies alone; print to "
                   "standard error",
                   (int)length, line);
}

static bool receive(cb_child *child, uint64_t deadline_ns, double seconds, cb_reader *reply,
                    cb_error *error)
{
    for (child->size = 0;;) {
        CB_GROW(child->received, child->capacity, child->size + READ_BYTES);
        const cb_process_read_result read =
            cb_process_read(child->process, child->received + child->size, READ_BYTES, &child->size,
                            ms_until(deadline_ns));
        if (read == CB_PROCESS_CLOSED)
            return fail_ended(child, error);
        if (read == CB_PROCESS_TIMED_OUT) {
            end_process(child, 0);
            return cb_fail(error, CB_ERR_INPUT,
                           "it gave no reply in %g seconds, and was stopped" CB_HANG_ADVICE,
                           seconds);
        }
        switch (cb_reply_find(child->received, child->size, reply)) {
        case CB_REPLY_PARTIAL:
            break;
        case CB_REPLY_DONE:
            return true;
        case CB_REPLY_FAILED:
            return cb_fail(error, CB_ERR_INPUT, "%.*s", (int)CB_MIN(reply->size, 1000),
                           (const char *)reply->data);
        case CB_REPLY_STRAY:
            return fail_stray(*reply, error);
        }
    }
}

bool cb_child_ask(cb_child *child, const cb_request *request, double seconds, cb_reader *reply,
                  cb_error *error)
{
    const uint64_t deadline_ns = cb_now_ns() + (uint64_t)(seconds * 1e9);
    /* If it does not take the request, what it wrote or failed to write tells why. */
    (void)cb_process_write_within(child->process, request->data, request->size,
                                  ms_until(deadline_ns));
    return receive(child, deadline_ns, seconds, reply, error);
}
