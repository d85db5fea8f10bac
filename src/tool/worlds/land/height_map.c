/* Height maps: SRTM's .hgt tiles and 16-bit grey PNG pictures. */
#include "tool/worlds/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/trig.h"
#include "tool/build_info.h"
#include "tool/system/file.h"
#include "tool/system/magic.h"
#include "tool/system/reader.h"
#include "tool/text/text.h"
#include "tool/worlds/land/land.h"

#if CB_HAVE_PICTURES
#include <png.h>
#endif

#define VOID_SAMPLE INT32_MIN
#define QUEUED_SAMPLE (INT32_MIN + 1) /* a void that is about to be filled */
#define METRES_PER_DEGREE 111195.0
#define LOWEST_ON_EARTH (-12000) /* in metres; some tiles have the sea's floor */
#define HIGHEST_ON_EARTH 9000
#define STEEPEST_MEAN_SLOPE 4 /* The Alps have about 0.5, so more than this is a wrong scale. */
#define LEAST_METRES 0.001
#define MOST_METRES 100000

/* The samples as the file has them. */
typedef struct samples {
    int32_t counts[2];
    int32_t *values;
    double apart[2], unit; /* in metres: between samples along x and z, and of a value */
} samples;

static bool make_room(samples *map, uint32_t width, uint32_t height, cb_error *error)
{
    if (CB_MIN(width, height) < 2 || CB_MAX(width, height) > CB_MAX_LAND_SAMPLES)
        return cb_fail(error, CB_ERR_LIMIT, "it is %lux%lu samples; expected 2 to %d each way",
                       (unsigned long)width, (unsigned long)height, CB_MAX_LAND_SAMPLES);
    map->counts[0] = (int32_t)width;
    map->counts[1] = (int32_t)height;
    map->values = calloc((size_t)width * height, sizeof *map->values);
    return map->values || cb_fail_memory(error);
}

/* ---- SRTM ---- */

/* A tile is a square of samples, 3 seconds of arc apart or 1. */
static uint32_t hgt_side(size_t size)
{
    return size == (size_t)2 * 1201 * 1201 ? 1201 : size == (size_t)2 * 3601 * 3601 ? 3601 : 0;
}

bool cb_hgt_has_size(size_t size)
{
    return hgt_side(size) != 0;
}

/* Of the middle of a tile whose name has its south-west corner, as N42E001 does. */
static bool find_latitude(const char *name, double *degrees)
{
    for (; strlen(name) >= 4; name++) {
        if (!strchr("NnSs", name[0]) || !cb_ascii_digit(name[1]) || !cb_ascii_digit(name[2]) ||
            !strchr("EeWw_", name[3]))
            continue;
        *degrees = (strchr("Nn", name[0]) ? 1 : -1) * (10 * (name[1] - '0') + name[2] - '0') + 0.5;
        return fabs(*degrees) < 90;
    }
    return false;
}

static bool read_hgt(samples *map, const char *name, const uint8_t *data, size_t size,
                     cb_error *error)
{
    const uint32_t side = hgt_side(size);
    const char *other = cb_magic_name(data, size);
    if (!side && other)
        return cb_fail(error, CB_ERR_INPUT, "expected a .hgt tile, but this is %s", other);
    if (!side)
        return cb_fail(error, CB_ERR_INPUT,
                       "it has %zu bytes, but a .hgt tile has 2884802 (1201x1201 samples) or "
                       "25934402 (3601x3601)",
                       size);
    double latitude;
    if (map->apart[0] == 0) {
        if (!find_latitude(name, &latitude))
            return cb_fail(error, CB_ERR_INPUT,
                           "a tile's width follows from its latitude; name it as SRTM does, as in "
                           "N42E001.hgt, or give --sample-metres");
        map->apart[1] = METRES_PER_DEGREE / (side - 1);
        map->apart[0] = map->apart[1] * cb_cos_deg(latitude);
    }
    if (!make_room(map, side, side, error))
        return false;
    for (size_t i = 0; i < size / 2; i++) {
        const int32_t value = (int16_t)(data[2 * i] << 8 | data[2 * i + 1]);
        map->values[i] = value == INT16_MIN ? VOID_SAMPLE : value;
        if (value != INT16_MIN && (value < LOWEST_ON_EARTH || value > HIGHEST_ON_EARTH))
            return cb_fail(error, CB_ERR_INPUT,
                           "byte %zu: a height is %d metres; expected %d to %d, big-endian, or "
                           "-32768 for a void",
                           2 * i, (int)value, LOWEST_ON_EARTH, HIGHEST_ON_EARTH);
    }
    return true;
}

