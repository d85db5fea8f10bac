#include "lib/cull/raster/settings.h"

#include "base/array.h"

enum {
    CHEAP_TRANSFORM,
    WORLD_FRUSTUM,
    VISIBLE_FACES,
    NEAR_FAR,
    SUBCHUNK_LEVELS,
    WIDTH,
    HEIGHT,
    INSET,
    SUBCHUNK,
    OCCLUDER_RANGE,
    BLOCK_REACH,
    REACH_2,
    REACH_4,
    REACH_8,
    SLAB_REACH_4,
    SLAB_REACH_8,
    NEAR_REACH,
    SKIP_HIDDEN,
    SLABS,
    JOIN,
    SUPERCHUNKS,
    ASYNC,
    OPTION_COUNT,
};

#define SWITCH(key, fallback, help)                       \
    {                                                     \
        key, CB_OPTION_SWITCH, fallback, help, 0, 1, NULL \
    }
#define INTEGER(key, fallback, min, max, help)                 \
    {                                                          \
        key, CB_OPTION_INTEGER, fallback, help, min, max, NULL \
    }
#define REACH(key, fallback, help) INTEGER(key, fallback, 0, CB_MAX_DISTANCE, help)

const cb_option cb_raster_options[OPTION_COUNT + 1] = {
    [CHEAP_TRANSFORM] =
        SWITCH("cheap-transform", "on", "a rotation and a focal length, not a 4x4 matrix"),
    [WORLD_FRUSTUM] = SWITCH("world-frustum", "on", "test the frustum before any transform"),
    [VISIBLE_FACES] = SWITCH("visible-faces", "on", "draw and test only what has a visible face"),
    [NEAR_FAR] = SWITCH("near-far", "on", "draw no far occluders, and test no near chunks"),
    [SUBCHUNK_LEVELS] =
        SWITCH("subchunk-levels", "on", "larger cubes further off; test whole chunks"),
    [WIDTH] = INTEGER("width", "256", 1, 4096, "of the depth buffer, in pixels"),
    [HEIGHT] = INTEGER("height", "128", 1, 4096, "of the depth buffer, in pixels"),
    [INSET] = INTEGER("inset", "1", 0, 16, "pixels taken off each side of an occluder; 0 is lossy"),
    [SUBCHUNK] = {"subchunk", CB_OPTION_CHOICE, "4", "cube size without subchunk-levels, in blocks",
                  0, 0, "4|8"},
    [OCCLUDER_RANGE] =
        REACH("occluder-range", NULL, "near-far's limit, in chunks: 10 with subchunk-levels, or 4"),
    [BLOCK_REACH] = INTEGER("block-reach", "20", 0, CB_MAX_DISTANCE *CB_CHUNK_SIZE,
                            "how far single blocks occlude, in blocks"),
    [REACH_2] = REACH("reach-2", "3", "how far cubes of 2 blocks occlude, in chunks"),
    [REACH_4] = REACH("reach-4", "5", "how far cubes of 4 blocks occlude, in chunks"),
    [REACH_8] =
        REACH("reach-8", NULL, "the same for cubes of 8; by default as far as any occluder"),
    [SLAB_REACH_4] = REACH("slab-reach-4", "2", "how far slabs 4 blocks wide occlude, in chunks"),
    [SLAB_REACH_8] =
        REACH("slab-reach-8", "4", "the same for slabs 8 wide, and for joined cubes of 4"),
    [NEAR_REACH] = REACH("near-reach", "1", "near-far keeps chunks this close untested"),
    [SKIP_HIDDEN] = SWITCH("skip-hidden", NULL,
                           "draw no cubes from hidden chunks; by default, with subchunk-levels"),
    [SLABS] = SWITCH("slabs", "off", "also draw floors and walls one block thick"),
    [JOIN] = SWITCH("join", "off", "let occluders overlap and cross chunk borders"),
    [SUPERCHUNKS] = SWITCH("superchunks", "off", "test groups of chunks before their members"),
    [ASYNC] = SWITCH("async", "off", "draw and test as a job on another thread"),
};

static bool is_on(const cb_option_value *values, int option)
{
    return values[option].number != 0;
}

static int32_t integer_or(const cb_option_value *values, int option, int32_t fallback)
{
    return values[option].text ? (int32_t)values[option].number : fallback;
}

static int32_t integer(const cb_option_value *values, int option)
{
    return (int32_t)values[option].number;
}

static void set_reaches(cb_raster_settings *settings, const cb_option_value *values)
{
    const bool near_far = is_on(values, NEAR_FAR);
    const int32_t limit =
        near_far ? integer_or(values, OCCLUDER_RANGE, settings->subchunk_levels ? 10 : 4)
                 : CB_MAX_DISTANCE;
    settings->occluder_reach = limit;
    settings->untested_reach = near_far ? integer(values, NEAR_REACH) : CB_RASTER_UNUSED;

    int32_t *cubes = settings->cube_reach, *slabs = settings->slab_reach;
    for (int level = 0; level < CB_RASTER_LEVELS; level++)
        cubes[level] = CB_RASTER_UNUSED;
    if (settings->subchunk_levels) {
        cubes[0] = settings->slabs ? limit : CB_RASTER_UNUSED;
        cubes[1] = near_far ? CB_MIN(integer_or(values, REACH_8, limit), limit) : limit;
        cubes[2] = CB_MIN(integer(values, REACH_4), limit);
        cubes[3] = CB_MIN(integer(values, REACH_2), limit);
        cubes[4] = CB_MIN((settings->block_reach + CB_CHUNK_SIZE - 1) / CB_CHUNK_SIZE, limit);
    } else {
        cubes[settings->subchunk_level] = limit;
    }
    slabs[0] = settings->slabs || settings->join ? limit : CB_RASTER_UNUSED;
    slabs[1] = CB_MIN(integer(values, SLAB_REACH_8), slabs[0]);
    slabs[2] = CB_MIN(integer(values, SLAB_REACH_4), slabs[0]);
}

cb_raster_settings cb_raster_settings_from(const cb_option_value *values)
{
    cb_raster_settings settings = {
        .cheap_transform = is_on(values, CHEAP_TRANSFORM),
        .world_frustum = is_on(values, WORLD_FRUSTUM),
        .visible_faces = is_on(values, VISIBLE_FACES),
        .subchunk_levels = is_on(values, SUBCHUNK_LEVELS),
        .slabs = is_on(values, SLABS),
        .join = is_on(values, JOIN),
        .superchunks = is_on(values, SUPERCHUNKS),
        .async = is_on(values, ASYNC),
        .skip_hidden = is_on(values, values[SKIP_HIDDEN].text ? SKIP_HIDDEN : SUBCHUNK_LEVELS),
        .width_px = integer(values, WIDTH),
        .height_px = integer(values, HEIGHT),
        .inset_px = integer(values, INSET),
        .subchunk_level = integer(values, SUBCHUNK) == 0 ? 2 : 1,
        .block_reach = integer(values, BLOCK_REACH),
    };
    set_reaches(&settings, values);
    return settings;
}
