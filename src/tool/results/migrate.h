/* The one place that knows how earlier releases' results differ from today's. */
#ifndef CB_RESULTS_MIGRATE_H
#define CB_RESULTS_MIGRATE_H

#include "tool/text/json.h"

/* Rewrites a parsed file as this release would have written it. What is malformed is left for the
 * reader to refuse, so this fails only when out of memory. */
bool cb_results_migrate(cJSON *root, cb_error *error);

#endif
