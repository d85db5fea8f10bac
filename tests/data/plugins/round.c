/* The example plug-in, from an engine that draws a cylinder. -DBLOCKS=N is its radius. */
#define cullbench_plugin example_plugin
#include "../../../docs/examples/plugin.c" /* NOLINT(bugprone-suspicious-include) */
#undef cullbench_plugin

#ifndef BLOCKS
#define BLOCKS 100
#endif

static void describe_round(const void *state, cb_culler_traits *traits)
{
    (void)state;
    traits->range = CB_RANGE_CYLINDER;
    traits->range_blocks = BLOCKS;
}

static void cull_round(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    cb_camera camera = *request->camera;
    cb_cull_request own = *request;
    camera.range = CB_RANGE_CYLINDER;
    camera.range_blocks = BLOCKS;
    own.camera = &camera;
    cull(state, &own, result);
}

const cb_culler_table *cullbench_plugin(void)
{
    static cb_culler_table table;
    table = *example_plugin();
    table.describe = describe_round;
    table.cull = cull_round;
    return &table;
}
