/* A chunk as rows of bits, and the layers on its sides, laid out as in cb_snapshot. */
#ifndef CB_BASE_ROWS_H
#define CB_BASE_ROWS_H

#include "cullbench.h"

/* The chunk's own layer on a side, which is the border of the neighbour there. */
void cb_rows_layer(uint16_t layer[CB_CHUNK_SIZE], const uint16_t rows[CB_CHUNK_ROWS], int side);

/* Sets each block's bit to that of the block on one side of it, which may be in the border. */
void cb_rows_beside(uint16_t *restrict beside, const uint16_t rows[CB_CHUNK_ROWS],
                    const uint16_t border[CB_CHUNK_SIZE], int side);

#endif
