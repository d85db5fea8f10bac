/* The values of a sweep: a list such as "8,16,32", in which any item may be a range. "4..32:4" goes
 * up in steps of 4, "64..512:x2" doubles, and "1..4" counts. A range includes both of its ends. */
#ifndef CB_PLAN_SWEEP_VALUES_H
#define CB_PLAN_SWEEP_VALUES_H

#include "tool/text/pool.h"

/* The list with its ranges written out, from the pool. NULL after an error. */
char *cb_sweep_values_expand(const char *values, size_t max_count, cb_pool *pool, cb_error *error);

#endif
