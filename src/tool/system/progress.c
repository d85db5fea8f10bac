#include "base/clock.h"
#include "tool/system/program.h"

#define INTERVAL_NS 100000000U

static bool is_shown;
static uint64_t due_ns;

void cb_progress(const char *task, size_t done, size_t total)
{
    const uint64_t now_ns = cb_now_ns();
    if (now_ns < due_ns)
        return;
    due_ns = now_ns + INTERVAL_NS;
    if ((is_shown = cb_stream_takes_escapes(stderr)))
        fprintf(stderr, "\r%.50s: %zu of %zu\033[K", task, done, total);
}

void cb_progress_clear(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}
