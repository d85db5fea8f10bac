#include "tool/report/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/words.h"
#include "tool/system/program.h"

#define GAP 2
#define MIN_WIDTH 40
#define PROSE_WIDTH 100
/* For a log or a pipe. It is wide, so that a script finds each row of a table on one line. */
#define FILE_WIDTH 200

/* ---- Cells ---- */

const char *cb_cell_name(const char *text, cb_pool *pool)
{
    char *copy = cb_pool_copy(pool, text);
    for (char *at = copy; at && *at; at++)
        *at = (unsigned char)*at < ' ' || *at == 0x7f ? '?' : *at;
    return copy ? copy : "";
}

const char *cb_cell_fixed(double value, int decimals, cb_pool *pool)
{
    return isnan(value) ? "-" : cb_pool_format(pool, "%.*f", decimals, value);
}

const char *cb_cell_number(double value, cb_pool *pool)
{
    /* Dividing lets 99.96, which rounds to 100, count as having three whole digits. */
    const int decimals =
        value > 0 ? CB_MIN(CB_MAX(2 - (int)floor(log10(value / 0.9995)), 0), 6) : 0;
    return cb_cell_fixed(value, decimals, pool);
}

const char *cb_cell_whole(double value, cb_pool *pool)
{
    return cb_cell_fixed(value, 0, pool);
}

const char *cb_cell_percent(double value, cb_pool *pool)
{
    return isnan(value) ? "-" : cb_pool_format(pool, "%.1f%%", value);
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

int cb_text_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += starts_character(*text);
    return width;
}

/* ---- Lines ---- */

static int line_width(FILE *stream)
{
    const char *columns = getenv("COLUMNS");
    int64_t width = 0;
    if (!columns || !cb_parse_integer(columns, &width) || width <= 0)
        width = cb_terminal_width(stream);
    return width > 0 ? (int)CB_MIN(CB_MAX(width, MIN_WIDTH), INT16_MAX) : FILE_WIDTH;
}

int cb_prose_width(FILE *stream)
{
    return CB_MIN(line_width(stream), PROSE_WIDTH);
}

/* Where the first line ends: after the last of the `breaks` that fits, or else within a word. */
static const char *end_of_line(const char *text, int width, const char *breaks)
{
    const char *end = text;
    const char *last_break = NULL;
    for (int used = 0; *end && *end != '\n' && (used < width || !starts_character(*end)); end++) {
        used += starts_character(*end);
        last_break = strchr(breaks, *end) ? end + 1 : last_break;
    }
    return !strchr(" \n", *end) && last_break ? last_break : end;
}

static void print_lines(FILE *stream, const char *text, int width, const char *breaks)
{
    const int indent = (int)strspn(text, " ");
    for (text += indent; *text; text += strspn(text, " \n")) {
        const char *end = end_of_line(text, CB_MAX(width - indent, 1), breaks);
        fprintf(stream, "%*s%.*s\n", indent, "", (int)(end - text) - (end[-1] == ' '), text);
        text = end;
    }
}

void cb_print_wrapped(FILE *stream, const char *text)
{
    print_lines(stream, text, cb_prose_width(stream), " ");
}

/* ---- Grids ---- */

void cb_grid_set(cb_grid *grid, size_t row, const char *title, const char *text)
{
    size_t at = 0;
    while (at < grid->field_count && strcmp(grid->fields[at].title, title) != 0)
        at++;
    if (at == grid->field_count) {
        const char **cells =
            (const char **)cb_pool_array(grid->pool, grid->row_count, sizeof *cells);
        if (at == CB_MAX_FIELDS)
            return;
        grid->fields[at].title = title;
        grid->fields[at].cells = cells;
        grid->fields[at].width = cb_text_width(title);
        grid->field_count++;
    }
    grid->fields[at].cells[row] = text;
    grid->fields[at].width = CB_MAX(grid->fields[at].width, cb_text_width(text));
}

/* Line 0 has the titles. */
static const char *cell_at(const cb_grid *grid, size_t line, size_t field)
{
    const char *cell = line ? grid->fields[field].cells[line - 1] : grid->fields[field].title;
    return cell ? cell : "-";
}

static void print_fields(const cb_grid *grid, size_t first, size_t end, int name_width,
                         FILE *stream)
{
    for (size_t line = 0; line <= grid->row_count; line++) {
        const char *name = cell_at(grid, line, 0);
        if (cb_text_width(name) > name_width) {
            print_lines(stream, name, line_width(stream), " ,");
            name = "";
        }
        fprintf(stream, "%s%*s", name, name_width - cb_text_width(name), "");
        for (size_t at = first; at < end; at++) {
            const char *text = cell_at(grid, line, at);
            fprintf(stream, "%*s%s", GAP + grid->fields[at].width - cb_text_width(text), "", text);
        }
        fputc('\n', stream);
    }
}

void cb_grid_print(const cb_grid *grid, FILE *stream)
{
    const int width = line_width(stream);
    int room = width; /* for names, beside all the other columns */
    for (size_t at = 1; at < grid->field_count; at++)
        room -= GAP + grid->fields[at].width;
    const bool one_table = room >= cb_text_width(grid->field_count ? grid->fields[0].title : "");
    const int name_width = CB_MIN(grid->fields[0].width, one_table ? room : width / 2);
    for (size_t first = 1, end = 1; first < grid->field_count; first = end) {
        int used = name_width;
        do
            used += GAP + grid->fields[end++].width;
        while (end < grid->field_count && used + GAP + grid->fields[end].width <= width);
        fputs(first > 1 ? "\n" : "", stream);
        print_fields(grid, first, end, name_width, stream);
    }
}
