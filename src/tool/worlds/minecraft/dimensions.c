#include "tool/worlds/minecraft/dimensions.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/system/file_name.h"
#include "tool/text/text.h"
#include "tool/worlds/column_set.h"

/* The game's own dimensions. */
static const char *const short_names[] = {"overworld", "nether", "end"};
static const struct {
    const char *id, *number;
    const char *old_folder; /* before 26.1 */
    const char *server_suffix;
} own_dimensions[] = {
    {"overworld", "0", "", ""},
    {"the_nether", "-1", "DIM-1", "_nether"},
    {"the_end", "1", "DIM1", "_the_end"},
};

enum { MAX_NAME = 255, MAX_NAMED = 8 };

/* ---- Region files ---- */

const char *cb_region_suffix(const char *name, int32_t *x, int32_t *z)
{
    char copy[64];
    snprintf(copy, sizeof copy, "%s", name);
    char *rest = copy;
    int64_t values[2];
    if (!cb_text_same(strsep(&rest, "."), "r"))
        return NULL;
    for (size_t i = 0; i < 2; i++) {
        if (!rest || !cb_parse_integer(strsep(&rest, "."), &values[i]) || !rest ||
            values[i] < INT32_MIN / CB_REGION_WIDTH || values[i] > INT32_MAX / CB_REGION_WIDTH)
            return NULL;
    }
    *x = (int32_t)values[0];
    *z = (int32_t)values[1];
    return name + (rest - copy);
}

bool cb_region_check_format(const char *name, cb_error *error)
{
    int32_t x, z;
    const char *suffix = cb_region_suffix(name, &x, &z);
    return !suffix || cb_text_same(suffix, "mca") || cb_text_same(suffix, "mcr") ||
           cb_text_same(suffix, "linear") ||
           cb_fail(error, CB_ERR_UNSUPPORTED,
                   "regions in the format .%s are not read; convert it to .mca or .linear, or move "
                   "it away if it is no part of the world",
                   suffix);
}

/* Backups, unfinished writes, and the entities that Paper keeps in r.X.Z.oversized.nbt. */
static bool is_leftover(const char *name)
{
    static const char *const endings[] = {".bak", ".backup", ".old", ".orig",
                                          ".tmp", ".wip",    ".nbt"};
    for (size_t i = 0; i < CB_COUNT_OF(endings); i++)
        if (cb_path_has_suffix(name, endings[i]))
            return true;
    return name[strlen(name) - 1] == '~';
}

static bool is_region(const char *name)
{
    int32_t x, z;
    return cb_region_suffix(name, &x, &z) && !is_leftover(name);
}

bool cb_region_repeats(const cb_listing *listing, size_t index)
{
    int32_t x = 0, z = 0;
    const char *name = listing->names[index], *suffix = cb_region_suffix(name, &x, &z);
    return suffix && index > 0 &&
           !strncmp(listing->names[index - 1], name, (size_t)(suffix - name));
}

/* Keeps every r.X.Z.* but leftovers, so that a format which is not read gets its error. The game
 * leaves the .mcr files behind when it converts them, so they count only by themselves. */
static bool list_regions(cb_tree *tree, const char *folder, cb_dimension *found, cb_error *error)
{
    cb_listing *regions = &found->regions;
    cb_listing_free(regions);
    if (!cb_tree_list(tree, folder, regions, error))
        return false;
    bool converted = false;
    for (size_t i = 0; i < regions->count; i++)
        converted |= is_region(regions->names[i]) && !cb_path_has_suffix(regions->names[i], ".mcr");
    found->folder = folder;
    found->passed_over = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < regions->count; i++) {
        char *name = regions->names[i];
        const bool is_old = converted && cb_path_has_suffix(name, ".mcr");
        regions->names[kept] = name;
        if (is_region(name) && !is_old) {
            kept++;
            continue;
        }
        if (is_old ? !cb_region_repeats(regions, kept)
                   : cb_path_has_suffix(name, ".mca") && name[0] != '.')
            found->passed_over = cb_pool_copy(&tree->pool, name);
        free(name);
    }
    regions->count = kept;
    return true;
}

static bool has_regions(cb_tree *tree, const char *folder)
{
    cb_dimension found = {0};
    const bool any = list_regions(tree, folder, &found, NULL) && found.regions.count > 0;
    cb_listing_free(&found.regions);
    return any;
}

