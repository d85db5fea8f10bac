/* A path as a player makes one: it follows a walk's route, but stops, sprints, jumps and flicks the
 * mouse. Speeds and the jump are about those of Minecraft. */
#include <math.h>

#include "base/array.h"
#include "tool/paths/gen/route.h"

#define SAMPLES_A_BLOCK 12 /* of the route */
#define SAMPLES_A_SECOND 60
#define GRIP 12 /* a second: how fast the speed follows the keys */
#define JUMP_HEIGHT 1.25
#define JUMP_SECONDS 0.6
#define HEADROOM 0.25 /* kept between the eye and any block, during a jump */

typedef struct pace {
    double speed; /* as a share of the fastest */
    double least_seconds, most_seconds;
    double jumps_a_second;
} pace;

/* One is picked at random whenever the last runs out. At full speed, the moving ones make 4.3, 5.6
 * and 7.1 blocks a second. */
static const pace PACES[] = {
    {0, 0.3, 1.5, 0.1},      /* standing */
    {0.605, 0.5, 2.5, 0.25}, /* walking */
    {0.79, 0.8, 2.5, 0.25},  /* sprinting */
    {1, 1.2, 2.4, 30},       /* sprinting and jumping */
};

typedef struct body {
    size_t pace_index;
    double pace_ends; /* times are in seconds */
    double speed;     /* in samples of the route a second */
    double place;     /* in samples */
    double jump_starts, jump_height;
} body;

/* The view's angles from where the route has it look, yaw then pitch. */
typedef struct hand {
    double from[2], to[2];
    double starts, lasts, rests_until;
} hand;

static cb_pose pose_at(const cb_path *route, double place)
{
    const size_t last = route->frame_count - 1, index = CB_MIN((size_t)place, last);
    const cb_pose *a = &route->frames[index].pose,
                  *b = &route->frames[CB_MIN(index + 1, last)].pose;
    const double share = place - floor(place);
    return (cb_pose){a->x + share * (b->x - a->x),
                     a->y + share * (b->y - a->y),
                     a->z + share * (b->z - a->z),
                     a->yaw + share * (b->yaw - a->yaw),
                     a->pitch + share * (b->pitch - a->pitch),
                     0};
}

/* The highest jump, or 0, that clears the blocks over the next `samples` of the route. */
static double room_to_jump(cb_survey *survey, const cb_path *route, double place, double samples)
{
    double height = JUMP_HEIGHT;
    for (size_t i = 0; i <= (size_t)samples + 1 && height > 0; i++) {
        const cb_pose at = pose_at(route, place + (double)i);
        while (height > 0 && !cb_survey_is_open(survey, (double[]){at.x, at.y, at.z},
                                                (double[]){at.x, at.y + height, at.z}, HEADROOM))
            height -= JUMP_HEIGHT / 2;
    }
    return height;
}

/* Returns how far a jump has lifted the eye. */
static double move_body(body *self, cb_journey *journey, const cb_path *route, double t)
{
    cb_random *random = &journey->random;
    const double fastest = (double)route->frame_count * journey->fps / (double)journey->frames;
    if (t >= self->pace_ends) {
        self->pace_index =
            (self->pace_index + (size_t)cb_random_int(random, 1, 3)) % CB_COUNT_OF(PACES);
        const pace *next = &PACES[self->pace_index];
        self->pace_ends = t + cb_random_real(random, next->least_seconds, next->most_seconds);
    }
    const pace *now = &PACES[self->pace_index];
    self->speed += (now->speed * fastest - self->speed) * CB_MIN(1, GRIP / journey->fps);
    self->place += self->speed / journey->fps;
    if (t >= self->jump_starts + JUMP_SECONDS &&
        cb_random_real(random, 0, journey->fps) < now->jumps_a_second) {
        self->jump_starts = t;
        self->jump_height =
            room_to_jump(&journey->survey, route, self->place, fastest * JUMP_SECONDS);
    }
    const double phase = CB_MIN((t - self->jump_starts) / JUMP_SECONDS, 1);
    return 4 * self->jump_height * phase * (1 - phase);
}

/* Glances aside and comes back. A standing player looks further, and anywhere next. */
static void move_hand(hand *self, cb_random *random, bool standing, double t, double angles[2])
{
    if (t >= self->rests_until) {
        const bool back = !standing && fabs(self->to[0]) > 15;
        const double reach = back ? 8 : standing ? 170 : 100;
        for (int i = 0; i < 2; i++) {
            self->from[i] = self->to[i];
            self->to[i] = cb_random_real(random, -reach, reach) / (i == 0 ? 1 : 4);
        }
        self->starts = t;
        self->lasts = cb_random_real(random, 0.1, 0.3);
        self->rests_until = t + self->lasts + cb_random_real(random, 0.1, back ? 1.5 : 0.6);
    }
    const double phase = CB_MIN((t - self->starts) / self->lasts, 1);
    for (int i = 0; i < 2; i++)
        angles[i] = self->from[i] + (self->to[i] - self->from[i]) * phase * phase * (3 - 2 * phase);
}

static bool play_along(const cb_path *route, cb_journey *journey, cb_path *path, cb_error *error)
{
    body player = {.jump_starts = -JUMP_SECONDS};
    hand mouse = {0};
    for (size_t i = 0; i < journey->frames; i++) {
        const double t = (double)i / journey->fps;
        const double lift = move_body(&player, journey, route, t);
        double angles[2];
        move_hand(&mouse, &journey->random, PACES[player.pace_index].speed == 0, t, angles);
        cb_pose pose = pose_at(route, player.place);
        pose.y += lift;
        pose.yaw += angles[0];
        pose.pitch = CB_MAX(-90, CB_MIN(pose.pitch + angles[1], 90));
        if (!cb_journey_add_frame(journey, &pose, path, error))
            return false;
    }
    return true;
}

bool cb_generate_play(cb_journey *journey, cb_path *path, cb_error *error)
{
    const size_t frames = journey->frames;
    const double fps = journey->fps;
    journey->frames = (size_t)(journey->length * SAMPLES_A_BLOCK) + 2;
    journey->fps = SAMPLES_A_SECOND;
    cb_path route = {0};
    bool ok = cb_generate_walk(journey, &route, error);
    journey->frames = frames;
    journey->fps = fps;
    ok = ok && play_along(&route, journey, path, error);
    cb_path_free(&route);
    return ok;
}
