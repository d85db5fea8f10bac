#include "tool/worlds/minecraft/nbt.h"

#include <string.h>

#include "base/error.h"
#include "tool/system/magic.h"
#include "tool/worlds/inflate.h"

/* Of a number, or of one item of a string or an array. */
static const uint8_t unit_size[] = {0, 1, 2, 4, 8, 4, 8, 1, 1, 0, 0, 4, 8};

static bool truncated(const cb_reader *reader, cb_error *error)
{
    return cb_fail(error, CB_ERR_INPUT, "NBT byte %zu: a tag runs past the end of the data",
                   reader->offset);
}

static bool read_type(cb_reader *reader, cb_nbt_type *type, cb_error *error)
{
    uint8_t byte;
    if (!cb_read_u8(reader, &byte))
        return truncated(reader, error);
    if (byte > CB_NBT_LONGS)
        return cb_fail(error, CB_ERR_INPUT, "NBT byte %zu: unknown tag type %d", reader->offset - 1,
                       byte);
    *type = (cb_nbt_type)byte;
    return true;
}

static bool read_string(cb_reader *reader, cb_nbt *tag)
{
    uint16_t size;
    *tag = (cb_nbt){.type = CB_NBT_STRING};
    if (!cb_read_u16be(reader, &size) || !cb_read_bytes(reader, size, &tag->data))
        return false;
    tag->size = tag->count = size;
    return true;
}

static bool read_tag(cb_reader *reader, cb_nbt_type type, int depth, cb_nbt *tag, cb_error *error);

static bool skip_members(cb_reader *reader, int depth, cb_error *error)
{
    for (;;) {
        cb_nbt_type type;
        cb_nbt tag;
        if (!read_type(reader, &type, error))
            return false;
        if (type == CB_NBT_NONE)
            return true;
        if (!read_string(reader, &tag))
            return truncated(reader, error);
        if (!read_tag(reader, type, depth, &tag, error))
            return false;
    }
}

static bool skip_items(cb_reader *reader, const cb_nbt *list, int depth, cb_error *error)
{
    if (list->item_type <= CB_NBT_DOUBLE)
        return cb_read_skip(reader, (uint64_t)list->count * unit_size[list->item_type]) ||
               truncated(reader, error);
    cb_nbt item;
    for (size_t i = 0; i < list->count; i++)
        if (!read_tag(reader, list->item_type, depth, &item, error))
            return false;
    return true;
}

static bool read_tag(cb_reader *reader, cb_nbt_type type, int depth, cb_nbt *tag, cb_error *error)
{
    if (type == CB_NBT_STRING)
        return read_string(reader, tag) || truncated(reader, error);
    if (depth > CB_MAX_NBT_DEPTH)
        return cb_fail(error, CB_ERR_LIMIT, "NBT byte %zu: nested deeper than the limit of %d",
                       reader->offset, CB_MAX_NBT_DEPTH);
    *tag = (cb_nbt){.type = type};
    uint32_t count = 1;
    if (type == CB_NBT_LIST && !read_type(reader, &tag->item_type, error))
        return false;
    if (type > CB_NBT_DOUBLE && type != CB_NBT_COMPOUND && !cb_read_u32be(reader, &count))
        return truncated(reader, error);
    /* A list of nothing has no items, whatever length it claims. */
    tag->count = type == CB_NBT_LIST && tag->item_type == CB_NBT_NONE ? 0 : count;

    const size_t start = reader->offset;
    bool ok;
    if (type == CB_NBT_COMPOUND)
        ok = skip_members(reader, depth + 1, error);
    else if (type == CB_NBT_LIST)
        ok = skip_items(reader, tag, depth + 1, error);
    else
        ok = cb_read_skip(reader, (uint64_t)count * unit_size[type]) || truncated(reader, error);
    tag->data = reader->data + start;
    tag->size = reader->offset - start;
    return ok;
}

bool cb_nbt_parse(const uint8_t *data, size_t size, cb_nbt *root, cb_error *error)
{
    cb_reader reader = {data, size, 0};
    uint8_t type;
    if (!cb_read_u8(&reader, &type) || type != CB_NBT_COMPOUND)
        return cb_fail(error, CB_ERR_INPUT,
                       "the data is not NBT: it does not start with a compound");
    if (!read_string(&reader, root))
        return truncated(&reader, error);
    return read_tag(&reader, CB_NBT_COMPOUND, 0, root, error);
}

bool cb_nbt_parse_file(const uint8_t *data, size_t size, size_t max_inflated, cb_bytes *inflated,
                       cb_nbt *root, cb_error *error)
{
    if (size == 0 || data[0] == CB_NBT_COMPOUND)
        return cb_nbt_parse(data, size, root, error);
    if (!cb_inflate(&(cb_reader){data, size, 0}, max_inflated, inflated, error))
        return false;
    const char *name = cb_magic_name(inflated->data, inflated->size);
    if (name && inflated->data[0] != CB_NBT_COMPOUND)
        return cb_fail(error, CB_ERR_INPUT, "what it holds is %s; unpack it first", name);
    return cb_nbt_parse(inflated->data, inflated->size, root, error);
}

bool cb_nbt_next(cb_nbt *rest, cb_nbt *name, cb_nbt *item)
{
    cb_reader reader = {rest->data, rest->size, 0};
    cb_nbt_type type = rest->item_type;
    cb_nbt key = {0};
    if (rest->type == CB_NBT_COMPOUND) {
        if (!read_type(&reader, &type, NULL) || type == CB_NBT_NONE || !read_string(&reader, &key))
            return false;
    } else if (rest->type == CB_NBT_LIST && rest->count > 0) {
        rest->count--;
    } else {
        return false;
    }
    if (!read_tag(&reader, type, 0, item, NULL))
        return false;
    if (name)
        *name = key;
    rest->data += reader.offset;
    rest->size -= reader.offset;
    return true;
}

void cb_nbt_pick(cb_nbt compound, const char *const *names, size_t count, cb_nbt *members)
{
    memset(members, 0, count * sizeof *members);
    cb_nbt name;
    cb_nbt member;
    while (compound.type == CB_NBT_COMPOUND && cb_nbt_next(&compound, &name, &member))
        for (size_t i = 0; i < count; i++)
            if (cb_nbt_is(name, names[i]))
                members[i] = member;
}

cb_nbt cb_nbt_get(cb_nbt compound, const char *name)
{
    cb_nbt member;
    cb_nbt_pick(compound, &name, 1, &member);
    return member;
}

bool cb_nbt_int(cb_nbt tag, int32_t *value)
{
    if (tag.type == CB_NBT_BYTE)
        *value = tag.data[0] < 128 ? tag.data[0] : tag.data[0] - 256;
    else if (tag.type == CB_NBT_SHORT)
        *value = (int16_t)cb_u16be(tag.data);
    else if (tag.type == CB_NBT_INT)
        *value = (int32_t)cb_u32be(tag.data);
    else
        return false;
    return true;
}

bool cb_nbt_is(cb_nbt tag, const char *text)
{
    if (tag.type != CB_NBT_STRING)
        return false;
    size_t i = 0;
    while (i < tag.size && text[i] && tag.data[i] == (uint8_t)text[i])
        i++;
    return i == tag.size && !text[i];
}
