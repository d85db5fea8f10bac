/* What a culler in another process writes: its description, and each kind of binary reply. */
#include <stdlib.h>

#include "base/table.h"
#include "fuzz/only.h"
#include "tool/replay/command/protocol.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool ok)
{
    if (!ok)
        abort();
}

static void read_description(cb_reader body)
{
    cb_error error = {0};
    cb_pool pool = {0};
    /* The checks of a table's names come after those of its functions, so it borrows some. */
    cb_culler_table table = *cb_built_in_cullers()[0], checked;
    bool tests_boxes;
    require((cb_reply_description(body, &table, &tests_boxes, &pool, &error) &&
             cb_table_read(&checked, &table, &error)) ||
            error.message[0]);
    cb_pool_free(&pool);
}

/* The result has room for just the chunks that are both held and in range, as in a replay. */
static void read_frame(cb_reader body)
{
    enum { DISTANCE = 2, MARK_WORDS = 5 * 5 * 5 / 64 + 1 };
    cb_error error;
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &(cb_pose){0}, &(cb_lens){70, 16, 9, DISTANCE}, &error));
    cb_map held = {0};
    for (int32_t x = -DISTANCE - 1; x <= DISTANCE + 1; x++)
        require(cb_map_put(&held, (cb_chunk_pos){x, 0, 0}, &held));

    const cb_culler_table table = {.stages = (const char *[]){"stage", NULL},
                                   .counters = (const char *[]){"counter", NULL}};
    cb_chunk_pos chunks[2 * DISTANCE + 1];
    uint64_t marks[MARK_WORDS] = {0}, stage_ns, counter;
    cb_cull_result result = {.chunks = chunks, .stage_ns = &stage_ns, .counters = &counter};
    cb_span span;
    cb_reply_cull(body, &table, &camera, &held, marks, &span, &result, &error);
    for (size_t i = 0; i < MARK_WORDS; i++)
        require(marks[i] == 0);
    cb_map_free(&held);
}

static void read_reply(cb_reader body)
{
    cb_error error;
    cb_span span;
    uint8_t visible[3] = {1, 1, 1};
    cb_reply_traits(body, &(cb_culler_traits){0}, &error);
    cb_reply_memory(body, &(size_t){0}, &error);
    cb_reply_span(body, &span, &error);
    cb_reply_boxes(body, &span, visible, sizeof visible, &error);
    read_frame(body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"description", "reply", NULL};
    const cb_reader whole = {data, size, 0};
    if (is_fuzzed(names, 0))
        read_description(whole);
    if (is_fuzzed(names, 1)) {
        /* A change of length seldom keeps the header right, so bare bodies are read too. */
        cb_reader body;
        const cb_reply_state state = cb_reply_find(data, size, &body);
        require(body.data >= data && body.data + body.size <= data + size);
        read_reply(state == CB_REPLY_DONE ? body : whole);
    }
    return 0;
}
