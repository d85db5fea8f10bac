/* The gate: compares each run of a baseline with a new one. Here are what a run is held to, the
 * pair of runs that is compared, and the comparisons, each of which adds findings to the pair's
 * check.
 *
 * Its rule is that a check which checked nothing, or which saw a conservative culler drop a visible
 * chunk, never passes. */
#ifndef CB_GATE_RULES_H
#define CB_GATE_RULES_H

#include "tool/gate/tolerance.h"
#include "tool/gate/verdict.h"
#include "tool/results/results.h"
#include "tool/system/memory.h"

typedef struct cb_rules {
    bool gates[CB_GATES];
    bool exact;
    const cJSON *tolerances; /* may be NULL */
    double min_change_pct;   /* NaN for the default, which depends on the kind of timing */
    double max_ms;           /* NaN for no budget */
    double time_limit_s;     /* for each run */
} cb_rules;

typedef struct cb_gate_setup {
    cb_rules rules;
    const cb_results *baseline;
    const char *baseline_file;
    bool updating; /* the new runs are to be the baseline */

    /* The rest is for cb_gate_repeat. */
    const char *against;       /* NULL, or a program or a folder: see other_build.c */
    const char *const *common; /* files and folders of code that both its sides may load */
    size_t common_count;
    bool keeps_times; /* the new runs will be saved, so they need all their passes */
} cb_gate_setup;

typedef struct cb_pair {
    const cb_rules *rules;
    const cb_run *before, *after;
    /* The new culler's answers with the truth: `after` itself, a replay of it, or NULL. */
    const cb_run *scored;
    cb_run_check *check;
} cb_pair;

/* ---- gate.c ---- */

/* Both fill in an empty check, which the caller frees either way, and which borrows names from the
 * results. Runs that cannot be compared are findings rather than failures. */
bool cb_gate_compare(const cb_gate_setup *setup, const cb_results *fresh, cb_check *check,
                     cb_error *error);
/* Makes the new runs itself, and adds them to `fresh`. */
bool cb_gate_repeat(const cb_gate_setup *setup, cb_results *fresh, cb_check *check,
                    cb_error *error);

/* ---- inputs.c ---- */

/* False, with a finding, if the run has no frames or no candidates and so shows nothing. */
bool cb_check_has_work(const cb_run *run, cb_run_check *check);

/* False, with findings that say why, unless both runs show the same frames of the same world. */
bool cb_check_inputs(const cb_pair *pair);
/* The same answer without the findings. */
bool cb_runs_are_comparable(const cb_run *before, const cb_run *after);

/* How many frames of comparable runs have different visible sets. */
size_t cb_count_changed_frames(const cb_run *before, const cb_run *after);

/* A message for each scene and metric in the tolerances that no run has. That may be a slip, or a
 * file that serves several baselines. */
cb_names cb_unused_tolerances(const cJSON *tolerances, const cb_results *baseline, cb_pool *pool);

/* ---- correctness.c ---- */

/* False, with a finding, if a conservative culler dropped a visible chunk in this run.
 * `before` is NULL, or a comparable run. */
bool cb_check_conservative(const cb_run *before, const cb_run *run, cb_run_check *check);

/* Whether only the truth can tell that `after` has no new false cull. */
bool cb_needs_truth(const cb_run *before, const cb_run *after);

/* Call it for any pair, whatever the gates: it always reports a conservative culler's false culls.
 * The rest applies if the gate is on. */
void cb_check_correctness(const cb_pair *pair, bool comparable);

/* ---- culling.c, for comparable runs ---- */

/* Whether the column's mean is compared. Less is better. */
bool cb_column_is_gated_count(const cb_column *column);
void cb_check_culling(const cb_pair *pair);
/* Part of the time gate, since it is not the same on every machine. */
void cb_check_memory(const cb_pair *pair);
void cb_check_instructions(const cb_pair *pair);

/* ---- stored_times.c ---- */

/* For comparable runs. `attempt` counts, from 1, the times that the new run has been measured. */
void cb_check_stored_times(const cb_pair *pair, size_t attempt);

/* For another build that does not report its prepare_ms. */
void cb_check_stored_prepare(const cb_pair *pair);

/* For --max-ms, which needs no baseline. */
void cb_check_budget(const cb_rules *rules, const cb_run *run, cb_run_check *check);

/* ---- other_build.c ---- */

/* Whether its culler is, in part, a plug-in or another program. */
bool cb_run_has_plugin(const cb_run *run);

/* Times the baseline's run `index` in both builds, or adds a finding that says why not. */
bool cb_check_other_build(const cb_gate_setup *setup, size_t index, const cb_pair *pair,
                          cb_error *error);

/* ---- repeat.c ---- */

typedef enum cb_truth_wish { CB_TRUTH_AS_STORED, CB_TRUTH_OFF, CB_TRUTH_ON } cb_truth_wish;

typedef struct cb_repeat {
    int32_t passes;
    cb_truth_wish truth;
    bool sample_cold;
} cb_repeat;

cb_settings cb_settings_to_repeat(const cb_run *run);

/* Adds a run like each of `models` to the results. What a model took from its scene, such as the
 * distance, comes from the scene as it is now. */
bool cb_repeat_runs(const cb_repeat *how, const cb_run *models, size_t count, cb_results *results,
                    cb_error *error);

/* Puts a run like `model` in the place of *run, which may be all zeroes, or the model itself. */
bool cb_repeat_run(const cb_repeat *how, const cb_run *model, cb_run *run, cb_error *error);

#endif
