/* What --against names: another build of cullbench, or a folder with other builds of plug-ins. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/gate/worker.h"
#include "tool/plan/bundled.h"
#include "tool/plan/run_names.h"
#include "tool/plan/spec_text.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"

/* Moves on to the next link that is loaded from outside: a plug-in or a program. */
static bool next_plugin(const char *spec, cb_link_text *link)
{
    while (cb_next_link(spec, link))
        if (link->loader)
            return true;
    return false;
}

static const char *file_of(const cb_link_text *link, cb_pool *pool)
{
    const char *file = cb_link_value(link, link->loader->key, pool);
    return file ? file : "";
}

bool cb_run_has_plugin(const cb_run *run)
{
    return next_plugin(run->settings.culler, &(cb_link_text){0});
}

/* The run's spec, with its files where they would be if the baseline lay in the other folder. */
static const char *spec_in_folder(const cb_gate_setup *setup, const cb_run *run, cb_pool *pool)
{
    const char *own_folder = cb_folder_of(setup->baseline_file, pool);
    const cb_settings relative =
        cb_settings_copy(&run->settings, CB_FILES_TO_FOLDER, own_folder, pool);
    return cb_settings_copy(&relative, CB_FILES_FROM_FOLDER, setup->against, pool).culler;
}

/* The other checkout's twin of each entry of a search path, with a colon after each. An entry is a
 * folder, an archive, or a folder's archives as a star. */
static const char *twins_of(const cb_gate_setup *setup, const char *path, cb_pool *pool)
{
    const char *own_folder = cb_folder_of(setup->baseline_file, pool);
    const char *other_folder = cb_pool_adopt(pool, cb_path_absolute(setup->against));
    const char *twins = "";
    for (char *rest = other_folder ? cb_pool_copy(pool, path) : NULL; rest;) {
        const char *entry = strsep(&rest, ":");
        const bool has_star = strcmp(cb_path_name(entry), "*") == 0;
        const char *own = has_star ? cb_folder_of(entry, pool) : *entry ? entry : ".";
        const char *relative = cb_pool_adopt(pool, cb_path_relative(own, own_folder));
        const char *twin =
            relative ? cb_pool_adopt(pool, cb_path_join(other_folder, relative)) : NULL;
        if (twin && cb_path_exists(twin) && !cb_file_same(twin, own))
            twins = cb_pool_format(pool, "%s%s%s:", twins, twin, has_star ? "/*" : "");
    }
    return twins;
}

/* Where both sides would be sent to this checkout for their libraries or classes, a command that
 * sends the other side to its own first. Otherwise NULL. */
static const char *const *launcher_for_folder(const cb_gate_setup *setup, cb_pool *pool)
{
    static const char *const variables[] = {CB_LIBRARY_PATH, "CLASSPATH", "MONO_PATH"};
    const char **words =
        (const char **)cb_pool_array(pool, CB_COUNT_OF(variables) + 2, sizeof *words);
    size_t count = 0;
    for (size_t i = 0; i < CB_COUNT_OF(variables); i++) {
        const char *path = getenv(variables[i]), *twins = twins_of(setup, path, pool);
        if (*twins)
            words[++count] = cb_pool_format(pool, "%s=%s%s", variables[i], twins, path);
    }
    if (count == 0)
        return NULL;
    words[0] = "env";
    return words;
}

/* Whether --common names the file, or the folder that holds it. */
static bool is_common(const cb_gate_setup *setup, const char *file)
{
    char *folder = cb_path_folder(file);
    bool named = false;
    for (size_t i = 0; i < setup->common_count; i++)
        named |= cb_file_same(setup->common[i], file) || cb_file_same(setup->common[i], folder);
    free(folder);
    return named;
}

static bool has_file(const char *list, const char *file)
{
    char *copy = cb_new_copy(list ? list : "");
    bool found = false;
    for (char *rest = copy; rest && !found;)
        found = cb_file_same(strsep(&rest, "\t"), file);
    free(copy);
    return found;
}

