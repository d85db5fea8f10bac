/* The formats in which one file holds a world. Each reads it into the loader, and its messages do
 * not name the file. */
#ifndef CB_WORLDS_FORMATS_H
#define CB_WORLDS_FORMATS_H

#include "tool/worlds/loader.h"

/* A NumPy .npy array of block ids, in three dimensions. 0 is air, and N becomes the block id:N. */
bool cb_npy_read(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error);

/* MagicaVoxel's and Teardown's .vox scenes. Colour N becomes the block vox:N. */
bool cb_vox_read(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error);
#define CB_MAX_VOX_DEPTH 256                  /* of the scene graph */
#define CB_MAX_VOX_VISITS 1000000             /* nodes, each counted once for each way to it */
#define CB_MAX_VOX_VOXELS ((uint64_t)1 << 29) /* over all instances */

/* Sponge .schem and Litematica .litematic files: NBT, gzipped or not. Sets the report's format. */
bool cb_schematic_read(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error);
#define CB_MAX_SCHEMATIC_BLOCKS ((uint64_t)1 << 30) /* air included, over all regions */
#define CB_MAX_SCHEMATIC_PALETTE (1 << 20)          /* entries */

/* SRTM's .hgt tiles and 16-bit grey PNG pictures, which give the world a land. `name` is the
 * file's, which gives a tile's latitude. */
bool cb_height_map_read(cb_loader *loader, const cb_import_options *options, const char *name,
                        const uint8_t *data, size_t size, cb_error *error);
/* Whether a file of this size is a whole .hgt tile. */
bool cb_hgt_has_size(size_t size);
#define CB_PNG_SIGNATURE "\x89PNG"

#endif
