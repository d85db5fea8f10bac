#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "tool/text/text.h"

typedef struct encoding {
    size_t mark_size, unit_size;
    bool big_endian;
} encoding;

typedef struct output {
    char *text;
    size_t size;
    bool after_return;
} output;

/* Without a mark, the zeroes round a first character that is ASCII give the encoding away. */
static encoding detect(const uint8_t *bytes, size_t size)
{
    if (size >= 4 && bytes[2] == 0 && bytes[3] == 0 && bytes[0] != 0) {
        const bool marked = bytes[0] == 0xff && bytes[1] == 0xfe;
        if (marked || bytes[1] == 0)
            return (encoding){marked ? 4 : 0, 4, false};
    }
    if (size >= 4 && bytes[0] == 0 && bytes[1] == 0)
        return (encoding){bytes[2] == 0xfe && bytes[3] == 0xff ? 4 : 0, 4, true};
    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        return (encoding){3, 1, false};
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return (encoding){2, 2, bytes[0] == 0xfe};
    if (size >= 2 && size % 2 == 0 && (bytes[0] == 0 || bytes[1] == 0))
        return (encoding){0, 2, bytes[0] == 0};
    return (encoding){0, 1, false};
}

static void put(output *out, uint32_t code)
{
    const bool repeat = code == '\n' && out->after_return;
    out->after_return = code == '\r';
    if (code < 0x80) {
        if (!repeat)
            out->text[out->size++] = (char)(code == '\r' ? '\n' : code);
        return;
    }
    const int extra = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    out->text[out->size++] = (char)(uint8_t)(0xff80U >> extra | code >> (6 * extra));
    for (int i = extra - 1; i >= 0; i--)
        out->text[out->size++] = (char)(0x80 | (code >> (6 * i) & 0x3f));
}

static uint32_t from_windows_1252(uint8_t byte)
{
    static const uint16_t high[32] = {
        0x20ac, 0x0081, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008d, 0x017d, 0x008f, 0x0090, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0x009d, 0x017e, 0x0178,
    };
    return byte >= 0x80 && byte < 0xa0 ? high[byte - 0x80] : byte;
}

/* Both decoders return the offset of the first byte that is not text, or `size`. */
static size_t decode_narrow(const uint8_t *bytes, size_t at, size_t size, output *out)
{
    while (at < size && bytes[at] != 0) {
        const size_t length =
            bytes[at] < 0x80 ? 1 : cb_utf8_length((const char *)bytes + at, size - at);
        if (length <= 1) {
            put(out, from_windows_1252(bytes[at++]));
            continue;
        }
        memcpy(out->text + out->size, bytes + at, length);
        out->size += length;
        out->after_return = false;
        at += length;
    }
    return at;
}

static uint32_t unit_at(const uint8_t *bytes, encoding from)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < from.unit_size; i++)
        unit = unit << 8 | bytes[from.big_endian ? i : from.unit_size - 1 - i];
    return unit;
}

static size_t decode_wide(const uint8_t *bytes, size_t size, encoding from, output *out)
{
    size_t at = from.mark_size;
    for (; size - at >= from.unit_size; at += from.unit_size) {
        uint32_t code = unit_at(bytes + at, from);
        if (from.unit_size == 2 && code >> 10 == 0xd800 >> 10 && size - at >= 4) {
            const uint32_t low = unit_at(bytes + at + 2, from);
            if (low >> 10 == 0xdc00 >> 10) {
                code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
                at += 2;
            }
        }
        if (code == 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
            break;
        put(out, code);
    }
    return at;
}

bool cb_text_decode(const void *bytes, size_t size, char **text, cb_error *error)
{
    const encoding from = detect(bytes, size);
    /* No byte grows to more than three. */
    output out = {.text = size < SIZE_MAX / 4 ? malloc(3 * size + 1) : NULL};
    if (!out.text)
        return cb_fail_memory(error);
    const size_t end = from.unit_size == 1 ? decode_narrow(bytes, from.mark_size, size, &out)
                                           : decode_wide(bytes, size, from, &out);
    if (end < size) {
        free(out.text);
        return cb_fail(error, CB_ERR_INPUT, "byte %zu: expected text, but found %s", end,
                       size - end < from.unit_size ? "half a character" : "binary data");
    }
    /* DOS editors end a file with Ctrl-Z. */
    out.size -= out.size > 0 && out.text[out.size - 1] == 0x1a;
    out.text[out.size] = '\0';
    char *fitted = realloc(out.text, out.size + 1);
    *text = fitted ? fitted : out.text;
    return true;
}
