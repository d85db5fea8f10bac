/* What a run is held to, the pair of runs that each gate compares, and those comparisons. Each adds
 * findings to the pair's check. */
#ifndef CB_GATE_RULES_H
#define CB_GATE_RULES_H

#include "tool/gate/tolerance.h"
#include "tool/gate/verdict.h"
#include "tool/results/results.h"

/* How far a cull rate that depends on timing may move before noise is no longer an explanation. */
#define CB_TIMING_NOISE_CULL_POINTS 5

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
    void (*progress)(const char *task, size_t done, size_t total);

    /* The rest is for cb_gate_repeat. */
    const char *against; /* NULL, or a program or a folder: see other_build.h */
    bool keeps_times;    /* the new runs will be saved, so they need all their passes */
} cb_gate_setup;

typedef struct cb_pair {
    const cb_rules *rules;
    const cb_run *before, *after;
    /* The new culler's answers with the truth: `after` itself, a replay of it, or NULL. */
    const cb_run *scored;
    cb_run_check *check;
} cb_pair;

/* ---- inputs.c ---- */

/* False, with a finding, if the run has no frames or no candidates and so shows nothing. */
bool cb_check_has_work(const cb_run *run, cb_run_check *check);

/* False, with findings that say why, unless both runs show the same frames of the same world. */
bool cb_check_inputs(const cb_pair *pair);
/* The same answer without the findings. */
bool cb_runs_are_comparable(const cb_run *before, const cb_run *after);

/* How many frames of comparable runs have different visible sets. */
size_t cb_count_changed_frames(const cb_run *before, const cb_run *after);

/* ---- correctness.c ---- */

/* False, with a finding, if a conservative culler dropped a visible chunk in this run. */
bool cb_check_conservative(const cb_run *run, cb_run_check *check);

/* Whether only the truth can tell that `after` has no new false cull. */
bool cb_needs_truth(const cb_run *before, const cb_run *after);

/* Call it for any pair, whatever the gates: it always reports a conservative culler's false culls.
 * The rest applies if the gate is on. */
void cb_check_correctness(const cb_pair *pair, bool comparable);

/* ---- culling.c, for comparable runs ---- */

void cb_check_culling(const cb_pair *pair);

/* ---- stored_times.c ---- */

/* For comparable runs. `attempt` counts, from 1, the times that the new run has been measured.
 * False if out of memory. */
bool cb_check_stored_times(const cb_pair *pair, size_t attempt, cb_error *error);

/* For --max-ms, which needs no baseline. */
void cb_check_budget(const cb_rules *rules, const cb_run *run, cb_run_check *check);

#endif
