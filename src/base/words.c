#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/words.h"

/* ---- Numbers ---- */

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

/* Replaces the locale's decimal point, which may be any bytes, with a full stop. */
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

/* ---- Words ---- */

#define MAX_WORD 96
#define MAX_LISTED 24

static bool same_letter(char a, char b)
{
    return cb_ascii_lower(a) == cb_ascii_lower(b) || (strchr("-_ ", a) && strchr("-_ ", b));
}

/* Insertions, deletions, changes and swaps of neighbours: optimal string alignment. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[MAX_WORD + 1][MAX_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = CB_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = CB_MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = CB_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

const char *cb_suggest(const char *word, const char *const *names, size_t count)
{
    const size_t word_length = strlen(word);
    const char *best = NULL;
    size_t best_distance = SIZE_MAX;
    for (size_t i = 0; i < count && word_length <= MAX_WORD; i++) {
        const size_t name_length = strlen(names[i]);
        if (name_length > MAX_WORD)
            continue;
        const size_t distance = edit_distance(word, word_length, names[i], name_length);
        const size_t shorter = CB_MIN(word_length, name_length);
        const size_t longer = CB_MAX(word_length, name_length);
        const bool slip = distance <= CB_MIN((longer + 1) / 3, 3) && distance < shorter;
        const bool cut_short = shorter >= 3 && !edit_distance(word, shorter, names[i], shorter);
        if ((slip || cut_short) && distance < best_distance) {
            best = names[i];
            best_distance = distance;
        }
    }
    return best;
}

void cb_error_unknown(cb_error *error, cb_status status, const char *what, const char *word,
                      const char *const *names, size_t count)
{
    const char *near = cb_suggest(word, names, count);
    if (near) {
        cb_error_set(error, status, "unknown %s \"%.200s\"; did you mean \"%s\"?", what, word,
                     near);
        return;
    }
    cb_error_set(error, status, "unknown %s \"%.200s\"", what, word);
    for (size_t i = 0; error && i < count && count <= MAX_LISTED; i++) {
        const char *joint = i == 0 ? "; expected " : i + 1 < count ? ", " : " or ";
        cb_error_set(error, status, "%s%s%s", error->message, joint, names[i]);
    }
}

bool cb_choose(const char *what, const char *word, const char *const *names, size_t count,
               cb_status status, size_t *index, cb_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (cb_text_same(word, names[i])) {
            *index = i;
            return true;
        }
    }
    return cb_fail_unknown(error, status, what, word, names, count);
}

/* The bytes of the space that starts `text`, or 0. The no-break, narrow no-break and zero-width
 * spaces count, and so does a stray byte order mark. */
static size_t space_length(const char *text)
{
    static const char *const wide[] = {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x8b", "\xef\xbb\xbf"};
    if (*text == ' ' || *text == '\t' || *text == '\n' || *text == '\r')
        return 1;
    for (size_t i = 0; (*text & 0x80) && i < CB_COUNT_OF(wide); i++) {
        if (strncmp(text, wide[i], strlen(wide[i])) == 0)
            return strlen(wide[i]);
    }
    return 0;
}

char *cb_text_trim(char *text)
{
    while (space_length(text))
        text += space_length(text);
    char *end = text;
    for (char *at = text; *at;) {
        const size_t space = space_length(at);
        at += space ? space : 1;
        if (!space)
            end = at;
    }
    *end = '\0';
    return text;
}

bool cb_text_same(const char *a, const char *b)
{
    for (; *a && cb_ascii_lower(*a) == cb_ascii_lower(*b); a++)
        b++;
    return !*a && !*b;
}

size_t cb_utf8_length(const char *text, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)text;
    if (size == 0 || bytes[0] < 0x80)
        return size > 0;
    const size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || length > size)
        return 0;
    uint32_t code = bytes[0] & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}
