/* cullbench mesh: times the meshers on a whole world. */
#include <inttypes.h>
#include <stdlib.h>

#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/replay/own_clock.h"
#include "tool/replay/percentile.h"
#include "tool/report/obj.h"
#include "tool/system/file.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"
#include "tool/text/json.h"
#include "tool/worlds/import.h"

#define MAX_PASSES 1000

typedef struct mesher_list {
    cb_mesher items[CB_MESHERS];
    size_t count;
} mesher_list;

typedef struct mesh_options {
    mesher_list meshers;
    int32_t repeat;
    const char *json, *obj;
    cb_import_options import;
} mesh_options;

typedef struct mesher_figures {
    uint64_t quads, faces;
    uint64_t chunks_with_quads;
    double pass_ms[MAX_PASSES];
    double ms;
} mesher_figures;

typedef struct meshing {
    const mesh_options *options;
    cb_world *world;
    cb_pos_list chunks;
    mesher_figures figures[CB_MESHERS]; /* in the order of options->meshers */
    cb_quad scratch[CB_MAX_QUADS];
} meshing;

static bool add_mesher(const char *text, void *field, cb_error *error)
{
    mesher_list *list = field;
    cb_mesher mesher;
    if (!cb_mesher_parse(text, &mesher, error))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == mesher)
            return true;
    }
    list->items[list->count++] = mesher;
    return true;
}

static const cb_arg args[] = {
    {"mesher", "NAME", "naive, greedy or binary; may be repeated (default: all three)",
     CB_ARG_CUSTOM, .offset = offsetof(mesh_options, meshers), .parse = add_mesher},
    {"repeat", "N", "Timed passes, of which the median is reported (default 3)", CB_ARG_INTEGER,
     .offset = offsetof(mesh_options, repeat), .min = 1, .max = MAX_PASSES},
    {"json", "FILE", "Write the figures as JSON; - is standard output", CB_ARG_TEXT,
     .offset = offsetof(mesh_options, json)},
    {"obj", "FILE", "Write the last mesher's quads as Wavefront OBJ", CB_ARG_TEXT,
     .offset = offsetof(mesh_options, obj), .letter = 'o'},
    {0},
};

/* Untimed, so it is also the warm-up. */
static void count_quads(meshing *job, cb_mesher mesher, mesher_figures *figures)
{
    for (size_t i = 0; i < job->chunks.count; i++) {
        const size_t count = cb_mesh_chunk(job->world, job->chunks.items[i], mesher, job->scratch);
        figures->quads += count;
        figures->chunks_with_quads += count > 0;
        for (size_t k = 0; k < count; k++)
            figures->faces += cb_quad_area(&job->scratch[k]);
    }
}

static double time_pass(meshing *job, cb_mesher mesher)
{
    const uint64_t start_ns = cb_own_ns();
    for (size_t i = 0; i < job->chunks.count; i++)
        cb_mesh_chunk(job->world, job->chunks.items[i], mesher, job->scratch);
    return (double)(cb_own_ns() - start_ns) / 1e6;
}

/* The meshers take turns, so a machine that changes speed affects them alike. */
static void measure(meshing *job)
{
    const mesher_list *meshers = &job->options->meshers;
    const size_t passes = (size_t)job->options->repeat;
    for (size_t i = 0; i < meshers->count; i++) {
        cb_progress("counting", i, meshers->count);
        count_quads(job, meshers->items[i], &job->figures[i]);
    }
    for (size_t pass = 0; pass < passes; pass++) {
        cb_progress("timing", pass, passes);
        for (size_t i = 0; i < meshers->count; i++)
            job->figures[i].pass_ms[pass] = time_pass(job, meshers->items[i]);
    }
    for (size_t i = 0; i < meshers->count; i++) {
        mesher_figures sorted = job->figures[i];
        job->figures[i].ms = cb_median(sorted.pass_ms, passes);
    }
    cb_progress_clear();
}

