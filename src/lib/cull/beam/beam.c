/* The beam culler's table. docs/beam.md gives the method and why it drops nothing visible. */
#include "base/error.h"
#include "lib/cull/beam/parallel/parallel.h"
#include "lib/cull/beam/region/region.h"
#include "lib/cull/beam/reuse/reuse.h"
#include "lib/cull/registry.h"
#include "lib/cull/store_history.h"
#include "lib/view/camera.h"

#define DEBUG_WIDTH_PX 480

enum { QUALITY, REUSE };
static const cb_option OPTIONS[] = {
    {"quality", CB_OPTION_CHOICE, "default",
     "finer beams and more planes cull more and take longer", .choices = "fast|default|best"},
    {"reuse", CB_OPTION_CHOICE, "off",
     "keep an answer while it provably holds; ahead also sweeps the next one as a job",
     .choices = "off|on|ahead"},
    {0},
};

static const char *const STAGES[] = {"skyline", "grid", NULL};
static const char *const COUNTERS[] = {"planes",          "tile_rows",   "chunks_met",
                                       "surfaces_tested", "wedge_tiles", "leak_steps",
                                       "region_sweeps",   "reused",      NULL};

typedef struct beam {
    cb_beam_scene scene; /* first, for the scene's functions in the table */
    cb_reuse_mode reuse;
} beam;

typedef struct beam_view {
    cb_heap *heap;
    cb_reuse *reuse;         /* NULL with reuse off */
    cb_beam_sweeper sweeper; /* used only with reuse off */
    cb_camera camera;        /* the last */
    cb_parallel *parallel;   /* for orthographic cameras */
    bool is_parallel;        /* it gave the last result */
    float *debug_depth;
} beam_view;

static void destroy(void *self)
{
    cb_beam_scene_free(self);
    cb_free(cb_store_heap(self), self);
}

static void *create(const cb_culler_setup *setup, cb_error *error)
{
    beam *self = cb_alloc(setup->host, sizeof *self);
    if (self) {
        cb_beam_scene *scene = &self->scene;
        cb_beam_scene_init(scene, setup);
        scene->kernels = cb_beam_kernels_for(setup->isa);
        scene->skyline_kernels = cb_skyline_kernels_for(setup->isa);
        scene->preset = &cb_beam_presets[(int)setup->values[QUALITY].number];
        scene->level = setup->level;
        self->reuse = (cb_reuse_mode)setup->values[REUSE].number;
        if (setup->level > 0 && self->reuse == CB_REUSE_AHEAD)
            self->reuse = CB_REUSE_ON; /* A job could not read the finer levels' answers. */
        if (self->reuse == CB_REUSE_OFF || cb_history_start(&scene->store, cb_beam_opaque_row))
            return self;
        destroy(self);
    }
    (void)cb_fail_memory(error);
    return NULL;
}

static void describe(const void *state, cb_culler_traits *traits)
{
    const beam *self = state;
    traits->isa = self->scene.skyline_kernels->isa;
    traits->background = self->reuse == CB_REUSE_AHEAD;
}

static void destroy_view(void *self)
{
    beam_view *view = self;
    if (view->reuse)
        cb_reuse_destroy(view->reuse);
    if (view->sweeper.pass.scene)
        cb_beam_sweeper_free(&view->sweeper);
    cb_parallel_destroy(view->parallel);
    cb_free(view->heap, view->debug_depth);
    cb_free(view->heap, view);
}

static void *create_view(const void *state, cb_error *error)
{
    (void)error;
    const beam *self = state;
    cb_heap *heap = cb_store_heap(&self->scene.store);
    beam_view *view = cb_alloc(heap, sizeof *view);
    if (!view)
        return NULL;
    *view = (beam_view){
        .heap = heap, .parallel = cb_parallel_create(&self->scene.store, self->scene.max_distance)};
    if (self->reuse != CB_REUSE_OFF)
        view->reuse = cb_reuse_create(&self->scene, self->reuse);
    const bool can_sweep = self->reuse == CB_REUSE_OFF
                               ? cb_beam_sweeper_init(&view->sweeper, &self->scene)
                               : view->reuse != NULL;
    if (can_sweep && view->parallel)
        return view;
    destroy_view(view);
    return NULL;
}

static bool fit_view(void *self)
{
    beam_view *view = self;
    return (view->reuse ? cb_reuse_fit(view->reuse) : cb_beam_sweeper_fit(&view->sweeper)) &&
           cb_parallel_fit(view->parallel);
}

static void reset(void *self)
{
    beam_view *view = self;
    if (view->reuse)
        cb_reuse_reset(view->reuse);
}

static const cb_beam_sweeper *last_sweeper(const beam_view *view)
{
    return view->reuse ? cb_reuse_sweeper(view->reuse) : &view->sweeper;
}

