#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "tool/build_info.h"
#include "tool/cli/commands.h"
#include "tool/cli/options.h"
#include "tool/draw/viewer.h"
#include "tool/system/file.h"

#define USUAL_CULLERS "beam,frustum,graph,grid,raster,gpu-boxes,gpu-hiz"

typedef struct view_args {
    cb_viewer_setup setup;
    cb_arg_list cullers;
    cb_import_options import;
    const char *output;
    double at[3], look[2]; /* NaN unless given */
} view_args;

static bool parse_at(const char *text, void *field, cb_error *error)
{
    return cb_args_reals(text, ',', 3, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, field, error);
}

static bool parse_look(const char *text, void *field, cb_error *error)
{
    double *angles = field;
    return cb_args_reals(text, ',', 2, -360, 360, angles, error) &&
           (fabs(angles[1]) <= 90 ||
            cb_fail(error, CB_ERR_USAGE, "the pitch is %g; expected -90 to 90", angles[1]));
}

static const cb_arg options[] = {
    {"output", "FILE",
     "Record from the start, to this path file (.csv or .json). Otherwise R starts recording, to "
     "the first free name of flight-1.csv, flight-2.csv and so on",
     CB_ARG_TEXT, .offset = offsetof(view_args, output), .letter = 'o'},
    {"culler", "SPEC",
     "The cullers to switch between, with commas or one option each (default " USUAL_CULLERS ")",
     CB_ARG_LIST, .offset = offsetof(view_args, cullers)},
    {"at", "X,Y,Z", "Where the eye starts (default: where a generated walk does)", CB_ARG_CUSTOM,
     .offset = offsetof(view_args, at), .parse = parse_at},
    {"look", "YAW,PITCH", "Where it looks first, in degrees", CB_ARG_CUSTOM,
     .offset = offsetof(view_args, look), .parse = parse_look},
    {"speed", "N", "In blocks a second (default 10)", CB_ARG_REAL,
     .offset = offsetof(view_args, setup.speed), .min = 0.01, .max = 10000},
    {"distance", "N", "Range in chunks (default 12)", CB_ARG_INTEGER,
     .offset = offsetof(view_args, setup.lens.distance), .max = CB_MAX_LOD_DISTANCE},
    {"lod", "N", CB_LOD_HELP, CB_ARG_CUSTOM, .offset = offsetof(view_args, setup.lod),
     .parse = cb_parse_lod},
    {"fov", "DEGREES", "Vertical field of view (default 70)", CB_ARG_REAL,
     .offset = offsetof(view_args, setup.lens.fov), .min = CB_MIN_FOV, .max = CB_MAX_FOV},
    {"screen", "WxH", "The window's first size (default 1280x720)", CB_ARG_CUSTOM,
     .offset = offsetof(view_args, setup.lens), .parse = cb_parse_screen},
    {"mesher", "naive|greedy|binary", "The default, greedy, gives each kind of block a tint",
     CB_ARG_CHOICE, .offset = offsetof(view_args, setup.mesher)},
    {0},
};

static void print_keys(FILE *out)
{
    fputs("\nKeys:\n", out);
    cb_help_entry(out, "W, A, S, D", "Fly level; hold Ctrl to go five times as fast");
    cb_help_entry(out, "Space, Shift", "Rise and sink");
    cb_help_entry(out, "Arrows, or drag", "Look round");
    cb_help_entry(out, "C, 1 to 9", "The next culler, or that one of the list");
    cb_help_entry(out, "F", "Freeze the chunks that are kept, to fly round them; again to thaw");
    cb_help_entry(out, "R", "Start or pause recording");
    cb_help_entry(out, "Esc", "Close the window, and write the recording");
}

#if CB_HAVE_DRAW && CB_HAVE_WINDOW

/* A world with nowhere to walk is seen from above its middle. */
static cb_pose usual_start(const cb_world *world)
{
    cb_path walk = {0};
    cb_pose pose = {0};
    cb_chunk_pos min, max;
    cb_error ignored;
    if (cb_path_generate(&walk, world, CB_PATH_WALK, &(cb_path_options){.length = 1}, &ignored))
        pose = walk.frames[0].pose;
    else if (cb_world_chunk_bounds(world, &min, &max))
        pose = (cb_pose){8.0 * (min.x + max.x + 1), fmin(16.0 * (max.y + 2), CB_MAX_COORDINATE),
                         8.0 * (min.z + max.z + 1), .pitch = 60};
    cb_path_free(&walk);
    return pose;
}

