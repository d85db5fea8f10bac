#include "unit/property/checks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "base/error.h"
#include "base/world/snapshot.h"
#include "lib/view/camera.h"
#include "support/unit.h"
#include "unit/property/probes.h"
#include "unit/reuse/maze.h"

#define MAX_REPORTS 4 /* of each kind */

static cb_error error;

/* A scenario's world, and cullers that follow it. */
typedef struct player {
    const scenario *scene;
    cb_world *world;
    cb_culler *cullers[MAX_SPECS];
    int culler_count;
    cb_pos_list stale; /* invalidated, and waiting to be rebuilt */
    cb_random random;
    cb_pos_list kept;
} player;

static void CB_PRINTF(6, 7) report(tally *result, fault kind, const scenario *scene, int frame,
                                   const char *spec, const char *format, ...)
{
    if (++result->faults[kind] > MAX_REPORTS || result->quiet)
        return;
    fprintf(stderr, "CB_PROPERTY_SEED=%" PRIu64 " CB_PROPERTY_SPEC=%s\n  frame %d: ", scene->seed,
            spec, frame);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fprintf(stderr, "\n  cullbench run %s --truth --culler %s\n", scenario_save(scene, frame),
            spec);
}

static void rebuild(player *self, cb_chunk_pos pos)
{
    for (int i = 0; i < self->culler_count; i++)
        require(cb_culler_rebuild(self->cullers[i], self->world, pos, &error));
}

static void invalidate(player *self, cb_chunk_pos pos, bool still_hides)
{
    for (int i = 0; i < self->culler_count; i++)
        require(cb_culler_invalidate(self->cullers[i], pos, still_hides, &error));
    require(cb_pos_list_push(&self->stale, pos));
}

/* One chunk in `stale_one_in` is only announced; 0 for none. */
static void load(player *self, int32_t stale_one_in)
{
    cb_pos_list all = {0};
    require(cb_world_list(self->world, &all, &error));
    for (size_t i = 0; i < all.count; i++) {
        if (stale_one_in && one_in(&self->random, stale_one_in))
            invalidate(self, all.items[i], i % 2);
        else
            rebuild(self, all.items[i]);
    }
    cb_pos_list_free(&all);
}

static void open_player(player *self, const scenario *scene, const spec_list *specs, cb_isa isa)
{
    *self = (player){.scene = scene, .world = scenario_world(scene), .random = {scene->seed}};
    for (int i = 0; i < specs->count; i++)
        self->cullers[self->culler_count++] = open_spec(specs->items[i], isa, scene->max_distance);
}

static void close_player(player *self)
{
    for (int i = 0; i < self->culler_count; i++)
        cb_culler_destroy(self->cullers[i]);
    cb_world_destroy(self->world);
    cb_pos_list_free(&self->stale);
    cb_pos_list_free(&self->kept);
}

static void rebuild_some_stale(player *self)
{
    size_t left = 0;
    for (size_t i = 0; i < self->stale.count; i++) {
        if (one_in(&self->random, 3))
            rebuild(self, self->stale.items[i]);
        else
            self->stale.items[left++] = self->stale.items[i];
    }
    self->stale.count = left;
}

static void play_edits(player *self, int frame, bool lagging)
{
    rebuild_some_stale(self);
    const scenario_frame *view = &self->scene->frames[frame];
    for (int i = 0; i < view->edit_count; i++) {
        const scenario_box *edit = &view->edits[i];
        cb_pos_list affected = {0};
        require(cb_world_fill(self->world, &edit->box, edit->block, &affected, &error));
        for (size_t k = 0; k < affected.count; k++) {
            if (lagging && cb_world_chunk(self->world, affected.items[k]))
                invalidate(self, affected.items[k], edit->block == STONE);
            else
                rebuild(self, affected.items[k]);
        }
        cb_pos_list_free(&affected);
    }
}

/* Leaves the answer in self->kept, sorted. False if it named a chunk twice. */
static bool cull(player *self, int index, const cb_camera *camera, int frame)
{
    const cb_cull_result *answer = cb_culler_run(self->cullers[index], camera, frame);
    self->kept.count = 0;
    for (size_t i = 0; i < answer->count; i++)
        require(cb_pos_list_push(&self->kept, answer->chunks[i]));
    cb_pos_list_sort(&self->kept);
    return self->kept.count == answer->count;
}

/* What every culler must keep in one frame. */
typedef struct demand {
    int frame;
    cb_camera camera;
    cb_truth *floor_caster;
    cb_truth_result seen;
    cb_box boxes[MAX_PROBES];
    size_t box_count;
} demand;

