#include "tool/report/export/findings.h"

#include "tool/report/export/escape.h"

void cb_finding_print(FILE *file, const cb_finding *finding, const char *indent,
                      cb_text_putter *put)
{
    fputs(indent, file);
    put(file, finding->message);
    fputc('\n', file);
    for (size_t i = 0; !finding->repeats_frames && i < finding->worst_count; i++) {
        const cb_worst_frame *worst = &finding->worst[i];
        fprintf(file, "%s  frame %zu, from " CB_VALUE_FORMAT " to " CB_VALUE_FORMAT ": ", indent,
                worst->frame, cb_shown_value(worst->before), cb_shown_value(worst->after));
        put(file, worst->command ? worst->command : "");
        fputc('\n', file);
    }
    for (size_t i = 0; i < finding->chunk_count; i++) {
        const cb_lost_chunk *lost = &finding->chunks[i];
        fprintf(file, "%s  chunk %s, ", indent, cb_name_node(lost->first.chunk).text);
        if (lost->frames == 1)
            fprintf(file, "in frame %zu: ", lost->last_frame);
        else
            fprintf(file, "in %zu frames from %zu to %zu: ", lost->frames, lost->first.frame,
                    lost->last_frame);
        put(file, lost->command ? lost->command : "");
        fputc('\n', file);
    }
    const size_t more = finding->chunks_in_all - finding->chunk_count;
    if (more > 0)
        fprintf(file, "%s  and %zu more chunk%s\n", indent, more, more == 1 ? "" : "s");
    if (finding->reduce) {
        fprintf(file, "%s  to shrink the first to a small scene: ", indent);
        put(file, finding->reduce);
        fputc('\n', file);
    }
}

static void print_verdict(FILE *file, cb_verdict verdict, bool colour)
{
    static const char *const codes[] = {
        [CB_VERDICT_SKIPPED] = "2",         [CB_VERDICT_SAME] = "32",
        [CB_VERDICT_BETTER] = "1;32",       [CB_VERDICT_NOISY] = "33",
        [CB_VERDICT_INCOMPARABLE] = "1;35", [CB_VERDICT_WORSE] = "1;31",
    };
    if (colour)
        fprintf(file, "\033[%sm%s\033[0m", codes[verdict], cb_verdict_phrase(verdict));
    else
        fputs(cb_verdict_phrase(verdict), file);
}

static void print_run(FILE *file, const cb_run_check *run, bool colour)
{
    cb_put_plain(file, run->scene);
    fputs(" / ", file);
    cb_put_plain(file, run->config);
    fputs(": ", file);
    print_verdict(file, cb_run_verdict(run), colour);
    fputc('\n', file);
    for (size_t i = 0; i < run->count; i++) {
        if (run->findings[i].gate == CB_GATE_INPUTS)
            cb_finding_print(file, &run->findings[i], "  ", cb_put_plain);
    }
    for (cb_gate gate = 0; gate < CB_GATES; gate++) {
        bool named = false;
        for (size_t i = 0; i < run->count; i++) {
            const cb_finding *finding = &run->findings[i];
            if (finding->gate != gate)
                continue;
            if (!named) {
                fprintf(file, "  %s: ", cb_gate_name(gate));
                print_verdict(file, cb_run_gate_verdict(run, gate), colour);
                fputc('\n', file);
                named = true;
            }
            if (finding->mention != CB_MENTION_NEVER)
                cb_finding_print(file, finding, "    ", cb_put_plain);
        }
    }
}

void cb_check_print(FILE *file, const cb_check *check, bool colour)
{
    for (size_t i = 0; i < check->count; i++) {
        print_run(file, &check->runs[i], colour);
        fputc('\n', file);
    }
    fputs("Verdict: ", file);
    print_verdict(file, cb_check_verdict(check), colour);
    for (cb_gate gate = 0; gate < check->gate_count; gate++) {
        fprintf(file, "%s%s: ", gate == 0 ? " (" : ", ", cb_gate_name(gate));
        print_verdict(file, cb_check_gate_verdict(check, gate), colour);
    }
    fputs(")\n", file);
}

