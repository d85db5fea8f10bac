/* Delta debugging (Zeller and Hildebrandt, 2002): make the scene simpler, play it through a new
 * culler, and keep the change if the same chunk is still both dropped and visible. The steps go
 * from coarse to fine, so that the trials soon become cheap: frames, then whole chunks, then boxes.
 *
 * Taking boxes away is not enough to leave few, since a real hillside is hundreds of them and all
 * may be needed. So each is also grown as far as the hole allows, which swallows its neighbours. */
#include "tool/reduce/reduce.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/vector.h"
#include "tool/replay/player.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"

typedef struct reducer {
    const cb_reduce_options *options;
    cb_reduction *result; /* its draft is the best so far */
    cb_draft trial;
    cb_truth *truth;
    bool eye_in_rock; /* an eye in rock sees out of it, which would be another fault */
    uint64_t start_ns, deadline_ns;
    cb_error refusal; /* of the last trial that could not be played; CB_OK if none */
    bool failed;      /* with `error` */
    cb_error *error;
} reducer;

/* ---- Finding holes ---- */

static bool was_kept(const cb_cull_result *kept, cb_chunk_pos pos)
{
    for (size_t i = 0; i < kept->count; i++)
        if (cb_pos_equal(kept->chunks[i], pos))
            return true;
    return false;
}

static bool is_eye_in_rock(const cb_step *step)
{
    const double *eye = step->camera.eye;
    return cb_world_class_at(step->world, (int32_t)floor(eye[0]), (int32_t)floor(eye[1]),
                             (int32_t)floor(eye[2])) == CB_OPAQUE;
}

/* Sets *found, and *hole if there is one of its kind. `only` is NULL or the one chunk of interest.
 */
static bool find_hole(cb_truth *truth, const cb_step *step, const cb_chunk_pos *only, cb_hole *hole,
                      bool *found, cb_error *error)
{
    const cb_cull_result *kept = hole->is_caster ? step->casters : step->result;
    *found = false;
    if (only && was_kept(kept, *only))
        return true;
    cb_truth_result seen;
    if (hole->is_caster
            ? !cb_truth_cast_shadows(truth, step->world, &step->camera, step->sun, &seen, error)
            : !cb_truth_cast(truth, step->world, &step->camera, &seen, error))
        return false;
    for (size_t i = 0; !*found && i < seen.chunks.count; i++) {
        const cb_chunk_pos pos = seen.chunks.items[i];
        *found = only ? cb_pos_equal(pos, *only) : !was_kept(kept, pos);
        if (*found)
            *hole = (cb_hole){step->frame, pos, seen.pixels[i], hole->is_caster};
    }
    return true;
}

static bool say_none_found(const reducer *self, const cb_scenario *scene, cb_frame_range frames)
{
    const cb_chunk_pos *pos = self->options->chunk;
    char what[96] = "no chunk that can be seen";
    if (pos)
        snprintf(what, sizeof what, "chunk %d,%d,%d only where it is hidden, if at all,", pos->x,
                 pos->y, pos->z);
    char where[64];
    if (self->options->last_frame_only || frames.first + 1 == frames.end)
        snprintf(where, sizeof where, "frame %zu", frames.end - 1);
    else
        snprintf(where, sizeof where, "frames %zu to %zu", frames.first, frames.end - 1);
    return cb_fail(self->error, CB_ERR_INPUT, "%s: nothing to reduce: the culler drops %s in %s",
                   scene->name, what, where);
}

