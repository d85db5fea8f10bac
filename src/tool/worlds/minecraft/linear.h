/* Linear, the region format of several server forks, by Xymb. See
 * https://github.com/xymb-endcrystalme/LinearRegionFileFormatTools. */
#ifndef CB_WORLDS_MINECRAFT_LINEAR_H
#define CB_WORLDS_MINECRAFT_LINEAR_H

#include "tool/worlds/minecraft/column.h"

#define CB_LINEAR_SIGNATURE "\xc3\xff\x13\x18\x3c\xca\x9d\x9a"

/* `path` gives the region's coordinates if it has the usual name. Messages start with it. */
bool cb_linear_read(cb_column_reader *columns, const char *path, const uint8_t *data, size_t size,
                    cb_error *error);

#endif
