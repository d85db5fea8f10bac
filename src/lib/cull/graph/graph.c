/* Cave culling (Tommaso Checchi, 2014): search outward from the eye through the sides of chunks
 * that see each other. docs/graph.md argues why no visible chunk is lost. */
#include "lib/cull/graph/search.h"
#include "lib/cull/registry.h"

enum { OPTION_ANGLE, OPTION_SLOPE, OPTION_MONOTONE };
static const cb_option options[] = {
    {.key = "angle",
     .type = CB_OPTION_SWITCH,
     .fallback = "on",
     .help = "go straight through a chunk only where a line from the eye can"},
    {.key = "slope",
     .type = CB_OPTION_SWITCH,
     .fallback = "off",
     .help = "carry the slopes a ray may still have; culls more, is slower, and implies angle"},
    {.key = "monotone",
     .type = CB_OPTION_SWITCH,
     .fallback = "on",
     .help = "join two sides only by paths that never turn back inside the chunk"},
    {0},
};

enum { COUNT_REGIONS, COUNT_STEPS };
static const char *const counters[] = {"regions_searched", "search_steps", NULL};

typedef struct graph {
    cb_atlas atlas;
    cb_layers masks;
    bool angle, slope;
} graph;

typedef struct graph_view {
    const graph *culler;
    cb_search frame;
    cb_slopes *slopes; /* NULL unless that option is on */
    bool searched;     /* `frame` holds the last frame */
} graph_view;

static void *create(const cb_culler_setup *setup, cb_error *error)
{
    graph *self = cb_atlas_create(setup, sizeof *self, error);
    if (!self)
        return NULL;
    self->atlas.monotone = setup->values[OPTION_MONOTONE].number != 0;
    self->angle = setup->values[OPTION_ANGLE].number != 0;
    self->slope = setup->values[OPTION_SLOPE].number != 0;
    cb_layers_init(&self->masks);
    return self;
}

static void destroy_view(void *state)
{
    graph_view *self = state;
    cb_heap *heap = cb_store_heap(&self->culler->atlas.store);
    cb_slopes_destroy(heap, self->slopes);
    cb_search_free(&self->frame);
    cb_free(heap, self);
}

static void *create_view(const void *state, cb_error *error)
{
    (void)error;
    const graph *culler = state;
    cb_heap *heap = cb_store_heap(&culler->atlas.store);
    graph_view *self = cb_alloc_zeroed(heap, 1, sizeof *self);
    if (!self)
        return NULL;
    self->culler = culler;
    self->slopes = culler->slope ? cb_slopes_create(heap, culler->atlas.store.max_distance) : NULL;
    if (cb_search_init(&self->frame, &culler->atlas, culler->atlas.store.max_distance) &&
        (self->slopes || !culler->slope))
        return self;
    destroy_view(self);
    return NULL;
}

static void reset(void *state)
{
    graph_view *self = state;
    self->searched = false;
}

static void cull(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    graph_view *self = state;
    self->searched = cb_search_begin(&self->frame, request->camera);
    if (!self->searched) {
        cb_store_keep_candidates(&self->culler->atlas.store, request->camera, result);
        return;
    }
    result->counters[COUNT_STEPS] =
        self->slopes ? cb_slopes_run(self->slopes, &self->frame)
                     : cb_layers_run(&self->culler->masks, &self->frame, self->culler->angle);
    result->counters[COUNT_REGIONS] = self->frame.visited_count;
    cb_search_collect(&self->frame, request, result);
}

static void test_boxes(const void *state, const cb_box *boxes, size_t count, uint8_t *visible)
{
    const graph_view *self = state;
    for (size_t i = 0; self->searched && i < count; i++) {
        if (visible[i] && !cb_search_touches_box(&self->frame, &boxes[i]))
            visible[i] = 0;
    }
}

const cb_culler_table cb_graph_table = {
    .size = sizeof(cb_culler_table),
    .version = CB_TABLE_VERSION,
    .name = "graph",
    .summary = "cave culling: searches outward through the sides of chunks that see each other",
    .options = options,
    .counters = counters,
    .create = create,
    .destroy = cb_atlas_destroy,
    .reset = reset,
    .prepare = cb_atlas_prepare,
    .discard = cb_store_discard,
    .commit = cb_atlas_commit,
    .invalidate = cb_atlas_invalidate,
    .remove = cb_atlas_remove,
    .cull = cull,
    .test_boxes = test_boxes,
    .create_view = create_view,
    .destroy_view = destroy_view,
    .set_distance = cb_store_set_distance,
};
