/* A set of chunks that knows its nearest. All zeroes is an empty one. */
#ifndef CB_REPLAY_STREAM_QUEUE_H
#define CB_REPLAY_STREAM_QUEUE_H

#include "base/pos.h"

/* Part of the caller's own record, which must not move while it is queued. */
typedef struct cb_queue_node {
    cb_chunk_pos pos;
    int64_t distance_squared;
    size_t index;
} cb_queue_node;

typedef struct cb_queue {
    cb_queue_node **heap;
    size_t count, capacity;
    cb_chunk_pos centre;
} cb_queue;

/* The node must not be in any queue. */
void cb_queue_push(cb_queue *queue, cb_queue_node *node);
void cb_queue_remove(cb_queue *queue, const cb_queue_node *node);
/* The queue must not be empty. Ties go by position, so the order of pushes never shows. */
cb_queue_node *cb_queue_nearest(const cb_queue *queue);
void cb_queue_recentre(cb_queue *queue, cb_chunk_pos centre);
void cb_queue_free(cb_queue *queue);

#endif
