/* JUnit XML: a suite for each run. After `check`, each gate is a test case. */
#include <inttypes.h>
#include <math.h>

#include "tool/report/export/escape.h"
#include "tool/report/export/export.h"
#include "tool/report/export/findings.h"

typedef enum outcome { PASSED, SKIPPED, FAILED, BROKEN, OUTCOMES } outcome;

static const char *const elements[OUTCOMES] = {"system-out", "skipped", "failure", "error"};

static void put_run_name(FILE *file, const char *key, const char *scene, const char *config)
{
    fprintf(file, " %s=\"", key);
    cb_put_xml(file, scene);
    fputc('/', file);
    cb_put_xml(file, config);
    fputc('"', file);
}

/* The schemas that readers check against allow three decimals. What took any time gets some. */
static void end_tag(FILE *file, double seconds)
{
    fprintf(file, " time=\"%.3f\">\n", seconds > 0 ? fmax(seconds, 0.001) : 0);
}

static void begin_suite(FILE *file, const char *scene, const char *config, const outcome *outcomes,
                        const double *seconds, size_t count)
{
    size_t totals[OUTCOMES] = {0};
    double total_s = 0;
    for (size_t i = 0; i < count; i++) {
        totals[outcomes[i]]++;
        total_s += seconds[i];
    }
    fputs("  <testsuite", file);
    put_run_name(file, "name", scene, config);
    fprintf(file, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\"", count,
            totals[FAILED], totals[BROKEN], totals[SKIPPED]);
    end_tag(file, total_s);
}

/* Opens the case and the one element in it. */
static void begin_case(FILE *file, const char *scene, const char *config, const char *name,
                       double seconds, outcome result, const char *message)
{
    fputs("    <testcase", file);
    put_run_name(file, "classname", scene, config);
    fprintf(file, " name=\"%s\"", name);
    end_tag(file, seconds);
    fprintf(file, "      <%s", elements[result]);
    if (result != PASSED) {
        fputs(" message=\"", file);
        cb_put_xml(file, message);
        fputc('"', file);
    }
    fputc('>', file);
}

static void end_case(FILE *file, outcome result)
{
    fprintf(file, "</%s>\n    </testcase>\n", elements[result]);
}

/* With no baseline, all that can be wrong is a false cull by a culler that promises none. */
static void put_run(FILE *file, const cb_run *run)
{
    const cb_summary summary = cb_run_summary(run);
    const outcome result = summary.total.false_culls > 0 && !run->lossy ? FAILED : PASSED;
    const double seconds = cb_run_seconds(run);
    begin_suite(file, run->scene, run->config, &result, &seconds, 1);
    begin_case(file, run->scene, run->config, "replay", seconds, result,
               "a conservative culler dropped chunks that can be seen");
    fprintf(file, "frames %zu, ms_p50 %.4f, ms_p95 %.4f", summary.frames, summary.ms_p50,
            summary.ms_p95);
    if (summary.total.candidates > 0)
        fprintf(file, ", cull_pct %.2f", summary.cull_pct);
    if (run->settings.truth)
        fprintf(file, ", false_culls %" PRIu64, summary.total.false_culls);
    end_case(file, result);
    fputs("  </testsuite>\n", file);
}

static outcome outcome_of(cb_verdict verdict, bool strict)
{
    switch (verdict) {
    case CB_VERDICT_SAME:
    case CB_VERDICT_BETTER:
        return PASSED;
    case CB_VERDICT_NOISY:
        return strict ? FAILED : SKIPPED;
    case CB_VERDICT_INCOMPARABLE:
        return BROKEN;
    case CB_VERDICT_WORSE:
        return FAILED;
    default:
        return SKIPPED;
    }
}

static bool bears_on(const cb_finding *finding, cb_gate gate)
{
    return (finding->gate == gate || finding->gate == CB_GATE_INPUTS) &&
           finding->mention != CB_MENTION_NEVER;
}

static const char *reason_for(const cb_run_check *run, cb_gate gate)
{
    const cb_verdict verdict = cb_run_gate_verdict(run, gate);
    for (size_t i = 0; i < run->count; i++) {
        if (bears_on(&run->findings[i], gate) && run->findings[i].verdict == verdict)
            return run->findings[i].message;
    }
    return cb_verdict_phrase(verdict);
}

static void put_checked_run(FILE *file, const cb_run_check *run, const cb_check *check)
{
    outcome outcomes[CB_GATES] = {0};
    for (cb_gate gate = 0; gate < check->gate_count; gate++)
        outcomes[gate] = outcome_of(cb_run_gate_verdict(run, gate), check->strict);
    begin_suite(file, run->scene, run->config, outcomes, run->seconds, check->gate_count);
    for (cb_gate gate = 0; gate < check->gate_count; gate++) {
        begin_case(file, run->scene, run->config, cb_gate_name(gate), run->seconds[gate],
                   outcomes[gate], reason_for(run, gate));
        for (size_t i = 0; i < run->count; i++) {
            if (bears_on(&run->findings[i], gate))
                cb_finding_print(file, &run->findings[i], "", cb_put_xml);
        }
        end_case(file, outcomes[gate]);
    }
    fputs("  </testsuite>\n", file);
}

void cb_export_junit(FILE *file, const cb_results *results, const cb_check *check)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cullbench\">\n", file);
    for (size_t i = 0; check && i < check->count; i++)
        put_checked_run(file, &check->runs[i], check);
    for (size_t i = 0; !check && i < results->count; i++)
        put_run(file, &results->runs[i]);
    fputs("</testsuites>\n", file);
}
