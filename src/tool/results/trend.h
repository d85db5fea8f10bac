/* Finds where a series of measurements changed: at once, which is a step, or over several points,
 * which is drift. */
#ifndef CB_RESULTS_TREND_H
#define CB_RESULTS_TREND_H

#include <stdbool.h>
#include <stddef.h>

/* From the last point at the old level to the first at the new. It is a step if they adjoin. */
typedef struct cb_shift {
    size_t from, to;
    double change;
} cb_shift;

/* The standard deviation of a point about its level, judged by the differences between neighbours,
 * so that neither a few steps nor a steady slope adds to it. `scratch` holds `count` values. */
double cb_trend_noise(const double *values, size_t count, double *scratch);

/* Writes, in order, the shifts of at least `least` that `noise` does not explain, and returns their
 * number, which is less than `count`. A noise of 0 means that the values are exact. */
size_t cb_trend_find(const double *values, size_t count, double least, double noise,
                     double *scratch, cb_shift *shifts);

#endif
