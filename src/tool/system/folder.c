#include "tool/system/folder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"

void cb_listing_add(cb_listing *listing, const char *name)
{
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return;
    CB_GROW(listing->names, listing->capacity, listing->count + 1);
    listing->names[listing->count++] = cb_new_copy(name);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void cb_sort_texts(const char **texts, size_t count)
{
    if (count > 1)
        qsort((void *)texts, count, sizeof *texts, compare_texts);
}

bool cb_folder_list(const char *folder, cb_listing *listing)
{
    *listing = (cb_listing){0};
    if (!cb_native_list(folder, listing)) {
        const int cause = errno;
        cb_listing_free(listing);
        errno = cause;
        return false;
    }
    cb_sort_texts((const char **)listing->names, listing->count);
    return true;
}

void cb_listing_free(cb_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->names[i]);
    free((void *)listing->names);
    *listing = (cb_listing){0};
}

bool cb_folder_make(const char *folder)
{
    char *path = cb_new_copy(folder);
    /* A parent that cannot be made shows in the failure of the last step. */
    for (char *at = path + cb_path_root_length(path); (at = strpbrk(at, cb_path_separators));) {
        *at = '\0';
        (void)cb_native_make_folder(path);
        *at++ = '/';
    }
    free(path);
    return cb_native_make_folder(folder) || (errno == EEXIST && cb_path_is_folder(folder));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the folder, which the longest name limits */
bool cb_folder_remove(const char *folder)
{
    if (cb_native_remove(folder))
        return true;
    cb_listing listing;
    if (errno != ENOTEMPTY || !cb_folder_list(folder, &listing))
        return false;
    for (size_t i = 0; i < listing.count; i++) {
        char *path = cb_path_join(folder, listing.names[i]);
        (void)cb_folder_remove(path);
        free(path);
    }
    cb_listing_free(&listing);
    return cb_native_remove(folder);
}
