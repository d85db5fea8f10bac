/* A view's shadow casters: checking the question, passing it to a culler, and adding the models
 * that cullers know nothing of. docs/shadows.md has the definitions. */
#include "lib/view/shadow.h"

#include <assert.h>

#include "base/sized.h"
#include "base/vector.h"

static bool start_pass(cb_shadow *shadow, cb_error *error)
{
    const cb_scene *scene = shadow->view->scene;
    for (size_t i = shadow->view->link_count; !shadow->table && i-- > 0;) {
        const cb_culler_table *table = scene->info.links[i].table;
        if (!table->create_shadow)
            continue;
        if (!table->destroy_shadow || !table->fit_shadow || !table->cull_casters)
            return cb_fail(error, CB_ERR_INPUT,
                           "culler %s has create_shadow, so it needs destroy_shadow, fit_shadow "
                           "and cull_casters too",
                           table->name);
        cb_error cause = {CB_ERR_MEMORY, "out of memory"};
        shadow->state = table->create_shadow(scene->states[i].self, &cause);
        if (!shadow->state)
            return cb_fail(error, cause.status, "culler %s: %s", table->name, cause.message);
        shadow->table = table;
        shadow->ignores_borders = scene->info.links[i].traits.ignores_borders;
    }
    return true;
}

/* Grows the buffers for the scene as it now is. False when out of memory. */
static bool fit(cb_scene_reader *reader)
{
    cb_shadow *shadow = (cb_shadow *)reader;
    const cb_scene *scene = shadow->view->scene;
    const size_t overhangs = scene->overhangs.boxes.count;
    return start_pass(shadow, NULL) && (!shadow->view->all || cb_shadow_fit_levels(shadow)) &&
           (!shadow->table || shadow->table->fit_shadow(shadow->state)) &&
           cb_chunk_list_fit(&shadow->list, scene) &&
           CB_HEAP_RESERVE(scene->heap, shadow->models, shadow->model_capacity, overhangs) &&
           cb_overhang_notes_fit(&shadow->overhang_notes, &scene->overhangs);
}

static void unfit(cb_scene_reader *reader)
{
    cb_shadow *shadow = (cb_shadow *)reader;
    if (shadow->table)
        shadow->table->destroy_shadow(shadow->state);
    shadow->table = NULL;
}

cb_shadow *cb_shadow_create(cb_view *view, cb_error *error)
{
    cb_shadow *shadow = cb_alloc_zeroed(view->scene->heap, 1, sizeof *shadow);
    if (!shadow)
        return cb_fail_null_memory(error);
    shadow->view = view;
    shadow->reader = (cb_scene_reader){view->shadows, fit, unfit};
    view->shadows = &shadow->reader;
    if (start_pass(shadow, error) && (fit(&shadow->reader) || cb_fail_memory(error)))
        return shadow;
    cb_shadow_destroy(shadow);
    return NULL;
}

void cb_shadow_destroy(cb_shadow *shadow)
{
    if (!shadow)
        return;
    cb_scene_reader_unlink(&shadow->view->shadows, &shadow->reader);

    cb_heap *heap = shadow->view->scene->heap;
    if (shadow->all)
        cb_shadow_free_levels(shadow);
    unfit(&shadow->reader);
    cb_chunk_list_free(&shadow->list, heap);
    cb_free(heap, shadow->models);
    cb_free(heap, shadow->overhang_notes.clusters);
    cb_free(heap, shadow);
}

static bool check_receivers(const cb_sun *sun, cb_error *error)
{
    if (sun->receiver_count > 0 && !sun->receivers)
        return cb_fail(error, CB_ERR_USAGE, "the sun has %zu receivers, but no array of them",
                       sun->receiver_count);
    for (size_t i = 0; i < sun->receiver_count; i++)
        for (int axis = 0; axis < 3; axis++)
            if (!(sun->receivers[i].min[axis] <= sun->receivers[i].max[axis]))
                return cb_fail(error, CB_ERR_INPUT, "receiver %zu runs from %g to %g along %c", i,
                               sun->receivers[i].min[axis], sun->receivers[i].max[axis],
                               "xyz"[axis]);
    return true;
}

bool cb_sun_read(cb_sun *sun, const cb_sun *given, cb_error *error)
{
    if (!CB_READ_SIZED(cb_sun, receiver_count, sun, given, error))
        return false;
    if (!cb_normalise(sun->toward))
        return cb_fail(error, CB_ERR_INPUT, "the sun is toward %g, %g, %g; expected a direction",
                       given->toward[0], given->toward[1], given->toward[2]);
    if (!(sun->filter_radius >= 0 && sun->filter_radius <= CB_MAX_FILTER_RADIUS))
        return cb_fail(error, CB_ERR_INPUT, "the filter's radius is %g blocks; expected 0 to %d",
                       sun->filter_radius, CB_MAX_FILTER_RADIUS);
    sun->from_depth = sun->from_depth == 0 ? -INFINITY : sun->from_depth;
    sun->to_depth = sun->to_depth == 0 ? INFINITY : sun->to_depth;
    if (!(sun->from_depth < sun->to_depth))
        return cb_fail(error, CB_ERR_INPUT,
                       "the cascade is from depth %g to %g; expected the first to be the less",
                       given->from_depth, given->to_depth);
    return check_receivers(sun, error);
}

/* What engines draw without occlusion culling. */
static void keep_swept_frustum(cb_shadow *shadow)
{
    const cb_camera *camera = &shadow->view->camera;
    cb_frustum swept;
    cb_frustum_of_volume(&swept, camera, &shadow->swept);
    cb_region_walk walk = cb_regions_in_range(&shadow->view->scene->held.regions, camera);
    for (const cb_held_region *region; (region = cb_region_walk_next(&walk));) {
        uint64_t mask[8];
        memcpy(mask, region->drawable, sizeof mask);
        if (cb_frustum_clip_region(&swept, swept.count, walk.corner, mask))
            cb_result_add_mask(&shadow->result, walk.corner, mask);
    }
}

