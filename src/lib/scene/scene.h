/* The inside of a scene: a chain of culler tables, and the chunks committed to them. */
#ifndef CB_SCENE_SCENE_H
#define CB_SCENE_SCENE_H

#include "base/node.h"
#include "lib/scene/held.h"
#include "lib/scene/overhangs.h"

typedef struct cb_link_state {
    cb_culler_table table;
    void *self;
    cb_option_value *values; /* one block, with the text that they point into */
    /* Where each of the link's own stages and counters goes in the chain's. */
    uint16_t stage_slots[CB_MAX_NAMES], counter_slots[CB_MAX_NAMES];
    size_t stage_count, counter_count;
} cb_link_state;

/* What a scene knows of a view, and a view of its shadows. They may not allocate while they cull,
 * so the scene has them grow their buffers whenever a chunk arrives. */
typedef struct cb_scene_reader {
    struct cb_scene_reader *next;
    bool (*fit)(struct cb_scene_reader *reader);
    /* Destroys what the links made for it, which the next `fit` makes anew. */
    void (*unfit)(struct cb_scene_reader *reader);
} cb_scene_reader;

static inline void cb_scene_reader_unlink(cb_scene_reader **list, const cb_scene_reader *reader)
{
    while (*list != reader)
        list = &(*list)->next;
    *list = reader->next;
}

struct cb_scene {
    cb_heap *heap; /* points to own_heap, which a const scene's users change too */
    cb_heap own_heap;
    cb_culler_info info;
    cb_link_state states[CB_MAX_CHAIN];
    const char *stages[CB_MAX_CHAIN * CB_MAX_NAMES], *counters[CB_MAX_CHAIN * CB_MAX_NAMES];
    int32_t max_distance;    /* for the links */
    int32_t camera_distance; /* the greatest that a camera may have */
    bool trusts_borders;
    uint64_t (*now_ns)(void);

    cb_held held;
    cb_overhangs overhangs;
    uint64_t revision;
    cb_scene_reader *readers;

    /* The nodes of each level are the chunks of a scene of their own, made with the first of them.
     * The engine's scene is that of level 0. See view/levels.c. */
    cb_scene *levels[CB_LEVELS];
    bool has_levels;
    int level;
    size_t level_link; /* the link that is made again for each level, or CB_MAX_CHAIN */
    cb_culler_setup level_setup;
};

/* Fails with a link's own message if it says that it has failed. */
bool cb_scene_check_links(const cb_scene *scene, cb_error *error);

/* `overhang` may be NULL. Any thread may run it. */
cb_prepared *cb_scene_prepare(const cb_scene *scene, const cb_snapshot *snapshot,
                              const cb_box *overhang, uint64_t handle, cb_error *error);

/* Fails unless it is from 0 to CB_MAX_LOD_DISTANCE. */
bool cb_distance_check(int32_t distance, cb_error *error);

/* Whether views and shadows can do without the links' working memory: the scene is empty, and
 * every link can make that memory later. */
bool cb_scene_is_idle(const cb_scene *scene);

/* Whether a frame may keep more than the links of this scene give. */
static inline bool cb_scene_is_wide(const cb_scene *scene)
{
    return scene->has_levels || scene->camera_distance > CB_MAX_DISTANCE;
}

/* Frees all that a scene of any level holds but its readers, its options and itself. */
void cb_scene_end(cb_scene *scene);

static inline bool cb_scene_has_breaches(const cb_scene *scene)
{
    return scene->held.breach_count > 0 && !scene->trusts_borders;
}

/* The number of chunks in range at a distance. */
static inline size_t cb_range_volume(int32_t distance)
{
    const size_t side = 2 * (size_t)distance + 1;
    return side * side * side;
}

#endif
