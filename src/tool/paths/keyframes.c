#include "tool/paths/keyframes.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/paths/convention.h"
#include "tool/system/memory.h"

#define CHANNELS 6 /* x, y, z, yaw, pitch, roll */
#define FIRST_ANGLE 3
#define SLACK 1e-6 /* of a frame, for times that are a rounding short of one */

/* A keyframe, and the cubic from it to the next in Hermite form over [0, 1]. */
typedef struct knot {
    double t;
    double value[CHANNELS];
    double rise[CHANNELS]; /* to the next knot */
    double leaving[CHANNELS], arriving[CHANNELS];
    double scratch;
} knot;

static double turn_between(double from, double to, bool reduces_angles)
{
    const double turn = fabs(to - from) > 180 ? cb_wrap_degrees(to - from) : to - from;
    if (reduces_angles && fabs(turn) == 180)
        return cb_wrap_degrees(from) >= 0 ? 180 : -180;
    return turn;
}

static bool set_knots(knot *knots, const cb_path *keys, bool reduces_angles, cb_error *error)
{
    for (size_t i = 0; i < keys->frame_count; i++) {
        const cb_pose *p = &keys->frames[i].pose;
        knots[i] = (knot){.t = keys->frames[i].t - keys->frames[0].t,
                          .value = {p->x, p->y, p->z, p->yaw, p->pitch, p->roll}};
        if (i == 0)
            continue;
        if (knots[i].t < knots[i - 1].t)
            return cb_fail(error, CB_ERR_INPUT,
                           "keyframe %zu: time goes back from %.15g s to %.15g s", i,
                           keys->frames[i - 1].t, keys->frames[i].t);
        for (int c = 0; c < CHANNELS; c++) {
            const double from = knots[i - 1].value[c], to = knots[i].value[c];
            knots[i - 1].rise[c] =
                c >= FIRST_ANGLE ? turn_between(from, to, reduces_angles) : to - from;
        }
    }
    return true;
}

/* Solves the tridiagonal system for the slopes at the knots, by Thomas's algorithm. */
static void fit_spline(knot *knots, size_t segments, int c)
{
    double upper = 0, right = 0;
    for (size_t i = 0; i <= segments; i++) {
        const double before = i > 0 ? 1 / (knots[i].t - knots[i - 1].t) : 0;
        const double after = i < segments ? 1 / (knots[i + 1].t - knots[i].t) : 0;
        const double pull = 3 * ((i > 0 ? knots[i - 1].rise[c] : 0) * before * before +
                                 knots[i].rise[c] * after * after);
        const double pivot = 2 * (before + after) - before * upper;
        upper = after / pivot;
        right = (pull - before * right) / pivot;
        knots[i].scratch = upper;
        if (i < segments)
            knots[i].leaving[c] = right;
    }
    double slope = right;
    for (size_t i = segments; i-- > 0;) {
        const double span = knots[i + 1].t - knots[i].t;
        knots[i].arriving[c] = slope * span;
        slope = knots[i].leaving[c] - knots[i].scratch * slope;
        knots[i].leaving[c] = slope * span;
    }
}

static void fit_curve(knot *knots, size_t segments, const cb_curve *curve)
{
    for (int c = 0; c < CHANNELS; c++) {
        if (curve->kind == CB_CURVE_SPLINE) {
            fit_spline(knots, segments, c);
            continue;
        }
        for (size_t i = 0; i < segments; i++) {
            const double rise = knots[i].rise[c];
            const double before = i > 0 ? knots[i - 1].rise[c] : 0;
            const double after = i + 1 < segments ? knots[i + 1].rise[c] : 0;
            const bool linear = curve->kind == CB_CURVE_LINEAR;
            knots[i].leaving[c] = linear ? rise : curve->alpha * (before + rise);
            knots[i].arriving[c] = linear ? rise : curve->alpha * (rise + after);
        }
    }
}

