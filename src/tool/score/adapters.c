#include "tool/score/adapters.h"

#include <stdlib.h>

#include "base/node.h"
#include "tool/replay/recording.h"
#include "tool/score/truth/truth.h"
#include "tool/system/file.h"
#include "tool/system/memory.h"

typedef struct adapter {
    cb_map held; /* the chunks that the result has room for; each maps to the adapter */
    cb_adapter_host *host;
    int level;
    size_t frame; /* the last one culled */
    /* The adapter of level 0, whose members below serve every level. */
    struct adapter *first;
    cb_truth *truth;
    cb_truth_result cast;
    int next_level; /* Levels are asked in rising order, so a lower one needs a new cast. */
    bool cast_shadows;
    cb_recording recording;
} adapter;

static adapter *create(const cb_culler_setup *setup, cb_error *error)
{
    if (!setup->host)
        return cb_fail_null(error, CB_ERR_USAGE,
                            "it needs a scene's path, so it works only in a replay");
    adapter *self = cb_new(1, sizeof *self);
    *self = (adapter){.host = setup->host,
                      .level = setup->level,
                      .first = setup->first ? setup->first : self,
                      .next_level = CB_LEVELS};
    return self;
}

static void destroy(void *state)
{
    adapter *self = state;
    cb_map_free(&self->held);
    if (self->truth)
        cb_truth_destroy(self->truth);
    cb_recording_free(&self->recording);
    free(self);
}

static bool prepare(const void *state, const cb_snapshot *snapshot, void **data)
{
    (void)state;
    (void)snapshot;
    *data = NULL;
    return true;
}

static void discard(const void *state, void *data)
{
    (void)state;
    (void)data;
}

static bool invalidate(void *state, cb_chunk_pos pos, bool still_hides)
{
    (void)still_hides;
    cb_map_set(&((adapter *)state)->held, pos, state);
    return true;
}

static bool commit(void *state, cb_chunk_pos pos, void *data, bool drawable)
{
    (void)data;
    return invalidate(state, pos, drawable);
}

static void remove_chunk(void *state, cb_chunk_pos pos)
{
    cb_map_remove(&((adapter *)state)->held, pos);
}

static void keep(const adapter *self, const cb_pos_list *chunks, const cb_camera *camera,
                 cb_cull_result *result)
{
    for (size_t i = 0; i < chunks->count; i++) {
        const cb_chunk_pos pos = cb_node_place(chunks->items[i]);
        if (cb_node_level(chunks->items[i]) == self->level && cb_in_range(camera, pos) &&
            cb_map_get(&self->held, pos))
            result->chunks[result->count++] = pos;
    }
}

/* An adapter has one view and keeps nothing for a shadow, so it serves as that too. */
static void *create_shadow(const void *state, cb_error *error)
{
    (void)error;
    return (void *)state;
}

static void destroy_shadow(void *shadow)
{
    (void)shadow;
}

static bool fit_shadow(void *shadow)
{
    (void)shadow;
    return true;
}

static void *create_truth(const cb_culler_setup *setup, cb_error *error)
{
    adapter *self = create(setup, error);
    /* No cache: the time reported is that of casting the rays. */
    if (self && !setup->first)
        self->truth = cb_truth_create(&(cb_truth_options){.cache = false});
    return self;
}

static void keep_true(adapter *self, bool shadows, const cb_camera *camera, cb_cull_result *result)
{
    adapter *first = self->first;
    cb_adapter_host *host = self->host;
    /* The host's own sun, since the request's may differ from it in the last bit. */
    if (self->level < first->next_level || shadows != first->cast_shadows)
        host->failed |= shadows ? !cb_truth_cast_shadows(first->truth, host->world, host->camera,
                                                         host->sun, &first->cast, &host->error)
                                : !cb_truth_cast(first->truth, host->world, host->camera,
                                                 &first->cast, &host->error);
    first->next_level = self->level + 1;
    first->cast_shadows = shadows;
    keep(self, &first->cast.chunks, camera, result);
}

