/* Vectors of three doubles. */
#ifndef CB_BASE_VECTOR_H
#define CB_BASE_VECTOR_H

#include <math.h>
#include <stdbool.h>

static inline double cb_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void cb_cross(double out[3], const double a[3], const double b[3])
{
    for (int axis = 0; axis < 3; axis++)
        out[axis] = a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
}

/* False for a vector with no direction: one that is zero or not finite. */
static inline bool cb_normalise(double v[3])
{
    /* Scaling by a power of two is exact, and keeps the squares in range. */
    int exponent = 0;
    const double longest = fmax(fmax(fabs(v[0]), fabs(v[1])), fabs(v[2]));
    if (isfinite(longest))
        (void)frexp(longest, &exponent);
    for (int axis = 0; axis < 3; axis++)
        v[axis] = ldexp(v[axis], -exponent);
    const double length = sqrt(cb_dot(v, v));
    for (int axis = 0; axis < 3; axis++)
        v[axis] /= length;
    return length > 0 && isfinite(length);
}

#endif