static void run_pass(cb_shadow *shadow, const cb_sun *sun)
{
    const cb_view *view = shadow->view;
    const cb_map *overhangs = &view->scene->overhangs.boxes;
    cb_caster_request request = {
        .size = sizeof request,
        .camera = &view->camera,
        .sun = sun,
        .chunks = view->result.chunks,
        .chunk_count = view->result.count,
        .models = shadow->models,
    };
    for (size_t i = 0; request.model_count < overhangs->count && i < request.chunk_count; i++) {
        const cb_box *overhang = cb_map_get(overhangs, request.chunks[i]);
        if (overhang)
            shadow->models[request.model_count++] = *overhang;
    }
    shadow->table->cull_casters(shadow->state, &request, &shadow->result);
}

static void add_shaft_if_lit(void *context, const cb_rays *rays, const cb_box *breach)
{
    cb_shadow *shadow = context;
    uint8_t casts = cb_volume_meets_box(&shadow->swept, breach);
    if (casts && shadow->table->test_casters)
        shadow->table->test_casters(shadow->state, breach, 1, &casts);
    if (casts)
        cb_shafts_add(&shadow->shafts, rays, breach);
}

static void keep_behind_breaches(cb_shadow *shadow, const double light[3])
{
    const cb_held *held = &shadow->view->scene->held;
    cb_rays rays;
    cb_rays_init(&rays, &shadow->view->camera, light, &shadow->swept);
    cb_visit_breaches(held, &rays, !shadow->ignores_borders, add_shaft_if_lit, shadow);
    cb_shafts_keep(&shadow->shafts, held, &rays, &shadow->result);
}

static bool may_cast(const void *shadow, const cb_box *box)
{
    uint8_t casts;
    cb_shadow_test_boxes(shadow, box, 1, &casts);
    return casts;
}

/* Adds the chunks whose blocks shade nothing, but whose models may. */
static void keep_overhanging_casters(cb_shadow *shadow)
{
    const cb_overhang_search search = {&shadow->view->camera, &shadow->swept, may_cast, shadow};
    shadow->overhang_notes.round++;
    cb_overhangs_keep(&shadow->view->scene->overhangs, &shadow->overhang_notes, &search,
                      &shadow->result);
}

bool cb_shadow_cull_chunks(cb_shadow *shadow, const cb_sun *sun, cb_error *error)
{
    const cb_view *view = shadow->view;
    shadow->has_frame = true;
    shadow->revision = view->revision;
    cb_volume_of_casters(&shadow->swept, &view->camera, sun);
    shadow->result = (cb_cull_result){.chunks = shadow->list.unsorted};
    if (shadow->table)
        run_pass(shadow, sun);
    else
        keep_swept_frustum(shadow);
    shadow->has_frame = cb_scene_check_links(view->scene, error);
    if (!shadow->has_frame)
        return false;
    const double light[3] = {-sun->toward[0], -sun->toward[1], -sun->toward[2]};
    shadow->shafts.count = 0;
    if (shadow->table && cb_scene_has_breaches(view->scene))
        keep_behind_breaches(shadow, light);
    if (view->scene->overhangs.boxes.count > 0)
        keep_overhanging_casters(shadow);
    assert(shadow->result.count <= shadow->list.capacity);

    cb_chunk_list_sort(&shadow->list, &view->camera, light, &shadow->result);
    cb_chunk_list_find_handles(&shadow->list, view->scene, shadow->result.count);
    return true;
}

bool cb_shadow_cull(cb_shadow *shadow, const cb_sun *sun, const cb_chunk_pos **chunks,
                    size_t *count, cb_error *error)
{
    const cb_view *view = shadow->view;
    *chunks = NULL;
    *count = 0;
    shadow->has_frame = false;
    cb_sun own;
    if (!cb_sun_read(&own, sun, error))
        return false;
    if (!cb_view_is_current(view))
        return cb_fail(error, CB_ERR_USAGE, "%s; cull the view first",
                       view->has_frame ? "a chunk has changed since the view's last frame"
                                       : "the view has no frame");
    shadow->has_frame = view->all ? cb_shadow_cull_levels(shadow, &own, error)
                                  : cb_shadow_cull_chunks(shadow, &own, error);
    if (!shadow->has_frame)
        return false;
    const cb_cull_result *result = view->all ? &shadow->all->result : &shadow->result;
    *chunks = result->chunks;
    *count = result->count;
    return true;
}

const uint64_t *cb_shadow_handles(const cb_shadow *shadow)
{
    return shadow->all && shadow->all->result.chunks ? shadow->all->list.chunks.handles
                                                     : shadow->list.handles;
}

void cb_shadow_test_boxes(const cb_shadow *shadow, const cb_box *boxes, size_t count,
                          uint8_t *casts)
{
    const bool is_current = shadow->has_frame && shadow->revision == shadow->view->scene->revision;
    for (size_t i = 0; i < count; i++)
        casts[i] = !is_current || cb_volume_meets_box(&shadow->swept, &boxes[i]);
    if (is_current && shadow->table && shadow->table->test_casters)
        shadow->table->test_casters(shadow->state, boxes, count, casts);
    for (size_t i = 0; shadow->shafts.count > 0 && i < count; i++)
        casts[i] = casts[i] || (cb_shafts_meet_box(&shadow->shafts, &boxes[i]) &&
                                cb_volume_meets_box(&shadow->swept, &boxes[i]));
}
