#include "unit/truth/reference.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/view/camera.h"

/* Blocks are counted from the lowest block of the eye's chunk. */
typedef struct walk {
    double eye[3], ray[3];
    int32_t block[3];
    double next[3]; /* the depth of the next crossing on each axis */
} walk;

static size_t range_volume(const cb_camera *camera)
{
    const size_t side = 2 * (size_t)camera->distance + 1;
    return side * side * side;
}

reference reference_start(const cb_world *world, const cb_camera *camera)
{
    const reference self = {world, camera,
                            .first_pixel = calloc(range_volume(camera), sizeof(uint32_t))};
    if (!self.first_pixel)
        abort();
    return self;
}

void reference_free(reference *self)
{
    free(self->first_pixel);
}

static void plan_crossing(walk *w, int axis)
{
    const int32_t plane = w->block[axis] + (w->ray[axis] > 0);
    w->next[axis] = w->ray[axis] == 0 ? INFINITY : (plane - w->eye[axis]) / w->ray[axis];
}

static void cross(walk *w, int axis)
{
    w->block[axis] += w->ray[axis] > 0 ? 1 : -1;
    plan_crossing(w, axis);
}

/* On a tie: x, then y, then z. */
static int next_axis(const walk *w)
{
    const int axis = w->next[1] < w->next[0];
    return w->next[2] < w->next[axis] ? 2 : axis;
}

/* The walk of a ray that has made every crossing short of `depth`. */
static walk start_at(const double origin[3], const double direction[3], double depth)
{
    walk w;
    for (int axis = 0; axis < 3; axis++) {
        w.eye[axis] = origin[axis];
        w.ray[axis] = direction[axis];
        const int back = (direction[axis] < 0) - (direction[axis] > 0);
        w.block[axis] = (int32_t)floor(origin[axis] + direction[axis] * depth) + 2 * back;
        plan_crossing(&w, axis);
        while (w.next[axis] < depth)
            cross(&w, axis);
    }
    return w;
}

/* Whether a ray is out of range and will never come into it. */
static bool is_gone(const cb_camera *camera, const walk *w)
{
    for (int axis = 0; axis < 3; axis++) {
        const int32_t chunk = cb_chunk_of(w->block[axis]);
        if ((chunk > camera->distance && w->ray[axis] >= 0) ||
            (chunk < -camera->distance && w->ray[axis] <= 0))
            return true;
    }
    return false;
}

static cb_chunk_pos chunk_of(const cb_camera *camera, const walk *w)
{
    return (cb_chunk_pos){camera->chunk.x + cb_chunk_of(w->block[0]),
                          camera->chunk.y + cb_chunk_of(w->block[1]),
                          camera->chunk.z + cb_chunk_of(w->block[2])};
}

static const cb_block_kind *kind_at(const cb_world *world, const cb_chunk *chunk, const walk *w)
{
    const int index = cb_block_index(w->block[0], w->block[1], w->block[2]);
    return &world->blocks.kinds[chunk ? cb_chunk_block(chunk, index) : 0];
}

static bool has_face(const cb_block_kind *block, const cb_block_kind *neighbour)
{
    if (block == neighbour || block->block_class == CB_AIR || neighbour->block_class == CB_OPAQUE)
        return false;
    return block->block_class == CB_OPAQUE || neighbour->block_class == CB_AIR ||
           strcmp(block->name, neighbour->name) != 0;
}

static void mark(reference *self, cb_chunk_pos pos, cb_pixel pixel)
{
    uint32_t *first = &self->first_pixel[cb_range_index(self->camera, pos)];
    if (!*first)
        *first = (uint32_t)(1 + pixel.y * self->camera->width_px + pixel.x);
}

cb_hit reference_light(const reference *self, const double point[3], const double sun[3])
{
    cb_hit first = {.depth = INFINITY};
    /* The walk is toward the sun, from just past the point, so the last face found is the first. */
    walk w = start_at(point, sun, 0);
    for (int axis = 0; axis < 3; axis++)
        if (w.next[axis] == 0)
            cross(&w, axis);
    const cb_chunk *chunk = cb_world_chunk(self->world, chunk_of(self->camera, &w));
    while (!is_gone(self->camera, &w)) {
        const walk before = w;
        const cb_block_kind *left = kind_at(self->world, chunk, &w);
        const int axis = next_axis(&w);
        cross(&w, axis);
        if (cb_chunk_of(w.block[axis]) != cb_chunk_of(before.block[axis]))
            chunk = cb_world_chunk(self->world, chunk_of(self->camera, &w));
        if (left->block_class == CB_OPAQUE && has_face(left, kind_at(self->world, chunk, &w)) &&
            cb_in_range(self->camera, chunk_of(self->camera, &before)))
            first = (cb_hit){(float)before.next[axis],
                             {before.block[0], before.block[1], before.block[2]},
                             2 * axis + (sun[axis] > 0),
                             0};
    }
    return first;
}

