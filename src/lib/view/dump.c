/* Writing an engine's chunks and cameras as a scene file. The first chunks go straight to the file,
 * as the `chunks` of a JSON world (docs/worlds.md). Cameras, and the chunks that are edits between
 * them, wait in memory until it closes. */
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/chunk_map.h"
#include "base/error.h"
#include "base/node.h"
#include "base/trig.h"
#include "base/words.h"
#include "lib/scene/engine_chunk.h"

#define PART_SUFFIX ".part"
#define MAX_SECONDS 1e15 /* that a path can hold */

/* What a block is in the file: air, rock, or clear block number kind - FIRST_CLEAR. */
typedef uint64_t kind;
enum { AIR, ROCK, FIRST_CLEAR };

typedef struct timed_camera {
    cb_camera camera;
    double seconds;
    size_t edits_end; /* in the dump's text: all before this was given before the camera */
} timed_camera;

struct cb_dump {
    FILE *stream;
    char *file, *part_file;   /* it is written under the second name */
    cb_map chunks, clear_ids; /* as sets; an id is the x of its key */
    timed_camera *cameras;
    size_t camera_count, camera_capacity;
    char *text; /* the JSON of the chunks that are edits, each with a comma before it */
    size_t text_size, text_capacity;
    bool has_world, has_repeat; /* the file has a chunk; a position was given twice */
    kind run_kind;
    int run_length, runs_written;
    cb_error error; /* the first */
};

static void free_dump(cb_dump *dump)
{
    cb_map_free(&dump->chunks);
    cb_map_free(&dump->clear_ids);
    free(dump->cameras);
    free(dump->text);
    free(dump->file);
    free(dump->part_file);
    free(dump);
}

cb_dump *cb_dump_open(const char *file, cb_error *error)
{
    const size_t size = strlen(file) + sizeof PART_SUFFIX;
    cb_dump *dump = calloc(1, sizeof *dump);
    if (!dump || !(dump->file = cb_copy_text(NULL, file)) || !(dump->part_file = malloc(size))) {
        (void)cb_fail_memory(error);
    } else {
        snprintf(dump->part_file, size, "%s" PART_SUFFIX, file);
        dump->stream = fopen(dump->part_file, "wb");
        if (dump->stream) {
            fputs("{\"world\": {\"chunks\": [", dump->stream);
            return dump;
        }
        cb_error_set(error, CB_ERR_IO, "%s: cannot write it: %s", file, strerror(errno));
    }
    if (dump)
        free_dump(dump);
    return NULL;
}

static bool is_usable(const cb_dump *dump)
{
    return dump && dump->error.status == CB_OK;
}

/* ---- Chunks ---- */

static void CB_PRINTF(2, 3) append(cb_dump *dump, const char *format, ...)
{
    enum { MOST = 256 };
    if (!CB_RESERVE(dump->text, dump->text_capacity, dump->text_size + MOST)) {
        (void)cb_fail_memory(&dump->error);
        return;
    }
    va_list values;
    va_start(values, format);
    dump->text_size += (size_t)vsnprintf(dump->text + dump->text_size, MOST, format, values);
    va_end(values);
}

/* Writes the chunks of a part of the text as items of a list, which may have some already. */
static void write_chunks(cb_dump *dump, size_t from, size_t to, bool has_items)
{
    if (from < to)
        fwrite(dump->text + from + !has_items, 1, to - from - !has_items, dump->stream);
}

static void end_run(cb_dump *dump)
{
    if (dump->run_length == 0)
        return;
    const char *space = dump->runs_written++ ? " " : "";
    if (dump->run_kind >= FIRST_CLEAR) {
        const uint32_t id = (uint32_t)(dump->run_kind - FIRST_CLEAR);
        if (!cb_map_put(&dump->clear_ids, (cb_chunk_pos){(int32_t)id, 0, 0}, dump))
            (void)cb_fail_memory(&dump->error);
        append(dump, "%sc%u", space, (unsigned)id);
    } else {
        append(dump, "%s%s", space, dump->run_kind == AIR ? "air" : "rock");
    }
    if (dump->run_length > 1)
        append(dump, "*%d", dump->run_length);
    dump->run_length = 0;
}