bool cb_sides_differ(const cb_gate_setup *setup, const cb_build *other, cb_worker_report reports[2],
                     cb_error *error)
{
    const char *program = strsep(&reports[0].files, "\t");
    if (!other->is_own && cb_file_same(program ? program : other->program, cb_program_file()))
        return cb_fail(error, CB_ERR_UNSUPPORTED,
                       "%s is this very program, so both sides ran the same code; give --against "
                       "another build",
                       other->name);
    while (reports[0].files) {
        const char *library = strsep(&reports[0].files, "\t");
        if (has_file(reports[1].files, library) && !is_common(setup, library))
            return cb_fail(error, CB_ERR_UNSUPPORTED,
                           "both sides loaded the one file %s, so a change in it cannot show; have "
                           "each plug-in find its own copy, or, if it is not yours to test, name "
                           "it with --common",
                           library);
    }
    return true;
}

/* False, with a finding, unless the other side has a file of its own for every plug-in. */
static bool plugins_differ(const cb_pair *pair, const char *other_spec, bool is_folder,
                           cb_pool *pool)
{
    const char *own_spec = pair->before->settings.culler;
    cb_link_text own = {0}, other = {0};
    while (next_plugin(own_spec, &own) && next_plugin(other_spec, &other)) {
        const char *own_file = file_of(&own, pool);
        const char *other_file = file_of(&other, pool);
        const char *problem = NULL;
        if (!cb_path_exists(other_file))
            problem = cb_pool_format(pool, "the other folder has no %s", other_file);
        else if (cb_file_same(own_file, other_file))
            problem = cb_pool_format(pool, "both sides would load the one file %s", own_file);
        if (!problem)
            continue;
        cb_finding_add(
            pair->check, CB_GATE_TIME, "against", CB_VERDICT_INCOMPARABLE, "%s; %s", problem,
            is_folder ? "build the plug-in in both checkouts, at the same place relative "
                        "to the baseline's folder, for which --against FOLDER stands"
                      : "to time a plug-in, build it in the other checkout too, and "
                        "use --against FOLDER, where FOLDER stands for the baseline's "
                        "folder there");
        return false;
    }
    return true;
}

/* A built-in culler may well share a baseline with plug-ins, as something to compare them with. */
static void report_no_plugin(const cb_gate_setup *setup, const cb_pair *pair)
{
    bool any = false;
    for (size_t i = 0; !any && i < setup->baseline->count; i++)
        any = cb_run_has_plugin(&setup->baseline->runs[i]);
    cb_finding_add(pair->check, CB_GATE_TIME, "against",
                   any ? CB_VERDICT_SKIPPED : CB_VERDICT_INCOMPARABLE,
                   "this run has no plug-in, so both sides would run the same code; to time a "
                   "built-in culler, give --against another build of cullbench");
}

bool cb_check_other_build(const cb_gate_setup *setup, size_t index, const cb_pair *pair,
                          cb_error *error)
{
    cb_pool *pool = &pair->check->pool;
    const cb_settings *settings = &pair->before->settings;
    const char *program = cb_program_file();
    const bool is_folder = cb_path_is_folder(setup->against);
    cb_build builds[2] = {
        {.name = setup->against, .program = setup->against},
        {.name = cb_pool_format(pool, "culler %s", settings->culler),
         .program = program,
         .is_own = true},
    };
    if (is_folder) {
        if (!cb_run_has_plugin(pair->before)) {
            report_no_plugin(setup, pair);
            return true;
        }
        const char *spec = spec_in_folder(setup, pair->before, pool);
        builds[0] = (cb_build){cb_pool_format(pool, "culler %s", spec), program, spec, true,
                               launcher_for_folder(setup, pool)};
    }
    if (!plugins_differ(pair, is_folder ? builds[0].culler : settings->culler, is_folder, pool))
        return true;

    cb_worker_task task = {.baseline = setup->baseline_file, .run = index};
    const char *scene = settings->source.scene;
    if (scene && !(task.scene = cb_scenario_find(scene, pool, error)))
        return false;
    return cb_check_times_against(setup, pair, builds, &task, error);
}
