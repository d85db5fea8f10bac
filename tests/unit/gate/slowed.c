/* A real regression, for measuring the gate: a plug-in that is the built-in culler which the
 * variable SLOWED_CULLER names, and follows each cull with arithmetic until that has taken
 * SLOWED_PCT percent as long again. With SLOWED_REPORT set, it prints the share that this came to.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cullbench.h"

#ifndef SLOWED_PCT
#define SLOWED_PCT 0
#endif

static const cb_culler_table *original;
static uint64_t cull_ns, extra_ns;
static volatile uint64_t sink;

/* Only what a whole round of the loop adds can be added, so each frame makes up for the last. */
static void cull(void *self, const cb_cull_request *request, cb_cull_result *result)
{
    static double overshoot_ns;
    const uint64_t start_ns = request->now_ns();
    original->cull(self, request, result);
    const uint64_t culled_ns = request->now_ns();
    const double due_ns = SLOWED_PCT / 100.0 * (double)(culled_ns - start_ns) - overshoot_ns;
    uint64_t now_ns = culled_ns;
    for (; (double)(now_ns - culled_ns) < due_ns; now_ns = request->now_ns())
        for (int i = 0; i < 8; i++)
            sink = sink * 3 + 1;
    overshoot_ns = (double)(now_ns - culled_ns) - due_ns;
    if (overshoot_ns > 1000) { /* an interruption, which is not work */
        overshoot_ns = 0;
        return;
    }
    cull_ns += culled_ns - start_ns;
    extra_ns += now_ns - culled_ns;
}

static void destroy(void *self)
{
    if (getenv("SLOWED_REPORT") && cull_ns > 0)
        fprintf(stderr, "slowed by %.2f\n", 100 * (double)extra_ns / (double)cull_ns);
    original->destroy(self);
}

const cb_culler_table *cullbench_plugin(void)
{
    static cb_culler_table table;
    const char *name = getenv("SLOWED_CULLER");
    for (const cb_culler_table *const *each = cb_built_in_cullers(); name && *each; each++)
        if (strcmp((*each)->name, name) == 0)
            original = *each;
    if (!original)
        return NULL;
    table = *original;
    table.cull = cull;
    table.destroy = destroy;
    return &table;
}
