/* A walk over the ground. Cells are those of the eye, one above the feet. */
#include <math.h>
#include <stdlib.h>

#include "tool/paths/gen/explore.h"

#define STARTS 12
#define TRIES 300
#define MAX_STEP 3 /* blocks up or down */

static bool on_rock(cb_survey *survey, cb_cell eye)
{
    return cb_survey_class(survey, eye.x, eye.y - 2, eye.z) == CB_OPAQUE;
}

/* Feet in something clear need nothing beneath them: that is wading, or standing on a slab. */
static bool can_stand(cb_survey *survey, const cb_gait *gait, cb_cell eye)
{
    (void)gait;
    if (cb_survey_class(survey, eye.x, eye.y, eye.z) != CB_AIR)
        return false;
    const cb_block_class feet = cb_survey_class(survey, eye.x, eye.y - 1, eye.z);
    return feet == CB_CLEAR || (feet == CB_AIR && on_rock(survey, eye));
}

static bool is_passable(cb_survey *survey, cb_cell a, cb_cell b)
{
    const cb_cell low = a.y < b.y ? a : b, high = a.y < b.y ? b : a;
    const double corner[3] = {low.x, high.y, low.z};
    return cb_survey_is_open(survey, corner, (double[]){high.x, high.y, high.z}, 0) &&
           cb_survey_is_open(survey, corner, (double[]){low.x, low.y, low.z}, 0);
}

/* Dry, level ground with room either side is cheapest. */
static int32_t step_cost(cb_survey *survey, cb_cell from, cb_cell to)
{
    const int32_t rise = abs(to.y - from.y);
    int32_t cost = (from.x != to.x && from.z != to.z ? 14 : 10) + 4 * rise * rise * rise * rise;
    for (int side = 0; side < CB_SIDES; side++) {
        const cb_cell beside = cb_pos_step(to, side);
        cost +=
            side / 2 != 1 && cb_survey_class(survey, beside.x, to.y, beside.z) != CB_AIR ? 6 : 0;
    }
    return on_rock(survey, to) ? cost : 4 * cost;
}

static size_t steps_from(cb_survey *survey, const cb_gait *gait, cb_cell from, cb_move *moves)
{
    size_t count = 0;
    for (int i = 0; i < 9; i++) {
        /* Level first, then one down, one up, and so on. */
        for (int j = 0; j <= 2 * MAX_STEP && i != 4; j++) {
            const cb_cell to = {from.x + i % 3 - 1, from.y + (j % 2 ? -(j + 1) / 2 : j / 2),
                                from.z + i / 3 - 1};
            if (can_stand(survey, gait, to) && is_passable(survey, from, to)) {
                moves[count++] = (cb_move){to, step_cost(survey, from, to)};
                break;
            }
        }
    }
    return count;
}

static const cb_gait walking = {steps_from, can_stand, .eye_y = 0.62, .max_height = 2,
                                .leg_cost = 640};

/* Under the trees if there is room, and otherwise on top of whatever the column holds. */
static bool surface_at(cb_survey *survey, int32_t x, int32_t z, cb_cell *eye)
{
    const cb_heights heights = cb_survey_heights(survey, x, z);
    if (heights.top == CB_NO_HEIGHT)
        return false;
    *eye = (cb_cell){x, heights.top_rock + 2, z};
    if (heights.top_rock == CB_NO_HEIGHT || !can_stand(survey, &walking, *eye))
        eye->y = heights.top + 1;
    return true;
}

/* Near the middle, and further out while no dry land turns up. The first may be afloat. */
static size_t find_starts(cb_journey *journey, cb_cell starts[STARTS])
{
    cb_survey *survey = &journey->survey;
    size_t count = 0;
    for (int i = 0; i < TRIES && count < STARTS; i++) {
        const double spread = survey->radius * (0.15 + 0.85 * i / TRIES);
        const double x = survey->middle[0] + cb_random_real(&journey->random, -spread, spread);
        const double z = survey->middle[1] + cb_random_real(&journey->random, -spread, spread);
        count += surface_at(survey, (int32_t)floor(x), (int32_t)floor(z), &starts[count]) &&
                 (count == 0 || on_rock(survey, starts[count]));
    }
    for (int i = 0; i < 256 && count == 0 && survey->chunks.count > 0; i++) {
        const cb_chunk_pos some = survey->chunks.items[survey->chunks.count / 2];
        count += surface_at(survey, some.x * 16 + i % 16, some.z * 16 + i / 16, starts);
    }
    return count;
}

bool cb_generate_walk(cb_journey *journey, cb_path *path, cb_error *error)
{
    static const cb_gaze gaze = {.lead = 10, .climb = 0.4, .yaw_sway = 25, .pitch_sway = 4};
    cb_survey *survey = &journey->survey;
    const double *start = journey->start;
    cb_cell starts[STARTS];
    size_t count = 1;
    if (!start && survey->chunks.count == 0 && !survey->world->land)
        return cb_generate_flight(journey, path, error);
    if (!start)
        count = find_starts(journey, starts);
    else if (!cb_explore_nearest(survey, &walking, start, starts))
        count = surface_at(survey, (int32_t)floor(start[0]), (int32_t)floor(start[2]), starts);
    if (count == 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "there is no ground to walk on at the start; choose another with --start");
    cb_route route = {0};
    cb_explore(journey, &walking, starts, count, &route);
    const bool ok = cb_route_follow(&route, journey, &gaze, path, error);
    free(route.points);
    return ok;
}
