/* A way through air that has rock both above and below it. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "tool/paths/gen/explore.h"

#define STARTS 40

static bool is_cave(cb_survey *survey, const cb_gait *gait, cb_cell cell)
{
    if (cb_survey_class(survey, cell.x, cell.y, cell.z) != CB_AIR)
        return false;
    const cb_heights heights = cb_survey_heights(survey, cell.x, cell.z);
    return cell.y + gait->cover <= heights.top_rock && cell.y > heights.bottom_rock;
}

static int32_t walls_near(cb_survey *survey, cb_cell cell)
{
    int32_t cost = 0;
    for (int side = 0; side < CB_SIDES; side++) {
        const cb_cell near = cb_pos_step(cell, side), far = cb_pos_step(near, side);
        if (cb_survey_class(survey, near.x, near.y, near.z) != CB_AIR)
            cost += 8;
        else if (cb_survey_class(survey, far.x, far.y, far.z) != CB_AIR)
            cost += 2;
    }
    return cost;
}

/* The middle of a level passage is cheapest. */
static size_t moves_from(cb_survey *survey, const cb_gait *gait, cb_cell from, cb_move *moves)
{
    const int32_t cramped = walls_near(survey, from);
    size_t count = 0;
    for (int side = 0; side < CB_SIDES; side++) {
        const cb_cell to = cb_pos_step(from, side);
        if (is_cave(survey, gait, to))
            moves[count++] = (cb_move){to, (side / 2 == 1 ? 16 : 10) + cramped};
    }
    return count;
}

static bool has_a_way_on(cb_survey *survey, const cb_gait *gait, cb_cell cell)
{
    for (int side = 0; side < CB_SIDES; side++) {
        const cb_cell near = cb_pos_step(cell, side);
        if (side / 2 != 1 && is_cave(survey, gait, near) &&
            is_cave(survey, gait, cb_pos_step(near, side)))
            return true;
    }
    return false;
}

/* Looks just above the chunk's rock, which finds even a cave made of absent chunks. */
static bool find_floor(cb_survey *survey, const cb_gait *gait, cb_chunk_pos pos, cb_cell *cell)
{
    const cb_chunk *own = cb_world_chunk(survey->world, pos);
    const cb_chunk *above = cb_world_chunk(survey->world, cb_pos_step(pos, CB_POS_Y));
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        const cb_chunk *next = row < 240 ? own : above;
        const int next_row = (row + 16) % CB_CHUNK_ROWS;
        unsigned floors = own->opaque[row];
        if (next)
            floors &= ~(unsigned)(next->opaque[next_row] | next->clear[next_row]);
        for (; floors; floors &= floors - 1) {
            *cell = (cb_cell){pos.x * 16 + __builtin_ctz(floors), pos.y * 16 + row / 16 + 1,
                              pos.z * 16 + row % 16};
            if (!is_cave(survey, gait, *cell) || !has_a_way_on(survey, gait, *cell))
                continue;
            cell->y += is_cave(survey, gait, cb_pos_step(*cell, CB_POS_Y));
            return true;
        }
    }
    return false;
}

/* Visits the chunks in a scattered order: first those in the world's inner part, then the rest. */
static size_t find_starts(cb_journey *journey, const cb_gait *gait, cb_cell starts[STARTS])
{
    cb_survey *survey = &journey->survey;
    const uint64_t stride = 2147483647; /* a prime above any count of chunks */
    const size_t chunks = survey->chunks.count;
    uint64_t index = cb_random_next(&journey->random) >> 1;
    size_t count = 0;
    for (size_t i = 0; chunks > 0 && i < 2 * chunks && count < STARTS; i++) {
        index = (index + stride) % chunks;
        const cb_chunk_pos pos = survey->chunks.items[index];
        const bool inner = fabs(pos.x * 16.0 + 8 - survey->middle[0]) <= survey->radius / 2 &&
                           fabs(pos.z * 16.0 + 8 - survey->middle[1]) <= survey->radius / 2;
        if (inner == (i < chunks))
            count += find_floor(survey, gait, pos, &starts[count]);
    }
    return count;
}

static double reach_of(const cb_route *route)
{
    double reach = 0;
    for (size_t i = 1; i < route->count; i++) {
        for (int axis = 0; axis < 3; axis++)
            reach = CB_MAX(reach, fabs(route->points[i][axis] - route->points[0][axis]));
    }
    return reach;
}

/* Deep caves first. Failing those, anywhere under a roof. */
static bool find_route(cb_journey *journey, cb_route *route, cb_error *error)
{
    static const struct {
        int32_t cover;
        double reach;
    } attempts[] = {{10, 16}, {4, 16}, {1, 1}};
    for (size_t i = 0; i < CB_COUNT_OF(attempts); i++) {
        const cb_gait gait = {moves_from, is_cave, .eye_y = 0.5, .leg_cost = 1600,
                              .cover = attempts[i].cover};
        cb_cell starts[STARTS];
        const size_t count =
            journey->start ? cb_explore_nearest(&journey->survey, &gait, journey->start, starts)
                           : find_starts(journey, &gait, starts);
        route->count = 0;
        if (count > 0)
            cb_explore(journey, &gait, starts, count, route);
        if (reach_of(route) >= attempts[i].reach)
            return true;
    }
    return cb_fail(
        error, CB_ERR_INPUT,
        "%s no cave: no passage of air with opaque blocks above and below; try walk, fly "
        "or orbit",
        journey->start ? "within 16 blocks of the start there is" : "the world has");
}

bool cb_generate_cave(cb_journey *journey, cb_path *path, cb_error *error)
{
    static const cb_gaze gaze = {.lead = 5, .climb = 0.7, .yaw_sway = 15, .pitch_sway = 5};
    cb_route route = {0};
    const bool ok =
        find_route(journey, &route, error) && cb_route_follow(&route, journey, &gaze, path, error);
    free(route.points);
    return ok;
}
