/* The example plug-in with one mistake in its table. -DFAULT='statement' makes the mistake. */
#define cullbench_plugin example_plugin
#include "../../../docs/examples/plugin.c" /* NOLINT(bugprone-suspicious-include) */
#undef cullbench_plugin

#ifndef FAULT
#define FAULT (void)0
#endif

/* The table of a later release, with a member that this one does not know. */
static struct {
    cb_culler_table table;
    void *added;
} later;

void *refuse(const cb_culler_setup *setup, cb_error *error)
{
    (void)setup;
    *error = (cb_error){CB_ERR_UNSUPPORTED, "this culler needs a GPU"};
    return NULL;
}

/* In its third frame, runs -DLATER='statement', which may set `complaint`. */
#ifndef LATER
#define LATER (void)0
#endif
static const char *complaint;
static uint64_t cullers, loads, top;

void *create_counted(const cb_culler_setup *setup, cb_error *error)
{
    cullers++;
    top = (uint64_t)setup->bounds[1].y;
    return example_plugin()->create(setup, error);
}

bool count_load(void *self)
{
    (void)self;
    return ++loads > 0;
}

const char *complain(const void *self)
{
    (void)self;
    return complaint;
}

void cull_with_fault(void *self, const cb_cull_request *request, cb_cull_result *result)
{
    example_plugin()->cull(self, request, result);
    result->counters[0] = 10000 * cullers + 100 * loads + top;
    if (request->frame == 2) {
        LATER;
    }
}

const cb_culler_table *cullbench_plugin(void)
{
    cb_culler_table *table = &later.table;
    *table = *example_plugin();
    FAULT;
    return table;
}
