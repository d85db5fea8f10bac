/* The user's choices about loading a world. */
#ifndef CB_WORLDS_OPTIONS_H
#define CB_WORLDS_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Each is the text of the option with that name, or NULL. All zeroes gives the defaults. A text
 * that is malformed, or that the format has no use for, is CB_ERR_USAGE. */
typedef struct cb_import_options {
    const char *blocks;        /* a file that gives names or patterns a class */
    const char *dimension;     /* Minecraft: overworld, nether, end or NAMESPACE:NAME */
    const char *crop;          /* X0,Z0:X1,Z1 or X0,Y0,Z0:X1,Y1,Z1, in blocks, half-open */
    const char *origin;        /* .npy: X,Y,Z of the first element */
    const char *axes;          /* .npy: the world axis of each index in turn, as in xyz */
    const char *load;          /* all or reach: how much of a save a scene takes */
    const char *block_metres;  /* height maps: M */
    const char *sample_metres; /* height maps: APART or APART,UP */
    bool skip_damaged;
    bool keep_unfinished; /* also load what the game has not finished generating */
    bool skip_unfinished; /* Luanti: not even the terrain that spills into such map blocks */
} cb_import_options;

/* ---- The members by name, for flags, scenes and results alike ---- */

typedef struct cb_import_option {
    const char *name;       /* as a flag; a JSON key has _ for each dash */
    const char *value_name; /* NULL if the member is a bool rather than text */
    const char *help;
    size_t offset;
    bool is_file;
} cb_import_option;

#define CB_IMPORT_OPTION_COUNT 11
extern const cb_import_option cb_import_option_list[CB_IMPORT_OPTION_COUNT];

/* NULL if the option is not given, and "" for a bool that is set. */
const char *cb_import_option_get(const cb_import_options *options, size_t index);
void cb_import_option_set(cb_import_options *options, size_t index, const char *text);

#endif
