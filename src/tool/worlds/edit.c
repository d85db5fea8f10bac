#include "tool/worlds/edit.h"

#include "base/array.h"
#include "base/error.h"
#include "tool/system/memory.h"

/* A box meets a chunk in one of 64 ways: on each axis it may cut the low end, the high end, both
 * or neither. The last result of each way is remembered, so a huge box builds few chunks. */
typedef struct memo {
    bool known;
    cb_chunk *before, *after; /* both retained */
} memo;

typedef struct filling {
    cb_world *world;
    const cb_block_box *box;
    cb_block block;
    cb_pos_list *affected;
    memo memos[64];
} filling;

/* Leaves *after as another reference to `before` when nothing changes. */
static bool fill_chunk(const filling *job, const cb_chunk *before, const cb_block_box *part,
                       cb_chunk **after)
{
    cb_block blocks[CB_CHUNK_BLOCKS];
    cb_chunk_unpack(before, blocks);
    bool changed = false;
    for (int32_t y = part->min[1]; y < part->max[1]; y++) {
        for (int32_t z = part->min[2]; z < part->max[2]; z++) {
            cb_block *row = &blocks[cb_block_index(0, y, z)];
            for (int32_t x = part->min[0]; x < part->max[0]; x++) {
                changed |= row[x] != job->block;
                row[x] = job->block;
            }
        }
    }
    *after = changed ? cb_chunk_with_models(cb_chunk_create(&job->world->blocks, blocks,
                                                            before && before->has_entity),
                                            before ? before->models : NULL)
                     : cb_chunk_retain(before);
    return *after || !changed;
}

static void note_affected(const cb_world *world, cb_chunk_pos pos, const cb_block_box *part,
                          cb_pos_list *affected)
{
    cb_pos_list_add(affected, pos);
    for (int side = 0; side < CB_SIDES; side++) {
        const bool touches = side & 1 ? part->max[side / 2] == 16 : part->min[side / 2] == 0;
        const cb_chunk_pos next = cb_pos_step(pos, side);
        if (touches && cb_world_chunk(world, next))
            cb_pos_list_add(affected, next);
    }
}

static bool fill_position(filling *job, cb_chunk_pos pos, cb_error *error)
{
    const int32_t corner[3] = {pos.x * 16, pos.y * 16, pos.z * 16};
    cb_block_box part;
    int way = 0;
    for (int axis = 0; axis < 3; axis++) {
        part.min[axis] = CB_MAX(job->box->min[axis] - corner[axis], 0);
        part.max[axis] = CB_MIN(job->box->max[axis] - corner[axis], 16);
        way = way * 4 + (part.min[axis] > 0) * 2 + (part.max[axis] < 16);
    }

    const cb_chunk *before = cb_world_chunk(job->world, pos);
    memo *last = &job->memos[way];
    if (!last->known || last->before != before) {
        cb_chunk *after;
        if (!fill_chunk(job, before, &part, &after))
            return cb_fail_memory(error);
        cb_chunk_release(last->before);
        cb_chunk_release(last->after);
        *last = (memo){true, cb_chunk_retain(before), after};
    }
    if (last->after == before)
        return true;
    if (job->affected)
        note_affected(job->world, pos, &part, job->affected);
    return cb_world_put_chunk(job->world, pos, cb_chunk_retain(last->after), error);
}

bool cb_world_fill(cb_world *world, const cb_block_box *box, cb_block block, cb_pos_list *affected,
                   cb_error *error)
{
    int32_t first[3];
    int32_t last[3];
    double touched = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (box->min[axis] >= box->max[axis])
            return true;
        if (box->min[axis] < -CB_MAX_COORDINATE || box->max[axis] > CB_MAX_COORDINATE)
            return cb_fail(error, CB_ERR_LIMIT,
                           "the box is past the limit of %d blocks from the origin",
                           CB_MAX_COORDINATE);
        first[axis] = cb_chunk_of(box->min[axis]);
        last[axis] = cb_chunk_of(box->max[axis] - 1);
        touched *= last[axis] - first[axis] + 1;
    }
    if (touched > CB_MAX_BOX_CHUNKS)
        return cb_fail(error, CB_ERR_LIMIT, "the box touches %.0f chunks; the limit is %d", touched,
                       CB_MAX_BOX_CHUNKS);

    filling job = {.world = world, .box = box, .block = block, .affected = affected};
    bool ok = true;
    for (int32_t y = first[1]; ok && y <= last[1]; y++)
        for (int32_t z = first[2]; ok && z <= last[2]; z++)
            for (int32_t x = first[0]; ok && x <= last[0]; x++)
                ok = fill_position(&job, (cb_chunk_pos){x, y, z}, error);
    for (size_t i = 0; i < CB_COUNT_OF(job.memos); i++) {
        cb_chunk_release(job.memos[i].before);
        cb_chunk_release(job.memos[i].after);
    }
    return ok;
}

bool cb_world_replace(cb_world *world, cb_chunk_pos pos, const cb_chunk *chunk,
                      cb_pos_list *affected, cb_error *error)
{
    cb_block before[CB_CHUNK_BLOCKS], after[CB_CHUNK_BLOCKS];
    cb_chunk_unpack(cb_world_chunk(world, pos), before);
    cb_chunk_unpack(chunk, after);
    cb_block_box changed = {{CB_CHUNK_SIZE, CB_CHUNK_SIZE, CB_CHUNK_SIZE}, {0, 0, 0}};
    for (int i = 0; i < CB_CHUNK_BLOCKS; i++) {
        const int32_t at[3] = {i % 16, i / 256, i / 16 % 16};
        for (int axis = 0; axis < 3 && before[i] != after[i]; axis++) {
            changed.min[axis] = CB_MIN(changed.min[axis], at[axis]);
            changed.max[axis] = CB_MAX(changed.max[axis], at[axis] + 1);
        }
    }
    if (affected)
        note_affected(world, pos, &changed, affected);
    return cb_world_put_chunk(world, pos, cb_chunk_retain(chunk), error);
}
