/* What users call a scene: a world and a path, loaded. The name cb_scene is the library's, for a
 * culler's chunks. A scenario never changes, so any number of players share one. */
#ifndef CB_PLAN_SCENARIO_H
#define CB_PLAN_SCENARIO_H

#include "tool/plan/settings.h"
#include "tool/text/pool.h"
#include "tool/worlds/import.h"

typedef struct cb_scenario {
    const char *name;
    cb_world *world;       /* before any edit; of a large save, what the runs can reach */
    bool is_part;          /* that may be less than all of it */
    cb_path path;          /* bound to the world; has at least one frame */
    unsigned path_columns; /* the parts of the lens that some of its frames have their own of */
    cb_lens lens;          /* the scene's own values, or the defaults */
    double ortho;          /* the screen's height in blocks; 0 for a perspective */
    int32_t lod;           /* the scene's own, or 0 */
    uint64_t world_hash;   /* of the whole world; 0 if runs are known by their own parts of it */
    uint64_t path_hash;
    cb_column_set stored; /* in that case, and only then, the columns of the whole save */
    double load_ms;
    const char *world_file;  /* NULL for a world in place */
    cb_import_report report; /* of that file */
    const char *path_file;   /* NULL for a path in place or generated */
    bool path_generated;
    cb_pool pool;
} cb_scenario;

/* Loads for these runs, which share one source and one cb_settings_over_path, and are the only ones
 * that may be played in it: of a large save, only what their frames can reach. On failure it is
 * empty, and may be freed. */
bool cb_scenario_load_for(cb_scenario *scene, const cb_settings *const *runs, size_t run_count,
                          cb_error *error);
/* Loads the whole of a scene file that is in memory. source->scene only names it. */
bool cb_scenario_parse(cb_scenario *scene, const cb_source *source, const void *bytes, size_t size,
                       cb_error *error);
void cb_scenario_free(cb_scenario *scene);

/* The world_hash of a run. If that covers only what the run can reach, it also sets the settings'
 * `load` option, so that a stored run says so. */
void cb_scenario_world_hash(const cb_scenario *scene, cb_settings *settings, uint64_t *hash);

/* The scene's lens with the settings' overrides. */
cb_lens cb_scenario_lens(const cb_scenario *scene, const cb_settings *settings);
/* The settings' or else the scene's. */
int32_t cb_scenario_lod(const cb_scenario *scene, const cb_settings *settings);
/* Whether the world or an edit has coarse nodes of its own, as a dump may. */
bool cb_scenario_has_nodes(const cb_scenario *scene);
/* The greatest of any frame. A usage error if that is too far without levels of detail. */
bool cb_scenario_distance(const cb_scenario *scene, const cb_settings *settings, int32_t *distance,
                          cb_error *error);
/* The settings' frames, cut at the path's end. A usage error if that leaves none. */
bool cb_scenario_frames(const cb_scenario *scene, const cb_settings *settings,
                        cb_frame_range *frames, cb_error *error);

#endif
