/* The search for the tightest setting within a time. It only proposes settings and is told how they
 * did, so the caller decides how to measure them and when to stop.
 *
 *     while (cb_search_next(search, budget_ms, &values))
 *         cb_search_tell(search, measure(&values));
 */
#ifndef CB_TUNE_SEARCH_H
#define CB_TUNE_SEARCH_H

#include "tool/tune/knobs.h"

typedef struct cb_trial {
    /* False if the culler refused the setting, if it made a conservative culler lossy, or if it was
     * given up as far too slow. The rest then means nothing. */
    bool usable;
    double ms;
    double efficiency_pct;
    uint64_t false_culls;
} cb_trial;

typedef struct cb_tried {
    cb_knob_values values;
    cb_trial trial;
} cb_tried;

typedef struct cb_search cb_search;

/* The knobs must outlast it. */
cb_search *cb_search_create(const cb_knobs *knobs);
void cb_search_destroy(cb_search *search);

/* The first is the defaults. No setting comes twice. False once all have been tried, or many in a
 * row were no better. The budget may change from call to call. */
bool cb_search_next(cb_search *search, double budget_ms, cb_knob_values *values);
void cb_search_tell(cb_search *search, cb_trial trial);

/* Of those with the fewest false culls, the tightest that fits, or else the quickest. NULL if none
 * was usable. */
const cb_tried *cb_search_best(const cb_search *search, double budget_ms);
size_t cb_search_count(const cb_search *search);

#endif
