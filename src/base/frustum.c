#include "base/frustum.h"

#include <assert.h>
#include <math.h>

#include "base/array.h"
#include "base/bits.h"
#include "base/camera.h"
#include "base/regions.h"
#include "base/vector.h"

/* Normals are at most 1 long and become 2^44 steps a chunk. Truncation moves a plane by under
 * 3 * distance + 1 steps, so this much slack for each CB_MAX_DISTANCE (under 1e-9 blocks) keeps
 * every box that truly touches. */
#define STEPS_PER_CHUNK 0x1p44
#define SLACK_STEPS 512

/* A plane this far from the eye, in blocks, has all of the range on one side. */
#define OUT_OF_REACH 2e5

void cb_volume_of_camera(cb_volume *volume, const cb_camera *camera)
{
    const bool parallel = cb_camera_is_orthographic(camera);
    for (int i = 0; i < 4; i++) {
        const double *across = i < 2 ? camera->right : camera->up;
        const double half = i < 2 ? camera->tan_half_x : camera->tan_half_y;
        const double slope = parallel ? 0 : half;
        const double inward = (i & 1 ? -1 : 1) / (1 + slope), ahead = slope / (1 + slope);
        for (int axis = 0; axis < 3; axis++)
            volume->planes[i].normal[axis] = ahead * camera->forward[axis] + inward * across[axis];
        volume->planes[i].offset = parallel ? -half : 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        volume->planes[4].normal[axis] = camera->near_normal[axis];
        volume->eye[axis] = camera->eye[axis];
    }
    volume->planes[4].offset = camera->near_plane;
    volume->count = CB_FRUSTUM_PLANES;
}

void cb_volume_of_receivers(cb_volume *volume, const cb_camera *camera, const cb_sun *sun)
{
    cb_volume_of_camera(volume, camera);
    const double *f = camera->depth_axis;
    if (isfinite(sun->from_depth))
        volume->planes[volume->count++] =
            (cb_plane){{f[0], f[1], f[2]}, sun->from_depth - camera->eye_depth};
    if (isfinite(sun->to_depth))
        volume->planes[volume->count++] =
            (cb_plane){{-f[0], -f[1], -f[2]}, camera->eye_depth - sun->to_depth};
}

/* Adds a sum of two planes, moved out by `margin`. Opposite planes cancel, and add nothing. */
static void add_plane_sum(cb_volume *volume, const cb_plane *a, double a_share, const cb_plane *b,
                          double b_share, double margin)
{
    const double total = a_share + b_share;
    cb_plane sum = {.offset = a_share / total * a->offset + b_share / total * b->offset};
    for (int axis = 0; axis < 3; axis++)
        sum.normal[axis] = a_share / total * a->normal[axis] + b_share / total * b->normal[axis];
    const double length = sqrt(cb_dot(sum.normal, sum.normal));
    if (length < 1e-9)
        return;
    sum.offset -= margin * length;
    assert(volume->count < CB_VOLUME_PLANES);
    volume->planes[volume->count++] = sum;
}

/* Point p is in the sweep when p - t * toward is inside every plane for some t >= 0. Eliminating t
 * (Fourier-Motzkin) keeps the planes that face the sun, and for each pair of one that does and one
 * that does not, their sum that lies along the light. */
void cb_volume_of_casters(cb_volume *volume, const cb_camera *camera, const cb_sun *sun)
{
    cb_volume seen;
    cb_volume_of_receivers(&seen, camera, sun);
    *volume = (cb_volume){.eye = {seen.eye[0], seen.eye[1], seen.eye[2]}};
    for (int i = 0; i < seen.count; i++) {
        const cb_plane *plane = &seen.planes[i];
        const double rise = cb_dot(plane->normal, sun->toward);
        if (rise >= 0)
            add_plane_sum(volume, plane, 1, plane, 0, sun->filter_radius);
        for (int j = 0; rise > 0 && j < seen.count; j++) {
            const double fall = -cb_dot(seen.planes[j].normal, sun->toward);
            if (fall > 0)
                add_plane_sum(volume, plane, fall, &seen.planes[j], rise, sun->filter_radius);
        }
    }
}

bool cb_volume_meets_box(const cb_volume *volume, const cb_box *box)
{
    for (int i = 0; i < volume->count; i++) {
        const double *normal = volume->planes[i].normal;
        double inside = -volume->planes[i].offset;
        for (int axis = 0; axis < 3; axis++)
            inside +=
                normal[axis] * ((normal[axis] > 0 ? box->max : box->min)[axis] - volume->eye[axis]);
        if (inside < -1e-9)
            return false;
    }
    return true;
}

