/* Every chunk of the source world that is in range has a slot, which moves through four states:
 *
 *     WAITING -> DIRTY -> BUILDING -> CLEAN
 *
 * A change to the chunk or to a neighbour's touching layer sends it back to DIRTY. The culler is
 * told in the same step, so what it holds is never more than the table's contract allows. */
#include "tool/replay/stream/stream.h"

#include <assert.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/plan/range.h"
#include "tool/replay/own_clock.h"
#include "tool/replay/stream/queue.h"
#include "tool/replay/stream/rebuild.h"
#include "tool/system/memory.h"

/* Dispatch stops while this many frames' budgets are with the runner. Slow workers then leave
 * chunks in the dirty set, where the nearest still go first, instead of piling up jobs. */
#define MAX_FRAMES_IN_FLIGHT 4

typedef enum slot_state { WAITING, DIRTY, BUILDING, CLEAN } slot_state;

typedef struct slot {
    cb_queue_node node; /* first, so that a node is its slot */
    slot_state state;
    uint64_t token; /* of the one job whose result is wanted, while BUILDING */
    cb_mesh *mesh;
} slot;

struct cb_stream {
    cb_stream_settings settings;
    cb_chain *chain;
    cb_mesh_sink sink;
    cb_rebuild_runner runner; /* all NULL when rebuilds run in line */
    cb_thread_pool *pool;
    cb_world *source, *resident;
    cb_range range;
    cb_map slots;
    cb_queue waiting, dirty;
    size_t building_count; /* slots */
    size_t jobs_in_flight; /* cancelled ones too */
    uint64_t last_token;
    uint64_t held_quads;
    cb_stream_frame frame; /* so far */
    bool frame_over;
    bool real_time;
    uint64_t prepare_ns;
    cb_pos_list changes, scratch_positions;
};

/* ---- Slots ---- */

static cb_queue *queue_for(cb_stream *stream, slot_state state)
{
    return state == WAITING ? &stream->waiting : state == DIRTY ? &stream->dirty : NULL;
}

/* Leaving BUILDING is what cancels a token. */
static void set_state(cb_stream *stream, slot *chunk, slot_state state)
{
    if (chunk->state == state)
        return;
    cb_queue *from = queue_for(stream, chunk->state);
    cb_queue *to = queue_for(stream, state);
    if (from)
        cb_queue_remove(from, &chunk->node);
    stream->building_count -= chunk->state == BUILDING;
    if (to)
        cb_queue_push(to, &chunk->node);
    chunk->state = state;
    stream->building_count += state == BUILDING;
    chunk->token = state == BUILDING ? ++stream->last_token : 0;
}

/* Takes the mesh, which may be NULL. */
static void set_mesh(cb_stream *stream, slot *chunk, cb_mesh *mesh)
{
    if (stream->sink.set && (mesh || chunk->mesh))
        stream->sink.set(stream->sink.context, chunk->node.pos, mesh);
    stream->held_quads += mesh ? mesh->count : 0;
    stream->held_quads -= chunk->mesh ? chunk->mesh->count : 0;
    free(chunk->mesh);
    chunk->mesh = mesh;
}

static slot *add_slot(cb_stream *stream, cb_chunk_pos pos)
{
    slot *chunk = cb_new_unset(sizeof *chunk);
    cb_map_set(&stream->slots, pos, chunk);
    *chunk = (slot){.node.pos = pos, .state = CLEAN};
    return chunk;
}

/* Leaves the map of slots to the caller. */
static void free_slot(cb_stream *stream, slot *chunk)
{
    if (chunk->state != WAITING)
        cb_scene_remove(stream->chain->scene, chunk->node.pos);
    set_state(stream, chunk, CLEAN);
    set_mesh(stream, chunk, NULL);
    free(chunk);
}

/* ---- Changes to the resident world ---- */

static bool make_dirty(cb_stream *stream, slot *chunk, bool still_hides, cb_error *error)
{
    set_state(stream, chunk, DIRTY);
    cb_pos_list_add(&stream->changes, chunk->node.pos);
    return cb_scene_invalidate(stream->chain->scene, chunk->node.pos, still_hides, error);
}

