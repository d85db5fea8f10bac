/* The gate on false culls. A conservative culler may have none, whatever the baseline holds. A
 * lossy one may have no new ones. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tool/gate/rules.h"
#include "tool/system/memory.h"

#define ADD(check, verdict, ...) \
    cb_finding_add(check, CB_GATE_CORRECTNESS, "false_culls", verdict, __VA_ARGS__)

/* Columns that count other kinds of error, which are held to the rules for false culls. */
static const char *const error_columns[] = {"false_caster_culls", "wrong_pixels", NULL};

static bool frame_changed(const cb_run *before, const cb_run *after, size_t index)
{
    return before->frames[index].visible_hash != after->frames[index].visible_hash;
}

static uint64_t false_culls_of(const cb_run *run)
{
    return cb_run_summary(run).total.false_culls;
}

/* ---- The chunks ---- */

static int by_chunk_then_frame(const void *first, const void *second)
{
    const cb_false_cull *a = first;
    const cb_false_cull *b = second;
    const int order = cb_pos_compare(&a->chunk, &b->chunk);
    return order ? order : (a->frame > b->frame) - (a->frame < b->frame);
}

static cb_false_cull *sorted_false_culls(const cb_run *run, size_t count, cb_pool *pool)
{
    cb_false_cull *list = cb_pool_array(pool, count + 1, sizeof *list);
    if (count > 0) {
        memcpy(list, run->false_culls, count * sizeof *list);
        qsort(list, count, sizeof *list, by_chunk_then_frame);
    }
    return list;
}

/* Gives the finding the chunks that `run` dropped wrongly, except where `known`, which may be NULL,
 * dropped the same chunk in the same frame. */
static void list_chunks(const cb_run *run, const cb_run *known, cb_finding *finding,
                        cb_run_check *check)
{
    const size_t known_count = known ? known->false_cull_count : 0;
    cb_false_cull *list = sorted_false_culls(run, run->false_cull_count, &check->pool);
    cb_false_cull *old = sorted_false_culls(known, known_count, &check->pool);
    cb_lost_chunk lost = {0};
    for (size_t i = 0; i < run->false_cull_count; i++) {
        const cb_false_cull *cull = &list[i];
        if (bsearch(cull, old, known_count, sizeof *old, by_chunk_then_frame))
            continue;
        if (lost.frames > 0 && !cb_pos_equal(lost.first.chunk, cull->chunk)) {
            cb_finding_offer_chunk(finding, &lost);
            lost.frames = 0;
        }
        if (lost.frames++ == 0)
            lost.first = *cull;
        lost.last_frame = cull->frame;
    }
    if (lost.frames > 0)
        cb_finding_offer_chunk(finding, &lost);
}

/* ---- Conservative cullers ---- */

/* `before` is NULL, or a comparable run. */
static void report_broken_promise(const cb_run *before, const cb_run *run, cb_run_check *check)
{
    const uint64_t is = false_culls_of(run);
    const uint64_t was = before ? false_culls_of(before) : 0;
    cb_finding *finding =
        ADD(check, CB_VERDICT_WORSE,
            "false_culls: %" PRIu64 " in %zu frame%s, by a conservative culler, which may have "
            "none%s",
            is, run->frame_count, run->frame_count == 1 ? "" : "s",
            was > 0 ? "; the baseline holds some too, which does not excuse them" : "");
    finding->forbids_update = true;
    cb_finding_set_values(finding, (double)was, (double)is);
    for (size_t i = 0; i < run->frame_count; i++)
        cb_finding_offer_frame(finding, run->frames[i].frame,
                               is > was && before ? (double)before->frames[i].false_culls : 0,
                               (double)run->frames[i].false_culls, false);
    list_chunks(run, NULL, finding, check);
}

/* The columns that count other kinds of error. */
static bool check_error_columns(const cb_run *run, cb_run_check *check)
{
    bool sound = true;
    for (const char *const *name = error_columns; *name; name++) {
        const cb_column *column = cb_run_column(run, *name);
        const double total = column ? cb_column_mean(run, column) * (double)run->frame_count : 0;
        if (!column || !(total > 0))
            continue;
        sound = false;
        cb_finding *finding =
            cb_finding_add(check, CB_GATE_CORRECTNESS, *name, CB_VERDICT_WORSE,
                           "%s: %.0f, by a conservative culler, which may have none", *name, total);
        finding->forbids_update = true;
        for (size_t i = 0; i < run->frame_count; i++)
            cb_finding_offer_frame(finding, run->frames[i].frame, 0, column->values[i], false);
    }
    return sound;
}

