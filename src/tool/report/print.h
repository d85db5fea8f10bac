/* Results for people, as plain text that stays readable however many runs there are. The text is
 * made in the pool. */
#ifndef CB_REPORT_PRINT_H
#define CB_REPORT_PRINT_H

#include "tool/results/history.h"
#include "tool/results/ranking.h"

#define CB_BUDGET_HELP                                                                         \
    "Name the tightest config that drops nothing visible and whose p95, with cold caches, is " \
    "within this in every scene"
#define CB_TABLES_HELP \
    "Print every scene's table and the whole ranking, however many runs there are"

/* Each scene's table, the false culls, and with several scenes or a budget the ranking. Of many
 * runs, unless `tables` is set, only the ranking and the false culls. */
void cb_overview_print(const cb_results *results, bool tables, FILE *stream, cb_pool *pool);

/* A conservative culler's false culls are bugs, and the first of them are listed, each with the
 * command that shows it. A lossy culler's are summed up. */
void cb_false_culls_print(const cb_results *results, FILE *stream, cb_pool *pool);

/* A table for each scene. A scene with one run also gets its stages, counters and set-up times. */
void cb_results_print(const cb_results *results, FILE *stream, cb_pool *pool);

/* The slowest frame's number, and its times and counts beside those of a typical frame. */
void cb_worst_frame_print(const cb_run *run, FILE *stream, cb_pool *pool);

/* A table, of a selection unless `whole`, and with a budget the spec that wins it. */
void cb_ranking_print(const cb_ranking *ranking, bool whole, FILE *stream, cb_pool *pool);

/* Each series' figures as curves, and then all the steps and drift. `tables` adds a row for every
 * commit; without it, a lone series gets rows for its latest. */
void cb_commit_history_print(const cb_commit_history *history, bool tables, FILE *stream,
                             cb_pool *pool);

#endif
