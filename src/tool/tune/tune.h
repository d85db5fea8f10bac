/* Finds the tightest setting of a culler that fits a budget and drops nothing visible: a search on
 * a sample of the frames, and then a comparison of its few best on others. */
#ifndef CB_TUNE_TUNE_H
#define CB_TUNE_TUNE_H

#include "tool/results/runner.h"

typedef struct cb_tuning {
    cb_settings settings; /* the keys that its culler's spec gives are held */
    const cb_source *sources;
    size_t source_count;
    double budget_ms, limit_s;
    /* Optional. Called for each scene once all are loaded. */
    bool (*on_scene)(void *context, const cb_scenario *scene, cb_error *error);
    void *context;
} cb_tuning;

typedef struct cb_tuning_account {
    size_t keys, trials;
    bool out_of_time; /* or else the search ended by itself */
    size_t checked_frames,
        unseen_frames; /* of all the scenes; the search used none of the second */
} cb_tuning_account;

/* Fills empty results with the finalists' runs and the budget. Their ranking names the winner. */
bool cb_tune(const cb_tuning *tuning, cb_results *results, cb_tuning_account *account,
             cb_error *error);

#endif
