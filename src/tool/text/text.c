#include "tool/text/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "tool/system/magic.h"

size_t cb_text_span(const char *bytes, size_t size)
{
    size_t at = 0;
    for (size_t length = 1; length && at < size && bytes[at]; at += length)
        length = (unsigned char)bytes[at] < 0x80 ? 1 : cb_utf8_length(bytes + at, size - at);
    return at;
}

bool cb_text_decode(const void *bytes, size_t size, char **text, cb_error *error)
{
    const char *in = bytes, *name = cb_magic_name(bytes, size);
    const size_t valid = cb_text_span(in, size);
    if (valid < size && name)
        return cb_fail(error, CB_ERR_INPUT, "expected text, but this is %s", name);
    if (valid < size) {
        size_t line = 1;
        for (size_t i = 0; i < valid; i++)
            line += in[i] == '\n';
        return cb_fail(error, CB_ERR_INPUT, "line %zu: not UTF-8 text; " CB_SAVE_AS_UTF8, line);
    }
    char *out = *text = malloc(size + 1);
    if (!out)
        return cb_fail_memory(error);
    for (size_t i = size >= 3 && !memcmp(in, "\xef\xbb\xbf", 3) ? 3 : 0; i < size; i++)
        if (in[i] != '\n' || i == 0 || in[i - 1] != '\r')
            *out++ = in[i] == '\r' ? '\n' : in[i];
    *out = '\0';
    return true;
}

const char *cb_text_put_character(FILE *file, const char *text)
{
    const size_t length = cb_utf8_length(text, strnlen(text, 4));
    fwrite(length ? text : "\xef\xbf\xbd", 1, length ? length : 3, file);
    return text + (length ? length : 1);
}

/* ---- The values of options ---- */

/* Fills `integers`, or `reals` if that is NULL. */
static bool parse_list(const char *text, char separator, size_t count, double min, double max,
                       int32_t *integers, double *reals, cb_error *error)
{
    const char *start = text;
    for (size_t i = 0; i < count; i++) {
        const char *end = count > 1 ? strchrnul(start, separator) : start + strlen(start);
        char copy[128];
        if ((*end == '\0') != (i + 1 == count))
            return cb_fail(error, CB_ERR_USAGE,
                           "expected %zu numbers with \"%c\" between them, not \"%.60s\"", count,
                           separator, text);
        const bool fits = snprintf(copy, sizeof copy, "%.*s", (int)(end - start), start) < 128;
        const char *field = cb_text_trim(copy);
        double value = 0;
        if (!fits || !cb_parse_real(field, &value) || value < min || value > max ||
            (integers && !cb_parse_integer(field, &(int64_t){0})))
            return cb_fail(error, CB_ERR_USAGE,
                           "expected a %snumber from %.10g to %.10g, not \"%.60s\"",
                           integers ? "whole " : "", min, max, field);
        if (integers)
            integers[i] = (int32_t)value;
        else
            reals[i] = value;
        start = end + 1;
    }
    return true;
}

bool cb_args_integers(const char *text, char separator, size_t count, int32_t min, int32_t max,
                      int32_t *values, cb_error *error)
{
    return parse_list(text, separator, count, min, max, values, NULL, error);
}

bool cb_args_reals(const char *text, char separator, size_t count, double min, double max,
                   double *values, cb_error *error)
{
    return parse_list(text, separator, count, min, max, NULL, values, error);
}

bool cb_args_seed(const char *text, uint64_t *seed, cb_error *error)
{
    errno = 0;
    *seed = strtoull(text, NULL, 10);
    return (errno == 0 && *text && !text[strspn(text, "0123456789")]) ||
           cb_fail(error, CB_ERR_USAGE, "expected a whole number from 0 to 2^64 - 1, not \"%.60s\"",
                   text);
}
