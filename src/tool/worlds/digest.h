#include "tool/worlds/column_set.h"
#include "tool/worlds/world.h"
