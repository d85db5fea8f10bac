/* How far each metric may move before the gate calls it a change. The file is JSON:
 *
 *     {"*": {"cull_pct": 0.1, "counters": "2%"}, "cave": {"ms_p95": "15%"}}
 */
#ifndef CB_GATE_TOLERANCE_H
#define CB_GATE_TOLERANCE_H

#include "tool/text/json.h"

#define CB_EVERY_SCENE "*"
#define CB_EVERY_COUNTER "counters"
#define CB_EVERY_TIME "ms"
/* Chunks that were drawn though they are not candidates. The cull rate cannot show them. */
#define CB_METRIC_OUTSIDE "drawn_outside_view"

/* The larger of the two applies. */
typedef struct cb_tolerance {
    double amount;  /* in the metric's own unit */
    double percent; /* of the baseline's value */
} cb_tolerance;

/* Both return the checked tree, for cJSON_Delete. Only the second names the file in a message. */
cJSON *cb_tolerances_parse(const void *bytes, size_t size, cb_error *error);
cJSON *cb_tolerances_load(const char *path, cb_error *error);

/* Comments and the like, which are neither scenes nor metrics. */
bool cb_tolerances_is_remark(const cJSON *entry);

/* A scene's own entries win over those for every scene, and within either a metric's own wins over
 * its group's. `tolerances` and `group` may be NULL. */
cb_tolerance cb_tolerance_for(const cJSON *tolerances, const char *scene, const char *metric,
                              const char *group, cb_tolerance fallback);

/* In the metric's unit. */
double cb_tolerance_at(cb_tolerance tolerance, double baseline);

#endif
