/* Order statistics, and Student's t. */
#ifndef CB_RESULTS_STATS_H
#define CB_RESULTS_STATS_H

#include "tool/replay/percentile.h"

/* The t for which Student's distribution has the probability `risk` outside [-t, t]. */
double cb_student_t(double risk, size_t freedom);

#endif