/* Plays the scene up to its first hole, and notes which frames were played on the way. */
static bool find_first_hole(reducer *self, const cb_scenario *scene, const cb_settings *settings,
                            bool *played)
{
    cb_truth *truth = cb_truth_create(&(cb_truth_options){.cache = true});
    cb_player *player = cb_player_open(scene, settings, self->error);
    const cb_frame_range frames = player ? cb_player_describe(player)->frames : (cb_frame_range){0};
    cb_hole *hole = &self->result->found;
    bool ok = player != NULL, found = false;
    for (size_t left = ok ? cb_frame_count(frames) : 0; ok && !found && left-- > 0;) {
        cb_step step;
        if (!(ok = cb_player_step(player, &step, self->error)))
            break;
        cb_progress("looking for a false cull", step.frame, frames.end);
        played[step.frame] = true;
        self->eye_in_rock = is_eye_in_rock(&step);
        if (self->options->last_frame_only && left > 0)
            continue;
        for (int kind = 0; ok && !found && kind <= (step.sun != NULL); kind++) {
            hole->is_caster = kind;
            ok = find_hole(truth, &step, self->options->chunk, hole, &found, self->error);
        }
    }
    cb_player_close(player);
    cb_truth_destroy(truth);
    return ok && (found || say_none_found(self, scene, frames));
}

/* ---- Trials ---- */

static bool play_trial(reducer *self, const cb_scenario *scene, bool *found, cb_error *error)
{
    cb_reduction *result = self->result;
    cb_player *player = cb_player_open(scene, &result->settings, error);
    cb_step step;
    bool ok = player && cb_player_step(player, &step, error);
    while (ok && step.frame + 1 < scene->path.frame_count)
        ok = cb_player_step(player, &step, error);
    if (ok && is_eye_in_rock(&step) == self->eye_in_rock)
        ok = find_hole(self->truth, &step, &result->found.chunk, &result->hole, found, error);
    cb_player_close(player);
    return ok;
}

/* If the trial shows the hole, it becomes the best draft. One that the culler refuses does not. */
static bool try_it(reducer *self)
{
    cb_reduction *result = self->result;
    cb_scenario scene = result->view;
    bool found = false;
    if (!cb_draft_build(&self->trial, &result->palette, &scene, self->error))
        self->failed = true;
    else if (!play_trial(self, &scene, &found, &self->refusal))
        found = false;
    cb_world_destroy(scene.world);
    cb_path_free(&scene.path);
    result->trials++;
    if (found) {
        const cb_draft worse = result->draft;
        result->draft = self->trial;
        self->trial = worse;
    }
    return found;
}

/* Makes the trial a copy of the best draft. False when the search must stop. */
static bool begin_trial(reducer *self)
{
    const uint64_t now_ns = cb_now_ns();
    self->result->timed_out |= now_ns > self->deadline_ns;
    if (self->failed || self->result->timed_out)
        return false;
    cb_progress("shrinking, at most", (size_t)((now_ns - self->start_ns) / 1000000000),
                (size_t)self->options->seconds);
    cb_draft_copy(&self->trial, &self->result->draft);
    return true;
}

/* Changes items `first` to `end` - 1 of one of the trial's lists. False if that changed nothing. */
typedef bool simplification(reducer *self, size_t first, size_t end);

/* Applies it to all the items, or else to as many as halving finds. The upper half goes first, so
 * that items that are taken out do not move those still to come. */
static void simplify(reducer *self, simplification *change, size_t first, size_t end)
{
    if (first == end || !begin_trial(self) || !change(self, first, end) || try_it(self) ||
        end - first == 1)
        return;
    const size_t middle = first + (end - first) / 2;
    simplify(self, change, middle, end);
    simplify(self, change, first, middle);
}

/* ---- Frames ---- */

static bool drop_frames(reducer *self, size_t first, size_t end)
{
    cb_draft_drop_frames(&self->trial, first, end);
    return true;
}

/* Makes edits part of the world that is loaded. */
static bool make_early(reducer *self, size_t first, size_t end)
{
    bool changed = false;
    for (cb_draft_box *box = self->trial.boxes + first; box < self->trial.boxes + end; box++) {
        changed |= box->frame != CB_DRAFT_WORLD;
        box->frame = CB_DRAFT_WORLD;
    }
    return changed;
}

