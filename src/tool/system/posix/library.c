#include "tool/system/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

bool cb_library_find(const char *file, const char *name, void (**function)(void), cb_error *error)
{
    /* Given a bare name, dlopen would search the system's folders and not this one. */
    char path[4096];
    if (snprintf(path, sizeof path, "%s%s", strchr(file, '/') ? "" : "./", file) >=
        (int)sizeof path)
        return cb_fail(error, CB_ERR_LIMIT, "the plug-in's file name is too long");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return cb_fail(error, CB_ERR_IO, "cannot load %s: %s", file, dlerror());
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol || cb_fail(error, CB_ERR_INPUT, "%s: it does not define %s", file, name);
}
