#include "base/world/snapshot.h"
