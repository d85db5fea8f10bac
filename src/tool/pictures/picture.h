/* Pictures of a frame that has been played. */
#ifndef CB_PICTURES_PICTURE_H
#define CB_PICTURES_PICTURE_H

#include "tool/pictures/views.h"

#define CB_MAX_PICTURE_PIXELS (8192 * 8192)

/* Writes a PNG of the screen's size. A failed write shows in the stream's error flag. */
bool cb_picture_write(const cb_picture *picture, FILE *file, cb_error *error);

#endif
