#include "tool/replay/drawing.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "tool/plan/cullers.h"
#include "tool/replay/own_clock.h"
#include "tool/system/memory.h"

static const cb_drawer *drawer;

struct cb_drawing {
    cb_renderer *renderer;
    cb_mesher mesher;
    bool streaming;
    cb_mesh_sink sink;
    bool sink_failed; /* a sink has no other way to say so */
    cb_error sink_error;
    cb_draw_request request; /* of the last frame */
    cb_cull_result after_gpu;
    cb_quad quads[CB_MAX_QUADS];
};

void cb_drawer_register(const cb_drawer *table)
{
    drawer = table;
    cb_cullers_register(drawer->cullers());
}

bool cb_drawing_refuse_gpu_links(const cb_culler_info *info, cb_error *error)
{
    for (size_t i = 0; drawer && i < info->link_count; i++)
        if (cb_gpu_link_index(drawer, &info->links[i]) >= 0)
            return cb_fail(error, CB_ERR_USAGE, "culler %s runs on the GPU, so it needs --draw",
                           info->links[i].table->name);
    return true;
}

static void upload_from_stream(void *context, cb_chunk_pos pos, const cb_mesh *mesh)
{
    cb_drawing *self = context;
    self->sink_failed =
        self->sink_failed || !drawer->upload(self->renderer, pos, mesh ? mesh->quads : NULL,
                                             mesh ? mesh->count : 0, &self->sink_error);
}

cb_drawing *cb_drawing_open(const cb_settings *settings, const cb_culler_info *info,
                            cb_error *error)
{
    assert(drawer);
    const cb_renderer_setup setup = {
        .culler = info, .unit = settings->unit, .shadows = settings->sun.on};
    cb_drawing *self = cb_new(1, sizeof *self);
    if (!(self->renderer = drawer->open(&setup, error))) {
        free(self);
        return NULL;
    }
    self->mesher = settings->streaming.mesher;
    self->streaming = settings->stream;
    self->sink = (cb_mesh_sink){self, upload_from_stream};
    return self;
}

void cb_drawing_close(cb_drawing *drawing)
{
    if (drawing)
        drawer->close(drawing->renderer);
    free(drawing);
}

cb_renderer_info cb_drawing_describe(const cb_drawing *drawing)
{
    return drawer->describe(drawing->renderer);
}

const cb_mesh_sink *cb_drawing_sink(cb_drawing *drawing)
{
    return &drawing->sink;
}

void cb_drawing_reset(cb_drawing *drawing)
{
    drawer->reset(drawing->renderer);
}

static bool follow_chunk(cb_drawing *self, const cb_world *world, cb_chunk_pos pos, cb_error *error)
{
    const cb_chunk *chunk = cb_world_chunk(world, pos);
    drawer->set_entity(self->renderer, pos, chunk && chunk->has_entity);
    return self->streaming ||
           drawer->upload(self->renderer, pos, self->quads,
                          cb_mesh_chunk(world, pos, self->mesher, self->quads), error);
}

bool cb_drawing_update(cb_drawing *drawing, cb_step *step, bool starts_pass, cb_error *error)
{
    if (drawing->sink_failed)
        return cb_fail(error, drawing->sink_error.status, "%s", drawing->sink_error.message);
    const uint64_t start_ns = cb_own_ns();
    for (size_t i = 0; i < step->changes->count; i++)
        if (!follow_chunk(drawing, step->world, step->changes->items[i], error))
            return false;
    if (!starts_pass && step->changes->count > 0)
        step->update.update_ns += cb_own_ns() - start_ns;
    return true;
}

bool cb_drawing_draw(cb_drawing *drawing, cb_step *step, cb_error *error)
{
    drawing->request = (cb_draw_request){
        .camera = &step->camera,
        .chunks = step->result->chunks,
        .chunk_count = step->result->count,
        .floors = step->floors,
    };
    if (step->sun) {
        memcpy(drawing->request.sun, step->sun, sizeof drawing->request.sun);
        drawing->request.casters = step->casters->chunks;
        drawing->request.caster_count = step->casters->count;
    }
    cb_draw_result result;
    const uint64_t waited_ns = cb_own_clock_away().waited_ns;
    if (!drawer->draw(drawing->renderer, &drawing->request, &result, error))
        return false;
    /* A busy processor does not hold up a real GPU. */
    if (cb_drawing_describe(drawing).software)
        step->waited_ns += cb_own_clock_away().waited_ns - waited_ns;
    step->drawing.frame_ns = step->cull_ns + step->shadow_ns + result.wall_ns;
    step->drawing.render_ns = result.render_ns;
    if (result.kept) {
        drawing->after_gpu = *step->result;
        drawing->after_gpu.chunks = result.kept->items;
        drawing->after_gpu.count = result.kept->count;
        step->result = &drawing->after_gpu;
        step->floors = drawing->request.floors = NULL;
    }
    return true;
}

bool cb_drawing_count_pixels(cb_drawing *drawing, cb_step *step, cb_error *error)
{
    drawing->request.camera = &step->camera;
    return drawer->count_pixels(drawing->renderer, &drawing->request, step->world,
                                &step->drawing.pixels, error);
}
