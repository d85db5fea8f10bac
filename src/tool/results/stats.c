#include "tool/results/stats.h"

#include <math.h>
#include <stdbool.h>

/* P(|T| < t), where t = sqrt(freedom) tan(angle): the finite series of Abramowitz and Stegun,
 * 26.7.3 and 26.7.4. */
static double student_within(double angle, size_t freedom)
{
    const bool odd = freedom % 2 == 1;
    const double cosine = cos(angle);
    double term = odd ? cosine : 1;
    double sum = 0;
    for (size_t power = odd ? 1 : 0; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

double cb_student_t(double risk, size_t freedom)
{
    if (freedom == 0)
        return INFINITY;
    double low = 0;
    double high = M_PI_2;
    for (int step = 0; step < 60; step++) {
        const double middle = (low + high) / 2;
        if (student_within(middle, freedom) < 1 - risk)
            low = middle;
        else
            high = middle;
    }
    return sqrt((double)freedom) * tan(high);
}
