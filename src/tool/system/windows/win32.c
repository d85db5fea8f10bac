#include "tool/system/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/array.h"
#include "tool/system/libc.h"
#include "tool/system/memory.h"

bool cb_win32_fail(void)
{
    static const struct {
        DWORD code;
        int number;
    } causes[] = {
        {ERROR_FILE_NOT_FOUND, ENOENT},
        {ERROR_PATH_NOT_FOUND, ENOENT},
        {ERROR_INVALID_DRIVE, ENOENT},
        {ERROR_BAD_NETPATH, ENOENT},
        {ERROR_BAD_NET_NAME, ENOENT},
        {ERROR_DIRECTORY, ENOTDIR},
        {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
        {ERROR_FILE_EXISTS, EEXIST},
        {ERROR_ALREADY_EXISTS, EEXIST},
        {ERROR_ACCESS_DENIED, EACCES},
        {ERROR_WRITE_PROTECT, EROFS},
        {ERROR_SHARING_VIOLATION, EBUSY},
        {ERROR_LOCK_VIOLATION, EBUSY},
        {ERROR_DISK_FULL, ENOSPC},
        {ERROR_HANDLE_DISK_FULL, ENOSPC},
        {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
        {ERROR_OUTOFMEMORY, ENOMEM},
        {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
        {ERROR_BROKEN_PIPE, EPIPE},
        {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
        {ERROR_INVALID_NAME, EINVAL},
        {ERROR_INVALID_PARAMETER, EINVAL},
        {ERROR_NO_UNICODE_TRANSLATION, EILSEQ},
        {ERROR_BAD_EXE_FORMAT, ENOEXEC},
        {ERROR_BAD_FORMAT, ENOEXEC},
        {ERROR_EXE_MACHINE_TYPE_MISMATCH, ENOEXEC},
    };
    const DWORD code = GetLastError();
    errno = EIO;
    for (size_t i = 0; i < CB_COUNT_OF(causes); i++)
        if (causes[i].code == code)
            errno = causes[i].number;
    return false;
}

wchar_t *cb_win32_wide(const char *text)
{
    const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    if (length == 0) {
        cb_win32_fail();
        return NULL;
    }
    wchar_t *wide = cb_new((size_t)length, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

char *cb_win32_narrow(const wchar_t *text)
{
    const int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = cb_new((size_t)size + 1, 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

wchar_t *cb_win32_path(const char *path)
{
    /* A folder's name must leave room for a file's of 12 characters. */
    enum { LONGEST_PLAIN = MAX_PATH - 13, PREFIX_ROOM = 8 };
    errno = ENOENT;
    wchar_t *given = *path ? cb_win32_wide(path) : NULL;
    if (!given)
        return NULL;
    const DWORD size = GetFullPathNameW(given, 0, NULL, NULL);
    wchar_t *full = cb_new(size + PREFIX_ROOM, sizeof *full);
    const DWORD length = GetFullPathNameW(given, size, full, NULL);
    if (length == 0 || length >= size) {
        cb_win32_fail();
        free(full);
        full = NULL;
    } else if (length > LONGEST_PLAIN && full[2] != L'?' && full[2] != L'.') {
        /* C:\a becomes \\?\C:\a, and \\server\a becomes \\?\UNC\server\a. */
        const bool shared = full[0] == L'\\';
        const wchar_t *prefix = shared ? L"\\\\?\\UNC" : L"\\\\?\\";
        wmemmove(full + wcslen(prefix), full + shared, length + 1 - shared);
        for (size_t i = 0; prefix[i]; i++)
            full[i] = prefix[i];
    }
    free(given);
    return full;
}

char *cb_win32_plain_path(const wchar_t *path)
{
    const bool shared = wcsncmp(path, L"\\\\?\\UNC\\", 8) == 0;
    const bool on_drive = wcsncmp(path, L"\\\\?\\", 4) == 0 && path[4] && path[5] == L':';
    char *plain = cb_win32_narrow(path + (shared ? 6 : on_drive ? 4 : 0));
    if (!plain)
        return NULL;
    if (shared)
        plain[0] = '/';
    else if (plain[0] >= 'a' && plain[0] <= 'z' && plain[1] == ':')
        plain[0] = (char)(plain[0] - 'a' + 'A');
    for (char *at = plain; (at = strchr(at, '\\'));)
        *at = '/';
    return plain;
}

HANDLE cb_win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    wchar_t *name = cb_win32_path(path);
    if (!name)
        return NULL;
    HANDLE handle = CreateFileW(name, access, CB_SHARE_ALL, NULL, disposition, flags, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        cb_win32_fail();
        handle = NULL;
    }
    free(name);
    return handle;
}

FILE *cb_win32_stream(HANDLE handle, const char *mode)
{
    if (!handle)
        return NULL;
    const int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, mode);
    if (descriptor < 0)
        CloseHandle(handle);
    else if (!stream)
        _close(descriptor);
    return stream;
}

HANDLE cb_win32_handle(FILE *stream)
{
    const int descriptor = _fileno(stream);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return descriptor < 0 ? INVALID_HANDLE_VALUE : (HANDLE)_get_osfhandle(descriptor);
}

int cb_win32_fprintf(FILE *stream, const char *format, ...)
{
    char text[4096];
    va_list args;
    va_start(args, format);
    int length = vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (length >= 0 && (size_t)length < sizeof text) {
        /* fwrite too would give a console one byte at a time. */
        if (_isatty(_fileno(stream)) && fflush(stream) == 0)
            return _write(_fileno(stream), text, (unsigned)length);
        return fwrite(text, 1, (size_t)length, stream) == (size_t)length ? length : -1;
    }
    va_start(args, format);
    length = vfprintf(stream, format, args);
    va_end(args);
    return length;
}

const char *cb_win32_crash_cause(DWORD code)
{
    switch (code) {
    case EXCEPTION_ACCESS_VIOLATION:
        return "Access violation";
    case EXCEPTION_STACK_OVERFLOW:
        return "Stack overflow";
    case EXCEPTION_ILLEGAL_INSTRUCTION:
        return "Illegal instruction";
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
        return "Division by zero";
    case EXCEPTION_BREAKPOINT:
        return "Breakpoint";
    case STATUS_FATAL_APP_EXIT:
        return "Aborted";
    case STATUS_DLL_NOT_FOUND:
        return "A DLL that it needs is missing";
    default:
        return code >= 0xc0000000U && code < 0xf0000000U ? "Unhandled exception" : NULL;
    }
}
