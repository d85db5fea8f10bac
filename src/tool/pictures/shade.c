#include "tool/pictures/shade.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/pictures/paints.h"
#include "tool/score/truth/screen.h"
#include "tool/system/memory.h"
#include "tool/system/random.h"

static const cb_colour horizon = {200, 218, 236}, zenith = {104, 152, 220};

/* The face under the last pixel, which is usually under the next one too. */
typedef struct face {
    cb_hit hit;
    cb_chunk_pos chunk;
    bool unblended;
    cb_paint paint;
    double corner_light[2][2];
} face;

typedef struct shader {
    const cb_shading *shading;
    cb_screen screen;
    cb_paint *paints; /* by block */
    face opaque, clear;
} shader;

double cb_side_light(int side)
{
    static const double lights[CB_SIDES] = {0.66, 0.72, 0.52, 1, 0.80, 0.86};
    return lights[side];
}

/* Corners are darker for each opaque block that crowds them. */
static void light_corners(const cb_world *world, int level, const int32_t block[3], int side,
                          face *out)
{
    const int axis = side / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
    int crowded[3][3];
    for (int i = 0; i < 9; i++) {
        int32_t at[3];
        at[axis] = block[axis] + (side & 1 ? 1 : -1);
        at[u] = block[u] + i / 3 - 1;
        at[v] = block[v] + i % 3 - 1;
        crowded[i / 3][i % 3] =
            world->blocks.kinds[cb_world_cell_at(world, level, at)].block_class == CB_OPAQUE;
    }
    for (int i = 0; i < 4; i++) {
        const int a = i / 2 * 2, b = i % 2 * 2;
        out->corner_light[i / 2][i % 2] =
            1 - 0.13 * (crowded[a][1] + crowded[1][b] + crowded[a][b]);
    }
}

static void look_up_face(const shader *self, const cb_hit *hit, face *out)
{
    const cb_world *world = self->shading->world;
    int32_t block[3];
    out->hit = *hit;
    out->chunk = cb_hit_cell(self->screen.camera, hit, block);
    out->unblended =
        self->shading->unblended && cb_pos_list_has(self->shading->unblended, out->chunk);
    out->paint = self->paints[cb_world_cell_at(world, hit->level, block)];
    /* Blocks differ a little, so that a flat wall shows its scale. */
    const uint64_t hash =
        cb_mix64(cb_mix64(cb_mix64((uint32_t)block[0]) + (uint32_t)block[1]) + (uint32_t)block[2]);
    const double grain = 0.96 + 0.02 * (double)(hash % 4);
    out->paint.colour = cb_colour_scale(out->paint.colour, grain * cb_side_light(hit->side));
    light_corners(world, hit->level, block, hit->side, out);
}

static cb_colour shade_face(const shader *self, const cb_hit *hit, const cb_ray *ray, face *last)
{
    if (hit->side != last->hit.side || memcmp(hit->block, last->hit.block, sizeof hit->block) != 0)
        look_up_face(self, hit, last);
    double within[2];
    for (int i = 0; i < 2; i++) {
        const int a = (hit->side / 2 + 1 + i) % 3;
        const double at = ray->origin[a] + ray->direction[a] * hit->depth - hit->block[a];
        within[i] = CB_MIN(CB_MAX(at / (1 << hit->level), 0), 1);
    }
    double light = 0;
    for (int i = 0; i < 4; i++) {
        light += last->corner_light[i / 2][i % 2] * (i / 2 ? within[0] : 1 - within[0]) *
                 (i % 2 ? within[1] : 1 - within[1]);
    }
    cb_colour colour = cb_colour_scale(last->paint.colour, light);

    const cb_shading *shading = self->shading;
    if (!shading->diagram) {
        const double share = hit->depth / (CB_CHUNK_SIZE * (shading->camera->distance + 4.0));
        colour = cb_colour_mix(colour, horizon, 0.55 * CB_MIN(CB_MAX(share, 0), 1.2));
    }
    return shading->tint ? shading->tint(shading->context, last->chunk, colour) : colour;
}

static cb_colour shade_sky(const shader *self, const double ray[3])
{
    if (self->shading->diagram)
        return CB_BACKDROP;
    const double rise = ray[1] / sqrt(ray[0] * ray[0] + ray[1] * ray[1] + ray[2] * ray[2]);
    return cb_colour_mix(horizon, zenith, CB_MIN(CB_MAX(1.6 * rise, 0), 1));
}

static cb_colour shade_pixel(shader *self, cb_pixel pixel, const cb_hit *opaque,
                             const cb_hit *clear)
{
    const cb_ray ray = cb_ray_of_pixel(self->screen.camera, pixel);
    cb_colour behind = isinf(opaque->depth) ? shade_sky(self, ray.direction)
                                            : shade_face(self, opaque, &ray, &self->opaque);
    const uint8_t *shades = self->shading->shades;
    if (shades && shades[(size_t)pixel.y * self->screen.camera->width_px + pixel.x] & CB_SHADE_DARK)
        behind = cb_colour_mix(cb_colour_scale(behind, 0.45), zenith, 0.08);
    if (isinf(clear->depth) || (!isinf(opaque->depth) && self->opaque.unblended))
        return behind;
    const cb_colour front = shade_face(self, clear, &ray, &self->clear);
    if (self->shading->diagram || self->clear.unblended)
        return front;
    return cb_colour_mix(behind, front, self->clear.paint.opacity);
}

static void shade_all(shader *self, const cb_hit *opaque, const cb_hit *clear, cb_canvas *canvas)
{
    const cb_block_table *blocks = &self->shading->world->blocks;
    for (size_t i = 0; i < blocks->count; i++)
        self->paints[i] = cb_paint_of(&blocks->kinds[i]);
    cb_screen_init(&self->screen, self->shading->camera);
    self->opaque.hit.side = self->clear.hit.side = CB_SIDES;
    for (int32_t y = 0; y < canvas->height_px; y++) {
        for (int32_t x = 0; x < canvas->width_px; x++)
            *cb_canvas_at(canvas, x, y) = shade_pixel(self, (cb_pixel){x, y}, opaque++, clear++);
    }
}

bool cb_shade_world(cb_truth *truth, const cb_shading *shading, cb_canvas *canvas, cb_hit **stops,
                    cb_error *error)
{
    const size_t count = (size_t)canvas->width_px * canvas->height_px;
    cb_hit *opaque = cb_new(count, sizeof *opaque), *clear = cb_new(count, sizeof *clear);
    shader self = {.shading = shading,
                   .paints = cb_new(shading->world->blocks.count, sizeof(cb_paint))};
    const bool ok =
        cb_truth_trace(truth, shading->world, shading->camera, shading->only, opaque, clear, error);
    if (ok)
        shade_all(&self, opaque, clear, canvas);
    free(self.paints);
    free(clear);
    if (ok && stops)
        *stops = opaque;
    else
        free(opaque);
    return ok;
}
