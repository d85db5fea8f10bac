/* Telling what a file or folder holds, and handing it to its reader. */
#include "tool/worlds/import.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tool/build_info.h"
#include "tool/system/file_name.h"
#include "tool/system/magic.h"
#include "tool/system/memory.h"
#include "tool/system/reader.h"
#include "tool/text/json.h"
#include "tool/text/text.h"
#include "tool/worlds/find.h"
#include "tool/worlds/formats.h"
#include "tool/worlds/land/land.h"
#include "tool/worlds/luanti/luanti.h"
#include "tool/worlds/minecraft/linear.h"
#include "tool/worlds/minecraft/save.h"
#include "tool/worlds/minecraft/states.h"
#include "tool/worlds/own/cbw.h"
#include "tool/worlds/own/world_json.h"

typedef enum format {
    NONE,
    CBW,
    JSON,
    VOX,
    NPY,
    HEIGHT_MAP,
    SCHEMATIC,
    REGION,
    ARCHIVE,
    SAVE,
    LUANTI_MAP,
    LUANTI_FOLDER
} format;

struct cb_import {
    const char *path;
    const char *folder; /* of the save that was found there */
    format kind;
    const char *name;      /* of a height map's file, which may be in an archive */
    cb_bytes bytes;        /* of a file that is read whole */
    const uint8_t *mapped; /* an archive on disk */
    size_t mapped_size;
    cb_tree tree;
    cb_loader loader;
    bool is_whole; /* nothing is left to read */
    cb_minecraft_save minecraft;
    cb_luanti_map luanti;
};

/* ---- Detection ---- */

#define STARTS_WITH(bytes, magic) \
    ((bytes)->size >= sizeof(magic) - 1 && memcmp((bytes)->data, magic, sizeof(magic) - 1) == 0)

/* A region has no magic number, but most of its table must point at whole sectors of a file that
 * could be this one, cut short or not. */
static bool looks_like_region(const cb_bytes *bytes)
{
    enum { SECTOR = 4096, MOST_SECTORS = 2 + 1024 * 255 };
    if (bytes->size < (size_t)2 * SECTOR)
        return false;
    int balance = 0;
    bool has_chunk = false;
    for (size_t at = 0; at < SECTOR; at += 4) {
        const uint32_t entry = cb_u32be(bytes->data + at);
        const size_t sector = entry >> 8;
        if (entry)
            balance += sector >= 2 && sector < MOST_SECTORS ? 1 : -1;
        if (sector >= 2 && sector * SECTOR + 5 <= bytes->size) {
            const int method = bytes->data[sector * SECTOR + 4] & 0x7f;
            has_chunk |= method >= 1 && method <= 4;
        }
    }
    return balance > 0 && has_chunk;
}

static format detect_bytes(const char *path, const cb_bytes *bytes)
{
    if (cb_cbw_detect(bytes->data, bytes->size))
        return CBW;
    if (cb_archive_detect(bytes->data, bytes->size))
        return ARCHIVE;
    if (STARTS_WITH(bytes, CB_PNG_SIGNATURE) || cb_path_has_suffix(path, ".hgt") ||
        strstr(cb_path_name(path), ".hgt.gz"))
        return HEIGHT_MAP;
    if (STARTS_WITH(bytes, "VOX "))
        return VOX;
    if (STARTS_WITH(bytes, "\x93NUMPY"))
        return NPY;
    if (STARTS_WITH(bytes, "\x1f\x8b") || STARTS_WITH(bytes, "\n\0\0") ||
        STARTS_WITH(bytes, "\n\0\tSchematic"))
        return SCHEMATIC;
    if (STARTS_WITH(bytes, CB_LINEAR_SIGNATURE) || looks_like_region(bytes))
        return REGION;
    if (cb_json_sniff(bytes->data, bytes->size))
        return JSON;
    /* An empty region, or a ruined file, has only its name to go by. */
    if (cb_path_has_suffix(path, ".mca") || cb_path_has_suffix(path, ".mcr") ||
        cb_path_has_suffix(path, ".linear"))
        return REGION;
    return cb_path_has_suffix(path, ".json") ? JSON
           : cb_hgt_has_size(bytes->size)    ? HEIGHT_MAP
                                             : NONE;
}

