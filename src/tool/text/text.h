/* Text as people save and type it. All of it is UTF-8, and nothing here depends on the locale. */
#ifndef CB_TEXT_TEXT_H
#define CB_TEXT_TEXT_H

#include <stdio.h>

#include "base/words.h"

/* How many bytes at the start are well-formed UTF-8 with no zero among them. */
size_t cb_text_span(const char *bytes, size_t size);

/* Gives a string with no byte order mark, whose lines end in \n alone. The caller frees *text.
 * Bytes that are not UTF-8 are an error that gives the line but no file name. */
bool cb_text_decode(const void *bytes, size_t size, char **text, cb_error *error);

/* Writes the character that starts `text`, and returns what follows it. A byte that is not UTF-8,
 * as a damaged save may have in a block's name, is written as U+FFFD. */
const char *cb_text_put_character(FILE *file, const char *text);

/* ---- The values of options. A bad one is a usage error, whose message names no option. ---- */

/* Exactly `count` numbers from `min` to `max`, with `separator` between them. */
bool cb_args_integers(const char *text, char separator, size_t count, int32_t min, int32_t max,
                      int32_t *values, cb_error *error);
bool cb_args_reals(const char *text, char separator, size_t count, double min, double max,
                   double *values, cb_error *error);
bool cb_args_seed(const char *text, uint64_t *seed, cb_error *error);

#endif