static void add_block(cb_dump *dump, kind block)
{
    if (block != dump->run_kind)
        end_run(dump);
    dump->run_kind = block;
    dump->run_length++;
}

/* Returns where its text starts. */
static size_t begin_chunk(cb_dump *dump, cb_chunk_pos pos, bool has_entity)
{
    const size_t start = dump->text_size;
    append(dump, ",\n{\"at\": [%s], %s\"runs\": \"", cb_name_node(pos).text,
           has_entity ? "\"entity\": true, " : "");
    dump->runs_written = 0;
    return start;
}

static void append_corner(cb_dump *dump, const char *before, const double corner[3],
                          cb_chunk_pos pos)
{
    char x[CB_REAL_TEXT_SIZE], y[CB_REAL_TEXT_SIZE], z[CB_REAL_TEXT_SIZE];
    append(dump, "%s[%s, %s, %s]", before, cb_format_real(corner[0] - 16.0 * pos.x, x),
           cb_format_real(corner[1] - 16.0 * pos.y, y),
           cb_format_real(corner[2] - 16.0 * pos.z, z));
}

/* `models` is NULL, or the bounds of what sticks out. */
static void end_chunk(cb_dump *dump, size_t start, cb_chunk_pos pos, const cb_box *models)
{
    end_run(dump);
    if (models) {
        append_corner(dump, "\", \"models\": {\"min\": ", models->min, pos);
        append_corner(dump, ", \"max\": ", models->max, pos);
    }
    append(dump, "%s", models ? "}}" : "\"}");
    const bool is_repeat = cb_map_get(&dump->chunks, pos) != NULL;
    dump->has_repeat |= is_repeat;
    if (!cb_map_put(&dump->chunks, pos, dump))
        (void)cb_fail_memory(&dump->error);
    if (is_repeat || dump->camera_count > 0)
        return;
    write_chunks(dump, start, dump->text_size, dump->has_world);
    dump->has_world = true;
    dump->text_size = start;
}

/* In a world, clear blocks have faces toward each other only if their names differ. So two names in
 * a checkerboard give a block all its faces. */
static kind checkered(int index)
{
    return FIRST_CLEAR + (kind)((index ^ index >> 4 ^ index >> 8) & 1);
}

static bool has_bit(const uint16_t *rows, int index)
{
    return rows && rows[index / 16] >> index % 16 & 1;
}

static bool is_clear(const cb_chunk_rows *rows, int index)
{
    return has_bit(rows->drawn, index) && !has_bit(rows->opaque, index);
}

/* Whether a clear block has a face toward another in its chunk. */
static bool has_inner_face(const cb_chunk_rows *rows, int index)
{
    static const int STEPS[3] = {1, 256, 16};
    for (size_t side = 0; rows->clear_faces && side < CB_SIDES; side++) {
        const int step = STEPS[side / 2];
        if (index / step % 16 != (side & 1 ? 15 : 0) &&
            is_clear(rows, side & 1 ? index + step : index - step) &&
            has_bit(rows->clear_faces + side * CB_CHUNK_ROWS, index))
            return true;
    }
    return !rows->clear_faces;
}

void cb_dump_rows(cb_dump *dump, const cb_chunk_rows *chunk)
{
    cb_chunk_rows rows;
    if (!is_usable(dump) || !cb_chunk_rows_read(&rows, chunk, &dump->error))
        return;
    const size_t start = begin_chunk(dump, rows.pos, rows.has_entity);
    cb_box models;
    bool has_models = false;
    for (int i = 0; i < CB_CHUNK_BLOCKS; i++) {
        if (is_clear(&rows, i))
            add_block(dump, has_inner_face(&rows, i) ? checkered(i) : FIRST_CLEAR + 2);
        else
            add_block(dump, has_bit(rows.opaque, i) ? ROCK : AIR);
        if (rows.overhang > 0 && !rows.models && has_bit(rows.drawn, i))
            cb_bounds_add_block(&models, &has_models, rows.pos, i, rows.overhang);
    }
    end_chunk(dump, start, rows.pos, has_models ? &models : rows.models);
}

