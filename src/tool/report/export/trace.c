/* Chrome's Trace Event Format. Results keep how long each stage took but not when it began, so
 * frames are laid end to end, and within each its stages in their order. */
#include <math.h>
#include <string.h>

#include "tool/report/export/export.h"
#include "tool/text/json.h"

/* Each run is a process with one thread. */
static void begin_event(cb_json_writer *json, const char *phase, const char *name, size_t process,
                        double start_ns)
{
    cb_json_begin_object(json, NULL, CB_JSON_ONE_LINE);
    cb_json_put_string(json, "name", name);
    cb_json_put_string(json, "ph", phase);
    cb_json_put_integer(json, "pid", (int64_t)process);
    cb_json_put_integer(json, "tid", (int64_t)process);
    cb_json_put_real(json, "ts", start_ns / 1e3);
}

static void begin_slice(cb_json_writer *json, const char *category, const char *name,
                        size_t process, double start_ns, double length_ns)
{
    begin_event(json, "X", name, process, start_ns);
    cb_json_put_real(json, "dur", length_ns / 1e3);
    cb_json_put_string(json, "cat", category);
    cb_json_begin_object(json, "args", CB_JSON_ONE_LINE);
}

/* Of an event and its open "args". */
static void end_event(cb_json_writer *json)
{
    cb_json_end_object(json);
    cb_json_end_object(json);
}

static void put_name(cb_json_writer *json, const char *of_what, size_t process, const char *name)
{
    begin_event(json, "M", of_what, process, 0);
    cb_json_begin_object(json, "args", CB_JSON_ONE_LINE);
    cb_json_put_string(json, "name", name);
    end_event(json);
}

static void put_frame(cb_json_writer *json, const cb_run *run, size_t index, size_t process,
                      double start_ns)
{
    const cb_frame_record *frame = &run->frames[index];
    begin_slice(json, "frame", "frame", process, start_ns, round(frame->ms * 1e6));
    cb_json_put_integer(json, "frame", (int64_t)frame->frame);
    cb_json_put_integer(json, "candidates", (int64_t)frame->candidates);
    cb_json_put_integer(json, "drawn", (int64_t)frame->drawn);
    for (size_t i = 0; i < run->column_count; i++) {
        const cb_column *column = &run->columns[i];
        if (column->kind != CB_COLUMN_STAGE && isfinite(column->values[index]))
            cb_json_put_real(json, column->name, column->values[index]);
    }
    end_event(json);

    if (frame->candidates > 0) {
        begin_event(json, "C", "cull_pct", process, start_ns);
        cb_json_begin_object(json, "args", CB_JSON_ONE_LINE);
        cb_json_put_real(json, "value", cb_frame_cull_pct(frame));
        end_event(json);
    }
}

/* Viewers drop slices that do not nest. Medians of stages can add up to more than the median of
 * their frame, and are then squeezed; each also ends a nanosecond early, against rounding. */
static void put_stages(cb_json_writer *json, const cb_run *run, const char *const *stages,
                       size_t index, size_t process, double start_ns)
{
    double sum_ms = 0;
    for (size_t i = 0; i < run->column_count; i++)
        sum_ms += stages[i] ? fmax(run->columns[i].values[index], 0) : 0;
    const double squeeze = fmin(1, run->frames[index].ms / sum_ms);
    for (size_t i = 0; i < run->column_count; i++) {
        const double ms = run->columns[i].values[index];
        const double length_ns = floor(ms * squeeze * 1e6);
        if (!stages[i] || !(length_ns > 1))
            continue;
        begin_slice(json, "stage", stages[i], process, start_ns, length_ns - 1);
        cb_json_put_real(json, "ms", ms);
        end_event(json);
        start_ns += length_ns;
    }
}

static void put_run(cb_json_writer *json, const cb_run *run, size_t process, cb_pool *pool)
{
    /* NULL for a column that is not a stage. */
    const char **stages = cb_pool_array(pool, run->column_count + 1, sizeof *stages);
    for (size_t i = 0; i < run->column_count; i++) {
        const char *name = run->columns[i].name;
        if (run->columns[i].kind == CB_COLUMN_STAGE)
            stages[i] = cb_pool_format(pool, "%.*s", (int)strlen(name) - (int)strlen("_ms"), name);
    }
    const char *title = cb_export_name(run, pool);
    if (run->renderer)
        title = cb_pool_format(pool, "%s, drawn by %s", title, cb_renderer_text(run, pool));
    put_name(json, "process_name", process, title);
    put_name(json, "thread_name", process, "frames");
    double start_ns = 0;
    for (size_t i = 0; i < run->frame_count; i++) {
        put_frame(json, run, i, process, start_ns);
        put_stages(json, run, stages, i, process, start_ns);
        start_ns += 1e3 * (ceil(run->frames[i].ms * 1e3) + 1);
    }
}

void cb_export_trace(FILE *file, const cb_results *results, cb_pool *pool)
{
    cb_json_writer json = {.file = file};
    cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
    cb_json_put_string(&json, "displayTimeUnit", "ms");
    cb_json_begin_array(&json, "traceEvents", CB_JSON_INDENTED);
    for (size_t i = 0; i < results->count; i++)
        put_run(&json, &results->runs[i], i + 1, pool);
    cb_json_end_array(&json);
    cb_json_end_object(&json);
}
