#include "tool/worlds/minecraft/save.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tool/system/file_name.h"
#include "tool/worlds/minecraft/states.h"

/* ---- level.dat ---- */

static bool read_id_table(cb_tree *tree, const char *path, cb_id_table *table, cb_error *error)
{
    cb_bytes bytes = {0};
    const bool ok =
        cb_tree_read(tree, path, CB_MAX_INFLATED_CHUNK, &bytes, error) &&
        (cb_id_table_parse(table, bytes.data, bytes.size, error) || cb_fail_in(error, "%s", path));
    cb_bytes_free(&bytes);
    return ok;
}

/* Takes a folder's level.dat, or like the game its level.dat_old, unless that knows less than the
 * one taken before. Returns whether the folder has either. */
static bool take_settings(cb_minecraft_save *save, const char *folder)
{
    static const char *const names[] = {"level.dat", "level.dat_old"};
    cb_tree *tree = save->regions.tree;
    cb_id_table *ids = &save->regions.columns.ids;
    cb_error problems[2] = {0};
    bool found = false;
    for (size_t i = 0; i < 2; i++) {
        cb_id_table table = {0};
        if (!cb_tree_has(tree, folder, names[i]))
            continue;
        found = true;
        if (!read_id_table(tree, cb_tree_join(tree, folder, names[i]), &table, &problems[i]))
            continue;
        const bool knows_more = table.count > 0 || ids->version == CB_VERSION_UNKNOWN;
        cb_id_table_free(knows_more ? ids : &table);
        if (knows_more)
            *ids = table;
        return true;
    }
    if (found)
        save->unread_settings = problems[problems[0].status == CB_OK];
    return found;
}

/* The regions may be as deep as SAVE/dimensions/NAMESPACE/NAME/region. A server also gives each
 * dimension a level.dat of its own, and Forge's table may be in the main one alone. */
static bool find_settings(cb_minecraft_save *save, const char *regions, cb_error *error)
{
    enum { MOST_LEVELS_UP = 4 };
    cb_tree *tree = save->regions.tree;
    const cb_id_table *ids = &save->regions.columns.ids;
    const char *folder = cb_tree_absolute(tree, regions);
    for (int level = 0; level <= MOST_LEVELS_UP && ids->count == 0; level++) {
        if (take_settings(save, folder) && strncmp(cb_path_name(folder), "DIM", 3) != 0) {
            const char *main_world = ids->count ? NULL : cb_server_main_world(tree, folder);
            if (main_world)
                take_settings(save, main_world);
            break;
        }
        folder = cb_tree_absolute(tree, cb_tree_join(tree, folder, ".."));
    }
    return save->unread_settings.status != CB_ERR_MEMORY || cb_fail_memory(error);
}

/* ---- Regions ---- */

static bool begin(cb_minecraft_save *save, cb_loader *loader, const char *folder,
                  const char *a_region, cb_error *error)
{
    loader->report.format = cb_path_has_suffix(a_region, ".mcr")      ? "mcregion"
                            : cb_path_has_suffix(a_region, ".linear") ? "linear"
                                                                      : "anvil";
    loader->report.unit = "chunk columns";
    return cb_minecraft_begin(loader, error) && find_settings(save, folder, error);
}

bool cb_minecraft_open(cb_minecraft_save *save, cb_loader *loader, cb_tree *tree,
                       const char *folder, const char *dimension, cb_error *error)
{
    *save = (cb_minecraft_save){.regions = {.columns.loader = loader, .tree = tree}};
    const cb_dimension *found = &save->dimension;
    if (!cb_dimension_find(tree, folder, dimension, &save->dimension, error))
        return false;
    if (found->name)
        cb_import_report_note(&loader->report, "read its only dimension, %s", found->name);
    if (found->passed_over)
        cb_import_report_note(&loader->report, "%s is left out, as the game would leave it out",
                              found->passed_over);
    /* Even those that will not be read are inputs, which no output may replace. */
    for (size_t i = 0; i < found->regions.count; i++)
        cb_tree_has(tree, found->folder, found->regions.names[i]);
    return begin(save, loader, found->folder, found->regions.names[0], error);
}

bool cb_minecraft_read(cb_minecraft_save *save, cb_error *error)
{
    const cb_dimension *dimension = &save->dimension;
    for (size_t i = 0; i < dimension->regions.count; i++) {
        const char *name = dimension->regions.names[i];
        int32_t x = 0, z = 0;
        cb_region_suffix(name, &x, &z);
        if (!cb_loader_wants_region(save->regions.columns.loader, x, z))
            continue;
        if (!cb_region_check_format(name, error))
            return cb_fail_in(error, "%s",
                              cb_tree_join(save->regions.tree, dimension->folder, name));
        if (cb_region_repeats(&dimension->regions, i))
            return cb_fail(error, CB_ERR_INPUT,
                           "%s: %s and %s are the same region; remove the one that is not in use",
                           dimension->folder, dimension->regions.names[i - 1], name);
        char *path = cb_path_join(dimension->folder, name);
        const bool ok = cb_region_read_file(&save->regions, path, error);
        free(path);
        if (!ok)
            return false;
    }
    return true;
}

bool cb_minecraft_read_region(cb_minecraft_save *save, cb_loader *loader, cb_tree *tree,
                              const char *path, const cb_bytes *bytes, cb_error *error)
{
    *save = (cb_minecraft_save){.regions = {.columns.loader = loader, .tree = tree}};
    return begin(save, loader, cb_tree_join(tree, path, ".."), path, error) &&
           (bytes ? cb_region_read(&save->regions, path, bytes->data, bytes->size, error)
                  : cb_region_read_file(&save->regions, path, error));
}

void cb_minecraft_add_notes(const cb_minecraft_save *save)
{
    const cb_column_reader *columns = &save->regions.columns;
    cb_import_report *report = &columns->loader->report;
    if (columns->relocated)
        cb_import_report_note(report,
                              "%" PRIu64 " chunk columns give coordinates in another region; as "
                              "in the game, they are put where their file's name says",
                              columns->relocated);
    if (columns->ids.used && columns->ids.count == 0 && save->unread_settings.status != CB_OK)
        cb_import_report_note(report, "if the save has mods, their blocks may be misnamed: %s",
                              save->unread_settings.message);
    if (columns->ids.assumed_1_8)
        cb_import_report_note(report,
                              "no level.dat gives the game's version, so ids 165 to 197 are taken "
                              "as those of 1.8; in an older save they are mods' blocks");
}

void cb_minecraft_free(cb_minecraft_save *save)
{
    cb_region_reader_free(&save->regions);
    cb_listing_free(&save->dimension.regions);
}
