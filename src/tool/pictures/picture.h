/* Pictures of a frame that has been played. */
#ifndef CB_PICTURES_PICTURE_H
#define CB_PICTURES_PICTURE_H

#include "tool/pictures/legend.h"
#include "tool/score/tally.h"
#include "tool/score/truth/truth.h"

#define CB_VIEW_NAMES "scene|errors|depth|occluders|map|wireframe|filled-wireframe|shadows"
typedef enum cb_picture_view {
    CB_VIEW_SCENE,
    CB_VIEW_ERRORS,
    CB_VIEW_DEPTH,
    CB_VIEW_OCCLUDERS,
    CB_VIEW_MAP,
    CB_VIEW_WIREFRAME,
    CB_VIEW_FILLED_WIREFRAME,
    CB_VIEW_SHADOWS,
} cb_picture_view;

typedef struct cb_picture_options {
    cb_picture_view view;
    uint32_t levels; /* a bit for each level of occluder to draw; 0 for all */
    bool has_pixel;
    cb_pixel pixel; /* to ring */
    bool no_legend;
} cb_picture_options;

/* A chunk to outline. */
typedef struct cb_chunk_mark {
    cb_chunk_pos chunk;
    const char *verdict; /* what became of it, for the legend */
    bool has_pixel;
    cb_pixel pixel; /* one that accounts for the verdict */
} cb_chunk_mark;

typedef struct cb_picture {
    cb_picture_options options;
    const char *culler_name; /* for the legend */
    const cb_chain *chain;
    const cb_step *step;
    const cb_tally *tally; /* of that step */
    bool streamed;         /* the step's world holds only what has been streamed in */
    cb_truth *truth;
    const cb_chunk_mark *mark; /* or NULL */
} cb_picture;

/* Magenta, which no block has. It always comes with an outline or a ring, for colour blindness. */
#define CB_WRONG_COLOUR ((cb_colour){255, 0, 170})

/* For the chunk that the user asked about. It is drawn over black, to show on any ground. */
#define CB_MARK_COLOUR ((cb_colour){60, 255, 120})

typedef bool cb_draw_view(const cb_picture *picture, cb_canvas *canvas, cb_legend *legend,
                          cb_error *error);

cb_draw_view cb_draw_scene, cb_draw_errors, cb_draw_depth, cb_draw_occluders, cb_draw_map,
    cb_draw_wireframe, cb_draw_shadows;

/* The depth in a culler's buffer, stretched over the camera's screen. There must be a buffer. */
float cb_debug_depth_at(const cb_culler_debug *debug, const cb_camera *camera, cb_pixel pixel);

#define CB_MAX_PICTURE_PIXELS (8192 * 8192)

/* Writes a PNG of the screen's size. A failed write shows in the stream's error flag. */
bool cb_picture_write(const cb_picture *picture, FILE *file, cb_error *error);

#endif
