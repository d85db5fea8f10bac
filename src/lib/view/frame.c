/* One frame through every link of a view, and the questions that may follow it. */
#include <assert.h>
#include <string.h>

#include "base/error.h"
#include "base/frustum.h"
#include "base/vector.h"
#include "lib/view/camera.h"
#include "lib/view/view.h"

/* In blocks. The view's notes of which models are hidden last until the eye has moved this far. */
#define NOTED_STEP 2.0

/* The result so far becomes the set that the next link need not test. */
static void mark_dropped(cb_view *view)
{
    const cb_camera *camera = &view->camera;
    memset(view->dropped, 0xff, (cb_range_volume(camera->distance) / 64 + 1) * sizeof(uint64_t));
    for (size_t i = 0; i < view->result.count; i++) {
        if (!cb_in_range(camera, view->list.unsorted[i]))
            continue;
        const size_t index = cb_range_index(camera, view->list.unsorted[i]);
        view->dropped[index / 64] &= ~((uint64_t)1 << (index % 64));
    }
}

static void remove_dropped(cb_cull_result *result, const cb_cull_request *request)
{
    size_t kept = 0;
    for (size_t i = 0; i < result->count; i++) {
        const cb_chunk_pos pos = result->chunks[i];
        result->chunks[kept] = pos;
        if (result->has_floors)
            result->floors[kept] = result->floors[i];
        kept += cb_in_range(request->camera, pos) && !cb_already_dropped(request, pos);
    }
    result->count = kept;
}

/* Returns the time that the calling thread spent waiting. */
static uint64_t run_link(cb_view *view, size_t index, const cb_cull_request *request)
{
    const cb_culler_link *link = &view->scene->info.links[index];
    const cb_link_state *state = &view->scene->states[index];
    uint64_t stage_ns[CB_MAX_NAMES];
    uint64_t counts[CB_MAX_NAMES];
    memset(stage_ns, 0, state->stage_count * sizeof *stage_ns);
    memset(counts, 0, state->counter_count * sizeof *counts);
    cb_cull_result own = {.chunks = view->list.unsorted,
                          .stage_ns = stage_ns,
                          .counters = counts,
                          .floors = view->list.floors};

    const uint64_t start_ns = link->traits.background ? request->now_ns() : 0;
    link->table->cull(view->states[index], request, &own);
    const uint64_t waited_ns =
        link->traits.background ? request->now_ns() - start_ns - own.main_ns : 0;

    for (size_t i = 0; i < state->stage_count; i++)
        view->stage_ns[state->stage_slots[i]] += stage_ns[i];
    for (size_t i = 0; i < state->counter_count; i++)
        view->counts[state->counter_slots[i]] += counts[i];
    /* No ray from the eye comes back into a round range, so a culler may take the whole cube. */
    if (request->dropped || request->camera->range != CB_RANGE_CUBE)
        remove_dropped(&own, request);
    view->result.count = own.count;
    view->result.has_floors = own.has_floors;
    view->hides_as_before &= own.hides_as_before || !link->table->test_boxes;
    return waited_ns;
}

/* Clears visible[i] where a link hides boxes[i]. */
static void ask_links(const cb_view *view, const cb_box *boxes, size_t count, uint8_t *visible)
{
    const cb_culler_link *links = view->scene->info.links;
    for (size_t i = 0; i < view->link_count; i++)
        if (links[i].table->test_boxes)
            links[i].table->test_boxes(view->states[i], boxes, count, visible);
}

static void add_shaft_if_seen(void *context, const cb_rays *rays, const cb_box *breach)
{
    cb_view *view = context;
    uint8_t visible = cb_camera_may_see_box(&view->camera, breach);
    if (visible)
        ask_links(view, breach, 1, &visible);
    if (visible)
        cb_shafts_add(&view->shafts, rays, breach);
}

static void keep_behind_breaches(cb_view *view)
{
    const cb_scene *scene = view->scene;
    const cb_camera *camera = &view->camera;
    bool from_behind = false;
    for (size_t i = 0; i < view->link_count; i++)
        from_behind |= !scene->info.links[i].traits.ignores_borders;
    cb_volume frustum;
    cb_volume_of_camera(&frustum, camera);
    cb_rays rays;
    cb_rays_init(&rays, camera, cb_camera_is_orthographic(camera) ? camera->forward : NULL,
                 &frustum);
    cb_visit_breaches(&scene->held, &rays, from_behind, add_shaft_if_seen, view);
    cb_shafts_keep(&view->shafts, &scene->held, &rays, &view->result);
    view->hides_as_before &= view->shafts.count == 0;
}

