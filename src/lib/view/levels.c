/* Frames and shadows for a scene that has nodes, or a range past CB_MAX_DISTANCE.
 *
 * Each level is a scene of its own, with views and shadows of its own, and is culled as chunks are
 * with a camera that is scaled down to it. That is safe for any mix of levels, since a ray that
 * nothing has stopped has not been stopped by that level. What no culler has looked at gets a
 * frustum test, and the levels' lists are then joined. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "lib/view/shadow.h"

#define SPARE_RECEIVERS 256 /* for the engine's own; any more are joined into one box */

/* ---- Memory ---- */

static size_t count_nodes(const cb_scene *scene)
{
    size_t count = 0;
    for (int level = 0; level < CB_LEVELS; level++)
        count += scene->levels[level] ? scene->levels[level]->held.count : 0;
    return count;
}

bool cb_view_fit_levels(cb_view *view)
{
    cb_scene *scene = view->scene;
    if (!view->all && !(view->all = cb_alloc_zeroed(scene->heap, 1, sizeof *view->all)))
        return false;
    cb_view **views = view->all->views;
    views[0] = view;
    for (int level = 1; level < CB_LEVELS; level++)
        if (!views[level] && scene->levels[level] && scene->levels[level]->info.link_count > 0 &&
            !(views[level] = cb_view_create(scene->levels[level], NULL)))
            return false;
    return cb_node_list_fit(&view->all->list, scene->heap, count_nodes(scene));
}

void cb_view_free_levels(cb_view *view)
{
    for (int level = 1; level < CB_LEVELS; level++)
        cb_view_destroy(view->all->views[level]);
    cb_node_list_free(&view->all->list, view->scene->heap);
    cb_free(view->scene->heap, view->all);
}

bool cb_shadow_fit_levels(cb_shadow *shadow)
{
    const cb_scene *scene = shadow->view->scene;
    if (!shadow->all && !(shadow->all = cb_alloc_zeroed(scene->heap, 1, sizeof *shadow->all)))
        return false;
    cb_shadow_levels *all = shadow->all;
    cb_view *const *views = shadow->view->all->views;
    all->shadows[0] = shadow;
    for (int level = 1; level < CB_LEVELS; level++)
        if (!all->shadows[level] && views[level] &&
            !(all->shadows[level] = cb_shadow_create(views[level], NULL)))
            return false;
    return cb_node_list_fit(&all->list, scene->heap, count_nodes(scene)) &&
           CB_HEAP_RESERVE(scene->heap, all->receivers, all->receiver_capacity,
                           count_nodes(scene) + SPARE_RECEIVERS);
}

void cb_shadow_free_levels(cb_shadow *shadow)
{
    cb_heap *heap = shadow->view->scene->heap;
    for (int level = 1; level < CB_LEVELS; level++)
        cb_shadow_destroy(shadow->all->shadows[level]);
    cb_node_list_free(&shadow->all->list, heap);
    cb_free(heap, shadow->all->receivers);
    cb_free(heap, shadow->all);
}

/* ---- What a level's culler takes, and the rest ---- */

static cb_chunk_pos corner_of(cb_chunk_pos region)
{
    return (cb_chunk_pos){8 * region.x, 8 * region.y, 8 * region.z};
}

/* The camera for a level's culler. A range that is too long for cullers is cut to as little as
 * holds the level's nodes, since a culler's time may follow its range. */
static cb_camera camera_for_culler(const cb_scene *scene, const cb_camera *whole)
{
    cb_camera camera = *whole;
    if (whole->distance <= CB_MAX_DISTANCE)
        return camera;
    uint32_t farthest = 1;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&scene->held.regions, entry));) {
        const cb_chunk_pos min = corner_of(entry->pos),
                           max = cb_slot_pos(min, CB_REGION_CHUNKS - 1);
        farthest = CB_MAX(farthest,
                          CB_MAX(cb_pos_apart(min, whole->chunk), cb_pos_apart(max, whole->chunk)));
    }
    const int32_t d = (int32_t)CB_MIN(farthest, CB_MAX_DISTANCE);
    const cb_chunk_pos c = whole->chunk;
    if (cb_range_holds_chunks(whole, (cb_chunk_pos){c.x - d, c.y - d, c.z - d},
                              (cb_chunk_pos){c.x + d, c.y + d, c.z + d}))
        camera.range = CB_RANGE_CUBE;
    camera.distance = camera.range == CB_RANGE_CUBE ? d : CB_MAX_DISTANCE;
    camera.range_blocks = fmin(whole->range_blocks, 16.0 * camera.distance);
    return camera;
}

