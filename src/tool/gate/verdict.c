#include "tool/gate/verdict.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/memory.h"

const char *cb_verdict_name(cb_verdict verdict)
{
    static const char *const names[] = {"skipped", "same",         "better",
                                        "noisy",   "incomparable", "worse"};
    return names[verdict];
}

const char *cb_verdict_phrase(cb_verdict verdict)
{
    return verdict == CB_VERDICT_NOISY ? "too noisy to tell" : cb_verdict_name(verdict);
}

const char *cb_gate_name(cb_gate gate)
{
    static const char *const names[] = {"correctness", "culling", "time", "instructions", "inputs"};
    return names[gate];
}

const char *cb_timing_name(cb_timing timing)
{
    static const char *const names[] = {"off", "stored", "against"};
    return names[timing];
}

double cb_shown_value(double value)
{
    return round(value * 1e4) / 1e4;
}

cb_finding *cb_finding_add(cb_run_check *run, cb_gate gate, const char *metric, cb_verdict verdict,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = cb_pool_format_of(&run->pool, format, arguments);
    va_end(arguments);
    CB_GROW(run->findings, run->capacity, run->count + 1);
    cb_finding *finding = &run->findings[run->count++];
    *finding = (cb_finding){
        .gate = gate,
        .verdict = verdict,
        .metric = cb_pool_format(&run->pool, "%s", metric),
        .message = message,
        .before = NAN,
        .after = NAN,
        .change_pct = NAN,
        .low_pct = NAN,
        .high_pct = NAN,
    };
    return finding;
}

void cb_finding_set_values(cb_finding *finding, double before, double after)
{
    finding->before = before;
    finding->after = after;
    if (finding->verdict == CB_VERDICT_SAME)
        finding->mention = CB_MENTION_IN_LOG;
    if (after == before)
        finding->change_pct = 0;
    else
        finding->change_pct = before > 0 ? 100 * (after - before) / before : NAN;
}

void cb_finding_offer_frame(cb_finding *finding, size_t frame, double before, double after,
                            bool higher_is_better)
{
    const double harm = higher_is_better ? before - after : after - before;
    if (!(harm > 0))
        return;
    cb_worst_frame *worst = finding->worst;
    size_t place = finding->worst_count;
    while (place > 0 && harm > fabs(worst[place - 1].after - worst[place - 1].before))
        place--;
    if (place == CB_WORST_FRAMES)
        return;
    finding->worst_count = CB_MIN(finding->worst_count + 1, CB_WORST_FRAMES);
    memmove(worst + place + 1, worst + place, (finding->worst_count - 1 - place) * sizeof *worst);
    worst[place] = (cb_worst_frame){.frame = frame, .before = before, .after = after};
}

void cb_finding_offer_chunk(cb_finding *finding, const cb_lost_chunk *chunk)
{
    finding->chunks_in_all++;
    cb_lost_chunk *chunks = finding->chunks;
    size_t place = finding->chunk_count;
    while (place > 0 && chunk->frames > chunks[place - 1].frames)
        place--;
    if (place == CB_WORST_CHUNKS)
        return;
    finding->chunk_count = CB_MIN(finding->chunk_count + 1, CB_WORST_CHUNKS);
    memmove(chunks + place + 1, chunks + place,
            (finding->chunk_count - 1 - place) * sizeof *chunks);
    chunks[place] = *chunk;
}

const cb_finding *cb_finding_of(const cb_run_check *run, const char *metric)
{
    for (size_t i = 0; i < run->count; i++) {
        if (strcmp(run->findings[i].metric, metric) == 0)
            return &run->findings[i];
    }
    return NULL;
}

static cb_verdict graver(cb_verdict a, cb_verdict b)
{
    return a > b ? a : b;
}

cb_verdict cb_run_gate_verdict(const cb_run_check *run, cb_gate gate)
{
    cb_verdict verdict = CB_VERDICT_SKIPPED;
    for (size_t i = 0; i < run->count; i++) {
        const cb_finding *finding = &run->findings[i];
        const bool stops_all =
            finding->gate == CB_GATE_INPUTS && finding->verdict == CB_VERDICT_INCOMPARABLE;
        if (finding->gate == gate || stops_all)
            verdict = graver(verdict, finding->verdict);
    }
    return verdict;
}

cb_verdict cb_run_verdict(const cb_run_check *run)
{
    cb_verdict verdict = CB_VERDICT_SKIPPED;
    for (size_t i = 0; i < run->count; i++)
        verdict = graver(verdict, run->findings[i].verdict);
    return verdict;
}

cb_verdict cb_check_gate_verdict(const cb_check *check, cb_gate gate)
{
    cb_verdict verdict = CB_VERDICT_SKIPPED;
    for (size_t i = 0; i < check->count; i++)
        verdict = graver(verdict, cb_run_gate_verdict(&check->runs[i], gate));
    return verdict;
}

cb_verdict cb_check_verdict(const cb_check *check)
{
    cb_verdict verdict = CB_VERDICT_SKIPPED;
    for (size_t i = 0; i < check->count; i++)
        verdict = graver(verdict, cb_run_verdict(&check->runs[i]));
    return verdict;
}

void cb_run_check_clear(cb_run_check *run)
{
    cb_pool_free(&run->pool);
    free(run->findings);
    *run = (cb_run_check){.scene = run->scene, .config = run->config};
}

void cb_check_free(cb_check *check)
{
    for (size_t i = 0; i < check->count; i++)
        cb_run_check_clear(&check->runs[i]);
    free(check->runs);
    *check = (cb_check){0};
}