static bool dirty_if_resident(cb_stream *stream, cb_chunk_pos pos, bool still_hides,
                              cb_error *error)
{
    slot *chunk = cb_range_has(&stream->range, pos) ? cb_map_get(&stream->slots, pos) : NULL;
    return !chunk || chunk->state == WAITING || make_dirty(stream, chunk, still_hides, error);
}

#define LOST_ANYWHERE (1U << CB_SIDES)

/* Where blocks stopped being opaque: a bit for the layer on each side, and LOST_ANYWHERE. */
static unsigned lost_rock(const cb_chunk *before, const cb_chunk *after)
{
    unsigned lost = 0;
    for (int row = 0; before && row < CB_CHUNK_ROWS; row++) {
        const unsigned bits = before->opaque[row] & ~(after ? after->opaque[row] : 0U);
        if (!bits)
            continue;
        const int y = row / 16;
        const int z = row % 16;
        lost |= LOST_ANYWHERE | (bits & 1) << CB_NEG_X | (bits >> 15) << CB_POS_X |
                (y == 0) << CB_NEG_Y | (y == 15) << CB_POS_Y | (z == 0) << CB_NEG_Z |
                (z == 15) << CB_POS_Z;
    }
    return lost;
}

/* Makes `after`, which may be NULL, the resident chunk in this slot. A neighbour's data may rest
 * on this chunk's touching layer, so one that loses rock there hides nothing until rebuilt. */
static bool replace_chunk(cb_stream *stream, slot *chunk, const cb_chunk *after,
                          bool all_neighbours, cb_error *error)
{
    const cb_chunk_pos pos = chunk->node.pos;
    const unsigned lost = lost_rock(cb_world_chunk(stream->resident, pos), after);
    if (!cb_world_put_chunk(stream->resident, pos, cb_chunk_retain(after), error))
        return false;
    for (int side = 0; side < CB_SIDES; side++) {
        const bool still_hides = !(lost >> side & 1);
        if ((all_neighbours || !still_hides) &&
            !dirty_if_resident(stream, cb_pos_step(pos, side), still_hides, error))
            return false;
    }
    if (after)
        return make_dirty(stream, chunk, !lost, error);
    free_slot(stream, cb_map_remove(&stream->slots, pos));
    cb_pos_list_add(&stream->changes, pos);
    return true;
}

/* For an edited chunk, or a neighbour that touches the edit. */
static bool follow_edit(cb_stream *stream, cb_chunk_pos pos, cb_error *error)
{
    if (!cb_range_has(&stream->range, pos))
        return true;
    const cb_chunk *after = cb_world_chunk(stream->source, pos);
    slot *chunk = cb_map_get(&stream->slots, pos);
    if (chunk && chunk->state == WAITING) {
        if (!after)
            free_slot(stream, cb_map_remove(&stream->slots, pos));
        return true;
    }
    if (after == cb_world_chunk(stream->resident, pos))
        return dirty_if_resident(stream, pos, true, error);
    return replace_chunk(stream, chunk ? chunk : add_slot(stream, pos), after, false, error);
}

static bool drop(cb_stream *stream, cb_chunk_pos pos, cb_error *error)
{
    slot *chunk = cb_map_get(&stream->slots, pos);
    if (chunk->state == WAITING) {
        free_slot(stream, cb_map_remove(&stream->slots, pos));
        return true;
    }
    stream->frame.unloaded++;
    return replace_chunk(stream, chunk, NULL, true, error);
}

static bool move_range(cb_stream *stream, const cb_camera *camera, cb_error *error)
{
    const cb_range before = stream->range;
    const cb_range after = cb_range_of(camera);
    if (cb_pos_equal(before.min, after.min) && cb_pos_equal(before.max, after.max))
        return true;
    stream->range = after;

    cb_pos_list *found = &stream->scratch_positions;
    cb_range_difference(&stream->slots, &before, &after, found);
    for (size_t i = 0; i < found->count; i++) {
        if (!drop(stream, found->items[i], error))
            return false;
    }
    cb_queue_recentre(&stream->waiting, camera->chunk);
    cb_queue_recentre(&stream->dirty, camera->chunk);

    cb_range_difference(&stream->source->chunks, &after, &before, found);
    for (size_t i = 0; i < found->count; i++)
        set_state(stream, add_slot(stream, found->items[i]), WAITING);
    return true;
}

