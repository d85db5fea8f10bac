#include "tool/worlds/lod.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "base/node.h"
#include "tool/system/memory.h"
#include "tool/worlds/land/land.h"

#define NO_NODES ((cb_land_span){0, -1})

/* The nodes of one level over one place. */
typedef struct column {
    cb_land_span made; /* those that the world has, or that its land's surface touches */
    cb_land_span laid; /* those that are in the drawn world */
    uint64_t choice;   /* the last one that took it */
    bool is_edited;
} column;

struct cb_lod {
    const cb_world *blocks;
    cb_world *coarse; /* every node over level 0, unless the world is a land */
    cb_world *drawn;
    cb_map columns; /* by the node at y = 0. Those of a land are kept only while they are chosen. */
    int32_t widths;

    /* The last choice. */
    uint64_t choices;
    bool is_current;
    cb_chunk_pos eye;
    int32_t distance;
    cb_pos_list *changes;
};

static const cb_chunk *stored_node(const cb_lod *lod, cb_chunk_pos node)
{
    return cb_world_chunk(cb_node_level(node) ? lod->coarse : lod->blocks, node);
}

/* Finds or adds it. */
static column *column_at(cb_lod *lod, int level, int32_t x, int32_t z)
{
    column *found = cb_map_get(&lod->columns, cb_node(level, x, 0, z));
    if (found)
        return found;
    found = cb_new_unset(sizeof *found);
    cb_map_set(&lod->columns, cb_node(level, x, 0, z), found);
    *found = (column){.laid = NO_NODES};
    if (!lod->blocks->land || !cb_land_crust(lod->blocks->land, level, x, z, &found->made))
        found->made = NO_NODES;
    return found;
}

/* ---- Coarse nodes from blocks ---- */

/* Fills an eighth of a node, from its cell `first` on. A cell takes its highest block of the class
 * that wins. */
static void halve(const cb_chunk *child, int first, cb_block cells[CB_CHUNK_BLOCKS])
{
    for (int is_opaque = 0; child && is_opaque < 2; is_opaque++) {
        const uint16_t *rows = is_opaque ? child->opaque : child->clear;
        for (int row = 0; row < CB_CHUNK_ROWS; row++) {
            cb_block *out = &cells[first + cb_block_index(0, row / 32, row % 16 / 2)];
            /* One block of each pair along x is enough. */
            for (unsigned bits = rows[row] & ~(rows[row] >> 1 & 0x5555U); bits; bits &= bits - 1) {
                const int x = __builtin_ctz(bits);
                out[x / 2] = cb_chunk_block(child, 16 * row + x);
            }
        }
    }
}

static bool coarsen(cb_lod *lod, cb_chunk_pos node, cb_error *error)
{
    const cb_chunk_pos place = cb_node_place(node);
    cb_block cells[CB_CHUNK_BLOCKS] = {0};
    for (int i = 0; i < 8; i++) {
        const int x = i & 1, y = i >> 1 & 1, z = i >> 2;
        const cb_chunk_pos child =
            cb_node(cb_node_level(node) - 1, 2 * place.x + x, 2 * place.y + y, 2 * place.z + z);
        halve(stored_node(lod, child), cb_block_index(8 * x, 8 * y, 8 * z), cells);
    }
    cb_chunk *chunk = cb_chunk_create(&lod->blocks->blocks, cells, false);
    return chunk ? cb_world_put_chunk(lod->coarse, node, chunk, error) : cb_fail_memory(error);
}

static void note_edit(cb_lod *lod, cb_chunk_pos node)
{
    column *own = column_at(lod, cb_node_level(node), node.x, node.z);
    const int32_t y = cb_node_place(node).y;
    const bool is_first = own->made.low > own->made.high;
    own->made = is_first ? (cb_land_span){y, y}
                         : (cb_land_span){CB_MIN(own->made.low, y), CB_MAX(own->made.high, y)};
    own->is_edited = true;
    lod->is_current = false;
}

