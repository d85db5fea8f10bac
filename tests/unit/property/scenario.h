/* A random scene, made from a seed alone: a small world of boxes and a few frames in it. */
#ifndef CB_TESTS_SCENARIO_H
#define CB_TESTS_SCENARIO_H

#include "tool/system/random.h"
#include "tool/worlds/edit.h"

#define SCENARIO_FRAMES 20
#define SCENARIO_MAX_BOXES 400
#define SCENARIO_MAX_ENTITIES 40
#define SCENARIO_MAX_EDITS 3
#define SCENARIO_USUAL_DISTANCE 20 /* the most, until scenario_move_back */

/* In the order of the block table of every scenario's world. */
enum { AIR, STONE, BRICK, GLASS, WATER, SCENARIO_BLOCKS };

typedef struct scenario_box {
    cb_block_box box;
    cb_block block;
} scenario_box;

typedef struct scenario_frame {
    cb_pose pose;
    double fov;
    double near_plane; /* 0 for the usual one */
    int32_t distance;
    scenario_box edits[SCENARIO_MAX_EDITS]; /* applied before it */
    int edit_count;
} scenario_frame;

typedef struct scenario {
    uint64_t seed;
    int32_t reach[3]; /* as made, the world lies about this many blocks either side of zero */
    scenario_box boxes[SCENARIO_MAX_BOXES];
    int box_count;
    cb_chunk_pos entities[SCENARIO_MAX_ENTITIES];
    int entity_count;
    scenario_frame frames[SCENARIO_FRAMES];
    int32_t width_px, height_px;
    int32_t max_distance;
    cb_range_shape range;
} scenario;

/* The screen is the seed's choice, and small. */
void scenario_make(scenario *self, uint64_t seed);

/* Gives the frames near planes from a thousandth of a block to several blocks away. */
void scenario_vary_near_planes(scenario *self);
/* Moves each eye back along its line of sight, by up to the greatest distance, and zooms in. */
void scenario_move_back(scenario *self);

/* Moves everything by whole chunks. False if that rounded an eye. */
bool scenario_shift(scenario *self, cb_chunk_pos offset);

/* As it is before the first frame's edits. */
cb_world *scenario_world(const scenario *self);
void scenario_edit(const scenario *self, int frame, cb_world *world);
cb_camera scenario_camera(const scenario *self, int frame);

/* Writes the scenario, up to and including a frame, as a scene in the folder for temporary files.
 * Returns its name, which lasts until the next call. */
const char *scenario_save(const scenario *self, int last_frame);

/* A whole number from the environment. */
uint64_t scenario_setting(const char *variable, uint64_t fallback);

/* The stages of scenario_make. */
void scenario_make_world(scenario *self, cb_random *random);
void scenario_make_frames(scenario *self, cb_random *random);

static inline bool one_in(cb_random *random, int32_t count)
{
    return cb_random_int(random, 1, count) == 1;
}

#define PICK(random, choices) \
    ((choices)[cb_random_int(random, 0, (int32_t)(sizeof(choices) / sizeof *(choices)) - 1)])

#endif
