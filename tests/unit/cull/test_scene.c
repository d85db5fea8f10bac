/* Scenes and views, as an engine uses them. */
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "base/world/snapshot.h"
#include "landscape.h"
#include "lib/cull/store.h"
#include "support/culler.h"
#include "support/unit.h"
#include "tool/worlds/edit.h"

/* ---- What a culler is told of a chunk ---- */

static cb_snapshot last_snapshot;

static bool keep_snapshot(const void *self, const cb_snapshot *snapshot, void **data)
{
    (void)self;
    last_snapshot = *snapshot;
    *data = NULL;
    return true;
}

/* A scene whose culler shows each snapshot that it is given. */
static cb_scene *make_spy(void)
{
    cb_scene *scene = make_scene("frustum", DISTANCE);
    scene->states[0].table.prepare = keep_snapshot;
    return scene;
}

static cb_snapshot world_snapshot(const cb_world *world, cb_chunk_pos pos)
{
    cb_snapshot snapshot;
    const cb_neighbourhood around = cb_world_neighbourhood(world, pos);
    cb_snapshot_take(&snapshot, &around);
    return snapshot;
}

static bool is_air(const cb_snapshot *snapshot)
{
    return snapshot->opaque_count + snapshot->clear_count == 0 && !snapshot->has_entity;
}

static void assert_last_snapshot_is(const cb_snapshot *expected)
{
    const size_t rows = offsetof(cb_snapshot, opaque_count);
    assert_true(cb_pos_equal(last_snapshot.pos, expected->pos));
    assert_int_equal(last_snapshot.has_faces, expected->has_faces);
    assert_int_equal(last_snapshot.has_entity, expected->has_entity);
    assert_memory_equal((const char *)&last_snapshot + rows, (const char *)expected + rows,
                        offsetof(cb_snapshot, border) + sizeof expected->border - rows);
}

TEST(an_array_of_ids_gives_the_faces_that_a_world_does)
{
    cb_scene *scene = make_spy();
    for (uint64_t seed = 0; seed < 6; seed++) {
        landscape *land = landscape_make(seed);
        cb_world *world = landscape_world(land);
        for (int index = 0; index < CHUNKS; index++) {
            const cb_chunk_blocks chunk = landscape_chunk(land, index);
            const cb_snapshot expected = world_snapshot(world, chunk.pos);
            last_snapshot.pos.x = INT32_MAX;
            cb_prepared *prepared = cb_scene_prepare_blocks(scene, &chunk, NULL);
            require(prepared);
            assert_int_equal(last_snapshot.pos.x == INT32_MAX, is_air(&expected));
            if (!is_air(&expected))
                assert_last_snapshot_is(&expected);
            cb_scene_discard(scene, prepared);
        }
        cb_world_destroy(world);
        free(land);
    }
    cb_scene_destroy(scene);
}

TEST(ids_of_every_width_and_direction_are_read)
{
    static const uint8_t CLASSES[3] = {CB_AIR, CB_OPAQUE, CB_CLEAR};
    static uint8_t bytes[CB_CHUNK_BLOCKS];
    static uint16_t shorts[CB_CHUNK_BLOCKS];
    cb_random random = {1};
    for (int i = 0; i < CB_CHUNK_BLOCKS; i++)
        shorts[CB_CHUNK_BLOCKS - 1 - i] = bytes[i] = (uint8_t)cb_random_int(&random, 0, 2);
    cb_scene *scene = make_spy();
    cb_chunk_blocks chunk = {.size = sizeof chunk,
                             .blocks = bytes,
                             .classes = CLASSES,
                             .id_count = 3,
                             .id_bytes = 1,
                             .strides = {1, 256, 16}};
    cb_scene_discard(scene, cb_scene_prepare_blocks(scene, &chunk, NULL));
    const cb_snapshot expected = last_snapshot;
    assert_int_equal(expected.opaque[0x23] >> 4 & 1, bytes[0x234] == 1);
    assert_true(expected.has_faces);
    last_snapshot = (cb_snapshot){0};
    chunk.blocks = &shorts[CB_CHUNK_BLOCKS - 1];
    chunk.id_bytes = 2;
    memcpy(chunk.strides, (int32_t[]){-1, -256, -16}, sizeof chunk.strides);
    cb_scene_discard(scene, cb_scene_prepare_blocks(scene, &chunk, NULL));
    assert_last_snapshot_is(&expected);
    cb_scene_destroy(scene);
}

