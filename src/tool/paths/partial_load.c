#include "tool/paths/partial_load.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "tool/text/text.h"

static int32_t column_of(double coordinate)
{
    return cb_chunk_of((int32_t)floor(coordinate));
}

static bool read_all(cb_partial_load *load, cb_error *error)
{
    load->in_part = false;
    return cb_import_read(load->import, NULL, error);
}

bool cb_partial_open(cb_partial_load *load, const char *file, const cb_import_options *options,
                     cb_error *error)
{
    static const char *const names[] = {"all", "reach"};
    size_t index = 0;
    *load = (cb_partial_load){.file = file, .mode = CB_LOAD_AUTO};
    if (options->load) {
        if (!cb_choose("value", options->load, names, 2, CB_ERR_USAGE, &index, error))
            return cb_fail_in(error, "--load");
        load->mode = index == 0 ? CB_LOAD_ALL : CB_LOAD_REACH;
    }
    load->import = cb_import_open(file, options, error);
    if (!load->import || !cb_import_list(load->import, &load->stored, error))
        return false;
    load->in_part = load->mode != CB_LOAD_ALL &&
                    load->stored.count > (load->mode == CB_LOAD_REACH ? 0 : CB_SMALL_SAVE_COLUMNS);
    return load->in_part || read_all(load, error);
}

void cb_partial_close(cb_partial_load *load)
{
    cb_import_close(load->import);
    cb_column_set_free(&load->stored);
    *load = (cb_partial_load){0};
}

/* ---- Generated paths ---- */

static bool read_around(cb_partial_load *load, const cb_path_options *options, double radius,
                        cb_error *error)
{
    int32_t x = column_of(options->start[0]), z = column_of(options->start[2]);
    cb_column_set window = {0};
    if (!options->has_start)
        cb_column_set_middle(&load->stored, &x, &z);
    cb_column_set_add_near(&window, &load->stored, x, z,
                           (int32_t)ceil(CB_MIN(radius, CB_MAX_COORDINATE) / 16));
    const bool ok = cb_import_read(load->import, &window, error);
    cb_column_set_free(&window);
    return ok;
}

/* A generator that is given no start finds one from the shape of the whole world, so in a part of
 * the world it makes another path. That is left for the user to ask for. */
bool cb_partial_generate(cb_partial_load *load, cb_path *path, cb_path_kind kind,
                         const cb_path_options *options, cb_error *error)
{
    bool same_path = false;
    const double radius = cb_path_generator_radius(kind, options, &same_path);
    if (load->in_part && !same_path && load->mode != CB_LOAD_REACH) {
        if (load->mode == CB_LOAD_AUTO)
            cb_import_report_note(
                cb_import_report_so_far(load->import),
                "loaded all %" PRIu64 " columns to lay out the path; with --load "
                "reach, or a walk, play or cave from a --start, only those near it are",
                load->stored.count);
        if (!read_all(load, error))
            return false;
    }
    if (load->in_part && !read_around(load, options, radius, error))
        return false;
    /* A path through nothing would be of no use, so it is laid out in the whole world instead. */
    if (load->in_part && cb_import_world(load->import)->chunks.count == 0 &&
        !cb_import_read(load->import, NULL, error))
        return false;
    /* A save that gives no blocks has a better explanation than the generator's. */
    return cb_import_check(load->import, error) &&
           (cb_path_generate(path, cb_import_world(load->import), kind, options, error) ||
            cb_fail_in(error, "%s", load->file));
}

/* ---- What frames can see ---- */

void cb_path_add_reach(cb_column_set *wanted, const cb_column_set *stored, const cb_path *path,
                       const cb_lens *lens, size_t first, size_t end)
{
    int32_t last[3] = {0, 0, -1};
    for (size_t i = first; i < end; i++) {
        const cb_frame *frame = &path->frames[i];
        /* One more than the range, since a chunk's faces depend on its neighbours. */
        const int32_t own[3] = {column_of(frame->pose.x), column_of(frame->pose.z),
                                cb_frame_lens(frame, lens).distance + 1};
        if (memcmp(own, last, sizeof own) != 0)
            cb_column_set_add_near(wanted, stored, own[0], own[1], own[2]);
        memcpy(last, own, sizeof own);
    }
}

bool cb_partial_read(cb_partial_load *load, const cb_column_set *wanted, cb_error *error)
{
    if (load->mode != CB_LOAD_REACH && 4 * wanted->count >= 3 * load->stored.count)
        return read_all(load, error);
    if (!cb_import_read(load->import, wanted, error))
        return false;
    /* Only the whole can tell a path that has strayed from a save that gives no blocks. */
    if (cb_import_world(load->import)->chunks.count == 0)
        return cb_import_read(load->import, NULL, error);
    if (wanted->count < load->stored.count)
        cb_import_report_note(cb_import_report_so_far(load->import),
                              "the path reaches %" PRIu64 " of %" PRIu64
                              " columns, and the rest are left out; --load all loads them",
                              wanted->count, load->stored.count);
    return true;
}
