#include "tool/worlds/own/world_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tool/system/memory.h"
#include "tool/text/json.h"
#include "tool/text/text.h"
#include "tool/worlds/gen/gen.h"

/* Like cb_json_fail, for an error that is already set, and keeping its status. */
static bool fail_at(const cJSON *node, cb_error *error)
{
    if (!error)
        return false;
    const cb_error cause = *error;
    cb_json_error(node, error, "%s", cause.message);
    error->status = cause.status;
    return false;
}

static double chunks_touched(const cb_block_box *box)
{
    double count = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t span = cb_chunk_of(box->max[axis] - 1) - cb_chunk_of(box->min[axis]) + 1;
        count *= box->min[axis] < box->max[axis] ? span : 0;
    }
    return count;
}

bool cb_box_from_json(const cJSON *node, cb_block_box *box, const char **block_name,
                      cb_error *error)
{
    static const char *const keys[] = {"block", "min", "max", NULL};
    if (!cb_json_check_keys(node, keys, error) ||
        !cb_json_get_string(node, "block", CB_JSON_REQUIRED, block_name, error) ||
        !cb_json_get_box(node, box->min, box->max, error))
        return false;
    if (chunks_touched(box) <= CB_MAX_BOX_CHUNKS)
        return true;
    cb_error_set(error, CB_ERR_LIMIT, "the box touches %.0f chunks; the limit is %d",
                 chunks_touched(box), CB_MAX_BOX_CHUNKS);
    return fail_at(node, error);
}

bool cb_world_block_named(const cb_world *world, const char *name, cb_block *block, cb_error *error)
{
    const cb_block_table *table = &world->blocks;
    if (cb_blocks_find(table, name, block))
        return true;
    const char **names = cb_new(table->count, sizeof *names);
    for (size_t i = 0; i < table->count; i++)
        names[i] = table->kinds[i].name;
    cb_error_unknown(error, CB_ERR_INPUT, "block", name, names, table->count);
    free(names);
    return false;
}

static bool add_blocks(cb_world *world, const cJSON *blocks, cb_error *error)
{
    static const char *const classes[] = {"air", "opaque", "clear"};
    for (const cJSON *entry = blocks ? blocks->child : NULL; entry; entry = entry->next) {
        const char *word;
        size_t index;
        cb_block block;
        if (!cb_json_as_string(entry, &word, error))
            return false;
        if (!cb_choose("class", word, classes, 3, CB_ERR_INPUT, &index, error))
            return fail_at(entry, error);
        if (cb_name_is_empty_space(entry->string) && index != CB_AIR)
            return cb_json_fail(entry, error,
                                "this name means empty space, so its class must be air");
        if (!cb_world_name_block(world, entry->string, (cb_block_class)index, &block, error))
            return fail_at(entry, error);
    }
    return true;
}

/* One word of "rock*256 air*3839 c7", which it overwrites. A name may hold a star itself. */
static bool read_run(const cb_world *world, char *word, cb_block *block, int64_t *count,
                     cb_error *error)
{
    char *star = strrchr(word, '*');
    *count = 1;
    if (star && cb_ascii_digit(star[1])) {
        if (!cb_parse_integer(star + 1, count) || *count < 1 || *count > CB_CHUNK_BLOCKS)
            return cb_fail(error, CB_ERR_INPUT, "\"%.60s\": expected a count from 1 to %d", word,
                           CB_CHUNK_BLOCKS);
        *star = '\0';
    }
    return cb_world_block_named(world, word, block, error);
}

static bool read_runs(const cb_world *world, const char *runs, cb_block *blocks, cb_error *error)
{
    int64_t filled = 0;
    while (*(runs += strspn(runs, " "))) {
        char word[CB_MAX_BLOCK_NAME + sizeof "*4096"];
        const size_t length = strcspn(runs, " ");
        if (length >= sizeof word)
            return cb_fail(error, CB_ERR_INPUT, "a name has more than %d bytes", CB_MAX_BLOCK_NAME);
        memcpy(word, runs, length);
        word[length] = '\0';
        runs += length;
        cb_block block;
        int64_t count;
        if (!read_run(world, word, &block, &count, error))
            return false;
        if (count > CB_CHUNK_BLOCKS - filled)
            return cb_fail(error, CB_ERR_INPUT, "the runs cover more than a chunk's %d blocks",
                           CB_CHUNK_BLOCKS);
        while (count-- > 0)
            blocks[filled++] = block;
    }
    return filled == CB_CHUNK_BLOCKS ||
           cb_fail(error, CB_ERR_INPUT, "the runs cover %d of a chunk's %d blocks", (int)filled,
                   CB_CHUNK_BLOCKS);
}