TEST(rows_give_every_face_and_more_only_between_clear_blocks)
{
    cb_scene *scene = make_spy();
    landscape *land = landscape_make(7);
    cb_world *world = landscape_world(land);
    for (int index = 0; index < CHUNKS; index++) {
        const cb_snapshot exact = world_snapshot(world, landscape_chunk(land, index).pos);
        cb_chunk_rows rows = {.size = sizeof rows,
                              .pos = exact.pos,
                              .opaque = exact.opaque,
                              .drawn = exact.surface,
                              .has_entity = true};
        for (int side = 0; side < CB_SIDES; side++)
            rows.borders[side] = exact.border[side];
        cb_scene_discard(scene, cb_scene_prepare_rows(scene, &rows, NULL));
        assert_memory_equal(last_snapshot.surface, exact.surface, sizeof exact.surface);
        for (int i = 0; i < CB_SIDES * CB_CHUNK_ROWS; i++) {
            const int side = i / CB_CHUNK_ROWS, row = i % CB_CHUNK_ROWS;
            const unsigned given = last_snapshot.faces[side][row];
            assert_int_equal(given & (exact.opaque[row] | exact.faces[side][row]),
                             exact.faces[side][row]);
        }
    }
    cb_world_destroy(world);
    free(land);
    cb_scene_destroy(scene);
}

/* A cube of one clear block, three chunks wide, and whether its middle chunk is kept. */
TEST(faces_between_equal_clear_blocks_count_unless_the_block_is_seamless)
{
    static const uint8_t CLASSES[2] = {CB_AIR, CB_CLEAR};
    static cb_block ids[CB_CHUNK_BLOCKS];
    for (int i = 0; i < CB_CHUNK_BLOCKS; i++)
        ids[i] = 1;
    cb_camera camera;
    require(cb_camera_from_pose(&camera, &(cb_pose){8, 8, -3, 0, 0, 0}, &(cb_lens){70, 64, 64, 1},
                                NULL));
    for (int way = 0; way < 3; way++) {
        const bool is_seamless = way == 2;
        const uint8_t seamless[2] = {1, is_seamless};
        const cb_chunk_blocks chunk = {sizeof chunk,
                                       .blocks = ids,
                                       .borders = {ids, ids, ids, ids, ids, ids},
                                       .classes = CLASSES,
                                       .id_count = 2,
                                       .id_bytes = 2,
                                       .strides = {1, 256, 16},
                                       .seamless = way ? seamless : NULL};
        cb_culler *culler = cb_culler_create("beam", 1, NULL);
        require(culler &&
                cb_scene_commit(culler->scene, cb_scene_prepare_blocks(culler->scene, &chunk, NULL),
                                NULL));
        assert_int_equal(cb_culler_run(culler, &camera, 0)->count, !is_seamless);

        cb_world *world = cb_world_create();
        cb_block block;
        require(world && cb_world_add_block(world, "leaves", CB_CLEAR, &block, NULL) &&
                (!way || cb_world_set_seamless(world, block, is_seamless, NULL)) &&
                cb_world_fill(world, &(cb_block_box){{-16, -16, -16}, {32, 32, 32}}, block, NULL,
                              NULL) &&
                cb_culler_load_world(culler, world, NULL));
        const cb_cull_result *result = cb_culler_run(culler, &camera, 0);
        bool has_middle = false;
        for (size_t i = 0; i < result->count; i++)
            has_middle |= cb_pos_equal(result->chunks[i], chunk.pos);
        assert_int_equal(has_middle, !is_seamless);
        cb_world_destroy(world);
        cb_culler_destroy(culler);
    }
}