static void append_level(cb_node_list *list, const cb_cull_result *own, int level)
{
    for (size_t i = 0; i < own->count; i++) {
        list->chunks.unsorted[list->count] = cb_node_at(level, own->chunks[i]);
        list->chunks.floors[list->count++] = own->has_floors ? own->floors[i] : 0;
    }
}

/* Appends the nodes within `volume` that lie outside the range of `culled`, or all if that is NULL.
 * `whole` and the volume are scaled to the level. Returns how near the nearest node outside that
 * range is, in any direction on the level. */
static int32_t append_unculled(cb_node_list *list, const cb_scene *scene, const cb_camera *whole,
                               cb_volume volume, const cb_camera *culled)
{
    for (int i = 0; scene->overhangs.boxes.count > 0 && i < volume.count; i++)
        volume.planes[i].offset -= 2 * CB_MAX_OVERHANG;
    cb_frustum frustum, inner;
    cb_frustum_of_volume(&frustum, whole, &volume);
    cb_frustum_of_volume(&inner, culled ? culled : whole, &(cb_volume){0});
    uint32_t nearest = (uint32_t)inner.distance + 1;
    cb_cull_result rest = {.chunks = list->chunks.unsorted + list->count};
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&scene->held.regions, entry));) {
        const cb_held_region *region = entry->value;
        const cb_chunk_pos corner = corner_of(entry->pos);
        if (culled &&
            cb_range_holds_chunks(culled, corner, cb_slot_pos(corner, CB_REGION_CHUNKS - 1)))
            continue;
        uint64_t inside[8] = {0}, mask[8];
        if (culled) {
            memcpy(inside, region->held, sizeof inside);
            cb_frustum_clip_region(&inner, 0, corner, inside);
        }
        uint64_t columns = 0;
        for (int y = 0; y < 8; y++) {
            mask[y] = region->drawable[y] & ~inside[y];
            columns |= region->held[y] & ~inside[y];
        }
        for (; culled && columns; columns &= columns - 1) {
            cb_chunk_pos pos = cb_slot_pos(corner, cb_ctz64(columns));
            pos.y = whole->chunk.y;
            nearest = CB_MIN(nearest, cb_pos_apart(pos, whole->chunk));
        }
        if (cb_frustum_clip_region(&frustum, frustum.count, corner, mask))
            cb_result_add_mask(&rest, corner, mask);
    }
    append_level(list, &rest, scene->level);
    return (int32_t)nearest;
}

/* ---- Frames ---- */

static void add_work(cb_view *view, const cb_view *own)
{
    for (size_t i = 0; i < view->scene->info.stage_count; i++)
        view->stage_ns[i] += own->stage_ns[i];
    for (size_t i = 0; i < view->scene->info.counter_count; i++)
        view->counts[i] += own->counts[i];
}

/* `finer` tells each level's culler of the one before, and is updated for the next. */
static bool cull_level(cb_view *view, int level, cb_cull_request *finer, cb_error *error)
{
    const cb_scene *scene = view->scene->levels[level];
    cb_view_levels *all = view->all;
    cb_view *own = all->views[level];
    const cb_camera whole = cb_camera_at_level(&all->camera, level);
    if (own) {
        const cb_camera camera = camera_for_culler(scene, &whole);
        own->next_frame = finer->frame;
        if (!cb_view_cull_chunks(own, &camera, finer, error))
            return false;
        append_level(&all->list, &own->result, level);
        all->result.has_floors |= own->result.has_floors;
    }
    cb_volume frustum;
    cb_volume_of_camera(&frustum, &whole);
    const int32_t reach =
        append_unculled(&all->list, scene, &whole, frustum, own ? &own->camera : NULL);
    if (own && scene->level_link < own->link_count) {
        finer->finer = own->states[scene->level_link];
        /* Rays pass through a breach, whatever the culler has found. */
        finer->finer_reach = own->shafts.count > 0 ? 0 : reach;
    }
    if (own && level > 0)
        add_work(view, own);
    return true;
}

bool cb_view_cull_levels(cb_view *view, const cb_camera *camera, cb_error *error)
{
    const cb_scene *scene = view->scene;
    cb_view_levels *all = view->all;
    all->camera = *camera;
    all->list.count = 0;
    all->result = (cb_cull_result){.stage_ns = view->stage_ns, .counters = view->counts};
    cb_cull_request finer = {.frame = view->next_frame};
    if (!cull_level(view, 0, &finer, error))
        return false;
    const uint64_t start_ns = scene->info.background ? scene->now_ns() : 0;
    for (int level = 1; level < CB_LEVELS; level++)
        if (scene->levels[level] && !cull_level(view, level, &finer, error))
            return false;
    cb_node_list_sort(&all->list, scene, camera,
                      cb_camera_is_orthographic(camera) ? camera->forward : NULL, &all->result);
    view->handles = all->list.chunks.handles;
    all->result.main_ns =
        scene->info.background ? view->result.main_ns + scene->now_ns() - start_ns : 0;
    return true;
}

