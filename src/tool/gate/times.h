/* What both ways of comparing times share: the metrics, their tolerances and their findings. */
#ifndef CB_GATE_TIMES_H
#define CB_GATE_TIMES_H

#include "tool/gate/interval.h"
#include "tool/gate/rules.h"

#define CB_MEAN (-1)

typedef struct cb_time_metric {
    const char *name;
    const char *column; /* NULL for ms. A run without the column lacks the metric. */
    int percentile;     /* over the frames, or CB_MEAN */
    /* All zeroes, except for a coarse metric: one that rests on few samples, and so can show only
     * a large change. These are then its default tolerances, by the kind of timing. */
    cb_tolerance against, stored;
} cb_time_metric;

/* The places of those that need more than the table says. */
enum { CB_METRIC_P50, CB_METRIC_P95, CB_METRIC_MEAN, CB_METRIC_MAX, CB_METRIC_PREPARE };
#define CB_TIME_METRICS 10
extern const cb_time_metric cb_time_metrics[CB_TIME_METRICS];

bool cb_time_metric_is_coarse(const cb_time_metric *metric);

/* From the times of one frame at least, which it may sort. */
double cb_time_metric_of(const cb_time_metric *metric, double *ms, size_t count);

/* The chance that a metric's interval misses the true change, at any test. */
#define CB_TIME_RISK 0.05

typedef struct cb_time_change {
    double before_ms, after_ms;
    cb_interval change; /* its ends are NaN if nothing is known of the noise */
    double matters;     /* the smallest change that does; a logarithm, like `change` */
    cb_verdict verdict;
} cb_time_change;

/* Safe for a frame too short for the clock. */
double cb_log_ms(double ms);

double cb_time_matters(const cb_pair *pair, cb_timing timing, const cb_time_metric *metric,
                       double before_ms);

/* The stage whose mean time a frame has grown most. All zeroes is none yet. */
typedef struct cb_slowed_stage {
    const char *name;
    double before_ms, after_ms;
    double growth_ms;       /* of all the stages offered */
    double frame_growth_ms; /* of the whole frame; the caller sets it */
} cb_slowed_stage;

void cb_slowed_stage_offer(cb_slowed_stage *stage, const char *name, double before_ms,
                           double after_ms);

/* `how` ends the message, and `stage`, which may be NULL, follows it if the verdict is worse. The
 * caller offers the finding its worst frames. */
cb_finding *cb_time_finding(const cb_pair *pair, const char *metric, const cb_time_change *time,
                            const char *how, const cb_slowed_stage *stage);

#endif