/* A model may stick out of the range, where cullers cannot test it. But a ray to it passes first
 * through a copy of its box that is scaled toward the eye until it is in range. This grows the box
 * to hold that copy, for any eye within NOTED_STEP. False unless the camera is a plain one and the
 * copy lies beyond its near plane. */
static bool draw_into_range(const cb_camera *camera, cb_box *box)
{
    const bool is_round = camera->range != CB_RANGE_CUBE;
    double farthest[3];
    for (int axis = 0; axis < 3; axis++)
        farthest[axis] =
            fmax(camera->eye[axis] - box->min[axis], box->max[axis] - camera->eye[axis]);
    const double extent = is_round ? sqrt(cb_dot(farthest, farthest))
                                   : fmax(fmax(farthest[0], farthest[1]), farthest[2]);
    const double inside =
        fmin(16.0 * camera->distance, is_round ? camera->range_blocks : INFINITY) - NOTED_STEP;
    const double share = fmin(inside / (extent + NOTED_STEP), 1);
    if (camera->kind != 0 || inside <= 0 ||
        share * inside <= camera->near_plane * (1 + camera->tan_half_x + camera->tan_half_y))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        const double eye = camera->eye[axis], moves = (1 - share) * NOTED_STEP;
        box->min[axis] = fmin(box->min[axis], eye + share * (box->min[axis] - eye) - moves);
        box->max[axis] = fmax(box->max[axis], eye + share * (box->max[axis] - eye) + moves);
    }
    return true;
}

/* Later frames use this answer too, for as long as the cullers hide what they did. So it does not
 * test the frustum, and it allows for a round range that moves with the eye. */
static bool model_may_show(const void *context, const cb_box *model)
{
    const cb_view *view = context;
    cb_camera inner = view->noted_from;
    inner.range_blocks -= NOTED_STEP;
    cb_box box = *model;
    if (!cb_camera_range_holds_box(&inner, &box) && !draw_into_range(&view->noted_from, &box))
        return true;
    uint8_t visible = 1;
    ask_links(view, &box, 1, &visible);
    return visible || cb_shafts_meet_box(&view->shafts, model);
}

/* Whether what was found out about the models from one camera can hold for another. */
static bool is_nearly_the_same(const cb_camera *a, const cb_camera *b)
{
    const double step[3] = {a->eye[0] - b->eye[0], a->eye[1] - b->eye[1], a->eye[2] - b->eye[2]};
    return a->kind == 0 && b->kind == 0 && cb_pos_equal(a->chunk, b->chunk) &&
           a->distance == b->distance && a->range == b->range &&
           a->range_blocks == b->range_blocks && cb_dot(step, step) <= NOTED_STEP * NOTED_STEP;
}

/* Adds the chunks whose blocks are hidden, or off the screen, but whose models may not be. */
static void keep_overhangs(cb_view *view)
{
    if (!view->hides_as_before || !is_nearly_the_same(&view->noted_from, &view->camera)) {
        view->overhang_notes.round++;
        view->noted_from = view->camera;
        view->hides_as_before = true;
    }
    cb_volume frustum;
    cb_volume_of_camera(&frustum, &view->camera);
    const cb_overhang_search search = {&view->camera, &frustum, model_may_show, view};
    cb_overhangs_keep(&view->scene->overhangs, &view->overhang_notes, &search, &view->result);
}

static bool check_camera(const cb_view *view, const cb_camera *camera, cb_error *error)
{
    if (camera->distance < 0 || camera->distance > view->scene->camera_distance)
        return cb_fail(error, CB_ERR_USAGE,
                       "the camera's distance is %d, but the culler was created for at most %d",
                       (int)camera->distance, (int)view->scene->camera_distance);
    const cb_culler_info *info = &view->scene->info;
    for (size_t i = 0; i < info->link_count; i++) {
        const cb_culler_table *table = info->links[i].table;
        const uint32_t lacking = camera->kind & ~table->camera_kinds;
        if (lacking)
            return cb_fail(
                error, CB_ERR_UNSUPPORTED, "culler %s cannot do %s; beam can", table->name,
                lacking & CB_CAMERA_ORTHOGRAPHIC ? "orthographic cameras" : "oblique near planes");
    }
    return true;
}

