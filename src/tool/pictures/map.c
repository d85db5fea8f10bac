/* The map: what became of each chunk, seen from outside, from above and from the side. Points are
 * in blocks from the lowest corner of the eye's chunk. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/trig.h"
#include "tool/pictures/lines.h"
#include "tool/pictures/picture.h"
#include "tool/pictures/shade.h"
#include "tool/system/memory.h"

typedef enum chunk_fate {
    FATE_VISIBLE,
    FATE_WASTED,
    FATE_CULLED,
    FATE_WRONG,
} chunk_fate;

#define FATES 4
#define RIM_POINTS 64
#define MOST_CELLS (2 * CB_MAX_DISTANCE + 1) /* along a side of a flat grid */

typedef struct fate_map {
    const cb_picture *picture;
    const cb_chunk_pos *marked; /* NULL if there is none in range */
    cb_pos_list chunks;         /* the candidates and any others drawn, sorted */
    uint8_t *fates;             /* of each of those */
    cb_colour colours[FATES];
    double eye[3];
    double min[3], max[3]; /* whole chunks, around the eye and all of `chunks` */
    /* Where the rays round the screen's edge leave those bounds. Every quarter starts at a corner.
     */
    double rim[RIM_POINTS][3];
    double origins[RIM_POINTS][3]; /* where the ray to each of those comes from */
    int32_t zoom;
} fate_map;

static chunk_fate fate_of(const fate_map *map, cb_chunk_pos pos)
{
    const cb_chunk_pos *found =
        bsearch(&pos, map->chunks.items, map->chunks.count, sizeof pos, cb_pos_compare);
    return found ? map->fates[found - map->chunks.items] : FATE_CULLED;
}

static void widen_bounds(fate_map *map, cb_chunk_pos pos)
{
    double corner[3];
    cb_chunk_corner(&map->picture->step->camera, pos, corner);
    for (int a = 0; a < 3; a++) {
        map->min[a] = CB_MIN(map->min[a], corner[a]);
        map->max[a] = CB_MAX(map->max[a], corner[a] + cb_node_width(pos));
    }
}

static void list_chunks(fate_map *map)
{
    const cb_step *step = map->picture->step;
    cb_camera_local_eye(&step->camera, map->eye);
    for (int a = 0; a < 3; a++)
        map->max[a] = CB_CHUNK_SIZE;
    const cb_tally *tally = map->picture->tally;
    const size_t candidates = tally->candidates.count;
    for (size_t i = 0; i < candidates + tally->drawn.count; i++) {
        const cb_chunk_pos pos =
            i < candidates ? tally->candidates.items[i] : tally->drawn.items[i - candidates];
        cb_pos_list_add(&map->chunks, pos);
        widen_bounds(map, pos);
    }
    const cb_chunk_mark *mark = map->picture->mark;
    if (mark && cb_node_in_range(&step->camera, mark->chunk)) {
        map->marked = &mark->chunk;
        widen_bounds(map, mark->chunk);
    }
    cb_pos_list_sort(&map->chunks);
}

static void find_fates(fate_map *map, const cb_pos_list *seen)
{
    map->fates = cb_new_unset(map->chunks.count + 1);
    for (size_t i = 0; i < map->chunks.count; i++) {
        const bool is_seen = cb_pos_list_has(seen, map->chunks.items[i]);
        if (cb_pos_list_has(&map->picture->tally->drawn, map->chunks.items[i]))
            map->fates[i] = is_seen ? FATE_VISIBLE : FATE_WASTED;
        else
            map->fates[i] = is_seen ? FATE_WRONG : FATE_CULLED;
    }
}

