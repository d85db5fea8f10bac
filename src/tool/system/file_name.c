#include "tool/system/file_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/words.h"
#include "tool/system/file.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"

static bool is_separator(char c)
{
    return c != '\0' && strchr(cb_path_separators, c);
}

bool cb_path_is_absolute(const char *path)
{
    return cb_path_root_length(path) > 0;
}

const char *cb_path_name(const char *path)
{
    const char *name = path + cb_path_root_length(path);
    for (const char *at = name; *at; at++)
        if (is_separator(*at))
            name = at + 1;
    return name;
}

bool cb_path_has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && cb_text_same(dot, suffix);
}

static char *join(const char *folder, size_t length, const char *name)
{
    if (cb_path_is_absolute(name))
        length = 0;
    const char *slash = length > 0 && !is_separator(folder[length - 1]) ? "/" : "";
    char *path;
    cb_need(asprintf(&path, "%.*s%s%s", (int)length, folder, slash, name) >= 0);
    return path;
}

char *cb_path_join(const char *folder, const char *name)
{
    return join(folder, strlen(folder), name);
}

char *cb_path_beside(const char *file, const char *name)
{
    return join(file, (size_t)(cb_path_name(file) - file), name);
}

char *cb_path_folder(const char *file)
{
    const size_t length = (size_t)(cb_path_name(file) - file);
    if (length == 0)
        return cb_new_copy(".");
    return cb_need_block(strndup(file, length - (length > cb_path_root_length(file))));
}

char *cb_path_absolute(const char *path)
{
    char *form = cb_native_absolute(path);
    if (!form)
        return NULL;
    /* The name only gets shorter, so it is rewritten in place. */
    const size_t root = cb_path_root_length(form);
    size_t length = root;
    for (const char *rest = form + root; *(rest += strspn(rest, "/"));) {
        const size_t part = strcspn(rest, "/");
        if (part == 2 && strncmp(rest, "..", 2) == 0) {
            while (length > root && form[--length] != '/')
                continue;
        } else if (part != 1 || *rest != '.') {
            if (length > root)
                form[length++] = '/';
            memmove(form + length, rest, part);
            length += part;
        }
        rest += part;
    }
    form[length] = '\0';
    return form;
}

/* Both names are as cb_path_absolute gives them. Frees them, and accepts NULL. */
static char *relative_by_text(char *file, char *folder)
{
    const size_t root = file ? cb_path_root_length(file) : 0;
    if (!file || !folder || !cb_native_same_name(file, folder, root)) {
        char *name = file && folder ? cb_new_copy(file) : NULL;
        free(file);
        free(folder);
        return name;
    }
    const char *down = file + root;
    const char *up = folder + root;
    for (size_t part; (part = strcspn(up, "/")) > 0 && part == strcspn(down, "/") &&
                      cb_native_same_name(up, down, part);) {
        up += part + (up[part] == '/');
        down += part + (down[part] == '/');
    }
    char *name = cb_new_unset(3 * strlen(up) + strlen(down) + sizeof ".");
    char *end = name;
    for (; *up; up += strspn(up, "/")) {
        end = stpcpy(end, "../");
        up += strcspn(up, "/");
    }
    if (*down || end == name)
        stpcpy(end, *down ? down : ".");
    else
        end[-1] = '\0';
    free(file);
    free(folder);
    return name;
}

char *cb_path_relative(const char *file, const char *folder)
{
    char *name = relative_by_text(cb_path_absolute(file), cb_path_absolute(folder));
    char *reached = name ? cb_path_join(folder, name) : NULL;
    char *real_name = reached && !cb_file_same(reached, file)
                          ? relative_by_text(cb_path_real(file), cb_path_real(folder))
                          : NULL;
    free(reached);
    if (!real_name)
        return name;
    free(name);
    return real_name;
}