bool cb_check_conservative(const cb_run *before, const cb_run *run, cb_run_check *check)
{
    if (run->lossy)
        return true;
    const bool sound = false_culls_of(run) == 0;
    if (!sound)
        report_broken_promise(before, run, check);
    return check_error_columns(run, check) && sound;
}

/* A baseline with a conservative culler's false culls also has a cull rate that means nothing. */
static void report_unsound_baseline(const cb_pair *pair, bool comparable)
{
    const cb_run *before = pair->before;
    bool remains = false;
    for (size_t i = 0; comparable && !pair->scored && i < before->frame_count; i++)
        remains |= before->frames[i].false_culls > 0 && !frame_changed(before, pair->after, i);
    if (remains && !pair->after->lossy) {
        report_broken_promise(before, before, pair->check);
        return;
    }
    cb_finding *finding =
        ADD(pair->check, CB_VERDICT_INCOMPARABLE,
            "the baseline holds %" PRIu64 " false culls by a conservative culler; %s",
            false_culls_of(before),
            pair->scored ? "renew it with --update" : "make the new run with --truth");
    if (!pair->scored)
        finding->forbids_update = true;
}

/* ---- Without the truth ---- */

/* A frame needs no truth if nothing was culled, or if its visible set is the baseline's. Of the
 * shadow casters, results keep only the number. */
static size_t count_unproven_frames(const cb_run *before, const cb_run *after, bool comparable)
{
    const cb_column *was = comparable ? cb_run_column(before, "casters") : NULL;
    const cb_column *is = cb_run_column(after, "casters");
    size_t count = 0;
    for (size_t i = 0; i < after->frame_count; i++) {
        const bool set_is_new = !comparable || frame_changed(before, after, i);
        const bool casters_are_new = is && (!was || was->values[i] != is->values[i]);
        count += (set_is_new && after->frames[i].culled > 0) || casters_are_new;
    }
    return count;
}

bool cb_needs_truth(const cb_run *before, const cb_run *after)
{
    return count_unproven_frames(before, after, cb_runs_are_comparable(before, after)) > 0;
}

static void check_without_truth(const cb_pair *pair, bool comparable)
{
    const cb_run *before = pair->before;
    const cb_run *after = pair->after;
    const size_t unproven = count_unproven_frames(before, after, comparable);
    if (unproven == 0) {
        if (comparable)
            ADD(pair->check, CB_VERDICT_SAME,
                "every visible set is as it was%s, so no false cull is new",
                cb_count_changed_frames(before, after) ? " or culls nothing" : "")
                ->mention = CB_MENTION_IN_LOG;
        return;
    }
    cb_finding *finding =
        ADD(pair->check, CB_VERDICT_INCOMPARABLE,
            "the visible sets are new in %zu of %zu frames, and may have lost visible chunks: %s "
            "made without --truth",
            unproven, after->frame_count,
            before->settings.truth ? "the new run was" : "both runs were");
    if (!after->lossy || !before->lossy)
        finding->forbids_update = true;
}

/* ---- With it ---- */

/* The most false culls that a frame of the baseline can have had. */
static uint64_t allowed_false_culls(const cb_pair *pair, size_t index)
{
    const cb_run *before = pair->before;
    if (before->settings.truth)
        return before->frames[index].false_culls;
    if (!frame_changed(before, pair->scored, index))
        return pair->scored->frames[index].false_culls;
    return before->lossy ? before->frames[index].culled : 0;
}

