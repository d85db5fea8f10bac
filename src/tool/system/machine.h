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
    char libc[32]; /* such as "glibc 2.36"; empty for the others, which do not say */
    int32_t cpus;  /* that are online */
} cb_machine;

cb_machine cb_machine_describe(void);
/* How many processors this thread may run on: at least 1. */
int32_t cb_cpu_count(void);
/* The size of the largest processor cache, or 0 if it is not known. */
size_t cb_cpu_cache_bytes(void);
/* What this process holds from malloc, or 0 where the C library does not say. */
size_t cb_heap_bytes(void);
/* The processor that runs this thread now, or -1 if it is not known. */
int32_t cb_cpu_current(void);
/* Keeps this thread, and the threads and processes started later, on one processor. On failure
 * errno is ENOTSUP if the system pins nothing (macOS), and otherwise EINVAL. */
bool cb_cpu_pin(int32_t cpu);

/* What the system has counted for one thread, from an arbitrary start. */
typedef struct cb_thread_usage {
    uint64_t ran_ns;         /* on a processor */
    uint64_t process_ran_ns; /* the same for all the process's threads together */
    bool is_precise;         /* those two are finer than the scheduler's tick */
    bool counts_waits;       /* the rest is filled in, as it is only on Linux */
    uint64_t waits;          /* how often it gave up the processor to sleep or wait */
    uint64_t switches;       /* how often it left the processor for any reason */
    uint64_t queued_ns;      /* ready to run, while something else ran */
} cb_thread_usage;

/* Brings the calling thread's figures up to date. Start from all zeroes. */
void cb_thread_usage_update(cb_thread_usage *usage);
void cb_sleep_ns(uint64_t duration_ns);

#endif
