/* The gate on instructions. */
#include <math.h>
#include <string.h>

#include "tool/gate/rules.h"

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
    for (size_t i = 0; growths && i < after->function_count; i++)
        growths[i] = growth_of(&after->functions[i], before);
    const char *text = "";
    for (size_t named = 0; growths && after->function_count > 0 && named < NAMED_FUNCTIONS;
         named++) {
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

static void compare_profiles(const cb_pair *pair, const char *metric, const cb_profile *before,
                             const cb_profile *after, cb_tolerance usual)
{
    const cb_tolerance tolerance =
        cb_tolerance_for(pair->rules->tolerances, pair->before->scene, metric, NULL, usual);
    const double allowed = cb_tolerance_at(tolerance, before->total);
    const double growth = after->total - before->total;
    cb_verdict verdict = CB_VERDICT_SAME;
    if (fabs(growth) > allowed)
        verdict = growth > 0 ? CB_VERDICT_WORSE : CB_VERDICT_BETTER;
    cb_finding *finding = cb_finding_add(
        pair->check, CB_GATE_INSTRUCTIONS, metric, verdict,
        "%s: %.0f, now %.0f: %+.2f%% (tolerance %.2f%%)%s", metric, before->total, after->total,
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
