#include "lib/cull/beam/reuse/reuse.h"

#include <assert.h>
#include <string.h>

#include "base/array.h"
#include "base/node.h"
#include "lib/cull/beam/reuse/motion.h"
#include "lib/cull/store_history.h"
#include "lib/view/camera.h"

/* A region is worth its wider sweep only if it should serve at least this many frames. */
#define LEAST_FRAMES 2
/* After MOST_MISSES answers in a row that each served only one frame, the next RESTING_FRAMES
 * frames get plain sweeps. */
#define MOST_MISSES 3
#define RESTING_FRAMES 12
/* Blocks that are added in sight leave an answer right, but looser than a new one. It is renewed
 * after LOOSE_FRAMES frames, or at once if they are within NEAR_ADDITION chunks of the eye. */
#define LOOSE_FRAMES 8
#define NEAR_ADDITION 2
/* A job starts at most this many frames before its answer is needed. */
#define MOST_JOB_FRAMES 8
/* The eye counts as on open ground if at most this share of the kept chunks are doubtful buildings.
 * Elsewhere a region has TIGHT_SHARE of its greatest size, or less with over TIGHT_CHUNKS kept. */
#define TIGHT_SHARE 0.5 /* of a region's greatest size, under a roof or among walls */
#define TIGHT_CHUNKS 80
#define STAGES 2

/* Sweeps the next region. From when its pin is CB_PIN_WAITING until that is CB_PIN_DONE, only the
 * job's thread may touch the other members. */
typedef struct sweep_job {
    cb_job job; /* first, so that the engine's pointer leads back here */
    cb_pin pin;
    cb_beam_scene scene; /* the version that it reads */
    uint64_t changes;
    uint64_t (*now_ns)(void);
    cb_eye_region region;
    cb_answer *answer;
    uint64_t stage_ns[STAGES], counters[CB_BEAM_COUNTERS];
} sweep_job;

struct cb_reuse {
    const cb_beam_scene *scene;
    cb_reuse_mode mode;
    /* A job sweeps into `next`, whose buffers cannot grow meanwhile. So each answer has a flag for
     * whether its buffers fit today's scene. At least one that no job holds always does. */
    cb_answer *current, *next;
    bool current_fits, next_fits;

    uint64_t (*now_ns)(void); /* the last request's */
    cb_motion motion;
    int frames_served, loose_frames; /* by the current answer */
    int misses, resting_frames;

    sweep_job job;
    bool has_next;           /* `next` is a finished answer, waiting for the eye */
    bool is_unwanted;        /* the job was started before a reset */
    int job_age, job_frames; /* frames since it was taken, and how many one seems to need */
};

/* ---- Memory ---- */

static void free_answer(cb_heap *heap, cb_answer *answer)
{
    if (answer)
        cb_answer_free(answer);
    cb_free(heap, answer);
}

static cb_answer *make_answer(const cb_beam_scene *scene)
{
    cb_answer *answer = cb_alloc(cb_store_heap(&scene->store), sizeof *answer);
    if (!answer || cb_answer_init(answer, scene))
        return answer;
    free_answer(cb_store_heap(&scene->store), answer);
    return NULL;
}

cb_reuse *cb_reuse_create(const cb_beam_scene *scene, cb_reuse_mode mode)
{
    assert(mode != CB_REUSE_OFF && scene->store.history);
    cb_reuse *reuse = cb_alloc(cb_store_heap(&scene->store), sizeof *reuse);
    if (!reuse)
        return NULL;
    *reuse = (cb_reuse){.scene = scene, .mode = mode, .current = make_answer(scene)};
    if (mode == CB_REUSE_AHEAD) {
        cb_history_add_pin(scene->store.history, &reuse->job.pin);
        reuse->next = make_answer(scene);
    }
    if (!reuse->current || (mode == CB_REUSE_AHEAD && !reuse->next)) {
        cb_reuse_destroy(reuse);
        return NULL;
    }
    cb_reuse_reset(reuse);
    return reuse;
}

