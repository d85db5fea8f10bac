/* The editor's state of Flashback, a replay mod: scenes, each with tracks of keyframes by tick.
 * The camera moves as in https://github.com/Moulberry/Flashback. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/paths/convention.h"
#include "tool/paths/readers.h"
#include "tool/system/memory.h"
#include "tool/text/text.h"

enum { YAW = 3, PITCH, ROLL, FOV, CHANNELS }; /* after x, y and z */

typedef enum style { SMOOTH, LINEAR, EASE, HOLD } style;

typedef struct key {
    double tick, value[CHANNELS]; /* angles are unwrapped, so that they go the short way round */
    style arriving, leaving;
} key;

typedef struct track {
    key *keys;
    size_t count, at; /* `at` is the last key that time has reached */
} track;

bool cb_path_detect_flashback(const cJSON *root)
{
    const cJSON *scenes = cb_json_member(root, "scenes");
    return scenes && cb_json_member(scenes->child, "keyframeTracks");
}

/* ---- Reading ---- */

static bool read_style(const cJSON *node, key *self, cb_error *error)
{
    static const char *const names[] = {"SMOOTH",   "LINEAR",      "EASE_IN",
                                        "EASE_OUT", "EASE_IN_OUT", "HOLD"};
    static const style sides[][2] = {{SMOOTH, SMOOTH}, {LINEAR, LINEAR}, {EASE, LINEAR},
                                     {LINEAR, EASE},   {EASE, EASE},     {HOLD, HOLD}};
    const char *name = names[0];
    size_t index = 0;
    if (!cb_json_get_string(node, "interpolation_type", CB_JSON_OPTIONAL, &name, error) ||
        !cb_choose("interpolation", name, names, CB_COUNT_OF(names), CB_ERR_INPUT, &index, error))
        return false;
    self->arriving = sides[index][0];
    self->leaving = sides[index][1];
    return true;
}

static bool read_key(const cJSON *node, bool is_camera, key *self, cb_error *error)
{
    static const char *const angles[] = {[YAW] = "yaw", [PITCH] = "pitch", [ROLL] = "roll"};
    const double most = CB_MAX_COORDINATE;
    int32_t tick = 0;
    if (!cb_args_integers(node->string, ',', 1, INT32_MIN, INT32_MAX, &tick, NULL))
        return cb_json_fail(node, error, "expected a whole number of ticks as the key");
    self->tick = tick;
    if (!is_camera)
        return cb_json_get_real(node, "fov", CB_JSON_REQUIRED, 0, 360, &self->value[FOV], error);
    for (int c = YAW; c <= ROLL; c++) {
        if (!cb_json_get_real(node, angles[c], CB_JSON_OPTIONAL, -most, most, &self->value[c],
                              error))
            return false;
    }
    const cJSON *position = NULL;
    return cb_json_get_array(node, "position", CB_JSON_REQUIRED, &position, error) &&
           cb_json_as_reals(position, 3, -most, most, self->value, error);
}

static int by_tick(const void *a, const void *b)
{
    return (((const key *)a)->tick > ((const key *)b)->tick) -
           (((const key *)a)->tick < ((const key *)b)->tick);
}

static bool read_track(cb_path *path, const cJSON *node, track *camera, track *lens,
                       cb_error *error)
{
    const char *type = NULL;
    const cJSON *keys = NULL;
    bool enabled = true;
    if (!cb_json_get_string(node, "keyframeType", CB_JSON_REQUIRED, &type, error) ||
        !cb_json_get_bool(node, "enabled", CB_JSON_OPTIONAL, &enabled, error) ||
        !cb_json_get_object(node, "keyframesByTick", CB_JSON_REQUIRED, &keys, error))
        return false;
    if (!enabled || !keys->child || !strcmp(type, "AUDIO") || !strcmp(type, "TIME_OF_DAY"))
        return true;
    track *self = !strcmp(type, "CAMERA") ? camera : !strcmp(type, "FOV") ? lens : NULL;
    if (self ? self->keys != NULL : !strcmp(type, "CAMERA_ORBIT") || !strcmp(type, "TRACK_ENTITY"))
        return cb_json_fail(node, error,
                            "only one CAMERA track and one FOV track can be followed; disable this "
                            "%.40s track",
                            type);
    if (!self) {
        cb_path_warn(path, "the %.40s track is ignored", type);
        return true;
    }
    self->keys = cb_new((size_t)cJSON_GetArraySize(keys), sizeof *self->keys);
    for (const cJSON *item = keys->child; item; item = item->next, self->count++) {
        key *own = &self->keys[self->count];
        if (!read_key(item, self == camera, own, error) || !read_style(item, own, error))
            return cb_fail_in(error, "tick %.20s", item->string);
    }
    qsort(self->keys, self->count, sizeof *self->keys, by_tick);
    for (key *own = self->keys + 1; own < self->keys + self->count; own++)
        for (int c = YAW; c <= ROLL; c++)
            own->value[c] = own[-1].value[c] + cb_wrap_degrees(own->value[c] - own[-1].value[c]);
    return true;
}

/* ---- Following a track ---- */

static double mix(double a, double b, double from, double to, double at)
{
    return a + (b - a) * (from == to ? 0.5 : (at - from) / (to - from));
}

/* Barry and Goldman's form of a Catmull-Rom spline. Its knots are as far apart as the keys are in
 * time, but within a factor of 2.5 of the centripetal spacing. The position's axes share theirs. */
