/* What a scene allocates, when, and what becomes of it if that fails. */
#include <string.h>

#include "landscape.h"
#include "support/unit.h"

typedef struct ledger {
    size_t calls, blocks, bytes;
    size_t failing_call; /* counted from 1; 0 for none */
} ledger;

static void *allocate(void *user, size_t size, size_t alignment)
{
    ledger *self = user;
    if (++self->calls == self->failing_call)
        return NULL;
    void *block = NULL;
    require(alignment <= 64 && posix_memalign(&block, alignment, size) == 0);
    self->blocks++;
    self->bytes += size;
    return memset(block, 0xa5, size); /* so that nothing relies on fresh memory being zero */
}

static void release(void *user, void *block, size_t size)
{
    ledger *self = user;
    self->blocks--;
    self->bytes -= size;
    free(block);
}

static cb_scene *scene_on(ledger *books, const char *spec, int32_t distance, cb_error *error)
{
    const cb_scene_setup setup = {sizeof setup, distance, spec, allocate, release, .user = books};
    return cb_scene_create(&setup, error);
}

TEST(frames_and_box_tests_allocate_nothing_and_all_is_given_back)
{
    landscape *land = landscape_make(3);
    for (const char *const *spec = SPECS; *spec; spec++) {
        ledger books = {0};
        cb_scene *scene = scene_on(&books, *spec, DISTANCE, NULL);
        cb_view *view = scene ? cb_view_create(scene, NULL) : NULL;
        require(view && landscape_commit(land, scene, NULL));
        assert_int_equal(cb_scene_memory(scene), books.bytes);
        const size_t calls = books.calls;
        cb_random random = {4};
        for (int frame = 0; frame < 30; frame++) {
            const cb_camera camera = landscape_camera(&random);
            uint8_t visible;
            cull_digest(view, &camera);
            cb_view_test_boxes(view, &(cb_box){{0, 0, 0}, {9, 9, 9}}, 1, &visible);
        }
        cb_view_reset(view);
        assert_int_equal(books.calls, calls);
        cb_scene_destroy(scene);
        assert_int_equal(books.blocks, 0);
        assert_int_equal(books.bytes, 0);
    }
    free(land);
}

/* Each call is tried again if it fails, as it can only once. */
static uint64_t cull_despite_a_failure(const landscape *land, const char *spec, ledger *books)
{
    static const float OVERHANGS[KINDS] = {[GLASS] = 0.5F};
    cb_error error = {CB_ERR_MEMORY, ""};
    cb_scene *scene;
    cb_view *view;
    while (!(scene = scene_on(books, spec, DISTANCE, &error)))
        assert_int_equal(error.status, CB_ERR_MEMORY);
    while (!(view = cb_view_create(scene, &error)))
        assert_int_equal(error.status, CB_ERR_MEMORY);
    cb_random random = {5};
    const cb_camera cameras[2] = {landscape_camera(&random), landscape_camera(&random)};
    for (int index = 0; index < CHUNKS; index += 4) {
        cb_chunk_blocks chunk = landscape_chunk(land, index);
        chunk.overhangs = OVERHANGS;
        cb_prepared *prepared;
        while (!cb_scene_invalidate(scene, chunk.pos, false, &error) ||
               !(prepared = cb_scene_prepare_blocks(scene, &chunk, &error)) ||
               !cb_scene_commit(scene, prepared, &error)) {
            assert_int_equal(error.status, CB_ERR_MEMORY);
            cull_digest(view, &cameras[0]);
        }
    }
    cb_view_reset(view);
    const uint64_t digest = cull_digest(view, &cameras[0]) + cull_digest(view, &cameras[1]);
    cb_scene_destroy(scene);
    assert_int_equal(books->blocks, 0);
    return digest;
}

TEST(any_allocation_may_fail_and_leave_the_scene_sound)
{
    landscape *land = landscape_make(4);
    for (const char *const *spec = SPECS; *spec; spec++) {
        ledger clean = {0};
        const uint64_t expected = cull_despite_a_failure(land, *spec, &clean);
        assert_true(clean.calls > 20 && expected != 0);
        for (size_t call = 1; call <= clean.calls; call++)
            assert_int_equal(cull_despite_a_failure(land, *spec, &(ledger){.failing_call = call}),
                             expected);
    }
    free(land);
}

TEST(memory_follows_the_chunks_held_and_not_the_commits)
{
    static const uint16_t ROWS[CB_CHUNK_ROWS] = {1, 2, 3};
    for (const char *const *spec = SPECS; *spec; spec++) {
        cb_scene *scene = make_scene(*spec, 32);
        require(cb_view_create(scene, NULL));
        size_t early = 0;
        for (int32_t x = 0; x <= 2048; x++) {
            const cb_chunk_rows rows = {.size = sizeof rows,
                                        .pos = {x, 0, 0},
                                        .opaque = ROWS,
                                        .drawn = ROWS,
                                        .overhang = 1};
            require(cb_scene_commit(scene, cb_scene_prepare_rows(scene, &rows, NULL), NULL));
            cb_scene_remove(scene, (cb_chunk_pos){x - 20, 0, 0});
            if (x == 64)
                early = cb_scene_memory(scene);
        }
        assert_int_equal(cb_scene_memory(scene), early);
        cb_scene_destroy(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_and_box_tests_allocate_nothing_and_all_is_given_back),
        cmocka_unit_test(any_allocation_may_fail_and_leave_the_scene_sound),
        cmocka_unit_test(memory_follows_the_chunks_held_and_not_the_commits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