void cb_reuse_destroy(cb_reuse *reuse)
{
    cb_heap *heap = cb_store_heap(&reuse->scene->store);
    if (reuse->mode == CB_REUSE_AHEAD)
        cb_history_remove_pin(reuse->scene->store.history, &reuse->job.pin);
    free_answer(heap, reuse->current);
    free_answer(heap, reuse->next);
    cb_free(heap, reuse);
}

bool cb_reuse_fit(cb_reuse *reuse)
{
    if (!cb_answer_fit(reuse->current))
        return false;
    reuse->current_fits = true;
    reuse->next_fits = false;
    return true;
}

static void swap_answers(cb_reuse *reuse)
{
    cb_answer *answer = reuse->current;
    const bool fits = reuse->current_fits;
    reuse->current = reuse->next;
    reuse->current_fits = reuse->next_fits;
    reuse->next = answer;
    reuse->next_fits = fits;
    reuse->has_next = false;
}

/* Gives up the current answer, and leaves in its place one that has room to sweep. */
static void end_current(cb_reuse *reuse)
{
    if (reuse->frames_served > 0)
        reuse->misses = reuse->frames_served == 1 ? reuse->misses + 1 : 0;
    if (reuse->misses == MOST_MISSES) {
        reuse->misses--;
        reuse->resting_frames = RESTING_FRAMES;
    }
    if (!reuse->current_fits)
        swap_answers(reuse);
    assert(reuse->current_fits);
    reuse->current->holds = false;
    reuse->frames_served = reuse->loose_frames = 0;
}

void cb_reuse_reset(cb_reuse *reuse)
{
    reuse->current->holds = reuse->has_next = false;
    reuse->is_unwanted = true;
    reuse->motion = (cb_motion){0};
    reuse->frames_served = reuse->loose_frames = reuse->misses = reuse->resting_frames = 0;
    reuse->job_frames = 1;
}

const cb_beam_sweeper *cb_reuse_sweeper(const cb_reuse *reuse)
{
    return &reuse->current->sweeper;
}

/* The share of its greatest size that the next region may have. Under a roof or among thin walls a
 * region uncovers more, in proportion to what is in sight. */
static double region_share(const cb_reuse *reuse)
{
    const cb_beam_sweeper *last = &reuse->current->sweeper;
    const double kept = (double)last->pass.kept_count;
    if (last->used_skyline && !last->skyline.faces_walls)
        return 1;
    return TIGHT_SHARE * CB_MIN(TIGHT_CHUNKS / (kept + 1), 1);
}

/* ---- Jobs ---- */

static void run_job(cb_job *handle)
{
    sweep_job *job = (sweep_job *)handle;
    if (!cb_pin_move(&job->pin, CB_PIN_WAITING, CB_PIN_RUNNING)) {
        cb_pin_move(&job->pin, CB_PIN_CANCELLED, CB_PIN_FREE);
        return;
    }
    cb_beam_pass *pass = &job->answer->sweeper.pass;
    const cb_beam_scene *live = pass->scene;
    pass->scene = &job->scene;
    cb_answer_sweep(job->answer, &job->region, job->changes, job->now_ns,
                    &(cb_cull_result){.stage_ns = job->stage_ns, .counters = job->counters});
    pass->scene = live;
    cb_pin_move(&job->pin, CB_PIN_RUNNING, CB_PIN_DONE);
}

/* How many frames on the next answer should begin, or 0 if no job is called for yet. */
static int next_start(const cb_reuse *reuse)
{
    const int lead = reuse->job_frames;
    int start = 1 + cb_motion_frames_within(&reuse->motion, &reuse->current->region, lead + 1);
    if (reuse->loose_frames > 0)
        start = CB_MIN(start, CB_MAX(LOOSE_FRAMES + 1 - reuse->loose_frames, 1));
    if (start > lead + 1 ||
        (reuse->has_next && cb_motion_enters(&reuse->motion, &reuse->next->region, start)))
        return 0;
    return CB_MAX(start, lead);
}

