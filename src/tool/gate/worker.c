#include "tool/gate/worker.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "tool/text/text.h"

enum { PATIENCE_S = 300, HASH_DIGITS = 16 };

static const char *next_word(char **rest)
{
    const char *word = strsep(rest, " ");
    return word ? word : "";
}

static bool next_count(char **rest, int64_t *count)
{
    return cb_parse_integer(next_word(rest), count) && *count >= 0;
}

static bool next_hash(char **rest, uint64_t *hash)
{
    const char *word = next_word(rest);
    *hash = strtoull(word, NULL, 16);
    return strspn(word, "0123456789abcdef") == HASH_DIGITS && word[HASH_DIGITS] == '\0';
}

/* Both readers leave unknown words at the end alone, so that a later release can add some. */
bool cb_worker_parse_greeting(char *line, cb_worker_inputs *inputs)
{
    static const char start[] = CB_SERVE_GREETING " ";
    if (strncmp(line, start, strlen(start)) != 0)
        return false;
    char *rest = line + strlen(start);
    int64_t frame_count;
    if (!next_count(&rest, &frame_count))
        return false;
    inputs->frame_count = (size_t)frame_count;
    return next_hash(&rest, &inputs->world_hash) && next_hash(&rest, &inputs->path_hash);
}

bool cb_worker_parse_times(char *line, size_t count, double *ms)
{
    if (strcmp(next_word(&line), "ns") != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        int64_t elapsed_ns;
        if (!next_count(&line, &elapsed_ns))
            return false;
        ms[i] = (double)elapsed_ns / 1e6;
    }
    return true;
}

/* For a worker that has failed. It is stopped, since only that tells whether it crashed. */
static bool fail(cb_worker *worker, const char *what, cb_error *error)
{
    const cb_process_end end = cb_process_stop(worker->process);
    worker->process = NULL;
    const char *advice = worker->build->is_own ? "" : "; is it a build of cullbench?";
    return cb_fail(error, CB_ERR_IO, "%s: %s%s%s", worker->build->name,
                   end.crash[0] ? "crashed: " : what, end.crash, advice);
}

#define ENDED "ended without answering"
#define GARBLED "gave an answer that is not from `cullbench check --serve`"

bool cb_worker_start(cb_worker *worker, const cb_build *build, const cb_worker_task *task,
                     cb_error *error)
{
    char number[32];
    snprintf(number, sizeof number, "%zu", task->run);
    const char *arguments[CB_MAX_LAUNCHER_WORDS + 10] = {0};
    size_t count = 0;
    for (; build->launcher && build->launcher[count]; count++)
        arguments[count] = build->launcher[count];
    arguments[count++] = build->program;
    arguments[count++] = "check";
    arguments[count++] = "--serve";
    arguments[count++] = number;
    if (build->culler) {
        arguments[count++] = "--serve-culler";
        arguments[count++] = build->culler;
    }
    arguments[count++] = "--";
    arguments[count++] = task->baseline;
    arguments[count] = task->scene;
    worker->build = build;
    worker->column_count = 0;
    worker->process = cb_process_start(arguments);
    return worker->process || fail(worker, strerror(errno), error);
}

void cb_worker_stop(cb_worker *worker)
{
    cb_process_stop(worker->process);
    worker->process = NULL;
}

/* A worker speaks only when spoken to, so nothing may follow the line. */
static bool read_line(cb_worker *worker, cb_error *error)
{
    char *line = worker->line;
    size_t size = 0;
    while (!memchr(line, '\n', size)) {
        if (size == sizeof worker->line)
            return fail(worker, GARBLED, error);
        const cb_process_read_result result = cb_process_read(
            worker->process, line + size, sizeof worker->line - size, &size, PATIENCE_S * 1000);
        if (result == CB_PROCESS_TIMED_OUT)
            return cb_fail(error, CB_ERR_IO, "%s: gave no answer in %d s", worker->build->name,
                           PATIENCE_S);
        if (result == CB_PROCESS_CLOSED)
            return fail(worker, ENDED, error);
    }
    if (memchr(line, '\n', size - 1))
        return fail(worker, GARBLED, error);
    line[size - 1] = '\0';
    if (size > 1 && line[size - 2] == '\r')
        line[size - 2] = '\0';
    static const char refusal[] = "error ";
    if (strncmp(line, refusal, strlen(refusal)) == 0)
        return cb_fail(error, CB_ERR_UNSUPPORTED, "%s: %s", worker->build->name,
                       line + strlen(refusal));
    return true;
}

static bool ask(cb_worker *worker, const char *request, cb_error *error)
{
    if (!cb_process_write(worker->process, request, strlen(request)))
        return fail(worker, ENDED, error);
    return read_line(worker, error);
}

static bool ask_for_columns(cb_worker *worker, cb_error *error)
{
    if (!ask(worker, "columns\n", error))
        return false;
    char *rest = worker->line;
    if (strcmp(next_word(&rest), "columns") != 0)
        return fail(worker, GARBLED, error);
    while (rest && worker->column_count < CB_SERVE_MAX_COLUMNS)
        snprintf(worker->columns[worker->column_count++], sizeof worker->columns[0], "%s",
                 next_word(&rest));
    return true;
}

bool cb_worker_await(cb_worker *worker, cb_worker_inputs *inputs, cb_error *error)
{
    if (!read_line(worker, error))
        return false;
    if (!cb_worker_parse_greeting(worker->line, inputs))
        return fail(worker, GARBLED, error);
    return ask_for_columns(worker, error);
}

bool cb_worker_begin_pass(cb_worker *worker, cb_error *error)
{
    char *rest = worker->line;
    return ask(worker, "pass\n", error) &&
           (strcmp(next_word(&rest), "ok") == 0 || fail(worker, GARBLED, error));
}

bool cb_worker_time_frames(cb_worker *worker, size_t count, double *ms, cb_error *error)
{
    char request[40];
    snprintf(request, sizeof request, "frames %zu\n", count);
    return ask(worker, request, error) &&
           (cb_worker_parse_times(worker->line, count * (1 + worker->column_count), ms) ||
            fail(worker, GARBLED, error));
}

bool cb_worker_ask_report(cb_worker *worker, cb_worker_report *report, cb_error *error)
{
    *report = (cb_worker_report){.prepare_ms = NAN};
    if (!ask(worker, "report\n", error))
        return error->status == CB_ERR_UNSUPPORTED;
    char *rest = worker->line;
    int64_t prepare_ns;
    if (strcmp(next_word(&rest), "report") == 0 && next_count(&rest, &prepare_ns))
        *report = (cb_worker_report){(double)prepare_ns / 1e6, rest};
    return true;
}
