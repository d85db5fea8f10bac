/* Routes through the open blocks of a world, in legs found by Dijkstra's algorithm. */
#ifndef CB_PATHS_GEN_EXPLORE_H
#define CB_PATHS_GEN_EXPLORE_H

#include "tool/paths/gen/route.h"

#define CB_MAX_MOVES 8

typedef struct cb_move {
    cb_cell to;
    int32_t cost; /* 10 for the easiest step of one block */
} cb_move;

/* Where an eye may go. A move runs level at the higher of its two cells, and straight up or down in
 * the lower one's column; all of that must be air. */
typedef struct cb_gait {
    size_t (*moves)(cb_survey *survey, const struct cb_gait *gait, cb_cell from, cb_move *moves);
    bool (*allows)(cb_survey *survey, const struct cb_gait *gait, cb_cell cell);
    double eye_y;      /* within its block */
    double max_height; /* as cb_route_relax takes it */
    int32_t leg_cost;  /* how far to look ahead */
    int32_t cover;     /* for caves: the least depth below the highest rock */
} cb_gait;

/* The allowed cell nearest to a point, if there is one within 16 blocks. */
bool cb_explore_nearest(cb_survey *survey, const cb_gait *gait, const double point[3],
                        cb_cell *cell);

/* Begins at whichever of the starts leads furthest, and goes on for the journey's length, keeping
 * to new ground while there is any. A start that leads nowhere gives a route of one point. */
void cb_explore(cb_journey *journey, const cb_gait *gait, const cb_cell *starts, size_t start_count,
                cb_route *route);

#endif