void cb_dump_blocks(cb_dump *dump, const cb_chunk_blocks *chunk)
{
    cb_chunk_blocks blocks;
    if (!is_usable(dump) || !cb_chunk_blocks_read(&blocks, chunk, &dump->error))
        return;
    const size_t start = begin_chunk(dump, blocks.pos, blocks.has_entity);
    cb_box models;
    bool has_models = false;
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        uint32_t ids[CB_CHUNK_SIZE];
        cb_chunk_blocks_row(&blocks, row / 16, row % 16, ids);
        for (int x = 0; x < CB_CHUNK_SIZE; x++) {
            const uint8_t block_class = blocks.classes[ids[x]];
            const float overhang = blocks.overhangs ? blocks.overhangs[ids[x]] : 0;
            if (block_class != CB_CLEAR)
                add_block(dump, block_class == CB_OPAQUE ? ROCK : AIR);
            else if (blocks.seamless && blocks.seamless[ids[x]])
                add_block(dump, FIRST_CLEAR + 2 + (kind)ids[x]);
            else
                add_block(dump, checkered(row * 16 + x));
            if (overhang != 0 && cb_overhang_check(overhang, &dump->error))
                cb_bounds_add_block(&models, &has_models, blocks.pos, row * 16 + x, overhang);
        }
    }
    end_chunk(dump, start, blocks.pos, has_models ? &models : NULL);
}

/* ---- Cameras ---- */

void cb_dump_camera(cb_dump *dump, const cb_camera *camera, double seconds)
{
    if (!is_usable(dump))
        return;
    const size_t count = dump->camera_count;
    if (!(fabs(seconds) <= MAX_SECONDS) ||
        (count > 0 && seconds < dump->cameras[count - 1].seconds))
        cb_error_set(&dump->error, CB_ERR_USAGE,
                     "camera %zu is at %g seconds; times must be within %g of 0, and never fall",
                     count, seconds, MAX_SECONDS);
    else if (CB_RESERVE(dump->cameras, dump->camera_capacity, count + 1))
        dump->cameras[dump->camera_count++] = (timed_camera){*camera, seconds, dump->text_size};
    else
        (void)cb_fail_memory(&dump->error);
}

static void write_real(FILE *stream, const char *key, double value)
{
    char text[CB_REAL_TEXT_SIZE];
    fprintf(stream, "\"%s\": %s, ", key, cb_format_real(value + 0.0, text));
}

/* Rounding can take a value that was at its limit just past it, and a scene would refuse that. */
static double within(double value, double min, double max)
{
    return fmin(fmax(value, min), max);
}

static void write_pose(FILE *stream, const cb_camera *camera)
{
    const double *forward = camera->forward, *right = camera->right, *up = camera->up;
    const double yaw = cb_atan2_deg(-forward[0], forward[2]);
    const double level = sqrt(forward[0] * forward[0] + forward[2] * forward[2]);
    /* Roll is measured from the right that this yaw has without any. */
    const double x = -cb_cos_deg(yaw), z = -cb_sin_deg(yaw);
    write_real(stream, "x", camera->eye[0]);
    write_real(stream, "y", camera->eye[1]);
    write_real(stream, "z", camera->eye[2]);
    write_real(stream, "yaw", yaw);
    write_real(stream, "pitch", cb_atan2_deg(-forward[1], level));
    write_real(stream, "roll", cb_atan2_deg(up[0] * x + up[2] * z, right[0] * x + right[2] * z));
}

