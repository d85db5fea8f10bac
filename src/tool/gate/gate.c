/* The order of a check's steps, for two files and for a baseline that is repeated. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "tool/gate/counting.h"
#include "tool/gate/times.h"
#include "tool/plan/command.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"

enum { MIN_PASSES = 5, MAX_PASSES = 100, MAX_ATTEMPTS = 3 };

/* ---- What both kinds of check share ---- */

static bool begin_check(const cb_gate_setup *setup, size_t most_runs, cb_check *check,
                        cb_error *error)
{
    if (setup->baseline->count == 0)
        return cb_fail(error, CB_ERR_INPUT, "%s: has no runs, so there is nothing to check",
                       setup->baseline_file);
    check->gate_count = setup->rules.gates[CB_GATE_INSTRUCTIONS] ? CB_GATES : CB_GATE_INSTRUCTIONS;
    check->baseline_name = setup->baseline_file;
    if (setup->rules.gates[CB_GATE_TIME])
        check->timing = setup->against ? CB_TIMING_AGAINST : CB_TIMING_STORED;
    check->runs = cb_new(most_runs, sizeof *check->runs);
    return true;
}

static cb_run_check *add_run(cb_check *check, const cb_run *run)
{
    check->runs[check->count] = (cb_run_check){.scene = run->scene, .config = run->config};
    return &check->runs[check->count++];
}

/* A culler that drops what can be seen culls more, and sooner, than one that works. */
static void deny_gains_to_holes(cb_run_check *run)
{
    if (cb_run_gate_verdict(run, CB_GATE_CORRECTNESS) != CB_VERDICT_WORSE)
        return;
    for (cb_finding *finding = run->findings; finding < run->findings + run->count; finding++) {
        if (finding->verdict != CB_VERDICT_BETTER || finding->gate == CB_GATE_CORRECTNESS)
            continue;
        finding->verdict = CB_VERDICT_INCOMPARABLE;
        finding->message = cb_pool_format(
            &run->pool, "%s; that is no gain while visible chunks are dropped", finding->message);
    }
}

static void end_check(cb_check *check)
{
    if (cb_check_verdict(check) == CB_VERDICT_SKIPPED)
        cb_finding_add(&check->runs[0], CB_GATE_INPUTS, "gates", CB_VERDICT_INCOMPARABLE,
                       "every gate was skipped, so nothing was checked");
    for (size_t i = 0; i < check->count; i++)
        deny_gains_to_holes(&check->runs[i]);
}

/* What makes `run` show the metric. */
static const char *flags_for(const cb_finding *finding)
{
    if (finding->gate == CB_GATE_CORRECTNESS)
        return " --truth";
    const bool in_summary =
        finding->gate == CB_GATE_TIME || strcmp(finding->metric, "cull_pct") == 0;
    return in_summary ? "" : " --csv -";
}

static const char *run_arguments(const cb_settings *settings, cb_pool *pool)
{
    const char *arguments = cb_settings_arguments(settings, NULL, pool);
    for (const cb_setting *setting = cb_setting_list; setting->name; setting++) {
        const char *value = setting->for_render ? NULL : cb_setting_given(setting, settings, pool);
        if (value)
            arguments = cb_pool_format(pool, "%s --%s%s%s", arguments, setting->name,
                                       *value ? "=" : "", value);
    }
    return arguments;
}

static bool same_frames(const cb_finding *a, const cb_finding *b)
{
    bool same = a->gate == b->gate && a->worst_count == b->worst_count;
    for (size_t i = 0; same && i < a->worst_count; i++)
        same = a->worst[i].frame == b->worst[i].frame && a->worst[i].before == b->worst[i].before &&
               a->worst[i].after == b->worst[i].after;
    return same;
}

