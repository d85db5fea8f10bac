/* The region query. A culler answers for a small box within one chunk, so a larger one is cut into
 * such pieces, and their answers are joined. */
#include <math.h>

#include "base/array.h"
#include "base/frustum.h"
#include "base/sized.h"
#include "lib/view/view.h"

#define PIECE_SIDE 1.25                      /* in blocks; see cull_region in cullbench.h */
#define MOST_PIECES (CB_MAX_REGION_SIDE + 2) /* along one axis */

/* One axis of the box, cut at chunk borders and then into equal parts. */
typedef struct pieces {
    double from[MOST_PIECES], to[MOST_PIECES];
    int32_t chunk[MOST_PIECES];
    int count;
} pieces;

static pieces cut_axis(double min, double max)
{
    pieces cut = {.count = 0};
    for (int32_t chunk = cb_chunk_of((int32_t)floor(min)); 16.0 * chunk <= max; chunk++) {
        const double from = fmax(min, 16.0 * chunk), to = fmin(max, 16.0 * chunk + 16);
        const int parts = CB_MAX((int)ceil((to - from) / PIECE_SIDE), 1);
        for (int i = 0; i < parts; i++, cut.count++) {
            cut.from[cut.count] = i == 0 ? from : cut.to[cut.count - 1];
            cut.to[cut.count] = i == parts - 1 ? to : from + (to - from) * (i + 1) / parts;
            cut.chunk[cut.count] = chunk;
        }
    }
    return cut;
}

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
        if (!(min <= max && max - min <= CB_MAX_REGION_SIDE && min >= -CB_MAX_COORDINATE &&
              max <= CB_MAX_COORDINATE))
            return cb_fail(error, CB_ERR_LIMIT,
                           "the eyes run from %g to %g along %c; expected a side of 0 to %d "
                           "blocks, within %d of the origin",
                           min, max, "xyz"[axis], CB_MAX_REGION_SIDE, CB_MAX_COORDINATE);
    }
    return true;
}

/* One piece's sweep, which the link can now test boxes against. */
typedef struct swept_piece {
    const cb_culler_table *table;
    void *state;
    cb_camera range; /* only its chunk and distance */
} swept_piece;

static bool may_see(const swept_piece *piece, const cb_box *box)
{
    uint8_t visible = cb_camera_range_meets_box(&piece->range, box);
    if (visible && piece->table->test_boxes)
        piece->table->test_boxes(piece->state, box, 1, &visible);
    return visible;
}

/* Appends the piece's chunks to the view's `region_chunks`, of which there are *count. */
static bool add_piece(cb_view *view, const swept_piece *piece, const cb_box *eyes,
                      const cb_region_query *query, size_t *count)
{
    const cb_scene *scene = view->scene;
    if (!CB_HEAP_RESERVE(scene->heap, view->region_chunks, view->region_capacity,
                         *count + view->list.capacity + scene->overhang_at.count))
        return false;
    uint64_t stage_ns[CB_MAX_NAMES] = {0}, counters[CB_MAX_NAMES] = {0};
    cb_cull_result found = {
        .chunks = view->region_chunks + *count, .stage_ns = stage_ns, .counters = counters};
    piece->table->cull_region(piece->state, eyes, piece->range.chunk, query->distance, &found);
    const size_t swept_count = found.count;
    for (size_t i = 0; i < scene->overhang_at.count; i++) {
        const cb_overhang *model = scene->overhangs[i];
        if (cb_in_range(&piece->range, model->pos) &&
            (!cb_camera_range_holds_box(&piece->range, &model->box) || may_see(piece, &model->box)))
            found.chunks[found.count++] = model->pos;
    }
    for (size_t i = 0; i < query->box_count; i++)
        query->visible[i] = query->visible[i] || may_see(piece, &query->boxes[i]);
    const bool may_repeat = *count > 0 || found.count > swept_count;
    *count = may_repeat ? cb_pos_sort(view->region_chunks, *count + found.count) : found.count;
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
        !check_query(view, &own, error))
        return false;

    view->has_frame = false;
    for (size_t i = 0; i < own.box_count; i++)
        own.visible[i] = 0;
    const pieces x = cut_axis(own.eyes.min[0], own.eyes.max[0]),
                 y = cut_axis(own.eyes.min[1], own.eyes.max[1]),
                 z = cut_axis(own.eyes.min[2], own.eyes.max[2]);
    size_t total = 0;
    for (int n = 0; n < x.count * y.count * z.count; n++) {
        const int i = n % x.count, j = n / x.count % y.count, k = n / x.count / y.count;
        const cb_box eyes = {{x.from[i], y.from[j], z.from[k]}, {x.to[i], y.to[j], z.to[k]}};
        const swept_piece piece = {
            info->links[link].table,
            view->states[link],
            {.chunk = {x.chunk[i], y.chunk[j], z.chunk[k]}, .distance = own.distance}};
        if (!add_piece(view, &piece, &eyes, &own, &total))
            return cb_fail_memory(error);
    }
    *chunks = view->region_chunks;
    *count = total;
    return true;
}
