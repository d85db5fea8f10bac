/* A route is the line that a generated camera follows. */
#ifndef CB_PATHS_GEN_ROUTE_H
#define CB_PATHS_GEN_ROUTE_H

#include "tool/paths/gen/survey.h"
#include "tool/paths/path.h"
#include "tool/system/random.h"

typedef struct cb_route {
    double (*points)[3];
    size_t count, capacity;
} cb_route;

/* What every kind of generator is given. */
typedef struct cb_journey {
    cb_survey survey;
    cb_random random;
    const double *start; /* NULL if the generator chooses */
    size_t frames;
    double fps;
    double length; /* in blocks */
} cb_journey;

/* How the camera looks about as it goes. Angles are in degrees. */
typedef struct cb_gaze {
    double lead;  /* it looks at the route this many blocks ahead */
    double climb; /* the share of the route's slope that the pitch takes up */
    double pitch;
    double yaw_sway, pitch_sway;
} cb_gaze;

void cb_route_push(cb_route *route, const double point[3]);
/* Goes straight on to `point`, in steps of at most half a block on any axis. */
void cb_route_extend(cb_route *route, const double point[3]);

/* Rounds the corners of a route made by cb_route_extend, as far as the blocks allow. Unless it is
 * 0, no point moves to more than `max_height` above a block. */
void cb_route_relax(cb_route *route, cb_survey *survey, double max_height);

/* Adds the frames: at an even speed, but slower in sharp bends or if the route is too short. */
bool cb_route_follow(const cb_route *route, cb_journey *journey, const cb_gaze *gaze, cb_path *path,
                     cb_error *error);

/* Adds the next frame, rounded to four decimals so that its file is short. */
bool cb_journey_add_frame(const cb_journey *journey, const cb_pose *pose, cb_path *path,
                          cb_error *error);

/* One a kind. */
bool cb_generate_walk(cb_journey *journey, cb_path *path, cb_error *error);
bool cb_generate_cave(cb_journey *journey, cb_path *path, cb_error *error);
bool cb_generate_flight(cb_journey *journey, cb_path *path, cb_error *error);
bool cb_generate_play(cb_journey *journey, cb_path *path, cb_error *error);
/* A length of 0 makes one turn in ten seconds. */
bool cb_generate_orbit(cb_journey *journey, cb_path *path, cb_error *error);

#endif
