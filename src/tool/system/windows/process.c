/* Each child runs in a job, which Windows kills when its last handle closes. */
#include "tool/system/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tool/system/memory.h"
#include "tool/system/windows/win32.h"

/* The exit code that marks a process as killed from here. */
#define KILLED 0x2cb0dead
/* A write to this kind of pipe has no time limit, so the pipe is made to hold all of it. */
#define INPUT_BYTES (4 << 20)

struct cb_process {
    PROCESS_INFORMATION child;
    HANDLE job, input, output, read_done; /* each NULL until it is made */
};

static void close_handle(HANDLE handle)
{
    if (handle && handle != INVALID_HANDLE_VALUE)
        CloseHandle(handle);
}

/* Quotes a word as the C runtime expects: backslashes are doubled only before a quotation mark. */
static char *append_argument(char *end, const char *word)
{
    *end++ = '"';
    for (size_t backslashes = 0;; word++) {
        if (*word == '"' || !*word)
            for (backslashes += *word == '"'; backslashes > 0; backslashes--)
                *end++ = '\\';
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        *end++ = *word;
    }
    *end++ = '"';
    return end;
}

static wchar_t *command_line(const char *const *arguments)
{
    size_t size = 2 * strlen(arguments[0]) + 3;
    for (size_t i = 1; arguments[i]; i++)
        size += 2 * strlen(arguments[i]) + 3;
    char *text = cb_new(size, 1);
    char *end = append_argument(text, arguments[0]);
    for (char *at = text; (at = strchr(at, '/'));)
        *at = '\\';
    for (size_t i = 1; arguments[i]; i++) {
        *end++ = ' ';
        end = append_argument(end, arguments[i]);
    }
    wchar_t *line = cb_win32_wide(text);
    free(text);
    return line;
}

/* NULL if there is no such handle. */
static HANDLE inheritable(HANDLE handle)
{
    HANDLE copy = NULL;
    if (handle != INVALID_HANDLE_VALUE)
        DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                        DUPLICATE_SAME_ACCESS);
    return copy;
}

static bool spawn(PROCESS_INFORMATION *child, const char *const *arguments, const char *folder,
                  HANDLE input, HANDLE output, DWORD flags)
{
    wchar_t *line = command_line(arguments);
    wchar_t *wide_folder = folder ? cb_win32_wide(folder) : NULL;
    STARTUPINFOW start = {
        .cb = sizeof start,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = inheritable(input),
        .hStdOutput = inheritable(output),
        .hStdError = inheritable(cb_win32_handle(stderr)),
    };
    const bool ok =
        line && (wide_folder || !folder) &&
        (CreateProcessW(NULL, line, NULL, NULL, TRUE, flags, NULL, wide_folder, &start, child) ||
         cb_win32_fail());
    close_handle(start.hStdInput);
    close_handle(start.hStdOutput);
    close_handle(start.hStdError);
    free(wide_folder);
    free(line);
    return ok;
}

/* Only a named pipe can be read with a time-out. */
static bool make_output(cb_process *self, HANDLE *far_end)
{
    enum { BUFFER_BYTES = 1 << 16 };
    static unsigned serial;
    char name[64];
    snprintf(name, sizeof name, "\\\\.\\pipe\\cullbench-%lu-%u", GetCurrentProcessId(), serial++);
    self->output = CreateNamedPipeA(
        name, PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, BUFFER_BYTES, BUFFER_BYTES, 0, NULL);
    if (self->output == INVALID_HANDLE_VALUE)
        return false;
    *far_end =
        CreateFileA(name, GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, NULL, OPEN_EXISTING, 0, NULL);
    if (*far_end == INVALID_HANDLE_VALUE)
        return false;
    self->read_done = CreateEventW(NULL, TRUE, FALSE, NULL);
    return self->read_done != NULL;
}

static bool make_job(cb_process *self)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    };
    self->job = CreateJobObjectW(NULL, NULL);
    return self->job && SetInformationJobObject(self->job, JobObjectExtendedLimitInformation,
                                                &limits, sizeof limits);
}

cb_process *cb_process_start(const char *const *arguments)
{
    return cb_process_start_in(NULL, arguments);
}

