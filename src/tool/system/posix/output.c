/* What ../output.c needs to replace files safely on Linux and macOS. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "tool/system/file_name.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"

enum { MAX_LINKS = 40 };

/* ---- Signals ---- */

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGALRM};

/* A signal can go to any thread, so masks cannot keep one out while names change on disk. Instead
 * the handler leaves its number here, to be acted on at the release. */
enum { IDLE = 0, HELD = -1, DYING = -2 };
static atomic_int signal_state;

static void die_by(int number)
{
    cb_outputs_abandon();
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number)
{
    int state = signal_state;
    while (state == IDLE || state == HELD) {
        if (atomic_compare_exchange_strong(&signal_state, &state, state == IDLE ? DYING : number)) {
            if (state == IDLE)
                die_by(number);
            return;
        }
    }
}

void cb_native_hold_interruptions(void)
{
    int idle = IDLE;
    while (!atomic_compare_exchange_strong(&signal_state, &idle, HELD)) {
        pause(); /* another thread is ending the process */
        idle = IDLE;
    }
}

void cb_native_release_interruptions(void)
{
    int state = HELD;
    if (!atomic_compare_exchange_strong(&signal_state, &state, IDLE))
        die_by(state);
}

void cb_native_watch_interruptions(void)
{
    /* These two become failed writes, which get a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < CB_COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        /* One that is ignored, as under nohup, stays ignored. */
        if (sigaction(fatal_signals[i], NULL, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action = (struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART};
        sigemptyset(&action.sa_mask);
        sigaction(fatal_signals[i], &action, NULL);
    }
}

/* ---- Files ---- */

char *cb_native_target(const char *path)
{
    char *current = cb_new_copy(path);
    char text[PATH_MAX];
    ssize_t length;
    for (int links = 0; current && (length = readlink(current, text, sizeof text - 1)) > 0;) {
        text[length] = '\0';
        errno = ELOOP;
        char *next = ++links < MAX_LINKS ? cb_path_beside(current, text) : NULL;
        free(current);
        current = next;
    }
    char *folder = current ? cb_path_beside(current, ".") : NULL;
    char *target =
        folder && realpath(folder, text) ? cb_path_join(text, cb_path_name(current)) : NULL;
    free(folder);
    free(current);
    return target;
}

bool cb_native_same_target(const char *a, const char *b)
{
#ifdef __APPLE__
    char *folder = cb_path_folder(a);
    const bool ignores_case = pathconf(folder, _PC_CASE_SENSITIVE) == 0;
    free(folder);
    if (ignores_case)
        return strcasecmp(a, b) == 0;
#endif
    return strcmp(a, b) == 0;
}

static bool leads_to(const char *path, FILE *stream)
{
    struct stat named;
    struct stat opened;
    return stat(path, &named) == 0 && fstat(fileno(stream), &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

FILE *cb_native_standard_stream(const char *path)
{
    if (strcmp(path, "/dev/null") == 0)
        return NULL;
    return leads_to(path, stdout) ? stdout : leads_to(path, stderr) ? stderr : NULL;
}

bool cb_native_is_open(FILE *stream)
{
    return fcntl(fileno(stream), F_GETFD) >= 0;
}

bool cb_native_can_replace(const char *path)
{
    return access(path, W_OK) == 0;
}

static FILE *open_to_write(const char *path, int flags)
{
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

FILE *cb_native_create_for(const char *path, const char *target)
{
    FILE *stream = open_to_write(path, O_CREAT | O_EXCL);
    struct stat old;
    if (stream && stat(target, &old) == 0)
        fchmod(fileno(stream), old.st_mode & 0777);
    return stream;
}

FILE *cb_native_scratch(void)
{
    return tmpfile();
}

FILE *cb_native_append(const char *path)
{
    return open_to_write(path, O_APPEND);
}

bool cb_native_sync(FILE *stream)
{
    return fsync(fileno(stream)) == 0 || errno == EINVAL || errno == ENOTSUP;
}

bool cb_native_link(const char *existing, const char *name)
{
    return link(existing, name) == 0;
}

bool cb_native_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

unsigned long cb_native_process_id(void)
{
    return (unsigned long)getpid();
}
