#include "tool/plan/bundled.h"

#include <errno.h>
#include <string.h>

#include "tool/build_info.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/folder.h"
#include "tool/system/program.h"
#include "tool/text/text.h"

#define FOLDERS 5

/* Beside the program first, so that a moved installation or a checkout finds its own. */
static void list_folders(const char *folders[FOLDERS], cb_pool *pool)
{
    const char *program = cb_program_file();
    const char *beside =
        cb_path_is_absolute(program) ? cb_pool_adopt(pool, cb_path_folder(program)) : CB_BINDIR;
    const char *above = cb_pool_adopt(pool, cb_path_folder(beside));
    folders[0] = cb_pool_format(pool, "%s/share/cullbench/scenes", above);
    folders[1] = cb_pool_format(pool, "%s/scenes", above);
    folders[2] = cb_pool_format(pool, "%s/share/cullbench/scenes", beside);
    folders[3] = "scenes";
    folders[4] = CB_DATADIR "/cullbench/scenes";
}

bool cb_scenario_is_bundled(const char *scene)
{
    return !strchr(scene, '.') && cb_path_name(scene) == scene && !cb_path_is_file(scene);
}

size_t cb_bundled_list(const char *names[CB_MAX_BUNDLED], cb_pool *pool)
{
    const char *folders[FOLDERS];
    list_folders(folders, pool);
    size_t count = 0;
    for (int i = 0; i < FOLDERS && count == 0; i++) {
        cb_listing listing;
        if (!cb_folder_list(folders[i], &listing))
            continue;
        for (size_t k = 0; k < listing.count && count < CB_MAX_BUNDLED; k++) {
            const char *file = listing.names[k];
            const int length = (int)strcspn(file, ".");
            if (length > 0 && strcmp(file + length, ".json") == 0)
                names[count++] = cb_pool_format(pool, "%.*s", length, file);
        }
        cb_listing_free(&listing);
    }
    cb_sort_texts(names, count);
    return count;
}

static const char *find_bundled(const char *scene, cb_pool *pool, cb_error *error)
{
    const char *folders[FOLDERS];
    list_folders(folders, pool);
    for (int i = 0; i < FOLDERS; i++) {
        const char *file = cb_pool_format(pool, "%s/%s.json", folders[i], scene);
        if (cb_path_is_file(file))
            return file;
    }
    const char *names[CB_MAX_BUNDLED];
    const size_t count = cb_bundled_list(names, pool);
    if (count == 0) {
        cb_error_set(error, CB_ERR_IO, "%s: no such file, and no bundled scenes were found", scene);
    } else {
        cb_error_unknown(error, CB_ERR_IO, "bundled scene", scene, names, count);
        cb_error_prefix(error, "%s: no such file", scene);
    }
    return NULL;
}

const char *cb_scenario_find(const char *scene, cb_pool *pool, cb_error *error)
{
    const char *file = NULL;
    if (cb_scenario_is_bundled(scene))
        file = find_bundled(scene, pool, error);
    else if (cb_path_exists(scene))
        file = scene;
    else
        cb_error_set(error, CB_ERR_IO, "%s: %s", scene, strerror(errno));
    if (cb_path_is_folder(scene) && (!file || file == scene))
        return cb_fail_null(error, CB_ERR_INPUT,
                            "%s: a folder is not a scene; for a world, use --world", scene);
    return file;
}