/* This casts the frame again, so each culler gets it only now and then. */
static void check_floors(player *self, int index, const char *spec, const demand *need,
                         tally *result)
{
    const cb_cull_result *answer = cb_view_result(cb_culler_view(self->cullers[index]));
    cb_truth_result under;
    if (!answer->has_floors || (need->frame + index) % 4 != 0)
        return;
    require(cb_truth_cast_under_floors(need->floor_caster, self->world, &need->camera, answer,
                                       &under, &error));
    if (under.chunks.count > 0)
        report(result, FALSE_CULL, self->scene, need->frame, spec,
               "with --floors, pixel %d,%d sees a face under a floor", under.pixels[0].x,
               under.pixels[0].y);
}

static void check_frame(player *self, int index, const char *spec, const demand *need,
                        tally *result)
{
    const char *note = self->stale.count ? ", with stale chunks that the scene lacks" : "";
    if (!cull(self, index, &need->camera, need->frame))
        report(result, INCONSISTENCY, self->scene, need->frame, spec, "it gave a chunk twice%s",
               note);
    result->culls++;
    for (size_t i = 0; i < need->seen.chunks.count; i++) {
        const cb_chunk_pos pos = need->seen.chunks.items[i];
        if (cb_pos_list_has(&self->kept, pos))
            continue;
        report(result, FALSE_CULL, self->scene, need->frame, spec,
               "it dropped chunk %d,%d,%d, which pixel %d,%d sees%s", pos.x, pos.y, pos.z,
               need->seen.pixels[i].x, need->seen.pixels[i].y, note);
        return;
    }
    check_floors(self, index, spec, need, result);
    uint8_t visible[MAX_PROBES];
    cb_culler_test_boxes(self->cullers[index], need->boxes, need->box_count, visible);
    const uint8_t *hidden = memchr(visible, 0, need->box_count);
    if (hidden) {
        const cb_box *box = &need->boxes[hidden - visible];
        report(result, HIDDEN_BOX, self->scene, need->frame, spec,
               "it hid the box from %.17g,%.17g,%.17g to %.17g,%.17g,%.17g, which a ray reaches%s",
               box->min[0], box->min[1], box->min[2], box->max[0], box->max[1], box->max[2], note);
    }
}

void check_safety(const scenario *scene, const spec_list *specs, bool lagging, tally *result)
{
    player play;
    open_player(&play, scene, specs, CB_ISA_AUTO);
    load(&play, lagging && scene->seed % 2 ? 6 : 0);
    cb_truth *truth = cb_truth_create(&(cb_truth_options){.threads = 1});
    cb_truth *floor_caster = cb_truth_create(&(cb_truth_options){.threads = 1});
    require(truth && floor_caster);
    for (int frame = 0; frame < SCENARIO_FRAMES; frame++) {
        play_edits(&play, frame, lagging);
        demand need = {
            .frame = frame, .camera = scenario_camera(scene, frame), .floor_caster = floor_caster};
        require(cb_truth_cast(truth, play.world, &need.camera, &need.seen, &error));
        need.box_count =
            make_probes(play.world, &need.camera, &need.seen, &play.random, need.boxes);
        for (int i = 0; i < specs->count; i++)
            check_frame(&play, i, specs->items[i], &need, result);
        result->frames++;
        result->visible += need.seen.chunks.count;
        result->boxes += need.box_count;
    }
    cb_truth_destroy(truth);
    cb_truth_destroy(floor_caster);
    close_player(&play);
}

/* A box round the eye, from a point to the largest. Or else a point or a flat box beside the eye,
 * just short of a plane of blocks or just past one, where beams are at their thinnest. */
static cb_box eyes_around(const double eye[3], cb_random *random)
{
    static const double SIDES[] = {0, 0.2, 1.2, 1.2, 3, 8}, GAPS[] = {0, 2e-6, 1e-4, -2e-6, -1e-4};
    const double side = PICK(random, SIDES);
    const bool is_beside = one_in(random, 2);
    cb_box eyes;
    for (int axis = 0; axis < 3; axis++) {
        const double own = one_in(random, 4) ? 0 : side;
        double min = eye[axis] - cb_random_real(random, 0, own), max = fmax(min + own, eye[axis]);
        if (is_beside && !one_in(random, 3))
            min = max = round(eye[axis]) + PICK(random, GAPS);
        eyes.min[axis] = fmin(fmax(min, -CB_MAX_COORDINATE), CB_MAX_COORDINATE);
        eyes.max[axis] = fmin(fmax(max, -CB_MAX_COORDINATE), CB_MAX_COORDINATE);
    }
    return eyes;
}

