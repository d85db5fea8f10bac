#include "lib/cull/beam/reuse/motion.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/vector.h"
#include "lib/view/camera.h"

/* A region's greatest size, in blocks. Height costs the most, since near the horizon a little of it
 * uncovers much ground. */
#define MOST_LENGTH 1.1
#define MOST_HEIGHT 0.3
/* A region that served more frames than this would save little more time. */
#define MOST_FRAMES 12
/* Room for a wrong guess: in blocks, and as a share of the way travelled. */
#define PAD 0.01
#define DRIFT 0.04
/* A cone is TURN_MARGIN radians wider than the turn that it expects, and expects a turn of at most
 * MOST_TURN in slope. The tangent of half its angle is at most WIDEST_CONE. */
#define TURN_MARGIN 0.02
#define MOST_TURN 0.45
#define WIDEST_CONE 8

void cb_motion_observe(cb_motion *motion, const cb_camera *camera)
{
    const int seen = motion->frames_seen;
    for (int axis = 0; axis < 3; axis++) {
        const double velocity = seen > 0 ? camera->eye[axis] - motion->camera.eye[axis] : 0;
        motion->acceleration[axis] = seen > 1 ? velocity - motion->velocity[axis] : 0;
        motion->velocity[axis] = velocity;
    }
    for (int i = 0; i < 4; i++) {
        double ray[3];
        cb_camera_ray(camera, i & 1 ? 1 : -1, i & 2 ? 1 : -1, ray);
        for (int axis = 0; axis < 3; axis++) {
            motion->turn[i][axis] = seen > 0 ? ray[axis] - motion->corners[i][axis] : 0;
            motion->corners[i][axis] = ray[axis];
        }
    }
    motion->camera = *camera;
    motion->frames_seen = CB_MIN(seen + 1, 2);
}

static void corner_after(const cb_motion *motion, int corner, int frames, double ray[3])
{
    for (int axis = 0; axis < 3; axis++)
        ray[axis] = motion->corners[corner][axis] + frames * motion->turn[corner][axis];
}

/* A jolt, such as a jump's start, does not go on, so acceleration counts only up to what a fall
 * has. */
static double place_after(const cb_motion *motion, int axis, int frames)
{
    const double most = 0.008;
    const double acceleration = CB_MAX(-most, CB_MIN(motion->acceleration[axis], most));
    return motion->camera.eye[axis] +
           frames * (motion->velocity[axis] + acceleration * (frames + 1) / 2);
}

bool cb_motion_enters(const cb_motion *motion, const cb_eye_region *region, int frames)
{
    for (int axis = 0; axis < 3; axis++) {
        const double place = place_after(motion, axis, frames);
        if (place < region->eyes.min[axis] || place > region->eyes.max[axis])
            return false;
    }
    for (int corner = 0; corner < 4; corner++) {
        double ray[3];
        corner_after(motion, corner, frames, ray);
        if (!cb_cone_holds_ray(&region->cone, ray))
            return false;
    }
    return true;
}

int cb_motion_frames_within(const cb_motion *motion, const cb_eye_region *region, int most)
{
    int frames = 0;
    while (frames < most && cb_motion_enters(motion, region, frames + 1))
        frames++;
    return frames;
}

/* Grows the box to hold the eye after that many frames, unless it would then be too large. */
static bool extend(cb_box *box, const cb_motion *motion, int frames, double share)
{
    const double *v = motion->velocity;
    const double pad = PAD + DRIFT * frames * sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    cb_box grown;
    double size[3];
    for (int axis = 0; axis < 3; axis++) {
        const double place = place_after(motion, axis, frames), room = axis == 1 ? pad * 0.5 : pad;
        grown.min[axis] = CB_MIN(box->min[axis], place - room);
        grown.max[axis] = CB_MAX(box->max[axis], place + room);
        size[axis] = (grown.max[axis] - grown.min[axis]) / share;
    }
    if (!(size[0] * size[0] + size[2] * size[2] <= MOST_LENGTH * MOST_LENGTH &&
          size[1] <= MOST_HEIGHT))
        return false;
    *box = grown;
    return true;
}

