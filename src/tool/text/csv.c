#include "tool/text/csv.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/system/memory.h"
#include "tool/text/csv_number.h"
#include "tool/text/text.h"

#define ABSENT SIZE_MAX

typedef struct csv_row {
    char *bytes; /* the cells, unquoted and trimmed, each ending in a zero */
    size_t size, capacity;
    size_t *starts;
    size_t count, start_capacity;
    const char *next;    /* the text after the row */
    size_t lines;        /* that the row takes up */
    const char *problem; /* NULL, or why the row is malformed */
    bool too_wide;       /* cells past CB_MAX_CSV_COLUMNS were dropped */
} csv_row;

typedef struct heading {
    char key[48], unit[CB_CSV_UNIT_SIZE];
} heading;

typedef struct binding {
    size_t cell; /* or ABSENT */
    size_t rank; /* 0 for the name, then each alias in turn */
    bool repeated;
    heading heading;
} binding;

struct cb_csv {
    const cb_csv_column *columns;
    binding *bindings;
    size_t column_count;
    char separator;
    cb_number_style style;
    csv_row header, row;
    size_t header_line, line;
    size_t wide_line;  /* the first that has too many cells to be the header, or 0 */
    bool search_ended; /* at the limit on the preamble */
    const char *next;
    size_t next_line;
};

/* ---- Cells ---- */

static void append(csv_row *row, const char *text, size_t length)
{
    CB_GROW(row->bytes, row->capacity, row->size + length + 1);
    memcpy(row->bytes + row->size, text, length);
    row->size += length;
    row->bytes[row->size] = '\0';
}

/* From the opening quote to just past the closing one. */
static void read_quoted(csv_row *row, const char **text)
{
    const char *at = *text + 1;
    for (;;) {
        const size_t length = strcspn(at, "\"\n");
        const char stop = at[length];
        const bool doubled = stop == '"' && at[length + 1] == '"';
        append(row, at, length + (doubled || stop == '\n'));
        row->lines += stop == '\n';
        at += length + (stop != '\0') + doubled;
        if (stop == '\0')
            row->problem = "a quote is never closed";
        if (stop != '\n' && !doubled)
            break;
    }
    *text = at;
}

static void read_cell(csv_row *row, const char **text, char separator)
{
    const size_t start = row->size;
    const char stops[] = {'\n', separator, separator == ' ' ? '\t' : '\0', '\0'};
    const char *at = *text + strspn(*text, " ");
    /* ="12" is how some programs keep a spreadsheet from converting a value. */
    at += at[0] == '=' && at[1] == '"';
    if (*at == '"')
        read_quoted(row, &at);
    const size_t length = strcspn(at, stops);
    append(row, at, length);
    CB_GROW(row->starts, row->start_capacity, row->count + 1);
    row->starts[row->count++] = (size_t)(cb_text_trim(row->bytes + start) - row->bytes);
    row->size++;
    *text = at + length;
}

/* A separator of ' ' stands for any run of spaces and tabs. */
static void split_row(csv_row *row, const char *text, char separator)
{
    row->size = row->count = 0;
    row->lines = 1;
    row->problem = NULL;
    row->too_wide = false;
    for (;; text++) {
        if (separator == ' ')
            text += strspn(text, " \t");
        if (row->count == CB_MAX_CSV_COLUMNS) {
            row->too_wide = true;
            text += strcspn(text, "\n");
        } else {
            read_cell(row, &text, separator);
        }
        if (*text == '\0' || *text == '\n')
            break;
    }
    row->next = text + (*text == '\n');
}

static const char *cell_at(const csv_row *row, size_t index)
{
    return index < row->count ? row->bytes + row->starts[index] : "";
}

/* ---- Headings ---- */

static void squeeze(const char *text, size_t length, char *out, size_t size)
{
    size_t used = 0;
    for (size_t i = 0; i < length && used + 1 < size; i++) {
        if (!strchr(" \t\n._-:'#/", text[i]))
            out[used++] = cb_ascii_lower(text[i]);
    }
    out[used] = '\0';
}

