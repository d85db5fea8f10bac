/* Draws and times a frame, and compares it with the frame that has nothing culled. */
#include "tool/draw/drawer.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/node.h"
#include "tool/draw/ballast.h"
#include "tool/draw/context.h"
#include "tool/draw/exact_pixel.h"
#include "tool/draw/gpu_cull.h"
#include "tool/replay/own_clock.h"
#include "tool/system/memory.h"

struct cb_renderer {
    cb_unit unit;
    bool shadows, software;
    bool warm; /* it has drawn something in this pass */
    cb_ballast ballast;
    uint64_t idle_since_ns;
    cb_meshes meshes;
    cb_pipeline pipeline;
    cb_draw_list list;
    cb_gl_buffer commands, shadow_commands;
    GLuint timers[2];      /* the frame's start and end */
    cb_gpu_cull *gpu_cull; /* NULL if all culling is the CPU's */
    cb_pos_list gpu_culled, gpu_kept;
};

/* ---- Opening ---- */

bool cb_renderer_set_culler(cb_renderer *renderer, const cb_culler_info *culler, cb_error *error)
{
    cb_gpu_cull_destroy(renderer->gpu_cull);
    renderer->gpu_cull = NULL;
    static const cb_gpu_method *const methods[] = {&cb_gpu_boxes, &cb_gpu_hiz};
    const cb_culler_link *chosen = NULL;
    const cb_gpu_method *method = NULL;
    for (size_t i = 0; culler && i < culler->link_count; i++) {
        const int index = cb_gpu_link_index(&cb_opengl_drawer, &culler->links[i]);
        if (index < 0 || (size_t)index >= CB_COUNT_OF(methods))
            continue;
        if (chosen)
            return cb_fail(error, CB_ERR_USAGE,
                           "a chain holds at most one culler that runs on the GPU");
        chosen = &culler->links[i];
        method = methods[index];
    }
    return !chosen ||
           (renderer->gpu_cull = cb_gpu_cull_create(method, chosen->values, error)) != NULL;
}

static void close_renderer(cb_renderer *renderer)
{
    if (!renderer)
        return;
    cb_gpu_cull_destroy(renderer->gpu_cull);
    cb_ballast_free(&renderer->ballast);
    cb_meshes_free(&renderer->meshes);
    cb_pipeline_free(&renderer->pipeline);
    cb_draw_list_free(&renderer->list);
    cb_gl_buffer_free(&renderer->commands);
    cb_gl_buffer_free(&renderer->shadow_commands);
    glDeleteQueries(2, renderer->timers);
    cb_pos_list_free(&renderer->gpu_culled);
    cb_pos_list_free(&renderer->gpu_kept);
    free(renderer);
}

static cb_renderer *open_renderer(const cb_renderer_setup *setup, cb_error *error)
{
    cb_renderer *renderer = cb_new(1, sizeof *renderer);
    if (!cb_context_open(error)) {
        free(renderer);
        return NULL;
    }
    renderer->unit = setup->unit;
    renderer->shadows = setup->shadows;
    renderer->software = cb_renderer_is_software(cb_context_renderer());
    glGenQueries(2, renderer->timers);
    if (cb_pipeline_init(&renderer->pipeline, setup->shadows, error) &&
        (renderer->software || cb_ballast_init(&renderer->ballast, error)) &&
        cb_renderer_set_culler(renderer, setup->culler, error))
        return renderer;
    close_renderer(renderer);
    return NULL;
}

static cb_renderer_info describe(const cb_renderer *renderer)
{
    return (cb_renderer_info){cb_context_renderer(), renderer->software,
                              renderer->gpu_cull != NULL};
}

/* ---- Chunks ---- */

static void reset(cb_renderer *renderer)
{
    cb_meshes_clear(&renderer->meshes);
    renderer->warm = false;
    if (renderer->gpu_cull)
        cb_gpu_cull_reset(renderer->gpu_cull);
}

static bool upload(cb_renderer *renderer, cb_chunk_pos pos, const cb_quad *quads, size_t count,
                   cb_error *error)
{
    return cb_meshes_put(&renderer->meshes, pos, quads, count, error);
}

static void set_entity(cb_renderer *renderer, cb_chunk_pos pos, bool has_entity)
{
    cb_meshes_set_entity(&renderer->meshes, pos, has_entity);
}

/* ---- Drawing ---- */

static void upload_commands(cb_draw_list *list, cb_gl_buffer *buffer)
{
    cb_draw_list_encode(list);
    cb_gl_buffer_set(buffer, list->commands,
                     (list->opaque_count + list->clear_count) * sizeof *list->commands);
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, buffer->name);
}