/* Leaves out what is as a scene would have it anyway. docs/paths.md lists the keys. */
static void write_optics(FILE *stream, const cb_camera *camera, double screen_aspect)
{
    const bool is_parallel = cb_camera_is_orthographic(camera);
    /* A frustum that is flatter or thinner than any screen is widened. */
    const double half_y = fmax(camera->tan_half_y, camera->tan_half_x / CB_MAX_SCREEN_PX);
    const double aspect =
        within(camera->tan_half_x / half_y, 1.0 / CB_MAX_SCREEN_PX, CB_MAX_SCREEN_PX);
    if (is_parallel)
        write_real(stream, "ortho", within(2 * half_y, CB_MIN_ORTHO_SIZE, CB_MAX_ORTHO_SIZE));
    else
        write_real(stream, "fov", within(2 * cb_atan2_deg(half_y, 1), CB_MIN_FOV, CB_MAX_FOV));
    if (fabs(aspect / screen_aspect - 1) > 1e-14)
        write_real(stream, "aspect", aspect);

    const bool is_oblique = camera->kind & CB_CAMERA_OBLIQUE;
    const double least_near = is_parallel ? -CB_MAX_COORDINATE : CB_MIN_NEAR_PLANE;
    char text[3][CB_REAL_TEXT_SIZE];
    if (is_oblique || camera->near_plane != CB_NEAR_PLANE)
        write_real(stream, "near", within(camera->near_plane, least_near, CB_MAX_COORDINATE));
    if (is_oblique)
        fprintf(stream, "\"near_normal\": [%s, %s, %s], ",
                cb_format_real(camera->near_normal[0], text[0]),
                cb_format_real(camera->near_normal[1], text[1]),
                cb_format_real(camera->near_normal[2], text[2]));

    const bool has_radius = camera->range_blocks != 16.0 * camera->distance;
    if (camera->range != CB_RANGE_CUBE)
        fprintf(stream, "\"range\": \"%s%s%s\", ",
                camera->range == CB_RANGE_SPHERE ? "sphere" : "cylinder", has_radius ? ":" : "",
                has_radius ? cb_format_real(camera->range_blocks, text[0]) : "");
    fprintf(stream, "\"distance\": %d", (int)camera->distance);
}

static void write_ending(cb_dump *dump)
{
    FILE *stream = dump->stream;
    /* In a dump that has no edits, chunks may come after the cameras as well as before them. In any
     * other, those after the last camera are edits that no frame would show. */
    if (!dump->has_repeat && dump->cameras[dump->camera_count - 1].edits_end == 0)
        write_chunks(dump, 0, dump->text_size, dump->has_world);
    fputs("],\n\"blocks\": {\"rock\": \"opaque\"", stream);
    for (const cb_map_entry *entry = NULL; (entry = cb_map_next(&dump->clear_ids, entry));)
        fprintf(stream, ", \"c%u\": \"clear\"", (unsigned)entry->pos.x);
    const cb_camera *first = &dump->cameras[0].camera;
    fprintf(stream, "}},\n\"screen\": [%d, %d],\n\"path\": {\"frames\": [", (int)first->width_px,
            (int)first->height_px);
    size_t written = 0;
    for (size_t i = 0; i < dump->camera_count; i++) {
        const timed_camera *frame = &dump->cameras[i];
        fputs(i ? "},\n{" : "\n{", stream);
        write_real(stream, "t", frame->seconds);
        write_pose(stream, &frame->camera);
        write_optics(stream, &frame->camera, (double)first->width_px / first->height_px);
        if (frame->edits_end == written)
            continue;
        fputs(", \"edits\": [", stream);
        write_chunks(dump, written, frame->edits_end, false);
        fputs("]", stream);
        written = frame->edits_end;
    }
    fputs("}]}}\n", stream);
}

static bool put_in_place(const cb_dump *dump)
{
    if (rename(dump->part_file, dump->file) == 0)
        return true;
    /* On Windows, rename does not replace. */
    return errno == EEXIST && remove(dump->file) == 0 && rename(dump->part_file, dump->file) == 0;
}

bool cb_dump_close(cb_dump *dump, cb_error *error)
{
    if (!dump)
        return cb_fail(error, CB_ERR_USAGE, "the dump was never opened");
    if (is_usable(dump) && dump->camera_count == 0)
        cb_error_set(&dump->error, CB_ERR_USAGE, "it has no camera");
    if (is_usable(dump))
        write_ending(dump);
    const bool written = !ferror(dump->stream);
    const bool closed = fclose(dump->stream) == 0;
    if (is_usable(dump) && !(written && closed && put_in_place(dump)))
        cb_error_set(&dump->error, CB_ERR_IO, "cannot write it: %s", strerror(errno));
    const bool ok = is_usable(dump);
    if (!ok) {
        remove(dump->part_file);
        cb_error_set(error, dump->error.status, "%s: %s", dump->file, dump->error.message);
    }
    free_dump(dump);
    return ok;
}
