/* Text as people save it. Nothing here depends on the locale. */
#ifndef CB_TEXT_TEXT_H
#define CB_TEXT_TEXT_H

#include "base/words.h"

/* Turns UTF-8, UTF-16 or UTF-32 (with or without a byte order mark) or Windows-1252, which holds
 * Latin-1, into a UTF-8 string whose lines end in \n alone. The caller frees *text. Bytes that are
 * not text, such as a zero, are an error that gives the place but no file name. */
bool cb_text_decode(const void *bytes, size_t size, char **text, cb_error *error);

#endif
