#include "tool/draw/viewer.h"

#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/node.h"
#include "base/trig.h"
#include "tool/draw/context.h"
#include "tool/draw/drawer.h"
#include "tool/replay/chain.h"
#include "tool/system/memory.h"
#include "tool/worlds/lod.h"

#define TURN_DEGREES_PER_S 90.0
#define MOUSE_DEGREES_PER_PX 0.15
#define SPRINT 5.0
#define LONGEST_STEP_S 0.25 /* a longer frame, such as one that loads, moves the eye no farther */
#define SHORTEST_FRAME_MS 8 /* for drivers that do not wait for the display */
#define TITLE_EVERY_S 0.25
/* A culler on the GPU draws everything in its first two frames. */
#define FRAMES_TO_SETTLE 3

static const cb_drawer *const drawer = &cb_opengl_drawer;

typedef struct viewer {
    const cb_viewer_setup *setup;
    SDL_Window *window;
    cb_renderer *renderer;
    cb_chain *chain;
    size_t culler_index;
    cb_lod *lod; /* Its world is what the culler and the renderer have. */
    cb_pos_list changes;
    cb_quad *quads;

    cb_pose pose;
    cb_camera camera; /* of the last cull */
    cb_pos_list kept;
    double cull_ms, frame_ms;
    bool frozen, recording, closing;
    double recorded_s, since_title_s;
} viewer;

/* ---- Chunks and cullers ---- */

static bool load_range(viewer *self, const cb_camera *camera, cb_error *error)
{
    const cb_world *world = cb_lod_world(self->lod);
    bool ok = cb_lod_choose(self->lod, camera, &self->changes, error);
    for (size_t i = 0; ok && i < self->changes.count; i++) {
        const cb_chunk_pos pos = self->changes.items[i];
        const cb_chunk *chunk = cb_world_chunk(world, pos);
        const size_t count = cb_mesh_chunk(world, pos, self->setup->mesher, self->quads);
        ok = cb_chain_rebuild(self->chain, world, pos, error) &&
             drawer->upload(self->renderer, pos, self->quads, count, error);
        drawer->set_entity(self->renderer, pos, chunk && chunk->has_entity);
    }
    return ok;
}

static cb_chain *open_culler(const cb_viewer_setup *setup, size_t index, cb_error *error)
{
    const cb_chain_setup chain = {
        .spec = setup->cullers[index], .max_distance = setup->lens.distance, .world = setup->world};
    return cb_chain_open(&chain, error);
}

static bool choose_culler(viewer *self, size_t index, cb_error *error)
{
    cb_chain_close(self->chain);
    self->culler_index = index;
    if (!(self->chain = open_culler(self->setup, index, error)))
        return false;
    const cb_world *world = cb_lod_world(self->lod);
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&world->chunks, entry));)
        if (!cb_chain_rebuild(self->chain, world, entry->pos, error))
            return false;
    return cb_renderer_set_culler(self->renderer, self->chain->info, error);
}

/* ---- Frames ---- */

static bool cull_and_draw(viewer *self, const cb_camera *camera, cb_error *error)
{
    if (!load_range(self, camera, error))
        return false;
    self->camera = *camera;
    if (!cb_chain_loaded(self->chain, error))
        return false;
    const cb_chunk_pos *chunks;
    size_t count;
    const uint64_t start_ns = cb_now_ns();
    if (!cb_view_cull(self->chain->view, camera, &chunks, &count, error))
        return false;
    self->cull_ms = (double)(cb_now_ns() - start_ns) / 1e6;

    const cb_draw_request request = {camera, chunks, .chunk_count = count};
    cb_draw_result drawn;
    if (!drawer->draw(self->renderer, &request, &drawn, error))
        return false;
    self->frame_ms = self->cull_ms + (double)drawn.wall_ns / 1e6;
    const cb_chunk_pos *kept = drawn.kept ? drawn.kept->items : chunks;
    self->kept.count = 0;
    for (size_t i = 0; i < (drawn.kept ? drawn.kept->count : count); i++)
        if (cb_node_in_range(camera, kept[i]))
            cb_pos_list_add(&self->kept, kept[i]);
    return true;
}

/* Takes the set that the culler keeps for the last camera, and stops culling. */
static bool freeze(viewer *self, cb_error *error)
{
    const cb_camera camera = self->camera;
    for (int i = 0; i < FRAMES_TO_SETTLE; i++)
        if (!cull_and_draw(self, &camera, error))
            return false;
    return cb_renderer_set_culler(self->renderer, NULL, error);
}

