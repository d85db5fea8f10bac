#include "tool/gate/interval.h"

#include <math.h>

#include "base/array.h"
#include "tool/replay/percentile.h"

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

cb_estimate cb_trimmed_mean(double *values, size_t count)
{
    cb_sort_reals(values, count);
    const size_t cut = count / 5;
    const size_t kept = count - 2 * cut;
    cb_estimate estimate = {.freedom = kept - 1};
    for (size_t i = cut; i < count - cut; i++)
        estimate.centre += values[i] / (double)kept;
    /* Winsorising moves each value that was cut to the nearest that was kept. */
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = values[CB_MIN(CB_MAX(i, cut), count - cut - 1)];
        mean += values[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    /* Yuen's scaling (1974), which unlike the original is not too small for few values. */
    if (kept > 1)
        estimate.standard_error = sqrt(squares / (double)(kept * (kept - 1)));
    return estimate;
}

/* Undoes the last step of cb_trimmed_mean. */
static double squares_behind(cb_estimate mean)
{
    return mean.standard_error * mean.standard_error * (double)(mean.freedom * (mean.freedom + 1));
}

cb_estimate cb_difference(cb_estimate first, cb_estimate second, size_t min_freedom, double assumed)
{
    const size_t measured = first.freedom + second.freedom;
    const size_t freedom = CB_MAX(measured, min_freedom);
    const double squares = squares_behind(first) + squares_behind(second) +
                           (double)(freedom - measured) * assumed * assumed;
    const double weight = 1 / (double)(first.freedom + 1) + 1 / (double)(second.freedom + 1);
    return (cb_estimate){second.centre - first.centre, sqrt(squares / (double)freedom * weight),
                         freedom};
}

cb_interval cb_interval_of(cb_estimate estimate, double risk)
{
    const double reach = estimate.freedom == 0
                             ? INFINITY
                             : cb_student_t(risk, estimate.freedom) * estimate.standard_error;
    return (cb_interval){estimate.centre - reach, estimate.centre, estimate.centre + reach};
}

double cb_risk_of_test(double risk, size_t test)
{
    return risk / ((double)test * (double)(test + 1));
}

cb_verdict cb_interval_verdict(cb_interval change, double matters)
{
    if (change.low > matters)
        return CB_VERDICT_WORSE;
    if (change.high < -matters)
        return CB_VERDICT_BETTER;
    return change.low >= -matters && change.high <= matters ? CB_VERDICT_SAME : CB_VERDICT_NOISY;
}

cb_verdict cb_interval_last_verdict(cb_interval change, double matters)
{
    if (change.low > 0 && change.centre > matters)
        return CB_VERDICT_WORSE;
    if (change.high < 0 && change.centre < -matters)
        return CB_VERDICT_BETTER;
    return change.high <= matters ? CB_VERDICT_SAME : CB_VERDICT_NOISY;
}