static double spline(const key *const keys[4], int channel, double u)
{
    double chord[3], knot[4] = {0}, v[4];
    for (int i = 0; i < 3; i++) {
        double squared = 0;
        for (int c = channel < YAW ? 0 : channel; c < CB_MAX(YAW, channel + 1); c++) {
            const double step = keys[i + 1]->value[c] - keys[i]->value[c];
            squared += step * step;
        }
        chord[i] = sqrt(sqrt(squared));
    }
    if (chord[0] + chord[1] + chord[2] == 0)
        return keys[1]->value[channel];
    const double scale = (keys[3]->tick - keys[0]->tick) / (chord[0] + chord[1] + chord[2]);
    for (int i = 0; i < 3; i++)
        knot[i + 1] =
            knot[i] + fmin(fmax(keys[i + 1]->tick - keys[i]->tick, chord[i] * scale / 2.5),
                           chord[i] * scale * 2.5);
    const double at = knot[1] + (knot[2] - knot[1]) * u;
    for (int i = 0; i < 3; i++)
        v[i] = mix(keys[i]->value[channel], keys[i + 1]->value[channel], knot[i], knot[i + 1], at);
    for (int i = 0; i < 2; i++)
        v[i] = mix(v[i], v[i + 1], knot[i], knot[i + 2], at);
    return mix(v[0], v[1], knot[1], knot[2], at);
}

static double eased(bool starts_slowly, bool ends_slowly, double u)
{
    const double in = u * u * u, out = (1 - u) * (1 - u) * (1 - u);
    if (starts_slowly && ends_slowly)
        return u < 0.5 ? 4 * in : 1 - 4 * out;
    return starts_slowly ? in : ends_slowly ? 1 - out : u;
}

/* Each end of a segment has a style, and the value fades from the first one's to the second one's.
 * `tick` never goes back. */
static double value_at(track *self, int channel, double tick)
{
    const key *last = &self->keys[self->count - 1];
    while (self->at + 1 < self->count && self->keys[self->at + 1].tick <= tick)
        self->at++;
    const key *from = &self->keys[self->at], *to = from + 1;
    if (from == last || from->leaving == HOLD || tick <= from->tick)
        return from->value[channel];
    const key *const keys[4] = {self->at == 0 || from[-1].leaving == HOLD ? from : from - 1, from,
                                to, to == last || to->leaving == HOLD ? to : to + 1};
    const style start = from->leaving, end = to->arriving == HOLD ? start : to->arriving;
    const double u = (tick - from->tick) / (to->tick - from->tick);
    const double straight = mix(
        from->value[channel], to->value[channel], 0, 1,
        eased((start == SMOOTH ? end : start) == EASE, (end == SMOOTH ? start : end) == EASE, u));
    const double curved = spline(keys, channel, u);
    return mix(start == SMOOTH ? curved : straight, end == SMOOTH ? curved : straight, 0, 1, u);
}

static bool sample(cb_path *path, track *camera, track *lens, const cb_path_options *options,
                   cb_error *error)
{
    const double fps = options->fps ? options->fps : CB_DEFAULT_FPS;
    const double first = camera->keys[0].tick, ticks = camera->keys[camera->count - 1].tick - first;
    const double count = floor(ticks * fps / CB_TICKS_PER_SECOND + 1e-6) + 1;
    if (count > CB_MAX_FRAMES)
        return cb_fail(error, CB_ERR_LIMIT,
                       "%.15g ticks at %g frames a second is past the limit of %d frames", ticks,
                       fps, CB_MAX_FRAMES);
    for (int i = 0; i < (int)count; i++) {
        const double tick = first + (double)i * CB_TICKS_PER_SECOND / fps;
        cb_logged_pose logged = {0};
        cb_frame frame = {.t = tick / CB_TICKS_PER_SECOND, .distance = -1};
        for (int c = 0; c < 3; c++) {
            logged.position[c] = value_at(camera, c, tick);
            logged.angles[c] = value_at(camera, YAW + c, tick);
        }
        /* It turns the camera about an axis that points back at the viewer. */
        logged.angles[2] = -logged.angles[2];
        if (lens->count > 0 && tick >= lens->keys[0].tick)
            frame.fov = value_at(lens, FOV, tick);
        if (!cb_convention_apply(options, &logged, &frame.pose, error) ||
            !cb_path_add_frame(path, &frame, error))
            return cb_fail_in(error, "tick %.0f", tick);
    }
    return true;
}

/* The one that `name` names, or else the one that was open. */
static const cJSON *find_scene(const cJSON *root, const char *name)
{
    const cJSON *scene = cb_json_member(root, "scenes")->child;
    int64_t open = 0;
    cb_json_get_integer(root, "sceneIndex", CB_JSON_OPTIONAL, 0, INT32_MAX, &open, NULL);
    for (; scene; scene = scene->next) {
        const char *own = cJSON_GetStringValue(cb_json_member(scene, "name"));
        if (name[0] ? own && strcmp(own, name) == 0 : open-- == 0)
            break;
    }
    return scene;
}

bool cb_path_read_flashback(cb_path *path, const cJSON *root, const cb_path_options *options,
                            cb_error *error)
{
    cb_path_options own = *options;
    track camera = {0}, lens = {0};
    const cJSON *tracks = cb_json_member(find_scene(root, own.timeline), "keyframeTracks");
    bool ok = cb_path_use_minecraft(&own, error);
    for (const cJSON *node = tracks ? tracks->child : NULL; ok && node; node = node->next)
        ok = read_track(path, node, &camera, &lens, error);
    if (ok && camera.count == 0)
        ok = cb_fail(error, CB_ERR_INPUT, "%s; --timeline NAME chooses a scene",
                     tracks ? "the scene has no camera keyframes" : "there is no such scene");
    ok = ok && sample(path, &camera, &lens, &own, error);
    free(camera.keys);
    free(lens.keys);
    return ok || cb_fail_in(error, "Flashback's keyframes");
}
