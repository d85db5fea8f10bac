/* Results as CSV: one header, and one row for each scene, config and frame. A run leaves empty the
 * columns that only other runs have. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "tool/report/export/export.h"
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

static void put_names(FILE *file, const layout *columns, const cb_frame_field *field)
{
    for (; field->name; field++)
        if (has_field(columns, field))
            fprintf(file, ",%s", field->name);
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

static void put_header(FILE *file, const layout *columns, cb_pool *pool)
{
    fputs("scene,config,frame", file);
    put_names(file, columns, cb_leading_fields);
    for (size_t i = 0; i < columns->own.count; i++) {
        fputc(',', file);
        cb_csv_put_text(file, columns->own.items[i]);
    }
    put_names(file, columns, cb_trailing_fields);
    fputs(columns->drawn ? ",renderer,lossy" : ",lossy", file);
    for (size_t i = 0; i < columns->swept.count; i++) {
        fputc(',', file);
        cb_csv_put_text(file, swept_column(columns, columns->swept.items[i], pool));
    }
    fputc('\n', file);
}

/* The same digits as the JSON has, or nothing for NaN. */
static void put_real(FILE *file, double value)
{
    char text[CB_REAL_TEXT_SIZE];
    fputc(',', file);
    if (!isnan(value))
        fputs(cb_format_real(value, text), file);
}

static void put_fields(FILE *file, const layout *columns, const cb_run *run,
                       const cb_frame_record *frame, const cb_frame_field *field)
{
    for (; field->name; field++) {
        if (field->type == CB_FIELD_HASH)
            fprintf(file, ",%016" PRIx64, frame->visible_hash);
        else if (has_field(columns, field))
            put_real(file, cb_run_has_field(run, field) ? cb_field_value(field, frame) : NAN);
    }
}

/* A negative number is not a formula, and stays a number. */
static void put_swept(FILE *file, const cb_sweep_point *sweep, const char *key)
{
    const char *value = "";
    for (size_t i = 0; i < sweep->count; i++)
        value = strcmp(sweep->keys[i], key) == 0 ? sweep->values[i] : value;
    fputc(',', file);
    if (cb_parse_real(value, &(double){0}))
        fputs(value, file);
    else
        cb_csv_put_text(file, value);
}

static void put_row(FILE *file, const layout *columns, const cb_run *run,
                    const cb_column *const *own, const char *renderer, size_t index)
{
    const cb_frame_record *frame = &run->frames[index];
    cb_csv_put_text(file, run->scene);
    fputc(',', file);
    cb_csv_put_text(file, run->config);
    fprintf(file, ",%zu", frame->frame);
    put_fields(file, columns, run, frame, cb_leading_fields);
    for (size_t i = 0; i < columns->own.count; i++)
        put_real(file, own[i] ? own[i]->values[index] : NAN);
    put_fields(file, columns, run, frame, cb_trailing_fields);
    if (columns->drawn) {
        fputc(',', file);
        cb_csv_put_text(file, renderer ? renderer : "");
    }
    fprintf(file, ",%d", run->lossy);
    for (size_t i = 0; i < columns->swept.count; i++)
        put_swept(file, &run->sweep, columns->swept.items[i]);
    fputc('\n', file);
}

void cb_export_csv(FILE *file, const cb_results *results, cb_pool *pool)
{
    const layout columns = lay_out(results, pool);
    const cb_column **own = (const cb_column **)cb_pool_array(pool, columns.own.count, sizeof *own);
    put_header(file, &columns, pool);
    for (size_t index = 0; index < results->count; index++) {
        const cb_run *run = &results->runs[index];
        for (size_t i = 0; i < columns.own.count; i++)
            own[i] = cb_run_column(run, columns.own.items[i]);
        const char *renderer = cb_renderer_text(run, pool);
        for (size_t frame = 0; frame < run->frame_count; frame++)
            put_row(file, &columns, run, own, renderer, frame);
    }
}