/* Tries the last 1, 4, 16 ... of the frames that were played, and in the end all that come before
 * the hole, which a culler that counts frames may need. */
static bool keep_last_frames(reducer *self, const bool *played)
{
    const size_t all = self->result->draft.frame_count;
    for (size_t most = 1, kept = 1; kept == most / 4 || most == 1; most *= 4) {
        if (!begin_trial(self))
            return false;
        kept = 0;
        for (size_t end = all; end > 0;) {
            size_t first = end;
            while (first > 0 && (!played[first - 1] || kept == most))
                first--;
            if (first < end)
                cb_draft_drop_frames(&self->trial, first, end);
            kept += first > 0;
            end = first - (first > 0);
        }
        if (try_it(self))
            return true;
        if (kept == all)
            return false;
    }
    return begin_trial(self) && try_it(self);
}

static bool reproduce(reducer *self, const bool *played)
{
    cb_settings *settings = &self->result->settings;
    const cb_settings given = *settings;
    settings->stream = settings->preload = false;
    if (keep_last_frames(self, played))
        return true;
    *settings = given;
    if (given.stream && keep_last_frames(self, played))
        return true;
    if (self->failed)
        return false;
    const cb_hole *hole = &self->result->found;
    return cb_fail(self->error, CB_ERR_INPUT,
                   "chunk %d,%d,%d was wrongly dropped in frame %zu, but not when those frames "
                   "were played again: %s",
                   hole->chunk.x, hole->chunk.y, hole->chunk.z, hole->frame,
                   self->refusal.status != CB_OK
                       ? self->refusal.message
                       : "the culler's answer depends on more than the world and the cameras");
}

/* ---- Chunks ---- */

/* From the middle of a chunk to the line between the last eye and the hole, in chunks. */
static double distance_from_sight(const reducer *self, cb_chunk_pos pos)
{
    const cb_pose *eye = &self->trial.frames[self->trial.frame_count - 1].pose;
    const cb_chunk_pos hole = self->result->found.chunk;
    const double sight[3] = {eye->x / 16 - 0.5 - hole.x, eye->y / 16 - 0.5 - hole.y,
                             eye->z / 16 - 0.5 - hole.z};
    double off[3] = {pos.x - hole.x, pos.y - hole.y, pos.z - hole.z};
    const double along = fmin(fmax(cb_dot(off, sight) / cb_dot(sight, sight), 0), 1);
    for (int axis = 0; axis < 3; axis++)
        off[axis] -= along * sight[axis];
    return sqrt(cb_dot(off, off));
}

/* Most holes need only what lies near the line of sight, and the narrowest trials cost least. */
static void keep_near_sight(reducer *self)
{
    for (int radius = 1; begin_trial(self); radius *= 2) {
        cb_draft *trial = &self->trial;
        size_t kept = 0;
        for (size_t i = 0; i < trial->chunk_count; i++)
            if (distance_from_sight(self, trial->chunks[i].pos) <= radius)
                trial->chunks[kept++] = trial->chunks[i];
        if (kept == trial->chunk_count)
            return;
        trial->chunk_count = kept;
        if (try_it(self))
            return;
    }
}

static bool drop_chunks(reducer *self, size_t first, size_t end)
{
    cb_draft *trial = &self->trial;
    memmove(trial->chunks + first, trial->chunks + end,
            (trial->chunk_count - end) * sizeof *trial->chunks);
    trial->chunk_count -= end - first;
    return true;
}

static bool make_solid(reducer *self, size_t first, size_t end)
{
    bool changed = false;
    for (size_t i = first; i < end; i++) {
        changed |= self->trial.chunks[i].chunk != self->result->palette.solid;
        self->trial.chunks[i].chunk = self->result->palette.solid;
    }
    return changed;
}