/* By the first bytes of an ordinary file, since a database may be far larger than memory. */
static format detect_head(const char *path)
{
    uint8_t head[16];
    FILE *file = cb_file_open(path);
    if (!file)
        return NONE;
    const cb_bytes start = {.data = head, .size = fread(head, 1, sizeof head, file)};
    fclose(file);
    return STARTS_WITH(&start, "SQLite format 3\0") ? LUANTI_MAP : detect_bytes(path, &start);
}

bool cb_world_sniff(const char *path)
{
    const format kind = cb_path_is_folder(path) ? SAVE : detect_head(path);
    return kind != NONE && kind != JSON && kind != ARCHIVE;
}

static bool detect_folder(cb_import *self, cb_error *error)
{
    cb_game game;
    if (!cb_save_find(&self->tree, self->path, &self->folder, &game, error))
        return false;
    if (game == CB_GAME_BEDROCK)
        return cb_fail(error, CB_ERR_INPUT,
                       "%s: a Bedrock Edition save; only Java Edition's are read, so convert it to "
                       "that first",
                       self->folder);
    if (game == CB_GAME_NONE && self->tree.archive)
        return cb_fail(error, CB_ERR_INPUT,
                       "%s: no Minecraft or Luanti save here in the zip archive; unpack a world of "
                       "any other kind but a .hgt tile",
                       self->path);
    if (self->folder != self->path)
        cb_import_report_note(&self->loader.report, "read the save in %s", self->folder);
    self->kind = game == CB_GAME_LUANTI ? LUANTI_FOLDER : SAVE;
    return true;
}

/* The archive that `path` is, or that it leads into as into a folder. NULL if there is none. */
static const char *find_archive(cb_tree *tree, const char *path)
{
    while (path && !cb_path_exists(path)) {
        const char *parent = cb_pool_adopt(&tree->pool, cb_path_folder(path));
        path = strlen(parent) < strlen(path) ? parent : NULL;
    }
    return path && detect_head(path) == ARCHIVE ? path : NULL;
}

/* Finds the .hgt tile, if any, that the path names in the archive or that lies in that folder. */
static bool find_tile(cb_import *self, const char **tile, cb_error *error)
{
    cb_tree *tree = &self->tree;
    *tile = cb_path_has_suffix(self->path, ".hgt") && cb_tree_is_file(tree, self->path) ? self->path
                                                                                        : NULL;
    cb_listing listing = {0};
    bool ok = *tile || cb_tree_list(tree, self->path, &listing, error);
    for (size_t i = 0; ok && i < listing.count; i++) {
        if (!cb_path_has_suffix(listing.names[i], ".hgt"))
            continue;
        ok = !*tile || cb_fail(error, CB_ERR_INPUT, "%s: holds several tiles; name one, as in %s",
                               self->path, *tile);
        *tile = cb_tree_join(tree, self->path, listing.names[i]);
    }
    cb_listing_free(&listing);
    return ok;
}

static bool detect_archive(cb_import *self, const char *path, const uint8_t *data, size_t size,
                           cb_error *error)
{
    cb_file_protect(path);
    const char *tile;
    if (!cb_tree_open_archive(&self->tree, path, data, size, error) ||
        !find_tile(self, &tile, error))
        return false;
    if (!tile)
        return detect_folder(self, error);
    cb_bytes unpacked = {0};
    if (!cb_tree_read(&self->tree, tile, CB_MAX_INFLATED_CHUNK, &unpacked, error))
        return false;
    cb_bytes_free(&self->bytes);
    self->bytes = unpacked;
    self->name = cb_path_name(tile);
    self->kind = HEIGHT_MAP;
    return true;
}

