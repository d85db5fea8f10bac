/* Times the ray caster against the reference, and checks that they agree.
 *
 *     bench-truth WORLD PATH FRAMES
 *
 * Prints a line for each of the first FRAMES frames: milliseconds for the reference, the caster on
 * one thread and the caster on all cores. Each caster is new, so it builds every face it needs. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "lib/view/camera.h"
#include "tool/paths/path.h"
#include "tool/worlds/import.h"
#include "unit/truth/reference.h"

static cb_error error;

static void check(bool ok)
{
    if (!ok) {
        fprintf(stderr, "bench-truth: %s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static double time_caster(const reference *expected, int threads)
{
    cb_truth_result result;
    const uint64_t start_ns = cb_now_ns();
    cb_truth *truth = cb_truth_create(&(cb_truth_options){.threads = threads});
    check(truth && cb_truth_cast(truth, expected->world, expected->camera, &result, &error));
    const double ms = (double)(cb_now_ns() - start_ns) / 1e6;
    error = (cb_error){CB_ERR_INPUT, "the caster and the reference disagree"};
    check(reference_agrees(expected, &result));
    cb_truth_destroy(truth);
    return ms;
}

int main(int argc, char **argv)
{
    error = (cb_error){CB_ERR_USAGE, "expected WORLD PATH FRAMES"};
    check(argc == 4);
    cb_world *world = cb_world_load(argv[1], NULL, NULL, &error);
    cb_path path = {0};
    check(world && cb_path_load(&path, argv[2], NULL, &error));
    const size_t wanted = strtoul(argv[3], NULL, 10);
    for (size_t i = 0; i < wanted && i < path.frame_count; i++) {
        const cb_lens lens = cb_frame_lens(&path.frames[i], &CB_DEFAULT_LENS);
        cb_camera camera;
        check(cb_camera_from_pose(&camera, &path.frames[i].pose, &lens, &error));
        const uint64_t start_ns = cb_now_ns();
        reference expected = reference_start(world, &camera);
        reference_cast_screen(&expected);
        const double reference_ms = (double)(cb_now_ns() - start_ns) / 1e6;
        const double one_thread_ms = time_caster(&expected, 1);
        printf("%.3f %.3f %.3f\n", reference_ms, one_thread_ms, time_caster(&expected, 0));
        reference_free(&expected);
    }
    cb_path_free(&path);
    cb_world_destroy(world);
    return EXIT_SUCCESS;
}