static void shrink_chunks(reducer *self)
{
    const cb_draft *best = &self->result->draft;
    for (size_t before = SIZE_MAX; best->chunk_count < before;) {
        before = best->chunk_count;
        simplify(self, drop_chunks, 0, best->chunk_count);
        simplify(self, make_solid, 0, best->chunk_count);
    }
}

/* ---- Boxes ---- */

static bool drop_boxes(reducer *self, size_t first, size_t end)
{
    cb_draft *trial = &self->trial;
    memmove(trial->boxes + first, trial->boxes + end,
            (trial->box_count - end) * sizeof *trial->boxes);
    trial->box_count -= end - first;
    return true;
}

static bool make_stone(reducer *self, size_t first, size_t end)
{
    const cb_block stone = self->result->palette.stone;
    bool changed = false;
    for (cb_draft_box *box = self->trial.boxes + first; box < self->trial.boxes + end; box++) {
        changed |= box->block != 0 && box->block != stone;
        box->block = box->block ? stone : 0;
    }
    return changed;
}

static bool make_one_glass(reducer *self, size_t first, size_t end)
{
    const cb_draft_palette *palette = &self->result->palette;
    bool changed = false;
    for (cb_draft_box *box = self->trial.boxes + first; box < self->trial.boxes + end; box++) {
        if (box->block == 0 || box->block == palette->stone || box->block == palette->glass)
            continue;
        box->block = palette->glass;
        changed = true;
    }
    return changed;
}

static int32_t *side_of(cb_block_box *box, int side)
{
    return side & 1 ? &box->max[side / 2] : &box->min[side / 2];
}

/* Moves one side of a box as near to `goal` as the hole allows: by steps that double while they
 * succeed, and then halve. */
static void move_side(reducer *self, size_t index, int side, int32_t goal, int32_t step)
{
    for (bool doubling = true; step > 0 && begin_trial(self);) {
        int32_t *at = side_of(&self->trial.boxes[index].box, side);
        step = CB_MIN(step, (int32_t)cb_apart(*at, goal));
        if (step == 0)
            return;
        *at += goal > *at ? step : -step;
        doubling &= try_it(self);
        step = doubling ? 2 * step : step / 2;
    }
}

static bool holds(const cb_draft_box *outer, const cb_draft_box *inner)
{
    bool inside = !inner->is_entity && outer->frame == inner->frame;
    for (int axis = 0; axis < 3; axis++)
        inside &= outer->box.min[axis] <= inner->box.min[axis] &&
                  outer->box.max[axis] >= inner->box.max[axis];
    return inside;
}

/* Takes out the boxes that lie within one, and returns that one's new place. */
static size_t swallow(reducer *self, size_t index)
{
    if (!begin_trial(self))
        return index;
    cb_draft *trial = &self->trial;
    const cb_draft_box outer = trial->boxes[index];
    size_t kept = 0, moved = 0;
    for (size_t i = 0; i < trial->box_count; i++) {
        const cb_draft_box *box = &trial->boxes[i];
        if (i == index)
            moved = kept;
        if (i == index || !holds(&outer, box) || (i > index && box->block != outer.block))
            trial->boxes[kept++] = *box;
    }
    if (kept == trial->box_count)
        return index;
    trial->box_count = kept;
    return try_it(self) ? moved : index;
}

static void grow_boxes(reducer *self)
{
    const cb_draft *best = &self->result->draft;
    if (best->box_count < 2)
        return;
    cb_block_box bounds = best->boxes[0].box;
    for (size_t i = 1; i < best->box_count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            bounds.min[axis] = CB_MIN(bounds.min[axis], best->boxes[i].box.min[axis]);
            bounds.max[axis] = CB_MAX(bounds.max[axis], best->boxes[i].box.max[axis]);
        }
    }
    for (size_t i = 0; i < best->box_count; i++) {
        if (best->boxes[i].is_entity)
            continue;
        for (int side = 0; side < CB_SIDES; side++)
            move_side(self, i, side, *side_of(&bounds, side), 1);
        i = swallow(self, i);
    }
}

