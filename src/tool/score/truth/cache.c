/* An answer is FOLDER/KK/KEY, where KK is the key's first byte. The file holds five little-endian
 * int32 for each chunk (x, y, z, pixel x, pixel y), then their XXH3-64 seeded with the key. A file
 * that is half written fails its checksum, so writers need neither locks nor renames. */
#include "tool/score/truth/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/array.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/folder.h"
#include "tool/system/memory.h"
#include "tool/system/reader.h"

/* Change the number whenever the format changes, or any answer could. */
#define CACHE_NAME "cullbench/truth-1"
#define SIGHTING_BYTES 20
#define CHECKSUM_BYTES 8
#define KEY_DIGITS 32
#define FILES_PER_BUCKET 256 /* so 65,536 frames in all */

char *cb_cache_folder(void)
{
    const char *off = getenv("CULLBENCH_NO_CACHE");
    if (off && *off)
        return NULL;
    char *base = cb_folder_for_caches();
    char *folder = base ? cb_path_join(base, CACHE_NAME) : NULL;
    free(base);
    return folder;
}

static uint8_t *put(uint8_t *out, uint64_t value, int size)
{
    for (int i = 0; i < size; i++)
        *out++ = (uint8_t)(value >> 8 * i);
    return out;
}

static uint8_t *put_reals(uint8_t *out, const double *values, int count)
{
    for (int i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        out = put(out, bits, 8);
    }
    return out;
}

static uint8_t *put_pos(uint8_t *out, cb_chunk_pos pos)
{
    return put(put(put(out, (uint32_t)pos.x, 4), (uint32_t)pos.y, 4), (uint32_t)pos.z, 4);
}

cb_cache_key cb_cache_key_of(const cb_world *world, const cb_pos_list *read,
                             const cb_camera *camera, const double *sun)
{
    uint8_t bytes[320];
    cb_cache_key sum = {0};
    for (size_t i = 0; i < read->count; i++) {
        const cb_chunk_pos pos = read->items[i];
        const uint64_t contents = cb_chunk_hash(&world->blocks, cb_world_chunk(world, pos));
        const uint8_t *end = put(put_pos(bytes, pos), contents, 8);
        const XXH128_hash_t hash = XXH3_128bits(bytes, (size_t)(end - bytes));
        sum.high += hash.high64;
        sum.low += hash.low64;
    }
    uint8_t *end = put(put(bytes, sum.high, 8), sum.low, 8);
    end = put_reals(end, camera->eye, 3);
    end = put_reals(end, camera->right, 3);
    end = put_reals(end, camera->up, 3);
    end = put_reals(end, camera->forward, 3);
    end = put_reals(end, camera->near_normal, 3);
    const double lens[] = {camera->tan_half_x, camera->tan_half_y, camera->near_plane,
                           camera->width_px,   camera->height_px,  camera->distance,
                           camera->kind,       camera->range,      camera->range_blocks};
    end = put_reals(end, lens, CB_COUNT_OF(lens));
    end = put_reals(end, sun, sun ? 3 : 0);
    const XXH128_hash_t hash = XXH3_128bits(bytes, (size_t)(end - bytes));
    return (cb_cache_key){hash.high64, hash.low64};
}

/* To free. */
static char *file_of(const char *folder, cb_cache_key key)
{
    char name[sizeof "KK/" + KEY_DIGITS];
    snprintf(name, sizeof name, "%02x/%016" PRIx64 "%016" PRIx64, (unsigned)(key.high >> 56),
             key.high, key.low);
    return cb_path_join(folder, name);
}

static bool decode(const uint8_t *bytes, size_t count, cb_cache_key key, cb_sightings *answer)
{
    const size_t size = count * SIGHTING_BYTES;
    if (cb_u64le(bytes + size) != XXH3_64bits_withSeed(bytes, size, key.low))
        return false;
    CB_GROW(answer->items, answer->capacity, count + 1);
    for (size_t i = 0; i < count; i++) {
        int32_t v[5];
        for (int k = 0; k < 5; k++)
            v[k] = (int32_t)cb_u32le(bytes + i * SIGHTING_BYTES + 4 * k);
        answer->items[i] = (cb_sighting){{v[0], v[1], v[2]}, {v[3], v[4]}};
    }
    answer->count = count;
    return true;
}

bool cb_cache_load(const char *folder, cb_cache_key key, cb_sightings *answer)
{
    char *path = file_of(folder, key);
    cb_file_status status;
    FILE *file = cb_file_stat(path, &status) ? cb_file_open(path) : NULL;
    free(path);
    if (!file)
        return false;
    const uint64_t count = status.size / SIGHTING_BYTES;
    const bool plausible = status.size % SIGHTING_BYTES == CHECKSUM_BYTES && count <= CB_MAX_CHUNKS;
    const size_t size = (size_t)status.size;
    uint8_t *bytes = plausible ? cb_new_unset(size) : NULL;
    const bool ok =
        bytes && fread(bytes, 1, size, file) == size && decode(bytes, (size_t)count, key, answer);
    free(bytes);
    fclose(file);
    return ok;
}

static void drop_oldest_if_full(const char *bucket, const cb_listing *listing)
{
    char *oldest = NULL;
    int64_t oldest_s = INT64_MAX;
    for (size_t i = 0; listing->count >= FILES_PER_BUCKET && i < listing->count; i++) {
        const char *name = listing->names[i];
        char *path = strlen(name) == KEY_DIGITS ? cb_path_join(bucket, name) : NULL;
        cb_file_status status;
        if (path && cb_file_stat(path, &status) && status.modified_s < oldest_s) {
            free(oldest);
            oldest = path;
            oldest_s = status.modified_s;
        } else {
            free(path);
        }
    }
    if (oldest)
        (void)cb_file_remove(oldest);
    free(oldest);
}

/* NULL on failure. */
static FILE *create_file(const char *path)
{
    (void)cb_file_remove(path);
    char *bucket = cb_path_folder(path);
    cb_listing listing = {0};
    if (cb_folder_list(bucket, &listing))
        drop_oldest_if_full(bucket, &listing);
    else
        (void)cb_folder_make(bucket);
    cb_listing_free(&listing);
    free(bucket);
    return cb_file_create(path);
}

void cb_cache_store(const char *folder, cb_cache_key key, const cb_sightings *answer)
{
    const size_t size = answer->count * SIGHTING_BYTES + CHECKSUM_BYTES;
    uint8_t *bytes = cb_new_unset(size);
    uint8_t *end = bytes;
    for (size_t i = 0; i < answer->count; i++) {
        const cb_sighting *seen = &answer->items[i];
        end = put_pos(end, seen->pos);
        end = put(put(end, (uint32_t)seen->pixel.x, 4), (uint32_t)seen->pixel.y, 4);
    }
    put(end, XXH3_64bits_withSeed(bytes, size - CHECKSUM_BYTES, key.low), CHECKSUM_BYTES);

    char *path = file_of(folder, key);
    FILE *file = create_file(path);
    if (file) {
        const bool written = fwrite(bytes, 1, size, file) == size;
        if (fclose(file) != 0 || !written)
            (void)cb_file_remove(path);
    }
    free(path);
    free(bytes);
}
