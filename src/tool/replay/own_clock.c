/* Asking the system what a thread has used takes some microseconds and disturbs the caches, which a
 * frame of 5 microseconds would feel. But a thread that was set aside for long sees a long gap
 * between two readings of the wall clock. So most readings take the wall clock alone, and the
 * system is asked after a long gap. The time spent asking is taken out too. */
#include "tool/replay/own_clock.h"

#include <stdatomic.h>

#include "base/array.h"
#include "base/clock.h"
#include "tool/replay/callgrind.h"

enum {
    /* Schedulers hand out slices of 700 microseconds or more. A shorter loss is left in, for the
     * median over the passes to remove. */
    LONG_GAP_NS = 100000,
    /* The system is asked at least this often, so that such short losses cannot add up and be taken
     * out of a later gap. */
    OLDEST_USAGE_NS = 500000,
    /* An answer that took longer was itself interrupted, so its figures may not agree. */
    SLOWEST_ANSWER_NS = 20000,
    TRIES = 4,
};

static _Atomic cb_clock_mode current_mode;

static _Thread_local struct {
    uint64_t behind_ns;  /* the wall clock */
    uint64_t reading_ns; /* the wall clock at the end of the last reading */
    uint64_t usage_ns;   /* and when `usage` was taken; 0 if it is out of date */
    cb_thread_usage usage;
    cb_time_away away;
} own;

static uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

cb_time_away cb_time_away_between(const cb_thread_usage *before, const cb_thread_usage *after,
                                  uint64_t wall_ns, cb_clock_mode mode)
{
    /* Some sandboxes count a thread's time in whole ticks, and then nothing can be told. */
    if (!after->is_precise)
        return (cb_time_away){0};
    const uint64_t away_ns = excess(wall_ns, after->ran_ns - before->ran_ns);
    const bool waited = after->counts_waits ? after->waits != before->waits : mode != CB_CLOCK_OURS;
    /* If it never waited, all its time away was lost, which includes what a host stole. */
    uint64_t lost_ns = waited ? CB_MIN(after->queued_ns - before->queued_ns, away_ns) : away_ns;
    /* A worker that takes over the processor of the thread that woke it is no stranger. */
    if (mode != CB_CLOCK_OURS)
        lost_ns = excess(lost_ns, excess(after->process_ran_ns - before->process_ran_ns,
                                         after->ran_ns - before->ran_ns));
    return (cb_time_away){lost_ns, away_ns - lost_ns};
}

/* Asks the system, and returns how much of the gap that ended at `now_ns` was lost. */
static uint64_t settle(uint64_t now_ns, uint64_t gap_ns, cb_clock_mode mode)
{
    const cb_thread_usage before = own.usage;
    const uint64_t before_ns = own.usage_ns;
    uint64_t asked_ns = own.usage_ns = now_ns;
    for (int try = 0; try == 0 || (try < TRIES && own.usage_ns - asked_ns > SLOWEST_ANSWER_NS);
         try++) {
        asked_ns = own.usage_ns;
        cb_thread_usage_update(&own.usage);
        own.usage_ns = cb_now_ns();
    }
    if (before_ns == 0)
        return 0;
    const cb_time_away away =
        cb_time_away_between(&before, &own.usage, own.usage_ns - before_ns, mode);
    own.away.lost_ns += away.lost_ns;
    own.away.waited_ns += away.waited_ns;
    /* What was lost during the tries that failed came after the gap. */
    const uint64_t lost_ns = CB_MIN(excess(away.lost_ns, asked_ns - now_ns), gap_ns);
    return gap_ns > LONG_GAP_NS && lost_ns > LONG_GAP_NS / 2 ? lost_ns : 0;
}

uint64_t cb_own_ns(void)
{
    const uint64_t now_ns = cb_now_ns();
    const uint64_t gap_ns = now_ns - own.reading_ns;
    const cb_clock_mode mode = atomic_load_explicit(&current_mode, memory_order_relaxed);
    own.reading_ns = now_ns;
    if (mode == CB_CLOCK_WALL) {
        own.usage_ns = 0;
    } else if (gap_ns > LONG_GAP_NS || now_ns - own.usage_ns > OLDEST_USAGE_NS) {
        own.behind_ns += settle(now_ns, gap_ns, mode);
        own.reading_ns = cb_now_ns();
        own.behind_ns += own.reading_ns - now_ns;
    }
    return own.reading_ns - own.behind_ns;
}

void cb_own_clock_move_to(uint64_t ns)
{
    /* The reading may itself move the clock, so it comes first. A move forward wraps round. */
    const uint64_t now_ns = cb_own_ns();
    own.behind_ns += now_ns - ns;
}

cb_clock_mode cb_own_clock_set(cb_clock_mode mode)
{
    /* When the system is asked depends on timing, which a count of instructions must not. */
    return atomic_exchange(&current_mode, RUNNING_ON_VALGRIND ? CB_CLOCK_WALL : mode);
}

cb_time_away cb_own_clock_away(void)
{
    return own.away;
}
