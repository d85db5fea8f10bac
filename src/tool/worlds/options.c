#include "tool/worlds/options.h"

const cb_import_option cb_import_option_list[CB_IMPORT_OPTION_COUNT] = {
    {"blocks", "FILE", "A table of block names or patterns and their classes",
     offsetof(cb_import_options, blocks), true},
    {"dimension", "NAME", "Minecraft: overworld (the default), nether, end or NAMESPACE:NAME",
     offsetof(cb_import_options, dimension), false},
    {"crop", "X0,Z0:X1,Z1", "Load only these blocks; X0,Y0,Z0:X1,Y1,Z1 also limits the height",
     offsetof(cb_import_options, crop), false},
    {"origin", "X,Y,Z", ".npy: where the first element goes", offsetof(cb_import_options, origin),
     false},
    {"axes", "ORDER", ".npy: the world axis of each index in turn, as in xyz",
     offsetof(cb_import_options, axes), false},
    {"block-metres", "M", "Height maps: the size of a block (default 1)",
     offsetof(cb_import_options, block_metres), false},
    {"sample-metres", "APART[,UP]",
     "Height maps: from one sample to the next (in a PNG, a block by default), and the height of a "
     "value of 1 (default 1)",
     offsetof(cb_import_options, sample_metres), false},
    {"skip-damaged", NULL, "Leave out damaged chunks and go on",
     offsetof(cb_import_options, skip_damaged), false},
    {"keep-unfinished", NULL, "Also load chunks that the game has not finished generating",
     offsetof(cb_import_options, keep_unfinished), false},
    {"skip-unfinished", NULL,
     "Luanti: also leave out terrain that spills into unfinished map blocks",
     offsetof(cb_import_options, skip_unfinished), false},
    {"load", "all|reach",
     "With a path: load all of a save, or only what the path reaches (usual for a large one)",
     offsetof(cb_import_options, load), false},
};

const char *cb_import_option_get(const cb_import_options *options, size_t index)
{
    const void *member = (const char *)options + cb_import_option_list[index].offset;
    if (cb_import_option_list[index].value_name)
        return *(const char *const *)member;
    return *(const bool *)member ? "" : NULL;
}

void cb_import_option_set(cb_import_options *options, size_t index, const char *text)
{
    void *member = (char *)options + cb_import_option_list[index].offset;
    if (cb_import_option_list[index].value_name)
        *(const char **)member = text;
    else
        *(bool *)member = text != NULL;
}
