#include "tool/plan/range.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/memory.h"

static cb_range range_around(cb_chunk_pos c, int32_t d)
{
    return (cb_range){{c.x - d, c.y - d, c.z - d}, {c.x + d + 1, c.y + d + 1, c.z + d + 1}};
}

cb_range cb_range_of(const cb_camera *camera)
{
    return range_around(camera->chunk, camera->distance);
}

cb_range cb_range_of_frame(const cb_frame *frame, const cb_lens *lens)
{
    const cb_chunk_pos eye = {cb_chunk_of((int32_t)floor(frame->pose.x)),
                              cb_chunk_of((int32_t)floor(frame->pose.y)),
                              cb_chunk_of((int32_t)floor(frame->pose.z))};
    return range_around(eye, cb_frame_lens(frame, lens).distance);
}

size_t cb_range_overlap(const cb_range *a, const cb_range *b)
{
    const int32_t x = CB_MIN(a->max.x, b->max.x) - CB_MAX(a->min.x, b->min.x);
    const int32_t y = CB_MIN(a->max.y, b->max.y) - CB_MAX(a->min.y, b->min.y);
    const int32_t z = CB_MIN(a->max.z, b->max.z) - CB_MAX(a->min.z, b->min.z);
    return x > 0 && y > 0 && z > 0 ? (size_t)x * (size_t)y * (size_t)z : 0;
}

/* ---- The difference of two ranges ---- */

static void search_map(const cb_map *map, const cb_range *in, const cb_range *not_in,
                       cb_pos_list *list)
{
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(map, entry));) {
        if (cb_range_has(in, entry->pos) && !cb_range_has(not_in, entry->pos))
            cb_pos_list_add(list, entry->pos);
    }
}

static void search_difference(const cb_map *map, const cb_range *in, const cb_range *not_in,
                              cb_pos_list *list)
{
    cb_chunk_pos pos;
    for (pos.y = in->min.y; pos.y < in->max.y; pos.y++) {
        for (pos.z = in->min.z; pos.z < in->max.z; pos.z++) {
            for (pos.x = in->min.x; pos.x < in->max.x; pos.x++) {
                if (cb_range_has(not_in, pos))
                    pos.x = not_in->max.x - 1;
                else if (cb_map_get(map, pos))
                    cb_pos_list_add(list, pos);
            }
        }
    }
}

void cb_range_difference(const cb_map *map, const cb_range *in, const cb_range *not_in,
                         cb_pos_list *list)
{
    list->count = 0;
    if (map->count < cb_range_overlap(in, in) - cb_range_overlap(in, not_in))
        search_map(map, in, not_in, list);
    else
        search_difference(map, in, not_in, list);
}

/* ---- All the ranges of a path ---- */

/* Ranges are marked on cells of 8x8x8 chunks, so that a frame costs a few dozen words rather than
 * thousands of chunks. A chunk is bit z * 8 + x of word y. */
typedef struct cell {
    uint64_t reached[8];
} cell;

static cb_chunk_pos cell_of(cb_chunk_pos pos)
{
    return (cb_chunk_pos){pos.x >> 3, pos.y >> 3, pos.z >> 3};
}

static void mark_cell(cell *marks, cb_chunk_pos key, const cb_range *box)
{
    const int32_t corner[3] = {key.x * 8, key.y * 8, key.z * 8};
    const int32_t min[3] = {box->min.x, box->min.y, box->min.z};
    const int32_t max[3] = {box->max.x, box->max.y, box->max.z};
    int32_t low[3];
    int32_t high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = CB_MAX(min[axis] - corner[axis], 0);
        high[axis] = CB_MIN(max[axis] - 1 - corner[axis], 7);
        if (low[axis] > high[axis])
            return;
    }
    const uint64_t row = (2U << high[0]) - (1U << low[0]);
    uint64_t layer = 0;
    for (int32_t z = low[2]; z <= high[2]; z++)
        layer |= row << (8 * z);
    for (int32_t y = low[1]; y <= high[1]; y++)
        marks->reached[y] |= layer;
}

/* Goes through the range's cells or the world's, whichever are fewer. */
static void mark_range(const cb_map *cells, const cb_range *box)
{
    const cb_chunk_pos low = cell_of(box->min);
    const cb_chunk_pos high =
        cell_of((cb_chunk_pos){box->max.x - 1, box->max.y - 1, box->max.z - 1});
    const int32_t volume = (high.x - low.x + 1) * (high.y - low.y + 1) * (high.z - low.z + 1);
    if ((size_t)volume > cells->count) {
        for (const cb_map_entry *entry = NULL; (entry = cb_map_next(cells, entry));)
            mark_cell(entry->value, entry->pos, box);
        return;
    }
    for (cb_chunk_pos key = low; key.x <= high.x; key.x++) {
        for (key.y = low.y; key.y <= high.y; key.y++) {
            for (key.z = low.z; key.z <= high.z; key.z++) {
                cell *marks = cb_map_get(cells, key);
                if (marks)
                    mark_cell(marks, key, box);
            }
        }
    }
}

void cb_reach_list(const cb_world *world, const cb_path *path, const cb_lens *lens,
                   cb_frame_range frames, cb_pos_list *list)
{
    cb_map cells = {0};
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));)
        cb_need_block(cb_map_get_or_add(&cells, cell_of(entry->pos), sizeof(cell)));
    cb_range last = {0};
    for (size_t i = frames.first; i < frames.end; i++) {
        const cb_range box = cb_range_of_frame(&path->frames[i], lens);
        if (i == frames.first || memcmp(&box, &last, sizeof box) != 0)
            mark_range(&cells, &box);
        last = box;
    }
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        const cb_chunk_pos pos = entry->pos;
        const cell *marks = cb_map_get(&cells, cell_of(pos));
        if (marks->reached[pos.y & 7] >> ((pos.z & 7) * 8 + (pos.x & 7)) & 1)
            cb_pos_list_add(list, pos);
    }
    cb_pos_list_sort(list);

    cb_map_free_all(&cells);
}
