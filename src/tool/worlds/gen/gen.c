#include "tool/worlds/gen/gen.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"
#include "tool/worlds/gen/column.h"

#define CHECKERBOARD_HEIGHT 64

const char *const cb_world_kind_names[CB_WORLD_KINDS] = {"hills", "mountains", "town",
                                                         "checkerboard", "city"};

/* Every face of every block is visible, and no two can merge. */
static void draw_checkerboard(cb_column *column)
{
    column->height = CHECKERBOARD_HEIGHT;
    for (int y = 0; y < CHECKERBOARD_HEIGHT; y++) {
        for (int z = 0; z < 16; z++) {
            for (int x = (y + z) & 1; x < 16; x += 2)
                column->blocks[y][z][x] = CB_GEN_STONE;
        }
    }
}

static const struct {
    void (*draw)(cb_column *column);
    int32_t size;
} kinds[CB_WORLD_KINDS] = {
    [CB_WORLD_HILLS] = {cb_draw_hills, 32}, [CB_WORLD_MOUNTAINS] = {cb_draw_mountains, 32},
    [CB_WORLD_TOWN] = {cb_draw_town, 32},   [CB_WORLD_CHECKERBOARD] = {draw_checkerboard, 8},
    [CB_WORLD_CITY] = {cb_draw_city, 32},
};

static bool add_blocks(cb_world *world, cb_error *error)
{
    static const char *const names[CB_GEN_BLOCKS] = {
        "air",   "stone",   "dirt",   "grass", "sand",  "snow",   "log",   "paving",
        "brick", "plaster", "planks", "tiles", "water", "leaves", "glass",
    };
    cb_block block = 0;
    for (int i = 1; i < CB_GEN_BLOCKS; i++) {
        if (!cb_world_add_block(world, names[i], i < CB_GEN_WATER ? CB_OPAQUE : CB_CLEAR, &block,
                                error))
            return false;
    }
    return true;
}

/* Leaves the column empty. A chunk like the last one at its height shares that one's memory. */
static bool store_column(cb_world *world, cb_column *column, cb_error *error)
{
    for (int32_t y = 0; y < column->height; y += 16) {
        const cb_chunk_pos pos = {cb_chunk_of(column->x), y / 16, cb_chunk_of(column->z)};
        const cb_chunk *last = cb_world_chunk(world, cb_pos_step(pos, CB_NEG_X));
        cb_block blocks[CB_CHUNK_BLOCKS];
        memcpy(blocks, &column->blocks[y], sizeof blocks);
        cb_chunk *chunk = cb_chunk_create(&world->blocks, blocks, false);
        if (!chunk)
            return cb_fail_memory(error);
        if (last && cb_chunk_hash(&world->blocks, last) == cb_chunk_hash(&world->blocks, chunk)) {
            cb_chunk_release(chunk);
            chunk = cb_chunk_retain(last);
        }
        if (!cb_world_put_chunk(world, pos, chunk, error))
            return false;
    }
    memset(column->blocks, 0, (size_t)column->height * sizeof *column->blocks);
    column->height = 0;
    return true;
}

static bool draw_columns(cb_world *world, const cb_world_recipe *recipe, cb_column *column,
                         cb_error *error)
{
    const int32_t size = recipe->size ? recipe->size : kinds[recipe->kind].size;
    if (size < 1 || size > CB_MAX_GENERATED_SIZE)
        return cb_fail(error, CB_ERR_LIMIT, "a generated world is from 1 to %d chunks wide, not %d",
                       CB_MAX_GENERATED_SIZE, (int)size);
    column->seed = cb_mix64(recipe->seed + 1);
    for (int32_t z = 0; z < size; z++) {
        for (int32_t x = 0; x < size; x++) {
            column->x = (x - size / 2) * 16;
            column->z = (z - size / 2) * 16;
            kinds[recipe->kind].draw(column);
            if (!store_column(world, column, error))
                return false;
        }
        cb_progress("generating", (size_t)z + 1, (size_t)size);
    }
    return true;
}

cb_world *cb_world_generate(const cb_world_recipe *recipe, cb_error *error)
{
    cb_world *world = cb_need_block(cb_world_create());
    cb_column *column = cb_new(1, sizeof *column);
    const bool ok = add_blocks(world, error) && draw_columns(world, recipe, column, error);
    free(column);
    if (ok)
        return world;
    cb_world_destroy(world);
    return NULL;
}
