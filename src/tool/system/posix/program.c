#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif
#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "base/array.h"
#include "tool/system/native.h"

/* ---- Crashes ---- */

static struct {
    int number;
    const char *cause;
    struct sigaction previous;
} crashes[] = {
    {.number = SIGSEGV, .cause = "Segmentation fault"},
    {.number = SIGBUS, .cause = "Bus error"},
    {.number = SIGILL, .cause = "Illegal instruction"},
    {.number = SIGFPE, .cause = "Floating point exception"},
    {.number = SIGTRAP, .cause = "Trap"},
    {.number = SIGABRT, .cause = "Aborted"},
};

void cb_native_say(const char *text)
{
    const ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

static void on_exit_call(void)
{
    if (cb_crash_report_exit())
        _exit(EXIT_FAILURE);
}

#ifdef __linux__
static pid_t own_pid; /* 0 until cb_program_start */

/* These two run no handlers, so the program defines them, and plug-ins bind to its versions. */
/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-*) */
__attribute__((visibility("default"))) void _exit(int code)
{
    if (getpid() == own_pid && cb_crash_report_exit())
        code = EXIT_FAILURE;
    for (;;)
        syscall(SYS_exit_group, code);
}

__attribute__((visibility("default"))) void _Exit(int code)
{
    _exit(code);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-*) */
#endif

static void on_crash(int number)
{
    size_t i = 0;
    while (crashes[i].number != number)
        i++;
    if (cb_crash_report(crashes[i].cause))
        _exit(EXIT_FAILURE);
    /* The signal arrives when this returns, and goes to a sanitizer's handler if there was one. */
    sigaction(number, &crashes[i].previous, NULL);
    raise(number);
}

static void watch_crashes(void)
{
    /* A stack of its own lets the handler run after the main thread's has overflowed. */
    static char spare[1 << 17];
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < CB_COUNT_OF(crashes); i++)
        sigaction(crashes[i].number, &action, &crashes[i].previous);
}

/* ---- Starting ---- */

static const char *started_as = "cullbench";

/* With a standard stream closed, the next file opened would take its number and receive what was
 * meant for it. A descriptor opened for reading holds the place, and writing to it still fails. */
static void hold_standard_descriptors(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Windows replaces the arguments */
void cb_program_start(int *argc, char ***argv)
{
    if (*argc > 0)
        started_as = (*argv)[0];
    hold_standard_descriptors();
    /* As errors rather than signals, these let a command remove its unfinished files. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    watch_crashes();
    atexit(on_exit_call);
#ifdef __linux__
    own_pid = getpid();
    at_quick_exit(on_exit_call);
#endif
}

#ifdef __linux__
void cb_program_follow_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}
#else
/* Every build for such a system starts its children under a watchdog; see process.c. */
void cb_program_follow_parent(void)
{
}
#endif

const char *cb_program_file(void)
{
    static char real[PATH_MAX];
#ifdef __APPLE__
    char link[PATH_MAX] = "";
    (void)_NSGetExecutablePath(link, &(uint32_t){sizeof link});
#else
    const char *link = "/proc/self/exe";
#endif
    return realpath(link, real) ? real : started_as;
}

static void add_library(cb_listing *libraries, const char *name)
{
    static const char *const systems[] = {"/usr/lib", "/lib/", "/lib64/", "/System/",
                                          "/nix/store/"};
    char real[PATH_MAX];
    bool wanted = realpath(name, real) != NULL;
    for (size_t i = 0; wanted && i < CB_COUNT_OF(systems); i++)
        wanted = strncmp(real, systems[i], strlen(systems[i])) != 0;
    if (wanted)
        cb_listing_add(libraries, name);
}

#ifdef __APPLE__
void cb_program_list_libraries(cb_listing *libraries)
{
    *libraries = (cb_listing){0};
    for (uint32_t i = 0; i < _dyld_image_count(); i++)
        add_library(libraries, _dyld_get_image_name(i));
}
#else
static int on_library(struct dl_phdr_info *library, size_t size, void *libraries)
{
    (void)size;
    add_library(libraries, library->dlpi_name);
    return 0;
}

void cb_program_list_libraries(cb_listing *libraries)
{
    *libraries = (cb_listing){0};
    dl_iterate_phdr(on_library, libraries);
}
#endif

/* ---- Streams ---- */

FILE *cb_stdout_take(void)
{
    fflush(stdout);
    const int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (stream)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    else if (descriptor >= 0)
        close(descriptor);
    return stream;
}

bool cb_stream_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool cb_stream_takes_escapes(FILE *stream)
{
    const char *terminal = getenv("TERM");
    return cb_stream_is_terminal(stream) && !(terminal && strcmp(terminal, "dumb") == 0);
}

int cb_terminal_width(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

char *cb_shell_quote(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:,=+@%";
    if (*word && word[strspn(word, plain)] == '\0')
        return cb_new_copy(word);
    char *text = cb_new_unset(4 * strlen(word) + sizeof "''");
    char *end = stpcpy(text, "'");
    for (; *word; word++)
        end = stpcpy(end, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
    stpcpy(end, "'");
    return text;
}

/* ---- Plug-ins ---- */

bool cb_library_find(const char *file, const char *name, void (**function)(void), cb_error *error)
{
    /* Given a bare name, dlopen would search the system's folders and not this one. */
    char path[4096];
    if (snprintf(path, sizeof path, "%s%s", strchr(file, '/') ? "" : "./", file) >=
        (int)sizeof path)
        return cb_fail(error, CB_ERR_LIMIT, "the plug-in's file name is too long");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return cb_fail(error, CB_ERR_IO, "cannot load %s: %s", file, dlerror());
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol || cb_fail(error, CB_ERR_INPUT, "%s: it does not define %s", file, name);
}
