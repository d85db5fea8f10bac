#include "tool/worlds/world.h"
