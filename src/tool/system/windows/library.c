#include "tool/system/library.h"

#include "base/array.h"
#include "base/error.h"
#include "tool/system/windows/win32.h"

/* Windows has one code for a missing file and for a missing DLL that the file needs. */
static const char *explain_failure(DWORD code, const wchar_t *path)
{
    if (GetFileAttributesW(path) == INVALID_FILE_ATTRIBUTES)
        return "No such file or directory";
    switch (code) {
    case ERROR_MOD_NOT_FOUND:
        return "a DLL that it needs is missing";
    case ERROR_PROC_NOT_FOUND:
        return "a DLL that it needs lacks a function";
    case ERROR_BAD_EXE_FORMAT:
        return "it is not a DLL for this kind of CPU";
    default:
        return "Windows refused it";
    }
}

bool cb_library_find(const char *file, const char *name, void (**function)(void), cb_error *error)
{
    /* Given a relative name, Windows would search its own folders too. */
    wchar_t wide[4096], path[4096];
    const DWORD length =
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, file, -1, wide, CB_COUNT_OF(wide))
            ? GetFullPathNameW(wide, CB_COUNT_OF(path), path, NULL)
            : 0;
    if (length == 0 || length >= CB_COUNT_OF(path))
        return cb_fail(error, CB_ERR_LIMIT, "the plug-in's file name is too long, or is not UTF-8");
    /* This flag finds the DLLs that it needs beside it. */
    HMODULE library = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    const DWORD code = GetLastError();
    if (!library)
        return cb_fail(error, CB_ERR_IO, "cannot load %s: %s (error %lu)", file,
                       explain_failure(code, path), code);
    *function = (void (*)(void))GetProcAddress(library, name);
    return *function || cb_fail(error, CB_ERR_INPUT, "%s: it does not define %s", file, name);
}