static bool detect(cb_import *self, cb_error *error)
{
    const char *path = self->path;
    if (cb_path_is_folder(path))
        return detect_folder(self, error);
    const char *archive = find_archive(&self->tree, path);
    if (archive && (self->mapped = cb_file_map(archive, &self->mapped_size)))
        return detect_archive(self, archive, self->mapped, self->mapped_size, error);
    if (detect_head(path) == LUANTI_MAP) {
        self->kind = LUANTI_MAP;
        return true;
    }
    if (!cb_file_read(path, CB_MAX_WORLD_FILE, &self->bytes, error))
        return false;
    if (!strcmp(cb_path_name(path), "level.dat") || !strcmp(cb_path_name(path), "world.mt"))
        return cb_fail(error, CB_ERR_INPUT,
                       "%s: holds a world's settings; give the folder that it is in", path);
    self->kind = detect_bytes(path, &self->bytes);
    if (self->kind == ARCHIVE)
        return detect_archive(self, path, self->bytes.data, self->bytes.size, error);
    if (self->kind != NONE)
        return true;
    if (self->bytes.size == 0)
        return cb_fail(error, CB_ERR_INPUT, "%s: the file is empty", path);
    const char *name = cb_magic_name(self->bytes.data, self->bytes.size);
    if (name)
        return cb_fail(error, CB_ERR_INPUT, "%s: expected a world, but this is %s", path, name);
    if (!cb_region_check_format(cb_path_name(path), error))
        return cb_fail_in(error, "%s", path);
    return cb_fail(error, CB_ERR_INPUT,
                   "%s: byte 0: not the start of a .cbw, JSON, .mca, map.sqlite, .zip, .schem, "
                   ".litematic, .vox, .npy, .hgt or .png world",
                   path);
}

static bool check_options(const cb_import *self, const cb_import_options *options, cb_error *error)
{
    const char *misfit = NULL;
    if (options->dimension && self->kind != SAVE)
        misfit = "--dimension is for a Minecraft save folder";
    else if ((options->origin || options->axes) && self->kind != NPY)
        misfit = "--origin and --axes are for .npy arrays";
    else if ((options->block_metres || options->sample_metres) && self->kind != HEIGHT_MAP)
        misfit = "--block-metres and --sample-metres are for a height map";
    return misfit ? cb_fail(error, CB_ERR_USAGE, "%s: %s, and this is not one", self->path, misfit)
                  : true;
}

/* ---- The project's own formats ---- */

static cb_world *decode_json(const cb_bytes *bytes, cb_error *error)
{
    cJSON *root = cb_json_parse(bytes->data, bytes->size, error);
    if (!root)
        return NULL;
    const cJSON *inner = cJSON_IsObject(root) ? cb_json_member(root, "world") : NULL;
    cb_world *world = NULL;
    if (inner && cJSON_IsString(inner))
        cb_error_set(error, CB_ERR_INPUT, "a scene, not a world; its world is \"%s\"",
                     inner->valuestring);
    else
        world = cb_world_from_json(inner ? inner : root, error);
    cJSON_Delete(root);
    return world;
}

static bool read_own(cb_import *self, bool filtered, cb_error *error)
{
    cb_loader *loader = &self->loader;
    cb_world *world = self->kind == CBW ? cb_cbw_decode(self->bytes.data, self->bytes.size, error)
                                        : decode_json(&self->bytes, error);
    if (!world)
        return false;
    if (!filtered || world->land) {
        cb_world_destroy(loader->world);
        loader->world = world;
        return true;
    }
    const bool ok = world->top_level == 0
                        ? cb_loader_copy(loader, world, error)
                        : cb_fail(error, CB_ERR_USAGE,
                                  "--crop and --blocks cannot take a world with coarse nodes");
    cb_world_destroy(world);
    return ok;
}

/* ---- Games' formats ---- */

#define MISSING_FEATURE "%s: this build cannot read %s worlds; install %s and build it again"

