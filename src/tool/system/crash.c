/* What the program says when it crashes, or when foreign code ends it or hangs. */
#include <stdatomic.h>

#include "tool/system/native.h"
#include "tool/system/program.h"

static const char *_Atomic blamed;
static atomic_long blamed_frame = -1;
static atomic_bool ending;

const char *cb_crash_blame(const char *name)
{
    return atomic_exchange(&blamed, name);
}

void cb_crash_set_frame(long frame)
{
    blamed_frame = frame;
}

int cb_program_end(int code)
{
    ending = true;
    return code;
}

/* A signal handler may not call printf. */
static void say_frame(long frame)
{
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + frame % 10);
    while ((frame /= 10) > 0);
    cb_native_say(" (frame ");
    cb_native_say(first);
    cb_native_say(")");
}

static void report(const char *name, const char *event, const char *cause)
{
    cb_native_say("cullbench: error: ");
    cb_native_say(name);
    cb_native_say(event);
    cb_native_say(cause);
    const long frame = blamed_frame;
    if (frame >= 0)
        say_frame(frame);
    cb_native_say("\n");
    cb_outputs_abandon();
}

bool cb_crash_report(const char *cause)
{
    const char *name = blamed;
    ending = true;
    report(name ? name : "the program", " crashed: ", cause);
    return name != NULL;
}

void cb_crash_report_hang(const char *cause)
{
    const char *name = blamed;
    ending = true;
    report(name ? name : "a plug-in", " hung: ", cause);
}

bool cb_crash_report_exit(void)
{
    if (atomic_exchange(&ending, true))
        return false;
    const char *name = blamed;
    report(name ? name : "a plug-in or a library", " called exit", "");
    return true;
}