/* ---- Which dimensions there are ---- */

typedef struct dimension_names {
    const char *names[MAX_NAMED]; /* as --dimension takes them */
    size_t count;
} dimension_names;

static void add_if_stored(cb_tree *tree, const char *parent, const char *child, const char *name,
                          dimension_names *list)
{
    const char *folder = cb_tree_join(tree, cb_tree_join(tree, parent, child), "region");
    if (list->count == MAX_NAMED || !has_regions(tree, folder))
        return;
    list->names[list->count] = cb_pool_format(&tree->pool, "%s", name);
    for (size_t i = 0; i < CB_COUNT_OF(own_dimensions); i++)
        if (!strcmp(name, own_dimensions[i].number) ||
            (!strncmp(name, "minecraft:", 10) && !strcmp(name + 10, own_dimensions[i].id)))
            list->names[list->count] = short_names[i];
    list->count++;
}

/* Those in DIMn and dimensions/NAMESPACE/NAME. */
static dimension_names list_dimensions(cb_tree *tree, const char *save)
{
    dimension_names list = {0};
    cb_listing outer = {0};
    cb_tree_list(tree, save, &outer, NULL);
    for (size_t i = 0; i < outer.count; i++) {
        int64_t number;
        if (!strncmp(outer.names[i], "DIM", 3) && cb_parse_integer(outer.names[i] + 3, &number))
            add_if_stored(tree, save, outer.names[i], outer.names[i] + 3, &list);
    }
    cb_listing_free(&outer);
    const char *all = cb_tree_join(tree, save, "dimensions");
    cb_tree_list(tree, all, &outer, NULL);
    for (size_t i = 0; i < outer.count; i++) {
        const char *space = cb_tree_join(tree, all, outer.names[i]);
        cb_listing inner = {0};
        cb_tree_list(tree, space, &inner, NULL);
        for (size_t k = 0; k < inner.count; k++)
            add_if_stored(tree, space, inner.names[k],
                          cb_pool_format(&tree->pool, "%s:%s", outer.names[i], inner.names[k]),
                          &list);
        cb_listing_free(&inner);
    }
    cb_listing_free(&outer);
    return list;
}

bool cb_dimensions_exist(cb_tree *tree, const char *save)
{
    return has_regions(tree, save) || has_regions(tree, cb_tree_join(tree, save, "region")) ||
           list_dimensions(tree, save).count > 0;
}

const char *cb_server_main_world(cb_tree *tree, const char *folder)
{
    const char *whole = cb_tree_absolute(tree, folder);
    const size_t length = strlen(whole), name_length = strlen(cb_path_name(whole));
    for (size_t i = 1; i < CB_COUNT_OF(own_dimensions); i++) {
        const size_t suffix = strlen(own_dimensions[i].server_suffix);
        if (name_length > suffix &&
            !strcmp(whole + length - suffix, own_dimensions[i].server_suffix))
            return cb_pool_format(&tree->pool, "%.*s", (int)(length - suffix), whole);
    }
    return NULL;
}

/* ---- Finding one ---- */

/* Where a dimension's regions may be. */
typedef struct places {
    const char *within[3]; /* a save, newest layout first; the rest are NULL */
    const char *server_suffix;
} places;

static bool parse_dimension(cb_pool *pool, const char *text, places *out, cb_error *error)
{
    const char *colon = strchr(text, ':');
    const char *name = strncmp(text, "minecraft:", 10) == 0 ? colon + 1 : text;
    for (size_t i = 0; i < CB_COUNT_OF(own_dimensions); i++) {
        const char *old_folder = own_dimensions[i].old_folder;
        if (cb_text_same(name, short_names[i]) || cb_text_same(name, own_dimensions[i].id) ||
            cb_text_same(name, own_dimensions[i].number) || cb_text_same(name, old_folder)) {
            *out = (places){
                {cb_pool_format(pool, "dimensions/minecraft/%s/region", own_dimensions[i].id),
                 cb_pool_format(pool, "%s%sregion", old_folder, i ? "/" : ""), i ? NULL : ""},
                own_dimensions[i].server_suffix};
            return true;
        }
    }
    int64_t number;
    if (cb_parse_integer(text, &number)) {
        *out = (places){{cb_pool_format(pool, "DIM%lld/region", (long long)number)}, NULL};
    } else if (colon && !strstr(text, "..") && strlen(text) <= MAX_NAME) {
        const int space = (int)(colon - text);
        *out = (places){{cb_pool_format(pool, "dimensions/%.*s/%s/region", space, text, colon + 1)},
                        cb_pool_format(pool, "_%.*s_%s", space, text, colon + 1)};
    } else {
        cb_error_unknown(error, CB_ERR_USAGE, "dimension", text, short_names,
                         CB_COUNT_OF(short_names));
        return cb_fail_in(error, "--dimension");
    }
    return true;
}

