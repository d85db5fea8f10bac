/* Runs a list of settings. Neighbours with the same source share one load of it, and their passes
 * are interleaved so that a machine's drift falls on all alike. */
#ifndef CB_RESULTS_RUNNER_H
#define CB_RESULTS_RUNNER_H

#include "tool/results/measurement.h"

/* Every callback may be NULL. */
typedef struct cb_runner {
    int32_t repeat; /* timed passes, at least 1 */
    /* Untimed passes. The first is the one that is scored; with none, the first timed pass is. */
    int32_t warmup;
    bool settle;      /* after the first of those, go on until each culler's times are steady */
    bool sample_cold; /* estimate the cold times, if there is an untimed pass to sample in */
    bool break_even;
    bool no_cache; /* for the truth */
    void *context;
    /* Once a scene's inputs are all read, and before its passes. */
    bool (*on_scene)(void *context, const cb_scenario *scene, const cb_planned_run *jobs,
                     size_t count, cb_error *error);
    /* As in cb_scoring, one whole run after another. */
    cb_frame_listener *on_frame;
} cb_runner;

/* Appends a run for each job, in order. Each gets its speed-up over its reference, if its scene
 * has several. Two runs with one scene and config are a usage error. */
bool cb_runner_run(const cb_runner *runner, const cb_planned_run *jobs, size_t count,
                   cb_results *results, cb_error *error);

#endif
