/* Figures that need no statistics: the cull rate, counts of work, memory and instructions. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tool/gate/rules.h"

typedef struct metric {
    const char *name, *group;
    bool is_cost; /* and so belongs to the time gate */
    bool higher_is_better;
    double before, after; /* over the whole run */
    cb_tolerance usual;
    /* A frame's value comes from one or the other, if frames have one. */
    double (*of_frame)(const cb_frame_record *frame);
    const cb_column *before_column, *after_column;
} metric;

static double drawn_outside_view(const cb_frame_record *frame)
{
    return (double)frame->drawn - ((double)frame->candidates - (double)frame->culled);
}

/* A change of just the tolerance is within it, however it was rounded. */
static cb_verdict verdict_on(double harm, double allowed)
{
    if (fabs(harm) > allowed * (1 + 1e-9))
        return harm > 0 ? CB_VERDICT_WORSE : CB_VERDICT_BETTER;
    return CB_VERDICT_SAME;
}

static void offer_frames(const cb_pair *pair, const metric *m, cb_finding *finding)
{
    for (size_t i = 0; i < pair->before->frame_count; i++) {
        const cb_frame_record *was = &pair->before->frames[i];
        const cb_frame_record *is = &pair->after->frames[i];
        cb_finding_offer_frame(
            finding, is->frame, m->of_frame ? m->of_frame(was) : m->before_column->values[i],
            m->of_frame ? m->of_frame(is) : m->after_column->values[i], m->higher_is_better);
    }
}

static cb_finding *compare_metric(const cb_pair *pair, const metric *m)
{
    const cb_tolerance tolerance =
        cb_tolerance_for(pair->rules->tolerances, pair->before->scene, m->name, m->group, m->usual);
    const double allowed = cb_tolerance_at(tolerance, m->before);
    const double harm = m->higher_is_better ? m->before - m->after : m->after - m->before;
    const cb_verdict verdict = verdict_on(harm, allowed);
    const bool unsteady = verdict != CB_VERDICT_SAME && !pair->before->exact && allowed == 0;
    const char *advice = pair->before->settings.real_time
                             ? "; the baseline's counts depended on timing, so store it again "
                               "without --real-time, or give a tolerance"
                             : "; the baseline's counts depended on timing; renew it with --update";
    cb_finding *finding = cb_finding_add(
        pair->check, m->is_cost ? CB_GATE_TIME : CB_GATE_CULLING, m->name,
        unsteady ? CB_VERDICT_INCOMPARABLE : verdict,
        "%s: " CB_VALUE_FORMAT ", now " CB_VALUE_FORMAT " (tolerance " CB_VALUE_FORMAT ")%s",
        m->name, cb_shown_value(m->before), cb_shown_value(m->after), cb_shown_value(allowed),
        unsteady ? advice : "");
    cb_finding_set_values(finding, m->before, m->after);
    if (finding->verdict == CB_VERDICT_WORSE && (m->of_frame || m->after_column))
        offer_frames(pair, m, finding);
    if (harm == 0)
        finding->mention = CB_MENTION_NEVER;
    return finding;
}

static void compare_cull_rate(const cb_pair *pair)
{
    const cb_summary before = cb_run_summary(pair->before);
    const cb_summary after = cb_run_summary(pair->after);
    const double candidates = (double)before.total.candidates;
    if (pair->before->exact && after.total.candidates != before.total.candidates) {
        /* They follow from the world and the view, so their definition has changed. */
        cb_finding_add(pair->check, CB_GATE_CULLING, "candidates", CB_VERDICT_INCOMPARABLE,
                       "candidates: %" PRIu64 ", now %" PRIu64 ", though no culler decides them; "
                       "renew the baseline with --update",
                       before.total.candidates, after.total.candidates);
    }
    if (candidates > 0) {
        const metric rate = {
            "cull_pct",
            .higher_is_better = true,
            .before = before.cull_pct,
            .after = after.cull_pct,
            .of_frame = cb_frame_cull_pct,
        };
        cb_finding *finding = compare_metric(pair, &rate);
        if (finding->mention == CB_MENTION_NEVER)
            finding->mention = CB_MENTION_IN_LOG;
    }
    const double frames = (double)before.frames;
    const metric outside = {
        CB_METRIC_OUTSIDE, CB_EVERY_COUNTER, .before = drawn_outside_view(&before.total) / frames,
        .after = drawn_outside_view(&after.total) / frames, .of_frame = drawn_outside_view};
    compare_metric(pair, &outside);
}

