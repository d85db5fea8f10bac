/* Scenes, culler specs, recorded lists and results files. Every input goes to all four, so the
 * files in tests/data/cases and tests/data/replay serve as seeds as they are. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz/only.h"
#include "tool/plan/cullers.h"
#include "tool/plan/plan.h"
#include "tool/plan/run_names.h"
#include "tool/replay/recording.h"
#include "tool/report/export/export.h"
#include "tool/report/print.h"
#include "tool/results/measurement.h"
#include "tool/results/results.h"
#include "tool/score/adapters.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static FILE *nowhere;
static char sandbox[] = "/tmp/cullbench-fuzz-XXXXXX";

static void remove_sandbox(void)
{
    char inner[sizeof sandbox + 8];
    snprintf(inner, sizeof inner, "%s/inner", sandbox);
    rmdir(inner);
    rmdir(sandbox);
}

/* Scenes and specs name files. They are tried in an empty folder within another, and only if they
 * cannot spell a slash, so that no file of this machine is ever opened. */
static void enter_sandbox(void)
{
    if (!nowhere) {
        nowhere = fopen("/dev/null", "w");
        if (!nowhere || !mkdtemp(sandbox) || chdir(sandbox) != 0 || mkdir("inner", 0700) != 0)
            abort();
        atexit(remove_sandbox);
    }
    if (chdir(sandbox) != 0 || chdir("inner") != 0)
        abort();
}

static void report(const cb_results *results)
{
    cb_error error;
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        abort();
    cb_results_write_json(results, stream, "-", NULL, NULL);
    if (fclose(stream) != 0)
        abort();
    cb_pool pool = {0};
    cb_export_csv(nowhere, results, &pool);
    cb_overview_print(results, true, nowhere, &pool);
    cb_pool_free(&pool);
    cb_results again;
    if (!cb_results_parse(&again, "again.json", text, size, &error) ||
        again.count != results->count) {
        fprintf(stderr, "what was written cannot be read: %s\n", error.message);
        abort();
    }
    cb_results_free(&again);
    free(text);
}

static bool is_quick(const cb_scenario *scene)
{
    bool quick = scene->world->chunks.count <= 64 && scene->path.frame_count <= 4;
    for (size_t i = 0; i < scene->path.edit_count; i++)
        for (int axis = 0; axis < 3; axis++)
            quick &= scene->path.edits[i].box.max[axis] - scene->path.edits[i].box.min[axis] <= 48;
    return quick;
}

static void replay(const cb_scenario *scene, const cb_settings *settings)
{
    cb_error error;
    cb_run run;
    cb_results results = {0};
    cb_measurement *measurement = cb_measurement_open(scene, settings, &error);
    if (measurement && cb_measurement_score(measurement, &(cb_scoring){0}, &error) &&
        cb_measurement_advance(measurement, cb_measurement_frame_count(measurement), NULL,
                               &error)) {
        cb_measurement_end_pass(measurement, 1);
        cb_measurement_finish(measurement, &run);
        cb_results_add(&results, &run);
        report(&results);
    }
    cb_results_free(&results);
    cb_measurement_close(measurement);
}

static void try_scene(const uint8_t *data, size_t size)
{
    cb_error error;
    cb_scenario scene;
    cb_settings settings = CB_DEFAULT_SETTINGS;
    settings.source.scene = "scene.json";
    settings.culler = "frustum";
    settings.stream = size % 2;
    settings.streaming.workers = 0;
    if (cb_scenario_parse(&scene, &settings.source, data, size, &error) && is_quick(&scene))
        replay(&scene, &settings);
    cb_scenario_free(&scene);
}

/* A spec, and after any newline a sweep. */
static void try_spec(char *text)
{
    static const char small[] =
        "{\"world\": {\"blocks\": {\"s\": \"opaque\"}, \"boxes\": [{\"block\": \"s\", \"min\": "
        "[0, 0, 9], \"max\": [9, 9, 20]}]}, \"distance\": 1, \"screen\": [8, 8], \"path\": "
        "{\"frames\": [{\"x\": 4, \"y\": 4, \"z\": 0, \"yaw\": 0, \"pitch\": 0}]}}";
    const char *spec = strsep(&text, "\n");
    const char *sweep = text;
    cb_request request = {CB_DEFAULT_SETTINGS, .cullers = &spec, .culler_count = 1,
                          .sweeps = &sweep, .sweep_count = sweep != NULL};
    request.settings.source.scene = "scene.json";
    cb_error error;
    cb_plan plan = {0};
    cb_scenario scene;
    if (!cb_scenario_parse(&scene, &request.settings.source, small, strlen(small), &error))
        abort();
    if (cb_plan_make(&plan, &request, &error))
        replay(&scene, &plan.jobs[0].settings);
    cb_plan_free(&plan);
    cb_scenario_free(&scene);
}

static void try_recording(const uint8_t *data, size_t size)
{
    cb_error error;
    cb_recording recording;
    cb_recording_parse(&recording, data, size, 8, &error);
    cb_recording_free(&recording);
}

static void try_results(const uint8_t *data, size_t size)
{
    cb_error error;
    cb_results results;
    if (cb_results_parse(&results, "folder/results.json", data, size, &error))
        report(&results);
    cb_results_free(&results);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"visible", "results", "scene", "spec", NULL};
    cb_cullers_register(cb_adapters);
    char *home = getcwd(NULL, 0);
    enter_sandbox();
    const bool names_no_folder = size > 0 && !memchr(data, '/', size) && !memchr(data, '\\', size);
    if (is_fuzzed(names, 0))
        try_recording(data, size);
    if (is_fuzzed(names, 1))
        try_results(data, size);
    if (is_fuzzed(names, 2) && names_no_folder)
        try_scene(data, size);
    if (is_fuzzed(names, 3) && names_no_folder && size < 200) {
        char *text = strndup((const char *)data, size);
        if (text)
            try_spec(text);
        free(text);
    }
    if (!home || chdir(home) != 0)
        abort();
    free(home);
    return 0;
}
