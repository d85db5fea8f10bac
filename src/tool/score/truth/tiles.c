#include "tool/score/truth/tiles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "tool/score/truth/cover.h"
#include "tool/system/memory.h"

/* The nearest opaque face that a ray has met in a chunk. */
typedef struct stop {
    double depth;
    int32_t plane;
    uint8_t side;
} stop;

typedef struct strip {
    const cb_sweep *sweep;
    int32_t width_px;
    size_t row_words;
    uint64_t *open; /* rows as wide as the screen, so that a pixel's word is the same in all */
    /* With a light: the rays that have met an opaque face, in rows like those, and each one's. */
    uint64_t *stopping;
    stop *stops;
    int32_t left, columns;
    /* The chunk in hand. */
    cb_target *target;
    int32_t corner[3];
    cb_rect rect;
    uint32_t pixel;
} strip;

static uint64_t *open_row(const strip *self, int32_t y)
{
    return self->open + (size_t)y * self->row_words;
}

static bool row_is_open(const strip *self, const cb_rect *rect, int32_t y)
{
    const uint64_t *row = open_row(self, y);
    const int first = rect->left >> 6, last = rect->right >> 6;
    uint64_t bits = row[first] & UINT64_MAX << (rect->left & 63);
    for (int word = first + 1; word <= last; word++) {
        if (bits)
            return true;
        bits = row[word];
    }
    return bits & UINT64_MAX >> (63 - (rect->right & 63));
}

/* Drops the rows at either end in which every ray has stopped. False if that is all of them. */
static bool trim_to_open(const strip *self, cb_rect *rect)
{
    while (rect->top <= rect->bottom && !row_is_open(self, rect, rect->top))
        rect->top++;
    while (rect->top < rect->bottom && !row_is_open(self, rect, rect->bottom))
        rect->bottom--;
    return rect->top <= rect->bottom;
}

static void record_hit(const cb_cover *cover, int level, int side, cb_pixel pixel, cb_hit *hit)
{
    const cb_screen *screen = cover->screen;
    const int axis = cover->axis;
    double origin[3], ray[3];
    for (int a = 0; a < 3; a++) {
        const double own =
            screen->first[a] + screen->per_x[a] * pixel.x + screen->per_y[a] * pixel.y;
        origin[a] = screen->eye[a] + (screen->parallel ? own : 0);
        ray[a] = screen->parallel ? screen->camera->forward[a] : own;
    }
    const double depth = (cover->min[axis] - origin[axis]) / ray[axis];
    if (!((float)depth < hit->depth))
        return;
    hit->depth = (float)depth;
    hit->side = side;
    hit->level = level;
    for (int a = 0; a < 3; a++) {
        const double at = CB_MAX(origin[a] + ray[a] * depth, cover->min[a]) - cover->min[a];
        const int32_t last = cover->max[a] - cover->min[a] - 1;
        hit->block[a] = cover->min[a] + (a == axis ? -((side & 1) << level)
                                                   : (int32_t)CB_MIN(at, last) >> level << level);
    }
}

static void record_hits(const strip *self, const cb_cover *cover, int side, cb_hit *hits, int32_t y,
                        cb_words words, const uint64_t *met)
{
    for (int word = words.first; word <= words.last; word++) {
        for (uint64_t bits = met[word]; bits; bits &= bits - 1) {
            const cb_pixel pixel = {word * 64 + __builtin_ctzll(bits), y};
            record_hit(cover, self->target->level, side, pixel,
                       &hits[(size_t)y * self->width_px + pixel.x]);
        }
    }
}

static stop *stop_of(const strip *self, cb_pixel pixel)
{
    return &self->stops[(size_t)pixel.y * self->columns + (pixel.x - self->left)];
}

static void receive(strip *self, cb_pixel pixel, const cb_ray *ray, const stop *at, bool opaque)
{
    cb_receiver point = {.target = self->target, .side = at->side, .opaque = opaque};
    point.pixel = (uint32_t)(pixel.y * self->width_px + pixel.x);
    for (int a = 0; a < 3; a++) {
        const double reached = ray->origin[a] + ray->direction[a] * at->depth;
        point.at[a] = CB_MIN(CB_MAX(reached, self->corner[a]),
                             self->corner[a] + cb_node_width(self->target->pos));
    }
    point.at[at->side / 2] = at->plane;
    cb_light_receive(self->sweep->light, &point);
}

/* Notes an opaque face as the nearest so far. A clear one comes after all of those, and receives
 * light if it is nearer still. */