static void assert_refused(const cb_scene *scene, const cb_chunk_blocks *chunk, const char *cause)
{
    cb_error error;
    assert_null(cb_scene_prepare_blocks(scene, chunk, &error));
    if (!strstr(error.message, cause))
        fail_msg("expected \"%s\" in: %s", cause, error.message);
}

TEST(a_bad_chunk_is_refused_with_its_place_and_cause)
{
    cb_scene *scene = make_scene(NULL, DISTANCE);
    landscape *land = landscape_make(1);
    const cb_chunk_blocks good = landscape_chunk(land, 0);
    cb_chunk_blocks bad = good;
    bad.size = 0;
    assert_refused(scene, &bad, "sizeof(cb_chunk_blocks)");
    bad = good, bad.id_bytes = 3;
    assert_refused(scene, &bad, "chunk -2,-1,-2: id_bytes is 3");
    bad = good, bad.strides[1] = 0;
    assert_refused(scene, &bad, "stride");
    bad = good, bad.pos.y = INT32_MIN;
    assert_refused(scene, &bad, "past the limit");
    bad = good, bad.classes = (const uint8_t[KINDS]){9, 9, 9, 9, 9, 9};
    assert_refused(scene, &bad, "unknown class 9");
    bad = good, bad.overhangs = (const float[KINDS]){NAN, NAN, NAN, NAN, NAN, NAN};
    assert_refused(scene, &bad, "overhang");
    land->ids[17][3][3] = KINDS; /* in a border */
    assert_refused(scene, &good, "id 6, but id_count is 6");

    /* A later release's struct is taken as long as it uses nothing new. */
    struct {
        cb_chunk_rows rows;
        uint64_t later;
    } longer = {.rows = {.size = sizeof longer}};
    assert_true(cb_scene_commit(scene, cb_scene_prepare_rows(scene, &longer.rows, NULL), NULL));
    longer.later = 1;
    assert_null(cb_scene_prepare_rows(scene, &longer.rows, NULL));
    free(land);
    cb_scene_destroy(scene);
}

/* ---- Views ---- */

enum { FRAMES = 40 };

typedef struct viewer {
    cb_view *view;
    uint64_t seed, digests[FRAMES];
} viewer;

static void *watch(void *argument)
{
    viewer *self = argument;
    cb_random random = {self->seed};
    for (int frame = 0; frame < FRAMES; frame++) {
        const cb_camera camera = landscape_camera(&random);
        uint8_t visible;
        self->digests[frame] = cull_digest(self->view, &camera);
        cb_view_test_boxes(self->view, &(cb_box){{3, -2, 3}, {5, 4, 5}}, 1, &visible);
        self->digests[frame] += visible;
    }
    return NULL;
}

TEST(views_on_several_threads_each_answer_as_a_culler_of_their_own)
{
    landscape *land = landscape_make(2);
    cb_world *world = landscape_world(land);
    for (const char *const *spec = SPECS; *spec; spec++) {
        cb_scene *scene = make_scene(*spec, DISTANCE);
        /* One view is made before the chunks arrive, and the others after. */
        viewer viewers[3] = {{cb_view_create(scene, NULL), 0, {0}}};
        require(landscape_commit(land, scene, NULL));
        pthread_t threads[3];
        for (int i = 1; i < 3; i++)
            viewers[i] = (viewer){cb_view_create(scene, NULL), (uint64_t)i, {0}};
        for (int i = 0; i < 3; i++)
            require(viewers[i].view && pthread_create(&threads[i], NULL, watch, &viewers[i]) == 0);
        const cb_chunk_blocks chunk = landscape_chunk(land, 0);
        cb_scene_discard(scene, cb_scene_prepare_blocks(scene, &chunk, NULL));

        cb_culler *culler = cb_culler_create(*spec, DISTANCE, NULL);
        require(culler && cb_culler_load_world(culler, world, NULL));
        for (int i = 0; i < 3; i++) {
            viewer alone = {culler->view, (uint64_t)i, {0}};
            watch(&alone);
            pthread_join(threads[i], NULL);
            assert_memory_equal(viewers[i].digests, alone.digests, sizeof alone.digests);
            assert_int_not_equal(alone.digests[0] ^ alone.digests[1],
                                 alone.digests[2] ^ alone.digests[3]);
        }
        cb_view_destroy(viewers[1].view);
        cb_culler_destroy(culler);
        cb_scene_destroy(scene);
    }
    cb_world_destroy(world);
    free(land);
}

