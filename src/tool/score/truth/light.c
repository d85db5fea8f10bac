#include "tool/score/truth/light.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/system/memory.h"

#define CHUNK_CELL 4.0  /* blocks across a cell of the grid of chunks, doubled for each level */
#define FACE_CELL 1.0   /* and of a chunk's grid of faces */
#define MOST_CELLS 2048 /* along a grid's side */
#define SLACK 1e-6      /* in blocks; far more than rounding can move a point across the light */

/* A rectangle across the light, in which a point p lies at p[axes[i]] - slopes[i] * p[axes[2]]. */
typedef struct outline {
    double min[2], max[2];
} outline;

/* For each of its cells, the numbers of the outlines that touch it, in rising order. One block. */
typedef struct grid {
    double corner[2], cells_per_block;
    int32_t size[2];
    uint32_t *items;
    uint32_t first[]; /* cell c has items[first[c]] up to items[first[c + 1]] */
} grid;

typedef struct caster {
    cb_target *target;
    double start; /* how far along the light it begins */
    bool is_kept;
    _Atomic(grid *) faces; /* of those that are opaque and face the sun; NULL until needed */
} caster;

struct cb_light {
    cb_lighting lighting;
    const cb_world *world;
    double direction[3]; /* in which it travels */
    int axes[3];
    double slopes[2];
    caster *casters; /* in order of start */
    size_t count;
    grid *chunks[CB_LEVELS]; /* up to the world's top level */
};

/* ---- Grids ---- */

/* Outlines whose min is above their max are in no cell. */
static const outline NOWHERE = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

static int32_t cell_along(const grid *self, int i, double place)
{
    return (int32_t)((place - self->corner[i]) * self->cells_per_block);
}

/* Adds 1 to the cursor of each cell that an outline touches, after storing `number` there if there
 * are items. */
static void enter(const grid *self, const outline *shape, uint32_t *cursors, uint32_t number)
{
    if (shape->min[0] > shape->max[0])
        return;
    const int32_t left = cell_along(self, 0, shape->min[0]);
    const int32_t right = cell_along(self, 0, shape->max[0]);
    const int32_t last_row = cell_along(self, 1, shape->max[1]);
    for (int32_t row = cell_along(self, 1, shape->min[1]); row <= last_row; row++) {
        uint32_t *cursor = cursors + (size_t)row * self->size[0];
        for (int32_t column = left; column <= right; column++) {
            if (self->items)
                self->items[cursor[column]] = number;
            cursor[column]++;
        }
    }
}

static grid *make_grid(const outline *shapes, size_t count, double cell_blocks)
{
    outline all = NOWHERE;
    for (size_t n = 0; n < count; n++) {
        for (int i = 0; i < 2; i++) {
            all.min[i] = CB_MIN(all.min[i], shapes[n].min[i]);
            all.max[i] = CB_MAX(all.max[i], shapes[n].max[i]);
        }
    }
    const double widest = fmax(all.max[0] - all.min[0], all.max[1] - all.min[1]);
    grid head = {.cells_per_block = 1 / fmax(cell_blocks, widest / MOST_CELLS)};
    for (int i = 0; i < 2 && all.min[0] <= all.max[0]; i++) {
        head.corner[i] = all.min[i];
        head.size[i] = cell_along(&head, i, all.max[i]) + 1;
    }
    /* A counting sort. Counts go two places up, so that filling leaves each cell's start. */
    const size_t slots = (size_t)head.size[0] * head.size[1] + 2;
    grid *counted = cb_new(1, sizeof head + slots * sizeof(uint32_t));
    *counted = head;
    for (size_t n = 0; n < count; n++)
        enter(counted, &shapes[n], counted->first + 2, 0);
    for (size_t slot = 1; slot < slots; slot++)
        counted->first[slot] += counted->first[slot - 1];
    grid *self = cb_need_block(
        realloc(counted, sizeof head + (slots + counted->first[slots - 1]) * sizeof(uint32_t)));
    self->items = self->first + slots;
    for (size_t n = 0; n < count; n++)
        enter(self, &shapes[n], self->first + 1, (uint32_t)n);
    return self;
}

