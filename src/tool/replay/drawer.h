/* How the frame loop reaches a renderer. The renderer is optional and lies in a later layer, so the
 * command line hands it over as a table of functions. */
#ifndef CB_REPLAY_DRAWER_H
#define CB_REPLAY_DRAWER_H

#include "base/pos.h"
#include "tool/plan/settings.h"

/* The same for all chunks of a unit, and for no others. */
static inline cb_chunk_pos cb_unit_of(cb_unit unit, cb_chunk_pos pos)
{
    if (unit == CB_UNIT_32)
        return (cb_chunk_pos){pos.x & ~1, pos.y & ~1, pos.z & ~1};
    return unit == CB_UNIT_COLUMN ? cb_node(cb_node_level(pos), pos.x, 0, pos.z) : pos;
}

typedef struct cb_renderer cb_renderer;

typedef struct cb_renderer_setup {
    const cb_culler_info *culler; /* whose links say whether to cull on the GPU too */
    cb_unit unit;
    bool shadows;
} cb_renderer_setup;

typedef struct cb_renderer_info {
    const char *name; /* the driver's, for the device; it lasts as long as the renderer */
    bool software;    /* the device is the CPU */
    bool culls;       /* it runs a link of the culler */
} cb_renderer_info;

/* What to draw. The lists may be in any order, and may name chunks that have no mesh. */
typedef struct cb_draw_request {
    const cb_camera *camera;
    const cb_chunk_pos *chunks;
    size_t chunk_count;
    const uint8_t *floors; /* NULL, or one for each chunk. Culling on the GPU ignores them. */
    /* With shadows. */
    double sun[3]; /* the unit vector toward it */
    const cb_chunk_pos *casters;
    size_t caster_count;
} cb_draw_request;

typedef struct cb_draw_result {
    uint64_t wall_ns;   /* from sorting the chunks until the device has finished */
    uint64_t render_ns; /* by the device's own timer */
    /* NULL, or those of the request's chunks that culling on the GPU kept. It lasts until the next
     * frame is drawn. */
    const cb_pos_list *kept;
} cb_draw_result;

/* The pixels in which a frame differs from the same frame drawn with nothing culled. */
typedef struct cb_pixel_counts {
    uint64_t wrong;  /* a face or a shadow is missing */
    uint64_t cracks; /* only the rasteriser's rounding let a hidden face or caster show */
} cb_pixel_counts;

typedef struct cb_drawer {
    /* The cullers that need a renderer, ending with NULL. Their own `cull` keeps every candidate,
     * and `draw` does the rest. */
    const cb_culler_table *const *(*cullers)(void);

    cb_renderer *(*open)(const cb_renderer_setup *setup, cb_error *error);
    void (*close)(cb_renderer *renderer);
    cb_renderer_info (*describe)(const cb_renderer *renderer);
    /* Forgets every chunk and every earlier frame. */
    void (*reset)(cb_renderer *renderer);

    /* Replaces a chunk's quads. `count` may be 0. */
    bool (*upload)(cb_renderer *renderer, cb_chunk_pos pos, const cb_quad *quads, size_t count,
                   cb_error *error);
    /* Entities are not drawn, but a chunk that has one is tested by its whole box. */
    void (*set_entity)(cb_renderer *renderer, cb_chunk_pos pos, bool has_entity);

    bool (*draw)(cb_renderer *renderer, const cb_draw_request *request, cb_draw_result *result,
                 cb_error *error);
    /* Untimed, straight after `draw` and with the same request. `world` is as it was then. */
    bool (*count_pixels)(cb_renderer *renderer, const cb_draw_request *request,
                         const cb_world *world, cb_pixel_counts *counts, cb_error *error);
} cb_drawer;

/* Which of the drawer's cullers a link is, or -1. It goes by the address of their options, since a
 * plug-in may take any name. */
static inline int cb_gpu_link_index(const cb_drawer *drawer, const cb_culler_link *link)
{
    const cb_culler_table *const *tables = drawer->cullers();
    for (int i = 0; tables[i]; i++)
        if (tables[i]->options == link->table->options)
            return i;
    return -1;
}

#endif
