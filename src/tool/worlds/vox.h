/* MagicaVoxel's and Teardown's .vox scenes. Colour N becomes the block vox:N. */
#ifndef CB_WORLDS_VOX_H
#define CB_WORLDS_VOX_H

#include "tool/worlds/loader.h"

#define CB_MAX_VOX_DEPTH 256                  /* of the scene graph */
#define CB_MAX_VOX_VISITS 1000000             /* nodes, each counted once for each way to it */
#define CB_MAX_VOX_VOXELS ((uint64_t)1 << 29) /* over all instances */

bool cb_vox_read(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error);

#endif
