#include "tool/gate/tolerance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/gate/times.h"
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

/* Comments and the like, which are neither scenes nor metrics. */
static bool is_remark(const cJSON *entry)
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
        if (is_remark(metric))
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

static bool check_scenes(const cJSON *root, cb_error *error)
{
    if (!cJSON_IsObject(root))
        return cb_json_fail(root, error, "expected an object whose keys are scenes, or \"*\"");
    for (const cJSON *scene = root->child; scene; scene = scene->next) {
        if (!is_remark(scene) && !check_scene(scene, error))
            return false;
    }
    return true;
}

cJSON *cb_tolerances_parse(const void *bytes, size_t size, cb_error *error)
{
    cJSON *root = cb_json_parse(bytes, size, error);
    if (root && !check_scenes(root, error)) {
        cJSON_Delete(root);
        return NULL;
    }
    return root;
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

/* ---- Names in a tolerances file ---- */

typedef struct names {
    const char *items[CB_MAX_COLUMNS];
    size_t count;
    bool incomplete; /* so a name that is not here may be right all the same */
} names;

static bool has(const names *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], name) == 0)
            return true;
    }
    return list->incomplete;
}

static void add(names *list, const char *name)
{
    if (has(list, name))
        return;
    list->items[list->count++] = name;
    list->incomplete = list->count == CB_COUNT_OF(list->items);
}

static void list_names(const cb_results *baseline, names *scenes, names *metrics)
{
    add(scenes, CB_EVERY_SCENE);
    add(metrics, "cull_pct");
    add(metrics, "memory_bytes");
    add(metrics, CB_EVERY_COUNTER);
    add(metrics, CB_EVERY_TIME);
    add(metrics, CB_METRIC_OUTSIDE);
    for (size_t i = 0; i < CB_TIME_METRICS; i++)
        add(metrics, cb_time_metrics[i].name);
    for (size_t i = 0; i < baseline->count; i++) {
        const cb_run *run = &baseline->runs[i];
        add(scenes, run->scene);
        for (size_t j = 0; j < run->column_count; j++) {
            if (cb_column_is_gated_count(&run->columns[j]))
                add(metrics, run->columns[j].name);
        }
    }
}

static bool is_unknown(const cJSON *entry, const char *what, const names *known, cb_error *note)
{
    if (is_remark(entry) || has(known, entry->string))
        return false;
    cb_error_unknown(note, CB_ERR_INPUT, what, entry->string, known->items, known->count);
    cb_error_prefix(note, "line %d", entry->valueint);
    return true;
}

void cb_find_unused_tolerances(const cJSON *tolerances, const cb_results *baseline,
                               void (*found)(void *context, const char *message), void *context)
{
    names scenes = {0};
    names metrics = {0};
    list_names(baseline, &scenes, &metrics);
    cb_error note;
    for (const cJSON *scene = tolerances->child; scene; scene = scene->next) {
        if (is_unknown(scene, "scene", &scenes, &note)) {
            found(context, note.message);
            continue;
        }
        for (const cJSON *metric = scene->child; metric && cJSON_IsObject(scene);
             metric = metric->next) {
            if (is_unknown(metric, "metric", &metrics, &note))
                found(context, note.message);
        }
    }
}
