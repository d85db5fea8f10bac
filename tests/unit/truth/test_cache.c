#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/unit.h"
#include "tool/score/truth/cache.h"
#include "tool/score/truth/truth.h"
#include "tool/system/file.h"
#include "unit/property/scenario.h"

static char home[256];
static scenario scene;
static cb_world *world;
static cb_camera camera;
static cb_error error;

static int set_up(void **state)
{
    (void)state;
    const char *folder = getenv("TMPDIR");
    snprintf(home, sizeof home, "%s/cullbench-XXXXXX", folder && *folder == '/' ? folder : "/tmp");
    require(mkdtemp(home));
    setenv("XDG_CACHE_HOME", home, 1);
    unsetenv("CULLBENCH_NO_CACHE");
    scene = (scenario){
        .boxes = {{{{-20, -3, 20}, {20, 3, 22}}, STONE}},
        .box_count = 1,
        .frames = {{.fov = 70, .distance = 3}},
        .width_px = 64,
        .height_px = 36,
    };
    world = scenario_world(&scene);
    camera = scenario_camera(&scene, 0);
    return 0;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    cb_world_destroy(world);
    return nftw(home, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

/* Whether a new caster found the answer in the cache. Either way it must be the right one. */
static bool is_cached(const cb_camera *view)
{
    cb_truth *keeper = cb_truth_create(&(cb_truth_options){.cache = true});
    cb_truth *plain = cb_truth_create(&(cb_truth_options){0});
    cb_truth_result found, expected;
    require(keeper && cb_truth_cast(keeper, world, view, &found, &error));
    require(plain && cb_truth_cast(plain, world, view, &expected, &error));
    const size_t count = expected.chunks.count;
    require(!expected.cached && count > 0 && found.chunks.count == count);
    assert_memory_equal(found.chunks.items, expected.chunks.items, count * sizeof(cb_chunk_pos));
    assert_memory_equal(found.pixels, expected.pixels, count * sizeof(cb_pixel));
    cb_truth_destroy(keeper);
    cb_truth_destroy(plain);
    return found.cached;
}

/* Returns how many files the cache holds, and names the first. */
static size_t list_files(char first[PATH_MAX])
{
    snprintf(first, PATH_MAX, "%s/cullbench/*/*/*", home);
    glob_t found;
    const size_t count = glob(first, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    if (count > 0)
        snprintf(first, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

TEST(an_answer_is_reused_only_for_the_same_camera)
{
    assert_false(is_cached(&camera));
    assert_true(is_cached(&camera));
    cb_camera other;
    double *const reals[] = {&other.eye[0],     &other.eye[1],     &other.eye[2],
                             &other.right[1],   &other.up[2],      &other.forward[0],
                             &other.tan_half_x, &other.tan_half_y, &other.near_plane};
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
        other = camera;
        *reals[i] += 1e-9;
        assert_false(is_cached(&other));
    }
    int32_t *const wholes[] = {&other.width_px, &other.height_px, &other.distance};
    for (size_t i = 0; i < sizeof wholes / sizeof *wholes; i++) {
        other = camera;
        *wholes[i] += 1;
        assert_false(is_cached(&other));
    }
}

TEST(only_changes_within_range_make_a_new_answer)
{
    assert_false(is_cached(&camera));
    require(cb_world_fill(world, &(cb_block_box){{0, 0, 99}, {1, 1, 100}}, STONE, NULL, &error));
    assert_true(is_cached(&camera));
    require(cb_world_fill(world, &(cb_block_box){{0, 0, 20}, {1, 1, 21}}, GLASS, NULL, &error));
    assert_false(is_cached(&camera));
    require(cb_world_add_entity(world, (cb_chunk_pos){0, 0, 0}, &error));
    assert_false(is_cached(&camera));
}

static void overwrite(const char *path, const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

TEST(every_truncated_or_altered_file_is_ignored_and_replaced)
{
    char path[PATH_MAX];
    cb_bytes good;
    assert_false(is_cached(&camera));
    require(list_files(path) == 1 && cb_file_read(path, 1 << 20, &good, &error));
    for (size_t i = 0; i < good.size; i++) {
        overwrite(path, good.data, i);
        assert_false(is_cached(&camera));
        good.data[i] ^= 1;
        overwrite(path, good.data, good.size);
        good.data[i] ^= 1;
        assert_false(is_cached(&camera));
    }
    require(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    assert_false(is_cached(&camera));
    assert_true(is_cached(&camera));

    /* A whole answer to another question. */
    require(unlink(path) == 0);
    camera.distance++;
    assert_false(is_cached(&camera));
    require(list_files(path) == 1);
    overwrite(path, good.data, good.size);
    assert_false(is_cached(&camera));
    cb_bytes_free(&good);
}

TEST(a_cache_that_is_off_or_unwritable_changes_nothing)
{
    char path[PATH_MAX];
    setenv("CULLBENCH_NO_CACHE", "1", 1);
    assert_false(is_cached(&camera));
    assert_int_equal(list_files(path), 0);

    unsetenv("CULLBENCH_NO_CACHE");
    snprintf(path, sizeof path, "%s/cullbench", home);
    overwrite(path, (const uint8_t *)"in the way", 10);
    assert_false(is_cached(&camera));
    assert_false(is_cached(&camera));
}

TEST(the_cache_stops_growing)
{
    char path[PATH_MAX], *folder = cb_cache_folder();
    require(folder);
    for (uint64_t i = 0; i < 300; i++)
        cb_cache_store(folder, (cb_cache_key){.low = i}, &(cb_sightings){0});
    assert_int_equal(list_files(path), 256);
    free(folder);
}

#define IN_A_NEW_HOME(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_NEW_HOME(an_answer_is_reused_only_for_the_same_camera),
        IN_A_NEW_HOME(only_changes_within_range_make_a_new_answer),
        IN_A_NEW_HOME(every_truncated_or_altered_file_is_ignored_and_replaced),
        IN_A_NEW_HOME(a_cache_that_is_off_or_unwritable_changes_nothing),
        IN_A_NEW_HOME(the_cache_stops_growing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
