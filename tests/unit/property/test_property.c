/* Every registered culler against the ray caster, on seeded random scenes. docs/truth.md lists the
 * environment variables that choose what runs. */
#include <stdio.h>
#include <string.h>

#include "support/unit.h"
#include "unit/property/checks.h"

#define QUICK_FRAMES 640

static scenario scene;
static spec_list specs;

/* More pixels find thinner gaps, and cost only the ray caster more. */
static void make_scene(uint64_t seed, const char *screen)
{
    scenario_make(&scene, seed);
    if (seed % 3 == 0)
        scenario_vary_near_planes(&scene);
    if (seed % 4 == 1)
        scene.range = seed % 8 == 1 ? CB_RANGE_CYLINDER : CB_RANGE_SPHERE;
    if (seed % 11 == 2)
        scenario_move_back(&scene);
    if (screen && *screen) {
        char *end;
        scene.width_px = (int32_t)strtol(screen, &end, 10);
        scene.height_px = *end == 'x' ? (int32_t)strtol(end + 1, &end, 10) : 0;
        if (*end || scene.width_px < 1 || scene.height_px < 1)
            fail_msg("CB_PROPERTY_SCREEN is \"%s\"; expected WxH", screen);
    } else if (seed % 5 == 0) {
        scene.width_px = seed % 25 ? 1920 : 3840;
        scene.height_px = seed % 25 ? 1080 : 2160;
    } else if (seed % 5 > 1) {
        scene.width_px *= 5;
        scene.height_px *= 5;
    }
}

static void print_tally(const tally *result)
{
    print_message("%zu frames with %zu visible chunks and %zu boxes. Of %zu answers, %zu dropped a "
                  "chunk, %zu hid a box and %zu were inconsistent\n",
                  result->frames, result->visible, result->boxes, result->culls,
                  result->faults[FALSE_CULL], result->faults[HIDDEN_BOX],
                  result->faults[INCONSISTENCY]);
}

/* Runs `check` on one in `share` of the scenarios asked for, and on at least one. */
static void run_scenarios(void (*check)(uint64_t seed, tally *result), uint64_t share)
{
    const uint64_t first = scenario_setting("CB_PROPERTY_SEED", 1);
    const uint64_t frames = scenario_setting("CB_PROPERTY_FRAMES", QUICK_FRAMES);
    tally result = {0};
    for (uint64_t i = 0; i == 0 || i * SCENARIO_FRAMES * share < frames; i++) {
        make_scene(first + i, getenv("CB_PROPERTY_SCREEN"));
        check(first + i, &result);
    }
    print_tally(&result);
    assert_true(result.culls > 0);
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        assert_int_equal(result.faults[kind], 0);
}

static void check_up_to_date(uint64_t seed, tally *result)
{
    specs_for_seed(&specs, seed, false);
    check_safety(&scene, &specs, false, result);
}

TEST(no_conservative_culler_hides_a_visible_chunk_or_box)
{
    run_scenarios(check_up_to_date, 1);
}

static void check_lagging(uint64_t seed, tally *result)
{
    specs_for_seed(&specs, seed, false);
    check_safety(&scene, &specs, true, result);
}

TEST(nor_does_one_while_its_chunks_wait_to_be_rebuilt)
{
    run_scenarios(check_lagging, 2);
}

static void check_beams_regions(uint64_t seed, tally *result)
{
    specs_for_seed(&specs, seed, false);
    int count = 0;
    for (int i = 0; i < specs.count; i++)
        if (strncmp(specs.items[i], "beam", 4) == 0)
            memmove(specs.items[count++], specs.items[i], sizeof specs.items[i]);
    specs.count = count;
    check_regions(&scene, &specs, seed % 2, result);
}

TEST(no_region_query_hides_what_a_ray_from_its_box_reaches)
{
    const char *only = getenv("CB_PROPERTY_SPEC");
    if (only && *only && strncmp(only, "beam", 4) != 0)
        skip();
    run_scenarios(check_beams_regions, 2);
}

static void check_views(uint64_t seed, tally *result)
{
    specs_for_seed(&specs, seed, true);
    check_used_views(&scene, &specs, result);
}

TEST(a_used_view_answers_as_a_new_one_does)
{
    run_scenarios(check_views, 4);
}

static void check_repeats(uint64_t seed, tally *result)
{
    specs_for_seed(&specs, seed, true);
    check_sameness(&scene, &specs, result);
}

TEST(answers_depend_on_neither_instruction_set_nor_position_nor_history)
{
    run_scenarios(check_repeats, 8);
}

/* Without its inset, raster is wrong only about gaps thinner than a pixel of its buffer. */
TEST(the_quick_scenarios_catch_raster_without_its_inset)
{
    specs = (spec_list){.items = {"raster:inset=0"}, .count = 1};
    tally result = {.quiet = true};
    for (uint64_t seed = 1; seed <= QUICK_FRAMES / SCENARIO_FRAMES; seed++) {
        make_scene(seed, NULL);
        check_safety(&scene, &specs, false, &result);
        if (result.faults[FALSE_CULL] > 0 && result.faults[HIDDEN_BOX] > 0)
            return;
    }
    print_tally(&result);
    fail();
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_conservative_culler_hides_a_visible_chunk_or_box),
        cmocka_unit_test(nor_does_one_while_its_chunks_wait_to_be_rebuilt),
        cmocka_unit_test(no_region_query_hides_what_a_ray_from_its_box_reaches),
        cmocka_unit_test(a_used_view_answers_as_a_new_one_does),
        cmocka_unit_test(answers_depend_on_neither_instruction_set_nor_position_nor_history),
        cmocka_unit_test(the_quick_scenarios_catch_raster_without_its_inset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