static void cull_nodes(beam_view *view, const cb_cull_request *request, cb_cull_result *result)
{
    const cb_beam_sweeper *finer = request->finer ? last_sweeper(request->finer) : NULL;
    const cb_beam_lead lead = {finer, finer ? finer->sweeps : 0, request->finer_reach};
    if (view->reuse) {
        cb_reuse_follow(view->reuse, lead, request, result);
    } else {
        view->sweeper.lead = lead;
        cb_beam_sweep(&view->sweeper, &(cb_beam_rays){.camera = *request->camera}, request, result);
    }
    cb_beam_drop_behind_finer(last_sweeper(view), request->camera, result);
}

static void cull(void *self, const cb_cull_request *request, cb_cull_result *result)
{
    beam_view *view = self;
    view->camera = *request->camera;
    view->is_parallel = cb_camera_is_orthographic(request->camera);
    if (view->is_parallel)
        cb_parallel_cull(view->parallel, request->camera, result);
    else if (last_sweeper(view)->pass.scene->level > 0)
        cull_nodes(view, request, result);
    else if (view->reuse)
        cb_reuse_cull(view->reuse, request, result);
    else
        cb_beam_sweep(&view->sweeper, &(cb_beam_rays){.camera = *request->camera}, request, result);
}

static cb_job *take_job(void *self)
{
    beam_view *view = self;
    return view->reuse ? cb_reuse_take_job(view->reuse) : NULL;
}

static bool cull_region(void *self, const cb_region_query *query, cb_cull_result *result)
{
    beam_view *view = self;
    return cb_beam_cull_region(view->reuse ? cb_reuse_lend_sweeper(view->reuse) : &view->sweeper,
                               query, result);
}

static void test_boxes(const void *self, const cb_box *boxes, size_t count, uint8_t *visible)
{
    const beam_view *view = self;
    if (view->is_parallel) {
        cb_parallel_test_boxes(view->parallel, boxes, count, visible);
        return;
    }
    for (size_t i = 0; i < count; i++)
        visible[i] = visible[i] && cb_beam_sees_box(last_sweeper(view), &boxes[i]);
}

static bool debug(void *self, cb_culler_debug *out)
{
    beam_view *view = self;
    if (view->is_parallel)
        return true; /* there is no depth to show */
    const cb_beam_sweeper *sweeper = last_sweeper(view);
    const cb_camera *camera = &view->camera;
    const int32_t longer = CB_MAX(camera->width_px, camera->height_px);
    const int32_t width = CB_MAX(camera->width_px * DEBUG_WIDTH_PX / longer, 1);
    const int32_t height = CB_MAX(camera->height_px * DEBUG_WIDTH_PX / longer, 1);
    cb_free(view->heap, view->debug_depth);
    view->debug_depth = cb_alloc(view->heap, (size_t)width * (size_t)height * sizeof(float));
    if (!view->debug_depth)
        return false;
    for (int32_t y = 0; y < height; y++) {
        for (int32_t x = 0; x < width; x++) {
            double ray[3];
            cb_camera_ray(camera, (2.0 * x + 1) / width - 1, 1 - (2.0 * y + 1) / height, ray);
            view->debug_depth[y * width + x] = cb_beam_depth(sweeper, ray);
        }
    }
    *out = (cb_culler_debug){.depth = view->debug_depth, .width_px = width, .height_px = height};
    return true;
}

static void *create_shadow(const void *self, cb_error *error)
{
    (void)error;
    const cb_beam_scene *scene = self;
    return cb_casters_create(&scene->store, scene->max_distance);
}

const cb_culler_table cb_beam_table = {
    .size = sizeof(cb_culler_table),
    .version = CB_TABLE_VERSION,
    .name = "beam",
    .summary = "marches beams from the eye through the blocks themselves",
    .options = OPTIONS,
    .stages = STAGES,
    .counters = COUNTERS,
    .create = create,
    .destroy = destroy,
    .describe = describe,
    .reset = reset,
    .prepare = cb_beam_prepare,
    .discard = cb_beam_discard,
    .commit = cb_beam_commit,
    .invalidate = cb_beam_invalidate,
    .remove = cb_beam_remove,
    .cull = cull,
    .test_boxes = test_boxes,
    .debug = debug,
    .create_view = create_view,
    .destroy_view = destroy_view,
    .fit_view = fit_view,
    .camera_kinds = CB_CAMERA_OBLIQUE | CB_CAMERA_ORTHOGRAPHIC,
    .create_shadow = create_shadow,
    .destroy_shadow = cb_casters_destroy,
    .fit_shadow = cb_casters_fit,
    .cull_casters = cb_casters_cull,
    .test_casters = cb_casters_test,
    .take_job = take_job,
    .cull_region = cull_region,
    .by_level = true,
    .set_distance = cb_beam_set_distance,
};