bool cb_lod_edited(cb_lod *lod, const cb_pos_list *chunks, cb_error *error)
{
    cb_pos_list nodes = {0};
    for (size_t i = 0; i < chunks->count; i++)
        cb_pos_list_add(&nodes, chunks->items[i]);
    bool ok = true;
    for (int level = 0; ok && level < CB_LEVELS; level++) {
        cb_pos_list_sort(&nodes);
        for (size_t i = 0; ok && i < nodes.count; i++) {
            ok = level == 0 || lod->widths == 0 || coarsen(lod, nodes.items[i], error);
            note_edit(lod, nodes.items[i]);
            nodes.items[i] = cb_node_parent(nodes.items[i]);
        }
    }
    cb_pos_list_free(&nodes);
    return ok;
}

/* ---- Choosing ---- */

static bool holds(cb_land_span span, int32_t y)
{
    return y >= span.low && y <= span.high;
}

/* Takes the caller's reference. */
static bool put_node(cb_lod *lod, cb_chunk_pos node, cb_chunk *chunk, cb_error *error)
{
    if (chunk == cb_world_chunk(lod->drawn, node)) {
        cb_chunk_release(chunk);
        return true;
    }
    cb_pos_list_add(lod->changes, node);
    return cb_world_put_chunk(lod->drawn, node, chunk, error);
}

/* Makes these the column's nodes in the drawn world. */
static bool lay(cb_lod *lod, cb_chunk_pos key, column *own, cb_land_span wanted, cb_error *error)
{
    const int level = cb_node_level(key);
    for (int32_t y = own->laid.low; y <= own->laid.high; y++)
        if (!holds(wanted, y) && !put_node(lod, cb_node(level, key.x, y, key.z), NULL, error))
            return false;
    for (cb_chunk_pos place = {key.x, wanted.low, key.z}; place.y <= wanted.high; place.y++) {
        if (holds(own->laid, place.y) && !own->is_edited)
            continue;
        const cb_chunk_pos node = cb_node_at(level, place);
        cb_chunk *chunk = lod->blocks->land ? cb_land_node(lod->blocks, level, place)
                                            : cb_chunk_retain(stored_node(lod, node));
        if (!chunk && lod->blocks->land)
            return cb_fail_memory(error);
        if (!put_node(lod, node, chunk, error))
            return false;
    }
    own->laid = wanted;
    own->is_edited = false;
    return true;
}

/* In half chunks: from the middle of the eye's chunk to a node, along one axis. */
static int64_t gap_to(int32_t eye, int level, int32_t place)
{
    const int64_t width = 2 << level, before = width * place - (2 * (int64_t)eye + 1);
    return CB_MAX(CB_MAX(before, -before - width), 0);
}

static bool is_split(const cb_lod *lod, int level, int32_t x, int32_t z)
{
    const int64_t across = gap_to(lod->eye.x, level, x), along = gap_to(lod->eye.z, level, z);
    const int64_t reach = (int64_t)lod->widths << level;
    return level > 0 && (reach == 0 || across * across + along * along < reach * reach);
}

static bool choose_column(cb_lod *lod, int level, int32_t x, int32_t z, cb_error *error)
{
    /* One more than the range is chosen, since a node's faces depend on its neighbours. */
    const uint32_t reach = (uint32_t)((lod->distance + (1 << level) - 1) >> level) + 1;
    const cb_chunk_pos key = cb_node(level, x, 0, z);
    if (cb_apart(x, lod->eye.x >> level) > reach || cb_apart(z, lod->eye.z >> level) > reach ||
        !cb_pos_check(key, NULL) || (!lod->blocks->land && !cb_map_get(&lod->columns, key)))
        return true;
    if (is_split(lod, level, x, z)) {
        bool ok = true;
        for (int i = 0; ok && i < 4; i++)
            ok = choose_column(lod, level - 1, 2 * x + i % 2, 2 * z + i / 2, error);
        return ok;
    }
    column *own = column_at(lod, level, x, z);
    own->choice = lod->choices;
    cb_land_span wanted = own->made;
    /* A land is hollow, so it hangs a skirt where it meets a finer level, as engines do. */
    if (lod->blocks->land && wanted.low <= wanted.high &&
        (is_split(lod, level, x - 1, z) || is_split(lod, level, x + 1, z) ||
         is_split(lod, level, x, z - 1) || is_split(lod, level, x, z + 1)))
        wanted.low--;
    return lay(lod, key, own, wanted, error);
}