static cb_pose start_of(const view_args *args, const cb_world *world)
{
    cb_pose pose = isnan(args->at[0]) ? usual_start(world)
                                      : (cb_pose){.x = args->at[0], args->at[1], args->at[2]};
    if (!isnan(args->look[0])) {
        pose.yaw = args->look[0];
        pose.pitch = args->look[1];
    }
    return pose;
}

/* So that a bad name is found before the flight, and not after it. */
static bool can_write(const char *name, cb_error *error)
{
    const bool ok = cb_path_is_stream(name) || cb_output_open(name, &(FILE *){0}, error);
    cb_outputs_discard();
    return ok;
}

static bool save_flight(const view_args *args, cb_path *flight, cb_error *error)
{
    char free_name[32];
    for (unsigned number = 1; number == 1 || cb_path_exists(free_name); number++)
        snprintf(free_name, sizeof free_name, "flight-%u.csv", number);
    const char *name = args->output ? args->output : free_name;
    /* A replay then sees what the window showed. */
    const cb_lens lens = args->setup.lens;
    for (size_t i = 0; i < flight->frame_count; i++) {
        flight->frames[i].fov = lens.fov == CB_DEFAULT_LENS.fov ? 0 : lens.fov;
        flight->frames[i].distance = lens.distance == CB_DEFAULT_LENS.distance ? -1 : lens.distance;
    }
    if (!cb_path_save(flight, name, error) || !cb_outputs_commit(error))
        return false;
    if (strcmp(name, "-") != 0)
        printf("%s: %zu frames, %.1f s\n", name, flight->frame_count,
               flight->frames[flight->frame_count - 1].t);
    return true;
}

static bool view(view_args *args, const char *file, cb_error *error)
{
    cb_import_report report;
    cb_world *world = cb_world_open(file, &args->import, &report, error);
    if (!world)
        return false;
    cb_import_report_print(&report, file, stderr);
    cb_import_report_free(&report);
    args->setup.world = world;
    args->setup.start = start_of(args, world);
    args->setup.recording = args->output != NULL;

    cb_path flight = {0};
    bool ok = (!args->output || can_write(args->output, error)) &&
              cb_viewer_run(&args->setup, &flight, error);
    if (flight.frame_count > 0 && !save_flight(args, &flight, error))
        ok = false;
    cb_path_free(&flight);
    cb_world_destroy(world);
    return ok;
}

#else

static bool view(view_args *args, const char *file, cb_error *error)
{
    (void)args;
    (void)file;
    return cb_fail(
        error, CB_ERR_UNSUPPORTED,
        "this build has no window; install libepoxy-dev and libsdl2-dev and build again");
}

#endif

int cb_command_view(int argc, char **argv)
{
    view_args args = {
        .setup = {.lens = CB_DEFAULT_LENS, .speed = 10, .mesher = CB_MESHER_GREEDY},
        .at = {NAN},
        .look = {NAN},
    };
    args.setup.lens.width_px = 1280;
    args.setup.lens.height_px = 720;
    const cb_arg_group groups[] = {{"Options", options, &args}, cb_import_group(&args.import), {0}};
    const cb_usage usage = {
        .command = "view",
        .synopsis = "WORLD [options]",
        .summary = "Fly through a world in a window, watch the cullers, and record a camera path.",
        .examples = "cullbench view world.cbw -o flight.csv\n"
                    "cullbench view world.cbw --culler beam,beam+gpu-hiz --at 0,80,0",
        .groups = groups,
        .min_operands = 1,
        .max_operands = 1,
        .more_help = print_keys,
    };
    const cb_words operands = cb_args_parse(&usage, argc, argv);
    if (args.cullers.count == 0)
        args.cullers.items[args.cullers.count++] = USUAL_CULLERS;
    cb_error error;
    if (!cb_split_cullers(&args.cullers, &error))
        return cb_report_error(&error);
    args.setup.cullers = args.cullers.items;
    args.setup.culler_count = args.cullers.count;
    return view(&args, operands.items[0], &error) ? CB_EXIT_OK : cb_report_error(&error);
}
