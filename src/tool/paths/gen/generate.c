#include <math.h>
#include <string.h>

#include "tool/paths/gen/route.h"

#define DEFAULT_FRAMES 600
#define MAX_BLOCKS 1000000

const char *const cb_path_kind_names[CB_PATH_KINDS] = {"walk", "fly", "cave", "orbit", "play"};

static const struct {
    bool (*generate)(cb_journey *journey, cb_path *path, cb_error *error);
    double speed; /* in blocks a second */
} kinds[CB_PATH_KINDS] = {
    [CB_PATH_WALK] = {cb_generate_walk, 6},   [CB_PATH_FLY] = {cb_generate_flight, 20},
    [CB_PATH_CAVE] = {cb_generate_cave, 5},   [CB_PATH_ORBIT] = {cb_generate_orbit, 0},
    [CB_PATH_PLAY] = {cb_generate_play, 7.1},
};

bool cb_path_kind_parse(const char *name, cb_path_kind *kind)
{
    for (int i = 0; i < CB_PATH_KINDS; i++) {
        if (strcmp(name, cb_path_kind_names[i]) == 0) {
            *kind = (cb_path_kind)i;
            return true;
        }
    }
    return false;
}

/* In blocks. */
static double length_of(cb_path_kind kind, const cb_path_options *options)
{
    return (options->speed ? options->speed : kinds[kind].speed) *
           (double)(options->length ? options->length : DEFAULT_FRAMES) /
           (options->fps ? options->fps : CB_DEFAULT_FPS);
}

/* From a start, cb_explore goes up to 16 blocks to the ground, lays a route of twice the length
 * and 24 blocks, and looks one leg beyond that: 64 blocks on foot and 160 in a cave. */
double cb_path_generator_radius(cb_path_kind kind, const cb_path_options *options, bool *suffices)
{
    *suffices = options->has_start &&
                (kind == CB_PATH_WALK || kind == CB_PATH_PLAY || kind == CB_PATH_CAVE);
    if (*suffices)
        return 2 * length_of(kind, options) + 48 + (kind == CB_PATH_CAVE ? 160 : 64);
    return length_of(kind, options) / 2 + 160;
}

/* The Nether is closed by bedrock at y = 127, and the generators take that for the ground. */
static void warn_of_roof(cb_path *path, const cb_world *world)
{
    enum { ROOF_Y = 127 };
    size_t above = 0;
    for (size_t i = 0; i < path->frame_count; i++) {
        const cb_pose *eye = &path->frames[i].pose;
        const cb_block below =
            cb_world_block_at(world, (int32_t)floor(eye->x), ROOF_Y, (int32_t)floor(eye->z));
        above += eye->y > ROOF_Y && !strcmp(world->blocks.kinds[below].name, "minecraft:bedrock");
    }
    if (4 * above > path->frame_count)
        snprintf(path->warning, sizeof path->warning,
                 "the path runs over the Nether's bedrock roof, which hides all below it; to go "
                 "inside, use a cave path, or a walk with --start X,Y,Z below y = %d",
                 ROOF_Y);
}

bool cb_path_generate(cb_path *path, const cb_world *world, cb_path_kind kind,
                      const cb_path_options *options, cb_error *error)
{
    const cb_path_options own = options ? *options : (cb_path_options){0};
    if (own.convention || own.angles || own.has_eye_height || own.interpolation ||
        own.key_seconds || own.timeline[0] || own.time_unit || own.block_size)
        return cb_fail(error, CB_ERR_USAGE,
                       "--convention, --angles, --time-unit, --block-size, --eye-height, "
                       "--interpolation, --key-seconds and "
                       "--timeline are for path files, and this path is generated");
    cb_journey journey = {
        .random = {cb_mix64(own.seed) + (uint64_t)kind},
        .start = own.has_start ? own.start : NULL,
        .frames = own.length ? (size_t)own.length : DEFAULT_FRAMES,
        .fps = own.fps ? own.fps : CB_DEFAULT_FPS,
        .length = length_of(kind, &own),
    };
    if (journey.length > MAX_BLOCKS)
        return cb_fail(error, CB_ERR_LIMIT,
                       "the path would be %.0f blocks long, past the limit of %d for a generated "
                       "one; lower --length or --speed, or raise --fps",
                       journey.length, MAX_BLOCKS);
    cb_survey_init(&journey.survey, world);
    const bool ok = kinds[kind].generate(&journey, path, error);
    cb_survey_free(&journey.survey);
    if (ok)
        warn_of_roof(path, world);
    else
        cb_path_free(path);
    return ok;
}
