/* Turning the poses of a log into frames, in the right units. A unit that neither the file nor an
 * option gives is worked out from the numbers, and where they leave it in doubt the log is refused.
 */
#ifndef CB_PATHS_LOG_H
#define CB_PATHS_LOG_H

#include "tool/paths/convention.h"

/* What the name of the column of times says about them. */
typedef enum cb_log_clock {
    CB_CLOCK_NONE,
    CB_CLOCK_T,       /* our own "t": seconds, unless that is plainly not so */
    CB_CLOCK_TIME,    /* "time" and its like: probably seconds */
    CB_CLOCK_COUNTER, /* frames, or the ticks of an engine that has no fixed rate */
} cb_log_clock;

/* A reader sets the first four members, and leaves the rest zero. */
typedef struct cb_log {
    cb_path *path;
    cb_path_options options; /* with any units that the file states */
    cb_log_clock clock;
    bool from_first; /* times since 1970 are counted from the first pose */

    double per_second, origin; /* of its times */
    double first_time, last_time;
    size_t repeated_times;
    double most_angle, most_pitch, least_yaw, most_yaw;
    bool has_broken_time, has_broken_angle; /* one that is not a whole number */
} cb_log;

/* `frame` gives the lens. Its t is in the log's own unit, or NAN if the pose has none. */
bool cb_log_add(cb_log *log, const cb_logged_pose *logged, cb_frame frame, cb_error *error);
/* Checks the units against the whole log, and ends as cb_path_finish does. `is_own_json` is for the
 * strict format, whose angles are in degrees unless it names an engine. */
bool cb_log_finish(cb_log *log, bool is_own_json, cb_error *error);

#endif
