#include "tool/report/export/escape.h"

#include <string.h>

#include "base/array.h"
#include "tool/text/text.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* The C1 controls, and U+FFFE and U+FFFF, which XML forbids. */
static bool is_unprintable(const unsigned char *bytes, size_t length)
{
    if (length == 2)
        return bytes[0] == 0xc2 && bytes[1] < 0xa0;
    if (length == 3)
        return bytes[0] == 0xef && bytes[1] == 0xbf && bytes[2] >= 0xbe;
    return bytes[0] == 0x7f;
}

/* Writes the character that starts the text, and returns what follows it. */
static const char *put_character(FILE *file, const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    const size_t length = cb_utf8_length(text, strnlen(text, 4));
    if (bytes[0] < ' ') /* its picture, from U+2400 on */
        fprintf(file, "\xe2\x90%c", 0x80 + bytes[0]);
    else if (is_unprintable(bytes, length))
        fputs(REPLACEMENT_CHARACTER, file);
    else
        cb_text_put_character(file, text);
    return text + CB_MAX(length, 1);
}

void cb_put_xml(FILE *file, const char *text)
{
    while (*text) {
        /* A reader would turn a bare tab or line end in an attribute into a space. */
        if (strchr("<>&\"'\t\n\r", *text))
            fprintf(file, "&#%d;", *text++);
        else
            text = put_character(file, text);
    }
}

static void put_fence(FILE *file, const char *text)
{
    size_t longest = 0;
    for (size_t run = 0; *text; text++) {
        run = *text == '`' ? run + 1 : 0;
        longest = CB_MAX(longest, run);
    }
    for (size_t i = 0; i <= longest; i++)
        fputc('`', file);
}

static void put_code_span(FILE *file, const char *text, bool in_table)
{
    /* A reader takes one space off each end. */
    const size_t length = strlen(text);
    const bool padded = length == 0 || strchr("` ", text[0]) || strchr("` ", text[length - 1]);
    put_fence(file, text);
    fputs(padded ? " " : "", file);
    for (const char *rest = text; *rest; rest = put_character(file, rest)) {
        if (in_table && *rest == '|')
            fputc('\\', file);
    }
    fputs(padded ? " " : "", file);
    put_fence(file, text);
}

void cb_put_markdown_code(FILE *file, const char *text)
{
    put_code_span(file, text, false);
}

void cb_put_markdown_cell(FILE *file, const char *text)
{
    put_code_span(file, text, true);
}

void cb_put_plain(FILE *file, const char *text)
{
    while (*text)
        text = put_character(file, text);
}
