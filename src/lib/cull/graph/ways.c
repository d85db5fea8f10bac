#include "lib/cull/graph/ways.h"

#include "base/bits.h"

/* ---- Sides ---- */

#define FIRST_COLUMN 0x0001000100010001U
#define LAST_COLUMN 0x8000800080008000U
#define FIRST_ROW 0x000000000000ffffU
#define LAST_ROW 0xffff000000000000U

void cb_open_blocks_init(cb_open_blocks *open, const uint16_t opaque[CB_CHUNK_ROWS])
{
    for (int word = 0; word < CB_OPEN_WORDS; word++) {
        const uint16_t *rows = &opaque[word * 4];
        open->words[word] = ~(rows[0] | (uint64_t)rows[1] << 16 | (uint64_t)rows[2] << 32 |
                              (uint64_t)rows[3] << 48);
    }
}

/* The sides on which some of a word's blocks lie. */
static inline unsigned sides_of(int word, uint64_t blocks)
{
    return (unsigned)((blocks & FIRST_COLUMN) != 0) << CB_NEG_X |
           (unsigned)((blocks & LAST_COLUMN) != 0) << CB_POS_X |
           (unsigned)((word < 4) & (blocks != 0)) << CB_NEG_Y |
           (unsigned)((word >= 60) & (blocks != 0)) << CB_POS_Y |
           (unsigned)((word % 4 == 0) & ((blocks & FIRST_ROW) != 0)) << CB_NEG_Z |
           (unsigned)((word % 4 == 3) & ((blocks & LAST_ROW) != 0)) << CB_POS_Z;
}

/* The blocks of a word that lie on any side. */
static uint64_t shell_of(int word)
{
    if (word < 4 || word >= 60)
        return UINT64_MAX;
    return FIRST_COLUMN | LAST_COLUMN | (word % 4 == 0 ? FIRST_ROW : 0) |
           (word % 4 == 3 ? LAST_ROW : 0);
}

unsigned cb_sides_open(const cb_open_blocks *open)
{
    unsigned sides = 0;
    for (int word = 0; word < CB_OPEN_WORDS; word++)
        sides |= sides_of(word, open->words[word]);
    return sides;
}

static unsigned pairs_among(unsigned sides)
{
    unsigned pairs = 0;
    for (int b = 1; b < CB_SIDES; b++) {
        if (sides >> b & 1)
            pairs |= (sides & ((1U << b) - 1)) << cb_side_pair(0, b);
    }
    return pairs;
}

/* Spreads `blocks` along their rows through `open`, doubling the stride as a Kogge-Stone adder
 * does. */
static inline uint64_t fill_rows(uint64_t blocks, uint64_t open)
{
    uint64_t up = blocks, down = blocks;
    uint64_t into_up = open & ~FIRST_COLUMN, into_down = open & ~LAST_COLUMN;
    for (int stride = 1; stride < CB_CHUNK_SIZE; stride *= 2) {
        up |= into_up & up << stride;
        down |= into_down & down >> stride;
        into_up &= into_up << stride;
        into_down &= into_down >> stride;
    }
    return up | down;
}

static inline uint64_t fill_word(uint64_t blocks, uint64_t open)
{
    if (open == UINT64_MAX)
        return open;
    while (blocks != open) {
        const uint64_t along = fill_rows(blocks, open);
        blocks = along;
        for (int step = 0; step < 3; step++)
            blocks |= (blocks << 16 | blocks >> 16) & open;
        if (blocks == along)
            break;
    }
    return blocks;
}

/* A flood takes its blocks out of `left`. Words with a bit in `waiting` have seeds. */
typedef struct flood {
    cb_open_blocks left;
    uint64_t seeds[CB_OPEN_WORDS];
    uint64_t waiting;
} flood;

static inline void add_seeds(flood *f, int word, uint64_t blocks)
{
    blocks &= f->left.words[word];
    f->seeds[word] |= blocks;
    f->waiting |= (uint64_t)(blocks != 0) << word;
}

/* Returns the sides reached, and stops early once they are all of `enough`. */
static unsigned run_flood(flood *f, unsigned enough)
{
    unsigned sides = 0;
    while (f->waiting) {
        const int word = cb_ctz64(f->waiting);
        const uint64_t blocks = fill_word(f->seeds[word], f->left.words[word]);
        f->waiting &= f->waiting - 1;
        f->seeds[word] = 0;
        f->left.words[word] &= ~blocks;
        sides |= sides_of(word, blocks);
        if (sides == enough)
            break;
        if (word >= 4)
            add_seeds(f, word - 4, blocks);
        if (word < 60)
            add_seeds(f, word + 4, blocks);
        if (word % 4 != 0)
            add_seeds(f, word - 1, blocks << 48);
        if (word % 4 != 3)
            add_seeds(f, word + 1, blocks >> 48);
    }
    return sides;
}

