/* A city as maps import one: outlines of buildings at any angle, with walls one block thick and no
 * roofs. Such a wall is a staircase of blocks, which no single plane shows to be closed. */
#include "base/array.h"
#include "tool/worlds/gen/column.h"

#define GROUND 16 /* the y above the street */
#define LOT 31
#define UNIT 65 /* the length of each of the directions below */

/* Whole numbers keep the world the same on every machine. */
static const int32_t DIRECTIONS[][2] = {{65, 0},  {63, 16}, {60, 25}, {56, 33}, {52, 39},
                                        {39, 52}, {33, 56}, {25, 60}, {16, 63}};

typedef struct building {
    int32_t centre[2], direction[2];
    int32_t half[2]; /* its size along that direction and across it */
} building;

static bool is_inside(const building *b, int32_t x, int32_t z)
{
    const int32_t dx = x - b->centre[0], dz = z - b->centre[1];
    const int32_t along = dx * b->direction[0] + dz * b->direction[1];
    const int32_t across = dz * b->direction[0] - dx * b->direction[1];
    return CB_MAX(along, -along) <= b->half[0] * UNIT &&
           CB_MAX(across, -across) <= b->half[1] * UNIT;
}

/* Blocks of a wall may touch only along their upright edges. */
static bool is_wall(const building *b, int32_t x, int32_t z)
{
    return is_inside(b, x, z) && !(is_inside(b, x - 1, z) && is_inside(b, x + 1, z) &&
                                   is_inside(b, x, z - 1) && is_inside(b, x, z + 1));
}

static void build_lot(cb_column *column, int32_t lot_x, int32_t lot_z)
{
    cb_random random = cb_random_at(column->seed, lot_x, 0, lot_z);
    const int32_t *direction = DIRECTIONS[cb_random_int(&random, 0, CB_COUNT_OF(DIRECTIONS) - 1)];
    building b = {
        {lot_x * LOT + LOT / 2, lot_z * LOT + LOT / 2}, {direction[0], direction[1]}, {0}};
    b.half[0] = cb_random_int(&random, 8, 12);
    b.half[1] = cb_random_int(&random, 5, 8);
    const int32_t height = cb_random_int(&random, 0, 15) ? cb_random_int(&random, 12, 24) : 40;
    const cb_block wall = cb_random_int(&random, 0, 1) ? CB_GEN_BRICK : CB_GEN_PLASTER;
    for (int32_t z = column->z; z < column->z + 16; z++)
        for (int32_t x = column->x; x < column->x + 16; x++)
            if (is_wall(&b, x, z))
                cb_column_fill(column, x, GROUND, z, 1, height, 1, wall);
}

void cb_draw_city(cb_column *column)
{
    cb_column_fill(column, column->x, 0, column->z, 16, GROUND - 1, 16, CB_GEN_STONE);
    cb_column_fill(column, column->x, GROUND - 1, column->z, 16, 1, 16, CB_GEN_PAVING);
    for (int32_t z = cb_lot_of(column->z, LOT); z <= cb_lot_of(column->z + 15, LOT); z++)
        for (int32_t x = cb_lot_of(column->x, LOT); x <= cb_lot_of(column->x + 15, LOT); x++)
            build_lot(column, x, z);
}
