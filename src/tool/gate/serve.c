/* The worker's end of the protocol: see worker.h. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "tool/gate/worker.h"
#include "tool/results/measurement.h"
#include "tool/system/program.h"
#include "tool/text/text.h"

typedef struct server {
    cb_measurement *measurement;
    size_t frames_left;                   /* in this pass */
    size_t columns[CB_SERVE_MAX_COLUMNS]; /* indexes of those that follow ms in each answer */
    size_t column_count;
    cb_listing own_libraries; /* those that were there before the culler */
    FILE *answers;
} server;

/* A culler reports its own stages' times, so they may be anything. The cap keeps a line short. */
static long long nanoseconds(double ms)
{
    return llround(fmin(ms * 1e6, 1e12));
}

static bool time_frames(server *s, const char *number, cb_error *error)
{
    int64_t count;
    if (!cb_parse_integer(number, &count) || count < 1 || count > CB_SERVE_MAX_FRAMES ||
        (size_t)count > s->frames_left)
        return cb_fail(error, CB_ERR_USAGE,
                       "cannot play %s frames: a request takes 1 to %d, and the pass has %zu left",
                       number, CB_SERVE_MAX_FRAMES, s->frames_left);
    double ms[CB_SERVE_MAX_FRAMES];
    if (!cb_measurement_advance(s->measurement, (size_t)count, ms, error))
        return false;
    const size_t first = cb_measurement_frame_count(s->measurement) - s->frames_left;
    s->frames_left -= (size_t)count;
    fputs("ns", s->answers);
    for (int64_t i = 0; i < count; i++)
        fprintf(s->answers, " %lld", nanoseconds(ms[i]));
    for (size_t column = 0; column < s->column_count; column++)
        for (size_t at = first; at < first + (size_t)count; at++)
            fprintf(s->answers, " %lld",
                    nanoseconds(cb_measurement_column_ms(s->measurement, at, s->columns[column])));
    fputc('\n', s->answers);
    return true;
}

/* Stages come last, so that no gated column is among those that do not fit. */
static void list_columns(server *s)
{
    const cb_run *run = cb_measurement_run(s->measurement);
    const cb_column_kind kinds[] = {CB_COLUMN_TIME, CB_COLUMN_STAGE};
    s->column_count = 0;
    fputs("columns", s->answers);
    for (size_t k = 0; k < CB_COUNT_OF(kinds); k++) {
        for (size_t i = 0; i < run->column_count && s->column_count < CB_SERVE_MAX_COLUMNS; i++) {
            if (run->columns[i].kind != kinds[k])
                continue;
            s->columns[s->column_count++] = i;
            fprintf(s->answers, " %s", run->columns[i].name);
        }
    }
    fputc('\n', s->answers);
}

static void report(server *s)
{
    cb_listing libraries;
    cb_program_list_libraries(&libraries);
    fprintf(s->answers, "report %lld %s",
            nanoseconds(cb_measurement_run(s->measurement)->prepare_ms), cb_program_file());
    for (size_t i = 0; i < libraries.count; i++) {
        bool is_own = false;
        for (size_t j = 0; j < s->own_libraries.count; j++)
            is_own |= strcmp(libraries.names[i], s->own_libraries.names[j]) == 0;
        if (!is_own)
            fprintf(s->answers, "\t%s", libraries.names[i]);
    }
    fputc('\n', s->answers);
    cb_listing_free(&libraries);
}

static bool answer(server *s, const char *request, cb_error *error)
{
    static const char frames[] = "frames ";
    if (strncmp(request, frames, strlen(frames)) == 0)
        return time_frames(s, request + strlen(frames), error);
    if (strcmp(request, "columns") == 0) {
        list_columns(s);
        return true;
    }
    if (strcmp(request, "report") == 0) {
        report(s);
        return true;
    }
    if (strcmp(request, "pass") != 0)
        return cb_fail(error, CB_ERR_USAGE, "unknown request \"%s\"", request);
    cb_measurement_drop_pass(s->measurement);
    s->frames_left = cb_measurement_frame_count(s->measurement);
    fputs("ok columns\n", s->answers);
    return true;
}

static bool serve_run(const cb_run *run, const char *scene_file, const char *culler, FILE *requests,
                      FILE *answers, cb_error *error)
{
    cb_settings settings = cb_settings_to_repeat(run);
    settings.truth = false;
    if (scene_file)
        settings.source.scene = scene_file;
    if (culler)
        settings.culler = culler;
    cb_scenario scene;
    server s = {.answers = answers};
    cb_program_list_libraries(&s.own_libraries);
    uint64_t world_hash = 0;
    if (cb_scenario_load_for(&scene, (const cb_settings *[]){&settings}, 1, error)) {
        cb_scenario_world_hash(&scene, &settings, &world_hash);
        s.measurement = cb_measurement_open(&scene, &settings, error);
    }
    bool ok = s.measurement && cb_measurement_settle_program(s.measurement, error);
    if (ok)
        fprintf(answers, CB_SERVE_GREETING " %zu %016" PRIx64 " %016" PRIx64 "\n",
                cb_measurement_frame_count(s.measurement), world_hash, scene.path_hash);
    char line[256];
    while (ok && fflush(answers) == 0 && fgets(line, sizeof line, requests))
        ok = answer(&s, cb_text_trim(line), error);
    if (s.measurement)
        cb_measurement_close(s.measurement);
    cb_scenario_free(&scene);
    cb_listing_free(&s.own_libraries);
    return ok;
}

bool cb_serve(const cb_worker_task *task, const char *culler, FILE *requests, FILE *answers)
{
    cb_error error;
    cb_results results = {0};
    bool ok = cb_results_read(&results, task->baseline, &error);
    if (ok && task->run >= results.count)
        ok = cb_fail(&error, CB_ERR_USAGE, "%s has no run %zu", task->baseline, task->run);
    ok = ok && serve_run(&results.runs[task->run], task->scene, culler, requests, answers, &error);
    if (!ok)
        fprintf(answers, "error %.*s\n", (int)strcspn(error.message, "\n"), error.message);
    cb_results_free(&results);
    return fflush(answers) == 0 && ok;
}
