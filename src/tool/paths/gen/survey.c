#include "tool/paths/gen/survey.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/system/memory.h"
#include "tool/worlds/land/land.h"

#define SMALL_WORLD 24 /* blocks of radius, within which a chunk is too coarse a measure */

static int compare_integers(const void *left, const void *right)
{
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

static int compare_by_column(const void *left, const void *right)
{
    const cb_chunk_pos *a = left, *b = right;
    return a->x != b->x   ? compare_integers(&a->x, &b->x)
           : a->z != b->z ? compare_integers(&a->z, &b->z)
                          : compare_integers(&b->y, &a->y);
}

static bool in_column(const cb_pos_list *chunks, size_t index, int32_t x, int32_t z)
{
    return index < chunks->count && chunks->items[index].x == x && chunks->items[index].z == z;
}

/* Where the column's highest chunk is, or would be. */
static size_t find_column(const cb_pos_list *chunks, int32_t x, int32_t z)
{
    const cb_chunk_pos key = {x, INT32_MAX, z};
    size_t low = 0;
    for (size_t high = chunks->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (compare_by_column(&chunks->items[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void measure_chunk(const cb_chunk *chunk, int32_t base, cb_heights heights[256])
{
    for (int z = 0; z < 16; z++) {
        for (int x = 0; x < 16; x++) {
            unsigned rock = 0, solid = 0;
            for (int y = 0; y < 16; y++) {
                rock |= (chunk->opaque[y * 16 + z] >> x & 1U) << y;
                solid |= (chunk->clear[y * 16 + z] >> x & 1U) << y;
            }
            solid |= rock;
            cb_heights *own = &heights[z * 16 + x];
            if (solid && own->top == CB_NO_HEIGHT)
                own->top = base + 31 - __builtin_clz(solid);
            if (rock && own->top_rock == CB_NO_HEIGHT)
                own->top_rock = base + 31 - __builtin_clz(rock);
            if (rock)
                own->bottom_rock = base + __builtin_ctz(rock);
        }
    }
}

cb_heights cb_survey_heights(cb_survey *survey, int32_t x, int32_t z)
{
    const cb_heights none = {CB_NO_HEIGHT, CB_NO_HEIGHT, CB_NO_HEIGHT};
    const cb_land *land = survey->world->land;
    cb_land_span ys;
    if (land)
        return cb_land_surface(land, x, z, 1, &ys) ? (cb_heights){ys.high, ys.high, ys.high} : none;
    const cb_chunk_pos column = {cb_chunk_of(x), 0, cb_chunk_of(z)};
    cb_heights *heights = cb_map_get(&survey->heights, column);
    if (!heights) {
        size_t index = find_column(&survey->chunks, column.x, column.z);
        if (!in_column(&survey->chunks, index, column.x, column.z))
            return none;
        heights = cb_new_unset(256 * sizeof *heights);
        cb_map_set(&survey->heights, column, heights);
        for (int i = 0; i < 256; i++)
            heights[i] = none;
        for (; in_column(&survey->chunks, index, column.x, column.z); index++) {
            const cb_chunk_pos pos = survey->chunks.items[index];
            measure_chunk(cb_world_chunk(survey->world, pos), pos.y * 16, heights);
        }
    }
    return heights[(z & 15) * 16 + (x & 15)];
}

int32_t cb_survey_top_near(cb_survey *survey, double x, double z, int reach)
{
    int32_t top = CB_NO_HEIGHT;
    for (int dz = -reach; dz <= reach; dz++) {
        for (int dx = -reach; dx <= reach; dx++) {
            const cb_heights own =
                cb_survey_heights(survey, (int32_t)floor(x) + dx, (int32_t)floor(z) + dz);
            top = CB_MAX(top, own.top);
        }
    }
    return top;
}

cb_block_class cb_survey_class(cb_survey *survey, int32_t x, int32_t y, int32_t z)
{
    if (survey->world->land)
        return y <= cb_survey_heights(survey, x, z).top ? CB_OPAQUE : CB_AIR;
    const cb_chunk_pos pos = {cb_chunk_of(x), cb_chunk_of(y), cb_chunk_of(z)};
    if (!cb_pos_equal(pos, survey->last_pos)) {
        survey->last_pos = pos;
        survey->last_chunk = cb_world_chunk(survey->world, pos);
    }
    const cb_chunk *chunk = survey->last_chunk;
    const int row = (y & 15) * 16 + (z & 15);
    if (chunk && chunk->opaque[row] >> (x & 15) & 1)
        return CB_OPAQUE;
    return chunk && chunk->clear[row] >> (x & 15) & 1 ? CB_CLEAR : CB_AIR;
}

bool cb_survey_is_open(cb_survey *survey, const double a[3], const double b[3], double margin)
{
    int32_t min[3], max[3];
    for (int axis = 0; axis < 3; axis++) {
        min[axis] = (int32_t)floor(CB_MIN(a[axis], b[axis]) - margin);
        max[axis] = (int32_t)floor(CB_MAX(a[axis], b[axis]) + margin);
    }
    for (int32_t y = min[1]; y <= max[1]; y++) {
        for (int32_t z = min[2]; z <= max[2]; z++) {
            for (int32_t x = min[0]; x <= max[0]; x++) {
                if (cb_survey_class(survey, x, y, z) != CB_AIR)
                    return false;
            }
        }
    }
    return true;
}

/* The median chunk in x, then the median in z of those with that x. Unlike a mean, this is never in
 * the void between two far parts of a world. */
static cb_chunk_pos median_chunk(const cb_pos_list *chunks)
{
    const int32_t x = chunks->items[chunks->count / 2].x;
    const size_t first = find_column(chunks, x, INT32_MIN);
    const size_t end = find_column(chunks, x + 1, INT32_MIN);
    return chunks->items[first + (end - first) / 2];
}

/* How far columns of chunks go on unbroken: the median of eight directions. */
static double measure_radius(const cb_pos_list *chunks, cb_chunk_pos from)
{
    static const int steps[8][2] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                    {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    int32_t runs[8];
    for (int i = 0; i < 8; i++) {
        for (runs[i] = 1;; runs[i]++) {
            const int32_t x = from.x + steps[i][0] * runs[i], z = from.z + steps[i][1] * runs[i];
            if (!in_column(chunks, find_column(chunks, x, z), x, z))
                break;
        }
    }
    qsort(runs, 8, sizeof *runs, compare_integers);
    return 16.0 * runs[4] - 8;
}

static void fit_small_world(cb_survey *survey)
{
    int32_t min[2] = {INT32_MAX, INT32_MAX}, max[2] = {INT32_MIN, INT32_MIN};
    const int32_t reach = 2 * SMALL_WORLD;
    for (int32_t i = 0; i < 4 * reach * reach; i++) {
        const int32_t at[2] = {(int32_t)survey->middle[0] + i % (2 * reach) - reach,
                               (int32_t)survey->middle[1] + i / (2 * reach) - reach};
        if (cb_survey_heights(survey, at[0], at[1]).top == CB_NO_HEIGHT)
            continue;
        for (int axis = 0; axis < 2; axis++) {
            min[axis] = CB_MIN(min[axis], at[axis]);
            max[axis] = CB_MAX(max[axis], at[axis] + 1);
        }
    }
    if (min[0] > max[0])
        return;
    for (int axis = 0; axis < 2; axis++)
        survey->middle[axis] = min[axis] + (max[axis] - min[axis]) / 2.0;
    survey->radius = CB_MAX(max[0] - min[0], max[1] - min[1]) / 2.0;
}

void cb_survey_init(cb_survey *survey, const cb_world *world)
{
    *survey = (cb_survey){.world = world, .last_chunk = cb_world_chunk(world, (cb_chunk_pos){0})};
    if (world->land) {
        const int32_t *min = world->land->bounds.min, *max = world->land->bounds.max;
        survey->middle[0] = (min[0] + max[0]) / 2.0;
        survey->middle[1] = (min[2] + max[2]) / 2.0;
        survey->radius = CB_MIN(max[0] - min[0], max[2] - min[2]) / 2.0;
        return;
    }
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));) {
        const cb_chunk *chunk = entry->value;
        if (cb_node_level(entry->pos) == 0 && chunk->opaque_count + chunk->clear_count > 0)
            cb_pos_list_add(&survey->chunks, entry->pos);
    }
    if (survey->chunks.count == 0)
        return;
    qsort(survey->chunks.items, survey->chunks.count, sizeof(cb_chunk_pos), compare_by_column);
    const cb_chunk_pos middle = median_chunk(&survey->chunks);
    survey->middle[0] = middle.x * 16.0 + 8;
    survey->middle[1] = middle.z * 16.0 + 8;
    survey->radius = measure_radius(&survey->chunks, middle);
    if (survey->radius <= SMALL_WORLD)
        fit_small_world(survey);
}

void cb_survey_free(cb_survey *survey)
{
    cb_map_free_all(&survey->heights);
    cb_pos_list_free(&survey->chunks);
}
