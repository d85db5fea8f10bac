/* The inside of a scene: a chain of culler tables, and the chunks committed to them. */
#ifndef CB_SCENE_SCENE_H
#define CB_SCENE_SCENE_H

#include "base/chunk_map.h"
#include "base/hosted.h"

#define CB_MAX_CHAIN 4
#define CB_MAX_NAMES 64 /* options, stages or counters in one table */

typedef struct cb_culler_link {
    cb_culler_table table;
    cb_option_value *values; /* in the order of table.options */
    size_t option_count;
    const char *plugin_file; /* NULL unless loaded */
    cb_isa requested_isa;
    cb_culler_traits traits;
} cb_culler_link;

typedef struct cb_culler_info {
    const char *label; /* NULL unless the spec gave one */
    cb_culler_link links[CB_MAX_CHAIN];
    size_t link_count;
    bool lossy, background; /* of any link */
    /* Those of all links, in order. Links that use one name share its entry, as a sum. */
    const char **stages, **counters;
    size_t stage_count, counter_count;
} cb_culler_info;

typedef struct cb_link_state {
    void *self;
    void *host;    /* for its setup */
    void *library; /* a plug-in's */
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

/* The bounds of a chunk's models that stick out of their blocks. Cullers know only of blocks, so a
 * view tests these boxes after them. */
typedef struct cb_overhang {
    cb_chunk_pos pos;
    cb_box box;
    size_t index; /* in the scene's array */
} cb_overhang;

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
    char *spec, *defaults; /* copies, cut up in place, that option values point into */
    const char *stages[CB_MAX_CHAIN * CB_MAX_NAMES], *counters[CB_MAX_CHAIN * CB_MAX_NAMES];
    int32_t max_distance;

    cb_map held; /* of cb_held_region */
    size_t chunk_count;
    cb_map overhang_at; /* of cb_overhang */
    cb_overhang **overhangs;
    size_t overhang_capacity;
    uint64_t revision;
    cb_scene_reader *readers;
};

struct cb_prepared {
    cb_chunk_pos pos;
    bool drawable;
    bool is_air; /* committing it removes the chunk */
    bool has_overhang;
    cb_box overhang;
    void *data[CB_MAX_CHAIN];
};

/* The public calls, for a cb_prepared that the caller holds. Any thread may run the first two.
 * `overhang` may be NULL. */
bool cb_scene_prepare_snapshot(const cb_scene *scene, const cb_snapshot *snapshot,
                               const cb_box *overhang, cb_prepared *prepared, cb_error *error);
void cb_scene_discard_data(const cb_scene *scene, cb_prepared *prepared);
bool cb_scene_commit_data(cb_scene *scene, cb_prepared *prepared, cb_error *error);

/* Frees what the scene itself records of its chunks, without telling the links. */
void cb_scene_forget_chunks(cb_scene *scene);

/* The number of chunks in range at a distance. */
static inline size_t cb_range_volume(int32_t distance)
{
    const size_t side = 2 * (size_t)distance + 1;
    return side * side * side;
}

#endif
