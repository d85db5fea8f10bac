/* GitHub-flavoured Markdown, for a pull request or a job's summary. */
#include <math.h>

#include "tool/report/export/escape.h"
#include "tool/report/export/export.h"
#include "tool/report/export/findings.h"

/* Of runs whose findings are spelt out. GitHub refuses a comment of over 65,536 characters. */
enum { MAX_DETAILED_RUNS = 8 };

static void begin_row(FILE *file, const char *scene, const char *config, bool lossy)
{
    fputs("| ", file);
    cb_put_markdown_cell(file, scene);
    fputs(" | ", file);
    cb_put_markdown_cell(file, config);
    fputs(lossy ? " (lossy) |" : " |", file);
}

static void put_number(FILE *file, double value, int decimals)
{
    if (isfinite(value))
        fprintf(file, " %.*f", decimals, value);
    fputs(" |", file);
}

/* Of the runs that were drawn, if any were. */
static void put_frame_times(FILE *file, const cb_results *results)
{
    bool any = false;
    for (const cb_run *run = results->runs; run < results->runs + results->count; run++) {
        if (!run->renderer)
            continue;
        if (!any)
            fputs("| Scene | Config | Frame ms | Frame speed-up | Render ms | Wrong pixels "
                  "| Renderer |\n|---|---|--:|--:|--:|--:|---|\n",
                  file);
        any = true;
        begin_row(file, run->scene, run->config, run->lossy);
        put_number(file, cb_run_mean(run, "frame_ms"), 3);
        char speedup[CB_SPEEDUP_TEXT_SIZE];
        if (run->speedup.over && run->frame_speedup.over)
            fprintf(file, " %s", cb_speedup_text(&run->frame_speedup, speedup));
        fputs(" |", file);
        put_number(file, cb_run_mean(run, "render_ms"), 3);
        put_number(file, cb_run_mean(run, "wrong_pixels"), 2);
        fputc(' ', file);
        cb_put_markdown_cell(file, run->renderer);
        fputs(run->software_renderer ? ", a software renderer |\n" : " |\n", file);
    }
    if (any)
        fputc('\n', file);
}

static void put_results(FILE *file, const cb_results *results)
{
    fputs("### cullbench\n\n", file);
    put_frame_times(file, results);
    fputs(
        "| Scene | Config | Frames | Mean ms | Cold ms | Median ms | p95 ms | Candidates | Culled "
        "| Culled % | Kept outside the view | Drawn | Quads drawn | Visible | Efficiency % "
        "| False culls | Speed-up |\n"
        "|---|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n",
        file);
    bool any_lossy = false;
    bool any_noisy = false;
    for (size_t i = 0; i < results->count; i++) {
        const cb_run *run = &results->runs[i];
        const cb_summary summary = cb_run_summary(run);
        begin_row(file, run->scene, run->config, run->lossy);
        put_number(file, (double)summary.frames, 0);
        put_number(file, summary.ms_mean, 4);
        put_number(file, summary.ms_cold, 4);
        put_number(file, summary.ms_p50, 4);
        put_number(file, summary.ms_p95, 4);
        const cb_shown_counts counts = cb_counts_to_show(&summary);
        put_number(file, counts.candidates, counts.decimals);
        put_number(file, counts.culled, counts.decimals);
        put_number(file, summary.cull_pct, 1);
        put_number(file, counts.outside, counts.decimals);
        put_number(file, counts.drawn, counts.decimals);
        put_number(file, summary.per_frame.drawn_quads, 0);
        put_number(file, counts.truly_visible, counts.decimals);
        put_number(file, summary.efficiency_pct, 1);
        put_number(file, run->settings.truth ? (double)summary.total.false_culls : NAN, 0);
        char speedup[CB_SPEEDUP_TEXT_SIZE];
        if (run->speedup.over)
            fprintf(file, " %s", cb_speedup_text(&run->speedup, speedup));
        fputs(" |\n", file);
        any_noisy |=
            run->speedup.over && (run->speedup.within_noise || run->frame_speedup.within_noise);
        any_lossy |= run->lossy;
    }
    if (any_noisy)
        fputs("\nA speed-up that starts with `~` is a difference that noise could explain.\n",
              file);
    if (any_lossy)
        fputs("\nA lossy culler may drop chunks that can be seen.\n", file);
    for (const cb_run *run = results->runs; run < results->runs + results->count; run++) {
        if (!cb_run_doubt(run))
            continue;
        fputs("\nDo not trust the times of ", file);
        cb_put_markdown_code(file, run->scene);
        fputs(" / ", file);
        cb_put_markdown_code(file, run->config);
        fprintf(file, ": %s.\n", cb_run_doubt(run));
    }
}