static void add_commands(const cb_run *run, cb_run_check *check)
{
    cb_pool *pool = &check->pool;
    for (size_t i = 0; i < check->count; i++) {
        cb_finding *finding = &check->findings[i];
        finding->repeats_frames = i > 0 && same_frames(finding, finding - 1);
        for (size_t j = 0; j < finding->worst_count; j++) {
            cb_worst_frame *worst = &finding->worst[j];
            worst->command = cb_pool_format(pool, "cullbench run %s --frames %zu:%zu%s",
                                            run_arguments(&run->settings, pool), worst->frame,
                                            worst->frame + 1, flags_for(finding));
        }
        for (size_t j = 0; j < finding->chunk_count; j++) {
            const cb_false_cull *first = &finding->chunks[j].first;
            finding->chunks[j].command = cb_pool_format(
                pool, CB_RENDER_FORMAT, cb_render_arguments(&run->settings, NULL, pool),
                first->frame, first->pixel.x, first->pixel.y, first->frame);
        }
        if (finding->chunk_count > 0 && run->settings.lod == 0 &&
            cb_node_level(finding->chunks[0].first.chunk) == 0) {
            const cb_false_cull *first = &finding->chunks[0].first;
            const cb_frame_range frames = run->settings.frames;
            finding->reduce =
                cb_pool_format(pool,
                               "cullbench reduce %s --frames %zu:%zu:%zu --frame %zu "
                               "--chunk=%d,%d,%d -o case.json",
                               cb_settings_arguments(&run->settings, NULL, pool), frames.first,
                               first->frame + 1, cb_frame_step(frames), first->frame,
                               first->chunk.x, first->chunk.y, first->chunk.z);
        }
    }
}

/* Only one pass is scored, so the scores stand for nothing if the others answered differently. */
static void check_passes_agree(const cb_pair *pair)
{
    if (!pair->before->exact || pair->after->exact)
        return;
    cb_finding_add(pair->check, CB_GATE_CULLING, "exact", CB_VERDICT_INCOMPARABLE,
                   "the visible sets now differ from pass to pass, which the baseline's did not: "
                   "the culler depends on timing, or keeps something through a reset");
}

/* All but the times. Returns whether the runs are comparable. */
static bool check_counts(const cb_pair *pair)
{
    const bool comparable = cb_check_inputs(pair);
    if (!comparable && cb_run_summary(pair->after).total.candidates > 0)
        cb_finding_add(pair->check, CB_GATE_INPUTS, "baseline", CB_VERDICT_SKIPPED,
                       "if that is meant, renew the baseline with --update");
    cb_check_correctness(pair, comparable);
    if (comparable)
        check_passes_agree(pair);
    if (comparable && pair->rules->gates[CB_GATE_CULLING])
        cb_check_culling(pair);
    if (pair->scored)
        pair->check->seconds[CB_GATE_CORRECTNESS] = pair->scored->score_ms / 1e3;
    if (pair->rules->gates[CB_GATE_CULLING] && pair->after->pass_count > 0)
        pair->check->seconds[CB_GATE_CULLING] = pair->after->passes[0].total_ms / 1e3;
    return comparable;
}

/* After the times. */
static void check_other_costs(const cb_pair *pair)
{
    if (cb_run_gate_verdict(pair->check, CB_GATE_TIME) != CB_VERDICT_SKIPPED)
        cb_check_memory(pair);
    if (pair->rules->gates[CB_GATE_INSTRUCTIONS])
        cb_check_instructions(pair);
    if (!isnan(pair->rules->max_ms))
        cb_check_budget(pair->rules, pair->after, pair->check);
}

/* ---- Two files ---- */

/* Where neither file has the truth, a replay that gives the new file's very sets can supply it.
 * Comparing files that came from elsewhere must not run code that they name, so a plug-in is
 * replayed only for --update. */
static bool score_by_replay(const cb_gate_setup *setup, const cb_run *before, const cb_run *after,
                            cb_run *scored)
{
    if (!setup->rules.gates[CB_GATE_CORRECTNESS] || before->settings.truth ||
        (after->lossy && !cb_needs_truth(before, after)) ||
        (!setup->updating && (cb_run_has_plugin(after) || !cb_runs_are_comparable(before, after))))
        return false;
    const cb_repeat how = {.passes = 1, .truth = CB_TRUTH_ON};
    cb_error ignored; /* the finding then asks for a file with the truth */
    return cb_repeat_run(&how, after, scored, &ignored) && cb_runs_are_comparable(after, scored) &&
           cb_count_changed_frames(after, scored) == 0;
}

