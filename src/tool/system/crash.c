/* What the program says when it crashes or runs out of memory, or foreign code ends it or hangs. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/words.h"
#include "tool/system/machine.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"
#include "tool/system/program.h"

static const char *_Atomic blamed;
static atomic_long blamed_frame = -1;
static atomic_bool ending;

const char *cb_crash_blame(const char *name)
{
    return atomic_exchange(&blamed, name);
}

void cb_crash_set_frame(long frame)
{
    blamed_frame = frame;
}

int cb_program_end(int code)
{
    ending = true;
    return code;
}

/* A signal handler may not call printf. */
static void say_frame(long frame)
{
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + frame % 10);
    while ((frame /= 10) > 0);
    cb_native_say(" (frame ");
    cb_native_say(first);
    cb_native_say(")");
}

static void report(const char *name, const char *event, const char *cause)
{
    cb_native_say("cullbench: error: ");
    cb_native_say(name);
    cb_native_say(event);
    cb_native_say(cause);
    const long frame = blamed_frame;
    if (frame >= 0)
        say_frame(frame);
    cb_native_say("\n");
    cb_outputs_abandon();
}

bool cb_crash_report(const char *cause)
{
    const char *name = blamed;
    ending = true;
    report(name ? name : "the program", " crashed: ", cause);
    return name != NULL;
}

void cb_crash_report_hang(const char *cause)
{
    const char *name = blamed;
    ending = true;
    report(name ? name : "a plug-in", " hung: ", cause);
}

bool cb_crash_report_exit(void)
{
    if (atomic_exchange(&ending, true))
        return false;
    const char *name = blamed;
    report(name ? name : "a plug-in or a library", " called exit", "");
    return true;
}

void cb_out_of_memory(void)
{
    /* Threads often run out together. The first reports it, and the others wait here for the end.
     */
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first);
    ending = true;
    report("out of memory", "", "");
    _Exit(1);
}

/* ---- Foreign code that never returns ---- */

/* The wait is counted in ticks, so that time spent stopped in a debugger counts as only one. */
#define TICKS 10

static atomic_ulong watch; /* odd while it is set, and never the same twice */

double cb_hang_seconds(void)
{
    const char *text = getenv("CULLBENCH_TIMEOUT");
    double seconds;
    return text && cb_parse_real(text, &seconds) && seconds > 0 ? fmin(seconds, 500000) : 30;
}

static void *keep_watch(void *context)
{
    (void)context;
    const double seconds = cb_hang_seconds();
    unsigned long seen = 0;
    for (int still = 0; still < TICKS;) {
        cb_sleep_ns((uint64_t)(seconds * 1e9 / TICKS));
        const unsigned long now = watch;
        still = now == seen && now % 2 == 1 ? still + 1 : 0;
        seen = now;
    }
    char cause[160];
    snprintf(cause, sizeof cause, "no answer in %g seconds" CB_HANG_ADVICE, seconds);
    cb_crash_report_hang(cause);
    _Exit(1);
}

void cb_watch_set(bool on)
{
    static pthread_t thread;
    static bool started;
    watch = (watch | 1) + 1 + on;
    /* Without its thread, a hang goes unnoticed and all else works. */
    if (on && !started)
        started = pthread_create(&thread, NULL, keep_watch, NULL) == 0;
}
