#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"
#include "tool/system/program.h"
#include "tool/system/windows/win32.h"

/* After <windows.h>, which they need. */
#include <psapi.h>
#include <shellapi.h>

/* The console's own, which it keeps after this program ends. 0 if it has not been changed. */
static UINT first_code_page;

static void restore_console(void)
{
    if (first_code_page)
        SetConsoleOutputCP(first_code_page);
}

/* ---- Crashes ---- */

void cb_native_say(const char *text)
{
    DWORD written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)strlen(text), &written, NULL);
}

void cb_win32_die(UINT code)
{
    cb_win32_remove_folders();
    restore_console();
    TerminateProcess(GetCurrentProcess(), code);
}

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    const DWORD code = exception->ExceptionRecord->ExceptionCode;
    const char *cause = cb_win32_crash_cause(code);
    cb_win32_die(cb_crash_report(cause ? cause : "Unhandled exception") ? EXIT_FAILURE : code);
    return EXCEPTION_EXECUTE_HANDLER;
}

/* Windows calls this from abort() on the same thread, so POSIX's limits on handlers do not apply.
 */
static void on_abort(int number)
{
    (void)number;
    /* abort() itself exits with 3, which would read as a regression. */
    cb_win32_die(cb_crash_report("Aborted") ? EXIT_FAILURE : STATUS_FATAL_APP_EXIT);
}

static void on_exit_call(void)
{
    if (cb_crash_report_exit())
        cb_win32_die(EXIT_FAILURE);
    restore_console();
}

/* A plug-in built with another C runtime has an exit() of its own, which runs nothing given to this
 * one's atexit(). Windows frees the main thread's fiber-local values however that thread exits. */
static void WINAPI on_main_thread_end(void *value)
{
    (void)value;
    on_exit_call();
}

static void watch_crashes(void)
{
    ULONG room_after_overflow = 1 << 17;
    SetThreadStackGuarantee(&room_after_overflow);
    /* A dialogue box would leave a build server waiting. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
    SetUnhandledExceptionFilter(on_exception);
    signal(SIGABRT, on_abort);
    atexit(on_exit_call);
    FlsSetValue(FlsAlloc(on_main_thread_end), &first_code_page); /* any value but NULL */
}

/* ---- Starting ---- */

/* The new arguments last as long as the process. On failure the old ones stay. */
static void read_arguments(int *argc, char ***argv)
{
    static char **arguments;
    int count = 0;
    wchar_t **wide =
        (wchar_t **)cb_need_block((void *)CommandLineToArgvW(GetCommandLineW(), &count));
    *argc = count;
    *argv = arguments = (char **)cb_new((size_t)count + 1, sizeof *arguments);
    for (int i = 0; i < count; i++)
        arguments[i] = cb_win32_narrow(wide[i]);
    LocalFree((void *)wide);
}

void cb_program_start(int *argc, char ***argv)
{
    enum { MOST_STREAMS = 2048 };
    read_arguments(argc, argv);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    _setmaxstdio(MOST_STREAMS);
    /* The code page is shared with the console's other programs, so a worker leaves it alone. */
    if ((cb_stream_is_terminal(stdout) || cb_stream_is_terminal(stderr)) &&
        GetConsoleOutputCP() != CP_UTF8) {
        first_code_page = GetConsoleOutputCP();
        SetConsoleOutputCP(CP_UTF8);
    }
    watch_crashes();
    cb_native_watch_interruptions();
}

/* Every build for Windows starts its children in a job; see process.c. */
void cb_program_follow_parent(void)
{
}

const char *cb_program_file(void)
{
    static wchar_t wide[1 << 15];
    static char *file;
    if (!file && GetModuleFileNameW(NULL, wide, CB_COUNT_OF(wide)) > 0)
        file = cb_win32_plain_path(wide);
    return file ? file : "cullbench";
}

void cb_program_list_libraries(cb_listing *libraries)
{
    static wchar_t name[1 << 15];
    wchar_t system[MAX_PATH];
    const size_t length = GetWindowsDirectoryW(system, MAX_PATH);
    HMODULE modules[1024];
    DWORD bytes;
    *libraries = (cb_listing){0};
    cb_need(K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &bytes));
    for (size_t i = 0; i < CB_MIN(bytes, sizeof modules) / sizeof(HMODULE); i++) {
        if (!GetModuleFileNameW(modules[i], name, CB_COUNT_OF(name)) ||
            _wcsnicmp(name, system, length) == 0)
            continue;
        char *file = cb_win32_plain_path(name);
        cb_listing_add(libraries, file);
        free(file);
    }
}

/* ---- Streams ---- */

FILE *cb_stdout_take(void)
{
    fflush(stdout);
    HANDLE copy = NULL;
    DuplicateHandle(GetCurrentProcess(), cb_win32_handle(stdout), GetCurrentProcess(), &copy, 0,
                    FALSE, DUPLICATE_SAME_ACCESS);
    FILE *stream = cb_win32_stream(copy, "wb");
    if (!stream)
        return NULL;
    _dup2(_fileno(stderr), _fileno(stdout));
    /* This is where another C runtime, loaded later with a plug-in, will look. */
    SetStdHandle(STD_OUTPUT_HANDLE, cb_win32_handle(stdout));
    return stream;
}

/* _isatty() would be true of NUL too. */
bool cb_stream_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(cb_win32_handle(stream), &mode);
}

bool cb_stream_takes_escapes(FILE *stream)
{
    const char *terminal = getenv("TERM");
    HANDLE console = cb_win32_handle(stream);
    DWORD mode;
    return !(terminal && strcmp(terminal, "dumb") == 0) && GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

int cb_terminal_width(FILE *stream)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(cb_win32_handle(stream), &screen))
        return 0;
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

/* For cmd.exe. PowerShell reads it alike unless the word has ", $, ` or two percent signs. */
char *cb_shell_quote(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./\\:,=+";
    if (*word && word[strspn(word, plain)] == '\0')
        return cb_new_copy(word);
    const bool names_variable = strchr(word, '%') != strrchr(word, '%');
    char *text = cb_new_unset(5 * strlen(word) + sizeof "\"\"");
    char *end = stpcpy(text, "\"");
    for (size_t backslashes = 0;; word++) {
        /* Nothing can be escaped within quotation marks, so these two go between two pairs. */
        const char *outside = *word == '"'                     ? "\"\\^\"\""
                              : *word == '%' && names_variable ? "\"^%\""
                                                               : NULL;
        for (; (outside || !*word) && backslashes > 0; backslashes--)
            *end++ = '\\';
        if (!*word)
            break;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        end = stpcpy(end, outside ? outside : (char[]){*word, '\0'});
    }
    stpcpy(end, "\"");
    return text;
}

/* ---- Plug-ins ---- */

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