static bool read_models(const cJSON *node, cb_box *models, cb_error *error)
{
    static const char *const keys[] = {"min", "max", NULL};
    const cJSON *min = NULL, *max = NULL;
    const double least = -CB_MAX_OVERHANG, most = CB_CHUNK_SIZE + CB_MAX_OVERHANG;
    if (!cb_json_check_keys(node, keys, error) ||
        !cb_json_get_array(node, "min", CB_JSON_REQUIRED, &min, error) ||
        !cb_json_get_array(node, "max", CB_JSON_REQUIRED, &max, error) ||
        !cb_json_as_reals(min, 3, least, most, models->min, error) ||
        !cb_json_as_reals(max, 3, least, most, models->max, error))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (models->max[axis] < models->min[axis])
            return cb_json_fail(max, error, "its %c is less than min's", "xyz"[axis]);
    return true;
}

bool cb_chunk_text_from_json(const cJSON *node, cb_chunk_text *text, cb_error *error)
{
    static const char *const keys[] = {"at", "runs", "entity", "models", NULL};
    const cJSON *at = NULL, *models = NULL;
    *text = (cb_chunk_text){0};
    if (!cb_json_check_keys(node, keys, error) ||
        !cb_json_get_array(node, "at", CB_JSON_REQUIRED, &at, error) ||
        !cb_json_get_string(node, "runs", CB_JSON_REQUIRED, &text->runs, error) ||
        !cb_json_get_bool(node, "entity", CB_JSON_OPTIONAL, &text->has_entity, error) ||
        !cb_json_get_object(node, "models", CB_JSON_OPTIONAL, &models, error))
        return false;
    if (!cb_json_as_node(at, &text->pos, error))
        return false;
    text->has_models = models != NULL;
    return !models || read_models(models, &text->models, error);
}

cb_chunk *cb_chunk_from_text(const cb_world *world, const cb_chunk_text *text, cb_error *error)
{
    cb_block blocks[CB_CHUNK_BLOCKS];
    if (!read_runs(world, text->runs, blocks, error))
        return NULL;
    cb_chunk *chunk =
        cb_chunk_with_models(cb_chunk_create(&world->blocks, blocks, text->has_entity),
                             text->has_models ? &text->models : NULL);
    if (!chunk)
        (void)cb_fail_memory(error);
    return chunk;
}

/* `given` maps each position so far to its node, since a chunk of air leaves no other trace. */
static bool add_chunk(cb_world *world, cJSON *node, cb_map *given, cb_error *error)
{
    cb_chunk_text text;
    if (!cb_chunk_text_from_json(node, &text, error))
        return false;
    const cJSON *earlier = cb_map_get(given, text.pos);
    if (earlier)
        return cb_json_fail(cb_json_member(node, "at"), error,
                            "this chunk was given before, on line %d", earlier->valueint);
    cb_map_set(given, text.pos, node);
    cb_chunk *chunk = cb_chunk_from_text(world, &text, error);
    if (!chunk)
        return fail_at(cb_json_member(node, "runs"), error);
    return cb_world_put_chunk(world, text.pos, chunk, error) || fail_at(node, error);
}

static bool add_chunks(cb_world *world, const cJSON *chunks, cb_error *error)
{
    cb_map given = {0};
    bool ok = true;
    for (cJSON *node = chunks ? chunks->child : NULL; ok && node; node = node->next)
        ok = add_chunk(world, node, &given, error);
    cb_map_free(&given);
    return ok;
}

