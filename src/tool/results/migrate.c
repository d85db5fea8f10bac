#include "tool/results/migrate.h"

#include "tool/results/results.h"

static cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Takes over the value. False if it is NULL, or when out of memory. */
static bool supply(cJSON *object, const char *key, cJSON *value)
{
    const bool lacks = cJSON_IsObject(object) && !member(object, key);
    if (lacks && cJSON_AddItemToObject(object, key, value))
        return true;
    cJSON_Delete(value);
    return !lacks;
}

/* Release 0.1 did not say which parts of the view were options, so any may have been. It did not
 * steady a pass's total either. */
static bool migrate_from_0_1(cJSON *run)
{
    bool ok = supply(member(run, "settings"), "overrides",
                     cJSON_CreateStringArray(cb_view_part_names, CB_VIEW_PARTS));
    const cJSON *passes = member(member(run, "summary"), "passes");
    for (cJSON *pass = passes ? passes->child : NULL; ok && pass; pass = pass->next)
        if (member(pass, "total_ms"))
            ok = supply(pass, "steady_ms", cJSON_Duplicate(member(pass, "total_ms"), false));
    return ok;
}

bool cb_results_migrate(cJSON *root, cb_error *error)
{
    const cJSON *runs = member(root, "runs");
    for (cJSON *run = runs ? runs->child : NULL; run; run = run->next)
        if (!migrate_from_0_1(run))
            return cb_fail_memory(error);
    return true;
}