static heading read_heading(const char *text)
{
    static const char *const units[] = {"deg", "degrees", "rad", "radians", "s",
                                        "sec", "seconds", "ms",  "msec",    "us",
                                        "ns",  "m",       "cm",  "blocks",  "chunks"};
    heading found = {0};
    size_t length = strcspn(text, "([");
    if (text[length]) {
        const char *unit = text + length + 1;
        squeeze(unit, strcspn(unit, ")]"), found.unit, sizeof found.unit);
    }
    for (size_t i = 0; i < CB_COUNT_OF(units) && !found.unit[0]; i++) {
        const size_t size = strlen(units[i]);
        if (length > size + 1 && strchr("_ ", text[length - size - 1]) &&
            cb_text_same(text + length - size, units[i])) {
            squeeze(units[i], size, found.unit, sizeof found.unit);
            length -= size;
        }
    }
    squeeze(text, length, found.key, sizeof found.key);
    return found;
}

static size_t rank_of(const char *key, const cb_csv_column *column)
{
    if (key[0] == cb_ascii_lower(column->name[0]) &&
        strcmp(key, read_heading(column->name).key) == 0)
        return 0;
    const char *alias = column->aliases;
    for (size_t rank = 1; alias && *alias; rank++) {
        const char *rest = key;
        for (; *rest && *rest == *alias && *alias != '|'; rest++)
            alias++;
        if (!*rest && (!*alias || *alias == '|'))
            return rank;
        alias = strchr(alias, '|');
        if (alias)
            alias++;
    }
    return ABSENT;
}

size_t cb_csv_match(const char *name, const cb_csv_column *columns, size_t count, size_t *rank,
                    char unit[CB_CSV_UNIT_SIZE])
{
    const heading found = read_heading(name);
    size_t i = 0;
    while (i < count && (*rank = rank_of(found.key, &columns[i])) == ABSENT)
        i++;
    memcpy(unit, found.unit, CB_CSV_UNIT_SIZE);
    return i;
}

/* Returns how many of the caller's columns the header has. */
static size_t bind_columns(cb_csv *csv)
{
    size_t bound = 0;
    for (size_t i = 0; i < csv->column_count; i++)
        csv->bindings[i] = (binding){.cell = ABSENT, .rank = ABSENT};
    for (size_t cell = 0; cell < csv->header.count; cell++) {
        const heading found = read_heading(cell_at(&csv->header, cell));
        for (size_t i = 0; i < csv->column_count && found.key[0] >= 'a'; i++) {
            binding *own = &csv->bindings[i];
            const size_t rank = rank_of(found.key, &csv->columns[i]);
            own->repeated |= rank == own->rank && rank != ABSENT;
            if (rank < own->rank) {
                bound += own->cell == ABSENT;
                *own = (binding){.cell = cell, .rank = rank, .heading = found};
            }
        }
    }
    return bound;
}

/* #DIV/0!, #N/A and their like in any language, or the #### of a column that is too narrow. */
static bool is_spreadsheet_error(const char *text)
{
    const size_t length = strcspn(text, ",;\t|\n");
    if (strspn(text, "#") == length)
        return length > 1 && cb_ascii_digit(text[strcspn(text, "0123456789\n")]);
    for (size_t i = 1; i < length; i++) {
        if (text[i] == ' ' || (text[i] >= 'a' && text[i] <= 'z'))
            return false;
    }
    return strchr("!?", text[length - 1]) || (text[1] == 'N' && length <= 4);
}

/* With the fences round a table that was pasted from Markdown. */
static size_t comment_mark_length(const char *line)
{
    const size_t indent = strspn(line, " ");
    if (line[indent] == '#')
        return is_spreadsheet_error(line + indent) ? 0 : indent + 1;
    if (strncmp(line + indent, "```", 3) == 0)
        return indent + 3;
    return strncmp(line + indent, "//", 2) == 0 ? indent + 2 : 0;
}

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static bool has_number(const cb_csv *csv, const csv_row *row)
{
    double value = 0;
    size_t numbers = 0;
    for (size_t cell = 0; cell < row->count; cell++)
        numbers += cb_number_style_read(&csv->style, cell_at(row, cell), &value, NULL);
    return numbers > 1;
}

/* The header is the row, before the data, that names the most columns. It may be written as a
 * comment, as NumPy does, but a title or comment that merely mentions them loses to a real one. */