/* The pairs that need no flood. An open block on an edge or a corner joins the sides that meet
 * there, and an open straight line joins the sides at its ends. */
static unsigned plainly_joined(const cb_open_blocks *open)
{
    unsigned pairs = 0;
    uint64_t on_side[CB_SIDES] = {0}; /* each side's words, folded into one */
    uint64_t columns[4] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    uint64_t lines_x = 0, lines_z = 0;
    for (int y = 0; y < CB_CHUNK_SIZE; y++) {
        const uint64_t *layer = &open->words[y * 4];
        on_side[CB_NEG_Z] |= layer[0] & FIRST_ROW;
        on_side[CB_POS_Z] |= layer[3] & LAST_ROW;
        for (int i = 0; i < 4; i++) {
            columns[i] &= layer[i];
            /* Adding one to a row's low 15 bits carries out only if they are all set. */
            lines_x |= ((layer[i] & ~LAST_COLUMN) + FIRST_COLUMN) & layer[i] & LAST_COLUMN;
        }
        uint64_t across = layer[0] & layer[1] & layer[2] & layer[3];
        across &= across >> 32;
        lines_z |= across & across >> 16 & FIRST_ROW;
    }
    for (int side = CB_NEG_Y; side <= CB_POS_Y; side++) {
        const uint64_t *layer = &open->words[side == CB_NEG_Y ? 0 : 60];
        on_side[side] = layer[0] | layer[1] | layer[2] | layer[3];
        pairs |= (unsigned)((layer[0] & FIRST_ROW) != 0) << cb_side_pair(side, CB_NEG_Z);
        pairs |= (unsigned)((layer[3] & LAST_ROW) != 0) << cb_side_pair(side, CB_POS_Z);
    }
    for (int side = CB_NEG_Y; side <= CB_POS_Z; side++) {
        pairs |= (unsigned)((on_side[side] & FIRST_COLUMN) != 0) << cb_side_pair(side, CB_NEG_X);
        pairs |= (unsigned)((on_side[side] & LAST_COLUMN) != 0) << cb_side_pair(side, CB_POS_X);
    }
    const uint64_t lines_y = columns[0] | columns[1] | columns[2] | columns[3];
    return pairs | (unsigned)(lines_x != 0) << cb_side_pair(CB_NEG_X, CB_POS_X) |
           (unsigned)(lines_y != 0) << cb_side_pair(CB_NEG_Y, CB_POS_Y) |
           (unsigned)(lines_z != 0) << cb_side_pair(CB_NEG_Z, CB_POS_Z);
}

unsigned cb_sides_joined(const cb_open_blocks *open)
{
    const unsigned open_sides = cb_sides_open(open);
    const unsigned possible = pairs_among(open_sides);
    unsigned pairs = plainly_joined(open);
    if (pairs == possible)
        return pairs;

    flood f = {.left = *open};
    for (int word = 0; word < CB_OPEN_WORDS; word++) {
        uint64_t starts = 0;
        while (pairs != possible && (starts = f.left.words[word] & shell_of(word)) != 0) {
            add_seeds(&f, word, starts & -starts);
            pairs |= pairs_among(run_flood(&f, open_sides));
        }
    }
    return pairs;
}

unsigned cb_sides_from_block(const cb_open_blocks *open, unsigned open_sides, int index)
{
    flood f = {.left = *open};
    add_seeds(&f, index / 64, (uint64_t)1 << (index % 64));
    return run_flood(&f, open_sides);
}

/* ---- Ways ---- */

/* Three copies of a row, one for each axis of entry, with room for a carry above each. */
#define LANE 20
#define LANES (1 | (uint64_t)1 << LANE | (uint64_t)1 << 2 * LANE)
#define ROW ((uint64_t)0xffff)

