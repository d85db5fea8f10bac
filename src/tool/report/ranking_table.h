/* The ranking, for people. */
#ifndef CB_REPORT_RANKING_TABLE_H
#define CB_REPORT_RANKING_TABLE_H

#include "tool/results/ranking.h"

/* A table, of a selection unless `whole`, and with a budget the spec that wins it. */
void cb_ranking_print(const cb_ranking *ranking, bool whole, FILE *stream, cb_pool *pool);

#endif