static void draw_layer(const cb_renderer *renderer, cb_layer layer)
{
    const cb_draw_list *list = &renderer->list;
    const size_t first = layer == CB_LAYER_CLEAR ? list->opaque_count : 0;
    const size_t count = layer == CB_LAYER_CLEAR ? list->clear_count : list->opaque_count;
    if (count == 0)
        return;
    cb_pipeline_use(&renderer->pipeline, layer);
    glMultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_INT,
                                cb_gl_offset(first * sizeof *list->commands), (GLsizei)count, 0);
}

static void draw_shadow_map(cb_renderer *renderer, const cb_draw_request *request)
{
    cb_draw_list_fill(&renderer->list, &renderer->meshes, renderer->unit, request->camera,
                      request->sun, request->casters, NULL, request->caster_count);
    upload_commands(&renderer->list, &renderer->shadow_commands);
    cb_pipeline_start_shadow_map(&renderer->pipeline);
    draw_layer(renderer, CB_LAYER_SHADOW);
}

static void submit(cb_renderer *renderer, const cb_draw_request *request, cb_gpu_cull *gpu_cull)
{
    cb_pipeline_bind(&renderer->pipeline, &renderer->meshes, request->camera,
                     renderer->shadows ? request->sun : NULL);
    if (renderer->shadows)
        draw_shadow_map(renderer, request);
    cb_draw_list_fill(&renderer->list, &renderer->meshes, renderer->unit, request->camera, NULL,
                      request->chunks, request->floors, request->chunk_count);
    cb_pipeline_start_screen(&renderer->pipeline);
    if (gpu_cull) {
        cb_gpu_cull_draw(gpu_cull, &renderer->pipeline, &renderer->meshes, &renderer->list);
        return;
    }
    upload_commands(&renderer->list, &renderer->commands);
    draw_layer(renderer, CB_LAYER_OPAQUE);
    draw_layer(renderer, CB_LAYER_CLEAR);
}

/* A chunk that has no mesh yet was never tested, so it stays, unless its unit was culled. */
static void read_gpu_kept(cb_renderer *renderer, const cb_draw_request *request)
{
    cb_pos_list *culled = &renderer->gpu_culled;
    cb_gpu_cull_read_culled(renderer->gpu_cull, &renderer->list, culled);
    for (size_t i = 0; i < culled->count; i++)
        culled->items[i] = cb_unit_of(renderer->unit, culled->items[i]);
    cb_pos_list_sort(culled);
    renderer->gpu_kept.count = 0;
    for (size_t i = 0; i < request->chunk_count; i++)
        if (!cb_pos_list_has(culled, cb_unit_of(renderer->unit, request->chunks[i])))
            cb_pos_list_add(&renderer->gpu_kept, request->chunks[i]);
}

/* A driver finishes compiling a shader when it first draws with it, and another renderer may have
 * had the caches. Neither is this frame's work. */
static void warm_up(cb_renderer *renderer, const cb_draw_request *request)
{
    if (renderer->warm || request->chunk_count == 0)
        return;
    renderer->warm = true;
    submit(renderer, request, renderer->gpu_cull);
    if (renderer->gpu_cull)
        cb_gpu_cull_reset(renderer->gpu_cull);
}

static bool draw(cb_renderer *renderer, const cb_draw_request *request, cb_draw_result *result,
                 cb_error *error)
{
    if (!cb_pipeline_resize(&renderer->pipeline, request->camera->width_px,
                            request->camera->height_px, error))
        return false;
    const uint64_t ballast_ns =
        cb_ballast_ns(cb_now_ns() - renderer->idle_since_ns, !renderer->warm);
    warm_up(renderer, request);
    glFinish(); /* uploads are not this frame's work */
    cb_ballast_run(&renderer->ballast, ballast_ns);

    const uint64_t start_ns = cb_own_ns();
    glQueryCounter(renderer->timers[0], GL_TIMESTAMP);
    submit(renderer, request, renderer->gpu_cull);
    glQueryCounter(renderer->timers[1], GL_TIMESTAMP);
    glFinish();
    *result = (cb_draw_result){.wall_ns = cb_own_ns() - start_ns};

    renderer->idle_since_ns = cb_now_ns();

    GLuint64 times_ns[2] = {0};
    for (int i = 0; i < 2; i++)
        glGetQueryObjectui64v(renderer->timers[i], GL_QUERY_RESULT, &times_ns[i]);
    /* A software renderer's timers would count the time that the system gave to other programs. */
    result->render_ns = renderer->software          ? result->wall_ns
                        : times_ns[1] > times_ns[0] ? times_ns[1] - times_ns[0]
                                                    : 0;
    result->kept = renderer->gpu_cull ? &renderer->gpu_kept : NULL;
    if (renderer->gpu_cull)
        read_gpu_kept(renderer, request);
    return cb_gl_check(error);
}

