#include "tool/draw/exact_pixel.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/camera.h"
#include "tool/system/memory.h"

typedef struct chunk_quads {
    bool drawn, casts;
    int floor;
    size_t starts[CB_SIDES + 1];
    cb_quad quads[]; /* in order of side */
} chunk_quads;

/* In blocks from the lowest corner of the eye's chunk. */
typedef struct ray {
    double origin[3], direction[3];
    double start;
    bool to_sun; /* meets the faces turned to the sun, from behind, and ignores clear ones */
} ray;

typedef struct hits {
    double kept, dropped; /* the nearest opaque face that was drawn, and any face that was not */
    int kept_side;
    double kept_plane;
} hits;

static chunk_quads *mesh_chunk(cb_exact_frame *frame, cb_chunk_pos pos)
{
    if (!frame->scratch)
        frame->scratch = cb_new_unset(CB_MAX_QUADS * sizeof *frame->scratch);
    const size_t count = cb_mesh_chunk(frame->world, pos, CB_MESHER_BINARY, frame->scratch);
    chunk_quads *chunk = cb_new(1, sizeof *chunk + count * sizeof *chunk->quads);
    const cb_chunk_pos unit = cb_unit_of(frame->unit, pos);
    chunk->drawn = cb_pos_list_has(frame->drawn, unit);
    chunk->casts = frame->sun && cb_pos_list_has(frame->casters, unit);
    const cb_draw_request *request = frame->request;
    for (size_t i = 0; request && request->floors && i < request->chunk_count; i++)
        if (cb_pos_equal(request->chunks[i], pos))
            chunk->floor = request->floors[i] < 15 ? request->floors[i] : 15;
    size_t sorted = 0;
    for (int side = 0; side < CB_SIDES; side++) {
        for (size_t i = 0; i < count; i++)
            if (frame->scratch[i].side == side)
                chunk->quads[sorted++] = frame->scratch[i];
        chunk->starts[side + 1] = sorted;
    }
    return chunk;
}

/* NULL for air. */
static const chunk_quads *chunk_at(cb_exact_frame *frame, int level, const int32_t offset[3])
{
    const cb_chunk_pos centre = cb_place_at_level(frame->camera->chunk, level);
    const cb_chunk_pos pos =
        cb_node(level, centre.x + offset[0], centre.y + offset[1], centre.z + offset[2]);
    chunk_quads *chunk = cb_map_get(&frame->chunks, pos);
    if (chunk || !cb_world_chunk(frame->world, pos) || !cb_node_in_range(frame->camera, pos))
        return chunk;
    chunk = mesh_chunk(frame, pos);
    cb_map_set(&frame->chunks, pos, chunk);
    return chunk;
}

/* When the ray crosses each of a chunk's 17 planes on each axis. Every test below compares these
 * same numbers, so no rounding can let a ray slip between two quads. A ray that runs along an
 * axis's planes has crossed those at or below it since for ever, and never crosses the others. */
static void crossing_times(const ray *line, const int32_t offset[3], double times[3][17])
{
    for (int axis = 0; axis < 3; axis++) {
        for (int plane = 0; plane <= CB_CHUNK_SIZE; plane++) {
            const double ahead = 16.0 * offset[axis] + plane - line->origin[axis];
            times[axis][plane] = line->direction[axis] != 0 ? ahead / line->direction[axis]
                                 : ahead > 0                ? INFINITY
                                                            : -INFINITY;
        }
    }
}

/* A ray exactly on an edge meets a quad that was drawn and misses one that was not, since either
 * picture is then right. */
static bool within(const double times[17], const cb_quad *quad, int axis, double t, bool edges)
{
    const double a = times[quad->min[axis]], b = times[quad->min[axis] + quad->size[axis]];
    return edges ? (a <= t && t <= b) || (b <= t && t <= a) : (a < t && t < b) || (b < t && t < a);
}

static void meet_chunk(const chunk_quads *chunk, const int32_t offset[3], const ray *line,
                       hits *found)
{
    double times[3][17];
    crossing_times(line, offset, times);
    for (int axis = 0; axis < 3; axis++) {
        const int positive = (line->direction[axis] > 0) == line->to_sun;
        const int side = 2 * axis + positive, u = (axis + 1) % 3, v = (axis + 2) % 3;
        for (size_t i = chunk->starts[side]; i < chunk->starts[side + 1]; i++) {
            const cb_quad *quad = &chunk->quads[i];
            const double t = times[axis][quad->min[axis] + positive];
            const double at_floor = times[1][chunk->floor];
            const bool is_under = axis == 1                ? quad->min[1] < chunk->floor
                                  : line->direction[1] < 0 ? t > at_floor
                                                           : t < at_floor;
            const bool kept = line->to_sun ? chunk->casts : chunk->drawn && !is_under;
            if (!within(times[u], quad, u, t, kept) || !within(times[v], quad, v, t, kept) ||
                t <= line->start || (!quad->opaque && (kept || line->to_sun)))
                continue;
            if (!kept)
                found->dropped = fmin(found->dropped, t);
            else if (t < found->kept)
                *found =
                    (hits){t, found->dropped, side, 16 * offset[axis] + quad->min[axis] + positive};
        }
    }
}

