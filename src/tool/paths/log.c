#include "tool/paths/log.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "tool/paths/keyframes.h"

void cb_path_warn(cb_path *path, const char *format, ...)
{
    char text[sizeof path->warning / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    const size_t used = strlen(path->warning);
    snprintf(path->warning + used, sizeof path->warning - used, "%s%s", used ? "; also, " : "",
             text);
}

/* How many to the second, if this is a moment from 2001 to 2096 counted from 1970. Otherwise 0. */
static double unit_since_1970(double time)
{
    static const double units[] = {1, 1e3, 1e6, 1e9};
    for (int i = 0; i < 4; i++)
        if (time >= 1e9 * units[i] && time < 4e9 * units[i])
            return units[i];
    return 0;
}

static double seconds_of(cb_log *log, double time)
{
    if (log->per_second == 0) {
        const double dated = unit_since_1970(time);
        log->per_second = log->options.time_unit ? log->options.time_unit : dated ? dated : 1;
        log->origin = log->from_first && dated > 1 ? time : 0;
        log->first_time = time;
    } else {
        log->repeated_times += time == log->last_time;
    }
    log->last_time = time;
    log->has_broken_time |= time != floor(time);
    return (time - log->origin) / log->per_second;
}

static void note_angles(cb_log *log, const double angles[3])
{
    const bool is_first = log->path->frame_count == 0;
    log->least_yaw = is_first ? angles[0] : fmin(log->least_yaw, angles[0]);
    log->most_yaw = is_first ? angles[0] : fmax(log->most_yaw, angles[0]);
    log->most_pitch = fmax(log->most_pitch, fabs(angles[1]));
    for (int i = 0; i < 3; i++) {
        log->most_angle = fmax(log->most_angle, fabs(angles[i]));
        log->has_broken_angle |= angles[i] != floor(angles[i]);
    }
}

bool cb_log_add(cb_log *log, const cb_logged_pose *logged, cb_frame frame, cb_error *error)
{
    frame.t =
        isnan(frame.t) ? cb_path_next_time(log->path, &log->options) : seconds_of(log, frame.t);
    frame.fov = cb_convention_fov(&log->options, frame.fov);
    if (!logged->has_quaternion)
        note_angles(log, logged->angles);
    return cb_convention_apply(&log->options, logged, &frame.pose, error) &&
           cb_path_add_frame(log->path, &frame, error);
}

/* Seconds are mostly broken numbers close together, or a few keyframes that someone typed. Ticks
 * and milliseconds show themselves by being whole, far apart and many; two of those raise a doubt.
 */
static bool time_is_in_doubt(const cb_log *log)
{
    enum { FAR_APART = 10, MANY = 20, YEARS_OF_SECONDS = 100000000 };
    if (log->per_second == 0 || log->options.time_unit || unit_since_1970(log->first_time))
        return false;
    const double steps = (double)log->path->frame_count - 1;
    const bool far_apart = steps > 0 && log->last_time - log->first_time >= FAR_APART * steps;
    const bool whole = log->clock != CB_CLOCK_T && !log->has_broken_time;
    return log->clock == CB_CLOCK_COUNTER || log->first_time >= YEARS_OF_SECONDS ||
           whole + far_apart + (steps + 1 >= MANY) >= 2;
}

static bool check_time(cb_log *log, cb_error *error)
{
    /* Two keyframes at one time are a cut, but more than that drops poses. A spreadsheet does it by
     * saving 1767225600050 as 1.76723E+12. */
    if (log->options.fps && 2 * log->repeated_times > log->path->frame_count)
        return cb_fail(error, CB_ERR_INPUT,
                       "most poses have the same time as the one before, so the times are too "
                       "coarse for --fps");
    if (!time_is_in_doubt(log))
        return true;
    if (log->options.fps)
        return cb_fail(error, CB_ERR_INPUT,
                       "its times run from %.15g to %.15g, which may not be seconds; say what they "
                       "are with --time-unit " CB_TIME_UNITS,
                       log->first_time, log->last_time);
    /* Without --fps the times only label the frames. */
    if (log->clock != CB_CLOCK_T)
        cb_path_warn(log->path,
                     "its times are taken as seconds; if they are not, give --time-unit");
    return true;
}

static bool check_angles(cb_log *log, bool is_own_json, cb_error *error)
{
    const cb_path_options *options = &log->options;
    const cb_engine *engine = &cb_engines[options->convention];
    if (options->angles != CB_ANGLES_USUAL || engine->radians || log->most_angle == 0 ||
        log->most_angle > CB_FULL_TURN || log->most_pitch > engine->most_pitch)
        return true;
    /* Our own paths are in degrees, so there it takes a turn of a radian or more to raise a doubt.
     * One with a "t" may be a file that we wrote, which must always open. */
    const bool is_own = options->convention == CB_CONVENTION_CULLBENCH;
    if (is_own && (is_own_json || !log->has_broken_angle || log->most_yaw - log->least_yaw < 1))
        return true;
    if (is_own && log->clock == CB_CLOCK_T) {
        cb_path_warn(log->path, "no angle passes 2 pi; if they are radians, give --angles radians");
        return true;
    }
    return cb_fail(error, CB_ERR_INPUT,
                   "no angle passes 2 pi, so they may be radians; say which with --angles degrees "
                   "or --angles radians");
}

bool cb_log_finish(cb_log *log, bool is_own_json, cb_error *error)
{
    return check_time(log, error) && check_angles(log, is_own_json, error) &&
           cb_path_finish(log->path, &log->options, error);
}