bool cb_column_is_gated_count(const cb_column *column)
{
    return column->kind == CB_COLUMN_COUNTER || strcmp(column->name, "casters") == 0 ||
           strcmp(column->name, "boxes_kept") == 0;
}

static void compare_counter(const cb_pair *pair, const cb_column *before)
{
    const cb_column *after = cb_run_column(pair->after, before->name);
    if (!after) {
        /* Another culler counts other things. The same one has had its counter taken away. */
        const bool lost = strcmp(pair->before->settings.culler, pair->after->settings.culler) == 0;
        cb_finding_add(pair->check, CB_GATE_CULLING, before->name,
                       lost ? CB_VERDICT_INCOMPARABLE : CB_VERDICT_SKIPPED,
                       "%s: the new run has no such counter%s", before->name,
                       lost ? "; renew the baseline with --update" : "");
        return;
    }
    const metric work = {before->name,
                         CB_EVERY_COUNTER,
                         .before = cb_column_mean(pair->before, before),
                         .after = cb_column_mean(pair->after, after),
                         .before_column = before,
                         .after_column = after};
    compare_metric(pair, &work);
}

/* Buffers grow in steps, and differ a little between systems and instruction sets. */
void cb_check_memory(const cb_pair *pair)
{
    const cb_run *before = pair->before, *after = pair->after;
    const bool is_told = before->memory_bytes > 0;
    const metric memory = {is_told ? "memory_bytes" : "heap_bytes", .is_cost = true,
                           .before = (double)(is_told ? before->memory_bytes : before->heap_bytes),
                           .after = (double)(is_told ? after->memory_bytes : after->heap_bytes),
                           .usual = {.percent = 10, .amount = 64 << 10}};
    if (memory.before > 0 && memory.after > 0)
        compare_metric(pair, &memory);
    else if (is_told)
        cb_finding_add(pair->check, CB_GATE_TIME, memory.name, CB_VERDICT_INCOMPARABLE,
                       "memory_bytes: the culler no longer says what it holds; renew the baseline "
                       "with --update");
}

static void compare_visible_sets(const cb_pair *pair)
{
    const cb_run *before = pair->before;
    const cb_run *after = pair->after;
    const size_t changed = cb_count_changed_frames(before, after);
    if (changed == 0) {
        cb_finding_add(pair->check, CB_GATE_CULLING, "visible_hash", CB_VERDICT_SAME,
                       "visible_hash: the same in every frame")
            ->mention = CB_MENTION_IN_LOG;
        return;
    }
    size_t first = 0;
    while (before->frames[first].visible_hash == after->frames[first].visible_hash)
        first++;
    cb_finding *finding = cb_finding_add(
        pair->check, CB_GATE_CULLING, "visible_hash", CB_VERDICT_WORSE,
        "visible_hash: differs in %zu of %zu frames; in frame %zu it was %016" PRIx64
        " and is %016" PRIx64 "%s. The first of them, with the chunks drawn:",
        changed, before->frame_count, before->frames[first].frame,
        before->frames[first].visible_hash, after->frames[first].visible_hash,
        before->exact ? "" : " (this run depends on timing, so --exact does not suit it)");
    for (size_t i = first; i < before->frame_count; i++) {
        if (before->frames[i].visible_hash != after->frames[i].visible_hash &&
            finding->worst_count < CB_WORST_FRAMES)
            finding->worst[finding->worst_count++] = (cb_worst_frame){
                .frame = after->frames[i].frame,
                .before = (double)before->frames[i].drawn,
                .after = (double)after->frames[i].drawn,
            };
    }
}

