/* The raster culler's table. The method is Eniko Fox's, from Block Game:
 * https://enikofox.com/posts/software-rendered-occlusion-culling-in-block-game/ */
#include <math.h>

#include "base/array.h"
#include "base/error.h"
#include "lib/cull/raster/frame.h"
#include "lib/cull/registry.h"

enum { GATHER, DRAW, TEST, STAGE_COUNT };
static const char *const STAGES[STAGE_COUNT + 1] = {"gather", "draw", "test"};

enum {
    CHUNKS_GATHERED,
    CUBES_GATHERED,
    CORNERS_TRANSFORMED,
    PIXELS_WRITTEN,
    BOXES_TESTED,
    PIXELS_TESTED,
    COUNTER_COUNT
};
static const char *const COUNTERS[COUNTER_COUNT + 1] = {"chunks_gathered",     "cubes_gathered",
                                                        "corners_transformed", "pixels_written",
                                                        "boxes_tested",        "pixels_tested"};

static const char *const SWITCHES[] = {"cheap-transform", "world-frustum",   "visible-faces",
                                       "near-far",        "subchunk-levels", NULL};

typedef struct raster {
    cb_store store; /* first, for the store's functions in the table */
    cb_raster_settings settings;
    const cb_raster_kernels *kernels;
    void (*run_job)(void *user, cb_job *job);
    void *user;
    size_t most_slabs; /* in any chunk so far */
} raster;

typedef struct raster_view {
    cb_job job; /* draws and tests; first, so that it leads back here */
    const raster *culler;
    cb_raster_frame frame;
    cb_raster_debug debug;

    bool drawn; /* the last frame's buffer holds what its camera cannot see past */
    int32_t distance;
    uint64_t (*now_ns)(void);
    uint64_t *stage_ns;
} raster_view;

static void draw_and_test(cb_job *job)
{
    raster_view *self = (raster_view *)job;
    const uint64_t start_ns = self->now_ns();
    cb_raster_draw(&self->frame);
    const uint64_t drawn_ns = self->now_ns();
    cb_raster_test(&self->frame);
    self->stage_ns[DRAW] = drawn_ns - start_ns;
    self->stage_ns[TEST] = self->now_ns() - drawn_ns;
}

static void *create(const cb_culler_setup *setup, cb_error *error)
{
    raster *self = cb_alloc(setup->host, sizeof *self);
    if (!self)
        return cb_fail_null_memory(error);
    *self = (raster){.store = cb_store_for(setup),
                     .settings = cb_raster_settings_from(setup->values),
                     .kernels = cb_raster_kernels_for(setup->isa),
                     .run_job = setup->run_job,
                     .user = setup->user};
    return self;
}

static void destroy(void *self)
{
    cb_store_free(self);
    cb_free(cb_store_heap(self), self);
}

static void destroy_view(void *state)
{
    raster_view *self = state;
    cb_heap *heap = self->frame.heap;
    cb_free(heap, self->debug.depth);
    cb_free(heap, self->debug.occluders);
    cb_free(heap, self->frame.depth);
    cb_free(heap, self->frame.entries);
    cb_free(heap, self->frame.words);
    cb_free(heap, self->frame.slabs);
    cb_free(heap, self);
}

static void *create_view(const void *state, cb_error *error)
{
    (void)error;
    const raster *culler = state;
    cb_heap *heap = cb_store_heap(&culler->store);
    raster_view *self = cb_alloc_zeroed(heap, 1, sizeof *self);
    if (!self)
        return NULL;
    self->job = (cb_job){sizeof self->job, draw_and_test};
    self->culler = culler;
    self->frame.settings = culler->settings;
    self->frame.kernels = culler->kernels;
    self->frame.heap = heap;
    self->frame.depth =
        cb_alloc_zeroed(heap,
                        (size_t)(culler->settings.width_px + CB_RASTER_PADDING) *
                            (size_t)(culler->settings.height_px + CB_RASTER_PADDING),
                        sizeof *self->frame.depth);
    if (self->frame.depth)
        return self;
    destroy_view(self);
    return NULL;
}

static bool fit_view(void *state)
{
    raster_view *self = state;
    const raster *culler = self->culler;
    return cb_raster_reserve(&self->frame, culler->store.count, culler->most_slabs,
                             culler->store.max_distance);
}

static void describe(const void *state, cb_culler_traits *traits)
{
    const raster *self = state;
    traits->lossy = self->settings.inset_px == 0;
    traits->background = self->settings.async;
    traits->ignores_borders = !self->settings.join;
    traits->isa = self->kernels->isa;
}

static void reset(void *state)
{
    raster_view *self = state;
    cb_raster_frame *frame = &self->frame;
    self->drawn = false;
    frame->entry_count = frame->word_count = frame->slab_count = 0;
    frame->cubes_gathered = 0;
    frame->work = (cb_raster_work){0};
}

static bool prepare(const void *state, const cb_snapshot *snapshot, void **data)
{
    const raster *self = state;
    cb_raster_chunk *chunk;
    const bool made =
        cb_raster_chunk_create(cb_store_heap(&self->store), &self->settings, snapshot, &chunk);
    *data = chunk;
    return made;
}

static bool commit(void *state, cb_chunk_pos pos, void *data, bool drawable)
{
    raster *self = state;
    const cb_raster_chunk *chunk = data;
    if (chunk)
        self->most_slabs = CB_MAX(self->most_slabs, chunk->slab_ends[CB_RASTER_SLAB_TIERS - 1]);
    return cb_store_commit(self, pos, data, drawable);
}

