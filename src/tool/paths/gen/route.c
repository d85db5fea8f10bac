#include "tool/paths/gen/route.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/trig.h"
#include "tool/paths/convention.h"
#include "tool/system/memory.h"

/* Segments keep this far from blocks. The curve strays from them by at most an eighth of a block,
 * which leaves room for the near plane up to a field of view of 125 degrees at 16:9. */
#define MARGIN 0.35
#define RELAX_PASSES 64
#define BRAKING 0.75  /* blocks either side of a bend */
#define TURN_GAIN 2.5 /* a second */
#define MAX_TURN 100  /* degrees a second */

void cb_route_push(cb_route *route, const double point[3])
{
    CB_GROW(route->points, route->capacity, route->count + 1);
    memcpy(route->points[route->count++], point, sizeof *route->points);
}

void cb_route_extend(cb_route *route, const double point[3])
{
    if (route->count == 0) {
        cb_route_push(route, point);
        return;
    }
    double from[3], longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        from[axis] = route->points[route->count - 1][axis];
        longest = CB_MAX(longest, fabs(point[axis] - from[axis]));
    }
    const int steps = (int)(2 * longest + 0.99);
    for (int i = 1; i <= steps; i++) {
        double next[3];
        for (int axis = 0; axis < 3; axis++)
            next[axis] = from[axis] + (point[axis] - from[axis]) * i / steps;
        cb_route_push(route, next);
    }
}

static bool is_over_ground(cb_survey *survey, const double point[3], double max_height)
{
    return !cb_survey_is_open(survey, point, (double[]){point[0], point[1] - max_height, point[2]},
                              0);
}

/* One axis at a time, so that a point can slide along a wall or an edge. */
void cb_route_relax(cb_route *route, cb_survey *survey, double max_height)
{
    for (int pass = 0; pass < RELAX_PASSES; pass++) {
        for (size_t i = 1; i + 1 < route->count; i++) {
            const double *before = route->points[i - 1], *after = route->points[i + 1];
            double *point = route->points[i];
            for (int axis = 0; axis < 3; axis++) {
                const double old = point[axis];
                point[axis] = (before[axis] + 2 * old + after[axis]) / 4;
                /* The margin reaches no new block unless its edge crosses into one. */
                const double edge = point[axis] > old ? MARGIN : -MARGIN;
                if (floor(old + edge) != floor(point[axis] + edge) &&
                    (!cb_survey_is_open(survey, before, point, MARGIN) ||
                     !cb_survey_is_open(survey, point, after, MARGIN)))
                    point[axis] = old;
                if (max_height > 0 && floor(old) != floor(point[axis]) &&
                    !is_over_ground(survey, point, max_height))
                    point[axis] = old;
            }
        }
    }
}

/* A place on a route that only moves forwards. */
typedef struct cursor {
    const cb_route *route;
    size_t index;
    double travelled; /* to the point at `index` */
} cursor;

static double segment_length(const cb_route *route, size_t index)
{
    const double *a = route->points[index], *b = route->points[index + 1];
    const double dx = b[0] - a[0], dy = b[1] - a[1], dz = b[2] - a[2];
    return sqrt(dx * dx + dy * dy + dz * dz);
}

/* On the quadratic B-spline of the points, so that velocity has no jumps. */
static void locate(cursor *at, double distance, double point[3])
{
    const cb_route *route = at->route;
    double share = 0;
    for (; at->index + 1 < route->count; at->index++) {
        const double length = segment_length(route, at->index);
        if (distance < at->travelled + length) {
            share = (distance - at->travelled) / length;
            break;
        }
        at->travelled += length;
    }
    const size_t nearest = at->index + (share >= 0.5);
    const double u = share >= 0.5 ? share - 0.5 : share + 0.5;
    const double *before = route->points[nearest - (nearest > 0)], *own = route->points[nearest];
    const double *after = route->points[CB_MIN(nearest + 1, route->count - 1)];
    for (int axis = 0; axis < 3; axis++) {
        const double onward = after[axis] - own[axis];
        const double back = nearest > 0 ? before[axis] - own[axis] : -onward;
        point[axis] = own[axis] + back * (1 - u) * (1 - u) / 2 + onward * u * u / 2;
    }
}