void cb_frustum_of_volume(cb_frustum *frustum, const cb_camera *camera, const cb_volume *volume)
{
    double eye[3];
    cb_camera_local_eye(camera, eye);
    for (int i = 0; i < volume->count; i++) {
        const double *normal = volume->planes[i].normal;
        double inside = CB_MIN(CB_MAX(-volume->planes[i].offset, -OUT_OF_REACH), OUT_OF_REACH);
        for (int axis = 0; axis < 3; axis++) {
            frustum->planes[i].step[axis] = (int64_t)(normal[axis] * STEPS_PER_CHUNK);
            inside += normal[axis] * ((normal[axis] > 0 ? 16 : 0) - eye[axis]);
        }
        frustum->planes[i].bias =
            (int64_t)(inside * (STEPS_PER_CHUNK / 16)) +
            SLACK_STEPS * (int64_t)(1 + (camera->distance - 1) / CB_MAX_DISTANCE);
    }
    frustum->count = volume->count;
    frustum->centre = camera->chunk;
    frustum->distance = camera->distance;
    frustum->camera = *camera;
}

void cb_frustum_init(cb_frustum *frustum, const cb_camera *camera)
{
    cb_volume volume;
    cb_volume_of_camera(&volume, camera);
    cb_frustum_of_volume(frustum, camera, &volume);
}

static int64_t plane_value(const cb_frustum_plane *plane, const int64_t offset[3])
{
    return plane->step[0] * offset[0] + plane->step[1] * offset[1] + plane->step[2] * offset[2] +
           plane->bias;
}

static void offset_of(const cb_frustum *frustum, cb_chunk_pos pos, int64_t offset[3])
{
    offset[0] = (int64_t)pos.x - frustum->centre.x;
    offset[1] = (int64_t)pos.y - frustum->centre.y;
    offset[2] = (int64_t)pos.z - frustum->centre.z;
}

bool cb_frustum_has_chunk(const cb_frustum *frustum, cb_chunk_pos pos)
{
    int64_t offset[3];
    offset_of(frustum, pos, offset);
    for (int axis = 0; axis < 3; axis++)
        if (offset[axis] < -frustum->distance || offset[axis] > frustum->distance)
            return false;
    for (int i = 0; i < frustum->count; i++)
        if (plane_value(&frustum->planes[i], offset) < 0)
            return false;
    return frustum->camera.range == CB_RANGE_CUBE || cb_in_range(&frustum->camera, pos);
}

/* `value` is the plane's at the layer's lowest chunk. Along a row the chunks that pass are a run
 * from one end, so three halvings find how many fail. */
static uint64_t clip_layer(const cb_frustum_plane *plane, int64_t value)
{
    const bool rising = plane->step[0] >= 0;
    const int64_t step = rising ? plane->step[0] : -plane->step[0];
    int64_t least = rising ? value : value - 7 * step;
    uint64_t passing = 0;
    for (int z = 0; z < 8; z++, least += plane->step[2]) {
        int64_t failing = least + 3 * step < 0 ? 4 : 0;
        failing += least + (failing + 1) * step < 0 ? 2 : 0;
        failing += least + failing * step < 0;
        failing += least + 7 * step < 0;
        passing |= (uint64_t)(rising ? (0xffU << failing) & 0xff : 0xffU >> failing) << (8 * z);
    }
    return passing;
}

static void clip_to_round_range(const cb_camera *camera, cb_chunk_pos corner, uint64_t mask[8])
{
    const cb_chunk_pos last = {corner.x + 7, corner.y + 7, corner.z + 7};
    if (cb_range_holds_chunks(camera, corner, last))
        return;
    for (int y = 0; y < 8; y++) {
        for (uint64_t bits = mask[y]; bits; bits &= bits - 1) {
            const int bit = cb_ctz64(bits);
            const cb_chunk_pos pos = {corner.x + (bit & 7), corner.y + y, corner.z + (bit >> 3)};
            mask[y] ^= (uint64_t)!cb_in_range(camera, pos) << bit;
        }
    }
}

