#include "tool/system/machine.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/array.h"
#include "base/words.h"

#define NS_PER_SECOND 1000000000U

static int32_t count_online(void)
{
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return (int32_t)CB_MAX(count, 1);
}

#ifdef __APPLE__

#include <sys/sysctl.h>

static void read_cpu_name(char *name, size_t size)
{
    (void)sysctlbyname("machdep.cpu.brand_string", name, &size, NULL, 0);
}

int32_t cb_cpu_count(void)
{
    return count_online();
}

size_t cb_cpu_cache_bytes(void)
{
    static const char *const names[] = {"hw.l2cachesize", "hw.perflevel0.l2cachesize",
                                        "hw.l3cachesize"};
    size_t largest = 0;
    for (size_t i = 0; i < CB_COUNT_OF(names); i++) {
        size_t bytes = 0;
        size_t size = sizeof bytes;
        if (sysctlbyname(names[i], &bytes, &size, NULL, 0) == 0)
            largest = CB_MAX(largest, bytes);
    }
    return largest;
}

int32_t cb_cpu_current(void)
{
    return -1;
}

bool cb_cpu_pin(int32_t cpu)
{
    (void)cpu;
    errno = ENOTSUP;
    return false;
}

/* macOS counts a process's switches, but does not tell its waits from the rest. */
static void count_waits(cb_thread_usage *usage)
{
    (void)usage;
}

#else

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>

static void read_cpu_name(char *name, size_t size)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    for (char line[256]; fgets(line, sizeof line, file);) {
        char *colon = strchr(line, ':');
        if (colon && strncmp(line, "model name", strlen("model name")) == 0) {
            snprintf(name, size, "%s", cb_text_trim(colon + 1));
            break;
        }
    }
    fclose(file);
}

int32_t cb_cpu_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : count_online();
}

size_t cb_cpu_cache_bytes(void)
{
    size_t largest = 0;
    for (int index = 0;; index++) {
        char text[80];
        snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu0/cache/index%d/size", index);
        FILE *file = fopen(text, "re");
        if (!file)
            return largest;
        const size_t kibibytes = fgets(text, sizeof text, file) ? strtoul(text, NULL, 10) : 0;
        largest = CB_MAX(largest, kibibytes << 10);
        fclose(file);
    }
}

int32_t cb_cpu_current(void)
{
    return sched_getcpu();
}

bool cb_cpu_pin(int32_t cpu)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

static void count_waits(cb_thread_usage *usage)
{
    struct rusage counts;
    usage->counts_waits = getrusage(RUSAGE_THREAD, &counts) == 0;
    if (!usage->counts_waits)
        return;
    usage->waits = (uint64_t)counts.ru_nvcsw;
    /* The time in the queue grows only with a switch, and costs more to read. */
    const uint64_t switches = usage->waits + (uint64_t)counts.ru_nivcsw;
    if (switches == usage->switches)
        return;
    usage->switches = switches;
    const int file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char text[80] = ""; /* "RAN QUEUED SLICES" */
    const char *second = read(file, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;
    if (second)
        usage->queued_ns = strtoull(second, NULL, 10);
    close(file);
}

#endif

cb_machine cb_machine_describe(void)
{
    cb_machine machine = {.cpu = "unknown", .cpus = count_online()};
    read_cpu_name(machine.cpu, sizeof machine.cpu);
    struct utsname system;
    if (uname(&system) == 0) {
        snprintf(machine.arch, sizeof machine.arch, "%.64s", system.machine);
        snprintf(machine.os, sizeof machine.os, "%.64s", system.sysname);
    }
#ifdef __GLIBC__
    confstr(_CS_GNU_LIBC_VERSION, machine.libc, sizeof machine.libc);
#endif
    return machine;
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec used = {0};
    clock_gettime(clock, &used);
    return (uint64_t)used.tv_sec * NS_PER_SECOND + (uint64_t)used.tv_nsec;
}

void cb_thread_usage_update(cb_thread_usage *usage)
{
    /* A clock that counts ticks seldom moves between two readings, and then by a millisecond. */
    if (!usage->is_precise) {
        const uint64_t first_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
        const uint64_t step_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - first_ns;
        usage->is_precise = step_ns > 0 && step_ns < NS_PER_SECOND / 10000;
    }
    count_waits(usage);
    usage->process_ran_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    usage->ran_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void cb_sleep_ns(uint64_t duration_ns)
{
    struct timespec left = {(time_t)(duration_ns / NS_PER_SECOND),
                            (long)(duration_ns % NS_PER_SECOND)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

size_t cb_heap_bytes(void)
{
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    return 0;
#endif
}
