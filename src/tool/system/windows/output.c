/* What ../output.c needs to replace files safely on Windows, and the clean-up after Ctrl-C. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/folder.h"
#include "tool/system/native.h"
#include "tool/system/program.h"
#include "tool/system/windows/win32.h"

/* ---- Interruptions ---- */

static SRWLOCK changing_names = SRWLOCK_INIT;
static cb_listing temporary_folders;

void cb_win32_remove_folders(void)
{
    for (size_t i = 0; i < temporary_folders.count; i++)
        cb_folder_remove(temporary_folders.names[i]);
}

/* Windows calls this on a thread of its own, for Ctrl-C, Ctrl-Break or a closed console. The lock
 * is never released, so no other thread makes a file before the process ends. */
static BOOL WINAPI on_interruption(DWORD event)
{
    (void)event;
    cb_native_hold_interruptions();
    cb_program_end(0);
    cb_outputs_abandon();
    cb_win32_die(STATUS_CONTROL_C_EXIT);
    return TRUE;
}

void cb_native_watch_interruptions(void)
{
    static bool watching;
    watching = watching || SetConsoleCtrlHandler(on_interruption, TRUE);
}

void cb_native_hold_interruptions(void)
{
    AcquireSRWLockExclusive(&changing_names);
}

void cb_native_release_interruptions(void)
{
    ReleaseSRWLockExclusive(&changing_names);
}

void cb_native_remove_at_end(const char *folder)
{
    cb_native_hold_interruptions();
    cb_native_watch_interruptions();
    cb_listing_add(&temporary_folders, folder);
    cb_native_release_interruptions();
}

/* ---- Files ---- */

char *cb_native_target(const char *path)
{
    char *target = cb_path_real(path);
    if (target || errno != ENOENT)
        return target;
    char *folder = cb_path_beside(path, ".");
    char *real_folder = cb_path_real(folder);
    const char *name = cb_path_name(path);
    /* After a colon comes the name of a hidden stream within a file, which cannot be renamed to. */
    if (real_folder && strchr(name, ':'))
        errno = EINVAL;
    else if (real_folder)
        target = cb_path_join(real_folder, name);
    free(folder);
    free(real_folder);
    return target;
}

bool cb_native_same_target(const char *a, const char *b)
{
    wchar_t *first = cb_win32_path(a);
    wchar_t *second = cb_win32_path(b);
    const bool same =
        first && second && CompareStringOrdinal(first, -1, second, -1, TRUE) == CSTR_EQUAL;
    free(first);
    free(second);
    return same;
}

static bool leads_to(const char *path, FILE *stream)
{
    cb_file_status named;
    BY_HANDLE_FILE_INFORMATION opened;
    HANDLE handle = cb_win32_handle(stream);
    return cb_file_stat(path, &named) && named.kind == CB_FILE_ORDINARY &&
           GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &opened) &&
           named.id.device == opened.dwVolumeSerialNumber &&
           named.id.number == ((uint64_t)opened.nFileIndexHigh << 32 | opened.nFileIndexLow);
}

FILE *cb_native_standard_stream(const char *path)
{
    return leads_to(path, stdout) ? stdout : leads_to(path, stderr) ? stderr : NULL;
}

bool cb_native_is_open(FILE *stream)
{
    errno = EBADF;
    return cb_win32_handle(stream) != INVALID_HANDLE_VALUE;
}

/* A spreadsheet holds its file so that it cannot be replaced, which is best known before the run.
 */
bool cb_native_can_replace(const char *path)
{
    if (cb_path_is_stream(path))
        return true;
    HANDLE file = cb_win32_open(path, GENERIC_WRITE | DELETE, OPEN_EXISTING, 0);
    return file && CloseHandle(file);
}

/* Permissions come from the folder, as the target's nearly always did. */
FILE *cb_native_create_for(const char *path, const char *target)
{
    (void)target;
    return cb_file_create(path);
}

/* tmpfile() would use the top of the drive, where users may not write. */
FILE *cb_native_scratch(void)
{
    wchar_t folder[MAX_PATH + 1];
    wchar_t name[MAX_PATH];
    HANDLE file = INVALID_HANDLE_VALUE;
    if (GetTempPathW(CB_COUNT_OF(folder), folder) && GetTempFileNameW(folder, L"cb", 0, name))
        file = CreateFileW(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
                           FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (file != INVALID_HANDLE_VALUE)
        return cb_win32_stream(file, "w+b");
    cb_win32_fail();
    return NULL;
}

FILE *cb_native_append(const char *path)
{
    return cb_win32_stream(cb_win32_open(path, GENERIC_WRITE, OPEN_EXISTING, 0), "wb");
}

bool cb_native_sync(FILE *stream)
{
    return FlushFileBuffers(cb_win32_handle(stream)) || GetLastError() == ERROR_INVALID_FUNCTION ||
           GetLastError() == ERROR_NOT_SUPPORTED || cb_win32_fail();
}

bool cb_native_link(const char *existing, const char *name)
{
    wchar_t *old_name = cb_win32_path(existing);
    wchar_t *new_name = cb_win32_path(name);
    const bool ok =
        old_name && new_name && (CreateHardLinkW(new_name, old_name, NULL) || cb_win32_fail());
    free(old_name);
    free(new_name);
    return ok;
}

/* Virus scanners and indexers open a new file for a moment, so a refusal is tried again. */
static bool move_patiently(const wchar_t *from, const wchar_t *to)
{
    enum { LONGEST_WAIT_MS = 512 };
    for (DWORD wait_ms = 1;; wait_ms *= 2) {
        if (MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
            return true;
        cb_win32_fail();
        if ((errno != EBUSY && errno != EACCES) || wait_ms > LONGEST_WAIT_MS)
            return false;
        Sleep(wait_ms);
    }
}

bool cb_native_rename(const char *from, const char *to)
{
    wchar_t *old_name = cb_win32_path(from);
    wchar_t *new_name = cb_win32_path(to);
    const bool ok = old_name && new_name && move_patiently(old_name, new_name);
    free(old_name);
    free(new_name);
    return ok;
}

unsigned long cb_native_process_id(void)
{
    return GetCurrentProcessId();
}
