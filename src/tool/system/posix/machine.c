#include "tool/system/machine.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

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

#else

#include <sched.h>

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
    return machine;
}

uint64_t cb_thread_time_ns(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * NS_PER_SECOND + (uint64_t)used.tv_nsec;
}

void cb_sleep_ns(uint64_t duration_ns)
{
    struct timespec left = {(time_t)(duration_ns / NS_PER_SECOND),
                            (long)(duration_ns % NS_PER_SECOND)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