static bool draw_frozen(viewer *self, cb_camera camera, cb_error *error)
{
    camera.distance = CB_MAX_LOD_DISTANCE; /* so that the whole set shows from outside its range */
    const cb_draw_request request = {&camera, self->kept.items, .chunk_count = self->kept.count};
    cb_draw_result drawn;
    if (!drawer->draw(self->renderer, &request, &drawn, error))
        return false;
    self->cull_ms = 0;
    self->frame_ms = (double)drawn.wall_ns / 1e6;
    return true;
}

static bool draw_frame(viewer *self, cb_error *error)
{
    int width_px, height_px;
    SDL_GL_GetDrawableSize(self->window, &width_px, &height_px);
    cb_lens lens = self->setup->lens;
    lens.width_px = CB_MAX(width_px, 1);
    lens.height_px = CB_MAX(height_px, 1);
    cb_camera camera;
    if (!cb_camera_from_pose(&camera, &self->pose, &lens, error) ||
        !(self->frozen ? draw_frozen(self, camera, error) : cull_and_draw(self, &camera, error)))
        return false;
    cb_renderer_show(self->renderer);
    SDL_GL_SwapWindow(self->window);
    return true;
}

static void show_title(viewer *self)
{
    const bool software = drawer->describe(self->renderer).software;
    char title[512];
    snprintf(title, sizeof title,
             "cullbench | %.200s | %zu chunks%s%s | cull %.2f ms, frame %.1f ms%s | %.1f,%.1f,%.1f",
             self->setup->cullers[self->culler_index], self->kept.count,
             self->frozen ? " | frozen" : "", self->recording ? " | recording" : "", self->cull_ms,
             self->frame_ms, software ? " (software renderer)" : "", self->pose.x, self->pose.y,
             self->pose.z);
    SDL_SetWindowTitle(self->window, title);
    self->since_title_s = 0;
}

/* ---- Input ---- */

static bool switch_culler(viewer *self, size_t index, cb_error *error)
{
    return index >= self->setup->culler_count ||
           (choose_culler(self, index, error) && (!self->frozen || freeze(self, error)));
}

static bool press(viewer *self, SDL_Keysym key, cb_error *error)
{
    self->since_title_s = TITLE_EVERY_S;
    if (key.scancode >= SDL_SCANCODE_1 && key.scancode <= SDL_SCANCODE_9)
        return switch_culler(self, (size_t)(key.scancode - SDL_SCANCODE_1), error);
    if (key.sym == SDLK_c)
        return switch_culler(self, (self->culler_index + 1) % self->setup->culler_count, error);
    if (key.sym == SDLK_f) {
        self->frozen = !self->frozen;
        return self->frozen ? freeze(self, error)
                            : cb_renderer_set_culler(self->renderer, self->chain->info, error);
    }
    self->recording ^= key.sym == SDLK_r;
    self->closing |= key.sym == SDLK_ESCAPE;
    return true;
}

/* `held` also gets the keys that went down and up again since the last frame. */
static bool read_events(viewer *self, bool held[SDL_NUM_SCANCODES], cb_error *error)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        self->closing |= event.type == SDL_QUIT;
        if (event.type == SDL_MOUSEMOTION && event.motion.state) {
            self->pose.yaw += event.motion.xrel * MOUSE_DEGREES_PER_PX;
            self->pose.pitch += event.motion.yrel * MOUSE_DEGREES_PER_PX;
        } else if (event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP) {
            SDL_SetRelativeMouseMode(event.type == SDL_MOUSEBUTTONDOWN ? SDL_TRUE : SDL_FALSE);
        } else if (event.type == SDL_KEYDOWN && !event.key.repeat) {
            held[event.key.keysym.scancode] = true;
            if (!press(self, event.key.keysym, error))
                return false;
        }
    }
    const Uint8 *down = SDL_GetKeyboardState(NULL);
    for (int key = 0; key < SDL_NUM_SCANCODES; key++)
        held[key] |= down[key] != 0;
    return true;
}

static double clamp(double value, double limit)
{
    return fmax(-limit, fmin(value, limit));
}