static void find_header(cb_csv *csv, const char *text)
{
    const char *best = NULL;
    size_t best_score = 0;
    bool in_data = false;
    for (size_t line = 1; *text && line <= CB_MAX_CSV_PREAMBLE + 1 && !in_data; line++) {
        const size_t mark = comment_mark_length(text);
        for (const char *separator = ",;\t| "; *separator; separator++) {
            /* A heading of "#" alone is a column of row numbers. */
            const char *start = *separator != ' ' && text[mark] == *separator ? text : text + mark;
            split_row(&csv->header, start, *separator);
            if (csv->header.too_wide && !csv->wide_line)
                csv->wide_line = line;
            const size_t bound =
                csv->header.problem || csv->header.too_wide ? 0 : bind_columns(csv);
            const size_t score = bound ? 4 * bound + 2 * (start == text) + (*separator != ' ') : 0;
            in_data |= best_score >= 8 && !mark && *separator == csv->separator && !bound &&
                       has_number(csv, &csv->header);
            if (score > best_score) {
                best = start;
                best_score = score;
                csv->separator = *separator;
                csv->header_line = line;
            }
        }
        text = next_line(text);
    }
    csv->search_ended = *text && !in_data;
    split_row(&csv->header, best ? best : "", csv->separator);
    bind_columns(csv);
    csv->next = csv->header.next;
    csv->next_line = csv->header_line + csv->header.lines;
}

static bool check_header(const cb_csv *csv, cb_error *error)
{
    if (csv->header_line == 0) {
        cb_error_set(error, CB_ERR_INPUT, "line 1: expected a header row with columns such as");
        for (size_t i = 0; error && i < CB_MIN(csv->column_count, 5); i++)
            cb_error_set(error, CB_ERR_INPUT, "%s%s%s", error->message, i ? "," : " ",
                         csv->columns[i].name);
        return false;
    }
    for (size_t i = 0; i < csv->column_count; i++) {
        if (csv->columns[i].required && !cb_csv_require(csv, i, error))
            return false;
        if (csv->bindings[i].repeated)
            return cb_fail(error, CB_ERR_INPUT, "line %zu: the column \"%.60s\" appears twice",
                           csv->header_line, cell_at(&csv->header, csv->bindings[i].cell));
    }
    return true;
}

/* For a header that failed its check: says so if the true one may lie beyond a limit. */
static bool blame_limit(const cb_csv *csv, cb_error *error)
{
    if (csv->wide_line)
        return cb_fail(error, CB_ERR_LIMIT, "line %zu: the row is past the limit of %d columns",
                       csv->wide_line, CB_MAX_CSV_COLUMNS);
    if (csv->search_ended && error)
        return cb_fail(error, CB_ERR_LIMIT, "%s; the limit on lines above the header is %d",
                       error->message, CB_MAX_CSV_PREAMBLE);
    return false;
}

bool cb_csv_has(const cb_csv *csv, size_t column)
{
    return csv->bindings[column].cell != ABSENT;
}

const char *cb_csv_unit(const cb_csv *csv, size_t column)
{
    return csv->bindings[column].heading.unit;
}

const char *cb_csv_slip(const cb_csv *csv, size_t column)
{
    for (size_t cell = 0; cell < csv->header.count && !cb_csv_has(csv, column); cell++) {
        bool used = false;
        for (size_t i = 0; i < csv->column_count; i++)
            used |= csv->bindings[i].cell == cell;
        const char *text = cell_at(&csv->header, cell);
        if (!used && cb_suggest(read_heading(text).key, &csv->columns[column].name, 1))
            return text;
    }
    return NULL;
}

bool cb_csv_require(const cb_csv *csv, size_t column, cb_error *error)
{
    const char *name = csv->columns[column].name, *slip = cb_csv_slip(csv, column);
    if (slip)
        return cb_fail(error, CB_ERR_INPUT,
                       "line %zu: unknown column \"%.60s\"; did you mean \"%s\"?", csv->header_line,
                       slip, name);
    return cb_csv_has(csv, column) ||
           cb_fail(error, CB_ERR_INPUT, "line %zu: the header has no column \"%s\"",
                   csv->header_line, name);
}

/* ---- Rows ---- */

/* Blank, a ruled line, a comment that a spreadsheet has quoted, or the header over again. */
static bool is_filler(const cb_csv *csv)
{
    bool blank = true, rest_empty = true, repeats = true;
    for (size_t i = 0; i < csv->row.count; i++) {
        const char *cell = cell_at(&csv->row, i);
        const size_t rule = strspn(cell, "-=:+");
        blank = blank && (!cell[0] || (rule >= 3 && !cell[rule]));
        rest_empty = rest_empty && (i == 0 || !cell[0]);
        repeats = repeats && strcmp(cell, cell_at(&csv->header, i)) == 0;
    }
    return blank || repeats || (rest_empty && comment_mark_length(cell_at(&csv->row, 0)));
}

