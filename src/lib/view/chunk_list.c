#include "lib/view/chunk_list.h"

#include <string.h>

#include "base/array.h"

static bool make_room(cb_chunk_list *list, cb_heap *heap, size_t count, size_t most)
{
    /* One spare place lets a culler write a chunk before it decides whether to count it. */
    const size_t needed = CB_MIN(count, most) + 1;
    if (needed <= list->capacity)
        return true;
    /* An even capacity keeps the handles, which follow the sorted chunks, aligned. */
    cb_chunk_list grown = {.handles = list->handles,
                           .capacity = (CB_MIN(needed + needed / 2 + 64, most + 1) + 1) / 2 * 2};
    grown.unsorted = cb_alloc(heap, grown.capacity * sizeof *grown.unsorted);
    grown.sorted = cb_alloc_zeroed(
        heap, grown.capacity, sizeof *grown.sorted + sizeof *grown.handles + sizeof *grown.floors);
    grown.steps = cb_alloc(heap, grown.capacity * sizeof *grown.steps);
    grown.floors = cb_alloc(heap, grown.capacity);
    if (!grown.unsorted || !grown.sorted || !grown.steps || !grown.floors) {
        cb_chunk_list_free(&grown, heap);
        return false;
    }
    cb_chunk_pos **lent = list->is_lent ? &list->sorted : &list->retired;
    grown.retired = *lent;
    *lent = NULL;
    cb_chunk_list_free(list, heap);
    *list = grown;
    return true;
}

bool cb_chunk_list_fit(cb_chunk_list *list, const cb_scene *scene)
{
    return make_room(list, scene->heap, scene->held.count, cb_range_volume(scene->max_distance));
}

void cb_chunk_list_free(cb_chunk_list *list, cb_heap *heap)
{
    cb_free(heap, list->unsorted);
    cb_free(heap, list->sorted);
    cb_free(heap, list->retired);
    cb_free(heap, list->steps);
    cb_free(heap, list->floors);
}

static uint64_t *sorted_handles(const cb_chunk_list *list)
{
    return (void *)(list->sorted + list->capacity);
}

/* Keys each chunk by its steps from the eye's chunk, and returns the key of those out of range. */
static uint32_t count_steps_from_eye(cb_chunk_list *list, const cb_camera *camera, size_t count)
{
    const cb_chunk_pos eye = camera->chunk;
    const uint32_t distance = (uint32_t)camera->distance;
    const uint32_t out_of_range = 3 * distance + 1;
    const cb_chunk_pos *restrict from = list->unsorted;
    uint16_t *restrict steps = list->steps;
    for (size_t i = 0; i < count; i++) {
        const uint32_t x = cb_apart(from[i].x, eye.x), y = cb_apart(from[i].y, eye.y),
                       z = cb_apart(from[i].z, eye.z);
        const bool in_range = (x <= distance) & (y <= distance) & (z <= distance);
        steps[i] = (uint16_t)(in_range ? x + y + z : out_of_range);
    }
    return out_of_range;
}

/* The same, from the corner of the range that parallel rays move away from. */
static uint32_t count_steps_from_corner(cb_chunk_list *list, const cb_camera *camera,
                                        const double direction[3], size_t count)
{
    const int32_t d = camera->distance;
    const cb_chunk_pos corner = {camera->chunk.x + (direction[0] < 0 ? d : -d),
                                 camera->chunk.y + (direction[1] < 0 ? d : -d),
                                 camera->chunk.z + (direction[2] < 0 ? d : -d)};
    const uint32_t out_of_range = 6 * (uint32_t)d + 1;
    for (size_t i = 0; i < count; i++) {
        const cb_chunk_pos pos = list->unsorted[i];
        const uint32_t steps =
            cb_apart(pos.x, corner.x) + cb_apart(pos.y, corner.y) + cb_apart(pos.z, corner.z);
        list->steps[i] = (uint16_t)(cb_in_range(camera, pos) ? steps : out_of_range);
    }
    return out_of_range;
}

