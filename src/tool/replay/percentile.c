#include "tool/replay/percentile.h"

#include <math.h>
#include <stdlib.h>

static int compare_reals(const void *a, const void *b)
{
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

void cb_sort_reals(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare_reals);
}

double cb_percentile(const double *sorted, size_t count, double percent)
{
    if (count == 0)
        return NAN;
    const double rank = (double)(count - 1) * percent / 100;
    const size_t below = (size_t)rank;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (sorted[below + 1] - sorted[below]) * (rank - (double)below);
}

double cb_median(double *values, size_t count)
{
    cb_sort_reals(values, count);
    return cb_percentile(values, count, 50);
}