/* Leaves of each box only the part that matters. */
static void trim_boxes(reducer *self)
{
    const cb_draft *best = &self->result->draft;
    for (size_t i = 0; i < best->box_count; i++)
        for (int side = 0; side < CB_SIDES; side++)
            move_side(self, i, side, *side_of(&best->boxes[i].box, side ^ 1) + (side & 1 ? 1 : -1),
                      INT32_MAX);
}

static void shrink_boxes(reducer *self)
{
    const cb_draft *best = &self->result->draft;
    for (size_t before = SIZE_MAX; best->box_count + best->frame_count < before;) {
        simplify(self, drop_boxes, 0, best->box_count);
        before = best->box_count + best->frame_count;
        simplify(self, make_early, 0, best->box_count);
        simplify(self, make_stone, 0, best->box_count);
        simplify(self, make_one_glass, 0, best->box_count);
        grow_boxes(self);
        simplify(self, drop_boxes, 0, best->box_count);
        trim_boxes(self);
        simplify(self, drop_frames, 0, best->frame_count - 1);
    }
}

/* ---- The whole search ---- */

static bool shrink(reducer *self, const bool *played)
{
    cb_draft *best = &self->result->draft;
    self->start_ns = cb_now_ns();
    self->deadline_ns = UINT64_MAX; /* there is no answer at all until the hole is seen again */
    if (!reproduce(self, played))
        return false;
    self->deadline_ns = self->start_ns + (uint64_t)(self->options->seconds * 1e9);
    keep_near_sight(self);
    simplify(self, drop_frames, 0, best->frame_count - 1);
    simplify(self, drop_boxes, 0, best->box_count);
    shrink_chunks(self);
    if (self->failed)
        return false;
    cb_draft_chunks_to_boxes(best);
    shrink_boxes(self);
    return !self->failed;
}

bool cb_reduce(const cb_scenario *scene, const cb_settings *settings,
               const cb_reduce_options *options, cb_reduction *result, cb_error *error)
{
    *result = (cb_reduction){
        .settings = *settings,
        .view = {.name = scene->name,
                 .lens = cb_scenario_lens(scene, settings),
                 .ortho = settings->ortho > 0 ? settings->ortho : scene->ortho},
    };
    if (cb_scenario_lod(scene, settings) > 0 || cb_scenario_has_nodes(scene))
        return cb_fail(
            error, CB_ERR_UNSUPPORTED,
            "a scene with levels of detail cannot be reduced; render --chunk explains one node");
    const cb_settings plain = CB_DEFAULT_SETTINGS;
    result->settings.source = plain.source;
    result->settings.lens = plain.lens;
    result->settings.ortho = plain.ortho;
    result->settings.range = plain.range;
    result->settings.frames = plain.frames;

    reducer self = {.options = options, .result = result, .error = error};
    bool *played = cb_new(scene->path.frame_count, sizeof *played);
    bool ok = find_first_hole(&self, scene, settings, played);
    result->hole = result->found;
    ok = ok && cb_draft_from_scene(&result->draft, &result->palette, scene, &result->view.lens,
                                   result->found.frame, error);
    /* The case must show the fault without the flags, which won over the frames' own values. */
    for (size_t i = 0; i < result->draft.frame_count; i++) {
        cb_optics *optics = &result->draft.frames[i].optics;
        optics->ortho = settings->ortho > 0 ? 0 : optics->ortho;
        optics->range = settings->range.given ? settings->range : optics->range;
    }
    self.truth = cb_truth_create(&(cb_truth_options){.threads = 1});
    ok = ok && shrink(&self, played);
    free(played);
    cb_truth_destroy(self.truth);
    cb_draft_free(&self.trial);
    return ok;
}

void cb_reduction_free(cb_reduction *result)
{
    cb_draft_free(&result->draft);
    cb_draft_palette_free(&result->palette);
}