/* A counting sort. The steps only rise along a ray, so their order is front to back. */
void cb_chunk_list_sort(cb_chunk_list *list, const cb_camera *camera, const double *direction,
                        cb_cull_result *result)
{
    const size_t count = result->count;
    const uint32_t out_of_range = direction
                                      ? count_steps_from_corner(list, camera, direction, count)
                                      : count_steps_from_eye(list, camera, count);
    const cb_chunk_pos *restrict from = list->unsorted;
    cb_chunk_pos *restrict to = list->sorted;
    const uint16_t *restrict steps = list->steps;
    uint32_t starts[6 * CB_MAX_DISTANCE + 3];
    memset(starts, 0, (out_of_range + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[steps[i] + 1]++;
    for (uint32_t step = 0; step < out_of_range; step++)
        starts[step + 1] += starts[step];
    result->count = starts[out_of_range];
    const bool has_floors = result->has_floors;
    uint8_t *floors = result->floors = (uint8_t *)(sorted_handles(list) + list->capacity);
    for (size_t i = 0; i < count; i++) {
        const uint32_t place = starts[steps[i]]++;
        to[place] = from[i];
        if (has_floors)
            floors[place] = list->floors[i];
    }
    result->chunks = to;
    list->is_lent = true;
}

void cb_chunk_list_find_handles(cb_chunk_list *list, const cb_scene *scene, size_t count)
{
    uint64_t *handles = sorted_handles(list);
    if (scene->held.has_handles)
        cb_held_handles(&scene->held, list->sorted, count, handles);
    list->handles = handles;
}

/* ---- Nodes ---- */

#define DIGIT_BITS 9

typedef struct cb_node_key {
    uint64_t order;
    size_t index;
} node_key;

bool cb_node_list_fit(cb_node_list *list, cb_heap *heap, size_t count)
{
    return make_room(&list->chunks, heap, count, SIZE_MAX / 2) &&
           CB_HEAP_RESERVE(heap, list->keys, list->key_capacity, 2 * count + 1);
}

void cb_node_list_free(cb_node_list *list, cb_heap *heap)
{
    cb_chunk_list_free(&list->chunks, heap);
    cb_free(heap, list->keys);
}

/* One pass of a radix sort. */
static void sort_by_digit(node_key *restrict to, const node_key *restrict from, size_t count,
                          int shift)
{
    enum { DIGITS = 1 << DIGIT_BITS };
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].order >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].order >> shift) % DIGITS]++] = from[i];
}

/* Steps from the eye cannot order nodes of different sizes, so this goes by the octree. */
void cb_node_list_sort(cb_node_list *list, const cb_scene *scene, const cb_camera *camera,
                       const double *direction, cb_cull_result *result)
{
    cb_chunk_list *chunks = &list->chunks;
    const size_t count = result->count = list->count;
    node_key *keys = list->keys, *spare = keys + count;
    for (size_t i = 0; i < count; i++)
        keys[i] = (node_key){cb_node_order(camera->chunk, direction, chunks->unsorted[i]), i};
    for (int shift = 0; shift < CB_ORDER_BITS; shift += DIGIT_BITS) {
        sort_by_digit(spare, keys, count, shift);
        node_key *const sorted = spare;
        spare = keys;
        keys = sorted;
    }
    uint64_t *handles = sorted_handles(chunks);
    result->chunks = chunks->sorted;
    result->floors = (uint8_t *)(handles + chunks->capacity);
    for (size_t i = 0; i < count; i++) {
        const cb_chunk_pos node = result->chunks[i] = chunks->unsorted[keys[i].index];
        const cb_chunk_pos place = cb_node_place(node);
        const cb_held *held = &scene->levels[cb_node_level(node)]->held;
        result->floors[i] = chunks->floors[keys[i].index];
        handles[i] = 0;
        if (held->has_handles)
            cb_held_handles(held, &place, 1, &handles[i]);
    }
    chunks->handles = handles;
    chunks->is_lent = true;
}
