#include "tool/paths/gen/explore.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/trig.h"
#include "tool/system/memory.h"

#define MAX_NODES 16000
#define MAX_QUEUED ((size_t)MAX_NODES * CB_MAX_MOVES + 1)
#define NEAREST_REACH 16
#define REVISIT_PENALTY 1.5 /* in blocks of progress, for each step on old ground */

typedef struct node {
    cb_cell cell;
    int32_t cost;
    int32_t old_steps; /* on the way here */
    struct node *from, *onward;
} node;

typedef struct search {
    cb_survey *survey;
    const cb_gait *gait;
    node *nodes; /* settled, cheapest first */
    size_t node_count;
    node *queue; /* a binary heap */
    size_t queued;
    cb_map trodden; /* cubes of 4x4x4 blocks that the route has crossed */
} search;

static void enqueue(search *s, node item)
{
    size_t at = s->queued++;
    for (; at > 0 && s->queue[(at - 1) / 2].cost > item.cost; at = (at - 1) / 2)
        s->queue[at] = s->queue[(at - 1) / 2];
    s->queue[at] = item;
}

static node dequeue(search *s)
{
    const node first = s->queue[0], last = s->queue[--s->queued];
    size_t at = 0;
    for (size_t child = 1; child < s->queued; at = child, child = 2 * at + 1) {
        child += child + 1 < s->queued && s->queue[child + 1].cost < s->queue[child].cost;
        if (s->queue[child].cost >= last.cost)
            break;
        s->queue[at] = s->queue[child];
    }
    s->queue[at] = last;
    return first;
}

static cb_cell cube_of(cb_cell cell)
{
    return (cb_cell){cell.x >> 2, cell.y >> 2, cell.z >> 2};
}

/* Settles the cells within a leg of `start`. */
static void flood(search *s, cb_cell start)
{
    cb_map settled = {0};
    s->node_count = s->queued = 0;
    enqueue(s, (node){.cell = start});
    while (s->queued > 0 && s->node_count < MAX_NODES) {
        const node next = dequeue(s);
        if (cb_map_get(&settled, next.cell))
            continue;
        node *own = &s->nodes[s->node_count++];
        *own = next;
        own->old_steps += cb_map_get(&s->trodden, cube_of(own->cell)) != NULL;
        cb_map_set(&settled, own->cell, own);
        cb_move moves[CB_MAX_MOVES];
        const size_t count = own->cost < s->gait->leg_cost
                                 ? s->gait->moves(s->survey, s->gait, own->cell, moves)
                                 : 0;
        for (size_t i = 0; i < count; i++) {
            if (!cb_map_get(&settled, moves[i].to))
                enqueue(s,
                        (node){moves[i].to, own->cost + moves[i].cost, own->old_steps, own, NULL});
        }
    }
    cb_map_free(&settled);
}

static double length_of(double x, double z)
{
    return sqrt(x * x + z * z);
}

/* How far past the world's inner part a cell is. Views from the rim hold few chunks. */
static double outlying(const cb_survey *survey, cb_cell cell)
{
    const double out = length_of(cell.x - survey->middle[0], cell.z - survey->middle[1]);
    return CB_MAX(0, out - CB_MAX(survey->radius / 2, survey->radius - 192));
}

/* The settled cell that makes the most progress, or the start if there is no other. */
static node *best_goal(const search *s, const double heading[2], double homing, double *progress)
{
    node *best = s->nodes;
    *progress = -HUGE_VAL;
    for (size_t i = 1; i < s->node_count; i++) {
        node *own = &s->nodes[i];
        const double x = own->cell.x - s->nodes->cell.x, z = own->cell.z - s->nodes->cell.z;
        const double score = length_of(x, z) + x * heading[0] + z * heading[1] -
                             REVISIT_PENALTY * own->old_steps -
                             homing * outlying(s->survey, own->cell);
        if (score > *progress) {
            best = own;
            *progress = score;
        }
    }
    return best;
}

