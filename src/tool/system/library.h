/* Shared libraries. */
#ifndef CB_SYSTEM_LIBRARY_H
#define CB_SYSTEM_LIBRARY_H

#include "cullbench.h"

/* Loads the file, unless it is loaded already, and finds a function in it. No other folder is
 * searched, and the library stays until the program ends. */
bool cb_library_find(const char *file, const char *name, void (**function)(void), cb_error *error);

#endif
