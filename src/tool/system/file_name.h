/* File names as text. They are UTF-8 on Windows, where "\" separates as "/" does and a name may
 * start with a drive or a share. Names that go into files are always written with "/". */
#ifndef CB_SYSTEM_FILE_NAME_H
#define CB_SYSTEM_FILE_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* The characters that separate the parts of a name on this system, for strcspn and its like. */
extern const char cb_path_separators[];

/* The length of the leading "/", "C:/" or "//server/share/". 0 for a relative name. */
size_t cb_path_root_length(const char *path);
bool cb_path_is_absolute(const char *path);
/* Points into `path`, after its last separator. */
const char *cb_path_name(const char *path);
/* Whether the name ends in a suffix such as ".json", in any letter case. */
bool cb_path_has_suffix(const char *path, const char *suffix);

/* The rest return strings to free. The last three may fail, and give NULL with errno set. */

/* An absolute `name` stands alone. */
char *cb_path_join(const char *folder, const char *name);
/* `name`, taken as relative to the folder that holds `file`. */
char *cb_path_beside(const char *file, const char *name);
/* The folder that holds `file`, which is "." for a bare name. */
char *cb_path_folder(const char *file);
/* Absolute, with "/" between parts, none at the end, and no "." or "..". Links are not followed. */
char *cb_path_absolute(const char *path);
/* The same with links followed, so the file must exist. */
char *cb_path_real(const char *path);
/* The name by which `file` is reached from `folder`, with "/" between parts: "." for the folder
 * itself, and an absolute name on another drive. Links stay in the name, as a checkout elsewhere
 * will have them too, unless ".." would then lead somewhere else. */
char *cb_path_relative(const char *file, const char *folder);

/* Whether `text` fits a pattern with "*" and "?", by the system's own matcher. That of Windows
 * ignores case, and has no sets such as "[a-c]". */
bool cb_pattern_matches(const char *pattern, const char *text);
extern const bool cb_patterns_have_sets;

#endif