cb_process *cb_process_start_in(const char *folder, const char *const *arguments)
{
    cb_process *self = cb_new(1, sizeof *self);
    HANDLE its_input = NULL;
    HANDLE its_output = NULL;
    bool ok = (make_job(self) && CreatePipe(&its_input, &self->input, NULL, INPUT_BYTES) &&
               make_output(self, &its_output)) ||
              cb_win32_fail();
    /* It is suspended until it is in the job, so that nothing it starts is left out. Its own group
     * keeps Ctrl-C from it, which would otherwise be reported as a failure of the child. */
    ok = ok && spawn(&self->child, arguments, folder, its_input, its_output,
                     CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP);
    ok = ok && ((AssignProcessToJobObject(self->job, self->child.hProcess) &&
                 ResumeThread(self->child.hThread) != (DWORD)-1) ||
                cb_win32_fail());
    const int cause = errno;
    close_handle(its_input);
    close_handle(its_output);
    if (ok)
        return self;
    cb_process_stop(self);
    errno = cause;
    return NULL;
}

bool cb_process_write(cb_process *process, const void *data, size_t size)
{
    DWORD written = 0;
    return WriteFile(process->input, data, (DWORD)size, &written, NULL) && written == size;
}

bool cb_process_write_within(cb_process *process, const void *data, size_t size, int32_t timeout_ms)
{
    (void)timeout_ms;
    return cb_process_write(process, data, size);
}

void cb_process_close_input(cb_process *process)
{
    close_handle(process->input);
    process->input = NULL;
}

cb_process_read_result cb_process_read(cb_process *process, void *buffer, size_t capacity,
                                       size_t *size, int32_t timeout_ms)
{
    DWORD count = 0;
    while (count == 0) { /* a write of nothing arrives as a read of nothing */
        OVERLAPPED read = {.hEvent = process->read_done};
        if (!ReadFile(process->output, buffer, (DWORD)capacity, NULL, &read) &&
            GetLastError() != ERROR_IO_PENDING)
            return CB_PROCESS_CLOSED;
        if (WaitForSingleObject(read.hEvent, (DWORD)timeout_ms) == WAIT_TIMEOUT)
            CancelIo(process->output);
        if (!GetOverlappedResult(process->output, &read, &count, TRUE))
            return GetLastError() == ERROR_OPERATION_ABORTED ? CB_PROCESS_TIMED_OUT
                                                             : CB_PROCESS_CLOSED;
    }
    *size += count;
    return CB_PROCESS_DATA;
}

bool cb_process_pin(cb_process *process, int32_t cpu)
{
    DWORD_PTR mask = 0;
    DWORD_PTR all;
    if (cpu < 0)
        GetProcessAffinityMask(GetCurrentProcess(), &mask, &all);
    else if (cpu < MAXIMUM_PROC_PER_GROUP)
        mask = (DWORD_PTR)1 << cpu;
    return mask && SetThreadAffinityMask(process->child.hThread, mask);
}

/* Waits for the child to end, and closes its handles. */
static cb_process_end reap(const PROCESS_INFORMATION *child)
{
    DWORD code = KILLED;
    WaitForSingleObject(child->hProcess, INFINITE);
    GetExitCodeProcess(child->hProcess, &code);
    CloseHandle(child->hProcess);
    CloseHandle(child->hThread);
    const char *crash = cb_win32_crash_cause(code);
    cb_process_end end = {.exit_code = crash || code == KILLED ? -1 : (int)code};
    if (crash)
        snprintf(end.crash, sizeof end.crash, "%s", crash);
    return end;
}

cb_process_end cb_process_stop(cb_process *process)
{
    cb_process_end end = {.exit_code = -1};
    if (!process)
        return end;
    if (process->child.hProcess) {
        TerminateProcess(process->child.hProcess, KILLED);
        end = reap(&process->child);
    }
    close_handle(process->job);
    close_handle(process->input);
    close_handle(process->output);
    close_handle(process->read_done);
    free(process);
    return end;
}

bool cb_process_run(const char *const *arguments, cb_process_end *end)
{
    fflush(NULL);
    PROCESS_INFORMATION child;
    if (!spawn(&child, arguments, NULL, cb_win32_handle(stdin), cb_win32_handle(stdout), 0))
        return false;
    *end = reap(&child);
    /* Where Python is not installed, Windows has a program of that name which only says so. */
    enum { NO_SUCH_COMMAND = 9009 };
    errno = ENOENT;
    return end->exit_code != NO_SUCH_COMMAND;
}
