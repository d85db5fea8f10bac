/* One run in the making: a player, its timed passes and its scores.
 *
 *     cb_measurement_open, cb_measurement_score once, timed passes in any number of steps,
 * cb_measurement_finish
 */
#ifndef CB_RESULTS_MEASUREMENT_H
#define CB_RESULTS_MEASUREMENT_H

#include "tool/results/results.h"
#include "tool/score/frame_truth.h"

#define CB_MAX_PASSES 100000

typedef struct cb_measurement cb_measurement;

/* The scene must outlast the measurement. The settings are copied. */
cb_measurement *cb_measurement_open(const cb_scenario *scene, const cb_settings *settings,
                                    cb_error *error);
void cb_measurement_close(cb_measurement *self);

/* In a pass. */
size_t cb_measurement_frame_count(const cb_measurement *self);
/* The run so far: its names and settings are there from the start. */
const cb_run *cb_measurement_run(const cb_measurement *self);

/* Called after each scored frame. The lists are sorted, and `casters` is NULL without `sun`. */
typedef void cb_frame_listener(void *context, const cb_run *run, size_t frame,
                               const cb_pos_list *drawn, const cb_pos_list *casters);

/* All zeroes is allowed. */
typedef struct cb_scoring {
    /* For settings with `truth`. If NULL, the measurement uses one of its own, with the cache. */
    cb_frame_truth *truth;
    bool timed;       /* also count this as a timed pass, to be ended like any other */
    bool sample_cold; /* unless it is timed, also time a sample of its frames with cold caches */
    bool settle;      /* and then warm the culler up until its times stop changing */
    cb_frame_listener *on_frame; /* may be NULL */
    void *context;
} cb_scoring;

/* Plays a whole pass and takes all the counts. It serves as a warm-up, and spares the timed passes
 * all work between frames but a checksum. */
bool cb_measurement_score(cb_measurement *self, const cb_scoring *scoring, cb_error *error);

/* Before the first pass, for callers that have no warm-up. A culler in another process may be
 * compiled as it runs, and is played until its times stop changing. Any other is left alone. */
bool cb_measurement_settle_program(cb_measurement *self, cb_error *error);

/* Plays and times the next `count` frames of a pass, no more than it has left. `ms` is NULL or gets
 * their times. */
bool cb_measurement_advance(cb_measurement *self, size_t count, double *ms, cb_error *error);
/* A time column's value in frame `at` of the pass under way, which has been played. */
double cb_measurement_column_ms(const cb_measurement *self, size_t at, size_t column);
/* After the last frame of a pass, keeps its times. `calibration_ms` may be NaN. */
void cb_measurement_end_pass(cb_measurement *self, double calibration_ms);
/* Forgets the pass under way, whole or not: a warm-up. */
void cb_measurement_drop_pass(cb_measurement *self);

/* Moves the run out, after the scores and at least one timed pass. Only closing may follow. */
void cb_measurement_finish(cb_measurement *self, cb_run *run);

#endif
