/* Seeded worlds that are the same on every machine. */
#ifndef CB_WORLDS_GEN_GEN_H
#define CB_WORLDS_GEN_GEN_H

#include "tool/worlds/world.h"

#define CB_MAX_GENERATED_SIZE 512
#define CB_MAX_GENERATED_LAND 16384 /* chunks along a side */

typedef enum cb_world_kind {
    CB_WORLD_HILLS,
    CB_WORLD_MOUNTAINS,
    CB_WORLD_TOWN,
    CB_WORLD_CHECKERBOARD,
    CB_WORLD_CITY,
} cb_world_kind;

#define CB_WORLD_KINDS 5
extern const char *const cb_world_kind_names[CB_WORLD_KINDS];

typedef struct cb_world_recipe {
    cb_world_kind kind;
    uint64_t seed;
    int32_t size; /* in chunks along x and z, centred on the origin; 0 means the kind's own */
} cb_world_recipe;

/* A larger world holds the smaller one of the same kind and seed. NULL on failure. */
cb_world *cb_world_generate(const cb_world_recipe *recipe, cb_error *error);
/* Gives the world a land of hills or mountains, which may be far wider. The size must be given. */
bool cb_land_generate(cb_world *world, const cb_world_recipe *recipe, cb_error *error);

#endif