/* ---- PNG ---- */

#if CB_HAVE_PICTURES

static void take_bytes(png_structp png, png_bytep out, size_t count)
{
    cb_bytes *rest = png_get_io_ptr(png);
    if (count > rest->size)
        png_error(png, "it ends too soon");
    memcpy(out, rest->data, count);
    rest->data += count;
    rest->size -= count;
}

static void stop_reading(png_structp png, png_const_charp cause)
{
    cb_error_set(png_get_error_ptr(png), CB_ERR_INPUT, "the PNG is damaged: %s", cause);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp cause)
{
    (void)png;
    (void)cause;
}

/* Each pixel is read as its grey and its alpha, into the four bytes of its sample. */
static bool decode_png(samples *map, png_structp png, png_infop info, cb_error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_read_info(png, info);
    const bool has_colour = png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR;
    if (has_colour || png_get_bit_depth(png, info) != 16)
        return cb_fail(error, CB_ERR_INPUT,
                       "a PNG picture in %d-bit %s; save a height map as 16-bit grey",
                       png_get_bit_depth(png, info), has_colour ? "colour" : "grey");
    if (!make_room(map, png_get_image_width(png, info), png_get_image_height(png, info), error))
        return false;
    png_set_tRNS_to_alpha(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--)
        for (size_t row = 0; row < (size_t)map->counts[1]; row++)
            png_read_row(png, (png_bytep)(map->values + row * (size_t)map->counts[0]), NULL);
    png_read_end(png, NULL);
    for (int32_t i = 0; i < map->counts[0] * map->counts[1]; i++) {
        const uint32_t pixel = cb_u32be((const uint8_t *)&map->values[i]);
        map->values[i] = pixel & 0xffff ? (int32_t)(pixel >> 16) : VOID_SAMPLE;
    }
    return true;
}

static bool read_png(samples *map, const uint8_t *data, size_t size, cb_error *error)
{
    cb_bytes rest = {.data = (uint8_t *)data, .size = size};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, stop_reading, ignore_warning);
    png_infop info = png ? png_create_info_struct(png) : NULL;
    if (info)
        png_set_read_fn(png, &rest, take_bytes);
    const bool ok = info ? decode_png(map, png, info, error) : cb_fail_memory(error);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

#else

static bool read_png(samples *map, const uint8_t *data, size_t size, cb_error *error)
{
    (void)map, (void)data, (void)size;
    return cb_fail(error, CB_ERR_UNSUPPORTED,
                   "this build cannot read PNG height maps; install libpng-dev and build it again");
}

#endif

/* ---- From samples to land ---- */

/* Returns how many of the four there are. */
static int list_neighbours(const samples *map, int32_t at, int32_t neighbours[4])
{
    const int32_t width = map->counts[0], x = at % width, z = at / width;
    int count = 0;
    if (x > 0)
        neighbours[count++] = at - 1;
    if (x < width - 1)
        neighbours[count++] = at + 1;
    if (z > 0)
        neighbours[count++] = at - width;
    if (z < map->counts[1] - 1)
        neighbours[count++] = at + width;
    return count;
}

/* Gives a sample that is queued the mean of its known neighbours, and queues its void ones. */
static void fill_from(samples *map, int32_t at, int32_t *queue, int32_t *queued)
{
    int32_t neighbours[4], sum = 0, known = 0;
    for (int i = list_neighbours(map, at, neighbours); i-- > 0;) {
        int32_t *value = &map->values[neighbours[i]];
        if (*value == VOID_SAMPLE) {
            *value = QUEUED_SAMPLE;
            queue[(*queued)++] = neighbours[i];
        } else if (*value != QUEUED_SAMPLE) {
            sum += *value;
            known++;
        }
    }
    if (map->values[at] == QUEUED_SAMPLE)
        map->values[at] = sum / CB_MAX(known, 1);
}

/* Voids fill from their edges inward. */
static bool fill_voids(samples *map, cb_import_report *report, cb_error *error)
{
    const int32_t count = map->counts[0] * map->counts[1];
    int32_t voids = 0, queued = 0;
    for (int32_t at = 0; at < count; at++)
        voids += map->values[at] == VOID_SAMPLE;
    if (voids == 0)
        return true;
    if (voids == count)
        return cb_fail(error, CB_ERR_INPUT, "it has no heights: every sample is a void");
    int32_t *queue = calloc((size_t)voids, sizeof *queue);
    if (!queue)
        return cb_fail_memory(error);
    for (int32_t at = 0; at < count; at++)
        if (map->values[at] > QUEUED_SAMPLE)
            fill_from(map, at, queue, &queued);
    for (int32_t i = 0; i < queued; i++)
        fill_from(map, queue[i], queue, &queued);
    free(queue);
    cb_import_report_note(report, "filled %d voids among %d samples from the heights around them",
                          (int)voids, (int)count);
    return true;
}