bool cb_view_cull_chunks(cb_view *view, const cb_camera *camera, const cb_cull_request *finer,
                         cb_error *error)
{
    if (!cb_view_check_fit(view, error))
        return false;
    const cb_culler_info *info = &view->scene->info;
    cb_cull_request request = {&view->camera, view->next_frame++, .now_ns = view->scene->now_ns,
                               .finer = finer->finer, .finer_reach = finer->finer_reach};
    const uint64_t start_ns = info->background ? request.now_ns() : 0;
    view->camera = *camera;
    view->has_frame = true;
    view->revision = view->scene->revision;
    memset(view->stage_ns, 0, info->stage_count * sizeof(uint64_t));
    memset(view->counts, 0, info->counter_count * sizeof(uint64_t));

    uint64_t waited_ns = 0;
    view->result.count = 0;
    view->result.has_floors = false;
    for (size_t i = 0; i < view->link_count; i++) {
        if (i > 0) {
            mark_dropped(view);
            request.dropped = view->dropped;
        }
        waited_ns += run_link(view, i, &request);
    }
    view->result.chunks = view->list.unsorted;
    view->result.floors = view->list.floors;
    view->shafts.count = 0;
    if (cb_scene_has_breaches(view->scene))
        keep_behind_breaches(view);
    if (view->scene->overhangs.boxes.count > 0)
        keep_overhangs(view);
    assert(view->result.count <= view->list.capacity);
    cb_chunk_list_sort(&view->list, camera,
                       cb_camera_is_orthographic(camera) ? camera->forward : NULL, &view->result);
    cb_chunk_list_find_handles(&view->list, view->scene, view->result.count);
    view->handles = view->list.handles;
    view->result.main_ns = info->background ? request.now_ns() - start_ns - waited_ns : 0;
    return cb_scene_check_links(view->scene, error);
}

bool cb_view_cull(cb_view *view, const cb_camera *camera, const cb_chunk_pos **chunks,
                  size_t *count, cb_error *error)
{
    *chunks = NULL;
    *count = 0;
    if (!check_camera(view, camera, error))
        return false;
    view->has_frame = view->all ? cb_view_cull_levels(view, camera, error)
                                : cb_view_cull_chunks(view, camera, &(cb_cull_request){0}, error);
    if (!view->has_frame)
        return false;
    *chunks = cb_view_result(view)->chunks;
    *count = cb_view_result(view)->count;
    return true;
}

const cb_cull_result *cb_view_result(const cb_view *view)
{
    return view->all && view->all->result.chunks ? &view->all->result : &view->result;
}

const uint8_t *cb_view_floors(const cb_view *view)
{
    const cb_cull_result *result = cb_view_result(view);
    return result->has_floors ? result->floors : NULL;
}

void cb_view_set_frame(cb_view *view, uint64_t frame)
{
    view->next_frame = frame;
}

void cb_view_test_chunk_boxes(const cb_view *view, const cb_box *boxes, size_t count,
                              uint8_t *visible)
{
    for (size_t i = 0; i < count; i++)
        visible[i] = cb_camera_may_see_box(&view->camera, &boxes[i]);
    ask_links(view, boxes, count, visible);
    for (size_t i = 0; view->shafts.count > 0 && i < count; i++)
        visible[i] = visible[i] || (cb_shafts_meet_box(&view->shafts, &boxes[i]) &&
                                    cb_camera_may_see_box(&view->camera, &boxes[i]));
}

void cb_view_test_boxes(const cb_view *view, const cb_box *boxes, size_t count, uint8_t *visible)
{
    const bool is_current = cb_view_is_current(view);
    if (is_current && !view->all)
        cb_view_test_chunk_boxes(view, boxes, count, visible);
    else
        for (size_t i = 0; i < count; i++)
            visible[i] = !is_current || cb_view_levels_show_box(view, &boxes[i]);
}

bool cb_view_debug(cb_view *view, cb_culler_debug *debug, cb_error *error)
{
    const cb_culler_info *info = &view->scene->info;
    *debug = (cb_culler_debug){0};
    for (size_t i = view->link_count; cb_view_is_current(view) && i-- > 0;)
        if (info->links[i].table->debug)
            return info->links[i].table->debug(view->states[i], debug) || cb_fail_memory(error);
    return true;
}
