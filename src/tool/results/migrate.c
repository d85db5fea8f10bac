/* The one place that knows how earlier releases' results differ from today's. */

#include "tool/results/results.h"
#include "tool/system/memory.h"

static cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Adds the value unless the object has the key already, and takes it over. */
static void supply(cJSON *object, const char *key, cJSON *value)
{
    if (cJSON_IsObject(object) && !member(object, key))
        cb_need(cJSON_AddItemToObject(object, key, value));
    else
        cJSON_Delete(value);
}

static void copy(cJSON *object, const char *from, const char *to)
{
    if (member(object, from))
        supply(object, to, cJSON_Duplicate(member(object, from), false));
}

/* Release 0.1 did not say which parts of the view were options, so any may have been. It did not
 * steady a pass's total either. */
static void migrate_from_0_1(cJSON *run)
{
    supply(member(run, "settings"), "overrides", cJSON_CreateStringArray(cb_view_part_names, 3));
    const cJSON *passes = member(member(run, "summary"), "passes");
    for (cJSON *pass = passes ? passes->child : NULL; pass; pass = pass->next)
        copy(pass, "total_ms", "steady_ms");
}

/* Up to release 0.2 a path's distance and field of view won over the options, and there were no
 * cold times but those of --cold. The break-even was from warm times, and was there unasked. */
static void migrate_from_0_2(cJSON *run)
{
    cJSON *settings = member(run, "settings"), *summary = member(run, "summary");
    if (member(settings, "path_wins"))
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(run, "break_even");
    supply(settings, "path_wins", cJSON_CreateStringArray(cb_view_part_names, 2));
    if (cJSON_IsTrue(member(settings, "cold"))) {
        copy(summary, "frames", "cold_frames");
        copy(summary, "ms_mean", "ms_cold");
        copy(summary, "ms_p95", "ms_cold_p95");
    }
}

void cb_results_migrate(cJSON *root)
{
    const cJSON *runs = member(root, "runs");
    for (cJSON *run = runs ? runs->child : NULL; run; run = run->next) {
        migrate_from_0_1(run);
        migrate_from_0_2(run);
    }
}
