/* Files, folders and their names on Windows. */
#include <errno.h>
#include <shlwapi.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/words.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/folder.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"
#include "tool/system/windows/win32.h"

/* ---- Names ---- */

const char cb_path_separators[] = "/\\";

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

size_t cb_path_root_length(const char *path)
{
    const char first = cb_ascii_lower(path[0]);
    if (first >= 'a' && first <= 'z' && path[1] == ':')
        return 2 + is_separator(path[2]);
    if (!is_separator(path[0]) || !is_separator(path[1]))
        return is_separator(path[0]);
    size_t length = 2;
    for (int part = 0; part < 2; part++) { /* the server and the share */
        length += strcspn(path + length, cb_path_separators);
        length += is_separator(path[length]);
    }
    return length;
}

char *cb_native_absolute(const char *path)
{
    wchar_t *full = cb_win32_path(*path ? path : ".");
    char *plain = full ? cb_win32_plain_path(full) : NULL;
    free(full);
    return plain;
}

bool cb_native_same_name(const char *a, const char *b, size_t length)
{
    return _strnicmp(a, b, length) == 0;
}

char *cb_path_real(const char *path)
{
    HANDLE file = cb_win32_open(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!file)
        return NULL;
    const DWORD size = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    wchar_t *name = cb_new(size, sizeof *name);
    const DWORD length = GetFinalPathNameByHandleW(file, name, size, 0);
    /* Some RAM disks and virtual machines' shared folders cannot say, but they have no links. */
    char *real = length > 0 && length < size ? cb_win32_plain_path(name) : cb_path_absolute(path);
    free(name);
    CloseHandle(file);
    return real;
}

const bool cb_patterns_have_sets = false;

bool cb_pattern_matches(const char *pattern, const char *text)
{
    return PathMatchSpecA(text, pattern);
}

/* ---- Files ---- */

/* NUL, CON and named pipes are known by name, since opening a pipe would use it up. */
static bool is_device(const char *path)
{
    wchar_t *full = cb_win32_path(path);
    const bool device = full && wcsncmp(full, L"\\\\.\\", 4) == 0 && !wcsstr(full, L":\\");
    free(full);
    return device;
}

static uint64_t join_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

bool cb_file_stat(const char *path, cb_file_status *status)
{
    static const uint64_t ticks_from_1601_to_1970 = 116444736000000000U; /* of 100 ns */
    *status = (cb_file_status){.kind = CB_FILE_OTHER};
    if (is_device(path))
        return true;
    HANDLE file =
        cb_win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!file)
        return false;
    BY_HANDLE_FILE_INFORMATION found;
    const bool on_disk = GetFileType(file) == FILE_TYPE_DISK;
    const bool ok = !on_disk || GetFileInformationByHandle(file, &found) || cb_win32_fail();
    CloseHandle(file);
    if (ok && on_disk) {
        const FILETIME time = found.ftLastWriteTime;
        const uint64_t ticks =
            join_halves(time.dwHighDateTime, time.dwLowDateTime) - ticks_from_1601_to_1970;
        *status = (cb_file_status){
            .kind = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? CB_FILE_FOLDER
                                                                      : CB_FILE_ORDINARY,
            .id = {found.dwVolumeSerialNumber,
                   join_halves(found.nFileIndexHigh, found.nFileIndexLow)},
            .size = join_halves(found.nFileSizeHigh, found.nFileSizeLow),
            .modified_s = (int64_t)ticks / 10000000,
            .modified_ns = (int64_t)(ticks * 100),
        };
    }
    return ok;
}

bool cb_path_is_stream(const char *path)
{
    cb_file_status status;
    return cb_file_stat(path, &status) && status.kind == CB_FILE_OTHER;
}

FILE *cb_native_open(const char *path)
{
    return cb_win32_stream(cb_win32_open(path, GENERIC_READ, OPEN_EXISTING, 0), "rb");
}

FILE *cb_file_open(const char *path)
{
    if (cb_path_is_file(path))
        return cb_native_open(path);
    if (cb_path_exists(path))
        errno = EINVAL;
    return NULL;
}

bool cb_file_seek(FILE *file, uint64_t offset)
{
    return _fseeki64(file, (int64_t)offset, SEEK_SET) == 0;
}

