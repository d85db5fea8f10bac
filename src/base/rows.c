#include "base/rows.h"

#include <string.h>

void cb_rows_layer(uint16_t layer[CB_CHUNK_SIZE], const uint16_t rows[CB_CHUNK_ROWS], int side)
{
    const int at = side & 1 ? 15 : 0;
    if (side / 2 > 0) {
        for (int i = 0; i < 16; i++)
            layer[i] = rows[side / 2 == 1 ? at * 16 + i : i * 16 + at];
        return;
    }
    /* One multiplication gathers a bit from each of four rows. */
    for (int y = 0; y < 16; y++) {
        unsigned bits = 0;
        for (int z = 0; z < 16; z += 4) {
            uint64_t four;
            memcpy(&four, rows + y * 16 + z, sizeof four);
            const uint64_t column = (four >> at) & 0x0001000100010001U;
            bits |= (unsigned)((column * 0x1000200040008000U) >> 60) << z;
        }
        layer[y] = (uint16_t)bits;
    }
}

void cb_rows_beside(uint16_t *restrict beside, const uint16_t rows[CB_CHUNK_ROWS],
                    const uint16_t border[CB_CHUNK_SIZE], int side)
{
    /* A mask for each z, since few CPUs can shift each 16-bit lane by its own count. */
    static const uint16_t BITS[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                      256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    switch (side) {
    case CB_NEG_X:
        for (int y = 0; y < 16; y++)
            for (int z = 0; z < 16; z++)
                beside[y * 16 + z] = (uint16_t)(rows[y * 16 + z] << 1 | !!(border[y] & BITS[z]));
        break;
    case CB_POS_X:
        for (int y = 0; y < 16; y++)
            for (int z = 0; z < 16; z++)
                beside[y * 16 + z] = rows[y * 16 + z] >> 1 | (border[y] & BITS[z] ? 0x8000 : 0);
        break;
    case CB_NEG_Y:
        memcpy(beside, border, 16 * sizeof *rows);
        memcpy(beside + 16, rows, 240 * sizeof *rows);
        break;
    case CB_POS_Y:
        memcpy(beside, rows + 16, 240 * sizeof *rows);
        memcpy(beside + 240, border, 16 * sizeof *rows);
        break;
    default:
        memcpy(beside + (side == CB_NEG_Z), rows + (side == CB_POS_Z), 255 * sizeof *rows);
        for (int y = 0; y < 16; y++)
            beside[y * 16 + (side == CB_POS_Z ? 15 : 0)] = border[y];
    }
}
