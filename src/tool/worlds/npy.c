/* After the magic number come a version, the text of a Python dictionary, and the elements. */
#include "tool/worlds/formats.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tool/system/memory.h"
#include "tool/system/reader.h"
#include "tool/text/text.h"
#include "tool/worlds/placer.h"

enum { MAGIC_SIZE = 6, MAX_HEADER = 1 << 16, MAX_DIGITS = 18 };

typedef struct array {
    char kind; /* b, i, u or f */
    size_t width;
    bool big_endian, fortran_order;
    int64_t shape[3];
} array;

/* ---- The header ---- */

/* What follows `'key':`, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool parse_type(const char *text, array *self, cb_error *error)
{
    static const char *const types[] = {"b1", "i1", "i2", "i4", "i8", "u1",
                                        "u2", "u4", "u8", "f4", "f8"};
    const char *code = text + (text[0] && strchr("<>|=", text[0]));
    const size_t length = strcspn(code, "'\"");
    for (size_t i = 0; length == 2 && i < sizeof types / sizeof *types; i++) {
        if (strncmp(code, types[i], 2) == 0) {
            self->kind = code[0];
            self->width = (size_t)(code[1] - '0');
            self->big_endian = text[0] == '>';
            return true;
        }
    }
    return cb_fail(error, CB_ERR_INPUT,
                   "header: the dtype is not an integer, bool, float32 or float64; save the array "
                   "with astype(numpy.uint16)");
}

static bool parse_shape(const char *text, array *self, cb_error *error)
{
    size_t count = 0;
    if (*text++ != '(')
        return cb_fail(error, CB_ERR_INPUT, "header: expected a shape");
    for (; cb_ascii_digit(*(text += strspn(text, "L, "))); count++) {
        int64_t size = 0;
        for (int digits = 0; cb_ascii_digit(*text); digits++) {
            if (digits == MAX_DIGITS)
                return cb_fail(error, CB_ERR_LIMIT,
                               "header: the shape passes the limit on coordinates");
            size = size * 10 + (*text++ - '0');
        }
        if (count < 3)
            self->shape[count] = size;
    }
    if (*text != ')')
        return cb_fail(error, CB_ERR_INPUT, "header: the shape is not a list of sizes");
    if (count != 3)
        return cb_fail(error, CB_ERR_INPUT, "the array has %zu dimensions; a world needs 3", count);
    return true;
}

static bool read_header(cb_reader *reader, array *self, cb_error *error)
{
    const uint8_t *start;
    const uint8_t *length;
    const uint8_t *text;
    if (!cb_read_bytes(reader, MAGIC_SIZE + 2, &start))
        return cb_fail(error, CB_ERR_INPUT, "the file is truncated in its header");
    const int version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        return cb_fail(error, CB_ERR_INPUT, ".npy version %d; versions 1 to 3 are read", version);
    size_t size = 0;
    if (!cb_read_bytes(reader, version == 1 ? 2 : 4, &length) ||
        !cb_read_bytes(reader, size = version == 1 ? cb_u16le(length) : cb_u32le(length), &text))
        return cb_fail(error, CB_ERR_INPUT, "the file is truncated in its header");
    char *header =
        cb_need_block(strndup((const char *)text, size < MAX_HEADER ? size : MAX_HEADER));
    const char *order = value_of(header, "fortran_order");
    self->fortran_order = strncmp(order, "True", 4) == 0;
    const bool ok =
        parse_type(value_of(header, "descr"), self, error) &&
        parse_shape(value_of(header, "shape"), self, error) &&
        (self->fortran_order || strncmp(order, "False", 5) == 0 ||
         cb_fail(error, CB_ERR_INPUT, "header: expected True or False for fortran_order"));
    free(header);
    return ok;
}

/* ---- The elements ---- */

static uint64_t load_bits(const array *self, const uint8_t *bytes)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < self->width; i++)
        bits = bits << 8 | bytes[self->big_endian ? i : self->width - 1 - i];
    return bits;
}

