/* A set of chunk columns, at one bit each. All zeroes is empty. */
#ifndef CB_WORLDS_COLUMN_SET_H
#define CB_WORLDS_COLUMN_SET_H

#include "base/chunk_map.h"

#define CB_REGION_WIDTH 32 /* columns */

typedef struct cb_column_set {
    cb_map regions; /* at (x, 0, z), the rows of bits of each square that has any */
    uint64_t count;
} cb_column_set;

void cb_column_set_free(cb_column_set *set);

bool cb_column_set_has(const cb_column_set *set, int32_t x, int32_t z);
/* Whether it has any of the square of CB_REGION_WIDTH that holds this column. */
bool cb_column_set_has_region(const cb_column_set *set, int32_t x, int32_t z);

void cb_column_set_add(cb_column_set *set, int32_t x, int32_t z);
void cb_column_set_add_all(cb_column_set *set, const cb_column_set *more);
/* Adds those of `among` that are within `radius` of a column on both axes. */
void cb_column_set_add_near(cb_column_set *set, const cb_column_set *among, int32_t x, int32_t z,
                            int32_t radius);
/* Finds a column well within the main part of a set that is not empty. */
void cb_column_set_middle(const cb_column_set *set, int32_t *x, int32_t *z);

#endif
