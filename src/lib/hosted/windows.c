/* base/hosted.h for Windows. */
#define WIN32_LEAN_AND_MEAN
#include <string.h>
#include <windows.h>

#include "base/array.h"
#include "base/error.h"
#include "base/hosted.h"

#define STACK_BYTES (8U << 20)

typedef enum worker_state { IDLE, BUSY, STOPPING } worker_state;

struct cb_background {
    HANDLE thread;
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
    worker_state state;
    void (*job)(void *context);
    void *context;
    cb_heap *heap;
};

static void set_state(cb_background *worker, worker_state state)
{
    AcquireSRWLockExclusive(&worker->lock);
    worker->state = state;
    ReleaseSRWLockExclusive(&worker->lock);
    WakeAllConditionVariable(&worker->changed);
}

static worker_state wait_while(cb_background *worker, worker_state state)
{
    AcquireSRWLockExclusive(&worker->lock);
    while (worker->state == state)
        SleepConditionVariableSRW(&worker->changed, &worker->lock, INFINITE, 0);
    state = worker->state;
    ReleaseSRWLockExclusive(&worker->lock);
    return state;
}

static DWORD WINAPI serve(void *argument)
{
    cb_background *worker = argument;
    while (wait_while(worker, IDLE) == BUSY) {
        worker->job(worker->context);
        set_state(worker, IDLE);
    }
    return 0;
}

static cb_background *create_background(cb_heap *heap, void (*job)(void *context), void *context,
                                        cb_error *error)
{
    cb_background *worker = cb_alloc(heap, sizeof *worker);
    if (worker) {
        /* A lock or a condition that is all zeroes is ready for use. */
        *worker = (cb_background){.job = job, .context = context, .heap = heap};
        worker->thread =
            CreateThread(NULL, STACK_BYTES, serve, worker, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
        if (worker->thread)
            return worker;
    }
    cb_free(heap, worker);
    cb_error_set(error, CB_ERR_MEMORY, "cannot start a thread for async=on");
    return NULL;
}

static void destroy_background(cb_background *worker)
{
    set_state(worker, STOPPING);
    WaitForSingleObject(worker->thread, INFINITE);
    CloseHandle(worker->thread);
    cb_free(worker->heap, worker);
}

static void start_job(cb_background *worker)
{
    set_state(worker, BUSY);
}

static void wait_for_job(cb_background *worker)
{
    wait_while(worker, BUSY);
}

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

static void *open_library(const char *file, cb_error *error)
{
    /* Given a relative name, Windows would search its own folders too. */
    wchar_t name[4096];
    wchar_t path[4096];
    const DWORD length =
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, file, -1, name, CB_COUNT_OF(name))
            ? GetFullPathNameW(name, CB_COUNT_OF(path), path, NULL)
            : 0;
    if (length == 0 || length >= CB_COUNT_OF(path)) {
        cb_error_set(error, CB_ERR_LIMIT, "the plug-in's file name is too long, or is not UTF-8");
        return NULL;
    }
    /* This flag finds the DLLs that it needs beside it. */
    HMODULE library = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    const DWORD code = GetLastError();
    if (!library)
        cb_error_set(error, CB_ERR_IO, "cannot load %s: %s (error %lu)", file,
                     explain_failure(code, path), code);
    return library;
}

static void *find_symbol(void *library, const char *name)
{
    const FARPROC function = GetProcAddress(library, name);
    void *address;
    memcpy(&address, &function, sizeof address);
    return address;
}

static void close_library(void *library)
{
    FreeLibrary(library);
}

const cb_hosted cb_hosted_calls = {
    .create_background = create_background,
    .destroy_background = destroy_background,
    .start_job = start_job,
    .wait_for_job = wait_for_job,
    .open_library = open_library,
    .find_symbol = find_symbol,
    .close_library = close_library,
};
