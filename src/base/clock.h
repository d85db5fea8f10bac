#ifndef CB_BASE_CLOCK_H
#define CB_BASE_CLOCK_H

#include <stdint.h>

/* Monotonic wall time. */
uint64_t cb_now_ns(void);

#endif