bool cb_frustum_clip_region(const cb_frustum *frustum, int plane_count, cb_chunk_pos corner,
                            uint64_t mask[8])
{
    int64_t offset[3];
    offset_of(frustum, corner, offset);
    const int64_t d = frustum->distance;
    const int64_t min[3] = {-d - offset[0], -d - offset[1], -d - offset[2]};
    const int64_t max[3] = {d - offset[0], d - offset[1], d - offset[2]};
    if (!cb_region_clip(mask, min, max)) {
        for (int y = 0; y < 8; y++)
            mask[y] = 0;
        return false;
    }
    for (int i = 0; i < plane_count; i++) {
        const cb_frustum_plane *plane = &frustum->planes[i];
        const int64_t rise = 7 * (CB_MAX(plane->step[0], 0) + CB_MAX(plane->step[2], 0));
        const int64_t fall = 7 * (CB_MIN(plane->step[0], 0) + CB_MIN(plane->step[2], 0));
        int64_t value = plane_value(plane, offset);
        if (value + fall + 7 * CB_MIN(plane->step[1], 0) >= 0)
            continue;
        uint64_t any = 0;
        for (int y = 0; y < 8; y++, value += plane->step[1]) {
            if (mask[y] && value + fall < 0)
                mask[y] &= value + rise < 0 ? 0 : clip_layer(plane, value);
            any |= mask[y];
        }
        if (!any)
            return false;
    }
    if (frustum->camera.range != CB_RANGE_CUBE)
        clip_to_round_range(&frustum->camera, corner, mask);
    return mask[0] | mask[1] | mask[2] | mask[3] | mask[4] | mask[5] | mask[6] | mask[7];
}

bool cb_range_holds_chunks(const cb_camera *camera, cb_chunk_pos min, cb_chunk_pos max)
{
    /* On each axis, one end is at least as far from the eye as any chunk between. */
    const double *eye = camera->eye;
    const cb_chunk_pos farthest = {8.0 * min.x + 8.0 * max.x + 8 < eye[0] ? min.x : max.x,
                                   8.0 * min.y + 8.0 * max.y + 8 < eye[1] ? min.y : max.y,
                                   8.0 * min.z + 8.0 * max.z + 8 < eye[2] ? min.z : max.z};
    return cb_in_range(camera, farthest) && cb_in_range(camera, min) && cb_in_range(camera, max);
}

/* The chunks that touch a box, or with `inside` those whose insides do, cut to the range's cube. */
static void chunks_of_box(const cb_camera *camera, const cb_box *box, bool inside,
                          cb_chunk_pos *min, cb_chunk_pos *max)
{
    const int32_t centre[3] = {camera->chunk.x, camera->chunk.y, camera->chunk.z};
    int32_t ends[2][3];
    for (int axis = 0; axis < 3; axis++) {
        const double low = box->min[axis] / 16, high = box->max[axis] / 16;
        const double first = inside ? floor(low) : ceil(low) - 1;
        const double last = inside ? fmax(ceil(high) - 1, first) : floor(high);
        const double least = centre[axis] - camera->distance,
                     most = centre[axis] + camera->distance;
        ends[0][axis] = (int32_t)fmin(fmax(first, least), most);
        ends[1][axis] = (int32_t)fmax(fmin(last, most), least);
    }
    *min = (cb_chunk_pos){ends[0][0], ends[0][1], ends[0][2]};
    *max = (cb_chunk_pos){ends[1][0], ends[1][1], ends[1][2]};
}

bool cb_camera_range_meets_box(const cb_camera *camera, const cb_box *box)
{
    const int32_t centre[3] = {camera->chunk.x, camera->chunk.y, camera->chunk.z};
    for (int axis = 0; axis < 3; axis++)
        if (box->max[axis] < 16.0 * (centre[axis] - camera->distance) ||
            box->min[axis] > 16.0 * (centre[axis] + camera->distance + 1))
            return false;
    if (camera->range == CB_RANGE_CUBE)
        return true;
    cb_chunk_pos min, max;
    chunks_of_box(camera, box, false, &min, &max);
    const cb_chunk_pos nearest = {CB_MIN(CB_MAX(centre[0], min.x), max.x),
                                  CB_MIN(CB_MAX(centre[1], min.y), max.y),
                                  CB_MIN(CB_MAX(centre[2], min.z), max.z)};
    return cb_in_range(camera, nearest);
}

bool cb_camera_may_see_box(const cb_camera *camera, const cb_box *box)
{
    return cb_camera_range_meets_box(camera, box) && cb_camera_frustum_meets_box(camera, box);
}

bool cb_camera_range_holds_box(const cb_camera *camera, const cb_box *box)
{
    const int32_t centre[3] = {camera->chunk.x, camera->chunk.y, camera->chunk.z};
    for (int axis = 0; axis < 3; axis++)
        if (box->min[axis] < 16.0 * (centre[axis] - camera->distance) ||
            box->max[axis] > 16.0 * (centre[axis] + camera->distance + 1))
            return false;
    if (camera->range == CB_RANGE_CUBE)
        return true;
    cb_chunk_pos min, max;
    chunks_of_box(camera, box, true, &min, &max);
    return cb_range_holds_chunks(camera, min, max);
}

bool cb_camera_frustum_meets_box(const cb_camera *camera, const cb_box *box)
{
    cb_volume volume;
    cb_volume_of_camera(&volume, camera);
    return cb_volume_meets_box(&volume, box);
}