void cb_check_culling(const cb_pair *pair)
{
    compare_cull_rate(pair);
    for (size_t i = 0; i < pair->before->column_count; i++) {
        if (cb_column_is_gated_count(&pair->before->columns[i]))
            compare_counter(pair, &pair->before->columns[i]);
    }
    if (pair->rules->exact)
        compare_visible_sets(pair);
}

/* ---- Instructions ---- */

enum { NAMED_FUNCTIONS = 5 };

static double growth_of(const cb_function_count *function, const cb_profile *before)
{
    for (size_t i = 0; i < before->function_count; i++)
        if (strcmp(before->functions[i].name, function->name) == 0)
            return function->count - before->functions[i].count;
    return function->count;
}

/* Those that grew most, down to a twentieth of the whole growth. */
static const char *name_functions(const cb_profile *before, const cb_profile *after, cb_pool *pool)
{
    double *growths = cb_pool_array(pool, after->function_count, sizeof *growths);
    for (size_t i = 0; i < after->function_count; i++)
        growths[i] = growth_of(&after->functions[i], before);
    const char *text = "";
    for (size_t named = 0; after->function_count > 0 && named < NAMED_FUNCTIONS; named++) {
        size_t most = 0;
        for (size_t i = 1; i < after->function_count; i++)
            most = growths[i] > growths[most] ? i : most;
        if (growths[most] < (after->total - before->total) / 20)
            break;
        text = cb_pool_format(pool, "%s%s%s (%+.0f)", text,
                              named ? ", " : "; the functions that grew: ",
                              after->functions[most].name, growths[most]);
        growths[most] = 0;
    }
    return text;
}

static void compare_profiles(const cb_pair *pair, const char *name, const cb_profile *before,
                             const cb_profile *after, cb_tolerance usual)
{
    const cb_tolerance tolerance =
        cb_tolerance_for(pair->rules->tolerances, pair->before->scene, name, NULL, usual);
    const double allowed = cb_tolerance_at(tolerance, before->total);
    const double growth = after->total - before->total;
    const cb_verdict verdict = verdict_on(growth, allowed);
    cb_finding *finding = cb_finding_add(
        pair->check, CB_GATE_INSTRUCTIONS, name, verdict,
        "%s: %.0f, now %.0f: %+.2f%% (tolerance %.2f%%)%s", name, before->total, after->total,
        100 * growth / before->total, 100 * allowed / before->total,
        verdict == CB_VERDICT_WORSE ? name_functions(before, after, &pair->check->pool) : "");
    cb_finding_set_values(finding, before->total, after->total);
}

void cb_check_instructions(const cb_pair *pair)
{
    const cb_instructions *before = &pair->before->instructions,
                          *after = &pair->after->instructions;
    if (!before->toolchain || !after->toolchain) {
        cb_finding_add(pair->check, CB_GATE_INSTRUCTIONS, "instructions", CB_VERDICT_INCOMPARABLE,
                       "the %s was made without --instructions%s",
                       before->toolchain ? "new run" : "baseline",
                       before->toolchain ? "" : "; --gates instructions --update adds the counts");
    } else if (strcmp(before->toolchain, after->toolchain) != 0) {
        cb_finding_add(pair->check, CB_GATE_INSTRUCTIONS, "toolchain", CB_VERDICT_INCOMPARABLE,
                       "another compiler or C library gives other counts: the baseline's are from "
                       "\"%s\", and these from \"%s\"; renew it with --update where it is checked",
                       before->toolchain, after->toolchain);
    } else {
        /* Where memory lies moves the counts a little, and most in the allocator. */
        compare_profiles(pair, "instructions", &before->frame, &after->frame,
                         (cb_tolerance){.percent = 0.5});
        compare_profiles(pair, "prepare_instructions", &before->prepare, &after->prepare,
                         (cb_tolerance){.percent = 2});
    }
}
