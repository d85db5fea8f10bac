/* Making again the runs that a results file describes. */
#ifndef CB_GATE_REPEAT_H
#define CB_GATE_REPEAT_H

#include "tool/results/results.h"

typedef struct cb_repeat {
    int32_t passes;
    enum { CB_TRUTH_AS_STORED, CB_TRUTH_OFF, CB_TRUTH_ON } truth;
    void (*progress)(const char *task, size_t done, size_t total); /* may be NULL */
} cb_repeat;

cb_settings cb_settings_to_repeat(const cb_run *run);

/* Adds a run like each of `models` to the results. What a model took from its scene, such as the
 * distance, comes from the scene as it is now. */
bool cb_repeat_runs(const cb_repeat *how, const cb_run *models, size_t count, cb_results *results,
                    cb_error *error);

/* Puts a run like `model` in the place of *run, which may be all zeroes, or the model itself. */
bool cb_repeat_run(const cb_repeat *how, const cb_run *model, cb_run *run, cb_error *error);

/* Adds a run of one frame, with the truth, for a few of the frames where `model` culled most. */
bool cb_repeat_samples(const cb_run *model, cb_results *results, cb_error *error);

#endif
