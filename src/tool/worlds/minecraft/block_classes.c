#include "tool/worlds/minecraft/block_classes.h"

#include <string.h>

#include "base/array.h"
#include "tool/worlds/loader.h"
#include "tool/worlds/minecraft/block_names.h"

static const char *const not_drawn[] = {"barrier", "light", "moving_piston", "structure_void"};

cb_block_class cb_minecraft_class(const char *name)
{
    if (cb_name_listed(name, opaque_names, CB_COUNT_OF(opaque_names)))
        return CB_OPAQUE;
    return cb_name_listed(name, not_drawn, CB_COUNT_OF(not_drawn)) ? CB_AIR : CB_CLEAR;
}

bool cb_minecraft_has(const char *name)
{
    if (cb_name_listed(name, other_names, CB_COUNT_OF(other_names)) ||
        cb_minecraft_class(name) != CB_CLEAR)
        return true;
    for (size_t id = 0; id < CB_NUMBERED_BLOCKS; id++)
        if (cb_numbered_blocks[id].name && strcmp(name, cb_numbered_blocks[id].name) == 0)
            return true;
    return false;
}
