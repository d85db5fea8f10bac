/* Numbers and names as people type them. Nothing here depends on the locale. */
#ifndef CB_BASE_WORDS_H
#define CB_BASE_WORDS_H

#include "cullbench.h"

/* The length of the well-formed UTF-8 sequence that starts `text`, or 0 if there is none. */
size_t cb_utf8_length(const char *text, size_t size);

/* ---- Numbers ---- */

/* The whole text must be one finite decimal number: no spaces, hexadecimal, "inf" or "nan". */
bool cb_parse_real(const char *text, double *value);
/* The whole text must be decimal digits after an optional sign, and must fit. */
bool cb_parse_integer(const char *text, int64_t *value);

#define CB_REAL_TEXT_SIZE 40

/* Writes a short text that reads back as exactly `value`, and returns it. */
const char *cb_format_real(double value, char text[CB_REAL_TEXT_SIZE]);

/* ---- Words ---- */

/* The name that `word` is most likely a slip for, or NULL if none is near. */
const char *cb_suggest(const char *word, const char *const *names, size_t count);

/* Sets the message `unknown WHAT "WORD"; did you mean "NAME"?`, or lists the names when none is
 * near. cb_fail_unknown does the same and is false. */
void cb_error_unknown(cb_error *error, cb_status status, const char *what, const char *word,
                      const char *const *names, size_t count);
#define cb_fail_unknown(...) (cb_error_unknown(__VA_ARGS__), false)

/* Finds `word` among the names, in any letter case, or fails as above. */
bool cb_choose(const char *what, const char *word, const char *const *names, size_t count,
               cb_status status, size_t *index, cb_error *error);

/* Cuts spaces, tabs, line ends and no-break spaces from both ends, in place. */
char *cb_text_trim(char *text);
/* Ignores the case of ASCII letters. */
bool cb_text_same(const char *a, const char *b);

static inline char cb_ascii_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static inline bool cb_ascii_digit(char c)
{
    return c >= '0' && c <= '9';
}

#endif
