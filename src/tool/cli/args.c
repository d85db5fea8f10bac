#include "tool/cli/args.h"

#include <string.h>

#include "tool/cli/commands.h"

#define MAX_OPTIONS 128 /* of one command, for suggestions */
#define MAX_NAME 64
#define MAX_CHOICES 32

static bool parse_choice(const char *text, const char *choices, int *value, cb_error *error)
{
    char copy[512];
    snprintf(copy, sizeof copy, "%s", choices);
    const char *names[MAX_CHOICES];
    size_t count = 0;
    for (char *rest = copy; rest && count < MAX_CHOICES;)
        names[count++] = strsep(&rest, "|");
    size_t index;
    if (!cb_choose("value", text, names, count, CB_ERR_USAGE, &index, error))
        return false;
    *value = (int)index;
    return true;
}

static bool takes_value(const cb_arg *arg)
{
    return arg->type != CB_ARG_FLAG && (arg->type != CB_ARG_CUSTOM || arg->value_name);
}

static bool store(const cb_arg *arg, const char *text, void *field, cb_error *error)
{
    switch (arg->type) {
    case CB_ARG_FLAG:
        *(bool *)field = true;
        return true;
    case CB_ARG_TEXT:
        *(const char **)field = text;
        return true;
    case CB_ARG_LIST: {
        cb_arg_list *list = field;
        if (list->count == CB_MAX_REPEATS)
            return cb_fail(error, CB_ERR_USAGE, "given more than %d times", CB_MAX_REPEATS);
        list->items[list->count++] = text;
        return true;
    }
    case CB_ARG_INTEGER:
        return cb_args_integers(text, ',', 1, (int32_t)arg->min, (int32_t)arg->max, field, error);
    case CB_ARG_SEED:
        return cb_args_seed(text, field, error);
    case CB_ARG_REAL:
        return cb_args_reals(text, ',', 1, arg->min, arg->max, field, error);
    case CB_ARG_CHOICE:
        return parse_choice(text, arg->value_name, field, error);
    case CB_ARG_CUSTOM:
        break;
    }
    return arg->parse(text, field, error);
}

/* `word` is an option as typed, up to any equals sign. */
static const cb_arg *find(const cb_usage *usage, const char *word, void **field)
{
    for (const cb_arg_group *group = usage->groups; group->args; group++) {
        for (const cb_arg *arg = group->args; arg->name; arg++) {
            const bool by_name = word[1] == '-' && strcmp(word + 2, arg->name) == 0;
            if (by_name || (arg->letter && word[1] == arg->letter && word[2] == '\0')) {
                *field = (char *)group->target + arg->offset;
                return arg;
            }
        }
    }
    return NULL;
}

static bool refuse_option(const cb_usage *usage, const char *word, cb_error *error)
{
    const char *names[MAX_OPTIONS] = {"help"};
    size_t count = 1;
    for (const cb_arg_group *group = usage->groups; group->args; group++)
        for (const cb_arg *arg = group->args; arg->name && count < MAX_OPTIONS; arg++)
            names[count++] = arg->name;
    const char *near = cb_suggest(word + strspn(word, "-"), names, count);
    if (near)
        return cb_fail(error, CB_ERR_USAGE, "unknown option \"%s\"; did you mean \"--%s\"?", word,
                       near);
    return cb_fail(error, CB_ERR_USAGE,
                   "unknown option \"%s\"; cullbench %s --help lists the options", word,
                   usage->command);
}

/* Reads the option at argv[*at], and moves *at to its value if that is the next word. */
static bool read_option(const cb_usage *usage, int argc, char **argv, int *at, cb_error *error)
{
    const char *equals = strchrnul(argv[*at], '=');
    char word[MAX_NAME];
    snprintf(word, sizeof word, "%.*s", (int)(equals - argv[*at]), argv[*at]);
    void *field;
    const cb_arg *arg = find(usage, word, &field);
    if (!arg)
        return refuse_option(usage, word, error);

    const char *value = *equals ? equals + 1 : NULL;
    if (!takes_value(arg) && value)
        return cb_fail(error, CB_ERR_USAGE, "%s takes no value", word);
    /* In "--csv --truth" the file was forgotten. Negative numbers have only one dash. */
    if (takes_value(arg) && !value && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0)
        value = argv[++*at];
    if (takes_value(arg) && (!value || !*value))
        return cb_fail(error, CB_ERR_USAGE, "%s needs a value: %s", word, arg->value_name);
    if (store(arg, value, field, error))
        return true;
    error->status = CB_ERR_USAGE;
    return cb_fail_in(error, "%s", word);
}

static bool count_operands(const cb_usage *usage, const cb_words *operands, cb_error *error)
{
    if (operands->count < usage->min_operands)
        return cb_fail(error, CB_ERR_USAGE, "too few arguments; usage: cullbench %s %s",
                       usage->command, usage->synopsis);
    if (operands->count > usage->max_operands)
        return cb_fail(error, CB_ERR_USAGE, "unexpected argument \"%s\"; usage: cullbench %s %s",
                       operands->items[usage->max_operands], usage->command, usage->synopsis);
    return true;
}

static bool asks_for_help(int argc, char **argv)
{
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++)
        if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0)
            return true;
    return false;
}

cb_words cb_args_parse(const cb_usage *usage, int argc, char **argv)
{
    if (asks_for_help(argc, argv)) {
        cb_help_print(usage, stdout);
        cb_exit(CB_EXIT_OK);
    }

    cb_words operands = {.items = argv + 1};
    cb_error error;
    bool ok = true;
    bool options_ended = false;
    /* Results store names and labels as text, and must find the files again. */
    for (int at = 1; ok && at < argc; at++) {
        const size_t valid = cb_text_span(argv[at], strlen(argv[at]));
        if (argv[at][valid])
            ok = cb_fail(
                &error, CB_ERR_USAGE,
                "the argument \"%.*s...\" is not UTF-8; if it is a file's name, rename the file",
                (int)valid, argv[at]);
    }
    for (int at = 1; ok && at < argc; at++) {
        if (options_ended || argv[at][0] != '-' || argv[at][1] == '\0')
            operands.items[operands.count++] = argv[at];
        else if (strcmp(argv[at], "--") == 0)
            options_ended = true;
        else
            ok = read_option(usage, argc, argv, &at, &error);
    }
    if (!ok || !count_operands(usage, &operands, &error))
        cb_exit(cb_report_error(&error));
    return operands;
}