static void report(const cb_raster_frame *frame, cb_cull_result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < frame->entry_count; i++) {
        result->chunks[count] = cb_raster_entry_pos(frame, &frame->entries[i]);
        count += frame->entries[i].verdict == CB_RASTER_KEEP;
    }
    result->count = count;
    result->counters[CHUNKS_GATHERED] = frame->entry_count;
    result->counters[CUBES_GATHERED] = frame->cubes_gathered;
    result->counters[CORNERS_TRANSFORMED] = 8 * frame->work.boxes_transformed;
    result->counters[PIXELS_WRITTEN] = frame->work.pixels_written;
    result->counters[BOXES_TESTED] = frame->work.boxes_tested;
    result->counters[PIXELS_TESTED] = frame->work.pixels_tested;
}

static void cull(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    raster_view *self = state;
    cb_raster_frame *frame = &self->frame;
    const cb_camera *camera = request->camera;
    const uint64_t start_ns = request->now_ns();
    reset(self);
    self->now_ns = request->now_ns;
    self->stage_ns = result->stage_ns;
    self->distance = camera->distance;
    frame->centre = camera->chunk;
    self->drawn = !cb_raster_may_start_in_rock(&self->culler->store, camera) &&
                  cb_raster_views_init(&frame->views, &frame->settings, camera);
    if (self->drawn)
        cb_raster_gather(frame, &self->culler->store, request);
    else
        cb_store_keep_candidates(&self->culler->store, camera, result);
    result->stage_ns[GATHER] = request->now_ns() - start_ns;

    uint64_t waited_ns = 0;
    if (self->drawn && frame->settings.async) {
        const uint64_t handed_ns = request->now_ns();
        self->culler->run_job(self->culler->user, &self->job);
        waited_ns = request->now_ns() - handed_ns;
    } else if (self->drawn) {
        draw_and_test(&self->job);
    }
    if (self->drawn)
        report(frame, result);
    if (frame->settings.async)
        result->main_ns = request->now_ns() - start_ns - waited_ns;
}

/* Adds the part of a box that is in range, which also keeps it within the views' margins. False if
 * there is none, or if it is not a box at all. */
static bool add_box(const raster_view *self, const cb_box *box, cb_raster_boxes *batch)
{
    const cb_raster_frame *frame = &self->frame;
    const int32_t centre[3] = {frame->centre.x, frame->centre.y, frame->centre.z};
    for (int axis = 0; axis < 3; axis++) {
        const double corner = (double)centre[axis] * CB_CHUNK_SIZE;
        const double min = fmax(box->min[axis] - corner, -CB_CHUNK_SIZE * self->distance);
        const double max = fmin(box->max[axis] - corner, CB_CHUNK_SIZE * (self->distance + 1));
        if (!(box->min[axis] <= box->max[axis]) || min > max)
            return false;
        batch->min[axis][batch->count] = (float)(min - frame->views.eye_block[axis]);
        batch->max[axis][batch->count] = (float)(max - frame->views.eye_block[axis]);
    }
    batch->count++;
    return true;
}

static void test_boxes(const void *state, const cb_box *boxes, size_t count, uint8_t *visible)
{
    const raster_view *self = state;
    const cb_raster_frame *frame = &self->frame;
    cb_raster_boxes batch = {0};
    for (size_t next = 0; self->drawn && next < count;) {
        size_t indices[CB_RASTER_BATCH];
        size_t added = 0;
        for (batch.count = 0; next < count && added < CB_RASTER_BATCH; next++)
            if (visible[next] && add_box(self, &boxes[next], &batch))
                indices[added++] = next;
        bool seen[CB_RASTER_BATCH];
        cb_raster_work work = {0};
        frame->kernels->test(&frame->views.box, &batch, frame->depth, seen, &work);
        for (size_t i = 0; i < added; i++)
            if (!seen[i])
                visible[indices[i]] = 0;
    }
}

static bool get_debug(void *state, cb_culler_debug *debug)
{
    raster_view *self = state;
    if (!cb_raster_debug_fill(&self->debug, &self->frame, self->drawn))
        return false;
    *debug = (cb_culler_debug){
        .depth = self->debug.depth,
        .width_px = self->frame.settings.width_px,
        .height_px = self->frame.settings.height_px,
        .occluders = self->debug.occluders,
        .occluder_count = self->debug.occluder_count,
    };
    return true;
}

const cb_culler_table cb_raster_table = {
    .size = sizeof(cb_culler_table),
    .version = CB_TABLE_VERSION,
    .name = "raster",
    .summary = "draws opaque cubes into a small depth buffer and tests chunks against it",
    .options = cb_raster_options,
    .stages = STAGES,
    .counters = COUNTERS,
    .create = create,
    .destroy = destroy,
    .describe = describe,
    .reset = reset,
    .prepare = prepare,
    .discard = cb_store_discard,
    .commit = commit,
    .invalidate = cb_store_invalidate,
    .remove = cb_store_remove,
    .cull = cull,
    .test_boxes = test_boxes,
    .debug = get_debug,
    .switches = SWITCHES,
    /* By default it comes with the last switch, which would get the credit for it. */
    .switch_conditions = "skip-hidden=off",
    .create_view = create_view,
    .destroy_view = destroy_view,
    .fit_view = fit_view,
    .set_distance = cb_store_set_distance,
};
