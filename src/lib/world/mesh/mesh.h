#include "tool/worlds/mesh.h"
