/* A real regression, for measuring the gate. This plug-in is the built-in culler that the macro
 * CULLER names, with two ways to make it slower:
 *
 *     SLOWED_PCT    follows each cull with arithmetic, for that percentage of the cull's time
 *     AGAIN_EVERY   culls twice in one frame of so many, which is the same work on any machine */
#include <cullbench.h>
#include <string.h>

#ifndef CULLER
#define CULLER "raster"
#endif
#ifndef SLOWED_PCT
#define SLOWED_PCT 0
#endif
#ifndef AGAIN_EVERY
#define AGAIN_EVERY 0
#endif

static const cb_culler_table *original;

/* Time can only be added in whole rounds of the loop, so each frame makes up for the last. */
static void spend(const cb_cull_request *request, uint64_t start_ns)
{
    static volatile uint64_t sink;
    static double overshoot_ns;
    const uint64_t culled_ns = request->now_ns();
    const double due_ns = SLOWED_PCT / 100.0 * (double)(culled_ns - start_ns) - overshoot_ns;
    uint64_t now_ns = culled_ns;
    for (; (double)(now_ns - culled_ns) < due_ns; now_ns = request->now_ns())
        for (int i = 0; i < 8; i++)
            sink = sink * 3 + 1;
    overshoot_ns = (double)(now_ns - culled_ns) - due_ns;
    if (overshoot_ns > 1000) /* an interruption, which is not work */
        overshoot_ns = 0;
}

static void cull(void *self, const cb_cull_request *request, cb_cull_result *result)
{
    static int calls;
    const uint64_t start_ns = request->now_ns();
    if (++calls == AGAIN_EVERY) {
        calls = 0;
        original->cull(self, request, result);
        result->count = 0;
    }
    original->cull(self, request, result);
    spend(request, start_ns);
}

const cb_culler_table *cullbench_plugin(void)
{
    static cb_culler_table table;
    for (const cb_culler_table *const *each = cb_built_in_cullers(); *each; each++)
        if (strcmp((*each)->name, CULLER) == 0)
            original = *each;
    if (!original)
        return NULL;
    table = *original;
    table.cull = cull;
    return &table;
}
