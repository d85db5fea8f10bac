/* cullbench gen: seeded worlds, and camera paths through any world. */
#include <string.h>

#include "base/array.h"
#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/paths/partial_load.h"
#include "tool/system/file.h"
#include "tool/text/text.h"
#include "tool/worlds/gen/gen.h"
#include "tool/worlds/import.h"

#define WORLD_EXAMPLE "cullbench gen world hills --size 70 --seed 1 -o hills.cbw"
#define PATH_EXAMPLE "cullbench gen path cave --world hills.cbw --length 1200 -o cave.csv"

typedef struct world_args {
    cb_world_recipe recipe;
    const char *output;
} world_args;

typedef struct path_args {
    const char *world, *output, *frames;
    cb_import_options import;
    cb_path_texts texts;
} path_args;

/* ---- Worlds ---- */

static void help_worlds(FILE *out)
{
    fputs("\nKinds:\n", out);
    cb_help_entry(out, "hills", "Rolling land with lakes, woods, tunnels and caverns");
    cb_help_entry(out, "mountains", "Ridges some 150 blocks high, with the same caves");
    cb_help_entry(out, "town", "Houses with walls one block thick and rooms inside");
    cb_help_entry(out, "city", "Roofless buildings at any angle, with thin diagonal walls");
    cb_help_entry(out, "checkerboard", "Every other block of stone: the worst case");
}

static int gen_world(int argc, char **argv)
{
    static const cb_arg table[] = {
        {"output", "FILE", "The .cbw file to write", CB_ARG_TEXT,
         .offset = offsetof(world_args, output), .letter = 'o'},
        {"size", "CHUNKS", "The width along x and z (default 32; 8 for the checkerboard)",
         CB_ARG_INTEGER, .offset = offsetof(world_args, recipe.size), .min = 1,
         .max = CB_MAX_GENERATED_SIZE},
        {"seed", "N", "Chooses among the worlds of a kind (default 0)", CB_ARG_SEED,
         .offset = offsetof(world_args, recipe.seed)},
        {0},
    };
    world_args args = {0};
    const cb_arg_group groups[] = {{"Options", table, &args}, {0}};
    const cb_usage usage = {
        .command = "gen world",
        .synopsis = "KIND -o FILE.cbw [options]",
        .summary = "Generates a world, centred on the origin, that is the same on every machine.",
        .examples = WORLD_EXAMPLE,
        .groups = groups,
        .min_operands = 1,
        .max_operands = 1,
        .more_help = help_worlds,
    };
    const cb_words operands = cb_args_parse(&usage, argc, argv);

    cb_error error;
    size_t kind = 0;
    if (!cb_choose("kind of world", operands.items[0], cb_world_kind_names, CB_WORLD_KINDS,
                   CB_ERR_USAGE, &kind, &error))
        return cb_report_error(&error);
    if (!args.output)
        return cb_report_usage("gen world needs a file to write: -o FILE.cbw");
    args.recipe.kind = (cb_world_kind)kind;
    FILE *file;
    cb_world *world =
        cb_output_open(args.output, &file, &error) ? cb_world_generate(&args.recipe, &error) : NULL;
    const bool ok = world && cb_save_world(world, args.output, file, &error);
    cb_world_destroy(world);
    return ok ? CB_EXIT_OK : cb_report_error(&error);
}

/* ---- Paths ---- */

static void help_paths(FILE *out)
{
    fputs("\nKinds:\n", out);
    cb_help_entry(out, "walk", "Follows the ground at eye height, at 6 blocks a second");
    cb_help_entry(out, "fly", "Weaves above the highest blocks, at 20 blocks a second");
    cb_help_entry(out, "cave", "Follows open space underground, at 5 blocks a second");
    cb_help_entry(out, "orbit", "Circles the middle of the world once in ten seconds");
    cb_help_entry(out, "play", "A walk with a player's stops, sprints, jumps and mouse flicks");
}

/* The shared path options, with those for reading files left out of --help. */
static cb_arg_group generator_group(cb_path_texts *texts, cb_arg args[CB_PATH_OPTION_COUNT + 1])
{
    const cb_arg_group shared = cb_path_group(texts);
    memcpy(args, shared.args, (CB_PATH_OPTION_COUNT + 1) * sizeof *args);
    for (size_t i = 0; i < CB_PATH_READING_OPTIONS; i++)
        args[i].help = strcmp(args[i].name, "fps") == 0 ? "Frames a second (default 60)" : NULL;
    return (cb_arg_group){"The path", args, texts};
}

