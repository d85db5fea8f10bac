/* Nodes of any level. The nodes of one level are chunks to a camera that is scaled down to it, so
 * nearly all that is written for chunks serves them too. */
#ifndef CB_BASE_NODE_H
#define CB_BASE_NODE_H

#include "base/frustum.h"
#include "base/pos.h"

#define CB_LEVELS (CB_MAX_LEVEL + 1)

/* In blocks. */
static inline int32_t cb_node_width(cb_chunk_pos node)
{
    return CB_CHUNK_SIZE << cb_node_level(node);
}

/* The node of a level that holds a chunk. */
static inline cb_chunk_pos cb_place_at_level(cb_chunk_pos chunk, int level)
{
    return (cb_chunk_pos){chunk.x >> level, chunk.y >> level, chunk.z >> level};
}

static inline cb_chunk_pos cb_node_at(int level, cb_chunk_pos place)
{
    return cb_node(level, place.x, place.y, place.z);
}

static inline cb_chunk_pos cb_node_parent(cb_chunk_pos node)
{
    return cb_node_at(cb_node_level(node) + 1, cb_place_at_level(cb_node_place(node), 1));
}

/* Its lowest chunk. */
static inline cb_chunk_pos cb_node_chunk(cb_chunk_pos node)
{
    const int32_t chunks = 1 << cb_node_level(node);
    return (cb_chunk_pos){node.x * chunks, cb_node_place(node).y * chunks, node.z * chunks};
}

/* Multiplies a box's coordinates. */
cb_box cb_box_scaled(cb_box box, double scale);

static inline cb_box cb_node_box(cb_chunk_pos node)
{
    return cb_box_scaled(cb_chunk_box(cb_node_place(node)), 1 << cb_node_level(node));
}

/* The same camera, with lengths counted in a level's cells. Nothing is rounded but the distance,
 * and that upward. */
cb_camera cb_camera_at_level(const cb_camera *camera, int level);

/* Shrinks a box toward the eye until it is within `radius` of it. A ray to the box passes first
 * through what it becomes. False unless the camera is a plain one and that is beyond its near
 * plane. */
bool cb_camera_draw_in(const cb_camera *camera, double radius, cb_box *box);

/* cb_in_range, for a node. */
bool cb_node_in_range(const cb_camera *camera, cb_chunk_pos node);

/* A cb_frustum for each level. */
typedef struct cb_frusta {
    cb_frustum levels[CB_LEVELS];
} cb_frusta;

void cb_frusta_of_volume(cb_frusta *frusta, const cb_camera *camera, const cb_volume *volume);
void cb_frusta_init(cb_frusta *frusta, const cb_camera *camera);

static inline bool cb_frusta_have_node(const cb_frusta *frusta, cb_chunk_pos node)
{
    return cb_frustum_has_chunk(&frusta->levels[cb_node_level(node)], cb_node_place(node));
}

#define CB_ORDER_BITS 45       /* Among nodes in range, keys differ only in these low bits. */
#define CB_ORDER_REACH 1000000 /* in chunks: how far from the eye a key is right */

/* A key that rises from each node to the next that a ray enters, of whatever level, if they do not
 * overlap. The rays start in chunk `eye`, or are parallel to `direction` unless that is NULL. */
uint64_t cb_node_order(cb_chunk_pos eye, const double *direction, cb_chunk_pos node);

/* Files and messages give a node as x, y and z in its own widths, then its level unless that is 0.
 * The first of these returns the count of numbers. The second fails unless they name a node. */
size_t cb_node_numbers(cb_chunk_pos node, int32_t numbers[4]);
bool cb_node_of_numbers(const double *numbers, size_t count, cb_chunk_pos *node);

typedef struct cb_node_text {
    char text[48];
} cb_node_text;

cb_node_text cb_name_node(cb_chunk_pos node);

#endif
