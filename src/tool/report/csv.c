#include "tool/report/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/text/csv.h"
#include "tool/text/text.h"

typedef struct name_list {
    const char **names;
    size_t count, capacity;
} name_list;

typedef struct layout {
    bool truth, drawn;
    name_list own;   /* every run's own columns, by kind */
    name_list swept; /* every run's swept keys */
} layout;

static bool has_name(const name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    return false;
}

static bool add_name(name_list *list, const char *name)
{
    if (has_name(list, name))
        return true;
    if (!CB_RESERVE(list->names, list->capacity, list->count + 1))
        return false;
    list->names[list->count++] = name;
    return true;
}

static bool lay_out(layout *columns, const cb_results *results)
{
    for (int kind = 0; kind < CB_COLUMN_KINDS; kind++) {
        for (size_t index = 0; index < results->count; index++) {
            const cb_run *run = &results->runs[index];
            columns->truth |= run->settings.truth;
            columns->drawn |= run->renderer != NULL;
            for (size_t i = 0; i < run->column_count; i++)
                if (run->columns[i].kind == (cb_column_kind)kind &&
                    !add_name(&columns->own, run->columns[i].name))
                    return false;
        }
    }
    for (size_t index = 0; index < results->count; index++)
        for (size_t i = 0; i < results->runs[index].sweep.count; i++)
            if (!add_name(&columns->swept, results->runs[index].sweep.keys[i]))
                return false;
    return true;
}

static bool has_field(const layout *columns, const cb_frame_field *field)
{
    return columns->truth || field->needs == CB_FIELD_ALWAYS;
}

static void put_names(FILE *stream, const layout *columns, const cb_frame_field *field)
{
    for (; field->name; field++)
        if (has_field(columns, field))
            fprintf(stream, ",%s", field->name);
}

/* A key is its column's name, unless it could be taken for a figure. */
static const char *swept_column(const layout *columns, const char *key, cb_pool *pool)
{
    const char *suffix = strrchr(key, '_');
    const bool taken = cb_is_field(key) || strcmp(key, "lossy") == 0 ||
                       has_name(&columns->own, key) || strcmp(key, "renderer") == 0 ||
                       (suffix && strcmp(suffix, "_ms") == 0);
    return taken ? cb_pool_format(pool, "%s_swept", key) : key;
}

static void put_header(FILE *stream, const layout *columns, cb_pool *pool)
{
    fputs("scene,config,frame", stream);
    put_names(stream, columns, cb_leading_fields);
    for (size_t i = 0; i < columns->own.count; i++) {
        fputc(',', stream);
        cb_csv_put_text(stream, columns->own.names[i]);
    }
    put_names(stream, columns, cb_trailing_fields);
    fputs(columns->drawn ? ",renderer,lossy" : ",lossy", stream);
    for (size_t i = 0; i < columns->swept.count; i++) {
        fputc(',', stream);
        cb_csv_put_text(stream, swept_column(columns, columns->swept.names[i], pool));
    }
    fputc('\n', stream);
}

/* The same digits as the JSON has, or nothing for NaN. */
static void put_real(FILE *stream, double value)
{
    char text[CB_REAL_TEXT_SIZE];
    fputc(',', stream);
    if (!isnan(value))
        fputs(cb_format_real(value, text), stream);
}

static void put_fields(FILE *stream, const layout *columns, const cb_run *run,
                       const cb_frame_record *frame, const cb_frame_field *field)
{
    for (; field->name; field++) {
        if (field->type == CB_FIELD_HASH)
            fprintf(stream, ",%016" PRIx64, frame->visible_hash);
        else if (has_field(columns, field))
            put_real(stream, cb_run_has_field(run, field) ? cb_field_value(field, frame) : NAN);
    }
}

/* A negative number is not a formula, and stays a number. */
static void put_swept(FILE *stream, const cb_sweep_point *sweep, const char *key)
{
    const char *value = "";
    for (size_t i = 0; i < sweep->count; i++)
        value = strcmp(sweep->keys[i], key) == 0 ? sweep->values[i] : value;
    fputc(',', stream);
    if (cb_parse_real(value, &(double){0}))
        fputs(value, stream);
    else
        cb_csv_put_text(stream, value);
}

static void put_row(FILE *stream, const layout *columns, const cb_run *run,
                    const cb_column *const *own, const char *renderer, size_t index)
{
    const cb_frame_record *frame = &run->frames[index];
    cb_csv_put_text(stream, run->scene);
    fputc(',', stream);
    cb_csv_put_text(stream, run->config);
    fprintf(stream, ",%zu", frame->frame);
    put_fields(stream, columns, run, frame, cb_leading_fields);
    for (size_t i = 0; i < columns->own.count; i++)
        put_real(stream, own[i] ? own[i]->values[index] : NAN);
    put_fields(stream, columns, run, frame, cb_trailing_fields);
    if (columns->drawn) {
        fputc(',', stream);
        cb_csv_put_text(stream, renderer ? renderer : "");
    }
    fprintf(stream, ",%d", run->lossy);
    for (size_t i = 0; i < columns->swept.count; i++)
        put_swept(stream, &run->sweep, columns->swept.names[i]);
    fputc('\n', stream);
}

bool cb_results_write_csv(const cb_results *results, FILE *stream, cb_error *error)
{
    layout columns = {0};
    const cb_column **own = NULL;
    if (lay_out(&columns, results))
        own = (const cb_column **)calloc(columns.own.count + 1, sizeof *own);
    cb_pool pool = {0};
    bool ok = own != NULL;
    if (ok)
        put_header(stream, &columns, &pool);
    for (size_t index = 0; ok && index < results->count; index++) {
        const cb_run *run = &results->runs[index];
        for (size_t i = 0; i < columns.own.count; i++)
            own[i] = cb_run_column(run, columns.own.names[i]);
        const char *renderer = cb_renderer_text(run, &pool);
        for (size_t frame = 0; frame < run->frame_count; frame++)
            put_row(stream, &columns, run, own, renderer, frame);
    }
    ok = ok && !pool.failed;
    cb_pool_free(&pool);
    free((void *)own);
    free((void *)columns.own.names);
    free((void *)columns.swept.names);
    return ok || cb_fail_memory(error);
}