/* Two keyframes at one time are a cut, which ends a curve. */
static void fit_curves(knot *knots, size_t segments, const cb_curve *curves, size_t curve_count)
{
    for (size_t first = 0; first < segments;) {
        const cb_curve *curve = &curves[CB_MIN(first, curve_count - 1)];
        size_t end = first;
        while (end < segments && curves[CB_MIN(end, curve_count - 1)].id == curve->id &&
               knots[end + 1].t > knots[end].t)
            end++;
        if (end > first)
            fit_curve(knots + first, end - first, curve);
        first = CB_MAX(end, first + 1);
    }
}

static cb_frame frame_at(const cb_path *keys, const knot *knots, size_t key, double t)
{
    cb_frame frame = keys->frames[key];
    const knot *from = &knots[key];
    frame.t = keys->frames[0].t + t;
    if (key + 1 == keys->frame_count || t <= from->t)
        return frame;
    const double u = (t - from->t) / (from[1].t - from->t);
    double v[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        const double rise = from->rise[c];
        const double bend = (1 - u) * (from->leaving[c] - rise) - u * (from->arriving[c] - rise);
        v[c] = from->value[c] + u * (rise + (1 - u) * bend);
    }
    frame.pose = (cb_pose){v[0], v[1], v[2], v[3], v[4], v[5]};
    if (frame.fov != 0 && keys->frames[key + 1].fov != 0)
        frame.fov += u * (keys->frames[key + 1].fov - frame.fov);
    return frame;
}

static bool sample(cb_path *out, const cb_path *keys, const knot *knots, double fps,
                   cb_error *error)
{
    const double seconds = knots[keys->frame_count - 1].t;
    const double count = floor(seconds * fps + SLACK) + 1;
    if (count > CB_MAX_FRAMES)
        return cb_fail(error, CB_ERR_LIMIT,
                       "%.15g s at %g frames a second is past the limit of %d frames", seconds, fps,
                       CB_MAX_FRAMES);
    size_t key = 0, edit = 0;
    for (size_t i = 0; i < (size_t)count; i++) {
        while (key + 1 < keys->frame_count && knots[key + 1].t * fps <= (double)i + SLACK)
            key++;
        const cb_frame frame = frame_at(keys, knots, key, (double)i / fps);
        if (!cb_path_add_frame(out, &frame, error))
            return cb_fail_in(error, "after keyframe %zu", key);
        /* An edit comes with the first frame at or after its keyframe, or else with the last. */
        const size_t due =
            i + 1 == (size_t)count ? keys->edit_count : frame.first_edit + frame.edit_count;
        for (; edit < due; edit++)
            cb_path_add_edit(out, &keys->edits[edit]);
    }
    return true;
}

bool cb_keyframes_sample(cb_path *path, const cb_curve *curves, size_t curve_count, double fps,
                         cb_error *error)
{
    knot *knots = cb_new(path->frame_count, sizeof *knots);
    cb_path frames = {0};
    snprintf(frames.warning, sizeof frames.warning, "%s", path->warning);
    bool ok = set_knots(knots, path, curves->reduces_angles, error);
    if (ok) {
        fit_curves(knots, path->frame_count - 1, curves, curve_count);
        ok = sample(&frames, path, knots, fps, error);
    }
    free(knots);
    cb_path_free(path);
    *path = frames;
    return ok;
}

double cb_path_next_time(const cb_path *path, const cb_path_options *options)
{
    const double index = (double)path->frame_count;
    if (options->key_seconds)
        return index * options->key_seconds;
    return options->fps ? index : index / CB_DEFAULT_FPS;
}

bool cb_path_finish(cb_path *path, const cb_path_options *options, cb_error *error)
{
    if (path->frame_count == 0)
        return cb_fail(error, CB_ERR_INPUT, "the path has no frames");
    if (options->timeline[0])
        return cb_fail(error, CB_ERR_USAGE,
                       "--timeline is for ReplayMod's and Flashback's files, and this is not one");
    const bool smooth = options->interpolation == CB_INTERPOLATE_SMOOTH;
    if (!options->fps)
        return !smooth || cb_fail(error, CB_ERR_USAGE, "--interpolation needs --fps");
    const cb_curve curve = {.kind = smooth ? CB_CURVE_SPLINE : CB_CURVE_LINEAR};
    return cb_keyframes_sample(path, &curve, 1, options->fps, error);
}
