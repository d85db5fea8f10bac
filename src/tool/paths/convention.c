/* Unity and Godot both turn about z, then x, then y, with the same matrices. They differ in the
 * axis that a camera looks along. Coordinates are kept, so a left-handed engine's picture comes out
 * mirrored, which changes nothing about what can be seen. */
#include "tool/paths/convention.h"

#include <math.h>

#include "base/trig.h"

typedef struct engine {
    const char *name;
    double offset, eye_height;
    bool radians;
    double most_pitch; /* in radians: any more suggests that the log is in degrees */
} engine;

static const engine engines[] = {
    [CB_CONVENTION_CULLBENCH] = {"cullbench", 0, 0, false, 0},
    [CB_CONVENTION_MINECRAFT] = {"Minecraft", 0, 1.62, false, 0},
    [CB_CONVENTION_LUANTI] = {"Luanti", 0.5, 1.625, true, 1.6},
    [CB_CONVENTION_UNITY] = {"Unity", 0, 0, false, 0},
    [CB_CONVENTION_GODOT] = {"Godot", 0, 0, true, 6.3},
};

double cb_wrap_degrees(double degrees)
{
    const double rest = fmod(degrees, 360);
    return rest >= 180 ? rest - 360 : rest < -180 ? rest + 360 : rest;
}

void cb_pose_look_along(cb_pose *pose, const double direction[3])
{
    const double level = sqrt(direction[0] * direction[0] + direction[2] * direction[2]);
    pose->yaw = cb_atan2_deg(-direction[0], direction[2]);
    pose->pitch = cb_atan2_deg(-direction[1], level);
}

static bool from_quaternion(const double q[4], double forward_z, cb_pose *pose, cb_error *error)
{
    const double x = q[0], y = q[1], z = q[2], w = q[3];
    const double norm = x * x + y * y + z * z + w * w;
    if (!(norm > 1e-12 && norm < 1e12))
        return cb_fail(error, CB_ERR_INPUT, "the quaternion has length %g, so it is no rotation",
                       sqrt(norm));
    const double s = 2 / norm;
    const double forward[3] = {forward_z * s * (x * z + w * y), forward_z * s * (y * z - w * x),
                               forward_z * (1 - s * (x * x + y * y))};
    const double up[3] = {s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)};
    cb_pose_look_along(pose, forward);
    /* Measured against the yaw just found, so it is right even when looking straight down. */
    const double sin_yaw = cb_sin_deg(pose->yaw), cos_yaw = cb_cos_deg(pose->yaw);
    const double along_right = -up[0] * cos_yaw - up[2] * sin_yaw;
    const double along_up = (up[2] * cos_yaw - up[0] * sin_yaw) * cb_sin_deg(pose->pitch) +
                            up[1] * cb_cos_deg(pose->pitch);
    pose->roll = cb_atan2_deg(along_right, along_up);
    return true;
}

static bool from_angles(const cb_path_options *options, const double angles[3], cb_pose *pose,
                        cb_error *error)
{
    const engine *from = &engines[options->convention];
    const bool assumed = options->angles == CB_ANGLES_USUAL;
    const bool radians = assumed ? from->radians : options->angles == CB_ANGLES_RADIANS;
    if (assumed && radians && fabs(angles[1]) > from->most_pitch)
        return cb_fail(error, CB_ERR_INPUT,
                       "%s's angles are in radians, but a pitch of %g looks like degrees; say "
                       "which with --angles",
                       from->name, angles[1]);
    const double scale = radians ? CB_DEGREES_PER_RADIAN : 1;
    pose->yaw = angles[0] * scale;
    pose->pitch = angles[1] * scale;
    pose->roll = angles[2] * scale;
    if (options->convention == CB_CONVENTION_UNITY) {
        pose->yaw = cb_wrap_degrees(-pose->yaw);
        pose->pitch = cb_wrap_degrees(pose->pitch);
        pose->roll = cb_wrap_degrees(pose->roll);
    } else if (options->convention == CB_CONVENTION_GODOT) {
        pose->yaw = cb_wrap_degrees(180 - pose->yaw);
        pose->pitch = -pose->pitch;
        pose->roll = -pose->roll;
    }
    return true;
}

bool cb_convention_apply(const cb_path_options *options, const cb_logged_pose *logged,
                         cb_pose *pose, cb_error *error)
{
    const engine *from = &engines[options->convention];
    const double eye_height = options->has_eye_height ? options->eye_height : from->eye_height;
    pose->x = logged->position[0] + from->offset;
    pose->y = logged->position[1] + from->offset + eye_height;
    pose->z = logged->position[2] + from->offset;
    if (!logged->has_quaternion)
        return from_angles(options, logged->angles, pose, error);
    const double forward_z = options->convention == CB_CONVENTION_GODOT ? -1 : 1;
    return from_quaternion(logged->quaternion, forward_z, pose, error);
}

bool cb_path_use_minecraft(cb_path_options *options, cb_error *error)
{
    if (options->convention > CB_CONVENTION_MINECRAFT || options->angles == CB_ANGLES_RADIANS)
        return cb_fail(
            error, CB_ERR_USAGE,
            "this format is Minecraft's own, so it takes no other --convention or --angles");
    options->convention = CB_CONVENTION_MINECRAFT;
    return true;
}
