/* Whether a check's inputs fit each other: the two runs, and the names in the tolerances. */
#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "tool/gate/times.h"
#include "tool/text/text.h"

#define INCOMPARABLE(check, metric, ...) \
    cb_finding_add(check, CB_GATE_INPUTS, metric, CB_VERDICT_INCOMPARABLE, __VA_ARGS__)

bool cb_check_has_work(const cb_run *run, cb_run_check *check)
{
    for (size_t i = 0; i < run->frame_count; i++)
        if (run->frames[i].candidates > 0)
            return true;
    INCOMPARABLE(check, run->frame_count ? "candidates" : "frames", "%s",
                 run->frame_count ? "no frame has a candidate, so there is nothing to check; does "
                                    "the path lie in the world, and face it?"
                                  : "the new run has no frames")
        ->forbids_update = true;
    return false;
}

static void compare_hashes(const cb_pair *pair, const char *what, uint64_t before, uint64_t after)
{
    if (before != after)
        INCOMPARABLE(pair->check, what,
                     "the %s has changed: its hash was %016" PRIx64 " and is %016" PRIx64, what,
                     before, after);
}

static bool is_of_a_part(const cb_run *run)
{
    const char *load = run->settings.source.import.load;
    return load && cb_text_same(load, "reach");
}

static void compare_settings(const cb_pair *pair)
{
    const cb_settings *before = &pair->before->settings;
    const cb_settings *after = &pair->after->settings;
    const cb_lens *a = &before->lens;
    const cb_lens *b = &after->lens;
    if (a->distance != b->distance || a->fov != b->fov || a->width_px != b->width_px ||
        a->height_px != b->height_px)
        INCOMPARABLE(pair->check, "view",
                     "the view has changed from distance %d, fov %g, screen %dx%d to distance %d, "
                     "fov %g, screen %dx%d",
                     a->distance, a->fov, a->width_px, a->height_px, b->distance, b->fov,
                     b->width_px, b->height_px);
    /* Otherwise a culler could pass any gate by declaring a shorter range. */
    const char *was = pair->before->declared_range ? pair->before->declared_range : "cube";
    const char *is = pair->after->declared_range ? pair->after->declared_range : "cube";
    if (strcmp(was, is) != 0)
        INCOMPARABLE(pair->check, "range",
                     "the range that the culler declares has changed from %s to %s", was, is);
    const char *setting = cb_settings_difference(before, after);
    /* With worker threads the candidates may differ anyway, and so would not give these away. */
    if (before->stream != after->stream)
        setting = "stream";
    else if (before->stream && before->preload != after->preload)
        setting = "preload";
    else if (before->stream && before->streaming.arrivals != after->streaming.arrivals)
        setting = "arrivals";
    if (setting)
        INCOMPARABLE(pair->check, "settings", "the runs differ in the setting \"%s\"", setting);
}

static void compare_frames(const cb_pair *pair)
{
    const cb_run *before = pair->before;
    const cb_run *after = pair->after;
    if (before->frame_count == 0) {
        INCOMPARABLE(pair->check, "frames", "the baseline's run has no frames");
        return;
    }
    bool same = before->frame_count == after->frame_count;
    for (size_t i = 0; same && i < before->frame_count; i++)
        same = before->frames[i].frame == after->frames[i].frame;
    if (!same)
        INCOMPARABLE(pair->check, "frames",
                     "the frames differ: %zu from frame %zu in the baseline, and %zu from frame "
                     "%zu now",
                     before->frame_count, before->frames[0].frame, after->frame_count,
                     after->frames[0].frame);
}

bool cb_check_inputs(const cb_pair *pair)
{
    const size_t findings = pair->check->count;
    const cb_run *before = pair->before, *after = pair->after;
    if (before->world_hash != after->world_hash && is_of_a_part(before) != is_of_a_part(after))
        INCOMPARABLE(
            pair->check, "world",
            "one run has the hash of a whole save and the other of the part that it "
            "reaches; make both with the same --load, or renew the baseline with --update");
    else
        compare_hashes(pair, "world", before->world_hash, after->world_hash);
    compare_hashes(pair, "path", pair->before->path_hash, pair->after->path_hash);
    compare_settings(pair);
    if (cb_check_has_work(pair->after, pair->check))
        compare_frames(pair);
    return pair->check->count == findings;
}

bool cb_runs_are_comparable(const cb_run *before, const cb_run *after)
{
    cb_run_check scratch = {0};
    const bool comparable =
        cb_check_inputs(&(cb_pair){.before = before, .after = after, .check = &scratch});
    cb_run_check_clear(&scratch);
    return comparable;
}

size_t cb_count_changed_frames(const cb_run *before, const cb_run *after)
{
    size_t count = 0;
    for (size_t i = 0; i < before->frame_count; i++)
        count += before->frames[i].visible_hash != after->frames[i].visible_hash;
    return count;
}

/* ---- Names in a tolerances file ---- */

static void list_names(const cb_results *baseline, cb_names *scenes, cb_names *metrics,
                       cb_pool *pool)
{
    cb_names_add(scenes, CB_EVERY_SCENE, pool);
    static const char *const fixed[] = {CB_EVERY_COUNTER, CB_EVERY_TIME,         CB_METRIC_OUTSIDE,
                                        "cull_pct",       "memory_bytes",        "heap_bytes",
                                        "instructions",   "prepare_instructions"};
    for (size_t i = 0; i < CB_COUNT_OF(fixed); i++)
        cb_names_add(metrics, fixed[i], pool);
    for (size_t i = 0; i < CB_TIME_METRICS; i++)
        cb_names_add(metrics, cb_time_metrics[i].name, pool);
    for (size_t i = 0; i < baseline->count; i++) {
        const cb_run *run = &baseline->runs[i];
        cb_names_add(scenes, run->scene, pool);
        for (size_t j = 0; j < run->column_count; j++)
            if (cb_column_is_gated_count(&run->columns[j]))
                cb_names_add(metrics, run->columns[j].name, pool);
    }
}

/* Adds a message to `unused` if not. */
static bool is_known(const cJSON *entry, const char *what, const cb_names *known, cb_names *unused,
                     cb_pool *pool)
{
    if (cb_tolerances_is_remark(entry) || cb_names_have(known, entry->string))
        return true;
    cb_error note;
    cb_error_unknown(&note, CB_ERR_INPUT, what, entry->string, known->items, known->count);
    cb_names_add(unused, cb_pool_format(pool, "line %d: %s", entry->valueint, note.message), pool);
    return false;
}

cb_names cb_unused_tolerances(const cJSON *tolerances, const cb_results *baseline, cb_pool *pool)
{
    cb_names scenes = {0}, metrics = {0}, unused = {0};
    list_names(baseline, &scenes, &metrics, pool);
    for (const cJSON *scene = tolerances->child; scene; scene = scene->next)
        if (is_known(scene, "scene", &scenes, &unused, pool) && cJSON_IsObject(scene))
            for (const cJSON *metric = scene->child; metric; metric = metric->next)
                is_known(metric, "metric", &metrics, &unused, pool);
    return unused;
}