static bool make_path(const path_args *args, cb_path_kind kind, cb_error *error)
{
    cb_path_options options = {0};
    if (args->frames && !cb_path_options_set(&options, "length", args->frames, error))
        return cb_fail_in(error, "--frames");
    if (!cb_path_texts_apply(&args->texts, &options, error))
        return false;
    cb_import_report report = {0};
    cb_path path = {0};
    cb_partial_load load;
    cb_world *world = NULL;
    if (cb_partial_open(&load, args->world, &args->import, error) &&
        cb_partial_generate(&load, &path, kind, &options, error))
        world = cb_import_finish(load.import, &report, error);
    cb_partial_close(&load);
    cb_import_report_print(&report, args->world, stderr);
    if (world && path.warning[0])
        cb_warn("%s: %s", args->world, path.warning);
    const bool ok = world && cb_path_save(&path, args->output, error) && cb_outputs_commit(error);
    cb_path_free(&path);
    cb_import_report_free(&report);
    cb_world_destroy(world);
    return ok;
}

static int gen_path(int argc, char **argv)
{
    static const cb_arg table[] = {
        {"world", "WORLD", "In any format; it may also follow the kind", CB_ARG_TEXT,
         .offset = offsetof(path_args, world)},
        {"output", "FILE", "JSON if it ends in .json, otherwise CSV (default: standard output)",
         CB_ARG_TEXT, .offset = offsetof(path_args, output), .letter = 'o'},
        {"frames", "N", "The same as --length", CB_ARG_TEXT, .offset = offsetof(path_args, frames)},
        {0},
    };
    path_args args = {.output = "-"};
    cb_arg generator_args[CB_PATH_OPTION_COUNT + 1];
    const cb_arg_group groups[] = {{"Options", table, &args},
                                   generator_group(&args.texts, generator_args),
                                   cb_import_group(&args.import),
                                   {0}};
    const cb_usage usage = {
        .command = "gen path",
        .synopsis = "KIND --world WORLD [-o FILE] [options]",
        .summary = "Generates a smooth camera path that never enters a block.",
        .examples = PATH_EXAMPLE,
        .groups = groups,
        .min_operands = 1,
        .max_operands = 2,
        .more_help = help_paths,
    };
    const cb_words operands = cb_args_parse(&usage, argc, argv);

    cb_error error;
    size_t kind = 0;
    if (!cb_choose("kind of path", operands.items[0], cb_path_kind_names, CB_PATH_KINDS,
                   CB_ERR_USAGE, &kind, &error))
        return cb_report_error(&error);
    if ((args.world != NULL) == (operands.count == 2))
        return cb_report_usage("gen path needs one world: --world WORLD");
    if (!args.world)
        args.world = operands.items[1];
    return make_path(&args, (cb_path_kind)kind, &error) ? CB_EXIT_OK : cb_report_error(&error);
}

/* ---- The command ---- */

static void help_both(FILE *out)
{
    fputs("\nEach has its own --help:\n", out);
    cb_help_entry(out, "gen world KIND", "hills, mountains, town, city or checkerboard");
    cb_help_entry(out, "gen path KIND", "walk, fly, cave, orbit or play, through any world");
}

int cb_command_gen(int argc, char **argv)
{
    static const char *const things[] = {"world", "path"};
    cb_error error;
    size_t thing = 0;
    if (argc > 1 && argv[1][0] != '-') {
        if (!cb_choose("thing to generate", argv[1], things, CB_COUNT_OF(things), CB_ERR_USAGE,
                       &thing, &error))
            return cb_report_error(&error);
        return thing == 0 ? gen_world(argc - 1, argv + 1) : gen_path(argc - 1, argv + 1);
    }
    const cb_usage usage = {
        .command = "gen",
        .synopsis = "world|path KIND [options]",
        .summary = "Generates a world or a camera path from a seed, the same on every machine.",
        .examples = WORLD_EXAMPLE "\n" PATH_EXAMPLE,
        .groups = (const cb_arg_group[]){{0}},
        .more_help = help_both,
    };
    cb_args_parse(&usage, argc, argv);
    return cb_report_usage("gen needs \"world\" or \"path\"; see cullbench gen --help");
}
