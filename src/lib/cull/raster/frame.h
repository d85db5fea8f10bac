/* One frame's work: gather, then draw, then test. Only gathering reads the chunks in the store, and
 * it copies out all that the other two need, so those can run as a job. */
#ifndef CB_CULL_RASTER_FRAME_H
#define CB_CULL_RASTER_FRAME_H

#include "lib/cull/raster/chunk.h"
#include "lib/cull/raster/kernels.h"
#include "lib/cull/store.h"

typedef enum cb_raster_verdict {
    CB_RASTER_PENDING,
    CB_RASTER_KEEP,
    CB_RASTER_DROP
} cb_raster_verdict;

/* A gathered chunk. */
typedef struct cb_raster_entry {
    int16_t offset[3]; /* in chunks from the eye's chunk */
    uint8_t verdict;   /* a cb_raster_verdict */
    uint8_t levels;    /* a bit for each level of occluders copied, coarsest first */
    bool has_targets;  /* tested by its cubes, which were copied before its occluders */
    bool untested;     /* too near the eye to be worth a test */
    uint16_t slab_count;
    uint32_t first_word, first_slab; /* of its copies */
    uint32_t group;                  /* its superchunk; each 8 in turn are those of one region */
    uint32_t next;                   /* in its band, while drawing */
} cb_raster_entry;

typedef struct cb_raster_frame {
    cb_raster_settings settings;
    const cb_raster_kernels *kernels;
    cb_heap *heap;
    float *depth;
    cb_raster_entry *entries;
    uint64_t *words;
    cb_raster_slab *slabs;
    size_t entry_capacity, word_capacity, slab_capacity;

    cb_chunk_pos centre; /* the eye's chunk */
    cb_raster_views views;
    size_t entry_count, word_count, slab_count;
    uint64_t cubes_gathered;
    cb_raster_work work;
    cb_raster_boxes occluders, candidates; /* batches on their way to the kernels */
} cb_raster_frame;

/* Makes room to gather from a store of `chunk_count` chunks, none with more than `most_slabs`. */
bool cb_raster_reserve(cb_raster_frame *frame, size_t chunk_count, size_t most_slabs,
                       int32_t max_distance);

/* Whether a ray may start in rock, and so pass through occluders on its way out. */
bool cb_raster_may_start_in_rock(const cb_store *store, const cb_camera *camera);

void cb_raster_gather(cb_raster_frame *frame, const cb_store *store,
                      const cb_cull_request *request);
/* May drop chunks that it finds hidden on the way. */
void cb_raster_draw(cb_raster_frame *frame);
/* Leaves no verdict pending. */
void cb_raster_test(cb_raster_frame *frame);

/* A finished frame's buffer and occluders, in world terms, for pictures. All zeroes is empty. */
typedef struct cb_raster_debug {
    float *depth;
    cb_debug_occluder *occluders;
    size_t depth_capacity, occluder_capacity, occluder_count;
} cb_raster_debug;

/* Lists every occluder gathered. A frame that was not `drawn` hides nothing. False when out of
 * memory. */
bool cb_raster_debug_fill(cb_raster_debug *debug, const cb_raster_frame *frame, bool drawn);

static inline cb_chunk_pos cb_raster_entry_pos(const cb_raster_frame *frame,
                                               const cb_raster_entry *entry)
{
    return (cb_chunk_pos){frame->centre.x + entry->offset[0], frame->centre.y + entry->offset[1],
                          frame->centre.z + entry->offset[2]};
}

#endif