static bool check_slope(const samples *map, cb_error *error)
{
    const int32_t width = map->counts[0], pairs = (width - 1) * (map->counts[1] - 1);
    double sum = 0;
    for (int32_t i = 0; i < pairs; i++) {
        const int32_t *at = &map->values[i + i / (width - 1)];
        sum += abs(at[1] - at[0]) / map->apart[0] + abs(at[width] - at[0]) / map->apart[1];
    }
    const double slope = sum * map->unit / (2.0 * pairs);
    return slope <= STEEPEST_MEAN_SLOPE ||
           cb_fail(
               error, CB_ERR_INPUT,
               "if its samples are %g metres apart, and a value of 1 is %g metres, the ground's "
               "mean slope is %.3g, past the limit of %d; give its scale with --sample-metres "
               "APART[,UP]",
               map->apart[1], map->unit, slope, STEEPEST_MEAN_SLOPE);
}

/* Where a block is wider than the samples are apart, only every so many of them are taken. */
static bool make_land(cb_world *world, const samples *map, double block_metres, cb_error *error)
{
    int32_t strides[2], counts[2];
    double spacing[2];
    for (int i = 0; i < 2; i++) {
        const double apart = map->apart[i] / block_metres;
        if (apart > CB_MAX_LAND_SPACING || ceil(1 / apart) >= map->counts[i])
            return cb_fail(error, CB_ERR_LIMIT,
                           "at %g metres a block its %d samples are %.3g blocks apart, but they "
                           "must span a block and be at most %d apart; change --block-metres",
                           block_metres, (int)map->counts[i], apart, CB_MAX_LAND_SPACING);
        strides[i] = (int32_t)ceil(1 / apart);
        counts[i] = (map->counts[i] - 1) / strides[i] + 1;
        spacing[i] = fmax(apart * strides[i], 1);
    }
    if (!cb_land_start(world, counts, spacing, error))
        return false;
    for (int32_t i = 0; i < counts[0] * counts[1]; i++) {
        const int32_t x = i % counts[0] * strides[0], z = i / counts[0] * strides[1];
        const double blocks = map->values[z * map->counts[0] + x] * map->unit / block_metres;
        if (fabs(blocks) > CB_MAX_LAND_HEIGHT)
            return cb_fail(error, CB_ERR_LIMIT,
                           "sample %d,%d is %.0f blocks high, past the limit of %d either side of "
                           "zero; change --block-metres or --sample-metres",
                           (int)x, (int)z, blocks, CB_MAX_LAND_HEIGHT);
        world->land->heights[i] = (int32_t)round(blocks * CB_LAND_HEIGHT_STEPS);
    }
    cb_land_finish(world->land);
    return true;
}

static bool parse_metres(const char *option, const char *text, size_t most, double *metres,
                         cb_error *error)
{
    return !text ||
           cb_args_reals(text, ',', strchr(text, ',') ? most : 1, LEAST_METRES, MOST_METRES, metres,
                         NULL) ||
           cb_fail(error, CB_ERR_USAGE, "%s: expected %s, in metres from %g to %d, not \"%s\"",
                   option, most > 1 ? "APART or APART,UP" : "a block's size", LEAST_METRES,
                   MOST_METRES, text);
}

bool cb_height_map_read(cb_loader *loader, const cb_import_options *options, const char *name,
                        const uint8_t *data, size_t size, cb_error *error)
{
    const bool is_png = size >= 4 && memcmp(data, CB_PNG_SIGNATURE, 4) == 0;
    double block_metres = 1, scale[2] = {0, 1};
    if (!parse_metres("--block-metres", options->block_metres, 1, &block_metres, error) ||
        !parse_metres("--sample-metres", options->sample_metres, 2, scale, error))
        return false;
    if (is_png && !options->sample_metres)
        scale[0] = block_metres;
    loader->report.format = is_png ? "png" : "hgt";
    samples map = {.apart = {scale[0], scale[0]}, .unit = scale[1]};
    const bool ok =
        (is_png ? read_png(&map, data, size, error) : read_hgt(&map, name, data, size, error)) &&
        fill_voids(&map, &loader->report, error) && check_slope(&map, error) &&
        make_land(loader->world, &map, block_metres, error);
    free(map.values);
    return ok;
}
