/* Shell patterns, as fnmatch reads them with no flags in the C locale. Windows has no fnmatch, and
 * one matcher for all systems means that a rules file classes blocks alike on each. */
#include <ctype.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/file_name.h"

/* If "[:NAME:]" starts at *at, moves past it and adds whether it holds `c` to *found. */
static bool take_class(const char **at, unsigned char c, bool *found)
{
    static const struct {
        const char *name;
        int (*holds)(int);
    } classes[] = {
        {"[:alnum:]", isalnum}, {"[:alpha:]", isalpha}, {"[:blank:]", isblank},
        {"[:cntrl:]", iscntrl}, {"[:digit:]", isdigit}, {"[:graph:]", isgraph},
        {"[:lower:]", islower}, {"[:print:]", isprint}, {"[:punct:]", ispunct},
        {"[:space:]", isspace}, {"[:upper:]", isupper}, {"[:xdigit:]", isxdigit},
    };
    for (size_t i = 0; i < CB_COUNT_OF(classes); i++) {
        const size_t length = strlen(classes[i].name);
        if (strncmp(*at, classes[i].name, length) == 0) {
            *at += length;
            *found |= c < 0x80 && classes[i].holds(c);
            return true;
        }
    }
    return false;
}

static unsigned char take_character(const char **at)
{
    *at += **at == '\\' && (*at)[1];
    return (unsigned char)*(*at)++;
}

/* `at` follows a "[". Returns the end of the set, or NULL if it is never closed. */
static const char *match_set(const char *at, unsigned char c, bool *matches)
{
    const bool negated = *at == '!' || *at == '^';
    bool found = false;
    at += negated;
    for (const char *first = at; *at != ']' || at == first;) {
        if (!*at)
            return NULL;
        if (take_class(&at, c, &found))
            continue;
        const unsigned char low = take_character(&at);
        unsigned char high = low;
        if (at[0] == '-' && at[1] && at[1] != ']') {
            at++;
            high = take_character(&at);
        }
        found |= low <= c && c <= high;
    }
    *matches = found != negated;
    return at + 1;
}

/* Returns the pattern after its first element if that matches `c`, and otherwise NULL. */
static const char *match_one(const char *pattern, unsigned char c)
{
    bool matches = false;
    const char *end = *pattern == '[' ? match_set(pattern + 1, c, &matches) : NULL;
    if (end)
        return matches ? end : NULL;
    if (*pattern == '?')
        return pattern + 1;
    if (!*pattern || strcmp(pattern, "\\") == 0)
        return NULL;
    return take_character(&pattern) == c ? pattern : NULL;
}

bool cb_pattern_matches(const char *pattern, const char *text)
{
    /* Only the last star need ever take more, so the time is at most the product of the lengths. */
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if ((pattern = match_one(pattern, (unsigned char)*text))) {
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++star_end;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}