static bool take_arrivals(cb_stream *stream, size_t budget, cb_error *error)
{
    for (; budget > 0 && stream->waiting.count > 0; budget--) {
        slot *chunk = (slot *)cb_queue_nearest(&stream->waiting);
        const cb_chunk *blocks = cb_world_chunk(stream->source, chunk->node.pos);
        if (!replace_chunk(stream, chunk, blocks, true, error))
            return false;
        stream->frame.loaded++;
    }
    return true;
}

/* ---- Rebuilds ---- */

static bool use_result(cb_stream *stream, cb_rebuild *job, cb_error *error)
{
    slot *chunk = cb_map_get(&stream->slots, job->around.pos);
    stream->prepare_ns += job->prepare_ns;
    if (!chunk || chunk->token != job->token) {
        stream->frame.discarded++;
        return true;
    }
    cb_prepared *prepared = job->prepared;
    if (!prepared)
        return cb_fail(error, job->error.status, "%s", job->error.message);
    job->prepared = NULL;
    set_state(stream, chunk, CLEAN);
    set_mesh(stream, chunk, job->mesh);
    stream->frame.rebuilt++;
    const uint64_t start_ns = cb_own_ns();
    const bool ok = cb_scene_commit(stream->chain->scene, prepared, error);
    stream->prepare_ns += cb_own_ns() - start_ns;
    return ok;
}

static bool take_results(cb_stream *stream, cb_error *error)
{
    cb_task *jobs = stream->jobs_in_flight ? stream->runner.collect(stream->runner.context) : NULL;
    bool ok = true;
    for (cb_task *job = jobs; job && ok; job = job->next) {
        stream->jobs_in_flight--;
        ok = use_result(stream, (cb_rebuild *)job, error);
    }
    cb_rebuild_destroy(jobs);
    return ok;
}

/* For the nearest dirty chunk. */
static cb_task *next_job(cb_stream *stream)
{
    slot *chunk = (slot *)cb_queue_nearest(&stream->dirty);
    set_state(stream, chunk, BUILDING);
    return (cb_task *)cb_rebuild_create(stream->resident, chunk->node.pos, stream->chain->scene,
                                        stream->settings.mesher, chunk->token);
}

static bool rebuild_in_line(cb_stream *stream, size_t budget, cb_error *error)
{
    bool ok = true;
    for (; ok && budget > 0 && stream->dirty.count > 0; budget--) {
        cb_task *job = next_job(stream);
        job->run(job);
        ok = use_result(stream, (cb_rebuild *)job, error);
        cb_rebuild_destroy(job);
    }
    return ok;
}

static bool dispatch(cb_stream *stream, size_t budget, cb_error *error)
{
    if (!stream->runner.submit)
        return rebuild_in_line(stream, budget, error);
    const size_t room = MAX_FRAMES_IN_FLIGHT * budget - stream->jobs_in_flight;
    const size_t count = CB_MIN(CB_MIN(budget, room), stream->dirty.count);
    cb_task *jobs = NULL;
    cb_task **end = &jobs;
    for (size_t i = 0; i < count; i++, end = &(*end)->next)
        *end = next_job(stream);
    stream->jobs_in_flight += count;
    if (jobs)
        stream->runner.submit(stream->runner.context, jobs);
    return true;
}

/* ---- The interface ---- */

cb_stream_settings cb_stream_budgets(cb_stream_settings settings, int32_t distance)
{
    /* Crossing into a chunk brings in one layer of the range. It dirties that layer, the one behind
     * it, and the one beside the layer that is dropped. */
    const int32_t layer = (2 * distance + 1) * (2 * distance + 1);
    if (settings.arrivals == 0)
        settings.arrivals = CB_MIN(layer, CB_MAX_STREAM_BUDGET);
    if (settings.rebuilds == 0)
        settings.rebuilds = CB_MIN(4 * settings.arrivals, CB_MAX_STREAM_BUDGET);
    return settings;
}