/* Only checks the boxes unless `fill` is set. */
static bool add_boxes(cb_world *world, const cJSON *boxes, bool fill, cb_error *error)
{
    double touched = 0;
    for (const cJSON *node = boxes ? boxes->child : NULL; node; node = node->next) {
        cb_block_box box;
        const char *name;
        cb_block block;
        if (!cb_box_from_json(node, &box, &name, error))
            return false;
        touched += chunks_touched(&box);
        if (touched > CB_MAX_JSON_BOX_CHUNKS) {
            cb_error_set(error, CB_ERR_LIMIT, "the boxes so far touch %.0f chunks; the limit is %d",
                         touched, CB_MAX_JSON_BOX_CHUNKS);
            return fail_at(node, error);
        }
        if (!cb_world_block_named(world, name, &block, error) ||
            (fill && !cb_world_fill(world, &box, block, NULL, error)))
            return fail_at(node, error);
    }
    return true;
}

static bool read_position(const cJSON *node, double at[3], cb_error *error)
{
    static const char *const keys[] = {"x", "y", "z", NULL};
    if (!cJSON_IsObject(node))
        return cb_json_as_reals(node, 3, -CB_MAX_COORDINATE, CB_MAX_COORDINATE, at, error);
    bool ok = cb_json_check_keys(node, keys, error);
    for (int i = 0; ok && i < 3; i++)
        ok = cb_json_get_real(node, keys[i], CB_JSON_REQUIRED, -CB_MAX_COORDINATE,
                              CB_MAX_COORDINATE, &at[i], error);
    return ok;
}

static bool add_entities(cb_world *world, const cJSON *entities, cb_error *error)
{
    for (const cJSON *node = entities ? entities->child : NULL; node; node = node->next) {
        double at[3];
        if (!read_position(node, at, error))
            return false;
        const cb_chunk_pos pos = {cb_chunk_of((int32_t)floor(at[0])),
                                  cb_chunk_of((int32_t)floor(at[1])),
                                  cb_chunk_of((int32_t)floor(at[2]))};
        if (!cb_world_add_entity(world, pos, error))
            return fail_at(node, error);
    }
    return true;
}

/* {"generate": "mountains", "size": 2048, "seed": 1} */
static cb_world *generate_land(const cJSON *node, cb_error *error)
{
    static const char *const keys[] = {"generate", "size", "seed", NULL};
    const char *name = NULL;
    int64_t size = 0, seed = 0;
    size_t kind = 0;
    if (!cb_json_check_keys(node, keys, error) ||
        !cb_json_get_string(node, "generate", CB_JSON_REQUIRED, &name, error) ||
        !cb_json_get_integer(node, "size", CB_JSON_REQUIRED, 1, CB_MAX_GENERATED_LAND, &size,
                             error) ||
        !cb_json_get_integer(node, "seed", CB_JSON_OPTIONAL, 0, UINT32_MAX, &seed, error) ||
        !(cb_choose("kind of land", name, cb_world_kind_names, CB_WORLD_MOUNTAINS + 1, CB_ERR_INPUT,
                    &kind, error) ||
          fail_at(cb_json_member(node, "generate"), error)))
        return NULL;
    const cb_world_recipe recipe = {(cb_world_kind)kind, (uint64_t)seed, .size = (int32_t)size};
    cb_world *world = cb_need_block(cb_world_create());
    if (cb_land_generate(world, &recipe, error))
        return world;
    cb_world_destroy(world);
    return NULL;
}

cb_world *cb_world_from_json(const cJSON *node, cb_error *error)
{
    if (cJSON_IsObject(node) && cb_json_member(node, "generate"))
        return generate_land(node, error);
    static const char *const keys[] = {"blocks", "chunks", "boxes", "entities", NULL};
    const cJSON *blocks = NULL;
    const cJSON *chunks = NULL;
    const cJSON *boxes = NULL;
    const cJSON *entities = NULL;
    if (!cb_json_check_keys(node, keys, error) ||
        !cb_json_get_object(node, "blocks", CB_JSON_OPTIONAL, &blocks, error) ||
        !cb_json_get_array(node, "chunks", CB_JSON_OPTIONAL, &chunks, error) ||
        !cb_json_get_array(node, "boxes", CB_JSON_OPTIONAL, &boxes, error) ||
        !cb_json_get_array(node, "entities", CB_JSON_OPTIONAL, &entities, error))
        return NULL;
    cb_world *world = cb_need_block(cb_world_create());
    if (add_blocks(world, blocks, error) && add_boxes(world, boxes, false, error) &&
        add_chunks(world, chunks, error) && add_boxes(world, boxes, true, error) &&
        add_entities(world, entities, error))
        return world;
    cb_world_destroy(world);
    return NULL;
}
