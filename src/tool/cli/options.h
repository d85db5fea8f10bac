/* Groups of options that several commands take. */
#ifndef CB_CLI_OPTIONS_H
#define CB_CLI_OPTIONS_H

#include "tool/cli/args.h"
#include "tool/plan/scenario.h"
#include "tool/plan/switches.h"

/* --blocks, --dimension, --crop and so on. */
cb_arg_group cb_import_group(cb_import_options *options);
/* --convention, --fps, --seed and so on. Read the texts with cb_path_texts_apply. */
cb_arg_group cb_path_group(cb_path_texts *texts);

/* For CB_ARG_CUSTOM: WxH into a cb_lens. */
bool cb_parse_screen(const char *text, void *field, cb_error *error);
/* Likewise X,Y,Z into a `const cb_chunk_pos *`, whose chunk lasts as long as the process. */
bool cb_parse_chunk(const char *text, void *field, cb_error *error);

/* Gives each spec in the values of --culler an item of its own. */
bool cb_split_cullers(cb_arg_list *cullers, cb_error *error);

/* What `run`, `compare` and `render` share. Start with cb_scenario_args_init. */
typedef struct cb_scenario_args {
    cb_settings settings; /* whole after cb_scenario_args_finish */
    cb_arg_list cullers;
    /* As given, until cb_scenario_args_finish. */
    const char *world, *opts;
    bool no_switch[CB_MAX_SWITCHES]; /* by cb_switches_built_in */
    cb_stream_settings streaming;
} cb_scenario_args;

void cb_scenario_args_init(cb_scenario_args *args);

/* List them in this order, then the two groups above for args->settings.source. */
cb_arg_group cb_view_group(cb_scenario_args *args);   /* --world, --path, --distance ... --frames */
cb_arg_group cb_culler_group(cb_scenario_args *args); /* --culler, --opts, --no-NAME, --isa */
cb_arg_group cb_stream_group(cb_scenario_args *args); /* --stream and its options, --mesher */

/* Those of cb_setting_list that only `run` and `compare` take. It has no title of its own. */
cb_arg_group cb_measuring_group(cb_scenario_args *args);

/* After parsing: checks the options against each other and completes args->settings, with the
 * first operand as the source and the first culler. Only `compare` takes `several_cullers`. */
bool cb_scenario_args_finish(cb_scenario_args *args, const cb_words *operands, bool several_cullers,
                             cb_error *error);

/* The options' source for each operand, or the one of --world if there is none. They are the
 * pool's. NULL on failure. */
const cb_source *cb_scenario_args_sources(const cb_scenario_args *args, const cb_words *operands,
                                          cb_pool *pool, cb_error *error);

/* Writes a .cbw to the output `file`, says so, and commits the outputs. */
bool cb_save_world(const cb_world *world, const char *name, FILE *file, cb_error *error);

/* For cb_usage.more_help: every culler with its keys, and the bundled scenes. */
void cb_help_cullers(FILE *out);

/* Prints the importer's notes, and warns of a path that is mostly in rock or far from the world, or
 * is shorter than --frames. */
void cb_scenario_warn(const cb_scenario *scene, const cb_settings *settings);
/* Warns if the range passes the edge of the world, so that less is in view than the distance says.
 */
void cb_scenario_warn_of_edge(const cb_scenario *scene, const cb_settings *settings);

#endif
