/* The example plug-in, which then spends 5 ms in each frame. Its option `margin` says how: asleep,
 * working, or waiting for a thread of its own that works. */
#define cullbench_plugin example_plugin
#include "../../../docs/examples/plugin.c" /* NOLINT(bugprone-suspicious-include) */
#undef cullbench_plugin

#include <pthread.h>
#include <time.h>

enum { SLEEP, WORK, WORKER };

static double thread_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void *work(void *unused)
{
    for (const double end_ms = thread_ms() + 5; thread_ms() < end_ms;)
        continue;
    return unused;
}

static void cull_slowly(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    cull(state, request, result);
    const int how = (int)((const minimal *)state)->margin;
    const uint64_t start_ns = request->now_ns();
    pthread_t worker;
    if (how == SLEEP)
        nanosleep(&(struct timespec){0, 5000000}, NULL);
    else if (how == WORK)
        work(NULL);
    else if (pthread_create(&worker, NULL, work, NULL) == 0)
        pthread_join(worker, NULL);
    result->stage_ns[0] = request->now_ns() - start_ns;
}

const cb_culler_table *cullbench_plugin(void)
{
    static const char *const stages[] = {"slow", NULL};
    static cb_culler_table table;
    table = *example_plugin();
    table.stages = stages;
    table.cull = cull_slowly;
    return &table;
}