static bool open_minecraft(cb_import *self, const char *dimension, cb_error *error)
{
#if CB_HAVE_MINECRAFT
    cb_loader *loader = &self->loader;
    const cb_bytes *bytes = &self->bytes;
    if (self->kind == SAVE)
        return cb_minecraft_open(&self->minecraft, loader, &self->tree, self->folder, dimension,
                                 error);
    if (self->kind == REGION)
        return cb_minecraft_read_region(&self->minecraft, loader, &self->tree, self->path,
                                        cb_path_is_file(self->path) ? NULL : bytes, error);
    loader->report.format = "schem";
    return (cb_minecraft_begin(loader, error) &&
            cb_schematic_read(loader, bytes->data, bytes->size, error)) ||
           cb_fail_in(error, "%s", self->path);
#else
    (void)dimension;
    return cb_fail(error, CB_ERR_UNSUPPORTED, MISSING_FEATURE, self->path, "Minecraft",
                   "zlib1g-dev, liblz4-dev and libzstd-dev");
#endif
}

static bool open_luanti(cb_import *self, cb_error *error)
{
#if CB_HAVE_LUANTI
    self->loader.report.format = "luanti";
    return self->kind == LUANTI_MAP
               ? cb_luanti_open_sqlite(&self->luanti, &self->loader, &self->tree, self->path, error)
               : cb_luanti_open_folder(&self->luanti, &self->loader, &self->tree, self->folder,
                                       error);
#else
    return cb_fail(error, CB_ERR_UNSUPPORTED, MISSING_FEATURE, self->path, "Luanti",
                   "libsqlite3-dev, libzstd-dev and zlib1g-dev");
#endif
}

/* Goes through a save once, doing what the loader's members say. */
static bool run_pass(cb_import *self, cb_error *error)
{
    (void)error; /* in a build that reads no saves */
    bool ok = true;
#if CB_HAVE_MINECRAFT
    if (self->kind == SAVE)
        ok = cb_minecraft_read(&self->minecraft, error);
#endif
#if CB_HAVE_LUANTI
    if (self->kind != SAVE)
        ok = cb_luanti_read(&self->luanti, error);
#endif
    cb_loader *loader = &self->loader;
    loader->listed = NULL;
    loader->wanted = NULL;
    loader->is_later_pass = true;
    return ok;
}

/* ---- Importing ---- */

static bool open_source(cb_import *self, const cb_import_options *options, cb_error *error)
{
    cb_loader *loader = &self->loader;
    bool ok;
    self->is_whole = self->kind != SAVE && self->kind != LUANTI_MAP && self->kind != LUANTI_FOLDER;
    switch (self->kind) {
    case LUANTI_MAP:
    case LUANTI_FOLDER:
        return open_luanti(self, error);
    case SCHEMATIC:
    case REGION:
    case SAVE:
        return open_minecraft(self, options->dimension, error);
    case VOX:
        loader->report.format = "vox";
        ok = cb_vox_read(loader, self->bytes.data, self->bytes.size, error);
        break;
    case NPY:
        loader->report.format = "npy";
        ok = cb_npy_read(loader, self->bytes.data, self->bytes.size, error);
        break;
    case HEIGHT_MAP:
        ok = cb_height_map_read(loader, options, self->name, self->bytes.data, self->bytes.size,
                                error);
        break;
    default:
        loader->report.format = self->kind == CBW ? "cbw" : "json";
        ok = read_own(self, options->crop || options->blocks, error);
    }
    if (ok && loader->world->land)
        ok = options->blocks
                 ? cb_fail(error, CB_ERR_USAGE,
                           "--blocks has no effect on land, which has one kind of block")
                 : cb_land_crop(loader->world->land, &loader->crop, error);
    return ok || cb_fail_in(error, "%s", self->path);
}

cb_import *cb_import_open(const char *path, const cb_import_options *options, cb_error *error)
{
    cb_import *self = cb_new(1, sizeof *self);
    self->path = path;
    self->name = cb_path_name(path);
    if (!cb_loader_init(&self->loader, options, error) || !detect(self, error) ||
        !check_options(self, options, error) || !open_source(self, options, error)) {
        cb_import_close(self);
        return NULL;
    }
    if (self->is_whole)
        cb_bytes_free(&self->bytes);
    return self;
}

void cb_import_close(cb_import *import)
{
    if (!import)
        return;
#if CB_HAVE_MINECRAFT
    cb_minecraft_free(&import->minecraft);
#endif
#if CB_HAVE_LUANTI
    cb_luanti_free(&import->luanti);
#endif
    cb_tree_free(&import->tree);
    if (import->mapped)
        cb_file_unmap(import->mapped, import->mapped_size);
    cb_bytes_free(&import->bytes);
    cb_loader_free(&import->loader);
    free(import);
}

