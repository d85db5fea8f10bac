#include "base/node.h"

#include <math.h>
#include <stdio.h>

#include "base/camera.h"
#include "base/vector.h"

cb_box cb_box_scaled(cb_box box, double scale)
{
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] *= scale;
        box.max[axis] *= scale;
    }
    return box;
}

/* ---- Cameras ---- */

cb_camera cb_camera_at_level(const cb_camera *camera, int level)
{
    const double scale = 1.0 / (1 << level);
    cb_camera scaled = *camera;
    for (int axis = 0; axis < 3; axis++)
        scaled.eye[axis] *= scale;
    if (cb_camera_is_orthographic(camera)) {
        scaled.tan_half_x *= scale;
        scaled.tan_half_y *= scale;
    }
    scaled.near_plane *= scale;
    scaled.range_blocks *= scale;
    scaled.eye_depth *= scale;
    scaled.chunk = cb_place_at_level(camera->chunk, level);
    scaled.distance = (camera->distance + (1 << level) - 1) >> level;
    return scaled;
}

bool cb_camera_draw_in(const cb_camera *camera, double radius, cb_box *box)
{
    const double margin = 1e-3, *eye = camera->eye; /* far more than any coordinate rounds by */
    double nearest[3], farthest[3];
    for (int axis = 0; axis < 3; axis++) {
        nearest[axis] = fmax(fmax(box->min[axis] - eye[axis], eye[axis] - box->max[axis]), 0);
        farthest[axis] = fmax(eye[axis] - box->min[axis], box->max[axis] - eye[axis]);
    }
    const double share = fmin((radius - 4 * margin) / sqrt(cb_dot(farthest, farthest)), 1);
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = eye[axis] + share * (box->min[axis] - eye[axis]) - margin;
        box->max[axis] = eye[axis] + share * (box->max[axis] - eye[axis]) + margin;
    }
    return camera->kind == 0 &&
           share * sqrt(cb_dot(nearest, nearest)) >
               camera->near_plane * (1 + camera->tan_half_x + camera->tan_half_y);
}

bool cb_node_in_range(const cb_camera *camera, cb_chunk_pos node)
{
    const int level = cb_node_level(node);
    if (level == 0)
        return cb_in_range(camera, node);
    const cb_camera scaled = cb_camera_at_level(camera, level);
    return cb_in_range(&scaled, cb_node_place(node));
}

void cb_frusta_of_volume(cb_frusta *frusta, const cb_camera *camera, const cb_volume *volume)
{
    cb_volume scaled = *volume;
    for (int level = 0; level < CB_LEVELS; level++) {
        const cb_camera own = cb_camera_at_level(camera, level);
        cb_frustum_of_volume(&frusta->levels[level], &own, &scaled);
        for (int i = 0; i < scaled.count; i++)
            scaled.planes[i].offset /= 2;
    }
}

void cb_frusta_init(cb_frusta *frusta, const cb_camera *camera)
{
    cb_volume volume;
    cb_volume_of_camera(&volume, camera);
    cb_frusta_of_volume(frusta, camera, &volume);
}

/* ---- Order ----
 *
 * The key is a chunk's place in a walk of the octree that takes the nearer half first on each axis.
 * A node's chunks come one after another in that walk, so any of them can stand for it. */

/* Moves bit i of 21 to bit 3i. */
static uint64_t spread_bits(uint64_t bits)
{
    bits = (bits | bits << 32) & 0x1f00000000ffffU;
    bits = (bits | bits << 16) & 0x1f0000ff0000ffU;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fU;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3U;
    return (bits | bits << 2) & 0x1249249249249249U;
}

/* A bit for each level of the octree, set where the chunk is in the farther half. */
static uint32_t halves_along(int32_t eye, const double *direction, int32_t chunk)
{
    /* The tree is moved by whole nodes, so that all that is in range is in one cube of 2^15 chunks,
     * near the middle of 2^21. */
    const uint32_t widest = 1U << CB_MAX_LEVEL, all = (1U << 21) - 1;
    const uint32_t from = (1U << 20) + 4 * widest + ((uint32_t)eye & (widest - 1));
    const uint32_t at = (from + (uint32_t)chunk - (uint32_t)eye) & all;
    if (direction)
        return *direction < 0 ? at ^ all : at;
    /* Under the first split that parts the chunk from the eye, the eye is always on the same side.
     */
    uint32_t parted = at ^ from;
    for (int shift = 1; shift < 32; shift *= 2)
        parted |= parted >> shift;
    return (at < from ? ~at : at) & parted;
}

uint64_t cb_node_order(cb_chunk_pos eye, const double *direction, cb_chunk_pos node)
{
    const cb_chunk_pos chunk = cb_node_chunk(node);
    return spread_bits(halves_along(eye.x, direction, chunk.x)) << 2 |
           spread_bits(halves_along(eye.y, direction ? direction + 1 : NULL, chunk.y)) << 1 |
           spread_bits(halves_along(eye.z, direction ? direction + 2 : NULL, chunk.z));
}

/* ---- Names ---- */

size_t cb_node_numbers(cb_chunk_pos node, int32_t numbers[4])
{
    numbers[0] = node.x;
    numbers[1] = cb_node_place(node).y;
    numbers[2] = node.z;
    numbers[3] = cb_node_level(node);
    return numbers[3] ? 4 : 3;
}

bool cb_node_of_numbers(const double *numbers, size_t count, cb_chunk_pos *node)
{
    const double level = count == 4 ? numbers[3] : 0;
    bool ok = (count == 3 || count == 4) && level >= 0 && level <= CB_MAX_LEVEL;
    for (size_t i = 0; ok && i < count; i++)
        ok = floor(numbers[i]) == numbers[i] &&
             fabs(numbers[i]) * CB_CHUNK_SIZE <= CB_MAX_COORDINATE;
    if (ok)
        *node = cb_node((int)level, (int32_t)numbers[0], (int32_t)numbers[1], (int32_t)numbers[2]);
    return ok && cb_pos_check(*node, NULL);
}

cb_node_text cb_name_node(cb_chunk_pos node)
{
    int32_t at[4];
    cb_node_text name;
    if (cb_node_numbers(node, at) == 4)
        snprintf(name.text, sizeof name.text, "%d,%d,%d,%d", (int)at[0], (int)at[1], (int)at[2],
                 (int)at[3]);
    else
        snprintf(name.text, sizeof name.text, "%d,%d,%d", (int)at[0], (int)at[1], (int)at[2]);
    return name;
}
