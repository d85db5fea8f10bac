/* What commands say on standard error, and how they end. */
#include <stdarg.h>
#include <stdlib.h>

#include "tool/cli/commands.h"
#include "tool/replay/command/command.h"
#include "tool/system/file.h"
#include "tool/system/program.h"

bool cb_colour_wanted(FILE *stream)
{
    const char *refused = getenv("NO_COLOR");
    return !(refused && *refused) && cb_stream_takes_escapes(stream);
}

/* Messages quote users' files, whose control characters must not reach the terminal. */
static void say(const char *kind, const char *colour, const char *message)
{
    cb_progress_clear();
    if (cb_colour_wanted(stderr))
        fprintf(stderr, "cullbench: \033[%sm%s:\033[0m ", colour, kind);
    else
        fprintf(stderr, "cullbench: %s: ", kind);
    char shown[sizeof(cb_error)];
    size_t length = 0;
    for (; message[length] && length + 1 < sizeof shown; length++) {
        const unsigned char c = (unsigned char)message[length];
        shown[length] = (c < ' ' && c != '\n' && c != '\t') || c == 0x7f ? '?' : (char)c;
    }
    fprintf(stderr, "%.*s\n", (int)length, shown);
}

int cb_report_error(const cb_error *error)
{
    say("error", "1;31", error->message);
    return error->status == CB_ERR_USAGE ? CB_EXIT_USAGE : CB_EXIT_INPUT;
}

int cb_report_usage(const char *format, ...)
{
    cb_error error = {.status = CB_ERR_USAGE};
    va_list args;
    va_start(args, format);
    vsnprintf(error.message, sizeof error.message, format, args);
    va_end(args);
    return cb_report_error(&error);
}

void cb_exit(int code)
{
    cb_progress_clear();
    cb_outputs_discard();
    cb_commands_end();
    cb_error error;
    if (!cb_stdout_flush(&error) && code == CB_EXIT_OK)
        code = cb_report_error(&error);
    exit(cb_program_end(code));
}

void cb_warn(const char *format, ...)
{
    char message[sizeof(cb_error)];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    say("warning", "1;33", message);
}
