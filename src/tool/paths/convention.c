/* Engines with y up keep their coordinates, so a left-handed one's picture comes out mirrored,
 * which changes nothing about what can be seen. Unity and Godot both turn about z, then x, then y,
 * with the same matrices, and differ in the axis that a camera looks along. */
#include "tool/paths/convention.h"

#include <math.h>
#include <stdlib.h>

#include "base/trig.h"

#define Y_UP .up = 2, .turns = {1, 0, 2}

const cb_engine cb_engines[CB_CONVENTIONS] = {
    [CB_CONVENTION_CULLBENCH] = {"cullbench", .most_pitch = 1.6, .forward = 3, Y_UP},
    [CB_CONVENTION_MINECRAFT] = {"Minecraft", .eye_height = 1.62, .most_pitch = 1.6, .forward = 3,
                                 Y_UP},
    [CB_CONVENTION_LUANTI] = {"Luanti", .offset = 0.5, .eye_height = 1.625, .radians = true,
                              .most_pitch = 1.6, .forward = 3, Y_UP},
    [CB_CONVENTION_UNITY] = {"Unity", .most_pitch = CB_FULL_TURN, .forward = 3, Y_UP},
    [CB_CONVENTION_GODOT] = {"Godot", .radians = true, .most_pitch = CB_FULL_TURN, .forward = -3,
                             Y_UP},
    [CB_CONVENTION_BLENDER] = {"Blender", .radians = true, .most_pitch = CB_FULL_TURN,
                               .forward = -3, .up = 2, .z_up = true, .turns = {2, 0, 1}},
    [CB_CONVENTION_UNREAL] = {"Unreal", .block_size = 100, .most_pitch = CB_FULL_TURN, .forward = 1,
                              .up = 3, .z_up = true, .turns = {2, 1, 0}},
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

/* Stands a z-up engine's vector upright. Blender's axes are turned, and Unreal's, which are
 * left-handed, are swapped, so that neither's picture is mirrored. */
static void make_y_up(cb_convention convention, double v[3])
{
    const double y = v[1];
    if (cb_engines[convention].z_up) {
        v[1] = v[2];
        v[2] = convention == CB_CONVENTION_BLENDER ? -y : y;
    }
}

/* Row i is where the rotation takes axis i. */
static void from_matrix(cb_convention convention, double rows[3][3], cb_pose *pose)
{
    const cb_engine *from = &cb_engines[convention];
    double forward[3], *up = rows[from->up - 1];
    for (int i = 0; i < 3; i++)
        forward[i] = (from->forward < 0 ? -1 : 1) * rows[abs(from->forward) - 1][i];
    make_y_up(convention, forward);
    make_y_up(convention, up);
    cb_pose_look_along(pose, forward);
    /* Measured against the yaw just found, so it is right even when looking straight down. */
    const double sin_yaw = cb_sin_deg(pose->yaw), cos_yaw = cb_cos_deg(pose->yaw);
    const double along_right = -up[0] * cos_yaw - up[2] * sin_yaw;
    const double along_up = (up[2] * cos_yaw - up[0] * sin_yaw) * cb_sin_deg(pose->pitch) +
                            up[1] * cb_cos_deg(pose->pitch);
    pose->roll = cb_atan2_deg(along_right, along_up);
}

static bool from_quaternion(const double q[4], cb_convention convention, cb_pose *pose,
                            cb_error *error)
{
    const double x = q[0], y = q[1], z = q[2], w = q[3];
    const double norm = x * x + y * y + z * z + w * w;
    if (!(norm > 1e-12 && norm < 1e12))
        return cb_fail(error, CB_ERR_INPUT, "the quaternion has length %g, so it is no rotation",
                       sqrt(norm));
    const double s = 2 / norm;
    double rows[3][3] = {{1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)},
                         {s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)},
                         {s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)}};
    from_matrix(convention, rows, pose);
    return true;
}

