/* The computer and its processors. The monotonic clock is cb_now_ns, in base/clock.h. */
#ifndef CB_SYSTEM_MACHINE_H
#define CB_SYSTEM_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CB_MAX_CPUS 1024

typedef struct cb_machine {
    char cpu[128]; /* "unknown" where the system gives no name, as on most ARM boards */
    char arch[72]; /* such as "x86_64" */
    char os[72];   /* "Linux", "Darwin" or "Windows" */
    int32_t cpus;  /* that are online */
} cb_machine;

cb_machine cb_machine_describe(void);
/* How many processors this thread may run on: at least 1. */
int32_t cb_cpu_count(void);
/* The size of the largest processor cache, or 0 if it is not known. */
size_t cb_cpu_cache_bytes(void);
/* The processor that runs this thread now, or -1 if it is not known. */
int32_t cb_cpu_current(void);
/* Keeps this thread, and the threads and processes started later, on one processor. On failure
 * errno is ENOTSUP if the system pins nothing (macOS), and otherwise EINVAL. */
bool cb_cpu_pin(int32_t cpu);

/* Processor time that this thread has used. Windows counts it in steps of about 16 ms. */
uint64_t cb_thread_time_ns(void);
void cb_sleep_ns(uint64_t duration_ns);

#endif