static void find_rim(fate_map *map)
{
    static const double corners[5][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}, {-1, -1}};
    const int per_side = RIM_POINTS / 4;
    for (int i = 0; i < RIM_POINTS; i++) {
        const double *from = corners[i / per_side], *to = corners[i / per_side + 1];
        const double share = (double)(i % per_side) / per_side;
        const double x = from[0] + (to[0] - from[0]) * share,
                     y = from[1] + (to[1] - from[1]) * share;
        double ray[3], *origin = map->origins[i], depth = INFINITY;
        cb_camera_ray(&map->picture->step->camera, x, y, ray);
        cb_camera_ray_origin(&map->picture->step->camera, x, y, origin);
        for (int a = 0; a < 3; a++) {
            origin[a] += map->eye[a];
            if (ray[a] != 0)
                depth = fmin(depth, ((ray[a] > 0 ? map->max : map->min)[a] - origin[a]) / ray[a]);
        }
        for (int a = 0; a < 3; a++)
            map->rim[i][a] = origin[a] + ray[a] * fmax(depth, 0);
    }
}

/* The segments that outline the frustum: false past the last. */
static bool frustum_segment(const fate_map *map, int index, const double **from, const double **to)
{
    if (index < RIM_POINTS) {
        *from = map->rim[index];
        *to = map->rim[(index + 1) % RIM_POINTS];
        return true;
    }
    /* From each corner's origin: out to the rim, and for an orthographic camera, on to the next. */
    const int edge = index - RIM_POINTS, corner = edge % 4 * RIM_POINTS / 4;
    if (edge >= (cb_camera_is_orthographic(&map->picture->step->camera) ? 8 : 4))
        return false;
    *from = map->origins[corner];
    *to = edge < 4 ? map->rim[corner] : map->origins[(corner + RIM_POINTS / 4) % RIM_POINTS];
    return true;
}

/* ---- The land in perspective, from above and to one side ---- */

#define FOV 30
#define PITCH 26
#define TURN 35 /* from the way the player faces */

/* How far from the middle of the bounds the viewer must be to see a cube whole. */
static double distance_to_fit(const fate_map *map, const cb_camera *viewer, const double corner[3],
                              double half_size)
{
    double right = 0, up = 0, ahead = 0;
    for (int a = 0; a < 3; a++) {
        const double offset = corner[a] + half_size - (map->min[a] + map->max[a]) / 2;
        right += offset * viewer->right[a];
        up += offset * viewer->up[a];
        ahead += offset * viewer->forward[a];
    }
    const double margin = 1.5 * half_size + 4;
    return fmax((fabs(right) + margin) / viewer->tan_half_x,
                (fabs(up) + margin) / viewer->tan_half_y) -
           ahead;
}

static bool place_viewer(const fate_map *map, const cb_canvas *panel, cb_camera *viewer,
                         cb_error *error)
{
    const cb_camera *camera = &map->picture->step->camera;
    const cb_lens lens = {FOV, panel->width_px, panel->height_px, camera->distance};
    cb_pose pose = {.yaw = cb_atan2_deg(camera->right[2], camera->right[0]) + 180 + TURN,
                    .pitch = PITCH};
    if (!cb_camera_from_pose(viewer, &pose, &lens, error))
        return false;
    double back = distance_to_fit(map, viewer, map->eye, 0);
    for (int i = 0; i < RIM_POINTS; i++)
        back = fmax(back, distance_to_fit(map, viewer, map->rim[i], 0));
    for (size_t i = 0; i < map->chunks.count + (map->marked != NULL); i++) {
        const cb_chunk_pos pos = i < map->chunks.count ? map->chunks.items[i] : *map->marked;
        double corner[3];
        cb_chunk_corner(camera, pos, corner);
        back = fmax(back, distance_to_fit(map, viewer, corner, cb_node_width(pos) / 2.0));
    }
    double *eye[3] = {&pose.x, &pose.y, &pose.z};
    for (int a = 0; a < 3; a++) {
        const double centre = camera->eye[a] - map->eye[a] + (map->min[a] + map->max[a]) / 2;
        *eye[a] =
            fmin(fmax(centre - viewer->forward[a] * back, -CB_MAX_COORDINATE), CB_MAX_COORDINATE);
    }
    return cb_camera_from_pose(viewer, &pose, &lens, error);
}