static void move(viewer *self, const bool held[SDL_NUM_SCANCODES], double seconds)
{
    cb_pose *pose = &self->pose;
    const double turn = TURN_DEGREES_PER_S * seconds;
    pose->yaw += turn * (held[SDL_SCANCODE_RIGHT] - held[SDL_SCANCODE_LEFT]);
    pose->pitch = clamp(pose->pitch + turn * (held[SDL_SCANCODE_DOWN] - held[SDL_SCANCODE_UP]), 90);

    const double step = self->setup->speed * seconds * (held[SDL_SCANCODE_LCTRL] ? SPRINT : 1);
    const double ahead = step * (held[SDL_SCANCODE_W] - held[SDL_SCANCODE_S]);
    const double right = step * (held[SDL_SCANCODE_D] - held[SDL_SCANCODE_A]);
    const double up = step * (held[SDL_SCANCODE_SPACE] - held[SDL_SCANCODE_LSHIFT]);
    const double sine = cb_sin_deg(pose->yaw), cosine = cb_cos_deg(pose->yaw);
    pose->x = clamp(pose->x - sine * ahead - cosine * right, CB_MAX_COORDINATE);
    pose->y = clamp(pose->y + up, CB_MAX_COORDINATE);
    pose->z = clamp(pose->z + cosine * ahead - sine * right, CB_MAX_COORDINATE);
}

/* ---- The loop ---- */

/* A pause in the recording leaves no gap in its times. */
static bool record(viewer *self, double seconds, cb_path *flight, cb_error *error)
{
    self->recorded_s += flight->frame_count ? seconds : 0;
    const cb_frame frame = {.pose = self->pose, .t = self->recorded_s, .distance = -1};
    return cb_path_add_frame(flight, &frame, error);
}

static bool fly(viewer *self, cb_path *flight, cb_error *error)
{
    for (double seconds = 0; !self->closing;) {
        const uint64_t start_ns = cb_now_ns();
        if (!draw_frame(self, error) || (self->recording && !record(self, seconds, flight, error)))
            return false;
        if (self->since_title_s >= TITLE_EVERY_S)
            show_title(self);
        const uint64_t spent_ms = (cb_now_ns() - start_ns) / 1000000;
        if (spent_ms < SHORTEST_FRAME_MS)
            SDL_Delay((Uint32)(SHORTEST_FRAME_MS - spent_ms));
        seconds = fmin((double)(cb_now_ns() - start_ns) / 1e9, LONGEST_STEP_S);
        self->since_title_s += seconds;

        bool held[SDL_NUM_SCANCODES] = {0};
        if (!read_events(self, held, error))
            return false;
        move(self, held, seconds);
    }
    return true;
}

/* A slip in the last culler's name should not wait until it is switched to. */
static bool check_cullers(const cb_viewer_setup *setup, cb_error *error)
{
    for (size_t i = 0; i < setup->culler_count; i++) {
        cb_chain *chain = open_culler(setup, i, error);
        if (!chain)
            return false;
        cb_chain_close(chain);
    }
    return true;
}

bool cb_viewer_run(const cb_viewer_setup *setup, cb_path *flight, cb_error *error)
{
    viewer self = {
        .setup = setup,
        .pose = setup->start,
        .recording = setup->recording,
        .since_title_s = TITLE_EVERY_S,
    };
    if (setup->world->top_level > 0)
        return cb_fail(error, CB_ERR_UNSUPPORTED,
                       "the world has coarse nodes, so it can only be replayed");
    if (!cb_lod_check_distance(setup->lod, setup->lens.distance, error) ||
        !check_cullers(setup, error) ||
        !(self.window = cb_context_open_window("cullbench", setup->lens.width_px,
                                               setup->lens.height_px, error)))
        return false;
    SDL_GL_SetSwapInterval(1);
    SDL_StopTextInput(); /* or an input method would take the letters */
    self.quads = cb_new_unset(CB_MAX_QUADS * sizeof *self.quads);
    const bool ok = (self.lod = cb_lod_create(setup->world, setup->lod, error)) != NULL &&
                    (self.renderer = drawer->open(&(cb_renderer_setup){0}, error)) != NULL &&
                    choose_culler(&self, 0, error) && fly(&self, flight, error);
    drawer->close(self.renderer);
    cb_chain_close(self.chain);
    cb_lod_destroy(self.lod);
    cb_pos_list_free(&self.changes);
    cb_pos_list_free(&self.kept);
    free(self.quads);
    SDL_HideWindow(self.window);
    return ok;
}
