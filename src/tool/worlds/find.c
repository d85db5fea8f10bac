#include "tool/worlds/find.h"

#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/system/file_name.h"
#include "tool/system/reader.h"
#include "tool/worlds/minecraft/dimensions.h"

/* Deep enough for "Pack/.minecraft/saves/World", and few enough that a home folder fails soon. */
enum { MAX_DEPTH = 4, MAX_FOLDERS = 2000, MAX_LISTED = 8 };

/* Java Edition's level.dat is compressed. Bedrock's starts with a version and its own length. */
static bool has_bedrock_settings(cb_tree *tree, const char *folder)
{
    enum { HEADER = 8, COMPOUND = 10 };
    cb_bytes head = {0};
    const bool found =
        cb_tree_read_head(tree, cb_tree_join(tree, folder, "level.dat"), HEADER + 1, &head, NULL) &&
        head.size > HEADER && cb_u32le(head.data) < 256 && cb_u32le(head.data + 4) < 1 << 24 &&
        head.data[HEADER] == COMPOUND;
    cb_bytes_free(&head);
    return found;
}

static cb_game game_of(cb_tree *tree, const char *folder)
{
    const bool is_leveldb = cb_tree_has(tree, folder, "CURRENT");
    if (cb_tree_has(tree, folder, "db/CURRENT") ||
        (is_leveldb && strcmp(cb_path_name(cb_tree_absolute(tree, folder)), "db") == 0))
        return CB_GAME_BEDROCK;
    if (cb_tree_has(tree, folder, "level.dat"))
        return has_bedrock_settings(tree, folder) ? CB_GAME_BEDROCK : CB_GAME_MINECRAFT;
    if (is_leveldb || cb_tree_has(tree, folder, "world.mt") ||
        cb_tree_has(tree, folder, "map.sqlite") || cb_tree_has(tree, folder, "map.db/CURRENT"))
        return CB_GAME_LUANTI;
    return cb_dimensions_exist(tree, folder) ? CB_GAME_MINECRAFT : CB_GAME_NONE;
}

typedef struct search {
    cb_tree *tree;
    const char *saves[MAX_LISTED];
    size_t count; /* may pass MAX_LISTED */
    size_t folders_left;
} search;

/* macOS adds __MACOSX to the archives that it makes. Minecraft's entities and poi hold region files
 * without terrain. */
static bool is_passed_over(const char *name)
{
    return !strcmp(name, "__MACOSX") || !strcmp(name, "entities") || !strcmp(name, "poi");
}

/* A server's world_nether is part of the world beside it. */
static bool is_server_dimension(cb_tree *tree, const char *folder)
{
    const char *main_world = cb_server_main_world(tree, folder);
    return main_world && game_of(tree, main_world) == CB_GAME_MINECRAFT;
}

/* Finds the saves that are exactly `depth` levels down. A folder that cannot be listed has none. */
static void search_below(search *self, const char *folder, int depth)
{
    cb_listing listing = {0};
    cb_tree_list(self->tree, folder, &listing, NULL);
    for (size_t i = 0; i < listing.count && self->folders_left > 0; i++) {
        const char *child = cb_tree_join(self->tree, folder, listing.names[i]);
        if (is_passed_over(listing.names[i]) || cb_tree_is_file(self->tree, child))
            continue;
        self->folders_left--;
        if (depth > 1) {
            search_below(self, child, depth - 1);
        } else if (game_of(self->tree, child) && !is_server_dimension(self->tree, child)) {
            if (self->count < MAX_LISTED)
                self->saves[self->count] = child;
            self->count++;
        }
    }
    cb_listing_free(&listing);
}

static bool fail_several(const search *self, const char *folder, cb_error *error)
{
    cb_error_set(error, CB_ERR_INPUT, "%s: holds %zu saves; give one of them:", folder,
                 self->count);
    for (size_t i = 0; error && i < CB_MIN(self->count, MAX_LISTED); i++)
        cb_error_set(error, CB_ERR_INPUT, "%s%s \"%s\"", error->message, i ? "," : "",
                     self->saves[i]);
    return false;
}

bool cb_save_find(cb_tree *tree, const char *folder, const char **save, cb_game *game,
                  cb_error *error)
{
    search self = {.tree = tree, .folders_left = MAX_FOLDERS};
    *save = folder;
    *game = game_of(tree, folder);
    for (int depth = 1; !*game && !self.count && depth <= MAX_DEPTH; depth++)
        search_below(&self, folder, depth);
    if (self.count > 1)
        return fail_several(&self, folder, error);
    /* A search that was cut short cannot say that its one save is the only one. */
    if (self.count == 1 && self.folders_left > 0) {
        *save = self.saves[0];
        *game = game_of(tree, *save);
    }
    return true;
}
