/* Cameras in the places where cullers go wrong, and edits in front of them. */
#include <math.h>

#include "base/trig.h"
#include "unit/property/scenario.h"

/* Eyes on this grid can move to the edge of the coordinates without rounding. */
#define GRAIN 0x1p-22

/* A hole if one turns up soon, since that is where the eye can stand or see through. */
static const cb_block_box *pick_box(const scenario *self, cb_random *random)
{
    const scenario_box *box = NULL;
    for (int tries = 0; tries < 3 && (!box || box->block != AIR); tries++)
        box = &self->boxes[cb_random_int(random, 0, self->box_count - 1)];
    return &box->box;
}

/* Inside the box, or on a face, an edge or a corner of it. */
static void point_of_box(cb_random *random, const cb_block_box *box, int on_face_one_in,
                         double point[3])
{
    for (int a = 0; a < 3; a++) {
        point[a] = cb_random_real(random, box->min[a], box->max[a]);
        if (one_in(random, on_face_one_in))
            point[a] = one_in(random, 2) ? box->min[a] : box->max[a];
    }
}

static double snap(cb_random *random, double at)
{
    static const double grids[] = {0.5, 1, 1, 16};
    static const double nudges[] = {0, 0, 0, 0, GRAIN, 1e-13, 0.001, 0.02, 0.05, 0.06, 0.3};
    const double grid = PICK(random, grids), nudge = PICK(random, nudges);
    return round(at / grid) * grid + (one_in(random, 2) ? nudge : -nudge);
}

static void place_eye(const scenario *self, cb_random *random, cb_pose *pose)
{
    double eye[3];
    const double spread = one_in(random, 6) ? 2.5 : 1;
    for (int a = 0; a < 3; a++)
        eye[a] = cb_random_real(random, -spread, spread) * self->reach[a];
    if (one_in(random, 2))
        point_of_box(random, pick_box(self, random), 4, eye);
    const bool snap_all = one_in(random, 4);
    for (int a = 0; a < 3; a++) {
        if (snap_all || one_in(random, 4))
            eye[a] = snap(random, eye[a]);
    }
    *pose = (cb_pose){.x = eye[0], .y = eye[1], .z = eye[2]};
}

static void aim(const scenario *self, cb_random *random, cb_pose *pose)
{
    static const double pitches[] = {0, 0, 0, 90, -90, 45, -45, 89.999, -89.999};
    static const double rolls[] = {90, 180, 45, -45};
    double target[3];
    point_of_box(random, pick_box(self, random), 2, target);
    const double x = target[0] - pose->x, y = target[1] - pose->y, z = target[2] - pose->z;
    pose->yaw = cb_atan2_deg(-x, z);
    pose->pitch = cb_atan2_deg(-y, sqrt(x * x + z * z));
    if (one_in(random, 3)) {
        pose->yaw = 45 * round(pose->yaw / 45);
        pose->pitch = PICK(random, pitches);
    }
    if (one_in(random, 4))
        pose->roll = one_in(random, 2) ? PICK(random, rolls) : cb_random_real(random, -180, 180);
}

static void cut(const scenario *self, cb_random *random, scenario_frame *frame)
{
    static const double fovs[] = {1, 3, 10, 30, 70, 70, 70, 90, 90, 110, 150, 170};
    static const int32_t distances[] = {0, 1,  2,  3,  4,  6,
                                        8, 12, 12, 12, 12, SCENARIO_USUAL_DISTANCE};
    place_eye(self, random, &frame->pose);
    aim(self, random, &frame->pose);
    frame->fov = one_in(random, 5) ? cb_random_real(random, 1, 170) : PICK(random, fovs);
    frame->distance = PICK(random, distances);
}

/* Cullers that reuse the last frame's work must notice each of these changes by itself. */
static void go_on(const scenario *self, cb_random *random, scenario_frame *frame)
{
    static const double strides[] = {0.01, 0.3, 0.3, 2};
    cb_pose *pose = &frame->pose;
    const double stride = PICK(random, strides);
    switch (cb_random_int(random, 0, 7)) {
    case 0:
        break;
    case 1:
        frame->fov = cb_random_real(random, 1, 170);
        break;
    case 2:
        frame->distance = cb_random_int(random, 1, 12);
        break;
    case 3:
        aim(self, random, pose);
        break;
    case 4:
        pose->yaw += cb_random_real(random, -10, 10) * stride;
        break;
    default:
        pose->x += cb_random_real(random, -stride, stride);
        pose->y += cb_random_real(random, -stride, stride);
        pose->z += cb_random_real(random, -stride, stride);
    }
}

