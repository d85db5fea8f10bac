#include "tool/gate/metrics.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "tool/results/stats.h"
#include "tool/text/text.h"

const cb_time_metric cb_time_metrics[CB_TIME_METRICS] = {
    [CB_METRIC_P50] = {"ms_p50", NULL, 50},
    {"ms_p95", NULL, 95},
    /* A culler that reuses work spends most of its time in a few frames, above both percentiles. */
    {"ms_mean", NULL, CB_MEAN},
    {"main_ms", "main_ms", CB_MEAN},
    {"shadow_ms", "shadow_ms", CB_MEAN},
    {"frame_ms", "frame_ms", CB_MEAN},
};

const char *const cb_error_columns[] = {"false_caster_culls", "wrong_pixels", NULL};

/* Besides the culler's own counters. */
static const char *const count_columns[] = {"casters"};

bool cb_column_is_gated_count(const cb_column *column)
{
    for (size_t i = 0; i < CB_COUNT_OF(count_columns); i++)
        if (strcmp(column->name, count_columns[i]) == 0)
            return true;
    return column->kind == CB_COLUMN_COUNTER;
}

double cb_time_metric_of(const cb_time_metric *metric, double *ms, size_t count)
{
    if (metric->percentile != CB_MEAN) {
        cb_sort_reals(ms, count);
        return cb_percentile(ms, count, metric->percentile);
    }
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += ms[i];
    return sum / (double)count;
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
    if (cb_tolerances_is_remark(entry) || has(known, entry->string))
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
