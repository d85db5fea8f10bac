#include "lib/cull/beam/region/planks.h"

#include <string.h>

#include "lib/cull/beam/grid/kernels.h"

void cb_planks_start(cb_planks *planks, cb_sight *sight, int side)
{
    planks->sight = sight;
    planks->side = side;
    for (int i = 0; i < CB_PLANKS; i++)
        planks->at[i][CB_FLOOD_W] = INT32_MIN;
    for (int i = 0; i < CB_PLANKS * CB_PLANK_CHUNKS; i++)
        planks->chunks[i / CB_PLANK_CHUNKS][i % CB_PLANK_CHUNKS].at[CB_FLOOD_W] = INT32_MIN;
}

/* Notes a place in `at`, and returns whether it was there already. */
static bool was_at(int32_t at[3], int32_t u, int32_t v, int32_t w)
{
    const bool same = at[CB_FLOOD_U] == u && at[CB_FLOOD_V] == v && at[CB_FLOOD_W] == w;
    at[CB_FLOOD_U] = u;
    at[CB_FLOOD_V] = v;
    at[CB_FLOOD_W] = w;
    return same;
}

static cb_chunk_pos position_of(const cb_planks *planks, const int32_t at[3])
{
    const int side = planks->side;
    int32_t offset[3];
    offset[cb_flood_axis(side, CB_FLOOD_U)] = at[CB_FLOOD_U];
    offset[cb_flood_axis(side, CB_FLOOD_V)] = at[CB_FLOOD_V];
    offset[side / 2] = side & 1 ? at[CB_FLOOD_W] : -at[CB_FLOOD_W];
    const cb_chunk_pos home = planks->sight->home;
    return (cb_chunk_pos){home.x + offset[0], home.y + offset[1], home.z + offset[2]};
}

cb_turned_chunk *cb_planks_turn(cb_planks *planks, int32_t u, int32_t v, int32_t w)
{
    cb_turned_chunk *turned = &planks->chunks[v & (CB_PLANKS - 1)][u & (CB_PLANK_CHUNKS - 1)];
    if (was_at(turned->at, u, v, w))
        return turned;
    const cb_sight *sight = planks->sight;
    const cb_chunk_pos pos = position_of(planks, turned->at), min = sight->min, max = sight->max;
    const bool in_range = pos.x >= min.x && pos.x <= max.x && pos.y >= min.y && pos.y <= max.y &&
                          pos.z >= min.z && pos.z <= max.z;
    const cb_region *region = in_range ? cb_store_region(&sight->scene->store, pos) : NULL;
    const int slot = cb_region_slot(pos);
    turned->is_wanted =
        region && cb_region_bit(region->drawable, slot) && !cb_sight_has(sight, pos);
    turned->slices =
        region && cb_region_hides(region, slot) ? &cb_beam_rock_slices : &cb_beam_air_slices;
    if (region && region->data[slot]) {
        sight->scene->kernels->slice(&turned->room, region->data[slot], planks->side / 2,
                                     turned->is_wanted);
        if (cb_region_bit(region->stale, slot)) {
            memset(turned->room.surface, 0xff, sizeof turned->room.surface);
            memset(turned->room.surface_rows, 0xff, sizeof turned->room.surface_rows);
        }
        turned->slices = &turned->room;
    }
    return turned;
}

/* Lays `count` slices of four chunks side by side, from row `first` of the planks. */
static void join(uint64_t (*words)[CB_PLANK_ROWS], int count, int first,
                 const uint16_t *const from[CB_PLANK_CHUNKS])
{
    for (int slice = 0; slice < count; slice++) {
        uint16_t joined[16][CB_PLANK_CHUNKS];
        CB_UNROLL(1)
        for (int row = 0; row < 16; row++)
            for (int i = 0; i < CB_PLANK_CHUNKS; i++)
                joined[row][i] = from[i][16 * slice + row];
        memcpy(words[slice] + first, joined, sizeof joined); /* the library is little-endian */
    }
}

void cb_planks_fetch(cb_planks *planks, int32_t u, int32_t v, int32_t w)
{
    const int index = v & (CB_PLANKS - 1);
    if (was_at(planks->at[index], u, v, w))
        return;
    const uint16_t *holes[CB_PLANK_CHUNKS], *surface[CB_PLANK_CHUNKS];
    for (int i = 0; i < CB_PLANK_CHUNKS; i++) {
        const cb_turned_chunk *turned = cb_planks_turn(planks, u + i, v, w);
        holes[i] = (const uint16_t *)turned->slices->holes;
        surface[i] = turned->is_wanted ? (const uint16_t *)turned->slices->surface
                                       : (const uint16_t *)cb_beam_rock_slices.holes;
    }
    join(planks->holes, 16, 16 * index, holes);
    join(planks->surface, CB_BEAM_PAIRS, 16 * index, surface);
}

void cb_planks_keep(cb_planks *planks, int32_t row, uint64_t bits)
{
    const int index = row >> 4 & (CB_PLANKS - 1);
    const int32_t *at = planks->at[index];
    for (int i = 0; i < CB_PLANK_CHUNKS; i++) {
        const uint64_t own = (uint64_t)0xffff << 16 * i;
        if (!(bits & own))
            continue;
        cb_turned_chunk *turned =
            cb_planks_turn(planks, at[CB_FLOOD_U] + i, at[CB_FLOOD_V], at[CB_FLOOD_W]);
        turned->is_wanted = false;
        cb_sight_keep(planks->sight, position_of(planks, turned->at));
        for (int pair = 0; pair < CB_BEAM_PAIRS; pair++)
            for (int y = 16 * index; y < 16 * index + 16; y++)
                planks->surface[pair][y] &= ~own;
    }
}