/* Somewhere on the line of sight: a tunnel, a plug or a block in the eye. */
static scenario_box make_edit(cb_random *random, const cb_pose *pose)
{
    static const cb_block blocks[] = {AIR, AIR, AIR, STONE, STONE, GLASS};
    const double level = cb_cos_deg(pose->pitch);
    const double ahead = one_in(random, 5) ? 0 : cb_random_real(random, 1, 30);
    const double at[3] = {pose->x - cb_sin_deg(pose->yaw) * level * ahead,
                          pose->y - cb_sin_deg(pose->pitch) * ahead,
                          pose->z + cb_cos_deg(pose->yaw) * level * ahead};
    scenario_box edit = {.block = PICK(random, blocks)};
    for (int a = 0; a < 3; a++) {
        const int32_t most = one_in(random, 3) ? 18 : 1;
        edit.box.min[a] = (int32_t)floor(at[a]) - cb_random_int(random, 0, most);
        edit.box.max[a] = (int32_t)floor(at[a]) + cb_random_int(random, 1, most);
    }
    return edit;
}

void scenario_make_frames(scenario *self, cb_random *random)
{
    const bool on_grain = !one_in(random, 4);
    for (int i = 0; i < SCENARIO_FRAMES; i++) {
        scenario_frame *frame = &self->frames[i];
        if (i == 0 || one_in(random, 2)) {
            cut(self, random, frame);
        } else {
            *frame = self->frames[i - 1];
            go_on(self, random, frame);
        }
        if (on_grain) {
            frame->pose.x = round(frame->pose.x / GRAIN) * GRAIN;
            frame->pose.y = round(frame->pose.y / GRAIN) * GRAIN;
            frame->pose.z = round(frame->pose.z / GRAIN) * GRAIN;
        }
        frame->edit_count = one_in(random, 4) ? cb_random_int(random, 1, SCENARIO_MAX_EDITS) : 0;
        for (int k = 0; k < frame->edit_count; k++)
            frame->edits[k] = make_edit(random, &frame->pose);
    }
}

void scenario_vary_near_planes(scenario *self)
{
    static const double planes[] = {0.001, 0.01, 0.1, 0.5, 1, 3, 9};
    cb_random random = {self->seed};
    for (int i = 0; i < SCENARIO_FRAMES; i++)
        self->frames[i].near_plane = PICK(&random, planes);
}

void scenario_move_back(scenario *self)
{
    static const int32_t distances[] = {33, 56, 64, 112, CB_MAX_DISTANCE, CB_MAX_DISTANCE};
    cb_random random = {self->seed};
    self->max_distance = CB_MAX_DISTANCE;
    for (int i = 0; i < SCENARIO_FRAMES; i++) {
        scenario_frame *frame = &self->frames[i];
        cb_pose *pose = &frame->pose;
        frame->distance = PICK(&random, distances);
        const double back = 16 * frame->distance * cb_random_real(&random, 0.7, 1);
        const double level = cb_cos_deg(pose->pitch);
        pose->x += round(cb_sin_deg(pose->yaw) * level * back);
        pose->y += round(cb_sin_deg(pose->pitch) * back);
        pose->z -= round(cb_cos_deg(pose->yaw) * level * back);
        frame->fov = 2 * cb_atan2_deg(cb_random_real(&random, 10, 80), back);
        /* Cullers may treat an eye under a roof differently. */
        if (frame->edit_count < SCENARIO_MAX_EDITS && one_in(&random, 2)) {
            const int32_t x = (int32_t)floor(pose->x), y = (int32_t)floor(pose->y) + 3,
                          z = (int32_t)floor(pose->z);
            frame->edits[frame->edit_count++] =
                (scenario_box){{{x, y, z}, {x + 1, y + 1, z + 1}}, STONE};
        }
    }
}
