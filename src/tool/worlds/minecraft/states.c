#include "tool/worlds/minecraft/states.h"

#include <string.h>

#include "base/array.h"
#include "tool/worlds/minecraft/block_classes.h"

#define NAMESPACE "minecraft:"
enum { PREFIX = sizeof NAMESPACE - 1 };

static bool knows(const char *name)
{
    return strncmp(name, NAMESPACE, PREFIX) == 0 && cb_minecraft_has(name + PREFIX);
}

bool cb_minecraft_begin(cb_loader *loader, cb_error *error)
{
    cb_block air;
    loader->knows = knows;
    return cb_loader_block(loader, NAMESPACE "air", CB_AIR, &air, error);
}

/* `properties` is a compound, or the text from the bracket on. */
static bool has_property(cb_nbt properties, const char *key, const char *value)
{
    if (properties.type == CB_NBT_STRING) {
        char wanted[32];
        snprintf(wanted, sizeof wanted, "%s=%s", key, value);
        for (size_t start = 1, end = 1; end < properties.size; end++) {
            if (properties.data[end] != ',' && properties.data[end] != ']')
                continue;
            const cb_nbt pair = {CB_NBT_STRING, .data = properties.data + start,
                                 .size = end - start};
            if (cb_nbt_is(pair, wanted))
                return true;
            start = end + 1;
        }
        return false;
    }
    const cb_nbt tag = cb_nbt_get(properties, key);
    int32_t number;
    if (!cb_nbt_int(tag, &number))
        return cb_nbt_is(tag, value);
    return strcmp(value, "true") == 0 ? number != 0 : number == value[0] - '0' && !value[1];
}

static cb_block_class class_of_state(const char *name, cb_nbt properties)
{
    const size_t length = strlen(name);
    if (length > 5 && strcmp(name + length - 5, "_slab") == 0 && cb_minecraft_has(name))
        return has_property(properties, "type", "double") ? CB_OPAQUE : CB_CLEAR;
    if (strcmp(name, "snow") == 0)
        return has_property(properties, "layers", "8") ? CB_OPAQUE : CB_CLEAR;
    if (strcmp(name, "piston") == 0 || strcmp(name, "sticky_piston") == 0)
        return has_property(properties, "extended", "true") ? CB_CLEAR : CB_OPAQUE;
    return cb_minecraft_class(name);
}

static bool split_entry(cb_nbt entry, cb_nbt *name, cb_nbt *properties, cb_error *error)
{
    static const char *const keys[] = {"Name", "id", "", "Properties", "properties"};
    cb_nbt found[CB_COUNT_OF(keys)];
    cb_nbt_pick(entry, keys, CB_COUNT_OF(keys), found);
    *name = found[0].type ? found[0] : found[1].type ? found[1] : found[2].type ? found[2] : entry;
    *properties = found[3].type ? found[3] : found[4];
    if (name->type != CB_NBT_STRING || (properties->type && properties->type != CB_NBT_COMPOUND))
        return cb_fail(error, CB_ERR_INPUT,
                       "a palette entry is in a form that is not understood: expected a string, or "
                       "a compound with a Name or an id");
    const uint8_t *bracket = memchr(name->data, '[', name->size);
    if (bracket) {
        const size_t length = (size_t)(bracket - name->data);
        *properties = (cb_nbt){CB_NBT_STRING, .data = bracket, .size = name->size - length};
        name->size = length;
    }
    return true;
}

bool cb_minecraft_state(cb_loader *loader, cb_nbt entry, cb_block *block, cb_error *error)
{
    cb_nbt tag;
    cb_nbt properties;
    char text[PREFIX + CB_MAX_BLOCK_NAME + 1];
    memcpy(text, NAMESPACE, PREFIX);
    if (!split_entry(entry, &tag, &properties, error) ||
        !cb_name_copy(text + PREFIX, tag.data, tag.size, error))
        return false;
    const char *name = strchr(text + PREFIX, ':') ? text + PREFIX : text;
    const bool vanilla = strncmp(name, NAMESPACE, PREFIX) == 0;
    return cb_loader_block(
        loader, name, vanilla ? class_of_state(name + PREFIX, properties) : CB_CLEAR, block, error);
}
