/* The inside of a view: each link's working memory, and the last frame's result. */
#ifndef CB_VIEW_VIEW_H
#define CB_VIEW_VIEW_H

#include "lib/view/chunk_list.h"
#include "lib/view/shafts.h"

/* What a view adds for a wide scene. Its other members are then those of level 0 alone. */
typedef struct cb_view_levels {
    cb_view *views[CB_LEVELS]; /* NULL for a level with no culler */
    cb_node_list list;
    cb_cull_result result;
    cb_camera camera;
} cb_view_levels;

struct cb_view {
    cb_scene_reader reader; /* first, so that the scene's list leads back to the view */
    cb_scene *scene;
    void *states[CB_MAX_CHAIN]; /* each link's view, or the link itself if it makes none */
    size_t link_count;          /* of those that are made: all, or none while the scene is idle */
    cb_scene_reader *shadows;   /* a list, each at the start of a cb_shadow */

    cb_chunk_list list;
    uint64_t *dropped; /* for chains: see cb_cull_request */
    cb_shafts shafts;
    cb_overhang_notes overhang_notes;
    cb_camera noted_from; /* the first camera of the notes' round */
    bool hides_as_before; /* as in cb_cull_result, for every link, since that camera */

    cb_chunk_pos *region_chunks; /* the last region query's */
    uint64_t *region_handles;
    size_t region_capacity, region_handle_capacity;
    const uint64_t *handles; /* of the last list, of either kind */

    cb_cull_result result;
    uint64_t stage_ns[CB_MAX_CHAIN * CB_MAX_NAMES], counts[CB_MAX_CHAIN * CB_MAX_NAMES];
    cb_camera camera;  /* the last one culled, if has_frame */
    uint64_t revision; /* the scene's at that time */
    bool has_frame;
    uint64_t next_frame;
    cb_view_levels *all; /* NULL unless the scene is wide, or has been */
};

/* Fails if the view lacks memory that it needs for the scene's distance. */
bool cb_view_check_fit(const cb_view *view, cb_error *error);

/* From frame.c: a frame and box tests for the scene's own chunks. `finer` gives those members of
 * the request. */
bool cb_view_cull_chunks(cb_view *view, const cb_camera *camera, const cb_cull_request *finer,
                         cb_error *error);
void cb_view_test_chunk_boxes(const cb_view *view, const cb_box *boxes, size_t count,
                              uint8_t *visible);

/* From levels.c: the same for all levels, and their memory. */
bool cb_view_cull_levels(cb_view *view, const cb_camera *camera, cb_error *error);
bool cb_view_levels_show_box(const cb_view *view, const cb_box *box);
bool cb_view_fit_levels(cb_view *view);
void cb_view_free_levels(cb_view *view);

/* Whether the last frame still stands: there was one, and no chunk has changed since. */
static inline bool cb_view_is_current(const cb_view *view)
{
    return view->has_frame && view->revision == view->scene->revision;
}

#endif
