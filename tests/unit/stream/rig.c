#include "rig.h"

#include <string.h>

#include "support/unit.h"
#include "tool/plan/cullers.h"

#define MAX_DISTANCE 4

static cb_quad scratch[CB_MAX_QUADS];

cb_world *make_world(void)
{
    cb_world *world = cb_world_create();
    cb_block block;
    require(world && cb_world_add_block(world, "stone", CB_OPAQUE, &block, NULL) &&
            cb_world_add_block(world, "glass", CB_CLEAR, &block, NULL) &&
            cb_world_set_seamless(world, block, true, NULL) &&
            cb_world_add_block(world, "water", CB_CLEAR, &block, NULL) &&
            cb_world_set_seamless(world, block, true, NULL));
    return world;
}

void fill(cb_world *world, cb_block_box box, cb_block block)
{
    require(cb_world_fill(world, &box, block, NULL, NULL));
}

cb_camera make_camera(cb_pose pose, int32_t distance)
{
    const cb_lens lens = {.fov = 80, .width_px = 48, .height_px = 32, .distance = distance};
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &pose, &lens, NULL));
    return camera;
}

void take_snapshot(cb_snapshot *snapshot, const cb_world *world, cb_chunk_pos pos)
{
    const cb_neighbourhood around = cb_world_neighbourhood(world, pos);
    cb_snapshot_take(snapshot, &around);
}

bool same_snapshot(const cb_snapshot *a, const cb_snapshot *b)
{
    return a->has_entity == b->has_entity && !memcmp(a->opaque, b->opaque, sizeof a->opaque) &&
           !memcmp(a->clear, b->clear, sizeof a->clear) &&
           !memcmp(a->faces, b->faces, sizeof a->faces) &&
           !memcmp(a->border, b->border, sizeof a->border);
}

/* ---- The sink ---- */

static void sink_set(void *context, cb_chunk_pos pos, const cb_mesh *mesh)
{
    rig *self = context;
    if (!mesh) {
        require(cb_map_remove(&self->meshes, pos));
        return;
    }
    const size_t count = cb_mesh_chunk(cb_stream_world(self->stream), pos, self->mesher, scratch);
    require(count > 0 && mesh->count == count);
    require(memcmp(mesh->quads, scratch, count * sizeof *scratch) == 0);
    require(cb_map_put(&self->meshes, pos, (void *)mesh));
}

/* ---- The spy ---- */

static void *spy_create(const cb_culler_setup *setup, cb_error *error)
{
    (void)error;
    return setup->host;
}

static void spy_destroy(void *self)
{
    (void)self;
}

static bool spy_prepare(const void *self, const cb_snapshot *snapshot, void **data)
{
    (void)self;
    *data = malloc(sizeof *snapshot);
    return *data && memcpy(*data, snapshot, sizeof *snapshot);
}

static void spy_discard(const void *self, void *data)
{
    (void)self;
    free(data);
}

static spied_chunk *spy_entry(rig *self, cb_chunk_pos pos)
{
    spied_chunk *chunk = cb_map_get(&self->spied, pos);
    if (!chunk) {
        chunk = calloc(1, sizeof *chunk);
        require(chunk && cb_map_put(&self->spied, pos, chunk));
    }
    return chunk;
}

static bool spy_commit(void *context, cb_chunk_pos pos, void *data, bool drawable)
{
    rig *self = context;
    cb_snapshot now;
    take_snapshot(&now, cb_stream_world(self->stream), pos);
    require(same_snapshot(data, &now) && drawable == cb_snapshot_drawable(&now));
    spied_chunk *chunk = spy_entry(self, pos);
    free(chunk->snapshot);
    *chunk = (spied_chunk){.snapshot = data};
    return cb_pos_list_push(&self->commits, pos);
}

static bool spy_invalidate(void *context, cb_chunk_pos pos, bool still_hides)
{
    rig *self = context;
    spied_chunk *chunk = spy_entry(self, pos);
    self->invalidations++;
    chunk->stale = true;
    if (!still_hides) {
        free(chunk->snapshot);
        chunk->snapshot = NULL;
    }
    return true;
}

static void spy_remove(void *context, cb_chunk_pos pos)
{
    rig *self = context;
    spied_chunk *chunk = cb_map_remove(&self->spied, pos);
    if (chunk)
        free(chunk->snapshot);
    free(chunk);
}

static void spy_cull(void *self, const cb_cull_request *request, cb_cull_result *result)
{
    (void)self;
    (void)request;
    (void)result;
}

