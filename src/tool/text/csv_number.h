/* Numbers as spreadsheets show them: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5. */
#ifndef CB_TEXT_CSV_NUMBER_H
#define CB_TEXT_CSV_NUMBER_H

#include "cullbench.h"

/* What a file's numbers show beyond doubt. Index 0 is for the point and 1 for the comma. */
typedef struct cb_number_style {
    bool decimal[2], grouping[2];
    bool comma_likely; /* as it is with semicolons between the cells */
} cb_number_style;

void cb_number_style_observe(cb_number_style *style, const char *cell);
/* Messages quote the cell but give no place. */
bool cb_number_style_read(const cb_number_style *style, const char *cell, double *value,
                          cb_error *error);

#endif
