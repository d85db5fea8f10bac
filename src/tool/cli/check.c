/* cullbench check: the gate. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tool/cli/args.h"
#include "tool/cli/commands.h"
#include "tool/cli/sinks.h"
#include "tool/gate/counting.h"
#include "tool/gate/worker.h"
#include "tool/report/export/findings.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"
#include "tool/text/text.h"

typedef struct options {
    cb_gate_setup setup;
    cb_sinks sinks;
    const char *tolerances, *new_file, *serve_culler;
    cb_arg_list common;
    bool strict, has_gates, count;
    int32_t serve;
} options;

static bool parse_gates(const char *text, void *field, cb_error *error)
{
    options *o = field;
    bool *gates = o->setup.rules.gates;
    o->has_gates = true;
    const char *names[CB_GATES];
    for (cb_gate gate = 0; gate < CB_GATES; gate++) {
        names[gate] = cb_gate_name(gate);
        gates[gate] = false;
    }
    char *copy = cb_new_copy(text);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        size_t gate;
        ok = cb_choose("gate", cb_text_trim(strsep(&rest, ",")), names, CB_GATES, CB_ERR_USAGE,
                       &gate, error);
        if (ok)
            gates[gate] = true;
    }
    free(copy);
    return ok;
}

#define AT(member) .offset = offsetof(options, member)

static const cb_arg gate_args[] = {
    {"gates", "LIST",
     "Which of correctness, culling, time and instructions to compare (default all, but "
     "instructions only if the baseline has counts)",
     CB_ARG_CUSTOM, .offset = 0, .parse = parse_gates},
    {"tolerances", "FILE", "How far each scene's metrics may move, as JSON", CB_ARG_TEXT,
     AT(tolerances)},
    {"exact", NULL, "Require the same visible set in every frame", CB_ARG_FLAG,
     AT(setup.rules.exact)},
    {"strict", NULL, "Exit with 4 when it is too noisy to tell", CB_ARG_FLAG, AT(strict)},
    {"update", NULL, "Report the differences, then rewrite the baseline with the new runs",
     CB_ARG_FLAG, AT(setup.updating)},
    {0},
};

static const cb_arg time_args[] = {
    {"against", "OTHER",
     "Time against another build of cullbench, or against the plug-ins of a folder that stands for "
     "the baseline's in another checkout",
     CB_ARG_TEXT, AT(setup.against)},
    {"common", "PATH",
     "With --against, a library, or a folder of them, that both sides may load because it is not "
     "under test",
     CB_ARG_LIST, AT(common)},
    {"min-change", "PERCENT",
     "The smallest change that matters (default 4 with --against, otherwise 25)", CB_ARG_REAL,
     AT(setup.rules.min_change_pct), .min = 0, .max = 10000},
    {"time-limit", "SECONDS", "When to stop adding passes to a run that is not clear (default 20)",
     CB_ARG_REAL, AT(setup.rules.time_limit_s), .min = 0, .max = 86400},
    {"max-ms", "MS", "Fail if a run's 95th percentile is over this budget", CB_ARG_REAL,
     AT(setup.rules.max_ms), .min = 0, .max = 1e9},
    {"serve", "RUN", "Be the worker of another build's --against", CB_ARG_INTEGER, AT(serve),
     .min = 0, .max = INT32_MAX},
    {"serve-culler", "SPEC", "With --serve, run this culler in place of the baseline's",
     CB_ARG_TEXT, AT(serve_culler)},
    {"count", NULL, NULL, CB_ARG_FLAG, AT(count)}, /* for the copy that runs under Valgrind */
    {0},
};

static void more_help(FILE *out)
{
    fputs("\nExit codes: 0 no regression, 1 bad input or a run that cannot be compared, 2 bad "
          "usage,\n3 regression, 4 too noisy to tell (only with --strict).\n",
          out);
}

static const char *find_conflict(const options *o)
{
    const cb_rules *rules = &o->setup.rules;
    if (o->setup.against && o->new_file)
        return "--against times two builds now, so it takes the baseline alone";
    if (o->setup.against && !rules->gates[CB_GATE_TIME])
        return "--against is for the time gate, which --gates leaves out";
    if (o->serve_culler && o->serve < 0)
        return "--serve-culler is for --serve";
    if (o->setup.against && !o->setup.against[0])
        return "--against needs a program or a folder";
    if (rules->exact && !rules->gates[CB_GATE_CULLING])
        return "--exact is for the culling gate, which --gates leaves out";
    return NULL;
}