static void put_verdict(FILE *file, cb_verdict verdict)
{
    const char *stress = verdict >= CB_VERDICT_INCOMPARABLE ? "**" : "";
    fprintf(file, " %s%s%s |", stress, cb_verdict_phrase(verdict), stress);
}

static void put_change(FILE *file, const cb_finding *finding, int decimals)
{
    if (finding && isfinite(finding->before) && isfinite(finding->after)) {
        if (finding->before != finding->after)
            fprintf(file, " %.*f →", decimals, finding->before);
        fprintf(file, " %.*f", decimals, finding->after);
        if (isfinite(finding->low_pct) && isfinite(finding->high_pct))
            fprintf(file, " (%+.1f%% to %+.1f%%)", finding->low_pct, finding->high_pct);
    }
    fputs(" |", file);
}

static bool needs_details(const cb_run_check *run)
{
    for (size_t i = 0; i < run->count; i++) {
        if (run->findings[i].mention == CB_MENTION_ALWAYS)
            return true;
    }
    return false;
}

static void put_details(FILE *file, const cb_run_check *run)
{
    fputs("\n#### ", file);
    cb_put_markdown_code(file, run->scene);
    fputs(" / ", file);
    cb_put_markdown_code(file, run->config);
    fprintf(file, ": %s\n\n", cb_verdict_phrase(cb_run_verdict(run)));
    /* An indented block of code has no closing mark for a user's text to imitate. */
    for (size_t i = 0; i < run->count; i++) {
        if (run->findings[i].mention == CB_MENTION_ALWAYS)
            cb_finding_print(file, &run->findings[i], "    ", cb_put_plain);
    }
}

static void put_gravest_details(FILE *file, const cb_check *check)
{
    size_t count = 0;
    for (int verdict = CB_VERDICT_WORSE; verdict >= CB_VERDICT_SKIPPED; verdict--) {
        for (size_t i = 0; i < check->count; i++) {
            const cb_run_check *run = &check->runs[i];
            if ((int)cb_run_verdict(run) == verdict && needs_details(run) &&
                ++count <= MAX_DETAILED_RUNS)
                put_details(file, run);
        }
    }
    if (count > MAX_DETAILED_RUNS)
        fprintf(file, "\nThe log has the details of %zu more.\n", count - MAX_DETAILED_RUNS);
}

static void put_check(FILE *file, const cb_check *check)
{
    static const char *const timings[] = {
        [CB_TIMING_OFF] = "Times were not compared.",
        [CB_TIMING_STORED] = "The baseline's times are scaled to this machine's speed.",
        [CB_TIMING_AGAINST] = "Times are from two builds, interleaved.",
    };
    fprintf(file, "### cullbench: %s\n\nCompared with ",
            cb_verdict_phrase(cb_check_verdict(check)));
    cb_put_markdown_code(file, check->baseline_name);
    fprintf(file, ". %s\n\n", timings[check->timing]);
    const bool counted = check->gate_count > CB_GATE_INSTRUCTIONS;
    fprintf(file,
            "| Scene | Config | Correctness | Culling | Time |%s Culled %% | Median ms | p95 ms "
            "| Mean ms |\n|---|---|---|---|---|%s--:|--:|--:|--:|\n",
            counted ? " Instructions |" : "", counted ? "---|" : "");
    for (size_t i = 0; i < check->count; i++) {
        const cb_run_check *run = &check->runs[i];
        begin_row(file, run->scene, run->config, false);
        for (cb_gate gate = 0; gate < check->gate_count; gate++)
            put_verdict(file, cb_run_gate_verdict(run, gate));
        put_change(file, cb_finding_of(run, "cull_pct"), 2);
        put_change(file, cb_finding_of(run, "ms_p50"), 4);
        put_change(file, cb_finding_of(run, "ms_p95"), 4);
        put_change(file, cb_finding_of(run, "ms_mean"), 4);
        fputc('\n', file);
    }
    put_gravest_details(file, check);
}

void cb_export_markdown(FILE *file, const cb_results *results, const cb_check *check)
{
    if (check)
        put_check(file, check);
    else
        put_results(file, results);
}