/* ---- Boxes ---- */

/* A box beyond the culler's range is hidden if a smaller copy of it within that range is. */
static bool level_hides_box(const cb_view *own, const cb_camera *whole, const cb_box *box)
{
    const cb_camera *camera = &own->camera;
    const int level = own->scene->level;
    cb_box scaled = cb_box_scaled(*box, 1.0 / (1 << level));
    if (whole->distance > CB_MAX_DISTANCE << level && !cb_camera_range_holds_box(camera, &scaled) &&
        !cb_camera_draw_in(camera,
                           fmin(16.0 * camera->distance,
                                camera->range == CB_RANGE_CUBE ? INFINITY : camera->range_blocks),
                           &scaled))
        return false;
    uint8_t visible;
    cb_view_test_chunk_boxes(own, &scaled, 1, &visible);
    return !visible;
}

bool cb_view_levels_show_box(const cb_view *view, const cb_box *box)
{
    const cb_view_levels *all = view->all;
    bool visible = cb_camera_may_see_box(&all->camera, box);
    for (int level = 0; visible && level < CB_LEVELS; level++)
        visible = !all->views[level] || !level_hides_box(all->views[level], &all->camera, box);
    return visible;
}

/* ---- Shadows ---- */

static void add_receiver(cb_shadow_levels *all, cb_sun *sun, const cb_box *box, double scale)
{
    const cb_box scaled = cb_box_scaled(*box, scale);
    if (sun->receiver_count < all->receiver_capacity)
        all->receivers[sun->receiver_count++] = scaled;
    else
        cb_box_join(&all->receivers[sun->receiver_count - 1], &scaled);
}

/* The sun as one level has it. All that the view kept receives shadows, and the level's culler
 * knows only of its own part of that. */
static cb_sun sun_at_level(cb_shadow *shadow, const cb_sun *whole, int level)
{
    const cb_view *view = shadow->view;
    const double scale = 1.0 / (1 << level);
    cb_sun sun = *whole;
    sun.filter_radius *= scale;
    sun.from_depth *= scale;
    sun.to_depth *= scale;
    sun.receivers = shadow->all->receivers;
    sun.receiver_count = 0;
    const cb_shadow *own = shadow->all->shadows[level];
    if (!own || !own->table)
        return sun;
    const cb_cull_result *kept = &view->all->result;
    for (size_t i = 0; i < kept->count; i++) {
        const cb_chunk_pos node = kept->chunks[i];
        if (cb_node_level(node) == level && cb_in_range(&own->view->camera, cb_node_place(node)))
            continue;
        cb_box box = cb_node_box(node);
        const cb_box *models = cb_map_get(&view->scene->overhangs.boxes, node);
        if (models)
            cb_box_join(&box, models);
        add_receiver(shadow->all, &sun, &box, scale);
    }
    for (size_t i = 0; i < whole->receiver_count; i++)
        add_receiver(shadow->all, &sun, &whole->receivers[i], scale);
    return sun;
}

bool cb_shadow_cull_levels(cb_shadow *shadow, const cb_sun *sun, cb_error *error)
{
    const cb_scene *scene = shadow->view->scene;
    const cb_camera *camera = &shadow->view->all->camera;
    cb_shadow_levels *all = shadow->all;
    all->list.count = 0;
    for (int level = 0; level < CB_LEVELS; level++) {
        if (!scene->levels[level])
            continue;
        cb_shadow *own = all->shadows[level];
        const cb_sun scaled = sun_at_level(shadow, sun, level);
        if (own && !cb_shadow_cull_chunks(own, &scaled, error))
            return false;
        if (own)
            append_level(&all->list, &own->result, level);
        const cb_camera whole = cb_camera_at_level(camera, level);
        cb_volume swept;
        cb_volume_of_casters(&swept, &whole, &scaled);
        append_unculled(&all->list, scene->levels[level], &whole, swept,
                        own ? &own->view->camera : NULL);
    }
    const double light[3] = {-sun->toward[0], -sun->toward[1], -sun->toward[2]};
    cb_node_list_sort(&all->list, scene, camera, light, &all->result);
    return true;
}