/* Frame by frame, so that a false cull mended in one frame does not excuse one in another. */
static void compare_false_culls(const cb_pair *pair)
{
    const cb_run *before = pair->before;
    const cb_run *scored = pair->scored;
    uint64_t added = 0;
    bool unknown = false;
    for (size_t i = 0; i < before->frame_count; i++) {
        const uint64_t was = allowed_false_culls(pair, i);
        const uint64_t is = scored->frames[i].false_culls;
        unknown |= is > 0 && !before->settings.truth && frame_changed(before, scored, i);
        added += is > was ? is - was : 0;
    }
    const uint64_t was = false_culls_of(before);
    const uint64_t is = false_culls_of(scored);
    cb_verdict verdict = is < was ? CB_VERDICT_BETTER : CB_VERDICT_SAME;
    if (added > 0 || unknown)
        verdict = added > 0 ? CB_VERDICT_WORSE : CB_VERDICT_INCOMPARABLE;
    cb_finding *finding =
        verdict == CB_VERDICT_INCOMPARABLE
            ? ADD(pair->check, verdict,
                  "false_culls: %" PRIu64 " now, and how many are new is unknown: this lossy "
                  "culler's baseline was made without --truth; renew it with --update",
                  is)
            : ADD(pair->check, verdict,
                  "false_culls: %" PRIu64 "%s, now %" PRIu64 ", of which %" PRIu64 " new", was,
                  before->settings.truth ? "" : " assumed (the baseline has no truth)", is, added);
    cb_finding_set_values(finding, (double)was, (double)is);
    for (size_t i = 0; i < before->frame_count; i++)
        cb_finding_offer_frame(finding, scored->frames[i].frame,
                               (double)allowed_false_culls(pair, i),
                               (double)scored->frames[i].false_culls, false);
    if (verdict == CB_VERDICT_WORSE)
        list_chunks(scored, before, finding, pair->check);
}

static void compare_error_columns(const cb_pair *pair)
{
    for (const char *const *name = error_columns; *name; name++) {
        const cb_column *before = cb_run_column(pair->before, *name);
        const cb_column *after = cb_run_column(pair->scored, *name);
        if (!after)
            continue;
        if (!before && pair->before->lossy) {
            if (cb_column_mean(pair->scored, after) > 0 &&
                cb_needs_truth(pair->before, pair->scored))
                cb_finding_add(pair->check, CB_GATE_CORRECTNESS, *name, CB_VERDICT_INCOMPARABLE,
                               "%s: how many are new is unknown: this lossy culler's baseline was "
                               "made without --truth; renew it with --update",
                               *name);
            continue;
        }
        const double frames = (double)pair->before->frame_count;
        const double was = before ? cb_column_mean(pair->before, before) * frames : 0;
        const double is = cb_column_mean(pair->scored, after) * frames;
        cb_finding *finding = cb_finding_add(pair->check, CB_GATE_CORRECTNESS, *name,
                                             is < was ? CB_VERDICT_BETTER : CB_VERDICT_SAME,
                                             "%s: %.0f, now %.0f", *name, was, is);
        for (size_t i = 0; i < pair->before->frame_count; i++)
            cb_finding_offer_frame(finding, pair->scored->frames[i].frame,
                                   before ? before->values[i] : 0, after->values[i], false);
        if (finding->worst_count > 0)
            finding->verdict = CB_VERDICT_WORSE;
        cb_finding_set_values(finding, was, is);
    }
}

/* Being lossy is no licence to show nothing. */
static void check_something_is_seen(const cb_pair *pair)
{
    const cb_frame_record total = cb_run_summary(pair->scored).total;
    if (total.false_culls > 0 && total.false_culls >= total.truly_visible)
        cb_finding_add(pair->check, CB_GATE_CORRECTNESS, "truly_visible", CB_VERDICT_WORSE,
                       "the culler drops every visible chunk")
            ->forbids_update = true;
}

void cb_check_correctness(const cb_pair *pair, bool comparable)
{
    const cb_run *before = pair->before;
    const cb_run *judged = pair->scored ? pair->scored : pair->after;
    if (!cb_check_conservative(comparable ? before : NULL, judged, pair->check))
        return;
    /* A replay that is sound does not excuse the errors that the new run itself holds. */
    if (judged != pair->after && !cb_check_conservative(NULL, pair->after, pair->check))
        return;
    if (!before->lossy && false_culls_of(before) > 0) {
        report_unsound_baseline(pair, comparable);
        return;
    }
    if (!pair->rules->gates[CB_GATE_CORRECTNESS])
        return;
    if (!pair->scored) {
        check_without_truth(pair, comparable);
    } else {
        if (comparable) {
            compare_false_culls(pair);
            compare_error_columns(pair);
        }
        check_something_is_seen(pair);
    }
    if (comparable && pair->after->lossy && !before->lossy)
        cb_finding_add(pair->check, CB_GATE_CORRECTNESS, "lossy", CB_VERDICT_SKIPPED,
                       "the culler was conservative, and now calls itself lossy");
}
