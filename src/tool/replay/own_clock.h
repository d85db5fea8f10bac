/* The clock behind every time that is reported. It stands still while its thread is ready to run
 * and the system, or a virtual machine's host, runs something else. It keeps going while the thread
 * sleeps or waits for another, since an engine's frame would wait as well. */
#ifndef CB_REPLAY_OWN_CLOCK_H
#define CB_REPLAY_OWN_CLOCK_H

#include "tool/system/machine.h"

/* Each thread has a clock of its own, so subtract only readings that one thread took. */
uint64_t cb_own_ns(void);

/* Makes this thread's clock read `ns` now. Work that another process has done and timed is charged
 * so, in place of the wait for it. */
void cb_own_clock_move_to(uint64_t ns);

/* What is being timed, which decides what may be taken out. */
typedef enum cb_clock_mode {
    /* Our own code, which never waits and has no threads. This is the mode at the start. */
    CB_CLOCK_OURS,
    /* A plug-in or a driver. The process's other threads may be doing its work. */
    CB_CLOCK_OUTSIDE,
    /* Nothing is taken out. */
    CB_CLOCK_WALL,
} cb_clock_mode;

/* For all threads, between timed spans. Returns the mode that it replaces. */
cb_clock_mode cb_own_clock_set(cb_clock_mode mode);

/* The time for which a thread did not run. */
typedef struct cb_time_away {
    uint64_t lost_ns;   /* given to others, and taken out */
    uint64_t waited_ns; /* the rest, which stays in */
} cb_time_away;

/* This thread's totals, up to its last reading of the clock. */
cb_time_away cb_own_clock_away(void);

/* Divides the time between two readings of a thread's usage, which are `wall_ns` apart. */
cb_time_away cb_time_away_between(const cb_thread_usage *before, const cb_thread_usage *after,
                                  uint64_t wall_ns, cb_clock_mode mode);

#endif
