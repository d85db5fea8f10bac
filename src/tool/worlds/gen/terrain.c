/* Hills and mountains. Noise is sampled every four blocks and interpolated between. */
#include <math.h>

#include "base/array.h"
#include "tool/worlds/gen/column.h"
#include "tool/worlds/gen/gen.h"
#include "tool/worlds/gen/noise.h"
#include "tool/worlds/land/land.h"

#define STEP 4
#define POINTS (16 / STEP + 1)
#define SEA_LEVEL 58
#define TREE_LINE 120
#define SNOW_LINE 165
#define CAVE_CEILING 112
#define TUNNEL_WIDTH 0.085
#define CAVERN_LEVEL 0.55
#define LAND_SCALE 8 /* Land has the same relief, this many times as wide and as high. */

/* Offsets to the seed, one for each use. */
enum { RELIEF = 0x100, RIDGES = 0x200, WOODS = 0x300, TREES = 0x400, CAVES = 0x500 };

typedef double relief(uint64_t seed, double x, double z);

/* The y above each column's ground, by z and x. */
typedef struct ground {
    int32_t heights[16][16];
    int32_t lowest, highest;
} ground;

/* Tunnels run where the first two fields are both near zero; caverns open where the last is high.
 */
#define FIELDS 3
typedef struct cave_layer {
    double fields[POINTS][POINTS][FIELDS];
} cave_layer;

static double hills(uint64_t seed, double x, double z)
{
    return 70 + 40 * cb_noise_octaves(seed + RELIEF, x / 170, z / 170, 4);
}

static double mountains(uint64_t seed, double x, double z)
{
    const double ridge =
        CB_MAX(0, 1 - 1.7 * fabs(cb_noise_octaves(seed + RIDGES, x / 420, z / 420, 2)));
    return 60 + 135 * ridge * ridge * ridge +
           (24 + 40 * ridge) * cb_noise_octaves(seed + RELIEF, x / 140, z / 140, 5);
}

static double blend(double a, double b, int step)
{
    return a + (b - a) * step / STEP;
}

static void find_ground(const cb_column *column, relief *height_at, ground *out)
{
    double samples[POINTS][POINTS];
    for (int z = 0; z < POINTS; z++) {
        for (int x = 0; x < POINTS; x++)
            samples[z][x] = height_at(column->seed, column->x + x * STEP, column->z + z * STEP);
    }
    out->lowest = CB_COLUMN_HEIGHT;
    out->highest = 0;
    for (int z = 0; z < 16; z++) {
        for (int x = 0; x < 16; x++) {
            const double *near = &samples[z / STEP][x / STEP],
                         *far = &samples[z / STEP + 1][x / STEP];
            const double height =
                blend(blend(near[0], near[1], x % STEP), blend(far[0], far[1], x % STEP), z % STEP);
            const int32_t y = (int32_t)CB_MAX(16, CB_MIN(height, CB_COLUMN_HEIGHT - 16));
            out->heights[z][x] = y;
            out->lowest = CB_MIN(out->lowest, y);
            out->highest = CB_MAX(out->highest, y);
        }
    }
}

static cb_block block_at(int32_t y, int32_t height)
{
    const int32_t depth = height - y;
    if (depth <= 0)
        return y < SEA_LEVEL ? CB_GEN_WATER : CB_GEN_AIR;
    if (height > TREE_LINE + 12)
        return depth == 1 && height > SNOW_LINE ? CB_GEN_SNOW : CB_GEN_STONE;
    if (depth > 4)
        return CB_GEN_STONE;
    return height <= SEA_LEVEL + 1 ? CB_GEN_SAND : depth == 1 ? CB_GEN_GRASS : CB_GEN_DIRT;
}

static void lay_ground(cb_column *column, const ground *land)
{
    const int32_t solid = land->lowest - 4;
    cb_column_fill(column, column->x, 0, column->z, 16, solid, 16, CB_GEN_STONE);
    column->height = CB_MAX(land->highest, SEA_LEVEL);
    for (int32_t y = solid; y < column->height; y++) {
        for (int z = 0; z < 16; z++) {
            for (int x = 0; x < 16; x++)
                column->blocks[y][z][x] = block_at(y, land->heights[z][x]);
        }
    }
}

static void sample_caves(const cb_column *column, int32_t y, cave_layer *layer)
{
    const uint64_t seed = column->seed + CAVES;
    for (int k = 0; k < POINTS; k++) {
        for (int i = 0; i < POINTS; i++) {
            const double x = column->x + i * STEP, z = column->z + k * STEP;
            double *fields = layer->fields[k][i];
            fields[0] = cb_noise(seed, x / 70 + 0.3, y / 34.0 + 0.2, z / 70 + 0.7);
            fields[1] = cb_noise(seed + 1, x / 58 + 0.6, y / 46.0 + 0.8, z / 58 + 0.1);
            fields[2] = y < 52 ? cb_noise(seed + 2, x / 56, y / 22.0, z / 56) : 0;
        }
    }
}