/* The share of full speed: all of it on the straight, and little where the route doubles back. */
static double pace_at(cursor *behind, cursor *ahead, double distance)
{
    const double from = CB_MAX(0, distance - BRAKING), to = distance + BRAKING;
    double a[3], b[3], chord = 0;
    locate(behind, from, a);
    locate(ahead, to, b);
    for (int axis = 0; axis < 3; axis++)
        chord += (b[axis] - a[axis]) * (b[axis] - a[axis]);
    return 0.1 + 0.9 * CB_MIN(1, chord / ((to - from) * (to - from)));
}

/* An angle that turns towards its target without jerks. */
typedef struct damped {
    double angle, rate;
} damped;

static void turn_towards(damped *turn, double target, double seconds)
{
    const double wanted = cb_wrap_degrees(target - turn->angle) * CB_MIN(TURN_GAIN, 1 / seconds);
    const double limited = CB_MAX(-MAX_TURN, CB_MIN(wanted, MAX_TURN));
    turn->rate += (limited - turn->rate) * CB_MIN(1, 4 * TURN_GAIN * seconds);
    turn->angle += turn->rate * seconds;
}

static double round_off(double value)
{
    return floor(value * 1e4 + 0.5) / 1e4;
}

bool cb_journey_add_frame(const cb_journey *journey, const cb_pose *pose, cb_path *path,
                          cb_error *error)
{
    const cb_frame frame = {
        .pose = {round_off(pose->x), round_off(pose->y), round_off(pose->z), round_off(pose->yaw),
                 round_off(pose->pitch), 0},
        .t = round_off((double)path->frame_count / journey->fps),
        .distance = -1,
    };
    return cb_path_add_frame(path, &frame, error);
}

bool cb_route_follow(const cb_route *route, cb_journey *journey, const cb_gaze *gaze, cb_path *path,
                     cb_error *error)
{
    double length = 0;
    for (size_t i = 0; i + 1 < route->count; i++)
        length += segment_length(route, i);
    const double step = CB_MIN(journey->length, 0.9 * length) / (double)journey->frames;
    const double phase = cb_random_real(&journey->random, 0, 360);
    cursor eye_at = {.route = route}, focus_at = eye_at, behind = eye_at, ahead = eye_at;
    double distance = 0;
    damped yaw = {0}, pitch = {0};
    for (size_t i = 0; i < journey->frames; i++) {
        const double t = (double)i / journey->fps;
        double eye[3], focus[3];
        locate(&eye_at, distance, eye);
        locate(&focus_at, distance + gaze->lead, focus);
        distance += step * pace_at(&behind, &ahead, distance);
        cb_pose look = {0};
        cb_pose_look_along(&look,
                           (double[]){focus[0] - eye[0], focus[1] - eye[1], focus[2] - eye[2]});
        look.yaw += gaze->yaw_sway * cb_sin_deg(phase + 47 * t);
        look.pitch = gaze->pitch + gaze->climb * look.pitch +
                     gaze->pitch_sway * cb_sin_deg(2 * phase + 71 * t);
        if (i == 0) {
            yaw.angle = look.yaw;
            pitch.angle = look.pitch;
        }
        turn_towards(&yaw, look.yaw, 1 / journey->fps);
        turn_towards(&pitch, look.pitch, 1 / journey->fps);
        const cb_pose pose = {eye[0], eye[1], eye[2], yaw.angle, pitch.angle, 0};
        if (!cb_journey_add_frame(journey, &pose, path, error))
            return false;
    }
    return true;
}