static void *prepare_all(void *scene)
{
    static const uint16_t ROWS[CB_CHUNK_ROWS] = {1};
    const cb_chunk_rows rows = {.size = sizeof rows, .opaque = ROWS};
    size_t made = 0;
    for (int i = 0; i < 300; i++) {
        cb_prepared *prepared = cb_scene_prepare_rows(scene, &rows, NULL);
        made += prepared != NULL;
        cb_scene_discard(scene, prepared);
    }
    return made == 300 ? scene : NULL;
}

/* The atomic count of bytes orders most accesses for ThreadSanitizer. It sees a race only if the
 * mesher is held between two counts while a map grows, which yielding in the allocator brings
 * about.
 */
static void *allocate_slowly(void *user, size_t size, size_t alignment)
{
    (void)user;
    sched_yield();
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void release(void *user, void *block, size_t size)
{
    (void)user, (void)size;
    free(block);
}

TEST(a_thread_prepares_while_the_maps_grow_and_are_emptied)
{
    for (const char *const *spec = SPECS; *spec; spec++) {
        const cb_scene_setup setup = {sizeof setup, 8, *spec, allocate_slowly, .release = release};
        cb_scene *scene = cb_scene_create(&setup, NULL);
        pthread_t mesher;
        require(scene && pthread_create(&mesher, NULL, prepare_all, scene) == 0);
        for (int32_t x = 0; x < 70; x++)
            require(cb_scene_invalidate(scene, (cb_chunk_pos){8 * x, 0, 0}, false, NULL));
        cb_scene_reset(scene);
        void *outcome;
        pthread_join(mesher, &outcome);
        assert_ptr_equal(outcome, scene);
        cb_scene_destroy(scene);
    }
}

TEST(a_culler_without_views_of_its_own_serves_one_at_a_time)
{
    cb_scene *scene = make_scene("frustum", DISTANCE);
    scene->states[0].table.create_view = NULL;
    cb_error error;
    cb_view *first = cb_view_create(scene, NULL);
    assert_non_null(first);
    assert_null(cb_view_create(scene, &error));
    assert_non_null(strstr(error.message, "one view at a time"));
    cb_view_destroy(first);
    assert_non_null(cb_view_create(scene, NULL));
    cb_scene_destroy(scene);
}

TEST(a_list_outlasts_commits_and_a_reset_empties_the_scene)
{
    cb_scene *scene = make_scene("frustum", 20);
    cb_view *view = cb_view_create(scene, NULL);
    cb_camera camera;
    require(view && cb_camera_from_pose(&camera, &(cb_pose){0}, &(cb_lens){70, 64, 64, 20}, NULL));
    require(cb_scene_invalidate(scene, (cb_chunk_pos){0, 0, 7}, false, NULL));
    const cb_chunk_pos *chunks;
    size_t count;
    require(cb_view_cull(view, &camera, &chunks, &count, NULL) && count == 1);
    const uint64_t revision = cb_scene_revision(scene);
    for (int i = 0; i < 1600; i++)
        require(
            cb_scene_invalidate(scene, (cb_chunk_pos){i % 40 - 20, -1, i / 40 - 20}, false, NULL));
    assert_true(cb_scene_revision(scene) > revision);
    assert_true(cb_pos_equal(chunks[0], (cb_chunk_pos){0, 0, 7}));
    require(cb_view_cull(view, &camera, &chunks, &count, NULL) && count > 200);
    cb_scene_reset(scene);
    require(cb_view_cull(view, &camera, &chunks, &count, NULL));
    assert_int_equal(count, 0);
    cb_scene_destroy(scene);
}

static void assert_handles(const landscape *land, const cb_chunk_pos *chunks,
                           const uint64_t *handles, size_t count)
{
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++) {
        const int index = ((chunks[i].y + 1) * ACROSS + chunks[i].z + 2) * ACROSS + chunks[i].x + 2;
        assert_int_equal(handles[i], chunks[i].y < 1 ? landscape_chunk(land, index).handle : 0);
    }
}