void cb_renderer_show(const cb_renderer *renderer)
{
    const cb_pipeline *pipeline = &renderer->pipeline;
    const GLint width = pipeline->width_px, height = pipeline->height_px;
    glBlitNamedFramebuffer(pipeline->framebuffer, 0, 0, 0, width, height, 0, 0, width, height,
                           GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

void cb_renderer_read(const cb_renderer *renderer, uint8_t *colours, float *depths)
{
    const cb_pipeline *pipeline = &renderer->pipeline;
    const GLsizei size = 4 * pipeline->width_px * pipeline->height_px;
    glGetTextureImage(pipeline->colour, 0, GL_RGBA, GL_UNSIGNED_BYTE, size, colours);
    glGetTextureImage(pipeline->depth, 0, GL_DEPTH_COMPONENT, GL_FLOAT, size, depths);
}

/* ---- Wrong pixels ---- */

typedef struct picture {
    uint32_t *colours;
    float *depths;
} picture;

static void take_picture(const cb_renderer *renderer, picture *taken)
{
    const size_t count = (size_t)renderer->pipeline.width_px * (size_t)renderer->pipeline.height_px;
    taken->colours = cb_new_unset(count * sizeof *taken->colours);
    taken->depths = cb_new_unset(count * sizeof *taken->depths);
    cb_renderer_read(renderer, (uint8_t *)taken->colours, taken->depths);
}

/* Every candidate is drawn, and every mesh in range casts its shadow. */
static void draw_unculled(cb_renderer *renderer, const cb_draw_request *culled)
{
    cb_frusta frusta;
    cb_frusta_init(&frusta, culled->camera);
    cb_pos_list candidates = {0}, casters = {0};
    for (const cb_map_entry *entry = NULL;
         (entry = cb_map_next(&renderer->meshes.chunks, entry));) {
        if (!cb_node_in_range(culled->camera, entry->pos))
            continue;
        cb_pos_list_add(&casters, entry->pos);
        if (cb_frusta_have_node(&frusta, entry->pos))
            cb_pos_list_add(&candidates, entry->pos);
    }
    cb_draw_request request = *culled;
    request.chunks = candidates.items;
    request.chunk_count = candidates.count;
    request.floors = NULL;
    request.casters = casters.items;
    request.caster_count = casters.count;
    submit(renderer, &request, NULL);
    cb_pos_list_free(&candidates);
    cb_pos_list_free(&casters);
}

static void list_units(cb_unit unit, const cb_chunk_pos *chunks, size_t count, cb_pos_list *units)
{
    for (size_t i = 0; i < count; i++)
        cb_pos_list_add(units, cb_unit_of(unit, chunks[i]));
    cb_pos_list_sort(units);
}

static void count_differences(const picture *a, const picture *b, cb_exact_frame *exact,
                              cb_pixel_counts *counts)
{
    size_t at = 0;
    for (int32_t y = 0; y < exact->camera->height_px; y++) {
        for (int32_t x = 0; x < exact->camera->width_px; x++, at++) {
            if (a->colours[at] == b->colours[at] && a->depths[at] == b->depths[at])
                continue;
            if (cb_exact_pixel_is_wrong(exact, x, y))
                counts->wrong++;
            else
                counts->cracks++;
        }
    }
}

static bool count_pixels(cb_renderer *renderer, const cb_draw_request *request,
                         const cb_world *world, cb_pixel_counts *counts, cb_error *error)
{
    const cb_chunk_pos *kept = renderer->gpu_cull ? renderer->gpu_kept.items : request->chunks;
    const size_t kept_count = renderer->gpu_cull ? renderer->gpu_kept.count : request->chunk_count;
    cb_pos_list drawn = {0}, casters = {0};
    cb_exact_frame exact = {
        .world = world,
        .camera = request->camera,
        .sun = renderer->shadows ? request->sun : NULL,
        .unit = renderer->unit,
        .drawn = &drawn,
        .casters = &casters,
        .request = request,
    };
    picture culled = {0}, unculled = {0};
    *counts = (cb_pixel_counts){0};
    take_picture(renderer, &culled);
    draw_unculled(renderer, request);
    take_picture(renderer, &unculled);
    list_units(renderer->unit, kept, kept_count, &drawn);
    list_units(renderer->unit, request->casters, request->caster_count, &casters);
    count_differences(&culled, &unculled, &exact, counts);
    cb_exact_frame_free(&exact);
    cb_pos_list_free(&drawn);
    cb_pos_list_free(&casters);
    free(culled.colours);
    free(culled.depths);
    free(unculled.colours);
    free(unculled.depths);
    return cb_gl_check(error);
}

const cb_drawer cb_opengl_drawer = {
    .cullers = cb_gpu_cullers,
    .open = open_renderer,
    .close = close_renderer,
    .describe = describe,
    .reset = reset,
    .upload = upload,
    .set_entity = set_entity,
    .draw = draw,
    .count_pixels = count_pixels,
};
