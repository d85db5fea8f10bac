/* The region query: checking it, passing it to a culler, and adding the models and breaches that
 * cullers know nothing of. */
#include <math.h>
#include <string.h>

#include "base/sized.h"
#include "lib/view/view.h"

/* In blocks. An eye plus and minus half the greatest side may round to more, in floats too. */
#define SIDE_ROUNDING 0.25

static bool check_query(const cb_view *view, const cb_region_query *query, cb_error *error)
{
    if (query->distance < 0 || query->distance > view->scene->max_distance)
        return cb_fail(error, CB_ERR_USAGE,
                       "the query's distance is %d, but the scene was created for at most %d",
                       (int)query->distance, (int)view->scene->max_distance);
    if (query->box_count > 0 && (!query->boxes || !query->visible))
        return cb_fail(error, CB_ERR_USAGE,
                       "a query with a box_count needs both boxes and visible");
    for (int axis = 0; axis < 3; axis++) {
        const double min = query->eyes.min[axis], max = query->eyes.max[axis];
        if (!(min <= max && max - min <= CB_MAX_REGION_SIDE + SIDE_ROUNDING &&
              min >= -CB_MAX_COORDINATE && max <= CB_MAX_COORDINATE))
            return cb_fail(error, CB_ERR_LIMIT,
                           "the eyes run from %g to %g along %c; expected a side of 0 to %d "
                           "blocks, within %d of the origin",
                           min, max, "xyz"[axis], CB_MAX_REGION_SIDE, CB_MAX_COORDINATE);
    }
    return true;
}

/* The caller's boxes, then the breaches, then models that keep their owners if they can be seen. */
typedef struct box_list {
    cb_box *boxes;
    uint8_t *visible;
    cb_chunk_pos *owners;
    size_t count;
} box_list;

/* Lists a chunk's models if it is in range of an eye. Cullers know nothing of space beyond the
 * range, so a model that reaches out there is visible from the start. */
static void add_models(box_list *list, const cb_region_query *query, cb_chunk_pos pos,
                       const cb_box *box)
{
    const cb_box own = cb_chunk_box(pos);
    const double reach = 16.0 * query->distance;
    bool leaves_range = false;
    for (int axis = 0; axis < 3; axis++) {
        const double first = 16 * floor(query->eyes.min[axis] / 16),
                     last = 16 * floor(query->eyes.max[axis] / 16);
        if (own.min[axis] < first - reach || own.min[axis] > last + reach)
            return;
        leaves_range |= box->min[axis] < last - reach || box->max[axis] > first + 16 + reach;
    }
    list->boxes[list->count] = *box;
    list->visible[list->count] = leaves_range;
    list->owners[list->count++] = pos;
}

static void add_breach(void *context, const cb_rays *rays, const cb_box *breach)
{
    (void)rays;
    box_list *list = context;
    list->boxes[list->count++] = *breach;
}

/* The chunk that holds a point, moved by `offset` chunks on every axis. */
static cb_chunk_pos chunk_beyond(const double point[3], int32_t offset)
{
    return (cb_chunk_pos){(int32_t)floor(point[0] / 16) + offset,
                          (int32_t)floor(point[1] / 16) + offset,
                          (int32_t)floor(point[2] / 16) + offset};
}

/* Leaves the chunks in view->region_chunks. False when out of memory. */
static bool ask(cb_view *view, size_t index, const cb_region_query *query, box_list *list,
                size_t *count)
{
    const cb_scene *scene = view->scene;
    const cb_culler_link *link = &scene->info.links[index];
    const cb_rays rays = {.eyes = query->eyes,
                          .min = chunk_beyond(query->eyes.min, -query->distance),
                          .max = chunk_beyond(query->eyes.max, query->distance)};
    for (; list->count < query->box_count; list->count++)
        list->boxes[list->count] = query->boxes[list->count];
    if (cb_scene_has_breaches(scene))
        cb_visit_breaches(&scene->held, &rays, !link->traits.ignores_borders, add_breach, list);
    const size_t first_model = list->count;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&scene->overhangs.boxes, entry));)
        add_models(list, query, entry->pos, entry->value);
    if (!CB_HEAP_RESERVE(scene->heap, view->region_chunks, view->region_capacity,
                         scene->held.count + list->count + 1))
        return false;

    const cb_region_query all = {sizeof all,  query->distance, query->eyes,
                                 list->boxes, list->count,     list->visible};
    uint64_t stage_ns[CB_MAX_NAMES] = {0}, counters[CB_MAX_NAMES] = {0};
    cb_cull_result found = {
        .chunks = view->region_chunks, .stage_ns = stage_ns, .counters = counters};
    if (view->link_count == 0)
        memset(list->visible, 1, list->count);
    else if (!link->table->cull_region(view->states[index], &all, &found))
        return false;

    cb_shafts *shafts = &view->shafts;
    shafts->count = 0;
    for (size_t i = query->box_count; i < first_model; i++)
        if (list->visible[i])
            cb_shafts_add(shafts, &rays, &list->boxes[i]);
    cb_shafts_keep(shafts, &scene->held, &rays, &found);
    for (size_t i = 0; i < query->box_count; i++)
        query->visible[i] = list->visible[i] || cb_shafts_meet_box(shafts, &list->boxes[i]);
    size_t total = found.count;
    for (size_t i = first_model; i < list->count; i++)
        if (list->visible[i] || cb_shafts_meet_box(shafts, &list->boxes[i]))
            found.chunks[total++] = list->owners[i];
    if (total > found.count)
        total = cb_pos_sort(found.chunks, total);

    if (!CB_HEAP_RESERVE(scene->heap, view->region_handles, view->region_handle_capacity,
                         total + 1))
        return false;
    cb_held_handles(&scene->held, found.chunks, total, view->region_handles);
    view->handles = view->region_handles;
    *count = total;
    return true;
}

bool cb_view_cull_region(cb_view *view, const cb_region_query *query, const cb_chunk_pos **chunks,
                         size_t *count, cb_error *error)
{
    const cb_culler_info *info = &view->scene->info;
    *chunks = NULL;
    *count = 0;
    size_t link = 0;
    while (link < info->link_count && !info->links[link].table->cull_region)
        link++;
    if (link == info->link_count)
        return cb_fail(error, CB_ERR_UNSUPPORTED, "culler %s cannot answer for a region; beam can",
                       info->links[0].table->name);
    cb_region_query own;
    if (!CB_READ_SIZED(cb_region_query, visible, &own, query, error) ||
        !check_query(view, &own, error) || !cb_view_check_fit(view, error))
        return false;

    view->has_frame = false;
    cb_heap *heap = view->scene->heap;
    const size_t most =
        own.box_count + view->scene->held.breach_count + view->scene->overhangs.boxes.count + 1;
    box_list list = {cb_alloc_zeroed(heap, most, sizeof *list.boxes),
                     cb_alloc_zeroed(heap, most, sizeof *list.visible),
                     cb_alloc_zeroed(heap, most, sizeof *list.owners), 0};
    const bool ok =
        list.boxes && list.visible && list.owners && ask(view, link, &own, &list, count);
    cb_free(heap, list.boxes);
    cb_free(heap, list.visible);
    cb_free(heap, list.owners);
    *chunks = ok ? view->region_chunks : NULL;
    return ok || cb_fail_memory(error);
}
