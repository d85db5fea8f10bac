#include "lib/cull/beam/chunk.h"

#include <string.h>

#include "base/array.h"
#include "base/bits.h"

#define THIN_WALL_BLOCKS 64 /* a wall four blocks high across a chunk */

#define FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define SIXTEEN(...) FOUR(FOUR(__VA_ARGS__))
#define EVERY_BLOCK SIXTEEN(SIXTEEN(0xffff))
#define WHOLE_BOX \
    .surface = {EVERY_BLOCK}, .tops = {SIXTEEN({SIXTEEN(0xff)})}, .outline = {0, 16, {8, 8}}

const cb_beam_chunk cb_beam_air = {WHOLE_BOX};
const cb_beam_chunk cb_beam_rock = {WHOLE_BOX, .opaque = {EVERY_BLOCK}};

/* Counts the opaque blocks that are open on both sides along one axis and go on along the other
 * two, which leaves out posts and tree trunks. */
static bool has_thin_walls(const cb_snapshot *snapshot)
{
    const uint16_t(*faces)[CB_CHUNK_ROWS] = snapshot->faces;
    uint16_t count = 0;
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        const uint16_t x = faces[CB_POS_X][row], y = faces[CB_POS_Y][row], z = faces[CB_POS_Z][row];
        uint16_t thin = (faces[CB_NEG_X][row] & x & ~(y | z)) |
                        (faces[CB_NEG_Y][row] & y & ~(x | z)) |
                        (faces[CB_NEG_Z][row] & z & ~(x | y));
        thin &= snapshot->opaque[row];
        thin -= (thin >> 1) & 0x5555;
        thin = (thin & 0x3333) + ((thin >> 2) & 0x3333);
        thin = (uint16_t)(thin + (thin >> 4)) & 0x0f0f;
        count += (uint16_t)(thin * 0x0101) >> 8;
    }
    return count >= THIN_WALL_BLOCKS;
}

static bool slab_is_empty(const uint16_t *rows, int y)
{
    uint64_t words[4];
    memcpy(words, rows + 16 * (size_t)y, sizeof words);
    return !(words[0] | words[1] | words[2] | words[3]);
}

static void measure_surface(cb_beam_chunk *chunk)
{
    cb_beam_outline outline = {0, 16, {0, 0}};
    while (outline.top > 1 && slab_is_empty(chunk->surface, outline.top - 1))
        outline.top--;
    while (outline.bottom + 1 < outline.top && slab_is_empty(chunk->surface, outline.bottom))
        outline.bottom++;
    memset(chunk->tops, 0, sizeof chunk->tops);
    uint16_t found[16] = {0};
    int peak_offset = 32; /* of the highest blocks, the one nearest the middle is the peak */
    for (int y = outline.top - 1; y >= outline.bottom; y--) {
        const int top = CB_MAX(y + 1 - cb_beam_tops_base(outline), 1);
        for (int z = 0; z < 16; z++) {
            for (unsigned bits = chunk->surface[y * 16 + z] & ~found[z]; bits; bits &= bits - 1) {
                const int x = cb_ctz32(bits);
                chunk->tops[z][x] |= (uint8_t)top;
                chunk->tops[x][z] |= (uint8_t)(top << 4);
                const int offset = CB_MAX(x - 8, 7 - x) + CB_MAX(z - 8, 7 - z);
                if (y + 1 == outline.top && offset < peak_offset) {
                    peak_offset = offset;
                    outline.peak[0] = (uint8_t)x;
                    outline.peak[1] = (uint8_t)z;
                }
            }
            found[z] |= chunk->surface[y * 16 + z];
        }
    }
    chunk->outline = outline;
}

void cb_beam_chunk_fill(cb_beam_chunk *chunk, const cb_snapshot *snapshot)
{
    cb_parallel_summarise(&chunk->cells, snapshot);
    memcpy(chunk->opaque, snapshot->opaque, sizeof chunk->opaque);
    memcpy(chunk->surface, snapshot->has_entity ? cb_beam_air.surface : snapshot->surface,
           sizeof chunk->surface);
    measure_surface(chunk);
    chunk->has_thin_walls = has_thin_walls(snapshot);
}