TEST(every_list_gives_back_the_handles_of_its_chunks)
{
    landscape *land = landscape_make(5);
    cb_scene *scene = make_scene("beam", DISTANCE);
    cb_view *view = cb_view_create(scene, NULL);
    cb_shadow *shadow = view ? cb_shadow_create(view, NULL) : NULL;
    /* An invalidated chunk keeps its handle, and one that is new has none. */
    require(shadow && landscape_commit(land, scene, NULL) &&
            cb_scene_invalidate(scene, (cb_chunk_pos){0, 0, 0}, false, NULL) &&
            cb_scene_invalidate(scene, (cb_chunk_pos){0, 1, 0}, false, NULL));
    const cb_chunk_pos *chunks, *casters;
    size_t count, caster_count;
    const cb_region_query query = {sizeof query, DISTANCE, .eyes = {{8, 50, 8}, {9, 51, 9}}};
    require(cb_view_cull_region(view, &query, &chunks, &count, NULL));
    assert_handles(land, chunks, cb_view_handles(view), count);

    cb_camera camera;
    require(cb_camera_from_pose(&camera, &(cb_pose){8, 50, 8, 0, 90, 0},
                                &(cb_lens){90, 64, 64, DISTANCE}, NULL) &&
            cb_view_cull(view, &camera, &chunks, &count, NULL) &&
            cb_shadow_cull(shadow, &(cb_sun){sizeof(cb_sun), .toward = {1, 2, 0}}, &casters,
                           &caster_count, NULL));
    /* They outlast changes, even those that make the lists grow. */
    cb_scene_reset(scene);
    for (int i = 0; i < 400; i++)
        require(cb_scene_invalidate(scene, (cb_chunk_pos){i % 20, 0, i / 20}, false, NULL));
    assert_handles(land, chunks, cb_view_handles(view), count);
    assert_handles(land, casters, cb_shadow_handles(shadow), caster_count);
    cb_scene_destroy(scene);
    free(land);
}

static void give_floors(void *store, const cb_cull_request *request, cb_cull_result *result)
{
    cb_camera cube = *request->camera;
    cube.range = CB_RANGE_CUBE;
    cb_store_keep_candidates(store, &cube, result);
    for (size_t i = 0; i < result->count; i++)
        result->floors[i] = (uint8_t)(10 + result->chunks[i].z);
    result->has_floors = true;
}

/* A row of chunks runs away from the eye, and out of its round range. The nearest has a model that
 * sticks out, and the fourth counts on a block that the third lacks. */
