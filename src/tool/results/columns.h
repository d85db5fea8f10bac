/* The columns that depend on the culler and the settings, and where a step holds each. */
#ifndef CB_RESULTS_COLUMNS_H
#define CB_RESULTS_COLUMNS_H

#include "tool/results/results.h"
#include "tool/score/tally.h"

static inline bool cb_column_is_time(const cb_column *column)
{
    return column->kind == CB_COLUMN_STAGE || column->kind == CB_COLUMN_TIME;
}

typedef struct cb_column_source {
    enum { CB_FROM_STAGES, CB_FROM_COUNTERS, CB_FROM_STEP, CB_FROM_TALLY } from;
    size_t at; /* an index, or an offset into cb_step or cb_tally */
} cb_column_source;

/* Gives run->columns, for run->frame_count frames, and returns a source for each from the run's
 * pool. */
const cb_column_source *cb_columns_create(cb_run *run, const cb_player_facts *player,
                                          bool has_edits);

/* A count, or nanoseconds. Only the scored pass has a tally, so no time comes from one. */
uint64_t cb_column_read(const cb_column_source *source, const cb_step *step, const cb_tally *tally);

#endif
