#include "tool/text/csv_number.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/text/text.h"

#define MAX_NUMBER 128

typedef struct spelling {
    char text[MAX_NUMBER]; /* in ASCII, with ' for every kind of space between digits */
    char decimal, group;   /* the marks in use, or 0 */
    bool doubtful;         /* like 1,234, whose one mark could be either */
} spelling;

static bool to_ascii(const char *cell, char text[MAX_NUMBER])
{
    static const char *const swaps[][2] = {
        {"\xe2\x88\x92", "-"}, {"\xe2\x80\x93", "-"}, {"\xc2\xa0", "'"},
        {"\xe2\x80\xaf", "'"}, {"\xe2\x80\x89", "'"}, {" ", "'"},
        {"\xe2\x80\x99", "'"},
    };
    size_t length = 0;
    /* A leading apostrophe marks a cell as text; a degree sign may follow an angle. */
    for (cell += *cell == '\''; *cell && strcmp(cell, "\xc2\xb0") != 0; length++) {
        if (length + 1 == MAX_NUMBER)
            return false;
        size_t i = 0;
        while (i < CB_COUNT_OF(swaps) && strncmp(cell, swaps[i][0], strlen(swaps[i][0])) != 0)
            i++;
        text[length] = *(i < CB_COUNT_OF(swaps) ? swaps[i][1] : cell);
        cell += i < CB_COUNT_OF(swaps) ? strlen(swaps[i][0]) : 1;
    }
    text[length] = '\0';
    return true;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static bool spell(const char *cell, spelling *number)
{
    *number = (spelling){0};
    if (!to_ascii(cell, number->text))
        return false;
    const char *at = number->text + (number->text[0] == '-' || number->text[0] == '+');
    const size_t lead = count_digits(at);
    const bool may_group = lead >= 1 && lead <= 3 && *at != '0';
    at += lead;
    const char mark = *at;
    size_t groups = 0;
    for (; may_group && mark && strchr(".,'", mark) && *at == mark && count_digits(at + 1) == 3;
         at += 4)
        groups++;
    if (groups == 1 && mark != '\'' && *at != '.' && *at != ',') {
        number->decimal = mark;
        number->doubtful = *at == '\0';
        return true;
    }
    number->group = groups ? mark : '\0';
    if (*at == '.' || *at == ',') {
        number->decimal = *at;
        at += 1 + count_digits(at + 1);
    }
    return !strpbrk(at, ".,'") && (!number->group || number->group != number->decimal);
}

static bool evaluate(const spelling *number, double *value)
{
    char plain[MAX_NUMBER];
    size_t length = 0;
    for (const char *at = number->text; *at; at++) {
        if (*at != number->group)
            plain[length++] = *at == number->decimal ? '.' : *at;
    }
    plain[length] = '\0';
    return cb_parse_real(plain, value);
}

void cb_number_style_observe(cb_number_style *style, const char *cell)
{
    spelling number;
    double value = 0;
    if (!spell(cell, &number) || number.doubtful || !evaluate(&number, &value))
        return;
    if (number.decimal)
        style->decimal[number.decimal == ','] = true;
    if (number.group && number.group != '\'')
        style->grouping[number.group == ','] = true;
}

static bool settle_doubt(const cb_number_style *style, spelling *number)
{
    const int own = number->decimal == ',', other = !own;
    if (style->grouping[own]) {
        number->group = number->decimal;
        number->decimal = '\0';
        return !style->decimal[own];
    }
    if (style->decimal[own] || style->grouping[other])
        return true;
    return !style->decimal[other] && (number->decimal == '.' || style->comma_likely);
}

bool cb_number_style_read(const cb_number_style *style, const char *cell, double *value,
                          cb_error *error)
{
    const bool any_commas = style->decimal[1] || style->grouping[0];
    if (!any_commas && cb_parse_real(cell, value))
        return true;
    if (!*cell)
        return cb_fail(error, CB_ERR_INPUT, "expected a number, but the cell is empty");
    spelling number;
    const bool spelt = spell(cell, &number);
    if (spelt && number.doubtful && !settle_doubt(style, &number))
        return cb_fail(error, CB_ERR_INPUT,
                       "\"%s\" is ambiguous, as the %s may mark decimals or thousands; save the "
                       "file with one decimal mark and no thousands separators",
                       cell, strchr(cell, ',') ? "comma" : "point");
    if (!spelt || !evaluate(&number, value))
        return cb_fail(error, CB_ERR_INPUT, "\"%.60s\" is not a finite number", cell);
    return true;
}
