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
    while (!cb_scene_set_distance(scene, DISTANCE + 1, &error)) {
        assert_int_equal(error.status, CB_ERR_MEMORY);
        const cb_chunk_pos *chunks;
        size_t count;
        assert_true(cb_view_cull(view, &cameras[0], &chunks, &count, NULL) ? count > 0
                                                                           : count == 0);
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

static cb_view *view_with_shadow(cb_scene *scene)
{
    cb_view *view = cb_view_create(scene, NULL);
    require(view && cb_shadow_create(view, NULL));
    return view;
}

TEST(an_empty_scene_takes_as_little_at_any_distance_and_hides_nothing)
{
    for (const char *const *spec = SPECS; *spec; spec++) {
        cb_scene *near = make_scene(*spec, 4), *far = make_scene(*spec, CB_MAX_DISTANCE);
        view_with_shadow(near);
        cb_view *view = view_with_shadow(far);
        assert_int_equal(cb_scene_memory(far), cb_scene_memory(near));
        cb_camera camera;
        uint8_t visible[2];
        require(cb_camera_from_pose(&camera, &(cb_pose){0}, &(cb_lens){70, 64, 64, 100}, NULL));
        assert_int_equal(cull_digest(view, &camera), 0);
        cb_view_test_boxes(view, (cb_box[]){{{0, 0, 900}, {1, 1, 901}}, {{0, 0, -9}, {1, 1, -8}}},
                           2, visible);
        assert_memory_equal(visible, ((uint8_t[]){1, 0}), 2);
        assert_null(cb_view_take_job(view));
        cb_scene_destroy(near);
        cb_scene_destroy(far);
    }
}

TEST(after_a_change_of_distance_a_scene_is_as_one_made_for_it)
{
    landscape *land = landscape_make(6);
    for (const char *const *spec = SPECS; *spec; spec++) {
        cb_scene *changed = make_scene(*spec, 1), *made = make_scene(*spec, DISTANCE);
        cb_view *view = view_with_shadow(changed), *twin = view_with_shadow(made);
        require(landscape_commit(land, changed, NULL) && landscape_commit(land, made, NULL));
        cb_random random = {7};
        cb_camera camera = landscape_camera(&random);
        const cb_chunk_pos *chunks;
        size_t count;
        assert_false(cb_view_cull(view, &camera, &chunks, &count, NULL));
        assert_false(cb_scene_set_distance(changed, CB_MAX_LOD_DISTANCE + 1, NULL));
        require(cb_scene_set_distance(changed, 40, NULL) &&
                cb_scene_set_distance(changed, DISTANCE, NULL));
        assert_in_range(cb_scene_memory(changed), 0, cb_scene_memory(made) * 11 / 10);
        for (int frame = 0; frame < 10; frame++, camera = landscape_camera(&random))
            assert_int_equal(cull_digest(view, &camera), cull_digest(twin, &camera));
        cb_scene_destroy(changed);
        cb_scene_destroy(made);
    }
    free(land);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_and_box_tests_allocate_nothing_and_all_is_given_back),
        cmocka_unit_test(any_allocation_may_fail_and_leave_the_scene_sound),
        cmocka_unit_test(memory_follows_the_chunks_held_and_not_the_commits),
        cmocka_unit_test(an_empty_scene_takes_as_little_at_any_distance_and_hides_nothing),
        cmocka_unit_test(after_a_change_of_distance_a_scene_is_as_one_made_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
