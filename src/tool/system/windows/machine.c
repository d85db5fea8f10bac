/* Processors are numbered within this process's group, of at most 64. */
#include "tool/system/machine.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/words.h"
#include "tool/system/windows/win32.h"

#define NS_PER_MS 1000000U
#define NS_PER_TICK 100U

cb_machine cb_machine_describe(void)
{
    cb_machine machine = {.cpu = "unknown", .arch = "unknown", .os = "Windows"};
    machine.cpus = (int32_t)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    char name[sizeof machine.cpu];
    DWORD size = sizeof name;
    if (RegGetValueA(HKEY_LOCAL_MACHINE, "HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                     "ProcessorNameString", RRF_RT_REG_SZ, NULL, name, &size) == ERROR_SUCCESS)
        snprintf(machine.cpu, sizeof machine.cpu, "%s", cb_text_trim(name));
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    if (system.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_AMD64)
        snprintf(machine.arch, sizeof machine.arch, "x86_64");
    else if (system.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_ARM64)
        snprintf(machine.arch, sizeof machine.arch, "aarch64");
    return machine;
}

int32_t cb_cpu_count(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    int32_t count = 0;
    for (; allowed; allowed &= allowed - 1)
        count++;
    /* The mask is empty for a process that spans groups. */
    return count > 0 ? count : (int32_t)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

size_t cb_cpu_cache_bytes(void)
{
    DWORD size = 0;
    GetLogicalProcessorInformation(NULL, &size);
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = malloc(size);
    size_t largest = 0;
    if (parts && GetLogicalProcessorInformation(parts, &size))
        for (size_t i = 0; i < size / sizeof *parts; i++)
            if (parts[i].Relationship == RelationCache)
                largest = CB_MAX(largest, parts[i].Cache.Size);
    free(parts);
    return largest;
}

int32_t cb_cpu_current(void)
{
    return (int32_t)GetCurrentProcessorNumber();
}

bool cb_cpu_pin(int32_t cpu)
{
    errno = EINVAL;
    return cpu < MAXIMUM_PROC_PER_GROUP &&
           SetProcessAffinityMask(GetCurrentProcess(), (DWORD_PTR)1 << cpu);
}

static uint64_t to_ns(FILETIME time)
{
    return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * NS_PER_TICK;
}

uint64_t cb_thread_time_ns(void)
{
    FILETIME unused;
    FILETIME kernel = {0};
    FILETIME user = {0};
    GetThreadTimes(GetCurrentThread(), &unused, &unused, &kernel, &user);
    return to_ns(kernel) + to_ns(user);
}

void cb_sleep_ns(uint64_t duration_ns)
{
    Sleep((DWORD)((duration_ns + NS_PER_MS - 1) / NS_PER_MS));
}