static double as_real(const array *self, uint64_t bits)
{
    const uint32_t half = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &half, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return self->width == 4 ? narrow : wide;
}

static bool find_block(cb_loader *loader, const array *self, uint64_t bits, cb_block *block,
                       cb_error *error)
{
    char name[32];
    if (self->kind == 'f') {
        const double value = as_real(self, bits);
        if (!(fabs(value) < 1e15) || value != floor(value))
            return cb_fail(error, CB_ERR_INPUT, "%g is not a whole number, so not a block id",
                           value);
        snprintf(name, sizeof name, "id:%" PRId64, (int64_t)value);
    } else if (self->kind == 'i') {
        const uint64_t sign = (uint64_t)1 << (8 * self->width - 1) % 64;
        snprintf(name, sizeof name, "id:%" PRId64, (int64_t)((bits ^ sign) - sign));
    } else {
        snprintf(name, sizeof name, "id:%" PRIu64, self->kind == 'b' ? bits != 0 : bits);
    }
    /* Zero is a block only if the user's table makes it one. */
    const bool is_zero = strcmp(name, "id:0") == 0;
    const cb_block_rule *rule = is_zero ? cb_rules_match(&loader->rules, name, NULL) : NULL;
    if (is_zero && (!rule || rule->is_pattern || rule->block_class == CB_AIR)) {
        *block = 0;
        return true;
    }
    return cb_loader_block(loader, name, CB_OPAQUE, block, error);
}

static bool paint(cb_placer *placer, const array *self, const uint8_t *elements, uint64_t count,
                  cb_error *error)
{
    cb_loader *loader = placer->loader;
    struct {
        uint64_t bits;
        cb_block block;
        bool used;
    } seen[1024] = {0};
    int32_t at[3] = {loader->origin[0], loader->origin[1], loader->origin[2]};
    for (uint64_t i = 0; i < count; i++, elements += self->width) {
        const uint64_t bits = load_bits(self, elements);
        const size_t slot = (size_t)(bits * 0x9e3779b97f4a7c15U >> 54);
        if (!seen[slot].used || seen[slot].bits != bits) {
            if (!find_block(loader, self, bits, &seen[slot].block, error))
                return cb_fail_in(error, "element %" PRIu64, i);
            seen[slot].bits = bits;
            seen[slot].used = true;
        }
        if (!cb_placer_set(placer, at[0], at[1], at[2], seen[slot].block, error))
            return false;
        for (int k = 0; k < 3; k++) {
            const int index = self->fortran_order ? k : 2 - k;
            const int axis = loader->axes[index];
            if (++at[axis] < loader->origin[axis] + self->shape[index])
                break;
            at[axis] = loader->origin[axis];
        }
    }
    return true;
}

static bool knows_none(const char *name)
{
    (void)name;
    return false;
}

bool cb_npy_read(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    cb_reader reader = {data, size, 0};
    array self = {0};
    if (!read_header(&reader, &self, error))
        return false;
    int64_t min[3];
    int64_t extent[3] = {0};
    for (int i = 0; i < 3; i++) {
        min[i] = loader->origin[i];
        extent[loader->axes[i]] = self.shape[i];
    }
    if (!cb_placer_check_box(min, extent, error))
        return false;
    const uint64_t count = (uint64_t)extent[0] * (uint64_t)extent[1] * (uint64_t)extent[2];
    if (count * self.width != cb_reader_left(&reader))
        return cb_fail(error, CB_ERR_INPUT,
                       "%sits shape needs %" PRIu64 " bytes after the header, and there are %zu",
                       count * self.width > cb_reader_left(&reader) ? "the file is truncated: "
                                                                    : "",
                       count * self.width, cb_reader_left(&reader));
    loader->knows = knows_none;
    loader->report.unknown_class = CB_OPAQUE;
    cb_placer placer = {.loader = loader};
    return cb_placer_close(&placer, paint(&placer, &self, data + reader.offset, count, error),
                           error);
}