cb_job *cb_reuse_take_job(cb_reuse *reuse)
{
    sweep_job *job = &reuse->job;
    if (reuse->mode != CB_REUSE_AHEAD || !reuse->current->holds ||
        atomic_load(&job->pin.state) != CB_PIN_FREE)
        return NULL;
    const int start = next_start(reuse);
    if (start == 0 || cb_motion_plan(&reuse->motion, reuse->scene, start, region_share(reuse),
                                     &job->region) < LEAST_FRAMES)
        return NULL;
    reuse->current_fits = reuse->current_fits || cb_answer_fit(reuse->current);
    reuse->next_fits = reuse->next_fits || cb_answer_fit(reuse->next);
    if (!reuse->current_fits || !reuse->next_fits)
        return NULL;
    reuse->has_next = reuse->is_unwanted = false;
    reuse->job_age = 0;

    const cb_store_history *history = reuse->scene->store.history;
    job->job = (cb_job){sizeof(cb_job), run_job};
    job->scene = *reuse->scene;
    job->now_ns = reuse->now_ns;
    job->changes = history->change_count;
    job->pin.epoch = history->epoch;
    job->answer = reuse->next;
    memset(job->stage_ns, 0, sizeof job->stage_ns);
    memset(job->counters, 0, sizeof job->counters);
    cb_pin_move(&job->pin, CB_PIN_FREE, CB_PIN_WAITING);
    return &job->job;
}

/* A job's work is counted in the frame that finds it done. */
static void collect_job(cb_reuse *reuse, cb_cull_result *result)
{
    sweep_job *job = &reuse->job;
    reuse->job_age = CB_MIN(reuse->job_age + 1, MOST_JOB_FRAMES);
    if (atomic_load(&job->pin.state) != CB_PIN_DONE)
        return;
    cb_pin_move(&job->pin, CB_PIN_DONE, CB_PIN_FREE);
    if (reuse->is_unwanted)
        return;
    reuse->has_next = true;
    reuse->job_frames = CB_MAX(reuse->job_age, reuse->job_frames - 1);
    for (int i = 0; i < STAGES; i++)
        result->stage_ns[i] += job->stage_ns[i];
    for (int i = 0; i < CB_BEAM_COUNTERS; i++)
        result->counters[i] += job->counters[i];
    result->counters[CB_REUSE_REGION_SWEEPS]++;
}

/* ---- A frame ---- */

/* An answer follows rays from the eye itself. They are the camera's rays only if nothing opaque
 * lies between the eye and the near plane. */
static bool rays_start_in_the_open(const cb_beam_scene *scene, const cb_camera *camera)
{
    int32_t min[3], max[3];
    cb_camera_eye_to_near_blocks(camera, min, max);
    return !cb_beam_may_hold_rock(scene, camera->chunk, min, max);
}

static bool serves(cb_answer *answer, const cb_store *store, const cb_camera *camera)
{
    if (!answer->holds || !cb_region_holds_camera(&answer->region, camera))
        return false;
    cb_answer_follow_changes(answer, store);
    return answer->holds;
}

static bool current_serves(cb_reuse *reuse, const cb_camera *camera)
{
    if (!serves(reuse->current, &reuse->scene->store, camera))
        return false;
    reuse->loose_frames += reuse->current->nearest_addition != INT32_MAX;
    return reuse->current->nearest_addition > NEAR_ADDITION && reuse->loose_frames <= LOOSE_FRAMES;
}

