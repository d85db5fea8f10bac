/* Height maps: SRTM's .hgt tiles and 16-bit grey PNG pictures. Each gives the loader's world a
 * land. Messages do not name the file. */
#ifndef CB_WORLDS_LAND_HEIGHT_MAP_H
#define CB_WORLDS_LAND_HEIGHT_MAP_H

#include "tool/worlds/loader.h"

#define CB_PNG_SIGNATURE "\x89PNG"

/* Whether a file of this size is a whole .hgt tile. */
bool cb_hgt_has_size(size_t size);

/* `name` is the file's, which gives a tile's latitude. */
bool cb_height_map_read(cb_loader *loader, const cb_import_options *options, const char *name,
                        const uint8_t *data, size_t size, cb_error *error);

#endif