static void compare_stored_run(const cb_gate_setup *setup, const cb_run *before,
                               const cb_run *after, cb_run_check *check)
{
    const cb_rules *rules = &setup->rules;
    cb_pair pair = {rules, before, after, NULL, check};
    cb_run replay = {0};
    if (after->settings.truth)
        pair.scored = after;
    else if (score_by_replay(setup, before, after, &replay))
        pair.scored = &replay;
    if (check_counts(&pair)) {
        if (rules->gates[CB_GATE_TIME]) {
            cb_check_stored_times(&pair, 1);
            check->seconds[CB_GATE_TIME] = cb_run_seconds(after);
        }
        check_other_costs(&pair);
    }
    add_commands(after, check);
    cb_run_free(&replay);
}

static void check_extra_run(const cb_rules *rules, const cb_run *run, cb_run_check *check)
{
    cb_finding_add(check, CB_GATE_INPUTS, "run", CB_VERDICT_SKIPPED,
                   "this run is not in the baseline; --update adds it");
    if (cb_check_has_work(run, check) && !isnan(rules->max_ms))
        cb_check_budget(rules, run, check);
    cb_check_conservative(NULL, run, check);
    add_commands(run, check);
}

bool cb_gate_compare(const cb_gate_setup *setup, const cb_results *fresh, cb_check *check,
                     cb_error *error)
{
    const cb_results *baseline = setup->baseline;
    if (!begin_check(setup, baseline->count + fresh->count, check, error))
        return false;
    for (size_t i = 0; i < baseline->count; i++) {
        const cb_run *before = &baseline->runs[i];
        const cb_run *after = cb_results_find(fresh, before->scene, before->config);
        cb_run_check *run_check = add_run(check, before);
        if (!after)
            cb_finding_add(run_check, CB_GATE_INPUTS, "run", CB_VERDICT_INCOMPARABLE,
                           "this run is missing from the new results")
                ->forbids_update = true;
        else
            compare_stored_run(setup, before, after, run_check);
    }
    for (size_t i = 0; i < fresh->count; i++) {
        const cb_run *after = &fresh->runs[i];
        if (!cb_results_find(baseline, after->scene, after->config))
            check_extra_run(&setup->rules, after, add_run(check, after));
    }
    end_check(check);
    return true;
}

/* ---- Repeating a baseline ---- */

static cb_repeat how_to_repeat(const cb_gate_setup *setup, const cb_run *before)
{
    const cb_rules *rules = &setup->rules;
    const bool times_matter = setup->keeps_times || !isnan(rules->max_ms) ||
                              (rules->gates[CB_GATE_TIME] && !setup->against);
    /* Sets that are the baseline's prove that nothing broke, but not that the culler ever worked,
     * so every frame is cast whether or not the baseline's were. */
    const cb_truth_wish truth = setup->keeps_times ? CB_TRUTH_AS_STORED : CB_TRUTH_OFF;
    return (cb_repeat){
        .passes =
            times_matter ? (int32_t)CB_MIN(CB_MAX(before->pass_count, MIN_PASSES), MAX_PASSES) : 1,
        .truth = rules->gates[CB_GATE_CORRECTNESS] ? CB_TRUTH_ON : truth,
        .sample_cold = setup->updating || (setup->keeps_times && before->cold.frames > 0),
    };
}

/* A slow spell of the machine passes, so a slowdown has to be seen twice. */
static bool wants_another_attempt(const cb_run_check *times, size_t attempt)
{
    cb_verdict gravest = CB_VERDICT_SKIPPED;
    for (size_t metric = 0; metric < CB_TIME_METRICS; metric++) {
        const cb_finding *finding = cb_finding_of(times, cb_time_metrics[metric].name);
        if (finding && finding->verdict > gravest)
            gravest = finding->verdict;
    }
    return (gravest == CB_VERDICT_WORSE && attempt == 1) ||
           (gravest == CB_VERDICT_NOISY && attempt < MAX_ATTEMPTS);
}

/* Replaces *after with runs of more passes until its times give a clear answer, and sets *attempt
 * to the number of the last. */