/* The items of the cell that holds a place, up to *end. */
static const uint32_t *items_at(const grid *self, const double place[2], const uint32_t **end)
{
    const int32_t column = cell_along(self, 0, place[0]), row = cell_along(self, 1, place[1]);
    if ((uint32_t)column >= (uint32_t)self->size[0] || (uint32_t)row >= (uint32_t)self->size[1])
        return *end = self->items;
    const size_t cell = (size_t)row * self->size[0] + column;
    *end = self->items + self->first[cell + 1];
    return self->items + self->first[cell];
}

/* ---- Chunks and faces across the light ---- */

static outline outline_of(const cb_light *light, const int32_t min[3], const int32_t max[3])
{
    outline shape;
    for (int i = 0; i < 2; i++) {
        const double low = light->slopes[i] * min[light->axes[2]];
        const double high = light->slopes[i] * max[light->axes[2]];
        shape.min[i] = min[light->axes[i]] - CB_MAX(low, high) - SLACK;
        shape.max[i] = max[light->axes[i]] - CB_MIN(low, high) + SLACK;
    }
    return shape;
}

static bool faces_sun(const cb_light *light, int side)
{
    return side & 1 ? light->direction[side / 2] < 0 : light->direction[side / 2] > 0;
}

/* The least, over a cube, of a sum that rises along every ray of the light. */
static double along_light(const cb_light *light, const double corner[3], double width)
{
    double sum = 0;
    for (int a = 0; a < 3; a++)
        sum += light->direction[a] < 0 ? -(corner[a] + width) : corner[a];
    return sum;
}

static grid *make_face_grid(const cb_light *light, cb_target *target)
{
    const cb_faces *faces = cb_target_faces(target, light->world);
    outline *shapes = cb_new(faces->first[CB_SIDES], sizeof *shapes);
    for (int side = 0; side < CB_SIDES; side++) {
        for (uint32_t i = faces->first[side]; i < faces->first[side + 1]; i++) {
            int32_t min[3], max[3];
            cb_place_face(target, &faces->items[i], min, max);
            const bool casts = faces->items[i].opaque && faces_sun(light, side);
            shapes[i] = casts ? outline_of(light, min, max) : NOWHERE;
        }
    }
    grid *made = make_grid(shapes, faces->first[CB_SIDES], FACE_CELL * (1 << target->level));
    free(shapes);
    return made;
}

/* Two threads may both make it; the first to finish wins. */
static const grid *face_grid_of(const cb_light *light, caster *chunk)
{
    grid *current = atomic_load(&chunk->faces);
    if (current)
        return current;
    grid *made = make_face_grid(light, chunk->target);
    if (atomic_compare_exchange_strong(&chunk->faces, &current, made))
        return made;
    free(made);
    return current;
}

