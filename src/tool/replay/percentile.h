/* Order statistics. */
#ifndef CB_REPLAY_PERCENTILE_H
#define CB_REPLAY_PERCENTILE_H

#include <stddef.h>

void cb_sort_reals(double *values, size_t count);
/* `percent` is from 0 to 100. Interpolates between neighbours, as NumPy does. NaN for no values. */
double cb_percentile(const double *sorted, size_t count, double percent);
/* Sorts the values. */
double cb_median(double *values, size_t count);

#endif
