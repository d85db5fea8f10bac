#include "tool/plan/settings.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/trig.h"
#include "tool/text/text.h"
#include "tool/worlds/lod.h"

bool cb_path_texts_apply(const cb_path_texts *texts, cb_path_options *options, cb_error *error)
{
    for (size_t i = 0; i < CB_PATH_OPTION_COUNT; i++)
        if (texts->values[i] &&
            !cb_path_options_set(options, cb_path_option_list[i].name, texts->values[i], error))
            return cb_fail_in(error, "--%s", cb_path_option_list[i].name);
    return true;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool cb_source_equal(const cb_source *a, const cb_source *b)
{
    for (size_t i = 0; i < CB_IMPORT_OPTION_COUNT; i++)
        if (!same_text(cb_import_option_get(&a->import, i), cb_import_option_get(&b->import, i)))
            return false;
    for (size_t i = 0; i < CB_PATH_OPTION_COUNT; i++)
        if (!same_text(a->path_options.values[i], b->path_options.values[i]))
            return false;
    return same_text(a->scene, b->scene) && same_text(a->world, b->world) &&
           same_text(a->path, b->path);
}

unsigned cb_settings_over_path(const cb_settings *settings)
{
    const bool has_distance = settings->lens.distance >= 0 || settings->range.blocks > 0;
    return ((has_distance ? CB_VIEW_DISTANCE : 0U) | (settings->lens.fov > 0 ? CB_VIEW_FOV : 0U)) &
           ~settings->path_wins;
}

/* ---- Settings that are one flag each ---- */

static const char *const unit_names[] = {"16", "32", "column"};

static bool parse_unit(const char *text, void *member, cb_error *error)
{
    size_t index;
    if (!cb_choose("unit", text, unit_names, CB_COUNT_OF(unit_names), CB_ERR_USAGE, &index, error))
        return false;
    *(cb_unit *)member = (cb_unit)index;
    return true;
}

static const char *format_unit(const void *member, cb_pool *pool)
{
    (void)pool;
    return unit_names[*(const cb_unit *)member];
}

static bool parse_ortho(const char *text, void *member, cb_error *error)
{
    double *height = member;
    return (cb_parse_real(text, height) && cb_ortho_size_check(*height, NULL)) ||
           cb_fail(error, CB_ERR_USAGE, "expected a height of %g to %.0f blocks, not \"%s\"",
                   CB_MIN_ORTHO_SIZE, CB_MAX_ORTHO_SIZE, text);
}

static const char *format_ortho(const void *member, cb_pool *pool)
{
    char text[CB_REAL_TEXT_SIZE];
    const double height = *(const double *)member;
    return height > 0 ? cb_pool_copy(pool, cb_format_real(height, text)) : NULL;
}

static bool parse_range(const char *text, void *member, cb_error *error)
{
    return cb_range_choice_parse(text, member, error);
}

static const char *format_range(const void *member, cb_pool *pool)
{
    return cb_range_choice_format(member, pool);
}

static bool parse_sun(const char *text, void *member, cb_error *error)
{
    cb_sun_setting *sun = member;
    char yaw[128];
    const int length = snprintf(yaw, sizeof yaw, "%s", text);
    char *pitch = length < (int)sizeof yaw ? strchr(yaw, ',') : NULL;
    if (pitch)
        *pitch++ = '\0';
    if (!pitch || !cb_parse_real(cb_text_trim(yaw), &sun->yaw) ||
        !cb_parse_real(cb_text_trim(pitch), &sun->pitch))
        return cb_fail(error, CB_ERR_USAGE,
                       "expected YAW,PITCH in degrees, such as 30,-50, not \"%s\"", text);
    if (sun->pitch < -90 || sun->pitch > 90)
        return cb_fail(error, CB_ERR_USAGE,
                       "the pitch is %g; expected -90 (straight up) to 90 (straight down)",
                       sun->pitch);
    sun->on = true;
    return true;
}

static const char *format_sun(const void *member, cb_pool *pool)
{
    const cb_sun_setting *sun = member;
    char yaw[CB_REAL_TEXT_SIZE], pitch[CB_REAL_TEXT_SIZE];
    return sun->on ? cb_pool_format(pool, "%s,%s", cb_format_real(sun->yaw, yaw),
                                    cb_format_real(sun->pitch, pitch))
                   : NULL;
}

void cb_sun_direction(const cb_sun_setting *sun, double toward[3])
{
    toward[0] = -cb_sin_deg(sun->yaw) * cb_cos_deg(sun->pitch);
    toward[1] = -cb_sin_deg(sun->pitch);
    toward[2] = cb_cos_deg(sun->yaw) * cb_cos_deg(sun->pitch);
}

static bool parse_job_frames(const char *text, void *member, cb_error *error)
{
    int64_t frames;
    if (!cb_parse_integer(text, &frames) || frames < 1 || frames > 1000)
        return cb_fail(error, CB_ERR_USAGE,
                       "job-frames is \"%s\"; expected a whole number from 1 to 1000", text);
    *(int32_t *)member = (int32_t)frames;
    return true;
}

static const char *format_count(const void *member, cb_pool *pool)
{
    return cb_pool_format(pool, "%d", (int)*(const int32_t *)member);
}

bool cb_parse_lod(const char *text, void *member, cb_error *error)
{
    return cb_args_integers(text, ',', 1, 1, CB_MAX_LOD, member, NULL) ||
           cb_fail(error, CB_ERR_USAGE, "lod is \"%s\"; expected a whole number from 1 to %d", text,
                   CB_MAX_LOD);
}

static const char *format_lod(const void *member, cb_pool *pool)
{
    return *(const int32_t *)member > 0 ? format_count(member, pool) : NULL;
}

const cb_setting cb_setting_list[CB_MAX_SETTINGS + 1] = {
    {"cold", NULL, "Empty the CPU's caches before each frame, untimed, as drawing does",
     .offset = offsetof(cb_settings, cold)},
    {"unit", "16|32|column",
     "Count what an engine draws at once: chunks (the default), cubes of 32 blocks, or columns",
     .offset = offsetof(cb_settings, unit), .parse = parse_unit, .format = format_unit},
    {"range", "SHAPE[:BLOCKS]",
     "cube, or a cylinder or sphere of this radius (default: the path's, the culler's, or cube)",
     .for_render = true, .offset = offsetof(cb_settings, range), .parse = parse_range,
     .format = format_range},
    {"lod", "N", CB_LOD_HELP, .for_render = true, .offset = offsetof(cb_settings, lod),
     .parse = cb_parse_lod, .format = format_lod},
    {"floors", NULL,
     "Count and draw only the quads that reach the floor that the culler gives for their chunk",
     .offset = offsetof(cb_settings, floors)},
    {"ortho", "HEIGHT", "Use an orthographic camera, whose screen is this many blocks high",
     .for_render = true, .offset = offsetof(cb_settings, ortho), .parse = parse_ortho,
     .format = format_ortho},
    {"sun", "YAW,PITCH",
     "Also find the shadow casters. The angles are a camera's that looks at the sun: 30,-50 is 50 "
     "degrees up",
     .for_render = true, .unnamed = true, .offset = offsetof(cb_settings, sun), .parse = parse_sun,
     .format = format_sun},
    {"job-frames", "N",
     "A culler's job is ready N frames after the one that started it (default 1)",
     .offset = offsetof(cb_settings, job_frames), .parse = parse_job_frames,
     .format = format_count},
    {"real-time", NULL, "Play at the path's own pace, and run a culler's jobs on a real thread",
     .offset = offsetof(cb_settings, real_time)},
    {"draw", NULL,
     "Also draw each frame with OpenGL: time the whole frame, and count the pixels that are wrong",
     .for_render = true, .unnamed = true, .offset = offsetof(cb_settings, draw)},
};

const char *cb_setting_text(const cb_setting *setting, const cb_settings *settings, cb_pool *pool)
{
    const void *member = (const char *)settings + setting->offset;
    if (setting->format)
        return setting->format(member, pool);
    return *(const bool *)member ? "" : NULL;
}

const char *cb_setting_given(const cb_setting *setting, const cb_settings *settings, cb_pool *pool)
{
    const char *text = cb_setting_text(setting, settings, pool);
    return same_text(text, cb_setting_text(setting, &CB_DEFAULT_SETTINGS, pool)) ? NULL : text;
}

const char *cb_settings_difference(const cb_settings *a, const cb_settings *b)
{
    cb_pool pool = {0};
    const cb_setting *setting = cb_setting_list;
    while (setting->name &&
           same_text(cb_setting_text(setting, a, &pool), cb_setting_text(setting, b, &pool)))
        setting++;
    cb_pool_free(&pool);
    return setting->name;
}