/* Walks from node to node until the level ends or a face that was drawn stops the ray, which is in
 * that level's cells. */
static hits follow_level(cb_exact_frame *frame, int level, const ray *line, hits found)
{
    int32_t offset[3];
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = (int32_t)floor(line->origin[axis] / 16);
    for (;;) {
        const chunk_quads *chunk = chunk_at(frame, level, offset);
        if (chunk && chunk->starts[CB_SIDES] > 0)
            meet_chunk(chunk, offset, line, &found);
        int next = 0;
        double leaves = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            const double speed = line->direction[axis];
            const double wall = 16.0 * (offset[axis] + (speed > 0));
            if (speed != 0 && (wall - line->origin[axis]) / speed < leaves) {
                leaves = (wall - line->origin[axis]) / speed;
                next = axis;
            }
        }
        const int32_t step = line->direction[next] > 0 ? 1 : -1;
        offset[next] += step;
        if (found.kept < leaves || step * offset[next] > frame->reaches[level])
            return found;
    }
}

static void find_reaches(cb_exact_frame *frame)
{
    frame->has_reaches = true;
    for (int level = 0; level < CB_LEVELS; level++)
        frame->reaches[level] = -1;
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&frame->world->chunks, entry));) {
        const int level = cb_node_level(entry->pos);
        const uint32_t apart =
            cb_pos_apart(cb_node_place(entry->pos), cb_place_at_level(frame->camera->chunk, level));
        if (cb_node_in_range(frame->camera, entry->pos))
            frame->reaches[level] = CB_MAX(frame->reaches[level], (int32_t)apart);
    }
}

static hits follow(cb_exact_frame *frame, const ray *line)
{
    if (!frame->has_reaches)
        find_reaches(frame);
    const int32_t home[3] = {frame->camera->chunk.x, frame->camera->chunk.y,
                             frame->camera->chunk.z};
    hits found = {.kept = INFINITY, .dropped = INFINITY};
    for (int level = 0; level < CB_LEVELS; level++) {
        if (frame->reaches[level] < 0)
            continue;
        const int32_t cell = 1 << level;
        ray scaled = *line;
        double lead[3]; /* from the corner of the eye's node to that of its chunk */
        for (int axis = 0; axis < 3; axis++) {
            lead[axis] = 16.0 * (home[axis] & (cell - 1));
            scaled.origin[axis] = (line->origin[axis] + lead[axis]) / cell;
            scaled.direction[axis] /= cell;
        }
        const double before = found.kept;
        found = follow_level(frame, level, &scaled, found);
        if (found.kept < before)
            found.kept_plane = found.kept_plane * cell - lead[found.kept_side / 2];
    }
    return found;
}

static bool lacks_shadow(cb_exact_frame *frame, const ray *sight, const hits *seen)
{
    const int axis = seen->kept_side / 2;
    if ((seen->kept_side % 2 ? frame->sun[axis] : -frame->sun[axis]) <= 0)
        return false; /* a face turned from the sun is dark anyway */
    ray light = {.to_sun = true};
    for (int i = 0; i < 3; i++) {
        light.origin[i] = sight->origin[i] + seen->kept * sight->direction[i];
        light.direction[i] = frame->sun[i];
    }
    light.origin[axis] = seen->kept_plane;
    const hits shade = follow(frame, &light);
    return isfinite(shade.dropped) && !isfinite(shade.kept);
}

bool cb_exact_pixel_is_wrong(cb_exact_frame *frame, int32_t x, int32_t y)
{
    const cb_camera *camera = frame->camera;
    ray sight = {.start = camera->near_plane};
    const double across = (2.0 * x + 1) / camera->width_px - 1;
    const double up = (2.0 * y + 1) / camera->height_px - 1;
    double eye[3];
    cb_camera_local_eye(camera, eye);
    cb_camera_ray_origin(camera, across, up, sight.origin);
    cb_camera_ray(camera, across, up, sight.direction);
    for (int axis = 0; axis < 3; axis++)
        sight.origin[axis] += eye[axis];
    const hits seen = follow(frame, &sight);
    return seen.dropped < seen.kept ||
           (frame->sun && isfinite(seen.kept) && lacks_shadow(frame, &sight, &seen));
}

void cb_exact_frame_free(cb_exact_frame *frame)
{
    cb_map_free_all(&frame->chunks);
    free(frame->scratch);
}