/* A ray has just come into a block through a visible face, at this depth. */
static void meet_face(reference *self, const walk *w, int axis, double depth, bool opaque,
                      cb_pixel pixel)
{
    double point[3];
    for (int a = 0; a < 3; a++) {
        const double corner = 16 * cb_chunk_of(w->block[a]);
        point[a] = fmin(fmax(w->eye[a] + w->ray[a] * depth, corner), corner + 16);
    }
    point[axis] = w->block[axis] + (w->ray[axis] < 0);
    if (self->on_point)
        self->on_point(self->context, point);
    const cb_hit light =
        self->sun ? reference_light(self, point, self->sun) : (cb_hit){.depth = INFINITY};
    const walk caster = {.block = {light.block[0], light.block[1], light.block[2]}};
    if (isfinite(light.depth))
        mark(self, chunk_of(self->camera, &caster), pixel);
    else if (!self->sun ||
             (opaque && self->sun[axis] != 0 && (self->sun[axis] > 0) == (w->ray[axis] < 0)))
        mark(self, chunk_of(self->camera, w), pixel);
}

/* Marks an entity. NULL for air. */
static const cb_chunk *enter_chunk(reference *self, cb_chunk_pos pos, cb_pixel pixel)
{
    const cb_chunk *chunk = cb_world_chunk(self->world, pos);
    if (chunk && chunk->has_entity && !self->sun && cb_in_range(self->camera, pos))
        mark(self, pos, pixel);
    return chunk;
}

void reference_cast_ray(reference *self, cb_pixel pixel, cb_hit *opaque, cb_hit *clear)
{
    *opaque = *clear = (cb_hit){.depth = INFINITY};
    const cb_ray ray = cb_ray_of_pixel(self->camera, pixel);
    /* Further off than this, no ray is in range. */
    const double reach = 32.0 * (self->camera->distance + 2);
    if (ray.start > reach)
        return;
    walk w = start_at(ray.origin, ray.direction, fmax(ray.start, -reach));
    cb_chunk_pos pos = chunk_of(self->camera, &w);
    const cb_chunk *chunk = enter_chunk(self, pos, pixel);
    const cb_block_kind *left = kind_at(self->world, chunk, &w);
    while (!is_gone(self->camera, &w)) {
        const int axis = next_axis(&w);
        const double depth = w.next[axis];
        cross(&w, axis);
        if ((w.block[axis] & 15) == (w.ray[axis] > 0 ? 0 : 15)) {
            pos = chunk_of(self->camera, &w);
            chunk = enter_chunk(self, pos, pixel);
        }
        const cb_block_kind *entered = kind_at(self->world, chunk, &w);
        if (has_face(entered, left) && cb_in_range(self->camera, pos)) {
            meet_face(self, &w, axis, depth, entered->block_class == CB_OPAQUE, pixel);
            const cb_hit hit = {(float)depth,
                                {w.block[0], w.block[1], w.block[2]},
                                2 * axis + (w.ray[axis] < 0),
                                0};
            if (entered->block_class == CB_OPAQUE) {
                *opaque = hit;
                return;
            }
            if (isinf(clear->depth))
                *clear = hit;
        }
        left = entered;
    }
}

void reference_cast_screen(reference *self)
{
    cb_hit opaque, clear;
    for (int32_t y = 0; y < self->camera->height_px; y++) {
        for (int32_t x = 0; x < self->camera->width_px; x++)
            reference_cast_ray(self, (cb_pixel){x, y}, &opaque, &clear);
    }
}

bool reference_agrees(const reference *self, const cb_truth_result *result)
{
    const cb_camera *camera = self->camera;
    for (size_t i = 0; i < result->chunks.count; i++) {
        const cb_chunk_pos pos = result->chunks.items[i];
        const long found = result->pixels[i].y * camera->width_px + result->pixels[i].x;
        const long expected = cb_in_range(camera, pos)
                                  ? (long)self->first_pixel[cb_range_index(camera, pos)] - 1
                                  : -1;
        if (found != expected) {
            fprintf(stderr, "chunk %d,%d,%d: pixel number %ld, but the reference has %ld\n", pos.x,
                    pos.y, pos.z, found, expected);
            return false;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < range_volume(camera); i++)
        count += self->first_pixel[i] != 0;
    if (count != result->chunks.count)
        fprintf(stderr, "%zu chunks, but the reference has %zu\n", result->chunks.count, count);
    return count == result->chunks.count;
}