static void parse_options(int argc, char **argv, options *o)
{
    const cb_arg_group groups[] = {
        {"Gates", gate_args, o}, {"Time", time_args, o}, cb_sinks_group(&o->sinks), {0}};
    const cb_usage usage = {
        .command = "check",
        .synopsis = "BASELINE.json [NEW.json] [options]",
        .summary = "Repeats the runs that `run` or `compare` saved, or takes them from a second "
                   "file, and reports new false culls, less culling or more work, and slower "
                   "frames.",
        .examples = "cullbench check baseline.json --gates correctness,culling\n"
                    "cullbench check baseline.json --gates instructions\n"
                    "cullbench check baseline.json --against main/cullbench --markdown summary.md\n"
                    "cullbench check baseline.json --against ../main-checkout\n"
                    "cullbench check baseline.json --update",
        .groups = groups,
        .min_operands = 1,
        .max_operands = 2,
        .more_help = more_help,
    };
    const cb_words operands = cb_args_parse(&usage, argc, argv);
    o->setup.baseline_file = operands.items[0];
    o->setup.common = o->common.items;
    o->setup.common_count = o->common.count;
    o->new_file = operands.count > 1 ? operands.items[1] : NULL;
}

/* ---- The verdict ---- */

/* The first of the gravest findings, of all or only of those that --update cannot accept. NULL if
 * there is none. Sets *run to its run. */
static const cb_finding *find_gravest(const cb_check *check, bool obstacles,
                                      const cb_run_check **run)
{
    const cb_finding *gravest = NULL;
    for (size_t i = 0; i < check->count; i++) {
        for (size_t j = 0; j < check->runs[i].count; j++) {
            const cb_finding *finding = &check->runs[i].findings[j];
            if ((finding->forbids_update || !obstacles) &&
                (!gravest || finding->verdict > gravest->verdict)) {
                gravest = finding;
                *run = &check->runs[i];
            }
        }
    }
    return gravest;
}

/* Exit code 1 always comes with an error, and so does an update that is refused. */
static int refuse(const cb_check *check, bool updating)
{
    const cb_run_check *run = check->runs;
    const cb_finding *cause = find_gravest(check, updating, &run);
    cb_error error;
    if (updating && strcmp(cause->metric, "run") == 0)
        cb_error_set(&error, CB_ERR_INPUT,
                     "%s: not updated, as it would lose a run; to drop one, write the baseline "
                     "anew with `run` or `compare`",
                     check->baseline_name);
    else
        cb_error_set(&error, CB_ERR_INPUT, "%s: %s%s / %s: %s", check->baseline_name,
                     updating ? "not updated: " : "", run->scene, run->config, cause->message);
    const int code = cb_report_error(&error);
    return cause->verdict == CB_VERDICT_WORSE ? CB_EXIT_REGRESSION : code;
}

static int exit_code(const cb_check *check)
{
    switch (cb_check_verdict(check)) {
    case CB_VERDICT_WORSE:
        return CB_EXIT_REGRESSION;
    case CB_VERDICT_INCOMPARABLE:
        return refuse(check, false);
    case CB_VERDICT_NOISY:
        return check->strict ? CB_EXIT_NOISY : CB_EXIT_OK;
    default:
        return CB_EXIT_OK;
    }
}

/* The baseline is written with the other outputs, so that all appear or none. */
static bool write_baseline(const options *o, const cb_results *fresh, cb_error *error)
{
    const char *name = o->setup.baseline_file;
    cb_file_unprotect(name);
    FILE *file;
    if (cb_output_open(name, &file, error))
        cb_results_write_json(fresh, file, name, NULL, NULL);
    return file != NULL;
}

static int report_verdicts(options *o, const cb_results *fresh, const cb_check *check)
{
    /* Unlike a run's summary, this is wanted in a CI log even when a sink has standard output. */
    FILE *log = cb_outputs_have_stdout() ? stderr : stdout;
    cb_progress_clear();
    cb_check_print(log, check, cb_colour_wanted(log));

    const bool obstacle =
        o->setup.updating && find_gravest(check, true, &(const cb_run_check *){0});
    o->sinks.check = check;
    cb_error error;
    if (!cb_stdout_flush(&error) ||
        (o->setup.updating && !obstacle && !write_baseline(o, fresh, &error)) ||
        !cb_sinks_commit(&o->sinks, fresh, &error))
        return cb_report_error(&error);
    if (!o->setup.updating)
        return exit_code(check);
    if (obstacle)
        return refuse(check, true);
    fprintf(log, "Updated %s\n", o->setup.baseline_file);
    return CB_EXIT_OK;
}

