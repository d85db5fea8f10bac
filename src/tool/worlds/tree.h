/* The files of a save, on disk or in a zip archive. An archive stands for a folder of its own name,
 * so "maps.zip/Castle/level.dat" names a file in it. Messages start with the file's name. */
#ifndef CB_WORLDS_TREE_H
#define CB_WORLDS_TREE_H

#include "tool/text/pool.h"
#include "tool/worlds/archive.h"

/* All zeroes is the disk. */
typedef struct cb_tree {
    cb_archive *archive;
    const char *top; /* the archive's absolute name */
    cb_pool pool;    /* holds the names made here; check it before trusting that a file is absent */
} cb_tree;

/* Makes it the tree of an archive, whose bytes must outlast it. */
bool cb_tree_open_archive(cb_tree *tree, const char *path, const uint8_t *data, size_t size,
                          cb_error *error);
void cb_tree_free(cb_tree *tree);

/* The result is the tree's. */
const char *cb_tree_join(cb_tree *tree, const char *folder, const char *name);
/* Likewise, without "." or "..", so that its folder's name can be seen. */
const char *cb_tree_absolute(cb_tree *tree, const char *path);

bool cb_tree_is_file(cb_tree *tree, const char *path);
/* The same, but a file that is found counts as an input, which no output may replace. */
bool cb_tree_has(cb_tree *tree, const char *folder, const char *name);
/* Fills an empty listing, which stays empty if there is no such folder. */
bool cb_tree_list(cb_tree *tree, const char *folder, cb_listing *listing, cb_error *error);

/* Each fills empty bytes: with the whole file, or with at most its first `size`. */
bool cb_tree_read(cb_tree *tree, const char *path, size_t max_size, cb_bytes *bytes,
                  cb_error *error);
bool cb_tree_read_head(cb_tree *tree, const char *path, size_t size, cb_bytes *bytes,
                       cb_error *error);
/* To a new file of the same name in a folder on disk. */
bool cb_tree_copy(cb_tree *tree, const char *path, const char *folder, cb_error *error);

#endif
