/* cullbench import: a world to .cbw, or a camera path to CSV or JSON. */
#include <inttypes.h>
#include <string.h>

#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/paths/path.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/program.h"
#include "tool/worlds/import.h"
#include "tool/worlds/own/cbw.h"

typedef struct import_args {
    const char *source, *output;
    cb_import_options world;
    cb_path_texts path;
} import_args;

static bool output_is_for_a_path(const import_args *args)
{
    return cb_path_has_suffix(args->output, ".csv") || cb_path_has_suffix(args->output, ".json");
}

static const char *first_path_option(const import_args *args)
{
    for (size_t i = 0; i < CB_PATH_READING_OPTIONS; i++)
        if (args->path.values[i])
            return cb_path_option_list[i].name;
    return NULL;
}

static const char *first_world_option(const import_args *args)
{
    for (size_t i = 0; i < CB_IMPORT_OPTION_COUNT; i++)
        if (cb_import_option_get(&args->world, i))
            return cb_import_option_list[i].name;
    return NULL;
}

bool cb_save_world(const cb_world *world, const char *name, FILE *file, cb_error *error)
{
    cb_bytes bytes;
    if (!cb_cbw_encode(world, &bytes, error))
        return false;
    fwrite(bytes.data, 1, bytes.size, file);
    cb_progress_clear();
    if (!cb_outputs_have_stdout())
        printf("%s: %zu chunks, %zu bytes, hash %016" PRIx64 "\n", name, world->chunks.count,
               bytes.size, cb_world_hash(world));
    cb_bytes_free(&bytes);
    return cb_outputs_commit(error);
}

static bool has_models(const cb_world *world)
{
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));)
        if (((const cb_chunk *)entry->value)->models)
            return true;
    return false;
}

static bool import_world(const import_args *args, cb_error *error)
{
    if (first_path_option(args))
        return cb_fail(error, CB_ERR_USAGE, "--%s is for camera paths, and %s is not one",
                       first_path_option(args), args->source);
    if (output_is_for_a_path(args))
        return cb_fail(error, CB_ERR_USAGE,
                       "%s: a world is written as .cbw; CSV and JSON are for camera paths",
                       args->output);
    cb_import_report report;
    cb_world *world = cb_world_load(args->source, &args->world, &report, error);
    if (!world)
        return false;
    cb_import_report_print(&report, args->source, stderr);
    if (world->chunks.count == 0)
        cb_warn("%s: has no blocks%s", args->source, args->world.crop ? " within the crop" : "");
    if (has_models(world))
        cb_warn("%s: its overhangs are left out, since .cbw cannot hold them", args->source);
    FILE *file;
    const bool ok = cb_output_open(args->output, &file, error) &&
                    cb_save_world(world, args->output, file, error);
    cb_import_report_free(&report);
    cb_world_destroy(world);
    return ok;
}

static bool save_path(const cb_path *path, const char *name, cb_error *error)
{
    if (cb_path_has_suffix(name, ".cbw"))
        return cb_fail(error, CB_ERR_USAGE,
                       "%s: the source is a camera path, which is written as .csv or .json", name);
    if (!cb_path_save(path, name, error))
        return false;
    if (!cb_outputs_have_stdout())
        printf("%s: %zu frames, hash %016" PRIx64 "\n", name, path->frame_count,
               cb_path_hash(path));
    return cb_outputs_commit(error);
}

static bool import_path(const import_args *args, cb_error *error)
{
    if (first_world_option(args))
        return cb_fail(error, CB_ERR_USAGE, "--%s is for worlds, and %s is not one",
                       first_world_option(args), args->source);
    cb_path_options options = {0};
    cb_path path = {0};
    bool ok = cb_path_texts_apply(&args->path, &options, error) &&
              cb_path_load(&path, args->source, &options, error);
    if (ok && path.warning[0])
        cb_warn("%s: %s", args->source, path.warning);
    ok = ok && save_path(&path, args->output, error);
    cb_path_free(&path);
    return ok;
}

/* Where the contents do not settle it, as with a pipe or a broken file, the rest of the command
 * line shows what was meant, so that the right reader explains the fault. */
static bool is_path(const import_args *args)
{
    if (cb_world_sniff(args->source))
        return false;
    return output_is_for_a_path(args) ||
           (!cb_path_has_suffix(args->output, ".cbw") && first_path_option(args)) ||
           cb_path_sniff(args->source);
}

int cb_command_import(int argc, char **argv)
{
    static const cb_arg table[] = {
        {"output", "FILE", "A .cbw for a world, a .csv or .json for a path; - is standard output",
         CB_ARG_TEXT, .offset = offsetof(import_args, output), .letter = 'o'},
        {0},
    };
    import_args args = {0};
    cb_arg path_table[CB_PATH_READING_OPTIONS + 1] = {0};
    memcpy(path_table, cb_path_group(&args.path).args,
           CB_PATH_READING_OPTIONS * sizeof *path_table);
    const cb_arg_group groups[] = {{"Options", table, &args},
                                   cb_import_group(&args.world),
                                   {"Reading paths", path_table, &args.path},
                                   {0}};
    const cb_usage usage = {
        .command = "import",
        .synopsis = "SOURCE -o FILE [options]",
        .summary =
            "Converts a world to .cbw, or a camera path to CSV or JSON. A world is a Minecraft or "
            "Luanti save, a .zip of one, or a .schem, .litematic, .vox, .npy, .json or .cbw file.",
        .examples = "cullbench import ~/.minecraft/saves/Survival --crop -256,-256:256,256 -o "
                    "survival.cbw\n"
                    "cullbench import flight.mcpr --fps 60 -o flight.csv",
        .groups = groups,
        .min_operands = 1,
        .max_operands = 1,
    };
    const cb_words operands = cb_args_parse(&usage, argc, argv);
    if (!args.output)
        return cb_report_usage("import needs a file to write: -o FILE");
    args.source = operands.items[0];
    cb_error error;
    const bool ok = is_path(&args) ? import_path(&args, &error) : import_world(&args, &error);
    return ok ? CB_EXIT_OK : cb_report_error(&error);
}
