/* Tables and paragraphs for people, fitted to the terminal. */
#ifndef CB_REPORT_GRID_H
#define CB_REPORT_GRID_H

#include <stdio.h>

#include "tool/text/pool.h"

/* ---- Cells. Each is the pool's, and is "-" for NaN. ---- */

/* Names come from users' files, and their control characters must not reach the terminal. */
const char *cb_cell_name(const char *text, cb_pool *pool);
/* Three significant digits, down to a nanosecond, so that the times shown give the ratio shown. */
const char *cb_cell_number(double value, cb_pool *pool);
const char *cb_cell_fixed(double value, int decimals, cb_pool *pool);
const char *cb_cell_whole(double value, cb_pool *pool);
const char *cb_cell_percent(double value, cb_pool *pool);

/* In characters. */
int cb_text_width(const char *text);

/* ---- Grids ---- */

#define CB_MAX_FIELDS 32

/* Set `row_count` and `pool`. Columns appear in the order in which their cells are first set. The
 * first names the row and goes to the left, and the others go to the right. */
typedef struct cb_grid {
    struct {
        const char *title;
        const char **cells; /* by row; NULL where it does not apply */
        int width;
    } fields[CB_MAX_FIELDS];
    size_t field_count, row_count;
    cb_pool *pool;
} cb_grid;

void cb_grid_set(cb_grid *grid, size_t row, const char *title, const char *text);
/* Where the terminal is too narrow, a long name gets a line to itself, and the columns that are
 * left over follow as a second table. */
void cb_grid_print(const cb_grid *grid, FILE *stream);

/* Prints text broken at spaces, and a line end. The spaces that it starts with indent each line. */
void cb_print_wrapped(FILE *stream, const char *text);
/* The width that it keeps to. */
int cb_prose_width(FILE *stream);

#endif
