#include "tool/worlds/tree.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "tool/system/file_name.h"
#include "tool/system/magic.h"
#include "tool/system/memory.h"

const char *cb_tree_join(cb_tree *tree, const char *folder, const char *name)
{
    return cb_pool_adopt(&tree->pool, cb_path_join(folder, name));
}

const char *cb_tree_absolute(cb_tree *tree, const char *path)
{
    const char *absolute = cb_pool_adopt(&tree->pool, cb_path_absolute(path));
    return absolute ? absolute : path;
}

bool cb_tree_open_archive(cb_tree *tree, const char *path, const uint8_t *data, size_t size,
                          cb_error *error)
{
    tree->top = cb_tree_absolute(tree, path);
    tree->archive = cb_archive_open(data, size, error);
    return tree->archive || cb_fail_in(error, "%s", path);
}

void cb_tree_free(cb_tree *tree)
{
    cb_archive_close(tree->archive);
    cb_pool_free(&tree->pool);
    *tree = (cb_tree){0};
}

/* The name within the archive. What lies outside it gets one that no member has. */
static const char *member_name(cb_tree *tree, const char *path)
{
    const char *whole = cb_tree_absolute(tree, path);
    const size_t length = strlen(tree->top);
    if (strncmp(whole, tree->top, length) != 0 || (whole[length] && whole[length] != '/'))
        return "..";
    return whole + length + (whole[length] == '/');
}

static bool fail_system(const char *path, const char *action, cb_error *error)
{
    return cb_fail(error, CB_ERR_IO, "%s: cannot %s: %s", path, action, strerror(errno));
}

bool cb_tree_is_file(cb_tree *tree, const char *path)
{
    return tree->archive ? cb_archive_has_file(tree->archive, member_name(tree, path))
                         : cb_path_is_file(path);
}

bool cb_tree_has(cb_tree *tree, const char *folder, const char *name)
{
    const char *path = cb_tree_join(tree, folder, name);
    const bool found = cb_tree_is_file(tree, path);
    if (found && !tree->archive)
        cb_file_protect(path);
    return found;
}

bool cb_tree_list(cb_tree *tree, const char *folder, cb_listing *listing, cb_error *error)
{
    if (tree->archive)
        cb_archive_list(tree->archive, member_name(tree, folder), listing);
    return tree->archive || cb_folder_list(folder, listing) || errno == ENOENT ||
           errno == ENOTDIR || fail_system(folder, "list", error);
}

bool cb_tree_read(cb_tree *tree, const char *path, size_t max_size, cb_bytes *bytes,
                  cb_error *error)
{
    if (!tree->archive)
        return cb_file_read(path, max_size, bytes, error);
    return cb_archive_read(tree->archive, member_name(tree, path), max_size, bytes, error) ||
           cb_fail_in(error, "%s", path);
}

bool cb_tree_read_head(cb_tree *tree, const char *path, size_t size, cb_bytes *bytes,
                       cb_error *error)
{
    if (tree->archive)
        return cb_archive_read_head(tree->archive, member_name(tree, path), size, bytes, error) ||
               cb_fail_in(error, "%s", path);
    if (!cb_file_check(path, error))
        return false;
    FILE *file = cb_file_open(path);
    if (!file)
        return fail_system(path, "open", error);
    *bytes = (cb_bytes){cb_new_unset(size), 0, size};
    bytes->size = fread(bytes->data, 1, size, file);
    fclose(file);
    return true;
}

static bool copy_file(const char *path, FILE *out, cb_error *error)
{
    FILE *file = cb_file_open(path);
    if (!file)
        return fail_system(path, "open", error);
    cb_file_protect(path);
    uint8_t buffer[1 << 15];
    for (size_t size = sizeof buffer; size == sizeof buffer && !ferror(out);) {
        size = fread(buffer, 1, sizeof buffer, file);
        fwrite(buffer, 1, size, out);
    }
    const bool ok = !ferror(file) || fail_system(path, "read", error);
    fclose(file);
    return ok;
}

bool cb_tree_copy(cb_tree *tree, const char *path, const char *folder, cb_error *error)
{
    /* Reading the head is what refuses a Git LFS pointer. */
    cb_bytes head = {0};
    if (!cb_tree_read_head(tree, path, CB_MAGIC_BYTES, &head, error))
        return false;
    cb_bytes_free(&head);
    const char *target = cb_tree_join(tree, folder, cb_path_name(path));
    FILE *out = cb_file_create(target);
    if (!out)
        return fail_system(target, "create", error);
    const bool ok = tree->archive
                        ? cb_archive_extract(tree->archive, member_name(tree, path), out, error) ||
                              cb_fail_in(error, "%s", path)
                        : copy_file(path, out, error);
    const bool written = !ferror(out);
    if (fclose(out) == 0 && written)
        return ok;
    return ok && fail_system(target, "write this temporary copy", error);
}
