/* What path generators ask of a world: where it is, how high, and which blocks are open. */
#ifndef CB_PATHS_GEN_SURVEY_H
#define CB_PATHS_GEN_SURVEY_H

#include "tool/worlds/world.h"

#define CB_NO_HEIGHT INT32_MIN

/* A block's coordinates. They key a cb_map as well as a chunk's do. */
typedef cb_chunk_pos cb_cell;

/* The y of three blocks in one column, or CB_NO_HEIGHT. */
typedef struct cb_heights {
    int32_t top; /* the highest that is not air */
    int32_t top_rock, bottom_rock;
} cb_heights;

typedef struct cb_survey {
    const cb_world *world;
    cb_pos_list chunks; /* by x, then z, then y from the top */
    double middle[2];   /* x and z of a place well within the world's main part */
    double radius;      /* roughly how far the world goes on from there, in blocks */

    cb_map heights; /* for each column of chunks asked about */
    cb_chunk_pos last_pos;
    const cb_chunk *last_chunk;
} cb_survey;

void cb_survey_init(cb_survey *survey, const cb_world *world);
void cb_survey_free(cb_survey *survey);

cb_block_class cb_survey_class(cb_survey *survey, int32_t x, int32_t y, int32_t z);
cb_heights cb_survey_heights(cb_survey *survey, int32_t x, int32_t z);
/* The greatest `top` within `reach` blocks of a point. */
int32_t cb_survey_top_near(cb_survey *survey, double x, double z, int reach);
/* Whether the box between two points, grown by `margin`, is all air. */
bool cb_survey_is_open(cb_survey *survey, const double a[3], const double b[3], double margin);

#endif
