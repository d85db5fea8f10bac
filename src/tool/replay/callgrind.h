/* Requests to Valgrind's Callgrind, which counts instructions for --instructions. In a program that
 * runs by itself they do nothing, and take a nanosecond. */
#ifndef CB_REPLAY_CALLGRIND_H
#define CB_REPLAY_CALLGRIND_H

#include "tool/build_info.h"

#if CB_HAVE_INSTRUCTIONS
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_START_INSTRUMENTATION (void)0
#define CALLGRIND_TOGGLE_COLLECT (void)0
#define CALLGRIND_DUMP_STATS (void)0
#define RUNNING_ON_VALGRIND 0
#endif

#endif
