#include "tool/replay/stream/queue.h"

#include <stdlib.h>

#include "tool/system/memory.h"

static void measure(cb_queue_node *node, cb_chunk_pos centre)
{
    const int64_t x = (int64_t)node->pos.x - centre.x;
    const int64_t y = (int64_t)node->pos.y - centre.y;
    const int64_t z = (int64_t)node->pos.z - centre.z;
    node->distance_squared = x * x + y * y + z * z;
}

static bool precedes(const cb_queue_node *a, const cb_queue_node *b)
{
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared;
    return cb_pos_compare(&a->pos, &b->pos) < 0;
}

static void place(cb_queue *queue, cb_queue_node *node, size_t index)
{
    queue->heap[index] = node;
    node->index = index;
}

/* Both put the node at or beyond a free index. */
static void sift_up(cb_queue *queue, cb_queue_node *node, size_t index)
{
    for (; index > 0 && precedes(node, queue->heap[(index - 1) / 2]); index = (index - 1) / 2)
        place(queue, queue->heap[(index - 1) / 2], index);
    place(queue, node, index);
}

static void sift_down(cb_queue *queue, cb_queue_node *node, size_t index)
{
    for (size_t child; (child = 2 * index + 1) < queue->count; index = child) {
        if (child + 1 < queue->count && precedes(queue->heap[child + 1], queue->heap[child]))
            child++;
        if (!precedes(queue->heap[child], node))
            break;
        place(queue, queue->heap[child], index);
    }
    place(queue, node, index);
}

void cb_queue_push(cb_queue *queue, cb_queue_node *node)
{
    CB_GROW(queue->heap, queue->capacity, queue->count + 1);
    measure(node, queue->centre);
    sift_up(queue, node, queue->count++);
}

void cb_queue_remove(cb_queue *queue, const cb_queue_node *node)
{
    cb_queue_node *last = queue->heap[--queue->count];
    if (last == node)
        return;
    if (precedes(last, node))
        sift_up(queue, last, node->index);
    else
        sift_down(queue, last, node->index);
}

cb_queue_node *cb_queue_nearest(const cb_queue *queue)
{
    return queue->heap[0];
}

void cb_queue_recentre(cb_queue *queue, cb_chunk_pos centre)
{
    queue->centre = centre;
    for (size_t i = 0; i < queue->count; i++)
        measure(queue->heap[i], centre);
    for (size_t i = queue->count / 2; i-- > 0;)
        sift_down(queue, queue->heap[i], i);
}

void cb_queue_free(cb_queue *queue)
{
    free(queue->heap);
    *queue = (cb_queue){0};
}