TEST(floors_stay_with_their_chunks_but_for_models_and_what_is_behind_a_breach)
{
    static const uint16_t WALL[CB_CHUNK_ROWS] = {0x8001}, BORDER[16] = {16};
    cb_scene *scene = make_scene("frustum", DISTANCE);
    scene->states[0].table.cull = give_floors;
    for (int32_t z = -5; z < 0; z++) {
        const cb_chunk_rows rows = {sizeof rows, {0, 0, z}, WALL, WALL, .overhang = z == -1};
        require(cb_scene_commit(scene, cb_scene_prepare_rows(scene, &rows, NULL), NULL));
    }
    static const uint16_t FAR_END[CB_CHUNK_ROWS] = {[15] = 16};
    const cb_chunk_rows fourth = {sizeof fourth, {0, 0, -4}, FAR_END, .borders[CB_POS_Z] = BORDER};
    cb_view *view = cb_view_create(scene, NULL);
    cb_camera camera;
    const cb_chunk_pos *chunks;
    size_t count;
    require(view && cb_scene_commit(scene, cb_scene_prepare_rows(scene, &fourth, NULL), NULL) &&
            cb_camera_from_pose(&camera, &(cb_pose){8, 8, 8, 180, 0, 0},
                                &(cb_lens){70, 64, 64, DISTANCE}, NULL) &&
            cb_camera_set_range(&camera, CB_RANGE_SPHERE, 70, NULL) &&
            cb_view_cull(view, &camera, &chunks, &count, NULL));
    assert_int_equal(count, 4);
    assert_memory_equal(cb_view_floors(view), ((uint8_t[]){0, 8, 0, 0}), 4);
    cb_scene_destroy(scene);
}

/* ---- Worlds ---- */

static int times_kept(cb_view *view, const cb_pose *pose, int32_t distance, cb_chunk_pos pos)
{
    cb_camera camera;
    const cb_chunk_pos *chunks;
    size_t count;
    require(cb_camera_from_pose(&camera, pose, &(cb_lens){70, 1920, 1080, distance}, NULL));
    require(cb_view_cull(view, &camera, &chunks, &count, NULL));
    int times = 0;
    for (size_t i = 0; i < count; i++)
        times += cb_pos_equal(chunks[i], pos);
    return times;
}

static void fill(cb_world *world, cb_block_box box, cb_block block)
{
    require(cb_world_fill(world, &box, block, NULL, NULL));
}

TEST(loading_a_world_again_leaves_nothing_of_the_last)
{
    const cb_pose pose = {8, 8, 8, 0, 0, 0};
    const cb_chunk_pos wall = {0, 0, 1}, target = {0, 0, 4};
    const cb_block_box wall_box = {{-64, -64, 16}, {80, 80, 32}};
    for (const char *const *spec = SPECS; *spec; spec++) {
        cb_world *world = cb_world_create();
        cb_culler *culler = cb_culler_create(*spec, DISTANCE, NULL);
        cb_block stone;
        require(world && culler && cb_world_add_block(world, "stone", CB_OPAQUE, &stone, NULL));
        fill(world, wall_box, stone);
        fill(world, (cb_block_box){{0, 0, 64}, {16, 16, 80}}, stone);
        require(cb_culler_load_world(culler, world, NULL));
        assert_int_equal(times_kept(culler->view, &pose, DISTANCE, wall), 1);
        fill(world, wall_box, 0);
        require(cb_culler_load_world(culler, world, NULL));
        assert_int_equal(times_kept(culler->view, &pose, DISTANCE, wall), 0);
        assert_int_equal(times_kept(culler->view, &pose, DISTANCE, target), 1);
        cb_culler_destroy(culler);
        cb_world_destroy(world);
    }
}

