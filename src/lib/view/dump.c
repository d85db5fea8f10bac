/* Writing an engine's chunks and cameras as a scene file. Chunks go straight to the file, as the
 * `chunks` of a JSON world (docs/worlds.md). Cameras and the names in use follow when it closes. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/chunk_map.h"
#include "base/error.h"
#include "base/trig.h"
#include "base/words.h"
#include "lib/scene/engine_chunk.h"

#define PART_SUFFIX ".part"

/* What a block is in the file: air, rock, or clear block number kind - FIRST_CLEAR. */
typedef uint64_t kind;
enum { AIR, ROCK, FIRST_CLEAR };

typedef struct timed_camera {
    cb_camera camera;
    double seconds;
} timed_camera;

struct cb_dump {
    FILE *stream;
    char *file, *part_file;   /* it is written under the second name */
    cb_map chunks, clear_ids; /* as sets; an id is the x of its key */
    timed_camera *cameras;
    size_t camera_count, camera_capacity;
    kind run_kind;
    int run_length, runs_written;
    cb_error error; /* the first */
};

static void free_dump(cb_dump *dump)
{
    cb_map_free(&dump->chunks);
    cb_map_free(&dump->clear_ids);
    free(dump->cameras);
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

static void end_run(cb_dump *dump)
{
    if (dump->run_length == 0)
        return;
    fputs(dump->runs_written++ ? " " : "", dump->stream);
    if (dump->run_kind >= FIRST_CLEAR) {
        const uint32_t id = (uint32_t)(dump->run_kind - FIRST_CLEAR);
        if (!cb_map_put(&dump->clear_ids, (cb_chunk_pos){(int32_t)id, 0, 0}, dump))
            (void)cb_fail_memory(&dump->error);
        fprintf(dump->stream, "c%u", (unsigned)id);
    } else {
        fputs(dump->run_kind == AIR ? "air" : "rock", dump->stream);
    }
    if (dump->run_length > 1)
        fprintf(dump->stream, "*%d", dump->run_length);
    dump->run_length = 0;
}

static void add_block(cb_dump *dump, kind block)
{
    if (block != dump->run_kind)
        end_run(dump);
    dump->run_kind = block;
    dump->run_length++;
}

static bool begin_chunk(cb_dump *dump, cb_chunk_pos pos, bool has_entity)
{
    if (cb_map_get(&dump->chunks, pos))
        return cb_fail(&dump->error, CB_ERR_USAGE, "chunk %d,%d,%d was given twice", (int)pos.x,
                       (int)pos.y, (int)pos.z);
    if (!cb_map_put(&dump->chunks, pos, dump))
        return cb_fail_memory(&dump->error);
    fprintf(dump->stream, "%s\n{\"at\": [%d, %d, %d], %s\"runs\": \"",
            dump->chunks.count > 1 ? "," : "", (int)pos.x, (int)pos.y, (int)pos.z,
            has_entity ? "\"entity\": true, " : "");
    dump->runs_written = 0;
    return true;
}

static void end_chunk(cb_dump *dump)
{
    end_run(dump);
    fputs("\"}", dump->stream);
}

void cb_dump_rows(cb_dump *dump, const cb_chunk_rows *chunk)
{
    cb_chunk_rows rows;
    if (!is_usable(dump) || !cb_chunk_rows_read(&rows, chunk, &dump->error) ||
        !begin_chunk(dump, rows.pos, rows.has_entity))
        return;
    for (int i = 0; i < CB_CHUNK_BLOCKS; i++) {
        const bool opaque = rows.opaque && rows.opaque[i / 16] >> i % 16 & 1;
        const bool drawn = rows.drawn && rows.drawn[i / 16] >> i % 16 & 1;
        /* Rows give clear blocks faces toward each other. Two names in a checkerboard do the same.
         */
        const kind clear = FIRST_CLEAR + ((i ^ i >> 4 ^ i >> 8) & 1);
        add_block(dump, opaque ? ROCK : drawn ? clear : AIR);
    }
    end_chunk(dump);
}

void cb_dump_blocks(cb_dump *dump, const cb_chunk_blocks *chunk)
{
    cb_chunk_blocks blocks;
    if (!is_usable(dump) || !cb_chunk_blocks_read(&blocks, chunk, &dump->error) ||
        !begin_chunk(dump, blocks.pos, blocks.has_entity))
        return;
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        uint32_t ids[CB_CHUNK_SIZE];
        cb_chunk_blocks_row(&blocks, row / 16, row % 16, ids);
        for (int x = 0; x < CB_CHUNK_SIZE; x++) {
            const uint8_t block_class = blocks.classes[ids[x]];
            add_block(dump, block_class == CB_CLEAR    ? FIRST_CLEAR + (kind)ids[x]
                            : block_class == CB_OPAQUE ? ROCK
                                                       : AIR);
        }
    }
    end_chunk(dump);
}