/* Its default order: about x, then y, then z. The camera's own x axis is not needed. */
static void from_blender(cb_pose *pose)
{
    const double sx = cb_sin_deg(pose->pitch), sy = cb_sin_deg(pose->roll),
                 sz = cb_sin_deg(pose->yaw);
    const double cx = cb_cos_deg(pose->pitch), cy = cb_cos_deg(pose->roll),
                 cz = cb_cos_deg(pose->yaw);
    double rows[3][3] = {[1] = {sx * sy * cz - cx * sz, sx * sy * sz + cx * cz, sx * cy},
                         [2] = {cx * sy * cz + sx * sz, cx * sy * sz - sx * cz, cx * cy}};
    from_matrix(CB_CONVENTION_BLENDER, rows, pose);
    pose->yaw = pose->yaw == -180 ? 180 : pose->yaw;
}

static bool uses_radians(const cb_path_options *options)
{
    return options->angles == CB_ANGLES_USUAL ? cb_engines[options->convention].radians
                                              : options->angles == CB_ANGLES_RADIANS;
}

static bool from_angles(const cb_path_options *options, const double angles[3], cb_pose *pose,
                        cb_error *error)
{
    const cb_engine *from = &cb_engines[options->convention];
    const bool radians = uses_radians(options);
    for (int i = 0; i < 3; i++) {
        if (radians && options->angles == CB_ANGLES_USUAL &&
            fabs(angles[i]) > (i == 1 ? from->most_pitch : CB_FULL_TURN))
            return cb_fail(error, CB_ERR_INPUT,
                           "%s's angles are in radians, but %g looks like degrees; say which with "
                           "--angles",
                           from->name, angles[i]);
    }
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
    } else if (options->convention == CB_CONVENTION_UNREAL) {
        pose->yaw = cb_wrap_degrees(pose->yaw - 90);
        pose->pitch = cb_wrap_degrees(-pose->pitch);
    } else if (options->convention == CB_CONVENTION_BLENDER) {
        from_blender(pose);
    }
    return true;
}

bool cb_convention_apply(const cb_path_options *options, const cb_logged_pose *logged,
                         cb_pose *pose, cb_error *error)
{
    const cb_engine *from = &cb_engines[options->convention];
    const double eye_height = options->has_eye_height ? options->eye_height : from->eye_height;
    const double size = options->block_size ? options->block_size
                        : from->block_size  ? from->block_size
                                            : 1;
    double at[3] = {logged->position[0], logged->position[1], logged->position[2]};
    make_y_up(options->convention, at);
    pose->x = at[0] / size + from->offset;
    pose->y = at[1] / size + from->offset + eye_height;
    pose->z = at[2] / size + from->offset;
    return logged->has_quaternion
               ? from_quaternion(logged->quaternion, options->convention, pose, error)
               : from_angles(options, logged->angles, pose, error);
}

double cb_convention_fov(const cb_path_options *options, double fov)
{
    /* Some engines that turn in radians give this in degrees. No game's is as narrow as pi degrees.
     */
    const cb_engine *from = &cb_engines[options->convention];
    if (fov > 0 && fov < CB_FULL_TURN / 2 && (from->radians || uses_radians(options)))
        fov *= CB_DEGREES_PER_RADIAN;
    if (from->z_up && fov > 0 && fov < 180)
        fov = 2 * cb_atan2_deg(9 * cb_sin_deg(fov / 2), 16 * cb_cos_deg(fov / 2));
    return fov;
}

bool cb_path_use_minecraft(cb_path_options *options, cb_error *error)
{
    if (options->convention > CB_CONVENTION_MINECRAFT || options->angles == CB_ANGLES_RADIANS ||
        options->time_unit)
        return cb_fail(error, CB_ERR_USAGE,
                       "this format is Minecraft's own, so it takes no other --convention, "
                       "--angles or --time-unit");
    options->convention = CB_CONVENTION_MINECRAFT;
    return true;
}