static bool holds_point(const cb_box *box, const double point[3])
{
    bool holds = true;
    for (int axis = 0; axis < 3; axis++)
        holds &= box->min[axis] <= point[axis] && point[axis] <= box->max[axis];
    return holds;
}

/* If so, the camera sees no more than rays from its eye do. */
static bool is_open_up_to_the_near_plane(const cb_world *world, const cb_camera *camera)
{
    int32_t min[3], max[3];
    cb_camera_eye_to_near_blocks(camera, min, max);
    const cb_chunk_pos home = camera->chunk;
    for (int32_t y = min[1]; y <= max[1]; y++)
        for (int32_t z = min[2]; z <= max[2]; z++)
            for (int32_t x = min[0]; x <= max[0]; x++)
                if (cb_world_class_at(world, 16 * home.x + x, 16 * home.y + y, 16 * home.z + z) ==
                    CB_OPAQUE)
                    return false;
    return true;
}

void check_regions(const scenario *scene, const spec_list *specs, bool lagging, tally *result)
{
    enum { RAYS = 40 };
    player play;
    open_player(&play, scene, specs, CB_ISA_AUTO);
    load(&play, lagging ? 6 : 0);
    cb_truth *truth = cb_truth_create(&(cb_truth_options){.threads = 1});
    require(truth);
    for (int frame = 0; frame < SCENARIO_FRAMES; frame++) {
        play_edits(&play, frame, lagging);
        const cb_camera camera = scenario_camera(scene, frame);
        cb_truth_result seen = {0};
        if (camera.near_plane < 1 && is_open_up_to_the_near_plane(play.world, &camera))
            require(cb_truth_cast(truth, play.world, &camera, &seen, &error));
        for (int i = 0; i < specs->count; i++) {
            const cb_box eyes = eyes_around(camera.eye, &play.random);
            bool holds = region_holds_rays(play.cullers[i]->view, play.world, &play.random, &eyes,
                                           camera.distance, RAYS, &play.kept);
            for (size_t k = 0; holds_point(&eyes, camera.eye) && k < seen.chunks.count; k++)
                holds &= cb_pos_list_has(&play.kept, seen.chunks.items[k]);
            if (!holds)
                report(result, FALSE_CULL, scene, frame, specs->items[i],
                       "it hid what is seen from the region %.17g,%.17g,%.17g to %.17g,%.17g,%.17g",
                       eyes.min[0], eyes.min[1], eyes.min[2], eyes.max[0], eyes.max[1],
                       eyes.max[2]);
            result->culls++;
            result->boxes += RAYS;
        }
        result->frames++;
        result->visible += seen.chunks.count;
    }
    cb_truth_destroy(truth);
    close_player(&play);
}

/* A number that stands for a list in its order, and for which of some boxes are visible. */
static uint64_t digest(const cb_chunk_pos *chunks, size_t count, const uint8_t *visible,
                       size_t box_count)
{
    uint64_t hash = 1;
    for (size_t i = 0; i < count; i++)
        hash = cb_mix64(cb_mix64(cb_mix64(hash + (uint32_t)chunks[i].x) + (uint32_t)chunks[i].y) +
                        (uint32_t)chunks[i].z);
    for (size_t i = 0; i < box_count; i++)
        hash = cb_mix64(hash + visible[i]);
    return hash;
}

/* Asks for the region if there is one, and otherwise culls the frame. Either way it also tests a
 * box in each of the chunks round the eye's. 0 if the culler has no region query. */
static uint64_t ask_view(cb_view *view, const cb_camera *camera, const cb_box *eyes)
{
    enum { BOXES = 125 };
    cb_box boxes[BOXES];
    uint8_t visible[BOXES];
    for (int i = 0; i < BOXES; i++) {
        const int steps[3] = {i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2};
        for (int axis = 0; axis < 3; axis++) {
            boxes[i].min[axis] = camera->eye[axis] + 15 * steps[axis];
            boxes[i].max[axis] = boxes[i].min[axis] + 1;
        }
    }
    const cb_chunk_pos *chunks;
    size_t count;
    if (eyes) {
        const cb_region_query query = {sizeof query, camera->distance, *eyes, boxes,
                                       BOXES,        visible};
        if (!cb_view_cull_region(view, &query, &chunks, &count, &error)) {
            assert_int_equal(error.status, CB_ERR_UNSUPPORTED);
            return 0;
        }
    } else {
        require(cb_view_cull(view, camera, &chunks, &count, &error));
        cb_view_test_boxes(view, boxes, BOXES, visible);
    }
    return digest(chunks, count, visible, BOXES);
}

