/* Ending the program when foreign code that it has called never returns. */
#ifndef CB_SYSTEM_WATCHDOG_H
#define CB_SYSTEM_WATCHDOG_H

#include <stdbool.h>

/* How long one call of a culler may take: $CULLBENCH_TIMEOUT if that is a number above 0, or 30. */
double cb_hang_seconds(void);
#define CB_HANG_ADVICE "; if it needs longer, set CULLBENCH_TIMEOUT to the seconds"

/* Once it is set, a watch that is neither set again nor cleared in that time ends the program as a
 * crash does, naming what cb_crash_blame named. For the main thread. */
void cb_watch_set(bool on);

#endif