static bool set_up(cb_stream *stream, const cb_stream_setup *setup, cb_error *error)
{
    stream->settings = setup->settings;
    stream->real_time = setup->real_time;
    stream->chain = setup->chain;
    if (setup->sink)
        stream->sink = *setup->sink;
    stream->source = cb_world_copy(setup->world);
    stream->resident = cb_world_copy(&(cb_world){.blocks = setup->world->blocks});
    if (setup->runner) {
        stream->runner = *setup->runner;
    } else if (setup->settings.workers > 0) {
        stream->pool = cb_thread_pool_create(setup->settings.workers, error);
        if (!stream->pool)
            return false;
        stream->runner = cb_rebuild_runner_on(stream->pool);
    }
    return true;
}

cb_stream *cb_stream_create(const cb_stream_setup *setup, cb_error *error)
{
    assert(setup->settings.arrivals > 0 && setup->settings.rebuilds > 0);
    cb_stream *stream = cb_new(1, sizeof *stream);
    if (set_up(stream, setup, error))
        return stream;
    cb_stream_destroy(stream);
    return NULL;
}

void cb_stream_destroy(cb_stream *stream)
{
    if (!stream)
        return;
    if (stream->runner.recall)
        cb_rebuild_destroy(stream->runner.recall(stream->runner.context));
    cb_thread_pool_destroy(stream->pool);
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&stream->slots, entry));)
        free_slot(stream, entry->value);
    cb_map_free(&stream->slots);
    cb_queue_free(&stream->waiting);
    cb_queue_free(&stream->dirty);
    cb_pos_list_free(&stream->changes);
    cb_pos_list_free(&stream->scratch_positions);
    cb_world_destroy(stream->source);
    cb_world_destroy(stream->resident);
    free(stream);
}

/* The last frame's changes stay readable until the next one begins. */
static void begin_frame(cb_stream *stream)
{
    if (stream->frame_over)
        stream->changes.count = 0;
    stream->frame_over = false;
}

bool cb_stream_preload(cb_stream *stream, const cb_camera *camera, cb_error *error)
{
    begin_frame(stream);
    const cb_stream_frame so_far = stream->frame;
    const bool ok = move_range(stream, camera, error) && take_arrivals(stream, SIZE_MAX, error) &&
                    rebuild_in_line(stream, SIZE_MAX, error) &&
                    cb_chain_loaded(stream->chain, error);
    stream->frame = so_far;
    cb_pos_list_sort(&stream->changes);
    return ok;
}

bool cb_stream_edit(cb_stream *stream, const cb_path_edit *edit, cb_error *error)
{
    const uint64_t start_ns = cb_own_ns();
    begin_frame(stream);
    cb_pos_list *affected = &stream->scratch_positions;
    affected->count = 0;
    bool ok = cb_path_edit_apply(edit, stream->source, affected, error);
    for (size_t i = 0; ok && i < affected->count; i++)
        ok = follow_edit(stream, affected->items[i], error);
    stream->frame.update_ns += cb_own_ns() - start_ns;
    return ok;
}

bool cb_stream_update(cb_stream *stream, const cb_camera *camera, cb_stream_frame *frame,
                      cb_error *error)
{
    const uint64_t start_ns = cb_own_ns();
    begin_frame(stream);
    if (!take_results(stream, error) || !move_range(stream, camera, error) ||
        !take_arrivals(stream, (size_t)stream->settings.arrivals, error) ||
        !dispatch(stream, (size_t)stream->settings.rebuilds, error) ||
        !cb_chain_loaded(stream->chain, error))
        return false;
    *frame = stream->frame;
    frame->update_ns += cb_own_ns() - start_ns;
    if (stream->pool && !stream->real_time)
        cb_thread_pool_wait(stream->pool);
    frame->pending = stream->waiting.count + stream->dirty.count + stream->building_count;
    frame->resident = stream->resident->chunks.count;
    frame->held_quads = stream->held_quads;
    stream->frame = (cb_stream_frame){0};
    stream->frame_over = true;
    return true;
}

uint64_t cb_stream_prepare_ns(const cb_stream *stream)
{
    return stream->prepare_ns;
}

const cb_world *cb_stream_world(const cb_stream *stream)
{
    return stream->resident;
}

const cb_pos_list *cb_stream_changes(const cb_stream *stream)
{
    return &stream->changes;
}

const cb_mesh *cb_stream_mesh(const cb_stream *stream, cb_chunk_pos pos)
{
    const slot *chunk = cb_map_get(&stream->slots, pos);
    return chunk ? chunk->mesh : NULL;
}