static const cb_culler_table spy_table = {
    .size = sizeof(cb_culler_table),
    .version = CB_TABLE_VERSION,
    .name = "spy",
    .summary = "Records what it is given",
    .create = spy_create,
    .destroy = spy_destroy,
    .prepare = spy_prepare,
    .discard = spy_discard,
    .commit = spy_commit,
    .invalidate = spy_invalidate,
    .remove = spy_remove,
    .cull = spy_cull,
};

static bool only_gained_rock(const cb_snapshot *then, const cb_snapshot *now)
{
    unsigned lost = 0;
    for (int row = 0; row < CB_CHUNK_ROWS; row++)
        lost |= then->opaque[row] & ~now->opaque[row];
    for (int i = 0; i < CB_SIDES * 16; i++)
        lost |= then->border[i / 16][i % 16] & ~now->border[i / 16][i % 16];
    return !lost;
}

void rig_check_contract(const rig *self)
{
    const cb_world *resident = cb_stream_world(self->stream);
    assert_int_equal(self->spied.count, resident->chunks.count);
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&self->spied, entry));) {
        const spied_chunk *chunk = entry->value;
        require(cb_world_chunk(resident, entry->pos));
        cb_snapshot now;
        take_snapshot(&now, resident, entry->pos);
        if (!chunk->stale)
            require(same_snapshot(chunk->snapshot, &now));
        else if (chunk->snapshot)
            require(only_gained_rock(chunk->snapshot, &now));
    }
}

/* ---- The late runner ---- */

static void late_submit(void *context, cb_task *jobs)
{
    rig *self = context;
    while (jobs) {
        cb_task *job = jobs;
        jobs = job->next;
        cb_task **link = &self->held;
        for (int skip = cb_random_int(&self->random, 0, (int)self->held_count); skip > 0; skip--)
            link = &(*link)->next;
        job->next = *link;
        *link = job;
        self->held_count++;
    }
}

/* Jobs run only now, so one that read the live world instead of its snapshot would show. */
static cb_task *late_collect(void *context)
{
    rig *self = context;
    cb_task *done = NULL;
    for (cb_task **link = &self->held; *link;) {
        cb_task *job = *link;
        if (cb_random_real(&self->random, 0, 1) >= self->return_chance) {
            link = &job->next;
            continue;
        }
        *link = job->next;
        self->held_count--;
        job->run(job);
        job->next = done;
        done = job;
    }
    return done;
}

static cb_task *late_recall(void *context)
{
    rig *self = context;
    return self->held;
}

/* ---- The rig ---- */

void rig_open(rig *self, const cb_world *world, const char *spec, cb_stream_settings settings)
{
    *self = (rig){.mesher = settings.mesher, .return_chance = 0.3, .random = {99}};
    static const cb_culler_table *const extra[] = {&spy_table, NULL};
    cb_cullers_register(extra);
    cb_error error;
    self->chain =
        cb_chain_open(&(cb_chain_setup){spec, .max_distance = MAX_DISTANCE, .host = self}, &error);
    if (!self->chain)
        fail_msg("%s: %s", spec, error.message);

    const cb_mesh_sink sink = {self, sink_set};
    const cb_rebuild_runner runner = {self, late_submit, late_collect, late_recall};
    cb_stream_setup setup = {settings, world, self->chain, false, &sink, NULL};
    if (settings.workers == LATE_RUNNER) {
        setup.settings.workers = 0;
        setup.runner = &runner;
    }
    self->stream = cb_stream_create(&setup, NULL);
    require(self->stream);
}

void rig_close(rig *self)
{
    cb_stream_destroy(self->stream);
    assert_int_equal(self->meshes.count, 0);
    assert_int_equal(self->spied.count, 0);
    cb_chain_close(self->chain);
    cb_map_free(&self->meshes);
    cb_map_free(&self->spied);
    cb_pos_list_free(&self->commits);
}

void rig_update(rig *self, const cb_camera *camera)
{
    require(cb_stream_update(self->stream, camera, &self->frame, NULL));
    self->total_discarded += self->frame.discarded;
}

void rig_edit(rig *self, cb_block_box box, cb_block block)
{
    require(cb_stream_edit(self->stream, &(cb_path_edit){.box = box, .block = block}, NULL));
}

void rig_drain(rig *self, const cb_camera *camera)
{
    int frames = 0;
    do {
        require(frames++ < 10000);
        rig_update(self, camera);
    } while (self->frame.pending > 0);
}
