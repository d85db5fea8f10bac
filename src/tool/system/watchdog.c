#include "tool/system/watchdog.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/words.h"
#include "tool/system/machine.h"
#include "tool/system/native.h"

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
