/* The inside of a scene: a chain of culler tables, and the chunks committed to them. */
#ifndef CB_SCENE_SCENE_H
#define CB_SCENE_SCENE_H

#include "base/regions.h"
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
} cb_scene_reader;

static inline void cb_scene_reader_unlink(cb_scene_reader **list, const cb_scene_reader *reader)
{
    while (*list != reader)
        list = &(*list)->next;
    *list = reader->next;
}

/* A bit for each chunk of a region of 8x8x8, in word y at bit z * 8 + x. */
typedef struct cb_held_region {
    uint64_t held[8];
    uint64_t drawable[8]; /* has a visible face or an entity, or is invalidated */
} cb_held_region;

struct cb_scene {
    cb_heap *heap; /* points to own_heap, which a const scene's users change too */
    cb_heap own_heap;
    cb_culler_info info;
    cb_link_state states[CB_MAX_CHAIN];
    const char *stages[CB_MAX_CHAIN * CB_MAX_NAMES], *counters[CB_MAX_CHAIN * CB_MAX_NAMES];
    int32_t max_distance;
    uint64_t (*now_ns)(void);

    cb_map held; /* of cb_held_region */
    size_t chunk_count;
    cb_overhangs overhangs;
    uint64_t revision;
    cb_scene_reader *readers;
};

/* Fails with a link's own message if it says that it has failed. */
bool cb_scene_check_links(const cb_scene *scene, cb_error *error);

/* `overhang` may be NULL. Any thread may run it. */
cb_prepared *cb_scene_prepare(const cb_scene *scene, const cb_snapshot *snapshot,
                              const cb_box *overhang, cb_error *error);

/* Frees what the scene itself records of its chunks, without telling the links. */
void cb_scene_forget_chunks(cb_scene *scene);

/* The number of chunks in range at a distance. */
static inline size_t cb_range_volume(int32_t distance)
{
    const size_t side = 2 * (size_t)distance + 1;
    return side * side * side;
}

#endif
