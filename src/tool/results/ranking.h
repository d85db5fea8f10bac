/* Which configuration to ship: each one's figures over all the scenes, and their order. */
#ifndef CB_RESULTS_RANKING_H
#define CB_RESULTS_RANKING_H

#include "tool/results/results.h"

#define CB_MIN_BUDGET_MS 1e-4
#define CB_MAX_BUDGET_MS 1e6

/* The quads culled less those drawn outside the frustum, as a share of the hidden quads if `scored`
 * and otherwise of the candidates'. It orders the runs of a scene by the quads that they draw. */
double cb_tightness_pct(const cb_summary *summary, bool scored);

/* From best to worst. */
typedef enum cb_safety {
    CB_SAFE,        /* it promises to drop nothing visible, and was not seen to */
    CB_SAFE_SO_FAR, /* it is lossy, but the truth found no false cull */
    CB_UNSAFE,      /* it has false culls, or is lossy and was not checked */
} cb_safety;

typedef struct cb_standing {
    const cb_run *run; /* in its worst scene, which is the one with the greatest p95 */
    /* The worst scene's, with cold caches if the ranking is `cold`. A budget applies to this. */
    double p95_ms;
    /* Means over the scenes, each of which counts alike. */
    double ms_mean, quad_cull_pct, quad_efficiency_pct, tightness_pct;
    uint64_t false_culls; /* of chunks and of casters, in all the scenes */
    double distance, fov; /* sums over the scenes, to tell the views of a sweep apart */
    cb_safety safety;
    bool fits; /* the budget; true if there is none */
    /* No other with the same view, and as safe, is both as quick and as tight. */
    bool trade_off;
} cb_standing;

/* Best first: those that fit and drop nothing, from the longest view and the tightest down; those
 * that do not fit; and last those that are unsafe. */
typedef struct cb_ranking {
    cb_standing *standings;
    size_t count; /* 0 if there is neither a choice nor a budget */
    size_t scene_count;
    /* Configurations that lack a scene, or that cull on the GPU and so outside their `ms`. */
    size_t left_out;
    bool cold, scored;     /* every run has cold times; every run has the truth */
    const cb_run *doubted; /* NULL, or the first run whose times cannot be trusted */
    double budget_ms;      /* 0 if there is none */
} cb_ranking;

/* It points into the results and the pool. */
cb_ranking cb_ranking_of(const cb_results *results, cb_pool *pool);

/* The first standing if it fits and is not unsafe, or else NULL. */
const cb_standing *cb_ranking_winner(const cb_ranking *ranking);

/* The settings with their switches and instruction set moved into the spec, so that --culler alone
 * gives them. No plug-in is loaded to learn its switches, so its `opts` stay as they are. */
cb_settings cb_settings_as_spec(const cb_settings *settings, cb_pool *pool);

/* Writes the members "budget_ms" and "ranking", where they apply. Files are named from `folder`. */
void cb_ranking_write(const cb_ranking *ranking, cb_json_writer *json, const char *folder,
                      cb_pool *pool);

#endif