static bool settle_stored_times(const cb_gate_setup *setup, const cb_run *before, cb_run *after,
                                size_t *attempt, cb_error *error)
{
    cb_repeat how = how_to_repeat(setup, before);
    double spent_s = 0;
    for (*attempt = 1; cb_runs_are_comparable(before, after); ++*attempt) {
        cb_run_check draft = {0};
        const cb_pair pair = {&setup->rules, before, after, NULL, &draft};
        cb_check_stored_times(&pair, *attempt);
        const bool again = wants_another_attempt(&draft, *attempt);
        cb_run_check_clear(&draft);
        spent_s += cb_run_seconds(after);
        if (!again || spent_s + 2 * cb_run_seconds(after) > setup->rules.time_limit_s)
            return true;
        how.passes = 2 * (int32_t)after->pass_count;
        if (!cb_repeat_run(&how, before, after, error))
            return false;
    }
    return true;
}

static bool check_repeated_run(const cb_gate_setup *setup, size_t index, cb_run *after,
                               cb_run_check *check, cb_error *error)
{
    const cb_rules *rules = &setup->rules;
    cb_pair pair = {rules, &setup->baseline->runs[index], after, NULL, check};
    const bool uses_stored_times = rules->gates[CB_GATE_TIME] && !setup->against;
    size_t attempt = 1;
    bool ok = !uses_stored_times || settle_stored_times(setup, pair.before, after, &attempt, error);
    pair.scored = after->settings.truth ? after : NULL;
    /* Without counts in the baseline, new ones are of use only if they are saved. */
    if (ok && rules->gates[CB_GATE_INSTRUCTIONS] &&
        (pair.before->instructions.toolchain || setup->keeps_times)) {
        const uint64_t start_ns = cb_now_ns();
        ok = cb_count_instructions(after, error);
        check->seconds[CB_GATE_INSTRUCTIONS] = (double)(cb_now_ns() - start_ns) / 1e9;
    }
    if (ok && check_counts(&pair)) {
        const uint64_t start_ns = cb_now_ns();
        if (uses_stored_times) {
            cb_check_stored_times(&pair, attempt);
            check->seconds[CB_GATE_TIME] = cb_run_seconds(after);
        } else if (setup->against) {
            ok = cb_check_other_build(setup, index, &pair, error);
            check->seconds[CB_GATE_TIME] = (double)(cb_now_ns() - start_ns) / 1e9;
        }
        check_other_costs(&pair);
    }
    add_commands(after, check);
    return ok;
}

/* Repeats `count` runs from `first` on, which share a scene, with their passes interleaved. */
static bool repeat_scene(const cb_gate_setup *setup, size_t first, size_t count, cb_results *fresh,
                         cb_check *check, cb_error *error)
{
    const cb_run *runs = &setup->baseline->runs[first];
    const cb_repeat how = how_to_repeat(setup, runs);
    cb_results made = {0};
    const bool together = cb_repeat_runs(&how, runs, count, &made, error);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        cb_run_check *run_check = add_run(check, &runs[i]);
        cb_run after = {0};
        if (together) {
            after = made.runs[i];
            made.runs[i] = (cb_run){0};
        } else if (count == 1 || !cb_repeat_run(&how, &runs[i], &after, error)) {
            /* Tried alone, so that one run that fails does not hide the others. */
            cb_finding_add(run_check, CB_GATE_INPUTS, "run", CB_VERDICT_INCOMPARABLE,
                           "this run cannot be repeated: %s; if it is gone for good, write the "
                           "baseline anew with `run` or `compare`",
                           error->message)
                ->forbids_update = true;
            continue;
        }
        cb_progress("checking", first + i, setup->baseline->count);
        ok = check_repeated_run(setup, first + i, &after, run_check, error);
        cb_results_add(fresh, &after);
    }
    cb_results_free(&made);
    return ok;
}

bool cb_gate_repeat(const cb_gate_setup *setup, cb_results *fresh, cb_check *check, cb_error *error)
{
    const cb_results *baseline = setup->baseline;
    if ((setup->rules.gates[CB_GATE_INSTRUCTIONS] && !cb_counting_is_possible(error)) ||
        !begin_check(setup, baseline->count, check, error))
        return false;
    fresh->shard = baseline->shard;
    fresh->budget_ms = baseline->budget_ms;
    for (size_t first = 0, end = 0; first < baseline->count; first = end) {
        const cb_source *source = &baseline->runs[first].settings.source;
        end = first + 1;
        while (end < baseline->count &&
               cb_source_equal(source, &baseline->runs[end].settings.source))
            end++;
        if (!repeat_scene(setup, first, end - first, fresh, check, error))
            return false;
    }
    end_check(check);
    return true;
}
