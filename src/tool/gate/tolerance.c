#include "tool/gate/tolerance.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/file.h"
#include "tool/text/text.h"

enum { MAX_FILE_BYTES = 1 << 20 };

/* A number, or a string with a number and perhaps a percent sign. */
static bool read_tolerance(const cJSON *node, cb_tolerance *tolerance)
{
    double value = node->valuedouble;
    bool relative = false;
    if (cJSON_IsString(node)) {
        char copy[CB_REAL_TEXT_SIZE];
        if (snprintf(copy, sizeof copy, "%s", node->valuestring) >= (int)sizeof copy)
            return false;
        char *text = cb_text_trim(copy);
        char *sign = strchr(text, '%');
        relative = sign && sign[1] == '\0';
        if (relative)
            *sign = '\0';
        if (!cb_parse_real(cb_text_trim(text), &value))
            return false;
    } else if (!cJSON_IsNumber(node)) {
        return false;
    }
    if (value < 0)
        return false;
    *tolerance = relative ? (cb_tolerance){.percent = value} : (cb_tolerance){.amount = value};
    return true;
}

bool cb_tolerances_is_remark(const cJSON *entry)
{
    const char *key = entry->string;
    return !cJSON_IsObject(entry) &&
           (key[0] == '_' || strcmp(key, "comment") == 0 || strcmp(key, "$schema") == 0);
}

static bool check_scene(const cJSON *scene, cb_error *error)
{
    if (!cJSON_IsObject(scene))
        return cb_json_fail(scene, error,
                            "expected a scene's tolerances, as in {\"*\": {\"cull_pct\": 0.5}}");
    for (const cJSON *metric = scene->child; metric; metric = metric->next) {
        cb_tolerance tolerance;
        if (cb_tolerances_is_remark(metric))
            continue;
        if (strcmp(metric->string, "false_culls") == 0)
            return cb_json_fail(metric, error,
                                "a new false cull is never tolerated; accept it with --update");
        if (!read_tolerance(metric, &tolerance))
            return cb_json_fail(metric, error,
                                "expected zero or more, as a number such as 0.5 or a percentage "
                                "such as \"2.5%%\"");
    }
    return true;
}

cJSON *cb_tolerances_parse(const void *bytes, size_t size, cb_error *error)
{
    cJSON *root = cb_json_parse(bytes, size, error);
    bool ok =
        root && (cJSON_IsObject(root) ||
                 cb_json_fail(root, error, "expected an object whose keys are scenes, or \"*\""));
    for (const cJSON *scene = ok ? root->child : NULL; ok && scene; scene = scene->next)
        ok = cb_tolerances_is_remark(scene) || check_scene(scene, error);
    if (ok)
        return root;
    cJSON_Delete(root);
    return NULL;
}

cJSON *cb_tolerances_load(const char *path, cb_error *error)
{
    cb_bytes bytes;
    if (!cb_file_read(path, MAX_FILE_BYTES, &bytes, error))
        return NULL;
    cJSON *root = cb_tolerances_parse(bytes.data, bytes.size, error);
    if (!root)
        cb_error_prefix(error, "%s", path);
    cb_bytes_free(&bytes);
    return root;
}

cb_tolerance cb_tolerance_for(const cJSON *tolerances, const char *scene, const char *metric,
                              const char *group, cb_tolerance fallback)
{
    const char *const scenes[] = {scene, CB_EVERY_SCENE};
    const char *const metrics[] = {metric, group};
    for (size_t s = 0; tolerances && s < CB_COUNT_OF(scenes); s++) {
        const cJSON *entries = cb_json_member(tolerances, scenes[s]);
        for (size_t m = 0; cJSON_IsObject(entries) && m < CB_COUNT_OF(metrics) && metrics[m]; m++) {
            const cJSON *entry = cb_json_member(entries, metrics[m]);
            cb_tolerance found;
            if (entry && read_tolerance(entry, &found))
                return found;
        }
    }
    return fallback;
}

double cb_tolerance_at(cb_tolerance tolerance, double baseline)
{
    return fmax(tolerance.amount, fabs(baseline) * tolerance.percent / 100);
}