static void cull_truth(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    keep_true(state, false, request->camera, result);
}

static void cull_true_casters(void *shadow, const cb_caster_request *request,
                              cb_cull_result *result)
{
    keep_true(shadow, true, request->camera, result);
}

static bool read_recording(adapter *self, const char *file, cb_error *error)
{
    if (!file)
        return cb_fail(error, CB_ERR_USAGE, "it needs a file, as in recorded:file=visible.jsonl");
    cb_bytes bytes;
    if (!cb_file_read(file, CB_MAX_RECORDING_BYTES, &bytes, error))
        return false;
    bool ok = cb_recording_parse(&self->recording, bytes.data, bytes.size, self->host->path_frames,
                                 error);
    cb_bytes_free(&bytes);
    for (size_t frame = self->host->frames.first; ok && frame < self->host->frames.end;
         frame += cb_frame_step(self->host->frames))
        if (!self->recording.frames[frame].line)
            ok = cb_fail(
                error, CB_ERR_INPUT,
                "no line has frame %zu; frames count from 0, and --frames replays only some",
                frame);
    return ok || cb_fail_in(error, "%s", file);
}

static void *create_recorded(const cb_culler_setup *setup, cb_error *error)
{
    adapter *self = create(setup, error);
    if (!self || setup->first || read_recording(self, setup->values[0].text, error))
        return self;
    destroy(self);
    return NULL;
}

static void cull_recorded(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    adapter *self = state;
    self->frame = request->frame;
    keep(self, &self->first->recording.frames[request->frame].chunks, request->camera, result);
}

/* A frame that was logged without casters gets the swept frustum, as any culler without them does.
 */
static void cull_recorded_casters(void *shadow, const cb_caster_request *request,
                                  cb_cull_result *result)
{
    const adapter *self = shadow;
    const cb_recorded_frame *frame = &self->first->recording.frames[self->frame];
    if (frame->has_casters) {
        keep(self, &frame->casters, request->camera, result);
        return;
    }
    cb_volume volume;
    cb_volume_of_casters(&volume, request->camera, request->sun);
    cb_frustum swept;
    cb_frustum_of_volume(&swept, request->camera, &volume);
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&self->held, entry));)
        if (cb_frustum_has_chunk(&swept, entry->pos))
            result->chunks[result->count++] = entry->pos;
}

#define ADAPTER_TABLE                                                                           \
    .size = sizeof(cb_culler_table), .version = CB_TABLE_VERSION, .destroy = destroy,           \
    .prepare = prepare, .discard = discard, .commit = commit, .invalidate = invalidate,         \
    .remove = remove_chunk, .camera_kinds = CB_CAMERA_OBLIQUE | CB_CAMERA_ORTHOGRAPHIC,         \
    .create_shadow = create_shadow, .destroy_shadow = destroy_shadow, .fit_shadow = fit_shadow, \
    .by_level = true

static const cb_culler_table truth_table = {
    ADAPTER_TABLE,
    .name = "truth",
    .summary = "keeps exactly the truly visible chunks, by casting every ray on all cores",
    .create = create_truth,
    .cull = cull_truth,
    .cull_casters = cull_true_casters,
};

static const cb_option recorded_options[] = {
    {.key = "file", .type = CB_OPTION_TEXT, .help = "JSON Lines, as --visible writes them"},
    {0},
};

static const cb_culler_table recorded_table = {
    ADAPTER_TABLE,
    .name = "recorded",
    .summary = "keeps the chunks that another engine logged; its times are not that engine's",
    .options = recorded_options,
    .create = create_recorded,
    .cull = cull_recorded,
    .cull_casters = cull_recorded_casters,
};

const cb_culler_table *const cb_adapters[] = {&truth_table, &recorded_table, NULL};
