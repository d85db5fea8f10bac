#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/words.h"

#define MAX_DIGITS 400

static bool parse_exponent(const char *text, long *exponent)
{
    int64_t value = 0;
    if (!cb_parse_integer(text, &value) || value < -100000 || value > 100000)
        return false;
    *exponent += (long)value;
    return true;
}

/* strtod rounds correctly, but takes the locale's decimal point. So it is given none: the point
 * moves into the exponent. */
bool cb_parse_real(const char *text, double *value)
{
    char plain[MAX_DIGITS + 32];
    size_t length = 0, digits = 0;
    long exponent = 0;
    if (*text == '-' || *text == '+')
        plain[length++] = *text++;
    for (bool in_fraction = false;; text++) {
        if (*text == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (!cb_ascii_digit(*text))
            break;
        if (++digits > MAX_DIGITS)
            return false;
        plain[length++] = *text;
        exponent -= in_fraction;
    }
    if (digits == 0)
        return false;
    if (*text && (cb_ascii_lower(*text) != 'e' || !parse_exponent(text + 1, &exponent)))
        return false;
    snprintf(plain + length, sizeof plain - length, "e%ld", exponent);
    const double parsed = strtod(plain, NULL);
    if (!isfinite(parsed))
        return false;
    *value = parsed;
    return true;
}

bool cb_parse_integer(const char *text, int64_t *value)
{
    const bool negative = *text == '-';
    text += negative || *text == '+';
    if (!*text)
        return false;
    /* Counted downwards, since the negative range is the larger. */
    int64_t total = 0;
    for (; *text; text++) {
        if (!cb_ascii_digit(*text) || total < (INT64_MIN + (*text - '0')) / 10)
            return false;
        total = total * 10 - (*text - '0');
    }
    if (!negative && total == INT64_MIN)
        return false;
    *value = negative ? total : -total;
    return true;
}

/* The locale's decimal point may be any bytes. */
static void use_decimal_point(char *text)
{
    char *point = text + strspn(text, "-0123456789");
    if (!*point || *point == 'e')
        return;
    const char *fraction = point + strcspn(point, "0123456789");
    *point = '.';
    memmove(point + 1, fraction, strlen(fraction) + 1);
}

const char *cb_format_real(double value, char text[CB_REAL_TEXT_SIZE])
{
    if (!isfinite(value)) {
        snprintf(text, CB_REAL_TEXT_SIZE, "%f", value);
        return text;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, CB_REAL_TEXT_SIZE, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    use_decimal_point(text);
    return text;
}