void check_used_views(const scenario *scene, const spec_list *specs, tally *result)
{
    /* Some cullers serve one view at a time, so the new views are those of a second player. */
    player used, fresh;
    open_player(&used, scene, specs, CB_ISA_AUTO);
    open_player(&fresh, scene, specs, CB_ISA_AUTO);
    load(&used, 0);
    load(&fresh, 0);
    for (int frame = 0; frame < SCENARIO_FRAMES; frame++) {
        play_edits(&used, frame, false);
        play_edits(&fresh, frame, false);
        const cb_camera camera = scenario_camera(scene, frame);
        const cb_box eyes = eyes_around(camera.eye, &used.random);
        const cb_box *region = frame % 2 ? &eyes : NULL;
        for (int i = 0; i < specs->count; i++) {
            cb_culler *twin = fresh.cullers[i];
            cb_view_destroy(twin->view);
            require((twin->view = cb_view_create(twin->scene, &error)));
            cb_view *view = used.cullers[i]->view;
            /* With reuse, it takes two frames to leave an answer behind. */
            for (int again = 0; again < 2; again++)
                ask_view(view, &camera, NULL);
            if (!region)
                cb_view_reset(view);
            if (ask_view(view, &camera, region) != ask_view(twin->view, &camera, region))
                report(result, INCONSISTENCY, scene, frame, specs->items[i],
                       "a used view answers a %s otherwise than a new one",
                       region ? "region query" : "frame");
            result->culls++;
        }
        result->frames++;
    }
    close_player(&used);
    close_player(&fresh);
}

typedef uint64_t answers[SCENARIO_FRAMES][MAX_SPECS];

/* Hashes the chunks kept, as offsets from the eye's chunk. */
static void answer_frame(player *self, int frame, answers hashes)
{
    const cb_camera camera = scenario_camera(self->scene, frame);
    for (int i = 0; i < self->culler_count; i++) {
        cull(self, i, &camera, frame);
        uint64_t hash = 1;
        for (size_t k = 0; k < self->kept.count; k++) {
            if (cb_in_range(&camera, self->kept.items[k]))
                hash = cb_mix64(hash + cb_range_index(&camera, self->kept.items[k]));
        }
        hashes[frame][i] = hash;
    }
}

/* The frames before `first` only edit the world, before the cullers have read it. */
static void answer(const scenario *scene, const spec_list *specs, cb_isa isa, int first,
                   answers hashes)
{
    player play;
    open_player(&play, scene, specs, isa);
    for (int frame = 0; frame <= first; frame++)
        scenario_edit(scene, frame, play.world);
    load(&play, 0);
    for (int frame = first; frame < SCENARIO_FRAMES; frame++) {
        if (frame > first)
            play_edits(&play, frame, false);
        answer_frame(&play, frame, hashes);
    }
    close_player(&play);
}

static void compare(const scenario *scene, const spec_list *specs, answers a, answers b,
                    const char *change, tally *result)
{
    for (int frame = 0; frame < SCENARIO_FRAMES; frame++) {
        for (int i = 0; i < specs->count; i++) {
            result->culls++;
            if (a[frame][i] != b[frame][i])
                report(result, INCONSISTENCY, scene, frame, specs->items[i],
                       "it keeps other chunks with isa=scalar than with %s", change);
        }
    }
}

void check_sameness(const scenario *scene, const spec_list *specs, tally *result)
{
    static answers expected, found;
    answer(scene, specs, CB_ISA_SCALAR, 0, expected);
    result->frames += SCENARIO_FRAMES;
    for (cb_isa isa = CB_ISA_SSE4; isa <= CB_ISA_SIMD128; isa++) {
        if (cb_isa_available(isa)) {
            answer(scene, specs, isa, 0, found);
            compare(scene, specs, expected, found, cb_isa_name(isa), result);
        }
    }

    memcpy(found, expected, sizeof found);
    answer(scene, specs, CB_ISA_AUTO, SCENARIO_FRAMES - 1, found);
    compare(scene, specs, expected, found, "a fresh load of the edited world", result);

    /* Toward zero, and by no multiple of 2 on any axis. */
    static scenario moved;
    moved = *scene;
    const cb_pose *eye = &scene->frames[0].pose;
    if (scenario_shift(&moved, (cb_chunk_pos){eye->x > 0 ? -1250001 : 1250001, eye->y > 0 ? -3 : 3,
                                              eye->z > 0 ? -62000005 : 62000005})) {
        answer(&moved, specs, CB_ISA_AUTO, 0, found);
        compare(scene, specs, expected, found, "everything moved by whole chunks", result);
    }
}
