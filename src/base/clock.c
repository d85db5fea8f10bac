#include "base/clock.h"

#define CB_NS_PER_SECOND 1000000000U

#ifdef _WIN32

/* Declared here because <windows.h> defines everyday words, such as `near`, as macros. */
union _LARGE_INTEGER;
__declspec(dllimport) int __stdcall QueryPerformanceCounter(union _LARGE_INTEGER *ticks);
__declspec(dllimport) int __stdcall QueryPerformanceFrequency(union _LARGE_INTEGER *per_second);

uint64_t cb_now_ns(void)
{
    uint64_t ticks;
    uint64_t per_second;
    QueryPerformanceFrequency((union _LARGE_INTEGER *)&per_second);
    QueryPerformanceCounter((union _LARGE_INTEGER *)&ticks);
    return ticks / per_second * CB_NS_PER_SECOND +
           ticks % per_second * CB_NS_PER_SECOND / per_second;
}

#elif defined(__wasm__)

/* Only the tool reads stage times, and a call out to the host's clock would be made each frame. */
uint64_t cb_now_ns(void)
{
    return 0;
}

#else

#include <time.h>

uint64_t cb_now_ns(void)
{
    struct timespec now;
#if defined(__APPLE__) && defined(CLOCK_UPTIME_RAW)
    clock_gettime(CLOCK_UPTIME_RAW, &now); /* CLOCK_MONOTONIC counts whole microseconds there */
#elif defined(CLOCK_MONOTONIC)
    clock_gettime(CLOCK_MONOTONIC, &now);
#else
    timespec_get(&now, TIME_UTC); /* all that ISO C has */
#endif
    return (uint64_t)now.tv_sec * CB_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

#endif