static void put_chunks(cb_json_writer *json, const cb_finding *finding)
{
    cb_json_put_integer(json, "chunk_count", (int64_t)finding->chunks_in_all);
    cb_json_begin_array(json, "chunks", CB_JSON_ONE_LINE);
    for (size_t i = 0; i < finding->chunk_count; i++) {
        const cb_lost_chunk *lost = &finding->chunks[i];
        cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
        cb_json_put_node(json, "chunk", lost->first.chunk);
        cb_json_put_integer(json, "frames", (int64_t)lost->frames);
        cb_json_put_integer(json, "first_frame", (int64_t)lost->first.frame);
        cb_json_put_integer(json, "last_frame", (int64_t)lost->last_frame);
        cb_json_put_string(json, "command", lost->command);
        cb_json_end_object(json);
    }
    cb_json_end_array(json);
    cb_json_put_string(json, "reduce", finding->reduce);
}

static void put_finding(cb_json_writer *json, const cb_finding *finding)
{
    cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
    cb_json_put_string(json, "gate", cb_gate_name(finding->gate));
    cb_json_put_string(json, "metric", finding->metric);
    cb_json_put_string(json, "verdict", cb_verdict_name(finding->verdict));
    cb_json_put_real(json, "baseline", finding->before);
    cb_json_put_real(json, "new", finding->after);
    cb_json_put_real(json, "change_pct", finding->change_pct);
    cb_json_put_real(json, "low_pct", finding->low_pct);
    cb_json_put_real(json, "high_pct", finding->high_pct);
    cb_json_put_string(json, "message", finding->message);
    if (finding->stage)
        cb_json_put_string(json, "stage", finding->stage);
    if (finding->chunks_in_all > 0)
        put_chunks(json, finding);
    cb_json_begin_array(json, "worst_frames", CB_JSON_ONE_LINE);
    for (size_t i = 0; i < finding->worst_count; i++) {
        const cb_worst_frame *worst = &finding->worst[i];
        cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
        cb_json_put_integer(json, "frame", (int64_t)worst->frame);
        cb_json_put_real(json, "baseline", worst->before);
        cb_json_put_real(json, "new", worst->after);
        cb_json_put_string(json, "command", worst->command);
        cb_json_end_object(json);
    }
    cb_json_end_array(json);
    cb_json_end_object(json);
}

static void put_run(cb_json_writer *json, const cb_run_check *run, cb_gate gate_count)
{
    cb_json_begin_object(json, NULL, CB_JSON_INDENTED);
    cb_json_put_string(json, "scene", run->scene);
    cb_json_put_string(json, "config", run->config);
    cb_json_put_string(json, "verdict", cb_verdict_name(cb_run_verdict(run)));
    cb_json_begin_object(json, "gates", CB_JSON_ONE_LINE);
    for (cb_gate gate = 0; gate < gate_count; gate++)
        cb_json_put_string(json, cb_gate_name(gate),
                           cb_verdict_name(cb_run_gate_verdict(run, gate)));
    cb_json_end_object(json);
    cb_json_begin_array(json, "findings", CB_JSON_INDENTED);
    for (size_t i = 0; i < run->count; i++)
        put_finding(json, &run->findings[i]);
    cb_json_end_array(json);
    cb_json_end_object(json);
}

void cb_check_put_json(cb_json_writer *json, const void *context)
{
    const cb_check *check = context;
    cb_json_begin_object(json, "check", CB_JSON_INDENTED);
    cb_json_put_string(json, "verdict", cb_verdict_name(cb_check_verdict(check)));
    cb_json_put_string(json, "baseline", check->baseline_name);
    cb_json_put_string(json, "timing", cb_timing_name(check->timing));
    cb_json_begin_object(json, "gates", CB_JSON_ONE_LINE);
    for (cb_gate gate = 0; gate < check->gate_count; gate++)
        cb_json_put_string(json, cb_gate_name(gate),
                           cb_verdict_name(cb_check_gate_verdict(check, gate)));
    cb_json_end_object(json);
    cb_json_begin_array(json, "runs", CB_JSON_INDENTED);
    for (size_t i = 0; i < check->count; i++)
        put_run(json, &check->runs[i], check->gate_count);
    cb_json_end_array(json);
    cb_json_end_object(json);
}
