/* From an engine's axes and angles to a pose. */
#ifndef CB_PATHS_CONVENTION_H
#define CB_PATHS_CONVENTION_H

#include "tool/paths/path.h"

#define CB_DEGREES_PER_RADIAN 57.29577951308232
#define CB_FULL_TURN 6.3 /* 2 pi, and room for a logger's rounding */

typedef struct cb_engine {
    const char *name;
    double offset, eye_height, block_size;
    bool radians;
    double most_pitch; /* that it would log in radians */
    int forward, up;   /* the axes of a camera that is not turned: 1 to 3 for x to z, or negative */
    bool z_up;         /* then its field of view is horizontal too */
    int turns[3];      /* the axes of its yaw, pitch and roll: 0 to 2 */
} cb_engine;

extern const cb_engine cb_engines[CB_CONVENTIONS];

/* A pose as a log has it. */
typedef struct cb_logged_pose {
    double position[3];
    double angles[3]; /* the engine's own yaw, pitch and roll */
    bool has_quaternion;
    double quaternion[4]; /* x, y, z, w */
} cb_logged_pose;

bool cb_convention_apply(const cb_path_options *options, const cb_logged_pose *logged,
                         cb_pose *pose, cb_error *error);
/* The vertical field of view, in degrees, from the engine's own. */
double cb_convention_fov(const cb_path_options *options, double fov);

/* For formats that come only from Minecraft: refuses any other engine's convention. */
bool cb_path_use_minecraft(cb_path_options *options, cb_error *error);

/* The same angle in [-180, 180). */
double cb_wrap_degrees(double degrees);

/* Sets the yaw and pitch that look along a direction. */
void cb_pose_look_along(cb_pose *pose, const double direction[3]);

#endif