bool cb_import_list(cb_import *import, cb_column_set *stored, cb_error *error)
{
    assert(!import->loader.is_later_pass);
    if (import->is_whole)
        return true;
    import->loader.listed = stored;
    return run_pass(import, error);
}

bool cb_import_read(cb_import *import, const cb_column_set *wanted, cb_error *error)
{
    if (import->is_whole)
        return true;
    import->is_whole = !wanted;
    import->loader.wanted = wanted;
    const bool ok = run_pass(import, error);
    if (ok && wanted)
        cb_column_set_add_all(&import->loader.done, wanted);
    return ok;
}

cb_world *cb_import_world(const cb_import *import)
{
    return import->loader.world;
}

cb_import_report *cb_import_report_so_far(cb_import *import)
{
    return &import->loader.report;
}

/* An empty world would pass every benchmark and every gate. */
bool cb_import_check(const cb_import *import, cb_error *error)
{
    const cb_import_report *report = &import->loader.report;
    const bool cropped = import->loader.crop.min[0] != INT32_MIN;
    if (!report->unit || import->loader.world->chunks.count > 0 ||
        (!report->stored && !report->damaged && !cropped))
        return true;
    if (report->left_out)
        cb_error_set(error, CB_ERR_INPUT,
                     "the game had not finished generating %" PRIu64 " of its %" PRIu64
                     " %s; --keep-unfinished loads them",
                     report->left_out, report->stored, report->unit);
    else if (report->damaged)
        cb_error_set(error, CB_ERR_INPUT, "%" PRIu64 " parts of it are damaged, the first being %s",
                     report->damaged, report->damage[0]);
    else if (cropped)
        cb_error_set(error, CB_ERR_INPUT, "it has none within the --crop");
    else
        cb_error_set(error, CB_ERR_INPUT, "its %" PRIu64 " %s hold only air", report->stored,
                     report->unit);
    return cb_fail_in(error, "%s: gives no blocks", import->path);
}

cb_world *cb_import_finish(cb_import *import, cb_import_report *report, cb_error *error)
{
    cb_loader *loader = &import->loader;
    if (!cb_import_check(import, error) || (report && !cb_loader_finish(loader, error)))
        return NULL;
#if CB_HAVE_MINECRAFT
    if (import->kind == SAVE || import->kind == REGION)
        cb_minecraft_add_notes(&import->minecraft);
#endif
    if (report) {
        *report = loader->report;
        loader->report = (cb_import_report){0};
    }
    cb_world *world = loader->world;
    loader->world = NULL;
    return world;
}

cb_world *cb_world_open(const char *path, const cb_import_options *options,
                        cb_import_report *report, cb_error *error)
{
    const cb_import_options defaults = {0};
    cb_error unseen;
    options = options ? options : &defaults;
    error = error ? error : &unseen;
    if (report)
        *report = (cb_import_report){0};
    if (options->load && !cb_text_same(options->load, "all"))
        return cb_fail_null(error, CB_ERR_USAGE,
                            "--load %s is for commands that have a path; here, use --crop",
                            options->load);
    cb_import *import = cb_import_open(path, options, error);
    cb_world *world = import && cb_import_read(import, NULL, error)
                          ? cb_import_finish(import, report, error)
                          : NULL;
    cb_import_close(import);
    return world;
}

cb_world *cb_world_load(const char *path, const cb_import_options *options,
                        cb_import_report *report, cb_error *error)
{
    cb_world *world = cb_world_open(path, options, report, error);
    if (!world || (world->top_level == 0 && cb_land_lay_all(world, error)))
        return world;
    if (world->top_level > 0)
        cb_error_set(error, CB_ERR_UNSUPPORTED, "it has coarse nodes, so it can only be replayed");
    (void)cb_fail_in(error, "%s", path);
    if (report)
        cb_import_report_free(report);
    cb_world_destroy(world);
    return NULL;
}
