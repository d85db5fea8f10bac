/* Tables as spreadsheets and loggers save them. Messages give the line but no file name. */
#ifndef CB_TEXT_CSV_H
#define CB_TEXT_CSV_H

#include <stdio.h>

#include "cullbench.h"

#define CB_MAX_CSV_COLUMNS 4096
#define CB_MAX_CSV_PREAMBLE 1000 /* lines above the header */

/* A column that the caller knows. Headings match whatever their case, spaces, dots, dashes and
 * underscores, and a unit is set aside: "Pos X (m)" and "pos_x_m" match "posx". */
typedef struct cb_csv_column {
    const char *name;
    const char *aliases; /* NULL, or "posx|positionx": used only if no heading is `name` */
    bool required;
} cb_csv_column;

#define CB_CSV_UNIT_SIZE 16

/* The same matching for a name that is not in a table. Returns the column's index, or `count`. A
 * lower *rank is a better match. */
size_t cb_csv_match(const char *name, const cb_csv_column *columns, size_t count, size_t *rank,
                    char unit[CB_CSV_UNIT_SIZE]);

typedef struct cb_csv cb_csv;

/* Finds the header, past any title, comment and blank rows, and the separator: comma, semicolon,
 * tab, bar or spaces. `text` comes from cb_text_decode; it and `columns` must outlast the reader.
 * Other columns are ignored. If a limit may be why no header is found, that is CB_ERR_LIMIT. */
cb_csv *cb_csv_open(const char *text, const cb_csv_column *columns, size_t count, cb_error *error);
void cb_csv_close(cb_csv *csv);

/* `column` is an index into the array given to cb_csv_open. */
bool cb_csv_has(const cb_csv *csv, size_t column);
/* The unit in the heading, in lower case, or "". */
const char *cb_csv_unit(const cb_csv *csv, size_t column);
/* For a column that is absent: an unused heading that looks like a slip for it, or NULL. */
const char *cb_csv_slip(const cb_csv *csv, size_t column);
/* Fails if the column is absent, as cb_csv_open does for one that is always required. */
bool cb_csv_require(const cb_csv *csv, size_t column, cb_error *error);

/* Moves to the next row of data. *found is false at the end. */
bool cb_csv_next(cb_csv *csv, bool *found, cb_error *error);
size_t cb_csv_line(const cb_csv *csv);
/* Trimmed, and "" if the cell or the column is absent. Lasts until the next row. */
const char *cb_csv_text(const cb_csv *csv, size_t column);
/* Takes a decimal comma, and digit groups, where the file leaves no doubt about them. */
bool cb_csv_real(const cb_csv *csv, size_t column, double *value, cb_error *error);

/* Writes one field of a user's text, with no separator. It is quoted where it must be, and gains a
 * leading apostrophe if a spreadsheet would take it for a formula. */
void cb_csv_put_text(FILE *file, const char *text);

#endif
