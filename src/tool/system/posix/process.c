/* Each child joins a process group led by a watchdog: a shell that waits on a pipe from this
 * process, and kills the group when the pipe closes. Unlike Linux's parent-death signal, that works
 * on macOS, and reaches the children of a wrapper script. */
#include "tool/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS does not declare it */

enum { READ_END, WRITE_END };

struct cb_process {
    pid_t pid, watchdog; /* 0 if not started */
    int input[2], output[2], lifeline[2];
};

static bool make_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[READ_END], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[WRITE_END], F_SETFD, FD_CLOEXEC) == 0;
}

static void close_end(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

/* A `group` of 0 starts a new one. A negative `output` leaves the child none, nor standard error.
 */
static bool spawn(pid_t *pid, const char *const *arguments, const char *folder, pid_t group,
                  int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    errno = posix_spawn_file_actions_init(&actions);
    if (errno)
        return false;
    int failure = posix_spawnattr_init(&attributes);
    if (!failure) {
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        posix_spawnattr_setpgroup(&attributes, group);
        failure = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
        if (!failure)
            failure = output < 0
                          ? posix_spawn_file_actions_addclose(&actions, STDOUT_FILENO)
                          : posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
        if (!failure && output < 0)
            failure = posix_spawn_file_actions_addclose(&actions, STDERR_FILENO);
        if (!failure && folder)
            failure = posix_spawn_file_actions_addchdir_np(&actions, folder);
        if (!failure)
            failure = posix_spawnp(pid, arguments[0], &actions, &attributes,
                                   (char *const *)arguments, environ);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        *pid = 0;
    errno = failure;
    return !failure;
}

cb_process *cb_process_start(const char *const *arguments)
{
    return cb_process_start_in(NULL, arguments);
}

cb_process *cb_process_start_in(const char *folder, const char *const *arguments)
{
    static const char *const watchdog[] = {"/bin/sh", "-c", "read line; kill -s KILL 0", NULL};
    cb_process *self = cb_new_unset(sizeof *self);
    *self = (cb_process){.input = {-1, -1}, .output = {-1, -1}, .lifeline = {-1, -1}};
    signal(SIGPIPE, SIG_IGN);
    const bool ok = make_pipe(self->input) && make_pipe(self->output) &&
                    make_pipe(self->lifeline) &&
                    fcntl(self->input[WRITE_END], F_SETFL, O_NONBLOCK) == 0 &&
                    spawn(&self->watchdog, watchdog, NULL, 0, self->lifeline[READ_END], -1) &&
                    spawn(&self->pid, arguments, folder, self->watchdog, self->input[READ_END],
                          self->output[WRITE_END]);
    const int cause = errno;
    close_end(&self->input[READ_END]);
    close_end(&self->output[WRITE_END]);
    close_end(&self->lifeline[READ_END]);
    if (ok)
        return self;
    cb_process_stop(self);
    errno = cause;
    return NULL;
}

bool cb_process_write(cb_process *process, const void *data, size_t size)
{
    return cb_process_write_within(process, data, size, -1);
}

bool cb_process_write_within(cb_process *process, const void *data, size_t size, int32_t timeout_ms)
{
    struct pollfd room = {.fd = process->input[WRITE_END], .events = POLLOUT};
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(room.fd, (const char *)data + done, size - done);
        if (count < 0 && errno != EINTR && (errno != EAGAIN || poll(&room, 1, timeout_ms) == 0))
            return false;
        done += (size_t)CB_MAX(count, 0);
    }
    return true;
}

void cb_process_close_input(cb_process *process)
{
    close_end(&process->input[WRITE_END]);
}

cb_process_read_result cb_process_read(cb_process *process, void *buffer, size_t capacity,
                                       size_t *size, int32_t timeout_ms)
{
    for (;;) {
        struct pollfd wait = {.fd = process->output[READ_END], .events = POLLIN};
        const int ready = poll(&wait, 1, timeout_ms);
        if (ready == 0)
            return CB_PROCESS_TIMED_OUT;
        const ssize_t count = ready < 0 ? -1 : read(wait.fd, buffer, capacity);
        if (count > 0) {
            *size += (size_t)count;
            return CB_PROCESS_DATA;
        }
        if (count == 0 || errno != EINTR)
            return CB_PROCESS_CLOSED;
    }
}

bool cb_process_pin(cb_process *process, int32_t cpu)
{
#ifdef __linux__
    cpu_set_t set;
    CPU_ZERO(&set);
    if (cpu >= 0)
        CPU_SET(cpu, &set);
    else if (sched_getaffinity(0, sizeof set, &set) != 0)
        return false;
    return sched_setaffinity(process->pid, sizeof set, &set) == 0;
#else
    (void)process;
    (void)cpu;
    return false;
#endif
}

/* Returns the status as waitpid gives it. */
static int reap(pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static cb_process_end describe_end(int status)
{
    cb_process_end end = {.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1};
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL)
        snprintf(end.crash, sizeof end.crash, "%s", strsignal(WTERMSIG(status)));
    return end;
}

cb_process_end cb_process_stop(cb_process *process)
{
    cb_process_end end = {.exit_code = -1};
    if (!process)
        return end;
    if (process->watchdog) {
        kill(-process->watchdog, SIGKILL);
        reap(process->watchdog);
    }
    if (process->pid) {
        kill(process->pid, SIGKILL); /* in case it has left the group */
        end = describe_end(reap(process->pid));
    }
    close_end(&process->input[WRITE_END]);
    close_end(&process->output[READ_END]);
    close_end(&process->lifeline[WRITE_END]);
    free(process);
    return end;
}

bool cb_process_run(const char *const *arguments, cb_process_end *end)
{
    fflush(NULL);
    pid_t pid;
    errno = posix_spawnp(&pid, arguments[0], NULL, NULL, (char *const *)arguments, environ);
    if (errno)
        return false;
    *end = describe_end(reap(pid));
    return true;
}

/* A signal handler cannot walk a folder, so a watchdog does it. Its pipe stays open to the end. */
void cb_native_remove_at_end(const char *folder)
{
    const char *const watchdog[] = {"/bin/sh", "-c", "read line; rm -rf -- \"$0\"", folder, NULL};
    int lifeline[2] = {-1, -1};
    pid_t pid;
    if (!make_pipe(lifeline) || !spawn(&pid, watchdog, NULL, 0, lifeline[READ_END], -1))
        close_end(&lifeline[WRITE_END]);
    close_end(&lifeline[READ_END]);
}
