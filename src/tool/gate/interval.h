/* Confidence intervals for a change in time, and what they decide. Changes are the logarithms of
 * ratios, so that a machine which slows by some factor adds the same amount to both sides. */
#ifndef CB_GATE_INTERVAL_H
#define CB_GATE_INTERVAL_H

#include "tool/gate/verdict.h"

typedef struct cb_estimate {
    double centre, standard_error;
    size_t freedom; /* degrees of it; with none, nothing is known of the error */
} cb_estimate;

typedef struct cb_interval {
    double low, centre, high;
} cb_interval;

/* The t for which Student's distribution has the probability `risk` outside [-t, t]. */
double cb_student_t(double risk, size_t freedom);

/* The mean without the lowest and the highest fifth, and its error from the winsorised variance
 * (Tukey and McLaughlin, 1963). Overwrites the values, of which there must be one at least. */
cb_estimate cb_trimmed_mean(double *values, size_t count);

/* The second trimmed mean less the first, with their variances pooled (Yuen and Dixon, 1973).
 * Where they have fewer than `min_freedom` degrees of freedom between them, each one that is
 * lacking counts as a standard deviation of `assumed`. */
cb_estimate cb_difference(cb_estimate first, cb_estimate second, size_t min_freedom,
                          double assumed);

/* Misses the true value with the probability `risk`. */
cb_interval cb_interval_of(cb_estimate estimate, double risk);

/* Testing again as samples arrive gives many chances to be wrong. These shares of the risk, for
 * tests 1, 2, 3 and so on, add up to `risk` however many tests there are. */
double cb_risk_of_test(double risk, size_t test);

/* Noisy unless the interval lies above `matters`, below minus that, or between the two. */
cb_verdict cb_interval_verdict(cb_interval change, double matters);

/* For when no more samples will come. A change that is certain, and whose estimate is past
 * `matters`, counts too, and "same" needs only that a regression is ruled out. */
cb_verdict cb_interval_last_verdict(cb_interval change, double matters);

#endif