/* It takes its folder's permissions, which in the user's own folders admit nobody else. */
FILE *cb_file_create(const char *path)
{
    return cb_win32_stream(cb_win32_open(path, GENERIC_WRITE, CREATE_NEW, 0), "wb");
}

bool cb_file_remove(const char *path)
{
    wchar_t *name = cb_win32_path(path);
    const bool ok = name && (DeleteFileW(name) || cb_win32_fail());
    free(name);
    return ok;
}

const uint8_t *cb_file_map(const char *path, size_t *size)
{
    HANDLE file =
        cb_path_is_file(path) ? cb_win32_open(path, GENERIC_READ, OPEN_EXISTING, 0) : NULL;
    if (!file)
        return NULL;
    LARGE_INTEGER bytes;
    HANDLE mapping = GetFileSizeEx(file, &bytes) && bytes.QuadPart > 0
                         ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL)
                         : NULL;
    CloseHandle(file);
    if (!mapping)
        return NULL;
    *size = (size_t)bytes.QuadPart;
    const uint8_t *data = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, *size);
    CloseHandle(mapping);
    return data;
}

void cb_file_unmap(const uint8_t *data, size_t size)
{
    (void)size;
    if (data)
        UnmapViewOfFile(data);
}

/* ---- Folders ---- */

bool cb_native_list(const char *folder, cb_listing *listing)
{
    cb_file_status status;
    if (!cb_file_stat(folder, &status))
        return false;
    errno = ENOTDIR;
    char *everything = status.kind == CB_FILE_FOLDER ? cb_path_join(folder, "*") : NULL;
    wchar_t *pattern = everything ? cb_win32_path(everything) : NULL;
    free(everything);
    if (!pattern)
        return false;
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern, &entry);
    const bool started = search != INVALID_HANDLE_VALUE;
    /* The top of an empty drive has not even "." in it. */
    bool ok = started || GetLastError() == ERROR_FILE_NOT_FOUND || cb_win32_fail();
    free(pattern);
    if (!started)
        return ok;
    do {
        char *name = cb_win32_narrow(entry.cFileName);
        cb_listing_add(listing, name);
        free(name);
    } while (FindNextFileW(search, &entry));
    ok = GetLastError() == ERROR_NO_MORE_FILES || cb_win32_fail();
    FindClose(search);
    return ok;
}

bool cb_native_make_folder(const char *folder)
{
    wchar_t *name = cb_win32_path(folder);
    const bool ok = name && (CreateDirectoryW(name, NULL) || cb_win32_fail());
    free(name);
    return ok;
}

bool cb_native_remove(const char *path)
{
    wchar_t *name = cb_win32_path(path);
    if (!name)
        return false;
    const DWORD attributes = GetFileAttributesW(name);
    const bool folder =
        attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY);
    const bool ok = (folder ? RemoveDirectoryW(name) : DeleteFileW(name)) || cb_win32_fail();
    free(name);
    return ok;
}

static char *folder_from(const wchar_t *variable)
{
    const wchar_t *value = _wgetenv(variable);
    char *folder = value ? cb_win32_plain_path(value) : NULL;
    if (folder && cb_path_is_absolute(folder))
        return folder;
    free(folder);
    return NULL;
}

char *cb_folder_for_caches(void)
{
    char *chosen = folder_from(L"XDG_CACHE_HOME");
    return chosen ? chosen : folder_from(L"LOCALAPPDATA");
}

char *cb_folder_make_temporary(void)
{
    enum { TRIES = 1000 };
    wchar_t wide_base[MAX_PATH + 1];
    const bool found = GetTempPathW(CB_COUNT_OF(wide_base), wide_base) > 0 || cb_win32_fail();
    char *base = found ? cb_win32_plain_path(wide_base) : NULL;
    char *folder = NULL;
    for (int i = 0; base && !folder && i < TRIES && (i == 0 || errno == EEXIST); i++) {
        char name[48];
        snprintf(name, sizeof name, "cullbench-%lu-%d", cb_native_process_id(), i);
        folder = cb_path_join(base, name);
        if (!cb_native_make_folder(folder)) {
            free(folder);
            folder = NULL;
        }
    }
    free(base);
    if (folder)
        cb_native_remove_at_end(folder);
    return folder;
}
