#include "tool/worlds/minecraft/states.h"

#include <string.h>

#include "base/array.h"
#include "tool/worlds/minecraft/block_classes.h"

#define NAMESPACE "minecraft:"
enum { PREFIX = sizeof NAMESPACE - 1, MAX_STATES = 1024 };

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

/* Writes "KEY=VALUE,..." from a compound, or from the text between a name's brackets. Some newer
 * saves store numbers, and bytes for true and false. */
static const char *write_states(cb_nbt properties, char text[MAX_STATES])
{
    int used = 0;
    text[0] = '\0';
    if (properties.type == CB_NBT_STRING && properties.size >= 2)
        snprintf(text, MAX_STATES, "%.*s", (int)properties.size - 2,
                 (const char *)properties.data + 1);
    for (cb_nbt key, value; properties.type == CB_NBT_COMPOUND && used < MAX_STATES &&
                            cb_nbt_next(&properties, &key, &value);) {
        char digits[16] = "";
        int32_t number;
        if (cb_nbt_int(value, &number) && value.type == CB_NBT_BYTE && number >> 1 == 0 &&
            !cb_nbt_is(key, "layers"))
            snprintf(digits, sizeof digits, "%s", number ? "true" : "false");
        else if (cb_nbt_int(value, &number))
            snprintf(digits, sizeof digits, "%d", (int)number);
        used += snprintf(text + used, (size_t)(MAX_STATES - used), "%s%.*s=%.*s%s", used ? "," : "",
                         (int)key.size, (const char *)key.data,
                         value.type == CB_NBT_STRING ? (int)value.size : 0,
                         (const char *)value.data, digits);
    }
    return text;
}

static cb_block_class class_of_state(const char *name, cb_nbt properties)
{
    char text[MAX_STATES];
    const size_t length = strlen(name);
    if (length > 5 && strcmp(name + length - 5, "_slab") == 0 && cb_minecraft_has(name))
        return cb_states_have(write_states(properties, text), "type=double") ? CB_OPAQUE : CB_CLEAR;
    if (strcmp(name, "snow") == 0)
        return cb_states_have(write_states(properties, text), "layers=8") ? CB_OPAQUE : CB_CLEAR;
    if (strcmp(name, "piston") != 0 && strcmp(name, "sticky_piston") != 0)
        return cb_minecraft_class(name);
    write_states(properties, text);
    return cb_states_have(text, "extended=true") || cb_states_have(text, "extended=1") ? CB_CLEAR
                                                                                       : CB_OPAQUE;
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
    char states[MAX_STATES];
    return cb_loader_state(
        loader, name, loader->rules.any_states ? write_states(properties, states) : "",
        vanilla ? class_of_state(name + PREFIX, properties) : CB_CLEAR, block, error);
}
