/* Culling on the GPU in two phases, with nothing read back while a frame is drawn:
 *
 *   1. Draw the candidates that passed the test in the frame before.
 *   2. Test every candidate against that depth, and draw those that pass and are not yet drawn.
 *
 * A compute shader writes each phase's draw commands. The methods differ only in their test. */
#ifndef CB_DRAW_GPU_CULL_H
#define CB_DRAW_GPU_CULL_H

#include "tool/draw/draw_list.h"
#include "tool/draw/pipeline.h"

typedef struct cb_gpu_method {
    /* `values` are those of the culler's options. */
    void *(*create)(const cb_option_value *values, cb_error *error);
    void (*destroy)(void *self);
    /* Calls pass(i) for each of the frame's `count` entries that may be seen, and leaves the
     * pipeline's screen as the target. Its shaders start with cb_gpu_cull_glsl. */
    void (*test)(void *self, const cb_pipeline *pipeline, size_t count);
} cb_gpu_method;

extern const cb_gpu_method cb_gpu_boxes, cb_gpu_hiz;

/* Declares, for a method's shaders:
 *
 *     uint entry_count, frame
 *     void entry_box(uint entry, out vec3 low, out vec3 high)   from the eye, slightly grown
 *     bool passed_before(uint entry)                            in the frame before
 *     void pass(uint entry)
 *     uint mark_of(uint entry), void set_mark(uint mark)        pass, in two steps */
extern const char cb_gpu_cull_glsl[];

typedef struct cb_gpu_cull cb_gpu_cull;

cb_gpu_cull *cb_gpu_cull_create(const cb_gpu_method *method, const cb_option_value *values,
                                cb_error *error);
void cb_gpu_cull_destroy(cb_gpu_cull *cull);
/* Forgets what passed in earlier frames. */
void cb_gpu_cull_reset(cb_gpu_cull *cull);

/* Draws a list's entries, less those culled, to a screen that has been started. */
void cb_gpu_cull_draw(cb_gpu_cull *cull, const cb_pipeline *pipeline, const cb_meshes *meshes,
                      const cb_draw_list *list);

/* Reads back which entries of that list either phase drew, and gives the chunks of the others,
 * sorted. */
void cb_gpu_cull_read_culled(cb_gpu_cull *cull, const cb_draw_list *list, cb_pos_list *culled);

#endif
