/* A history, for people. */
#ifndef CB_REPORT_HISTORY_TABLE_H
#define CB_REPORT_HISTORY_TABLE_H

#include "tool/results/history.h"

/* Each series' figures as curves, and then all the steps and drift. `tables` adds a row for every
 * commit; without it, a lone series gets rows for its latest. */
bool cb_commit_history_print(const cb_commit_history *history, bool tables, FILE *stream,
                             cb_error *error);

#endif