static void go_to(cb_route *route, const cb_gait *gait, cb_cell cell, int32_t y)
{
    cb_route_extend(route, (double[]){cell.x + 0.5, y + gait->eye_y, cell.z + 0.5});
}

static void take_leg(search *s, node *goal, cb_route *route)
{
    for (node *own = goal; own->from; own = own->from)
        own->from->onward = own;
    for (const node *own = s->nodes; own->onward; own = own->onward) {
        const cb_cell from = own->cell, to = own->onward->cell;
        const int32_t level = CB_MAX(from.y, to.y);
        go_to(route, s->gait, from, level);
        go_to(route, s->gait, to, level);
        go_to(route, s->gait, to, to.y);
        cb_map_set(&s->trodden, cube_of(from), s);
    }
}

static void choose_start(search *s, const cb_cell *starts, size_t count, cb_cell *start)
{
    double best = -HUGE_VAL;
    *start = starts[0];
    for (size_t i = 0; i < count && count > 1; i++) {
        double reach = 0;
        flood(s, starts[i]);
        best_goal(s, (double[]){0, 0}, 0, &reach);
        /* Scaled rather than offset, so that no dead end wins by being central. */
        reach /= 1 + outlying(s->survey, starts[i]) / 64;
        if (reach > best) {
            best = reach;
            *start = starts[i];
        }
    }
}

static void wander(search *s, cb_journey *journey, cb_cell at, cb_route *route)
{
    /* Points are half a block apart, and rounding the corners takes up some of the length. */
    const double points_needed = 2 * (2 * journey->length + 24);
    double bearing = cb_random_real(&journey->random, 0, 360), progress = 0;
    go_to(route, s->gait, at, at.y);
    while ((double)route->count < points_needed) {
        flood(s, at);
        if (s->node_count <= 1)
            break;
        const double heading[2] = {0.7 * cb_cos_deg(bearing), 0.7 * cb_sin_deg(bearing)};
        node *goal = best_goal(s, heading, journey->start ? 0 : 0.5, &progress);
        /* When all ground is old, it is as good as new. */
        if (goal->cost < s->nodes[s->node_count - 1].cost / 4 && s->trodden.count > 0) {
            cb_map_free(&s->trodden);
            continue;
        }
        take_leg(s, goal, route);
        bearing = cb_atan2_deg(goal->cell.z - at.z, goal->cell.x - at.x) +
                  cb_random_real(&journey->random, -50, 50);
        at = goal->cell;
    }
}

void cb_explore(cb_journey *journey, const cb_gait *gait, const cb_cell *starts, size_t start_count,
                cb_route *route)
{
    search s = {.survey = &journey->survey,
                .gait = gait,
                .nodes = cb_new_unset(MAX_NODES * sizeof(node)),
                .queue = cb_new_unset(MAX_QUEUED * sizeof(node))};
    cb_cell start;
    choose_start(&s, starts, start_count, &start);
    wander(&s, journey, start, route);
    free(s.nodes);
    free(s.queue);
    cb_map_free(&s.trodden);
    cb_route_relax(route, &journey->survey, gait->max_height);
}

bool cb_explore_nearest(cb_survey *survey, const cb_gait *gait, const double point[3],
                        cb_cell *cell)
{
    const int32_t side = 2 * NEAREST_REACH + 1;
    int32_t best = INT32_MAX;
    for (int32_t i = 0; i < side * side * side; i++) {
        const int32_t x = i % side - NEAREST_REACH, z = i / side % side - NEAREST_REACH;
        const int32_t y = i / (side * side) - NEAREST_REACH;
        const cb_cell own = {(int32_t)floor(point[0]) + x, (int32_t)floor(point[1]) + y,
                             (int32_t)floor(point[2]) + z};
        if (x * x + y * y + z * z < best && gait->allows(survey, gait, own)) {
            best = x * x + y * y + z * z;
            *cell = own;
        }
    }
    return best != INT32_MAX;
}