static cb_colour tint_by_fate(const void *context, cb_chunk_pos pos, cb_colour lit)
{
    const fate_map *map = context;
    return cb_colour_scale(map->colours[fate_of(map, pos)], 0.45 + cb_colour_grey(lit).g / 300.0);
}

static void draw_frustum_in_perspective(const fate_map *map, const cb_screen *screen,
                                        cb_canvas *panel)
{
    double home[3];
    cb_chunk_corner(screen->camera, map->picture->step->camera.chunk, home);
    const cb_pen pen = {panel, CB_WHITE, .opacity = 0.85, .width_px = 0.7 * map->zoom};
    const double *from, *to;
    for (int i = 0; frustum_segment(map, i, &from, &to); i++) {
        const double a[3] = {home[0] + from[0], home[1] + from[1], home[2] + from[2]};
        const double b[3] = {home[0] + to[0], home[1] + to[1], home[2] + to[2]};
        cb_pen_segment(&pen, screen, a, b);
    }
    double eye[3], at[3];
    for (int a = 0; a < 3; a++)
        eye[a] = home[a] + map->eye[a];
    cb_project_point(screen, eye, at);
    if (at[2] > 1)
        cb_canvas_ring(panel, at[0] / at[2], at[1] / at[2], 2 * map->zoom, 4 * map->zoom, CB_WHITE);
}

static bool draw_outside(const fate_map *map, cb_canvas *panel, cb_error *error)
{
    cb_camera viewer;
    const cb_shading shading = {
        map->picture->step->world, &viewer, &map->chunks, tint_by_fate, map, .diagram = true};
    if (!place_viewer(map, panel, &viewer, error) ||
        !cb_shade_world(map->picture->truth, &shading, panel, NULL, error))
        return false;
    cb_screen screen;
    cb_screen_init(&screen, &viewer);
    draw_frustum_in_perspective(map, &screen, panel);

    /* These show even under the ground. */
    const cb_pen pen = {panel, CB_WRONG_COLOUR, .opacity = 1, .width_px = 0.7 * map->zoom};
    for (size_t i = 0; i < map->chunks.count; i++) {
        if (fate_of(map, map->chunks.items[i]) == FATE_WRONG)
            cb_pen_chunk(&pen, &screen, map->chunks.items[i]);
    }
    if (map->marked)
        cb_outline_chunk(panel, &screen, *map->marked, CB_MARK_COLOUR, map->zoom);
    return true;
}

/* ---- Flat grids, in which a cell stands for a line of chunks and is split among their fates ----
 */

typedef struct cell {
    int32_t counts[FATES];
} cell;

typedef struct grid {
    const fate_map *map;
    cb_canvas *panel;
    int axes[2];     /* to the right, and down the panel */
    int32_t size[2]; /* in cells */
    double cell_blocks, cell_px, origin_px[2];
} grid;

/* In cells from the top left. */
static double cells_along(const grid *self, int direction, const double point[3])
{
    const int axis = self->axes[direction];
    const fate_map *map = self->map;
    return (axis == 1 ? map->max[1] - point[1] : point[axis] - map->min[axis]) / self->cell_blocks;
}

static void lay_out(grid *self)
{
    const fate_map *map = self->map;
    const int32_t title_px = (CB_LETTER_HEIGHT + 4) * map->zoom, margin_px = 4 * map->zoom;
    const double room[2] = {self->panel->width_px - 2 * margin_px,
                            self->panel->height_px - title_px - margin_px};
    double blocks[2];
    for (int i = 0; i < 2; i++)
        blocks[i] = map->max[self->axes[i]] - map->min[self->axes[i]];
    self->cell_blocks = CB_CHUNK_SIZE;
    while (fmax(blocks[0], blocks[1]) > MOST_CELLS * self->cell_blocks)
        self->cell_blocks *= 2;
    for (int i = 0; i < 2; i++)
        self->size[i] = (int32_t)ceil(blocks[i] / self->cell_blocks);
    self->cell_px = fmax(fmin(room[0] / self->size[0], room[1] / self->size[1]), 0);
    if (self->cell_px > 4)
        self->cell_px = floor(self->cell_px);
    for (int i = 0; i < 2; i++) {
        self->origin_px[i] =
            (i ? title_px : margin_px) + floor((room[i] - self->size[i] * self->cell_px) / 2);
    }
}