static bool check_row(const cb_csv *csv, cb_error *error)
{
    size_t count = csv->row.count;
    while (count > csv->header.count && !*cell_at(&csv->row, count - 1))
        count--;
    if (count > csv->header.count)
        return cb_fail(error, CB_ERR_INPUT, "line %zu has %zu cells, but the header has %zu%s",
                       csv->line, count, csv->header.count,
                       csv->separator == ',' ? "; decimal commas need semicolons or quotes" : "");
    const bool cut_short = !*csv->next && csv->next[-1] != '\n';
    if (cut_short && *cell_at(&csv->header, count))
        return cb_fail(error, CB_ERR_INPUT,
                       "line %zu has %zu of the header's %zu cells, as if the file were truncated",
                       csv->line, count, csv->header.count);
    return true;
}

bool cb_csv_next(cb_csv *csv, bool *found, cb_error *error)
{
    for (*found = false; *csv->next && !*found;) {
        csv->line = csv->next_line;
        if (comment_mark_length(csv->next)) {
            csv->next = next_line(csv->next);
            csv->next_line++;
            continue;
        }
        split_row(&csv->row, csv->next, csv->separator);
        if (csv->row.too_wide)
            return cb_fail(error, CB_ERR_LIMIT, "line %zu: the row is past the limit of %d columns",
                           csv->line, CB_MAX_CSV_COLUMNS);
        if (csv->row.problem)
            return cb_fail(error, CB_ERR_INPUT, "line %zu: %s", csv->line, csv->row.problem);
        csv->next = csv->row.next;
        csv->next_line += csv->row.lines;
        *found = !is_filler(csv);
    }
    return !*found || check_row(csv, error);
}

size_t cb_csv_line(const cb_csv *csv)
{
    return csv->line;
}

const char *cb_csv_text(const cb_csv *csv, size_t column)
{
    return cell_at(&csv->row, csv->bindings[column].cell);
}

bool cb_csv_real(const cb_csv *csv, size_t column, double *value, cb_error *error)
{
    return cb_number_style_read(&csv->style, cb_csv_text(csv, column), value, error) ||
           cb_fail_in(error, "line %zu, column \"%.60s\"", csv->line,
                      cell_at(&csv->header, csv->bindings[column].cell));
}

/* What 1,234 means depends on the rest of the file, so that is read first. A bad row ends the
 * survey early, and is reported when the caller comes to it. */
static void survey_numbers(cb_csv *csv)
{
    const char *start = csv->next;
    const size_t start_line = csv->next_line;
    csv->style.comma_likely = csv->separator == ';';
    if (csv->separator == ',' && !strchr(start, '"'))
        return;
    for (bool found = false; cb_csv_next(csv, &found, NULL) && found;) {
        for (size_t i = 0; i < csv->column_count; i++) {
            if (cb_csv_has(csv, i))
                cb_number_style_observe(&csv->style, cb_csv_text(csv, i));
        }
    }
    csv->next = start;
    csv->next_line = start_line;
}

cb_csv *cb_csv_open(const char *text, const cb_csv_column *columns, size_t count, cb_error *error)
{
    cb_csv *csv = cb_new_unset(sizeof *csv);
    *csv = (cb_csv){.columns = columns,
                    .bindings = cb_new(count + 1, sizeof(binding)),
                    .column_count = count,
                    .separator = ','};
    find_header(csv, text);
    if (!(check_header(csv, error) || blame_limit(csv, error))) {
        cb_csv_close(csv);
        return NULL;
    }
    survey_numbers(csv);
    return csv;
}

void cb_csv_close(cb_csv *csv)
{
    if (!csv)
        return;
    free(csv->header.bytes);
    free(csv->header.starts);
    free(csv->row.bytes);
    free(csv->row.starts);
    free(csv->bindings);
    free(csv);
}

void cb_csv_put_text(FILE *file, const char *text)
{
    const char first = text[strspn(text, " ")];
    const bool formula = first && strchr("=+-@\t\r\n", first);
    /* Semicolons and tabs too, since they part the cells where a spreadsheet is set up so. */
    const bool quoted = strpbrk(text, "\",;\t\r\n") || text[0] == ' ' || text[0] == '#' ||
                        (text[0] && text[strlen(text) - 1] == ' ');
    if (quoted)
        putc('"', file);
    if (formula)
        putc('\'', file);
    for (; *text; text = cb_text_put_character(file, text))
        if (*text == '"')
            putc('"', file);
    if (quoted)
        putc('"', file);
}
