/* Streets of houses whose walls and floors are one block thick. They hide a great deal, but fill no
 * large cube, which is what makes a town hard for many cullers. */
#include "base/array.h"
#include "tool/worlds/gen/column.h"

#define GROUND 19 /* the y above the street */
#define LOT 27    /* with its street; not a multiple of 16, so walls fall anywhere in a chunk */
#define STREET 6
#define STOREY 4

/* Index 0 is along x and 1 along z. */
typedef struct house {
    int32_t corner[2], size[2];
    int32_t storeys;
    cb_block wall;
} house;

/* Fills part of a wall that runs along `axis`, `across` blocks in from the house's corner. */
static void fill_wall(cb_column *column, const house *h, int axis, int32_t across, int32_t along,
                      int32_t length, int32_t y, int32_t height, cb_block block)
{
    cb_column_fill(column, h->corner[0] + (axis ? across : along), y,
                   h->corner[1] + (axis ? along : across), axis ? 1 : length, height,
                   axis ? length : 1, block);
}

/* Two crossing partitions make four rooms, with a doorway between each pair. */
static void build_rooms(cb_column *column, const house *h, int32_t y, cb_random *random)
{
    int32_t split[2];
    for (int axis = 0; axis < 2; axis++)
        split[axis] = cb_random_int(random, 5, h->size[axis] - 6);
    for (int axis = 0; axis < 2; axis++) {
        const int32_t across = split[!axis], end = h->size[axis] - 1;
        fill_wall(column, h, axis, across, 1, end - 1, y, STOREY - 1, CB_GEN_PLASTER);
        fill_wall(column, h, axis, across, cb_random_int(random, 1, split[axis] - 1), 1, y, 2,
                  CB_GEN_AIR);
        fill_wall(column, h, axis, across, cb_random_int(random, split[axis] + 1, end - 1), 1, y, 2,
                  CB_GEN_AIR);
    }
}

static void build_storey(cb_column *column, const house *h, int32_t storey, cb_random *random)
{
    const int32_t y = GROUND + storey * STOREY;
    const int32_t x = h->corner[0], z = h->corner[1];
    cb_column_fill(column, x, y, z, h->size[0], STOREY, h->size[1], h->wall);
    cb_column_fill(column, x + 1, y, z + 1, h->size[0] - 2, STOREY - 1, h->size[1] - 2, CB_GEN_AIR);
    cb_column_fill(column, x + 1, y - 1, z + 1, h->size[0] - 2, 1, h->size[1] - 2, CB_GEN_PLANKS);
    build_rooms(column, h, y, random);
    for (int side = 0; side < 4; side++) {
        const int axis = side / 2;
        const int32_t across = side % 2 ? h->size[!axis] - 1 : 0;
        for (int32_t along = 2; along + 3 < h->size[axis]; along += 4) {
            if (cb_random_int(random, 0, 9) < 6)
                fill_wall(column, h, axis, across, along, 2, y + 1, 2, CB_GEN_GLASS);
        }
    }
    /* A stairwell, or the front door. */
    if (storey > 0)
        cb_column_fill(column, x + 1, y - 1, z + 1, 2, 1, 2, CB_GEN_AIR);
    else
        fill_wall(column, h, cb_random_int(random, 0, 1), 0, 2, 2, y, 3, CB_GEN_AIR);
}

/* Hollow, in steps from all four sides. */
static void build_hipped_roof(cb_column *column, const house *h)
{
    int32_t y = GROUND + h->storeys * STOREY;
    for (int32_t in = 0; 2 * in < CB_MIN(h->size[0], h->size[1]); in += 2, y++) {
        const int32_t x = h->corner[0] + in, z = h->corner[1] + in;
        const int32_t size_x = h->size[0] - 2 * in, size_z = h->size[1] - 2 * in;
        cb_column_fill(column, x, y, z, size_x, 1, size_z, CB_GEN_TILES);
        cb_column_fill(column, x + 3, y, z + 3, size_x - 6, 1, size_z - 6, CB_GEN_AIR);
    }
}

static void build_house(cb_column *column, const int32_t plot[2], cb_random *random)
{
    house h = {.wall = cb_random_int(random, 0, 1) ? CB_GEN_BRICK : CB_GEN_PLASTER};
    for (int axis = 0; axis < 2; axis++) {
        h.size[axis] = cb_random_int(random, 13, LOT - STREET);
        h.corner[axis] = plot[axis] + cb_random_int(random, 0, LOT - STREET - h.size[axis]);
    }
    const bool tower = cb_random_int(random, 0, 11) == 0;
    h.storeys = tower ? cb_random_int(random, 6, 9) : cb_random_int(random, 2, 4);
    for (int32_t storey = 0; storey < h.storeys; storey++)
        build_storey(column, &h, storey, random);
    if (!tower && cb_random_int(random, 0, 2) > 0)
        build_hipped_roof(column, &h);
}

static void build_lot(cb_column *column, int32_t lot_x, int32_t lot_z)
{
    cb_random random = cb_random_at(column->seed, lot_x, 0, lot_z);
    const int32_t plot[2] = {lot_x * LOT + STREET, lot_z * LOT + STREET};
    cb_column_fill(column, plot[0], GROUND - 1, plot[1], LOT - STREET, 1, LOT - STREET,
                   CB_GEN_GRASS);
    if (cb_random_int(&random, 0, 9) > 0) {
        build_house(column, plot, &random);
        return;
    }
    for (int tree = 0; tree < 4; tree++) {
        const int32_t x = plot[0] + tree % 2 * 10 + cb_random_int(&random, 3, 7);
        const int32_t z = plot[1] + tree / 2 * 10 + cb_random_int(&random, 3, 7);
        cb_column_plant_tree(column, x, GROUND, z, cb_random_int(&random, 5, 7));
    }
}

void cb_draw_town(cb_column *column)
{
    cb_column_fill(column, column->x, 0, column->z, 16, GROUND - 1, 16, CB_GEN_STONE);
    cb_column_fill(column, column->x, GROUND - 1, column->z, 16, 1, 16, CB_GEN_PAVING);
    for (int32_t z = cb_lot_of(column->z, LOT); z <= cb_lot_of(column->z + 15, LOT); z++) {
        for (int32_t x = cb_lot_of(column->x, LOT); x <= cb_lot_of(column->x + 15, LOT); x++)
            build_lot(column, x, z);
    }
}