static void draw_cell(const grid *self, const cell *line, int32_t column, int32_t row)
{
    const int32_t *counts = line->counts;
    const cb_colour *colours = self->map->colours;
    const int32_t x = (int32_t)(self->origin_px[0] + column * self->cell_px);
    const int32_t y = (int32_t)(self->origin_px[1] + row * self->cell_px);
    const int32_t size =
        self->cell_px > 4 ? (int32_t)self->cell_px - 1 : (int32_t)self->cell_px + 1;
    if (counts[FATE_WRONG]) {
        cb_canvas_fill(self->panel, x - 1, y - 1, size + 2, size + 2, CB_WHITE, 1);
        cb_canvas_fill(self->panel, x, y, size, size, colours[FATE_WRONG], 1);
        return;
    }
    const int32_t total = counts[FATE_VISIBLE] + counts[FATE_WASTED] + counts[FATE_CULLED];
    int32_t done = 0, top = 0;
    for (int fate = 0; total > 0 && fate < FATE_WRONG; fate++) {
        done += counts[fate];
        const int32_t bottom = (size * done + total - 1) / total;
        cb_canvas_fill(self->panel, x, y + top, size, bottom - top, colours[fate], 1);
        top = bottom;
    }
}

static void to_panel(const grid *self, const double point[3], double at[3])
{
    for (int i = 0; i < 2; i++)
        at[i] = self->origin_px[i] + cells_along(self, i, point) * self->cell_px - 1;
    at[2] = 0;
}

static void draw_frustum_flat(const grid *self)
{
    const fate_map *map = self->map;
    const cb_pen pen = {self->panel, CB_WHITE, .opacity = 0.85, .width_px = 0.6 * map->zoom};
    const double *from, *to;
    double a[3], b[3];
    for (int i = 0; frustum_segment(map, i, &from, &to); i++) {
        to_panel(self, from, a);
        to_panel(self, to, b);
        cb_pen_line(&pen, a, b);
    }
    to_panel(self, map->eye, a);
    cb_canvas_ring(self->panel, a[0], a[1], map->zoom, 2 * map->zoom, CB_WHITE);
}

static void ring_marked(const grid *self)
{
    const fate_map *map = self->map;
    double centre[3], at[3];
    cb_chunk_corner(&map->picture->step->camera, *map->marked, centre);
    for (int a = 0; a < 3; a++)
        centre[a] += cb_node_width(*map->marked) / 2.0;
    to_panel(self, centre, at);
    const double radius = 0.7 * self->cell_px + 2 * map->zoom;
    cb_canvas_ring(self->panel, at[0], at[1], radius, 3 * map->zoom, CB_BLACK);
    cb_canvas_ring(self->panel, at[0], at[1], radius, 1.5 * map->zoom, CB_MARK_COLOUR);
}

/* Adds a node to the cells that hold its middle, or that of each of its parts if it is wider. */
static void count_node(const grid *self, cell *cells, cb_chunk_pos pos, chunk_fate fate)
{
    const double step = fmin(cb_node_width(pos), self->cell_blocks);
    const int32_t parts = (int32_t)(cb_node_width(pos) / step);
    for (int32_t i = 0; i < parts * parts; i++) {
        const int32_t part[2] = {i % parts, i / parts};
        double middle[3];
        cb_chunk_corner(&self->map->picture->step->camera, pos, middle);
        for (int k = 0; k < 2; k++)
            middle[self->axes[k]] += (part[k] + 0.5) * step;
        const int32_t column = (int32_t)cells_along(self, 0, middle),
                      row = (int32_t)cells_along(self, 1, middle);
        cells[row * self->size[0] + column].counts[fate]++;
    }
}

