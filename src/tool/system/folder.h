/* Listing, making and finding folders. A function that fails sets errno. */
#ifndef CB_SYSTEM_FOLDER_H
#define CB_SYSTEM_FOLDER_H

#include <stdbool.h>
#include <stddef.h>

/* All zeroes is empty. */
typedef struct cb_listing {
    char **names;
    size_t count, capacity;
} cb_listing;

/* The names in a folder but "." and "..", in the order of strcmp. On failure the listing is empty,
 * and errno is ENOENT or ENOTDIR if there is no such folder. */
bool cb_folder_list(const char *folder, cb_listing *listing);
void cb_listing_free(cb_listing *listing);
/* Into that order. */
void cb_sort_texts(const char **texts, size_t count);

/* Makes a folder and those that lead to it, for this user alone. True if it is there already. */
bool cb_folder_make(const char *folder);

/* The user's folder for caches, to free: $XDG_CACHE_HOME if that is absolute, and otherwise
 * ~/.cache, ~/Library/Caches or %LOCALAPPDATA%. NULL if there is none. It may not exist yet. */
char *cb_folder_for_caches(void);

/* Makes an empty folder among the system's temporary files and returns its name, to free. Remove it
 * after use; if the program is interrupted, that is done for it. */
char *cb_folder_make_temporary(void);
/* Removes a folder and all in it. Links are removed and never followed. */
bool cb_folder_remove(const char *folder);

#endif