/* ---- Cameras ---- */

void cb_dump_camera(cb_dump *dump, const cb_camera *camera, double seconds)
{
    if (!is_usable(dump))
        return;
    const size_t count = dump->camera_count;
    if (camera->kind != 0)
        cb_error_set(&dump->error, CB_ERR_UNSUPPORTED,
                     "camera %zu is oblique or orthographic; a dump holds plain cameras", count);
    else if (!isfinite(seconds) || (count > 0 && seconds < dump->cameras[count - 1].seconds))
        cb_error_set(&dump->error, CB_ERR_USAGE,
                     "camera %zu is at %g seconds; times must be finite and never fall", count,
                     seconds);
    else if (CB_RESERVE(dump->cameras, dump->camera_capacity, count + 1))
        dump->cameras[dump->camera_count++] = (timed_camera){*camera, seconds};
    else
        (void)cb_fail_memory(&dump->error);
}

static void write_real(FILE *stream, const char *key, double value)
{
    char text[CB_REAL_TEXT_SIZE];
    fprintf(stream, "\"%s\": %s, ", key, cb_format_real(value + 0.0, text));
}

/* `aspect` is the screen's, which a scene has one of. A camera of another shape gets the field of
 * view that holds all of it. */
static void write_camera(FILE *stream, const timed_camera *timed, double aspect)
{
    const cb_camera *camera = &timed->camera;
    const double *forward = camera->forward, *right = camera->right, *up = camera->up;
    const double yaw = cb_atan2_deg(-forward[0], forward[2]);
    const double level = sqrt(forward[0] * forward[0] + forward[2] * forward[2]);
    /* Roll is measured from the right that this yaw has without any. */
    const double x = -cb_cos_deg(yaw), z = -cb_sin_deg(yaw);
    write_real(stream, "t", timed->seconds);
    write_real(stream, "x", camera->eye[0]);
    write_real(stream, "y", camera->eye[1]);
    write_real(stream, "z", camera->eye[2]);
    write_real(stream, "yaw", yaw);
    write_real(stream, "pitch", cb_atan2_deg(-forward[1], level));
    write_real(stream, "roll", cb_atan2_deg(up[0] * x + up[2] * z, right[0] * x + right[2] * z));
    write_real(stream, "fov",
               2 * cb_atan2_deg(fmax(camera->tan_half_y, camera->tan_half_x / aspect), 1));
    fprintf(stream, "\"distance\": %d", (int)camera->distance);
}

static void write_ending(cb_dump *dump)
{
    FILE *stream = dump->stream;
    fputs("],\n\"blocks\": {\"rock\": \"opaque\"", stream);
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&dump->clear_ids, &cursor));)
        fprintf(stream, ", \"c%u\": \"clear\"", (unsigned)entry->pos.x);
    const cb_camera *first = &dump->cameras[0].camera;
    fprintf(stream, "}},\n\"screen\": [%d, %d],\n\"path\": {\"frames\": [", (int)first->width_px,
            (int)first->height_px);
    for (size_t i = 0; i < dump->camera_count; i++) {
        fputs(i ? "},\n{" : "\n{", stream);
        write_camera(stream, &dump->cameras[i], (double)first->width_px / first->height_px);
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