/* Axis `across` runs right, and `upright` up (y) or down (z). */
static void draw_flat(const fate_map *map, int across, int upright, cb_canvas *panel)
{
    grid self = {.map = map, .panel = panel, .axes = {across, upright}};
    lay_out(&self);
    cell *cells = cb_new((size_t)self.size[0] * self.size[1], sizeof *cells);
    for (size_t i = 0; i < map->chunks.count; i++)
        count_node(&self, cells, map->chunks.items[i], map->fates[i]);

    cb_canvas_clear(panel, (cb_colour){24, 28, 36});
    for (int32_t i = 0; i < self.size[0] * self.size[1]; i++)
        draw_cell(&self, &cells[i], i % self.size[0], i / self.size[0]);
    free(cells);
    draw_frustum_flat(&self);
    if (map->marked)
        ring_marked(&self);
    const char *side_title = across == 0 ? "side: x right, y up" : "side: z right, y up";
    cb_canvas_text(panel, 4 * map->zoom, 4 * map->zoom, map->zoom,
                   upright == 1 ? side_title : "top: x right, z down", (cb_colour){190, 194, 202});
}

/* ---- The whole picture ---- */

static void describe(const fate_map *map, cb_legend *legend)
{
    static const char *const names[] = {"visible", "drawn for nothing", "culled", "wrongly culled"};
    size_t counts[FATES] = {0};
    for (size_t i = 0; i < map->chunks.count; i++)
        counts[fate_of(map, map->chunks.items[i])]++;
    for (int fate = 0; fate < FATES; fate++) {
        const bool shown = fate != FATE_WRONG || counts[fate] > 0;
        cb_legend_add(legend, shown ? &map->colours[fate] : NULL, "%zu %s", counts[fate],
                      names[fate]);
    }
}

static bool draw_panels(const fate_map *map, cb_canvas *canvas, cb_error *error)
{
    const int32_t side_width = canvas->width_px * 3 / 10, half = canvas->height_px / 2;
    const int32_t main_width = canvas->width_px - side_width;
    cb_canvas outside = cb_canvas_part(canvas, 0, 0, main_width, canvas->height_px);
    cb_canvas above = cb_canvas_part(canvas, main_width, 0, side_width, half);
    cb_canvas beside =
        cb_canvas_part(canvas, main_width, half, side_width, canvas->height_px - half);
    const double *forward = map->picture->step->camera.forward;
    draw_flat(map, 0, 2, &above);
    draw_flat(map, fabs(forward[0]) > fabs(forward[2]) ? 0 : 2, 1, &beside);
    return draw_outside(map, &outside, error);
}

bool cb_draw_map(const cb_picture *picture, cb_canvas *canvas, cb_legend *legend, cb_error *error)
{
    /* Yellow, blue and grey stay apart in every common kind of colour blindness. */
    fate_map map = {
        .picture = picture,
        .colours = {[FATE_VISIBLE] = {70, 170, 240},
                    [FATE_WASTED] = {245, 190, 50},
                    [FATE_CULLED] = {128, 128, 128},
                    [FATE_WRONG] = CB_WRONG_COLOUR},
        .zoom = cb_canvas_zoom(canvas),
    };
    cb_truth_result seen;
    const cb_step *step = picture->step;
    if (!cb_truth_cast(picture->truth, step->world, &step->camera, &seen, error))
        return false;
    list_chunks(&map);
    find_fates(&map, &seen.chunks);
    find_rim(&map);
    describe(&map, legend);
    const bool ok = draw_panels(&map, canvas, error);
    cb_pos_list_free(&map.chunks);
    free(map.fates);
    return ok;
}