static bool drop_unchosen(cb_lod *lod, cb_error *error)
{
    cb_pos_list gone = {0};
    bool ok = true;
    for (const cb_map_entry *entry = NULL; ok && (entry = cb_map_next(&lod->columns, entry));) {
        if (((column *)entry->value)->choice == lod->choices)
            continue;
        ok = lay(lod, entry->pos, entry->value, NO_NODES, error);
        if (lod->blocks->land)
            cb_pos_list_add(&gone, entry->pos);
    }
    for (size_t i = 0; i < gone.count; i++)
        free(cb_map_remove(&lod->columns, gone.items[i]));
    cb_pos_list_free(&gone);
    return ok;
}

bool cb_lod_choose(cb_lod *lod, const cb_camera *camera, cb_pos_list *changes, cb_error *error)
{
    changes->count = 0;
    if (lod->is_current && lod->eye.x == camera->chunk.x && lod->eye.z == camera->chunk.z &&
        lod->distance == camera->distance)
        return true;
    lod->choices++;
    lod->eye = camera->chunk;
    lod->distance = camera->distance;
    lod->changes = changes;
    const cb_chunk_pos top = cb_place_at_level(lod->eye, CB_MAX_LEVEL);
    for (int i = 0; i < 25; i++)
        if (!choose_column(lod, CB_MAX_LEVEL, top.x + i % 5 - 2, top.z + i / 5 - 2, error))
            return false;
    if (!drop_unchosen(lod, error))
        return false;
    for (size_t i = CB_SIDES * changes->count; i-- > 0;) {
        const cb_chunk_pos beside = cb_pos_step(changes->items[i / CB_SIDES], (int)(i % CB_SIDES));
        if (cb_world_chunk(lod->drawn, beside))
            cb_pos_list_add(changes, beside);
    }
    cb_pos_list_sort(changes);
    lod->is_current = true;
    return true;
}

/* ---- Starting and ending ---- */

bool cb_lod_check_distance(int32_t widths, int32_t distance, cb_error *error)
{
    return widths > 0 || distance <= CB_MAX_DISTANCE ||
           cb_fail(error, CB_ERR_USAGE,
                   "the distance is %d chunks; expected 0 to %d, or with --lod up to %d",
                   (int)distance, CB_MAX_DISTANCE, CB_MAX_LOD_DISTANCE);
}

cb_lod *cb_lod_create(const cb_world *blocks, int32_t widths, cb_error *error)
{
    cb_lod *lod = cb_new_unset(sizeof *lod);
    *lod = (cb_lod){.blocks = blocks,
                    .widths = widths,
                    .coarse = cb_need_block(cb_world_create()),
                    .drawn = cb_world_copy(&(cb_world){.blocks = blocks->blocks})};
    cb_pos_list all = {0};
    const bool ok =
        blocks->land || (cb_world_list(blocks, &all, error) && cb_lod_edited(lod, &all, error));
    cb_pos_list_free(&all);
    if (ok)
        return lod;
    cb_lod_destroy(lod);
    return NULL;
}

void cb_lod_destroy(cb_lod *lod)
{
    if (!lod)
        return;
    cb_map_free_all(&lod->columns);
    cb_world_destroy(lod->coarse);
    cb_world_destroy(lod->drawn);
    free(lod);
}

const cb_world *cb_lod_world(const cb_lod *lod)
{
    return lod->drawn;
}