static bool is_hollow(const double fields[FIELDS])
{
    return fields[0] * fields[0] + fields[1] * fields[1] < TUNNEL_WIDTH * TUNNEL_WIDTH ||
           fields[2] > CAVERN_LEVEL;
}

/* Blending stays between the corners' values, so most cells need no more than this. */
static bool may_be_hollow(const double *const corners[8])
{
    double likeliest[FIELDS];
    for (int f = 0; f < FIELDS; f++) {
        double min = corners[0][f], max = min;
        for (int c = 1; c < 8; c++) {
            min = CB_MIN(min, corners[c][f]);
            max = CB_MAX(max, corners[c][f]);
        }
        likeliest[f] = f == 2 || max < 0 ? max : CB_MAX(min, 0);
    }
    return is_hollow(likeliest);
}

static void carve_cell(cb_column *column, const ground *land, const double *const c[8],
                       const int32_t corner[3])
{
    for (int n = 0; n < STEP * STEP * STEP; n++) {
        const int i = n % STEP, k = n / STEP % STEP, j = n / (STEP * STEP);
        const int32_t x = corner[0] + i, y = corner[1] + j, z = corner[2] + k;
        double fields[FIELDS];
        for (int f = 0; f < FIELDS; f++)
            fields[f] = blend(blend(blend(c[0][f], c[1][f], i), blend(c[2][f], c[3][f], i), k),
                              blend(blend(c[4][f], c[5][f], i), blend(c[6][f], c[7][f], i), k), j);
        /* Caves come to the surface only on dry land. */
        const int32_t height = land->heights[z][x];
        if (y < (height > SEA_LEVEL + 4 ? height : height - 8) && is_hollow(fields))
            column->blocks[y][z][x] = CB_GEN_AIR;
    }
}

static void carve_caves(cb_column *column, const ground *land)
{
    cave_layer below, above;
    sample_caves(column, STEP, &above);
    for (int32_t y = STEP; y < CB_MIN(land->highest, CAVE_CEILING); y += STEP) {
        below = above;
        sample_caves(column, y + STEP, &above);
        for (int cell = 0; cell < (POINTS - 1) * (POINTS - 1); cell++) {
            const int i = cell % (POINTS - 1), k = cell / (POINTS - 1);
            const double *corners[8];
            for (int c = 0; c < 8; c++)
                corners[c] = (c & 4 ? &above : &below)->fields[k + (c >> 1 & 1)][i + (c & 1)];
            if (may_be_hollow(corners))
                carve_cell(column, land, corners, (int32_t[]){i * STEP, y, k * STEP});
        }
    }
}

/* At most one tree to a quarter of the column, with its crown inside that quarter. */
static void plant_woods(cb_column *column, const ground *land)
{
    cb_random random = cb_random_at(column->seed + TREES, column->x, 0, column->z);
    const double density =
        0.1 + cb_noise_octaves(column->seed + WOODS, column->x / 150.0, column->z / 150.0, 1);
    for (int quarter = 0; quarter < 4; quarter++) {
        const int32_t x = quarter % 2 * 8 + cb_random_int(&random, 2, 5);
        const int32_t z = quarter / 2 * 8 + cb_random_int(&random, 2, 5);
        const int32_t y = land->heights[z][x];
        if (cb_random_real(&random, 0, 1) < density && y < TREE_LINE &&
            column->blocks[y - 1][z][x] == CB_GEN_GRASS)
            cb_column_plant_tree(column, column->x + x, y, column->z + z,
                                 cb_random_int(&random, 5, 7));
    }
}

static void draw_terrain(cb_column *column, relief *height_at)
{
    ground land;
    find_ground(column, height_at, &land);
    lay_ground(column, &land);
    carve_caves(column, &land);
    plant_woods(column, &land);
}

void cb_draw_hills(cb_column *column)
{
    draw_terrain(column, hills);
}

void cb_draw_mountains(cb_column *column)
{
    draw_terrain(column, mountains);
}

bool cb_land_generate(cb_world *world, const cb_world_recipe *recipe, cb_error *error)
{
    relief *height_at = recipe->kind == CB_WORLD_HILLS ? hills : mountains;
    const uint64_t seed = cb_mix64(recipe->seed + 1);
    const int32_t apart = STEP * LAND_SCALE, half = (8 * recipe->size + apart - 1) / apart;
    const int32_t side = 2 * half + 1;
    if (!cb_land_start(world, (int32_t[]){side, side}, (double[]){apart, apart}, error))
        return false;
    int32_t *height = world->land->heights;
    for (int32_t z = -half; z <= half; z++)
        for (int32_t x = -half; x <= half; x++)
            *height++ =
                (int32_t)(height_at(seed, x * STEP, z * STEP) * LAND_SCALE * CB_LAND_HEIGHT_STEPS);
    cb_land_finish(world->land);
    return true;
}
