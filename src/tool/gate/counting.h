/* Counting a run's instructions. A second copy of this program replays the run under Valgrind's
 * Callgrind, whose counts do not depend on the processor's speed or on what else it is doing. */
#ifndef CB_GATE_COUNTING_H
#define CB_GATE_COUNTING_H

#include "tool/results/results.h"

/* Says what to install, unless this build and this machine can count. */
bool cb_counting_is_possible(cb_error *error);

/* Fills in run->instructions. */
bool cb_count_instructions(cb_run *run, cb_error *error);

/* The second copy's part: replays the one run in `file`. */
bool cb_replay_for_counting(const char *file, cb_error *error);

#endif