static void meet_points(strip *self, const cb_cover *cover, int side, bool opaque, int32_t y,
                        cb_words words, const uint64_t *met)
{
    const int axis = cover->axis;
    uint64_t *stopping = self->stopping + (size_t)y * self->row_words;
    for (int word = words.first; word <= words.last; word++) {
        for (uint64_t bits = met[word]; bits; bits &= bits - 1) {
            const cb_pixel pixel = {word * 64 + __builtin_ctzll(bits), y};
            const cb_ray ray = cb_ray_of_pixel(cover->screen->camera, pixel);
            const stop here = {(cover->min[axis] - ray.origin[axis]) / ray.direction[axis],
                               cover->min[axis], (uint8_t)side};
            stop *nearest = stop_of(self, pixel);
            if (stopping[word] & bits & -bits &&
                (nearest->depth < here.depth ||
                 (nearest->depth == here.depth && nearest->side < side)))
                continue;
            if (opaque)
                *nearest = here;
            else
                receive(self, pixel, &ray, &here, false);
        }
        stopping[word] |= opaque ? met[word] : 0;
    }
}

static void receive_at_stops(strip *self)
{
    const cb_rect *rect = &self->rect;
    for (int32_t y = rect->top; y <= rect->bottom; y++) {
        uint64_t *row = open_row(self, y);
        const uint64_t *stopping = self->stopping + (size_t)y * self->row_words;
        for (int word = rect->left >> 6; word <= rect->right >> 6; word++) {
            for (uint64_t bits = row[word] & stopping[word]; bits; bits &= bits - 1) {
                const cb_pixel pixel = {word * 64 + __builtin_ctzll(bits), y};
                const cb_ray ray = cb_ray_of_pixel(self->sweep->screen.camera, pixel);
                receive(self, pixel, &ray, stop_of(self, pixel), true);
            }
            row[word] &= ~stopping[word];
        }
    }
}

static void meet_row(strip *self, bool opaque, int32_t y, cb_words words, const uint64_t *met)
{
    uint64_t *row = open_row(self, y);
    for (int word = words.first; word <= words.last; word++) {
        if (!met[word])
            continue;
        const uint32_t pixel =
            (uint32_t)(y * self->width_px + word * 64 + __builtin_ctzll(met[word]));
        self->pixel = CB_MIN(self->pixel, pixel);
        if (opaque)
            row[word] &= ~met[word];
    }
}

static void meet_face(strip *self, const cb_face *face, int side)
{
    const cb_sweep *sweep = self->sweep;
    int32_t min[3], max[3];
    cb_place_face(self->target, face, min, max);
    cb_hit *hits = face->opaque ? sweep->opaque : sweep->clear;
    cb_rect rect = self->rect;
    if (!face->opaque && !hits && !sweep->light) /* it matters only if an earlier pixel sees it */
        rect.bottom = (int32_t)CB_MIN((uint32_t)rect.bottom, self->pixel / self->width_px);
    if (!cb_screen_clip_to_box(&sweep->screen, min, max, &rect) || !trim_to_open(self, &rect))
        return;

    cb_cover cover;
    cb_cover_init(&cover, &sweep->screen, side / 2, min, max);
    uint64_t met[CB_MAX_SCREEN_PX / 64];
    for (int32_t y = rect.top; y <= rect.bottom; y++) {
        if (!row_is_open(self, &rect, y))
            continue;
        const cb_words words = cb_cover_row(&cover, &rect, y, open_row(self, y), met);
        if (self->stopping)
            meet_points(self, &cover, side, face->opaque, y, words, met);
        else if (hits)
            record_hits(self, &cover, side, hits, y, words, met);
        else
            meet_row(self, face->opaque, y, words, met);
    }
}

/* Whether rays come from that side of a plane of the chunk in hand. */
static bool comes_from(const strip *self, int side, int plane)
{
    const int axis = side / 2;
    const cb_screen *screen = &self->sweep->screen;
    const double gap = screen->parallel ? -screen->camera->forward[axis]
                                        : screen->eye[axis] -
                                              (self->corner[axis] + (plane << self->target->level));
    return side & 1 ? gap > 0 : gap < 0;
}

/* A ray that is ever in a chunk, from its start or later, would leave it by one of its sides. */
static void meet_entity(strip *self)
{
    for (int side = 0; side < CB_SIDES; side++) {
        const int plane = side & 1 ? CB_CHUNK_SIZE : 0;
        cb_face way_out = {.max = {CB_CHUNK_SIZE, CB_CHUNK_SIZE, CB_CHUNK_SIZE}};
        way_out.min[side / 2] = way_out.max[side / 2] = plane;
        if (comes_from(self, side ^ 1, plane))
            meet_face(self, &way_out, side ^ 1);
    }
}

