#include "tool/report/csv.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tool/text/csv.h"
#include "tool/text/text.h"

typedef struct layout {
    bool truth, drawn;
    cb_names own;   /* every run's own columns, by kind */
    cb_names swept; /* every run's swept keys */
} layout;

static layout lay_out(const cb_results *results, cb_pool *pool)
{
    layout columns = {0};
    for (cb_column_kind kind = 0; kind < CB_COLUMN_KINDS; kind++) {
        for (size_t index = 0; index < results->count; index++) {
            const cb_run *run = &results->runs[index];
            columns.truth |= run->settings.truth;
            columns.drawn |= run->renderer != NULL;
            for (size_t i = 0; i < run->column_count; i++)
                if (run->columns[i].kind == kind)
                    cb_names_add(&columns.own, run->columns[i].name, pool);
            for (size_t i = 0; i < run->sweep.count; i++)
                cb_names_add(&columns.swept, run->sweep.keys[i], pool);
        }
    }
    return columns;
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
                       cb_names_have(&columns->own, key) || strcmp(key, "renderer") == 0 ||
                       (suffix && strcmp(suffix, "_ms") == 0);
    return taken ? cb_pool_format(pool, "%s_swept", key) : key;
}

static void put_header(FILE *stream, const layout *columns, cb_pool *pool)
{
    fputs("scene,config,frame", stream);
    put_names(stream, columns, cb_leading_fields);
    for (size_t i = 0; i < columns->own.count; i++) {
        fputc(',', stream);
        cb_csv_put_text(stream, columns->own.items[i]);
    }
    put_names(stream, columns, cb_trailing_fields);
    fputs(columns->drawn ? ",renderer,lossy" : ",lossy", stream);
    for (size_t i = 0; i < columns->swept.count; i++) {
        fputc(',', stream);
        cb_csv_put_text(stream, swept_column(columns, columns->swept.items[i], pool));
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
        put_swept(stream, &run->sweep, columns->swept.items[i]);
    fputc('\n', stream);
}

bool cb_results_write_csv(const cb_results *results, FILE *stream, cb_error *error)
{
    cb_pool pool = {0};
    const layout columns = lay_out(results, &pool);
    const cb_column **own =
        (const cb_column **)cb_pool_array(&pool, columns.own.count, sizeof *own);
    put_header(stream, &columns, &pool);
    for (size_t index = 0; own && index < results->count; index++) {
        const cb_run *run = &results->runs[index];
        for (size_t i = 0; i < columns.own.count; i++)
            own[i] = cb_run_column(run, columns.own.items[i]);
        const char *renderer = cb_renderer_text(run, &pool);
        for (size_t frame = 0; frame < run->frame_count; frame++)
            put_row(stream, &columns, run, own, renderer, frame);
    }
    const bool ok = cb_pool_check(&pool, error);
    cb_pool_free(&pool);
    return ok;
}