static int compare_starts(const void *a, const void *b)
{
    const caster *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

static void list_casters(cb_light *light, cb_target *targets, size_t count)
{
    light->casters = cb_new(count + 1, sizeof *light->casters);
    outline *shapes = cb_new(count, sizeof *shapes);
    light->count = count;
    const cb_pos_list *kept = light->lighting.kept;
    for (size_t i = 0; i < count; i++) {
        light->casters[i].target = &targets[i];
        const int32_t *min = targets[i].corner;
        light->casters[i].start =
            along_light(light, (double[]){min[0], min[1], min[2]}, cb_node_width(targets[i].pos));
        light->casters[i].is_kept = !kept || cb_pos_list_has(kept, targets[i].pos);
    }
    qsort(light->casters, count, sizeof *light->casters, compare_starts);
    for (int level = 0; level <= light->world->top_level; level++) {
        const int32_t width = CB_CHUNK_SIZE << level;
        for (size_t i = 0; i < count; i++) {
            const cb_target *target = light->casters[i].target;
            const int32_t *min = target->corner,
                          max[3] = {min[0] + width, min[1] + width, min[2] + width};
            shapes[i] = target->level == level ? outline_of(light, min, max) : NOWHERE;
        }
        light->chunks[level] = make_grid(shapes, count, CHUNK_CELL * (1 << level));
    }
    free(shapes);
}

cb_light *cb_light_create(const cb_lighting *lighting, const cb_world *world, cb_target *targets,
                          size_t count)
{
    cb_light *light = cb_new(1, sizeof *light);
    light->lighting = *lighting;
    light->world = world;
    int longest = 0;
    for (int a = 0; a < 3; a++) {
        light->direction[a] = -lighting->sun[a];
        longest = fabs(lighting->sun[a]) > fabs(lighting->sun[longest]) ? a : longest;
    }
    for (int i = 0; i < 3; i++)
        light->axes[i] = (longest + 1 + i) % 3;
    for (int i = 0; i < 2; i++)
        light->slopes[i] = lighting->sun[light->axes[i]] / lighting->sun[longest];
    list_casters(light, targets, count);
    return light;
}

void cb_light_destroy(cb_light *light)
{
    if (!light)
        return;
    for (size_t i = 0; i < light->count; i++)
        free(atomic_load(&light->casters[i].faces));
    free(light->casters);
    for (int level = 0; level < CB_LEVELS; level++)
        free(light->chunks[level]);
    free(light);
}

/* ---- One point ---- */

typedef struct probe {
    cb_ray ray; /* from the point toward the sun */
    double place[2];
    double along; /* the light */
} probe;

/* How far toward the sun some face of the chunk is that shades the point, or 0. */
static double shading_depth(probe *self, const cb_light *light, caster *chunk)
{
    const grid *listed = face_grid_of(light, chunk);
    const uint32_t *end = NULL;
    for (const uint32_t *item = items_at(listed, self->place, &end); item != end; item++) {
        const cb_faces *faces = atomic_load(&chunk->target->faces);
        const int axis = (*item >= faces->first[CB_NEG_Y]) + (*item >= faces->first[CB_NEG_Z]);
        int32_t min[3], max[3];
        cb_place_face(chunk->target, &faces->items[*item], min, max);
        const double depth = (min[axis] - self->ray.origin[axis]) / self->ray.direction[axis];
        if (depth > 0 && cb_ray_crosses(&self->ray, depth, axis, min, max))
            return depth;
    }
    return 0;
}

/* The first chunk that shades the point, or NULL. */
static const caster *find_caster(probe *self, const cb_light *light, bool only_kept)
{
    const caster *first = NULL;
    double farthest = 0;
    for (int level = 0; level <= light->world->top_level; level++) {
        const uint32_t *end, *item = items_at(light->chunks[level], self->place, &end);
        double depth = 0;
        for (; depth == 0 && item != end && light->casters[*item].start <= self->along + SLACK;
             item++) {
            caster *chunk = &light->casters[*item];
            depth = chunk->is_kept || !only_kept ? shading_depth(self, light, chunk) : 0;
            first = depth > farthest ? chunk : first;
        }
        farthest = fmax(farthest, depth);
    }
    return first;
}

void cb_light_receive(const cb_light *light, const cb_receiver *point)
{
    probe self = {.along = along_light(light, point->at, 0)};
    for (int a = 0; a < 3; a++) {
        self.ray.origin[a] = point->at[a];
        self.ray.direction[a] = light->lighting.sun[a];
    }
    for (int i = 0; i < 2; i++)
        self.place[i] = point->at[light->axes[i]] - light->slopes[i] * point->at[light->axes[2]];
    const caster *first = find_caster(&self, light, false);
    const bool is_turned = faces_sun(light, point->side);
    cb_target *needed = first ? first->target : point->opaque && is_turned ? point->target : NULL;
    if (needed)
        cb_keep_least(&needed->shaded_pixel, point->pixel);

    uint8_t *shades = light->lighting.shades;
    if (shades && point->opaque && (first || !is_turned))
        shades[point->pixel] |= CB_SHADE_DARK;
    if (shades && needed && !cb_pos_list_has(light->lighting.kept, needed->pos)) {
        const bool lost =
            first && (is_turned || !point->opaque) && !find_caster(&self, light, true);
        shades[point->pixel] |= CB_SHADE_MISSING | (lost ? CB_SHADE_LOST : 0);
    }
}