static bool try_places(cb_tree *tree, const char *save, const places *where, cb_dimension *found,
                       cb_error *error)
{
    for (size_t i = 0; i < CB_COUNT_OF(where->within) && where->within[i]; i++) {
        if (found->regions.count > 0)
            break;
        const char *folder =
            where->within[i][0] ? cb_tree_join(tree, save, where->within[i]) : save;
        if (!list_regions(tree, folder, found, error))
            return false;
    }
    return true;
}

static bool try_server_folder(cb_tree *tree, const char *save, const places *where,
                              cb_dimension *found, cb_error *error)
{
    if (!where->server_suffix)
        return true;
    const char *main_world = cb_server_main_world(tree, save);
    const char *folder =
        cb_pool_format(&tree->pool, "%s%s", main_world ? main_world : cb_tree_absolute(tree, save),
                       where->server_suffix);
    return try_places(tree, folder, where, found, error);
}

/* The mod keeps its world in region3d, and may leave the old regions beside that. */
static bool check_not_cubic(cb_tree *tree, const char *save, const cb_dimension *found,
                            cb_error *error)
{
    const bool beside = found->regions.count > 0 && found->folder != save;
    cb_listing cubes = {0};
    cb_tree_list(tree,
                 beside ? cb_tree_join(tree, found->folder, "../region3d")
                        : cb_tree_join(tree, save, "region3d"),
                 &cubes, NULL);
    const bool is_cubic = cubes.count > 0;
    cb_listing_free(&cubes);
    return !is_cubic ||
           cb_fail(error, CB_ERR_UNSUPPORTED,
                   "%s: is in the format of the Cubic Chunks mod (region3d), which is not read",
                   save);
}

static bool fail_absent(cb_tree *tree, const char *save, const char *name, const places *where,
                        cb_error *error)
{
    const dimension_names others = list_dimensions(tree, save);
    const char *const *within = where->within;
    if (name || others.count > 0)
        cb_error_set(error, CB_ERR_INPUT,
                     "%s: has no dimension \"%s\": no r.X.Z.mca files in %s%s%s", save,
                     name ? name : short_names[0], within[0], within[1] ? " or " : "",
                     within[1] ? within[1] : "");
    else
        cb_error_set(error, CB_ERR_INPUT,
                     "%s: no world here: expected Luanti's map.sqlite or map.db, or Minecraft's "
                     "r.X.Z.mca files in this folder, in %s or in %s",
                     save, within[1], within[0]);
    for (size_t i = 0; error && i < others.count; i++)
        cb_error_set(error, CB_ERR_INPUT, "%s%s %s", error->message,
                     i ? "," : "; --dimension can be", others.names[i]);
    return false;
}

bool cb_dimension_find(cb_tree *tree, const char *save, const char *name, cb_dimension *found,
                       cb_error *error)
{
    places where;
    *found = (cb_dimension){0};
    if (!parse_dimension(&tree->pool, name ? name : short_names[0], &where, error) ||
        !try_places(tree, save, &where, found, error) ||
        (name && !try_server_folder(tree, save, &where, found, error)))
        return false;
    if (!name && found->regions.count == 0) {
        const dimension_names all = list_dimensions(tree, save);
        places only;
        if (all.count == 1 && parse_dimension(&tree->pool, all.names[0], &only, NULL)) {
            found->name = all.names[0];
            if (!try_places(tree, save, &only, found, error))
                return false;
        }
    }
    return check_not_cubic(tree, save, found, error) &&
           (found->regions.count > 0 || fail_absent(tree, save, name, &where, error));
}