cb_octant cb_octant_of(int index)
{
    cb_octant octant = {.first_way = (index & 1 ? index ^ 7 : index) / 2 * 9};
    for (int in = 0; in < 3; in++) {
        const bool backwards = index >> in & 1;
        octant.step[in] = backwards ? -1 : 1;
        octant.exit_side[in] = in * 2 + !backwards;
        for (int out = 0; out < 3; out++)
            octant.way[in][out] = octant.first_way + cb_way_offset(index & 1, in, out);
    }
    return octant;
}

uint64_t cb_ways_of_pairs(unsigned pairs)
{
    uint64_t ways = 0;
    for (int index = 0; index < 8; index += 2) {
        const cb_octant octant = cb_octant_of(index);
        for (int in = 0; in < 3; in++) {
            for (int out = 0; out < 3; out++) {
                const int pair = cb_side_pair(octant.exit_side[in] ^ 1, octant.exit_side[out]);
                ways |= (uint64_t)(pairs >> pair & 1) << octant.way[in][out];
            }
        }
    }
    return ways;
}

static inline uint64_t open_row(const cb_open_blocks *open, int y, int z)
{
    return open->words[y * 4 + z / 4] >> (z % 4 * 16) & ROW;
}

/* Spreads the seeds toward the high bits, through open blocks: adding them carries along each run.
 */
static inline uint64_t fill_up(uint64_t seeds, uint64_t open)
{
    seeds &= open;
    return (((open + seeds) ^ open) | seeds) & open;
}

/* No step goes back, so one pass over the rows in the octant's order finds every path. */
static uint64_t monotone_in_octant(const cb_open_blocks *open, const cb_octant *octant)
{
    const int flip_y = octant->step[1] < 0 ? 15 : 0, flip_z = octant->step[2] < 0 ? 15 : 0;
    uint64_t layer[CB_CHUNK_SIZE], left[3] = {0};
    for (int z = 0; z < CB_CHUNK_SIZE; z++)
        layer[z] = ROW << LANE;
    for (int y = 0; y < CB_CHUNK_SIZE; y++) {
        uint64_t row = ROW << 2 * LANE;
        for (int z = 0; z < CB_CHUNK_SIZE; z++) {
            row = fill_up(1 | layer[z] | row, open_row(open, y ^ flip_y, z ^ flip_z) * LANES);
            layer[z] = row;
            left[0] |= row & LANES << 15;
        }
        left[2] |= row;
    }
    for (int z = 0; z < CB_CHUNK_SIZE; z++)
        left[1] |= layer[z];
    uint64_t ways = 0;
    for (int in = 0; in < 3; in++) {
        for (int out = 0; out < 3; out++)
            ways |= (uint64_t)((left[out] >> in * LANE & ROW) != 0) << octant->way[in][out];
    }
    return ways;
}

uint64_t cb_ways_monotone(const cb_open_blocks *open)
{
    uint64_t ways = 0;
    for (int index = 0; index < 8; index += 2) {
        const cb_octant octant = cb_octant_of(index);
        ways |= monotone_in_octant(open, &octant);
    }
    return ways;
}

static inline uint64_t mirror_row(uint64_t row)
{
    row = (row & 0x5555) << 1 | (row >> 1 & 0x5555);
    row = (row & 0x3333) << 2 | (row >> 2 & 0x3333);
    row = (row & 0x0f0f) << 4 | (row >> 4 & 0x0f0f);
    return (row << 8 | row >> 8) & ROW;
}

unsigned cb_ways_from_block(const cb_open_blocks *open, const cb_octant *octant, int index)
{
    int flip[3];
    for (int axis = 0; axis < 3; axis++)
        flip[axis] = octant->step[axis] < 0 ? 15 : 0;
    const int first_z = (index >> 4 & 15) ^ flip[2];
    uint64_t layer[CB_CHUNK_SIZE] = {0};
    uint64_t in_layer = layer[first_z] = (uint64_t)1 << ((index & 15) ^ flip[0]);
    unsigned exits = 0;
    for (int y = (index >> 8) ^ flip[1]; y < CB_CHUNK_SIZE && in_layer; y++) {
        uint64_t row = in_layer = 0;
        for (int z = first_z; z < CB_CHUNK_SIZE; z++) {
            const uint64_t blocks = open_row(open, y ^ flip[1], z ^ flip[2]);
            layer[z] = row = fill_up(layer[z] | row, flip[0] ? mirror_row(blocks) : blocks);
            in_layer |= row;
        }
        exits |= (unsigned)(in_layer >> 15) | (unsigned)(row != 0) << 2;
    }
    return exits | (unsigned)(in_layer != 0) << 1;
}