/* A statue two blocks tall stands behind a wall that hides just those two. */
TEST(a_model_that_sticks_out_keeps_its_chunk)
{
    const cb_pose pose = {0.5, 19.2, 0.5, 0, 0, 0};
    const cb_chunk_pos statue_chunk = {0, 1, 2};
    cb_world *world = cb_world_create();
    cb_culler *culler = cb_culler_create("beam:quality=best", 12, NULL);
    cb_block stone, statue;
    require(world && culler && cb_world_add_block(world, "stone", CB_OPAQUE, &stone, NULL) &&
            cb_world_add_block(world, "statue", CB_CLEAR, &statue, NULL));
    fill(world, (cb_block_box){{-64, 0, -16}, {64, 16, 96}}, stone);
    fill(world, (cb_block_box){{-64, 16, 16}, {64, 19, 20}}, stone);
    fill(world, (cb_block_box){{0, 16, 40}, {1, 18, 41}}, statue);
    require(cb_culler_load_world(culler, world, NULL));
    assert_int_equal(times_kept(culler->view, &pose, 12, statue_chunk), 0);
    require(cb_world_set_overhang(world, statue, 1, NULL));
    require(cb_culler_update_chunk(culler, world, statue_chunk, NULL));
    assert_int_equal(times_kept(culler->view, &pose, 12, statue_chunk), 1);
    assert_int_equal(times_kept(culler->view, &(cb_pose){0.5, 17, 30, 0, 0, 0}, 12, statue_chunk),
                     1);
    assert_int_equal(times_kept(culler->view, &(cb_pose){0.5, 17, 8, 0, 0, 0}, 12, statue_chunk),
                     0);
    require(cb_world_set_overhang(world, statue, 0, NULL));
    require(cb_culler_update_chunk(culler, world, statue_chunk, NULL));
    assert_int_equal(times_kept(culler->view, &pose, 12, statue_chunk), 0);
    assert_false(cb_world_set_overhang(world, statue, -1, NULL));
    cb_culler_destroy(culler);
    cb_world_destroy(world);
}

TEST(a_model_keeps_its_chunk_from_behind_the_eye_and_from_beyond_the_range)
{
    static const uint16_t CORNER[CB_CHUNK_ROWS] = {[CB_CHUNK_ROWS - 1] = 0x8000};
    for (const char *const *spec = SPECS; *spec; spec++) {
        cb_scene *scene = make_scene(*spec, 1);
        cb_view *view = cb_view_create(scene, NULL);
        for (int overhang = 0; overhang <= 6; overhang += 6) {
            cb_chunk_rows rows = {
                .size = sizeof rows, .drawn = CORNER, .overhang = (float)overhang};
            require(view &&
                    cb_scene_commit(scene, cb_scene_prepare_rows(scene, &rows, NULL), NULL));
            const cb_pose past = {15, 15, 18, 0, 0, 0}, away = {15, 15, 30, 0, 0, 0};
            assert_int_equal(times_kept(view, &past, 1, rows.pos), overhang > 0);
            assert_int_equal(times_kept(view, &away, 1, rows.pos), 0);
            assert_int_equal(times_kept(view, &past, 0, rows.pos), 0); /* itself out of range */
        }
        /* The eye looks straight out of the range, and only the part of the model there shows. */
        assert_int_equal(times_kept(view, &(cb_pose){15, 15, 15.99, 0, 0, 0}, 0, (cb_chunk_pos){0}),
                         1);
        cb_scene_destroy(scene);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_of_ids_gives_the_faces_that_a_world_does),
        cmocka_unit_test(ids_of_every_width_and_direction_are_read),
        cmocka_unit_test(rows_give_every_face_and_more_only_between_clear_blocks),
        cmocka_unit_test(faces_between_equal_clear_blocks_count_unless_the_block_is_seamless),
        cmocka_unit_test(a_bad_chunk_is_refused_with_its_place_and_cause),
        cmocka_unit_test(views_on_several_threads_each_answer_as_a_culler_of_their_own),
        cmocka_unit_test(a_thread_prepares_while_the_maps_grow_and_are_emptied),
        cmocka_unit_test(a_culler_without_views_of_its_own_serves_one_at_a_time),
        cmocka_unit_test(a_list_outlasts_commits_and_a_reset_empties_the_scene),
        cmocka_unit_test(every_list_gives_back_the_handles_of_its_chunks),
        cmocka_unit_test(floors_stay_with_their_chunks_but_for_models_and_what_is_behind_a_breach),
        cmocka_unit_test(loading_a_world_again_leaves_nothing_of_the_last),
        cmocka_unit_test(a_model_that_sticks_out_keeps_its_chunk),
        cmocka_unit_test(a_model_keeps_its_chunk_from_behind_the_eye_and_from_beyond_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
