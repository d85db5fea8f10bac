/* The example plug-in with a fault that takes history to show. -DFAULT=N chooses it. */
#define cullbench_plugin example_plugin
#include "../../../docs/examples/plugin.c" /* NOLINT(bugprone-suspicious-include) */
#undef cullbench_plugin

enum { STALE_AFTER_A_TURN = 1, DEAF_TO_EDITS, TIRED, UNREPEATABLE, FLOORS_AT_SIX };

#ifndef FAULT
#define FAULT 0
#endif

static cb_camera earlier[2]; /* the last frame's, and the one before it */
static int frames_seen, cullers_made;

static void *create_counted(const cb_culler_setup *setup, cb_error *error)
{
    cullers_made++;
    frames_seen = 0;
    return create(setup, error);
}

static void reset(void *state)
{
    (void)state;
    frames_seen = 0;
}

static bool commit_early(void *state, cb_chunk_pos pos, void *data, bool drawable)
{
    return (FAULT == DEAF_TO_EDITS && frames_seen > 0) || commit(state, pos, data, drawable);
}

static void cull_wrongly(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    cb_cull_request own = *request;
    if (FAULT == STALE_AFTER_A_TURN && frames_seen >= 2 && earlier[1].forward[2] > 0.9 &&
        earlier[0].forward[2] < -0.9)
        own.camera = &earlier[0];
    if (!(FAULT == TIRED && request->frame >= 30) && !(FAULT == UNREPEATABLE && cullers_made == 1))
        cull(state, &own, result);
    result->has_floors = FAULT == FLOORS_AT_SIX;
    for (size_t i = 0; result->has_floors && i < result->count; i++)
        result->floors[i] = 6;
    earlier[1] = earlier[0];
    earlier[0] = *request->camera;
    frames_seen++;
}

const cb_culler_table *cullbench_plugin(void)
{
    static cb_culler_table table;
    table = *example_plugin();
    table.create = create_counted;
    table.reset = reset;
    table.commit = commit_early;
    table.cull = cull_wrongly;
    return &table;
}
