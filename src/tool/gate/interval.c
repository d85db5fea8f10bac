#include "tool/gate/interval.h"

#include <math.h>

#include "base/array.h"
#include "tool/results/stats.h"

static double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

/* With each value first moved into [low, high]. */
static double clamped_sum_of_squares(const double *values, size_t count, double low, double high)
{
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += clamp(values[i], low, high) / (double)count;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double distance = clamp(values[i], low, high) - mean;
        sum += distance * distance;
    }
    return sum;
}

cb_estimate cb_trimmed_mean(double *values, size_t count)
{
    cb_sort_reals(values, count);
    const size_t cut = count / 5;
    const size_t kept = count - 2 * cut;
    cb_estimate estimate = {.freedom = kept - 1};
    for (size_t i = cut; i < count - cut; i++)
        estimate.centre += values[i] / (double)kept;
    if (kept > 1) {
        /* Yuen's scaling (1974), which unlike the original is not too small for few values. */
        const double squares =
            clamped_sum_of_squares(values, count, values[cut], values[count - cut - 1]);
        estimate.standard_error = sqrt(squares / (double)(kept * (kept - 1)));
    }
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
