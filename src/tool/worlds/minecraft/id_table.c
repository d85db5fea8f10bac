/* The layouts of the table are those of FMLContainer, in each branch of FML and MinecraftForge. */
#include "tool/worlds/minecraft/id_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/memory.h"
#include "tool/worlds/minecraft/block_classes.h"
#include "tool/worlds/minecraft/nbt.h"

#define NAMESPACE "minecraft:"
enum { PREFIX = sizeof NAMESPACE - 1 };

/* The DataVersion of each release's first snapshot. */
enum { VERSION_1_9 = 100, VERSION_1_10 = 501, VERSION_1_11 = 809, VERSION_1_12 = 1022 };

/* ---- level.dat ---- */

/* A name that could not be a block's is dropped, but the id still counts as a mod's. */
static void add_id(cb_id_table *table, int32_t id, cb_nbt space, cb_nbt name)
{
    char text[2 * CB_MAX_BLOCK_NAME + 2];
    const bool has_space = name.size > 0 && memchr(name.data, ':', name.size);
    size_t start = 0;
    bool named = name.type == CB_NBT_STRING;
    if (named && !has_space) {
        named = space.type == CB_NBT_STRING && cb_name_copy(text, space.data, space.size, NULL);
        start = named ? space.size + 1 : 0;
        text[named ? space.size : 0] = ':';
    }
    named = named && start + name.size <= CB_MAX_BLOCK_NAME &&
            cb_name_copy(text + start, name.data, name.size, NULL);
    CB_GROW(table->listed, table->capacity, table->count + 1);
    table->listed[table->count++] = (cb_listed_id){(uint32_t)id, named ? cb_new_copy(text) : NULL};
}

/* A list of {K: name, V: id}. In 1.7 it also holds the items, and a first byte of 1 marks a block.
 */
static void add_pairs(cb_id_table *table, cb_nbt list, bool marked)
{
    static const cb_nbt own_space = {CB_NBT_STRING, .data = (const uint8_t *)NAMESPACE,
                                     .size = PREFIX - 1};
    for (cb_nbt entry; cb_nbt_next(&list, NULL, &entry);) {
        cb_nbt name = cb_nbt_get(entry, "K");
        int32_t id;
        if (name.type != CB_NBT_STRING || !cb_nbt_int(cb_nbt_get(entry, "V"), &id) ||
            (marked && (name.size == 0 || name.data[0] != 1)))
            continue;
        name.data += marked;
        name.size -= marked;
        add_id(table, id, own_space, name);
    }
}

/* Up to 1.6 only items are listed, but a block's item has the block's id. */
static void add_items(cb_id_table *table, cb_nbt list)
{
    enum { ID, MOD, FORCED_MOD, FORCED_NAME, KEYS };
    static const char *const keys[KEYS] = {"ItemId", "ModId", "ForcedModId", "ForcedName"};
    for (cb_nbt entry; cb_nbt_next(&list, NULL, &entry);) {
        cb_nbt tags[KEYS];
        int32_t id;
        cb_nbt_pick(entry, keys, KEYS, tags);
        if (cb_nbt_int(tags[ID], &id) && !cb_nbt_is(tags[MOD], "Minecraft"))
            add_id(table, id, tags[FORCED_MOD].type ? tags[FORCED_MOD] : tags[MOD],
                   tags[FORCED_NAME]);
    }
}

/* Before 1.9 the file has no version, but each release added settings. */
static void read_version(cb_id_table *table, cb_nbt data)
{
    int32_t stated = 0;
    if (!cb_nbt_int(cb_nbt_get(data, "DataVersion"), &stated))
        cb_nbt_int(cb_nbt_get(cb_nbt_get(data, "Version"), "Id"), &stated);
    const cb_nbt rules = cb_nbt_get(data, "GameRules");
    if (stated > 0)
        table->version = stated;
    else if (cb_nbt_get(data, "BorderSize").type || cb_nbt_get(data, "Difficulty").type)
        table->version = CB_VERSION_1_8;
    else if (cb_nbt_get(data, "RandomSeed").type || rules.type)
        table->version = CB_VERSION_1_7;
    table->version_if_old = table->version != CB_VERSION_1_7            ? table->version
                            : cb_nbt_get(rules, "doDaylightCycle").type ? CB_VERSION_1_6
                            : rules.type                                ? CB_VERSION_1_5
                            : cb_nbt_get(data, "allowCommands").type    ? CB_VERSION_1_3
                                                                        : CB_VERSION_1_2;
}

static void settle_version(cb_id_table *table, int32_t version)
{
    table->version = version;
    if (table->version_if_old >= version)
        table->version_if_old = version;
}

static void read_forge(cb_id_table *table, cb_nbt forge)
{
    const cb_nbt registries = cb_nbt_get(forge, "Registries");
    if (registries.type) {
        cb_nbt blocks = cb_nbt_get(registries, "minecraft:blocks");
        if (!blocks.type)
            blocks = cb_nbt_get(registries, "fml:blocks"); /* early in 1.8 */
        if (table->version < CB_VERSION_1_8)
            table->version = table->version_if_old = CB_VERSION_1_8;
        add_pairs(table, cb_nbt_get(blocks, "ids"), false);
        return;
    }
    const cb_nbt both = cb_nbt_get(forge, "ItemData"), items = cb_nbt_get(forge, "ModItemData");
    if (both.type || items.type)
        settle_version(table, both.type ? CB_VERSION_1_7 : CB_VERSION_1_6);
    if (both.type)
        add_pairs(table, both, true);
    else
        add_items(table, items);
}