/* Meets the faces of the blocks from height `bottom` up to, but not including, `top`. */
static void meet_faces(strip *self, const cb_faces *faces, bool opaque, int bottom, int top)
{
    for (int side = 0; side < CB_SIDES; side++) {
        for (uint32_t i = faces->first[side]; i < faces->first[side + 1]; i++) {
            cb_face face = faces->items[i];
            if (face.opaque != opaque || !comes_from(self, side, face.min[side / 2]))
                continue;
            if (side / 2 != 1) {
                face.min[1] = (uint8_t)CB_MAX(face.min[1], bottom);
                face.max[1] = (uint8_t)CB_MIN(face.max[1], top);
            }
            const int block = face.min[1] - (side == CB_POS_Y);
            if (block >= bottom && block < (side / 2 == 1 ? top : face.max[1]))
                meet_face(self, &face, side);
        }
    }
}

/* A ray passes through the two parts of a chunk in order, as it does through two chunks. */
static void look_under_floor(strip *self, const cb_faces *faces, int floor)
{
    const bool from_above = comes_from(self, CB_POS_Y, floor);
    if (from_above)
        meet_faces(self, faces, true, floor, CB_CHUNK_SIZE);
    self->pixel = CB_UNSEEN;
    meet_faces(self, faces, false, 0, floor);
    meet_faces(self, faces, true, 0, floor);
    cb_keep_least(&self->target->pixel, self->pixel);
    if (!from_above)
        meet_faces(self, faces, true, floor, CB_CHUNK_SIZE);
}

/* A chunk's faces come in no order of depth, so a picture's rays stop only after all of them. */
static void stop_rays_that_hit(strip *self)
{
    const cb_rect *rect = &self->rect;
    for (int32_t y = rect->top; y <= rect->bottom; y++) {
        uint64_t *row = open_row(self, y);
        const cb_hit *hits = self->sweep->opaque + (size_t)y * self->width_px;
        for (int word = rect->left >> 6; word <= rect->right >> 6; word++) {
            uint64_t bits = row[word] & cb_word_span(word, rect->left, rect->right);
            for (; bits; bits &= bits - 1) {
                const int bit = __builtin_ctzll(bits);
                if (hits[word * 64 + bit].depth < INFINITY)
                    row[word] &= ~(UINT64_C(1) << bit);
            }
        }
    }
}

static void meet_chunk(strip *self, cb_target *target)
{
    const cb_sweep *sweep = self->sweep;
    const cb_faces *faces = cb_target_faces(target, sweep->world);
    memcpy(self->corner, target->corner, sizeof self->corner);
    self->target = target;
    self->pixel = CB_UNSEEN;

    if (sweep->floors) {
        const uint8_t *floor = cb_map_get(sweep->floors, target->pos);
        look_under_floor(self, faces, floor ? CB_MIN(*floor, 15) : 0);
        return;
    }
    if (faces->has_entity && !sweep->opaque && !sweep->light)
        meet_entity(self);
    meet_faces(self, faces, true, 0, CB_CHUNK_SIZE);
    if (sweep->clear || !sweep->opaque)
        meet_faces(self, faces, false, 0, CB_CHUNK_SIZE);
    if (sweep->opaque && faces->first[CB_SIDES] > 0)
        stop_rays_that_hit(self);
    if (self->stopping && faces->first[CB_SIDES] > 0)
        receive_at_stops(self);
    cb_keep_least(&target->pixel, self->pixel);
}

void cb_sweep_strip(const cb_sweep *sweep, int32_t left, int32_t right)
{
    const cb_camera *camera = sweep->screen.camera;
    strip self = {
        .sweep = sweep,
        .width_px = camera->width_px,
        .row_words = (size_t)(camera->width_px + 63) / 64,
        .left = left,
        .columns = right - left + 1,
    };
    self.open = cb_new(self.row_words * camera->height_px, sizeof *self.open);
    if (sweep->light) {
        self.stopping = cb_new(self.row_words * camera->height_px, sizeof *self.stopping);
        self.stops = cb_new((size_t)self.columns * camera->height_px, sizeof *self.stops);
    }
    for (int32_t y = 0; y < camera->height_px; y++) {
        for (int word = left >> 6; word <= right >> 6; word++)
            open_row(&self, y)[word] = cb_word_span(word, left, right);
    }

    for (size_t i = 0; i < sweep->target_count; i++) {
        cb_target *target = &sweep->targets[i];
        self.rect = target->rect;
        self.rect.left = CB_MAX(self.rect.left, left);
        self.rect.right = CB_MIN(self.rect.right, right);
        if (self.rect.left <= self.rect.right && trim_to_open(&self, &self.rect))
            meet_chunk(&self, target);
    }
    free(self.open);
    free(self.stopping);
    free(self.stops);
}
