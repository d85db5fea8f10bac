/* The option parser of every command. A command lists its options in tables, and both the parsing
 * and --help come from them:
 *
 *     static const cb_arg args[] = {
 *         {"json", "FILE", "Write JSON", CB_ARG_TEXT, .offset = offsetof(own, json)},
 *         {0},
 *     };
 *     const cb_arg_group groups[] = {{"Options", args, &options}, {0}};
 *     const cb_usage usage = {.command = "info", .groups = groups, ...};
 *     const cb_words operands = cb_args_parse(&usage, argc, argv);
 */
#ifndef CB_CLI_ARGS_H
#define CB_CLI_ARGS_H

#include <stdio.h>

#include "base/error.h"
#include "tool/text/text.h"

#define CB_MAX_REPEATS 256 /* of one option */

/* The values of an option that may be given many times. They point into argv. */
typedef struct cb_arg_list {
    const char *items[CB_MAX_REPEATS];
    size_t count;
} cb_arg_list;

/* Each is followed by the type of the field that it fills in. */
typedef enum cb_arg_type {
    CB_ARG_FLAG,    /* bool; takes no value */
    CB_ARG_TEXT,    /* const char *, never empty */
    CB_ARG_LIST,    /* cb_arg_list */
    CB_ARG_INTEGER, /* int32_t, from min to max */
    CB_ARG_SEED,    /* uint64_t */
    CB_ARG_REAL,    /* double, from min to max */
    CB_ARG_CHOICE,  /* int or an enum: the value's index in value_name, which reads "a|b|c" */
    CB_ARG_CUSTOM,  /* whatever `parse` writes; takes no value if value_name is NULL */
} cb_arg_type;

typedef struct cb_arg {
    const char *name;       /* without the dashes; NULL ends a table */
    const char *value_name; /* for --help */
    const char *help;       /* NULL leaves the option out of --help */
    cb_arg_type type;
    char letter;   /* 'o' also accepts -o */
    size_t offset; /* of the field in the group's target, which holds the default until then */
    double min, max;
    /* The parser puts the option's name before the message, and makes it a usage error. */
    bool (*parse)(const char *text, void *field, cb_error *error);
} cb_arg;

typedef struct cb_arg_group {
    const char *title;
    const cb_arg *args; /* NULL ends a list of groups */
    void *target;
} cb_arg_group;

typedef struct cb_usage {
    const char *command;  /* "info", "gen world" */
    const char *synopsis; /* what follows the command: "WORLD [options]" */
    const char *summary;
    const char *examples; /* whole command lines, separated by newlines */
    const cb_arg_group *groups;
    size_t min_operands, max_operands;
    void (*more_help)(FILE *out); /* optional; follows the options */
} cb_usage;

/* The arguments that are not options: the front of argv, which the parser rearranges. */
typedef struct cb_words {
    char **items;
    size_t count;
} cb_words;

/* Reads argv[1] onwards: "--name value", "--name=value", "-o value", and operands anywhere; "--"
 * ends the options. Of two values for an option the later wins. After --help or an error, it
 * ends the program. */
cb_words cb_args_parse(const cb_usage *usage, int argc, char **argv);

void cb_help_print(const cb_usage *usage, FILE *out);
/* For more_help: a term and its description, laid out like an option's. */
void cb_help_entry(FILE *out, const char *term, const char *description);

#endif