static int compare_ids(const void *a, const void *b)
{
    const uint32_t first = ((const cb_listed_id *)a)->id, second = ((const cb_listed_id *)b)->id;
    return (first > second) - (first < second);
}

bool cb_id_table_parse(cb_id_table *table, const uint8_t *data, size_t size, cb_error *error)
{
    cb_bytes inflated = {0};
    cb_nbt root;
    const bool ok = cb_nbt_parse_file(data, size, CB_MAX_INFLATED_CHUNK, &inflated, &root, error);
    if (ok) {
        read_version(table, cb_nbt_get(root, "Data"));
        read_forge(table, cb_nbt_get(root, "FML"));
    }
    if (table->count > 1)
        qsort(table->listed, table->count, sizeof *table->listed, compare_ids);
    cb_bytes_free(&inflated);
    return ok;
}

void cb_id_table_free(cb_id_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->listed[i].name);
    free(table->listed);
    *table = (cb_id_table){0};
}

/* ---- Ids ---- */

/* The game reads an older column's ids as its own version's, so level.dat can raise the version. */
int32_t cb_id_table_version(const cb_id_table *table, int32_t own)
{
    if (own > 0)
        return CB_MAX(own, table->version);
    if (own == CB_VERSION_1_1 || table->version == CB_VERSION_UNKNOWN)
        return own == CB_VERSION_1_1 ? own : CB_VERSION_UNKNOWN;
    return own == CB_VERSION_1_6 ? table->version_if_old : table->version;
}

static int32_t first_version_with(uint32_t id)
{
    static const struct {
        uint32_t last_id;
        int32_t version;
    } runs[] = {
        {122, CB_VERSION_1_1}, {124, CB_VERSION_1_2}, {136, CB_VERSION_1_3}, {158, CB_VERSION_1_5},
        {159, CB_VERSION_1_6}, {164, CB_VERSION_1_7}, {169, CB_VERSION_1_8}, {173, CB_VERSION_1_6},
        {175, CB_VERSION_1_7}, {197, CB_VERSION_1_8}, {212, VERSION_1_9},    {217, VERSION_1_10},
        {234, VERSION_1_11},   {252, VERSION_1_12},   {254, INT32_MAX},      {255, VERSION_1_9},
    };
    for (size_t i = 0; i < CB_COUNT_OF(runs); i++)
        if (id <= runs[i].last_id)
            return runs[i].version;
    return INT32_MAX;
}

/* The game's own id for a name, or CB_NUMBERED_BLOCKS. Forge may have given it another. */
static uint32_t own_id_of(const char *name)
{
    if (!name || strncmp(name, NAMESPACE, PREFIX) != 0)
        return CB_NUMBERED_BLOCKS;
    uint32_t id = 0;
    while (id < CB_NUMBERED_BLOCKS &&
           !(cb_numbered_blocks[id].name && !strcmp(cb_numbered_blocks[id].name, name + PREFIX)))
        id++;
    return id;
}

static bool was_moved(const cb_id_table *table, uint32_t id)
{
    for (size_t i = 0; i < table->count; i++) {
        const char *name = table->listed[i].name;
        if (name && !strncmp(name, NAMESPACE, PREFIX) &&
            !strcmp(name + PREFIX, cb_numbered_blocks[id].name))
            return true;
    }
    return false;
}

static cb_block_class class_of(uint32_t own_id, unsigned data)
{
    enum { STICKY_PISTON = 29, PISTON = 33, SNOW_LAYER = 78, EXTENDED = 8, ALL_LAYERS = 7 };
    if ((own_id == PISTON || own_id == STICKY_PISTON) && (data & EXTENDED))
        return CB_CLEAR;
    if (own_id == SNOW_LAYER && (data & ALL_LAYERS) == ALL_LAYERS)
        return CB_OPAQUE;
    return own_id < CB_NUMBERED_BLOCKS ? cb_numbered_blocks[own_id].block_class : CB_CLEAR;
}

bool cb_id_table_block(cb_id_table *table, cb_loader *loader, int32_t version, uint32_t state,
                       cb_block *block, cb_error *error)
{
    const cb_listed_id key = {.id = state >> 4};
    const cb_listed_id *listed =
        table->count ? bsearch(&key, table->listed, table->count, sizeof key, compare_ids) : NULL;
    table->used = true;
    if (listed && listed->name)
        return cb_loader_block(loader, listed->name, class_of(own_id_of(listed->name), state & 15),
                               block, error);
    char name[64];
    const int32_t since = first_version_with(key.id);
    if (listed || since == INT32_MAX || since > version || was_moved(table, key.id)) {
        snprintf(name, sizeof name, "id:%u", (unsigned)key.id);
        return cb_loader_block(loader, name, CB_CLEAR, block, error);
    }
    table->assumed_1_8 |= version == CB_VERSION_UNKNOWN && since == CB_VERSION_1_8;
    snprintf(name, sizeof name, NAMESPACE "%s", cb_numbered_blocks[key.id].name);
    return cb_loader_block(loader, name, class_of(key.id, state & 15), block, error);
}
