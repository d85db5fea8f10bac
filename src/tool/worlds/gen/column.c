#include "tool/worlds/gen/column.h"

#include "base/array.h"

void cb_column_fill(cb_column *column, int32_t x, int32_t y, int32_t z, int32_t size_x,
                    int32_t size_y, int32_t size_z, cb_block block)
{
    const int32_t x0 = CB_MAX(x - column->x, 0), x1 = CB_MIN(x + size_x - column->x, 16);
    const int32_t z0 = CB_MAX(z - column->z, 0), z1 = CB_MIN(z + size_z - column->z, 16);
    const int32_t y1 = CB_MIN(y + size_y, CB_COLUMN_HEIGHT);
    if (x0 >= x1 || z0 >= z1)
        return;
    column->height = CB_MAX(column->height, y1);
    for (int32_t j = CB_MAX(y, 0); j < y1; j++) {
        for (int32_t k = z0; k < z1; k++) {
            for (int32_t i = x0; i < x1; i++)
                column->blocks[j][k][i] = block;
        }
    }
}

void cb_column_plant_tree(cb_column *column, int32_t x, int32_t y, int32_t z, int32_t height)
{
    cb_column_fill(column, x - 2, y + height - 2, z - 1, 5, 2, 3, CB_GEN_LEAVES);
    cb_column_fill(column, x - 1, y + height - 2, z - 2, 3, 2, 5, CB_GEN_LEAVES);
    cb_column_fill(column, x - 1, y + height, z - 1, 3, 2, 3, CB_GEN_LEAVES);
    cb_column_fill(column, x, y, z, 1, height, 1, CB_GEN_LOG);
}
