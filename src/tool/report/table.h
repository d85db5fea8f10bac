/* Results for people, as plain text. */
#ifndef CB_REPORT_TABLE_H
#define CB_REPORT_TABLE_H

#include "tool/results/results.h"

/* A table for each scene. A scene with one run also gets its stages, counters and set-up times.
 * These functions fail only when out of memory. */
bool cb_results_print(const cb_results *results, FILE *stream, cb_error *error);

/* The slowest frame's number, and its times and counts beside those of a typical frame. */
bool cb_worst_frame_print(const cb_run *run, FILE *stream, cb_error *error);

#endif