/* Finds or sweeps an answer for the camera. False if a plain sweep is better. */
static bool find_answer(cb_reuse *reuse, const cb_camera *camera, cb_cull_result *result)
{
    const cb_store *store = &reuse->scene->store;
    if (!rays_start_in_the_open(reuse->scene, camera))
        return false;
    bool reused = current_serves(reuse, camera);
    if (!reused && reuse->has_next && serves(reuse->next, store, camera)) {
        swap_answers(reuse);
        reuse->frames_served = reuse->loose_frames = reuse->misses = reuse->resting_frames = 0;
        reused = true;
    }
    result->counters[CB_REUSE_REUSED] = reused;
    if (reused)
        return true;

    const double share = region_share(reuse);
    end_current(reuse);
    if (reuse->resting_frames > 0) {
        reuse->resting_frames--;
        return false;
    }
    cb_eye_region region;
    if (cb_motion_plan(&reuse->motion, reuse->scene, 0, share, &region) < LEAST_FRAMES ||
        !cb_region_holds_camera(&region, camera))
        return false;
    cb_answer_sweep(reuse->current, &region, store->history->change_count, reuse->now_ns, result);
    result->counters[CB_REUSE_REGION_SWEEPS]++;
    return reuse->current->holds;
}

void cb_reuse_cull(cb_reuse *reuse, const cb_cull_request *request, cb_cull_result *result)
{
    const cb_camera *camera = request->camera;
    const bool has_jobs = reuse->mode == CB_REUSE_AHEAD;
    const uint64_t start_ns = has_jobs ? request->now_ns() : 0;
    const bool may_reuse = camera->kind == 0;
    reuse->now_ns = request->now_ns;
    if (has_jobs)
        collect_job(reuse, result);
    if (may_reuse)
        cb_motion_observe(&reuse->motion, camera);
    if (may_reuse && find_answer(reuse, camera, result)) {
        cb_answer_list(reuse->current, camera, result);
        result->hides_as_before = reuse->frames_served > 0;
        reuse->frames_served = CB_MIN(reuse->frames_served + 1, 2);
    } else {
        end_current(reuse);
        cb_beam_sweep(&reuse->current->sweeper, &(cb_beam_rays){.camera = *camera}, request,
                      result);
    }
    if (has_jobs)
        result->main_ns = request->now_ns() - start_ns;
}

/* The eyes of a finer level's sweep, in this level's cells. False unless it was for a region. */
static bool find_led_region(const cb_reuse *reuse, const cb_beam_sweeper *finer,
                            const cb_camera *camera, cb_eye_region *region)
{
    if (!finer || finer->rays.camera.near_plane != 0)
        return false;
    const int shift = reuse->scene->level - finer->pass.scene->level;
    region->cone = cb_camera_at_level(&finer->rays.camera, shift);
    region->cone.distance = camera->distance;
    region->cone.range = CB_RANGE_CUBE;
    for (int axis = 0; axis < 3; axis++) {
        region->eyes.min[axis] = region->cone.eye[axis] - finer->rays.reach[axis] / (1 << shift);
        region->eyes.max[axis] = region->cone.eye[axis] + finer->rays.reach[axis] / (1 << shift);
    }
    region->eyes = cb_box_within_chunk(region->eyes, camera->chunk);
    return cb_region_holds_camera(region, camera);
}

void cb_reuse_follow(cb_reuse *reuse, cb_beam_lead lead, const cb_cull_request *request,
                     cb_cull_result *result)
{
    const cb_camera *camera = request->camera;
    const cb_store *store = &reuse->scene->store;
    cb_answer *answer = reuse->current;
    const cb_beam_lead last = answer->sweeper.lead;
    answer->sweeper.lead = lead;
    cb_eye_region region;
    if (!find_led_region(reuse, lead.sweeper, camera, &region) ||
        !rays_start_in_the_open(reuse->scene, camera))
        answer->holds = false;
    else if (lead.sweeper != last.sweeper || lead.sweeps != last.sweeps ||
             lead.reach != last.reach || !serves(answer, store, camera))
        cb_answer_sweep(answer, &region, store->history->change_count, request->now_ns, result);
    if (answer->holds)
        cb_answer_list(answer, camera, result);
    else
        cb_beam_sweep(&answer->sweeper, &(cb_beam_rays){.camera = *camera}, request, result);
}

cb_beam_sweeper *cb_reuse_lend_sweeper(cb_reuse *reuse)
{
    end_current(reuse);
    return &reuse->current->sweeper;
}
