/* .cbw, JSON worlds, tables of blocks and the text of options. */
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "fuzz/only.h"
#include "fuzz/worlds/harness.h"
#include "tool/text/json.h"
#include "tool/worlds/own/cbw.h"
#include "tool/worlds/own/world_json.h"

static void check_and_destroy(cb_world *world)
{
    if (world)
        check_round_trip(world);
    cb_world_destroy(world);
}

static void store(uint8_t *at, uint64_t value)
{
    for (int i = 0; i < 8; i++)
        at[i] = (uint8_t)(value >> (8 * i));
}

/* Mends the size and the checksums, so that changes reach the parser behind them. */
static void fuzz_mended_cbw(const uint8_t *data, size_t size)
{
    uint8_t *file = size >= CB_CBW_HEADER_SIZE + CB_CBW_SUM_SIZE ? malloc(size) : NULL;
    if (!file)
        return;
    memcpy(file, data, size);
    const size_t end = size - CB_CBW_SUM_SIZE;
    store(file + CB_CBW_AT_FILE_SIZE, size);
    store(file + CB_CBW_AT_HEADER_SUM, XXH3_64bits(file, CB_CBW_AT_HEADER_SUM));
    store(file + end, XXH3_64bits(file + CB_CBW_HEADER_SIZE, end - CB_CBW_HEADER_SIZE));
    check_and_destroy(cb_cbw_decode(file, size, NULL));
    free(file);
}

/* Large boxes are legal, but filling them would leave the fuzzer no time. */
static bool has_large_box(const cJSON *root)
{
    const cJSON *boxes = cJSON_GetObjectItem(root, "boxes");
    for (const cJSON *node = boxes ? boxes->child : NULL; node; node = node->next) {
        cb_block_box box;
        const char *name;
        for (int axis = 0; axis < 3 && cb_box_from_json(node, &box, &name, NULL); axis++)
            if ((int64_t)box.max[axis] - box.min[axis] > 70)
                return true;
    }
    return false;
}

static void fuzz_json(const uint8_t *data, size_t size)
{
    cb_error error;
    cJSON *root = cb_json_parse(data, size, &error);
    if (root && !has_large_box(root))
        check_and_destroy(cb_world_from_json(root, &error));
    cJSON_Delete(root);
}

static bool is_stone(const char *name)
{
    return strcmp(name, "minecraft:stone") == 0;
}

static void fuzz_rules(const uint8_t *data, size_t size)
{
    cb_error error;
    cb_block_rules rules = {0};
    if (cb_rules_parse(&rules, data, size, &error)) {
        cb_rules_match(&rules, "mine:ore_aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", NULL);
        if (size % 2)
            cb_rules_match(&rules, "minecraft:oak_slab", "type=double,waterlogged=false");
        cb_rules_check(&rules, is_stone, &error);
    }
    cb_rules_free(&rules);
}

static void fuzz_options(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    const cb_import_options each[] = {{.crop = text}, {.origin = text}, {.axes = text}};
    for (size_t i = 0; i < sizeof each / sizeof *each; i++) {
        cb_error error;
        cb_loader loader;
        cb_loader_init(&loader, &each[i], &error);
        cb_loader_free(&loader);
    }
    free(text);
}

static void fuzz_cbw(const uint8_t *data, size_t size)
{
    check_and_destroy(cb_cbw_decode(data, size, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const parsers[])(const uint8_t *, size_t) = {fuzz_mended_cbw, fuzz_cbw, fuzz_json,
                                                               fuzz_rules, fuzz_options};
    static const char *const names[] = {"cbw", "cbw", "json", "blocks", "options", NULL};
    if (size == 0 || !is_fuzzed(names, data[0] % 5))
        return 0;
    parsers[data[0] % 5](data + 1, size - 1);
    return 0;
}
