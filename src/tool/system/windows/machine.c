/* Processors are numbered within this process's group, of at most 64. */
#include "tool/system/machine.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/words.h"
#include "tool/system/memory.h"
#include "tool/system/windows/win32.h"

#define NS_PER_MS 1000000U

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
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = cb_new_unset(size);
    size_t largest = 0;
    if (GetLogicalProcessorInformation(parts, &size))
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

/* GetThreadTimes moves in steps of 16 ms. A thread's cycles are exact, and on x86 they are those of
 * the time-stamp counter, whose rate is constant and is measured here. 0 on other processors. */
static double ns_per_cycle(void)
{
    static _Thread_local double rate;
#ifdef __x86_64__
    for (int try = 0; try < 10 && rate == 0; try++) {
        uint64_t ns[2], cycles[2], blur = 0;
        for (int i = 0; i < 2; i++) {
            Sleep(i * 10);
            cycles[i] = __builtin_ia32_rdtsc();
            ns[i] = cb_now_ns();
            blur += __builtin_ia32_rdtsc() - cycles[i];
        }
        /* An interruption between the readings of the two clocks would spoil the rate. */
        if (blur < (cycles[1] - cycles[0]) / 200)
            rate = (double)(ns[1] - ns[0]) / (double)(cycles[1] - cycles[0]);
    }
#endif
    return rate;
}

void cb_thread_usage_update(cb_thread_usage *usage)
{
    ULONG64 process = 0, thread = 0;
    usage->is_precise = QueryThreadCycleTime(GetCurrentThread(), &thread) && thread > 0 &&
                        QueryProcessCycleTime(GetCurrentProcess(), &process) && ns_per_cycle() > 0;
    if (!usage->is_precise)
        return;
    usage->process_ran_ns = (uint64_t)((double)process * ns_per_cycle());
    usage->ran_ns = (uint64_t)((double)thread * ns_per_cycle());
}

void cb_sleep_ns(uint64_t duration_ns)
{
    Sleep((DWORD)((duration_ns + NS_PER_MS - 1) / NS_PER_MS));
}

size_t cb_heap_bytes(void)
{
    return 0;
}