static void normalise(double v[3])
{
    const double length = sqrt(cb_dot(v, v));
    for (int axis = 0; axis < 3; axis++)
        v[axis] /= length;
}

/* Points the cone to hold the screen from `first` to `last` frames on. False if it would be too
 * wide. */
static bool aim_cone(const cb_motion *motion, int first, int last, cb_camera *cone)
{
    double rays[8][3];
    double *forward = cone->forward, *up = cone->up;
    forward[0] = forward[1] = forward[2] = 0;
    for (int i = 0; i < 8; i++) {
        corner_after(motion, i % 4, i < 4 ? first : last, rays[i]);
        for (int axis = 0; axis < 3; axis++)
            forward[axis] += rays[i][axis];
    }
    normalise(forward);
    memcpy(cone->near_normal, forward, sizeof cone->near_normal);
    const double lean = cb_dot(up, forward);
    for (int axis = 0; axis < 3; axis++)
        up[axis] -= lean * forward[axis];
    normalise(up);
    for (int a = 0; a < 3; a++)
        cone->right[a] =
            forward[(a + 1) % 3] * up[(a + 2) % 3] - forward[(a + 2) % 3] * up[(a + 1) % 3];
    double x = 0, y = 0;
    for (int i = 0; i < 8; i++) {
        const double depth = cb_dot(rays[i], forward);
        if (!(depth > 0))
            return false;
        x = CB_MAX(x, fabs(cb_dot(rays[i], cone->right)) / depth);
        y = CB_MAX(y, fabs(cb_dot(rays[i], up)) / depth);
    }
    cone->tan_half_x = x + TURN_MARGIN * (1 + x * x + x * y);
    cone->tan_half_y = y + TURN_MARGIN * (1 + y * y + x * y);
    return cone->tan_half_x <= WIDEST_CONE && cone->tan_half_y <= WIDEST_CONE;
}

static int frames_of_turning(const cb_motion *motion)
{
    double fastest = 0;
    for (int i = 0; i < 4; i++)
        fastest = CB_MAX(fastest, cb_dot(motion->turn[i], motion->turn[i]));
    const double frames = MOST_TURN / sqrt(fastest + 1e-12);
    return frames < MOST_FRAMES ? 1 + (int)frames : MOST_FRAMES;
}

/* A sweep from eyes in rock must see out of it, which is slow and loose. */
static bool is_clear_of_rock(const cb_beam_scene *scene, const cb_eye_region *region)
{
    const cb_beam_rays rays = cb_region_rays(region);
    int32_t min[3], max[3];
    cb_beam_start_blocks(&rays, true, min, max);
    return !cb_beam_may_hold_rock(scene, region->cone.chunk, min, max);
}

int cb_motion_plan(const cb_motion *motion, const cb_beam_scene *scene, int start, double share,
                   cb_eye_region *region)
{
    cb_box first;
    int32_t home[3];
    for (int axis = 0; axis < 3; axis++) {
        const double place = first.min[axis] = first.max[axis] = place_after(motion, axis, start);
        if (motion->frames_seen < 2 || !(fabs(place) <= CB_MAX_COORDINATE))
            return 0;
        home[axis] = cb_chunk_of((int32_t)floor(place));
    }
    region->cone = motion->camera;
    /* A round range would differ from eye to eye. Each frame cuts the list to its own. */
    region->cone.range = CB_RANGE_CUBE;
    region->cone.chunk = (cb_chunk_pos){home[0], home[1], home[2]};
    for (int most = frames_of_turning(motion); most > 0;) {
        cb_box eyes = first;
        int frames = 0;
        while (frames < most && extend(&eyes, motion, start + frames, share))
            frames++;
        region->eyes = cb_box_within_chunk(eyes, region->cone.chunk);
        if (is_clear_of_rock(scene, region))
            return frames > 0 && aim_cone(motion, start, start + frames - 1, &region->cone) ? frames
                                                                                            : 0;
        most = frames / 2;
    }
    return 0;
}
