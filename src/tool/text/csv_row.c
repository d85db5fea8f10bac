#include "tool/text/csv_row.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/text/text.h"

static bool append(cb_csv_row *row, const char *text, size_t length)
{
    if (!CB_RESERVE(row->bytes, row->capacity, row->size + length + 1))
        return false;
    memcpy(row->bytes + row->size, text, length);
    row->size += length;
    row->bytes[row->size] = '\0';
    return true;
}

/* From the opening quote to just past the closing one. */
static bool read_quoted(cb_csv_row *row, const char **text)
{
    const char *at = *text + 1;
    for (;;) {
        const size_t length = strcspn(at, "\"\n");
        const char stop = at[length];
        const bool doubled = stop == '"' && at[length + 1] == '"';
        if (!append(row, at, length + (doubled || stop == '\n')))
            return false;
        row->lines += stop == '\n';
        at += length + (stop != '\0') + doubled;
        if (stop == '\0')
            row->problem = "a quote is never closed";
        if (stop != '\n' && !doubled)
            break;
    }
    *text = at;
    return true;
}

static bool read_cell(cb_csv_row *row, const char **text, char separator)
{
    const size_t start = row->size;
    const char stops[] = {'\n', separator, separator == ' ' ? '\t' : '\0', '\0'};
    const char *at = *text + strspn(*text, " ");
    /* ="12" is how some programs keep a spreadsheet from converting a value. */
    at += at[0] == '=' && at[1] == '"';
    if (*at == '"' && !read_quoted(row, &at))
        return false;
    const size_t length = strcspn(at, stops);
    if (!append(row, at, length) || !CB_RESERVE(row->starts, row->start_capacity, row->count + 1))
        return false;
    row->starts[row->count++] = (size_t)(cb_text_trim(row->bytes + start) - row->bytes);
    row->size++;
    *text = at + length;
    return true;
}

bool cb_csv_split(cb_csv_row *row, const char *text, char separator)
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
        } else if (!read_cell(row, &text, separator)) {
            return false;
        }
        if (*text == '\0' || *text == '\n')
            break;
    }
    row->next = text + (*text == '\n');
    return true;
}

void cb_csv_row_free(cb_csv_row *row)
{
    free(row->bytes);
    free(row->starts);
    *row = (cb_csv_row){0};
}
