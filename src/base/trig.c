#include "base/trig.h"

#include <math.h>

#define RADIANS_PER_DEGREE 0.017453292519943295

/* Taylor's series within 45 degrees of zero: the cosine for first = 1, sin(x) / x for first = 2. */
static double series(double x, int first)
{
    double sum = 1;
    for (int n = first + 18; n >= first; n -= 2)
        sum = 1 - sum * x * x / (n * (n + 1));
    return sum;
}

static double sine(double degrees, int quarter_turns)
{
    const double wrapped = fmod(degrees, 360); /* exact, as is the subtraction below */
    const double quarters = floor(wrapped / 90 + 0.5);
    const double rest = wrapped - quarters * 90;
    const double x = rest * RADIANS_PER_DEGREE;
    const int quadrant = ((int)quarters + quarter_turns) & 3;
    double value = quadrant & 1 ? series(x, 1) : x * series(x, 2);
    if (fabs(rest) == 45)
        value = copysign(sqrt(0.5), value);
    return quadrant & 2 ? 0 - value : value;
}

double cb_sin_deg(double degrees)
{
    return sine(degrees, 0);
}

double cb_cos_deg(double degrees)
{
    return sine(degrees, 1);
}

/* For t in [0, 1]. Halving the angle three times makes the series converge at once. */
static double arctangent(double t)
{
    for (int i = 0; i < 3; i++)
        t /= 1 + sqrt(1 + t * t);
    double sum = 0;
    for (int n = 19; n >= 1; n -= 2)
        sum = 1.0 / n - t * t * sum;
    return 8 * t * sum / RADIANS_PER_DEGREE;
}

double cb_atan2_deg(double y, double x)
{
    const double ax = fabs(x);
    const double ay = fabs(y);
    if (ax == 0 && ay == 0)
        return 0;
    double angle = ay <= ax ? arctangent(ay / ax) : 90 - arctangent(ax / ay);
    if (x < 0)
        angle = 180 - angle;
    return y < 0 ? -angle : angle;
}
