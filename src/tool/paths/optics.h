/* What a camera has besides its pose and lens. Dumps give these to their frames, so that a replay
 * has the engine's own cameras. */
#ifndef CB_PATHS_OPTICS_H
#define CB_PATHS_OPTICS_H

#include "tool/text/json.h"
#include "tool/text/pool.h"

/* The shape of the range. All zeroes leaves it to something else to say. */
typedef struct cb_range_choice {
    bool given;
    cb_range_shape shape;
    double blocks; /* 0 for 16 times the distance */
} cb_range_choice;

/* From "cube", "cylinder[:BLOCKS]" or "sphere[:BLOCKS]". Anything else is a usage error. */
bool cb_range_choice_parse(const char *text, cb_range_choice *range, cb_error *error);
/* NULL unless it is given. */
const char *cb_range_choice_format(const cb_range_choice *range, cb_pool *pool);
/* The least distance that holds its blocks, or `fallback` if it names none. */
int32_t cb_range_choice_distance(const cb_range_choice *range, int32_t fallback);
/* From an object's optional "range". */
bool cb_range_choice_from_json(const cJSON *object, cb_range_choice *range, cb_error *error);

/* All zeroes is a plain camera. */
typedef struct cb_optics {
    double aspect; /* the frustum's width over its height; 0 for the screen's */
    double ortho;  /* an orthographic screen's height in blocks; 0 for a perspective */
    bool has_near;
    double near_plane;     /* in blocks from the eye */
    double near_normal[3]; /* all 0 unless the near plane is oblique */
    cb_range_choice range;
} cb_optics;

#define CB_OPTICS_KEYS "aspect", "ortho", "near", "near_normal", "range"

bool cb_optics_are_plain(const cb_optics *optics);
/* Both work on the members of a frame's object. */
bool cb_optics_from_json(const cJSON *frame, cb_optics *optics, cb_error *error);
void cb_optics_put(cb_json_writer *json, const cb_optics *optics);

/* A round range is cut to the lens's distance. */
bool cb_optics_camera(const cb_optics *optics, const cb_pose *pose, const cb_lens *lens,
                      cb_camera *camera, cb_error *error);

#endif