static void print_table(const meshing *job)
{
    const size_t chunks = job->chunks.count;
    printf("chunks: %zu, with quads: %" PRIu64 ", passes: %d\n\n", chunks,
           job->figures[0].chunks_with_quads, job->options->repeat);
    printf("%-8s %12s %10s %13s %13s\n", "mesher", "ms", "us/chunk", "quads", "faces");
    for (size_t i = 0; i < job->options->meshers.count; i++) {
        const mesher_figures *figures = &job->figures[i];
        printf("%-8s %12.3f %10.2f %13" PRIu64 " %13" PRIu64 "\n",
               cb_mesher_name(job->options->meshers.items[i]), figures->ms,
               chunks ? figures->ms * 1000 / (double)chunks : 0, figures->quads, figures->faces);
    }
}

static void write_json(const meshing *job, FILE *file)
{
    cb_json_writer json = {.file = file};
    cb_json_begin_object(&json, NULL, CB_JSON_INDENTED);
    cb_json_put_integer(&json, "chunks", (int64_t)job->chunks.count);
    cb_json_put_integer(&json, "chunks_with_quads", (int64_t)job->figures[0].chunks_with_quads);
    cb_json_begin_array(&json, "meshers", CB_JSON_INDENTED);
    for (size_t i = 0; i < job->options->meshers.count; i++) {
        const mesher_figures *figures = &job->figures[i];
        cb_json_begin_object(&json, NULL, CB_JSON_ONE_LINE);
        cb_json_put_string(&json, "name", cb_mesher_name(job->options->meshers.items[i]));
        cb_json_put_real(&json, "ms", figures->ms);
        cb_json_put_integer(&json, "quads", (int64_t)figures->quads);
        cb_json_put_integer(&json, "faces", (int64_t)figures->faces);
        cb_json_begin_array(&json, "pass_ms", CB_JSON_ONE_LINE);
        for (int32_t pass = 0; pass < job->options->repeat; pass++)
            cb_json_put_real(&json, NULL, figures->pass_ms[pass]);
        cb_json_end_array(&json);
        cb_json_end_object(&json);
    }
    cb_json_end_array(&json);
    cb_json_end_object(&json);
}

static bool load(meshing *job, const char *path, cb_error *error)
{
    cb_import_report report;
    job->world = cb_world_load(path, &job->options->import, &report, error);
    if (!job->world)
        return false;
    cb_import_report_print(&report, path, stderr);
    cb_import_report_free(&report);
    return cb_world_list(job->world, &job->chunks, error);
}

static bool mesh_and_report(meshing *job, cb_error *error)
{
    const mesh_options *options = job->options;
    FILE *json, *obj;
    if (!cb_output_open(options->json, &json, error) || !cb_output_open(options->obj, &obj, error))
        return false;

    measure(job);
    if (json)
        write_json(job, json);
    if (obj)
        cb_obj_write(obj, job->world, &job->chunks,
                     options->meshers.items[options->meshers.count - 1], job->scratch);
    if (!cb_outputs_have_stdout())
        print_table(job);
    return cb_outputs_commit(error);
}

int cb_command_mesh(int argc, char **argv)
{
    mesh_options options = {.repeat = 3};
    const cb_arg_group groups[] = {
        {"Options", args, &options}, cb_import_group(&options.import), {0}};
    const cb_usage usage = {
        .command = "mesh",
        .synopsis = "WORLD [options]",
        .summary = "Mesh every chunk of a world on one thread, and report time and quads.",
        .examples = "cullbench mesh world.cbw\n"
                    "cullbench mesh world.cbw --mesher greedy --obj world.obj",
        .groups = groups,
        .min_operands = 1,
        .max_operands = 1,
    };
    const cb_words operands = cb_args_parse(&usage, argc, argv);
    if (options.meshers.count == 0)
        options.meshers =
            (mesher_list){{CB_MESHER_NAIVE, CB_MESHER_GREEDY, CB_MESHER_BINARY}, CB_MESHERS};
    cb_error error;
    meshing *job = cb_new(1, sizeof *job);
    job->options = &options;
    const bool ok = load(job, operands.items[0], &error) && mesh_and_report(job, &error);
    cb_pos_list_free(&job->chunks);
    cb_world_destroy(job->world);
    free(job);
    return ok ? CB_EXIT_OK : cb_report_error(&error);
}
