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

static bool parse_region_name(const char *name, const char *suffix, int32_t *x, int32_t *z)
{
    char copy[64];
    if (snprintf(copy, sizeof copy, "%s", name) >= (int)sizeof copy)
        return false;
    char *rest = copy;
    if (!cb_text_same(strsep(&rest, "."), "r"))
        return false;
    int32_t *coordinates[] = {x, z};
    for (size_t i = 0; i < 2; i++) {
        int64_t value;
        if (!rest || !cb_parse_integer(strsep(&rest, "."), &value) ||
            value < INT32_MIN / CB_REGION_WIDTH || value > INT32_MAX / CB_REGION_WIDTH)
            return false;
        *coordinates[i] = (int32_t)value;
    }
    return rest && cb_text_same(rest, suffix);
}

bool cb_region_position(const char *name, int32_t *x, int32_t *z)
{
    return parse_region_name(name, "mca", x, z) || parse_region_name(name, "mcr", x, z);
}

static bool has_suffix(const char *name, const char *suffix)
{
    int32_t x, z;
    return parse_region_name(name, suffix, &x, &z);
}

static bool any_has_suffix(const cb_listing *listing, const char *suffix)
{
    for (size_t i = 0; i < listing->count; i++)
        if (has_suffix(listing->names[i], suffix))
            return true;
    return false;
}

/* The game leaves the .mcr files behind when it converts them, so they count only by themselves. */
static bool list_regions(cb_tree *tree, const char *folder, cb_listing *regions, cb_error *error)
{
    cb_listing_free(regions);
    if (!cb_tree_list(tree, folder, regions, error))
        return false;
    const char *suffix = any_has_suffix(regions, "mca") ? "mca" : "mcr";
    size_t kept = 0;
    for (size_t i = 0; i < regions->count; i++) {
        if (has_suffix(regions->names[i], suffix))
            regions->names[kept++] = regions->names[i];
        else
            free(regions->names[i]);
    }
    regions->count = kept;
    return true;
}

static bool has_regions(cb_tree *tree, const char *folder)
{
    cb_listing regions = {0};
    const bool found = list_regions(tree, folder, &regions, NULL) && regions.count > 0;
    cb_listing_free(&regions);
    return found;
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
        found->folder = where->within[i][0] ? cb_tree_join(tree, save, where->within[i]) : save;
        if (!list_regions(tree, found->folder, &found->regions, error))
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

/* The name of a way of storing regions that is not read, if the save uses one. */
static const char *unread_storage(cb_tree *tree, const char *save, const places *where)
{
    const char *name = NULL;
    cb_listing listing = {0};
    for (size_t i = 0; i < CB_COUNT_OF(where->within) && where->within[i]; i++) {
        cb_tree_list(tree, cb_tree_join(tree, save, where->within[i]), &listing, NULL);
        if (any_has_suffix(&listing, "linear"))
            name = "the Linear format of some servers (r.X.Z.linear)";
        cb_listing_free(&listing);
    }
    cb_tree_list(tree, cb_tree_join(tree, save, "region3d"), &listing, NULL);
    if (listing.count > 0)
        name = "the format of the Cubic Chunks mod (region3d)";
    cb_listing_free(&listing);
    return name;
}

static bool fail_absent(cb_tree *tree, const char *save, const char *name, const places *where,
                        cb_error *error)
{
    const char *storage = unread_storage(tree, save, where);
    if (storage)
        return cb_fail(error, CB_ERR_INPUT, "%s: is in %s, which is not read", save, storage);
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
    return cb_pool_check(&tree->pool, error) &&
           (found->regions.count > 0 || fail_absent(tree, save, name, &where, error));
}
