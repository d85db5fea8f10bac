#include "tool/score/frame_truth.h"

#include <stdlib.h>
#include <string.h>

#include "tool/system/memory.h"

typedef struct answer {
    cb_camera camera;
    int32_t lod;
    double sun[3]; /* zero for the chunks that are seen */
    size_t count;
    cb_chunk_pos *chunks; /* NULL until the frame is cast */
    cb_pixel *pixels;
} answer;

struct cb_frame_truth {
    cb_truth *caster;
    bool shared;
    answer *answers; /* for each frame, the chunks seen and then the casters */
    size_t count, capacity;
};

cb_frame_truth *cb_frame_truth_create(const cb_truth_options *options, bool shared)
{
    cb_frame_truth *self = cb_new(1, sizeof *self);
    self->shared = shared;
    self->caster = cb_truth_create(options);
    return self;
}

static void forget(answer *kept)
{
    free(kept->chunks);
    free(kept->pixels);
    *kept = (answer){0};
}

void cb_frame_truth_destroy(cb_frame_truth *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++)
        forget(&self->answers[i]);
    free(self->answers);
    cb_truth_destroy(self->caster);
    free(self);
}

/* Within a scene, a frame's cameras can differ only in their lenses. */
static bool answers_to(const answer *kept, const cb_camera *camera, const double *sun)
{
    const cb_camera *own = &kept->camera;
    return kept->chunks && own->kind == camera->kind && own->range == camera->range &&
           own->range_blocks == camera->range_blocks && own->tan_half_x == camera->tan_half_x &&
           own->tan_half_y == camera->tan_half_y && own->width_px == camera->width_px &&
           own->height_px == camera->height_px && own->distance == camera->distance &&
           (!sun || (kept->sun[0] == sun[0] && kept->sun[1] == sun[1] && kept->sun[2] == sun[2]));
}

static void remember(answer *kept, const cb_step *step, const double *sun,
                     const cb_truth_result *result)
{
    const size_t count = result->chunks.count;
    forget(kept);
    *kept = (answer){.camera = step->camera,
                     .lod = step->lod,
                     .count = count,
                     .chunks = cb_new(count + 1, sizeof *kept->chunks),
                     .pixels = cb_new(count + 1, sizeof *kept->pixels)};
    if (sun)
        memcpy(kept->sun, sun, sizeof kept->sun);
    if (count > 0) {
        memcpy(kept->chunks, result->chunks.items, count * sizeof *kept->chunks);
        memcpy(kept->pixels, result->pixels, count * sizeof *kept->pixels);
    }
}

static bool cast(cb_frame_truth *self, const cb_step *step, const double *sun,
                 cb_truth_result *result, cb_error *error)
{
    return sun ? cb_truth_cast_shadows(self->caster, step->world, &step->camera, sun, result, error)
               : cb_truth_cast(self->caster, step->world, &step->camera, result, error);
}

static bool get(cb_frame_truth *self, const cb_step *step, const double *sun, bool whole_world,
                cb_truth_result *result, cb_error *error)
{
    if (!self->shared || !whole_world)
        return cast(self, step, sun, result, error);
    const size_t index = 2 * step->frame + (sun != NULL);
    CB_GROW(self->answers, self->capacity, index + 1);
    while (self->count <= index)
        self->answers[self->count++] = (answer){0};

    answer *kept = &self->answers[index];
    if (answers_to(kept, &step->camera, sun) && kept->lod == step->lod) {
        *result = (cb_truth_result){{kept->chunks, kept->count, kept->count}, kept->pixels, true};
        return true;
    }
    if (!cast(self, step, sun, result, error))
        return false;
    remember(kept, step, sun, result);
    return true;
}

bool cb_frame_truth_get(cb_frame_truth *self, const cb_step *step, bool whole_world,
                        cb_truth_result *result, cb_error *error)
{
    return get(self, step, NULL, whole_world, result, error);
}

bool cb_frame_truth_get_casters(cb_frame_truth *self, const cb_step *step, bool whole_world,
                                cb_truth_result *result, cb_error *error)
{
    return get(self, step, step->sun, whole_world, result, error);
}

bool cb_frame_truth_get_under_floors(cb_frame_truth *self, const cb_step *step,
                                     cb_truth_result *result, cb_error *error)
{
    return cb_truth_cast_under_floors(self->caster, step->world, &step->camera, step->result,
                                      result, error);
}
