#include "tool/worlds/digest.h"

uint64_t cb_world_part_hash(const cb_world *world, const cb_column_set *columns)
{
    uint64_t count = 0, sum = 0;
    size_t cursor = 0;
    for (const cb_map_entry *entry; (entry = cb_map_next(&world->chunks, &cursor));) {
        const cb_chunk *chunk = entry->value;
        const int32_t where[3] = {entry->pos.x, entry->pos.y, entry->pos.z};
        if (cb_column_set_has(columns, entry->pos.x, entry->pos.z)) {
            count++;
            sum += cb_content_hash(where, sizeof where, chunk->hash);
        }
    }
    const uint64_t totals[2] = {count, sum};
    return cb_content_hash(totals, sizeof totals, 0);
}
