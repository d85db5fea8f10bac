/* What run, compare and merge print, chosen so that it stays readable however many runs there are.
 * These functions fail only when out of memory. */
#ifndef CB_REPORT_OVERVIEW_H
#define CB_REPORT_OVERVIEW_H

#include "tool/results/ranking.h"

#define CB_BUDGET_HELP                                                                         \
    "Name the tightest config that drops nothing visible and whose p95, with cold caches, is " \
    "within this in every scene"
#define CB_TABLES_HELP \
    "Print every scene's table and the whole ranking, however many runs there are"

/* Each scene's table, the false culls, and with several scenes or a budget the ranking. Of many
 * runs, unless `tables` is set, only the ranking and the false culls. */
bool cb_overview_print(const cb_results *results, bool tables, FILE *stream, cb_error *error);

/* A conservative culler's false culls are bugs, and the first of them are listed, each with the
 * command that shows it. A lossy culler's are summed up. */
bool cb_false_culls_print(const cb_results *results, FILE *stream, cb_error *error);

#endif