static int check_and_report(options *o, cb_results *fresh)
{
    cb_error error;
    cb_check check = {.strict = o->strict};
    const bool ok = cb_sinks_open(&o->sinks, &error) &&
                    (o->new_file ? cb_gate_compare(&o->setup, fresh, &check, &error)
                                 : cb_gate_repeat(&o->setup, fresh, &check, &error));
    const int code = ok ? report_verdicts(o, fresh, &check) : cb_report_error(&error);
    cb_check_free(&check);
    return code;
}

/* ---- Inputs ---- */

static void warn_of_unused_tolerances(const options *o)
{
    cb_pool pool = {0};
    const cb_names unused =
        cb_unused_tolerances(o->setup.rules.tolerances, o->setup.baseline, &pool);
    for (size_t i = 0; i < unused.count; i++)
        cb_warn("%s: %s", o->tolerances, unused.items[i]);
    cb_pool_free(&pool);
}

static int read_and_check(options *o)
{
    cb_error error;
    cb_results baseline = {0};
    cb_results fresh = {0};
    cJSON *tolerances = o->tolerances ? cb_tolerances_load(o->tolerances, &error) : NULL;
    const bool ok = (tolerances || !o->tolerances) &&
                    cb_results_read(&baseline, o->setup.baseline_file, &error) &&
                    (!o->new_file || cb_results_read(&fresh, o->new_file, &error));
    o->setup.baseline = &baseline;
    /* An update must not lose the counts, whatever --gates says. */
    for (size_t i = 0; i < baseline.count && (!o->has_gates || o->setup.updating); i++)
        o->setup.rules.gates[CB_GATE_INSTRUCTIONS] |=
            baseline.runs[i].instructions.toolchain != NULL;
    o->setup.rules.tolerances = tolerances;
    if (ok && tolerances)
        warn_of_unused_tolerances(o);
    const int code = ok ? check_and_report(o, &fresh) : cb_report_error(&error);
    o->setup.baseline = NULL;
    cJSON_Delete(tolerances);
    cb_results_free(&fresh);
    cb_results_free(&baseline);
    return code;
}

/* Whatever a plug-in prints goes to standard error, so that it cannot pass for an answer. */
static int serve(const options *o)
{
    FILE *answers = cb_stdout_take();
    if (!answers)
        return cb_report_usage("--serve needs a standard output");
    cb_program_follow_parent();
    const cb_worker_task task = {o->setup.baseline_file, (size_t)o->serve, o->new_file};
    const bool ok = cb_serve(&task, o->serve_culler, stdin, answers);
    fclose(answers);
    return ok ? CB_EXIT_OK : CB_EXIT_INPUT;
}

static int count(const options *o)
{
    cb_error error;
    FILE *unused = cb_stdout_take();
    if (unused)
        fclose(unused);
    cb_program_follow_parent();
    const bool ok = cb_replay_for_counting(o->setup.baseline_file, &error);
    return ok ? CB_EXIT_OK : cb_report_error(&error);
}

int cb_command_check(int argc, char **argv)
{
    options o = {
        .setup.rules = {.gates = {true, true, true},
                        .min_change_pct = NAN,
                        .max_ms = NAN,
                        .time_limit_s = 20},
        .serve = -1,
    };
    parse_options(argc, argv, &o);
    if (find_conflict(&o))
        return cb_report_usage("%s", find_conflict(&o));
    if (o.serve >= 0)
        return serve(&o);
    if (o.count)
        return count(&o);
    /* What a baseline holds is trusted from then on, so --gates cannot let false culls into it. */
    o.setup.rules.gates[CB_GATE_CORRECTNESS] |= o.setup.updating;
    o.setup.keeps_times = o.setup.updating;
    for (size_t i = 0; i < CB_SINKS; i++)
        o.setup.keeps_times |= o.sinks.names[i] != NULL;
    if (o.setup.against)
        cb_file_protect(o.setup.against);
    return read_and_check(&o);
}
