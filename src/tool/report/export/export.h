/* Results in the formats of other tools. */
#ifndef CB_REPORT_EXPORT_EXPORT_H
#define CB_REPORT_EXPORT_EXPORT_H

#include <stdio.h>

#include "tool/gate/verdict.h"
#include "tool/results/results.h"

/* A failed write shows in ferror(file). */
typedef void cb_exporter(FILE *file, const cb_results *results, cb_pool *pool);
cb_exporter cb_export_csv, cb_export_bmf, cb_export_github_benchmark, cb_export_google_benchmark,
    cb_export_trace;

/* These two give the verdicts in place of the results, unless `check` is NULL. */
void cb_export_markdown(FILE *file, const cb_results *results, const cb_check *check);
void cb_export_junit(FILE *file, const cb_results *results, const cb_check *check);

/* What the other tools call a run. */
static inline const char *cb_export_name(const cb_run *run, cb_pool *pool)
{
    return cb_pool_format(pool, "%s/%s", run->scene, run->config);
}

#endif
