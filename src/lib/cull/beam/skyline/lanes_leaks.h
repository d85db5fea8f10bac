/* The kernels `locate` and `cut`, in plain C that compilers turn into vectors as wide as a file
 * allows. So nothing here branches: a condition is a mask of 32 ones or of 32 zeroes.
 *
 * A leak reads two chunks of each column. In a mask of blocks, bit n is block n of the lower one.
 */
#include <math.h>

#include "base/array.h"
#include "base/compiler.h"
#include "lib/cull/beam/skyline/kernels.h"

/* This bit stands for all the blocks from there up, and is never opaque. It is low enough that the
 * masks made from it stay positive. */
#define SKY 28
#define UNDER_SKY ((1 << SKY) - 1)
/* Heights are limited to this, which is beyond any range, and made positive by it to round down. */
#define FAR_HEIGHT 4096
/* With a margin under half a block, the rest of a leak starts over the block that parted it from
 * the lowest opening, and so cannot be parted there again. */
#define WIDEST_MARGIN 0.45F

static inline int32_t when(bool condition)
{
    return -(int32_t)condition;
}

static inline int32_t choose(int32_t mask, int32_t a, int32_t b)
{
    return (a & mask) | (b & ~mask);
}

static inline float choose_float(int32_t mask, float a, float b)
{
    return cb_float_of_bits(choose(mask, cb_float_bits(a), cb_float_bits(b)));
}

static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float greater(float a, float b)
{
    return a > b ? a : b;
}

/* 1 << place, by way of a float's exponent, since not every set can shift each lane by itself. */
static inline int32_t bit_at(int32_t place)
{
    return (int32_t)cb_float_of_bits((place + 127) << 23);
}

/* The place of the lowest bit, or -127 if there is none. */
static inline int32_t lowest_place(int32_t bits)
{
    return (cb_float_bits((float)(bits & -bits)) >> 23) - 127;
}

/* `raised` is a height plus FAR_HEIGHT. */
static inline int32_t block_at(float raised)
{
    const int32_t whole = (int32_t)raised;
    const int32_t positive = CB_MAX(whole, 0);
    return CB_MIN(positive, 2 * FAR_HEIGHT) - FAR_HEIGHT;
}

/* The blocks from one height to another, each plus FAR_HEIGHT, above the block `corner`. */
static inline int32_t blocks_between(float from, float to, int32_t corner)
{
    const int32_t first = CB_MAX(block_at(from) - corner, 0);
    const int32_t last = CB_MAX(block_at(to) - corner, 0);
    return 2 * bit_at(CB_MIN(last, SKY)) - bit_at(CB_MIN(first, SKY));
}

static inline float depth_of(const cb_leak_eye *eye, int32_t plane)
{
    const float depth = (float)plane + eye->start;
    return choose_float(when(depth > 0), depth, 0);
}

static void locate(cb_leak_batch *restrict batch, int count, const cb_leak_eye *restrict eye)
{
    for (int i = 0; i < ((count + 7) & ~7); i++) {
        const float left = batch->left[i];
        const float right = batch->right[i];
        const float low = batch->low[i];
        const float near = depth_of(eye, batch->slab[i]);
        const float far = depth_of(eye, batch->slab[i] + 1);
        const int32_t near_left = (int32_t)(left * near + eye->left);
        const int32_t near_right = (int32_t)(right * near + eye->right);
        const int32_t far_left = (int32_t)(left * far + eye->left);
        const int32_t far_right = (int32_t)(right * far + eye->right);
        batch->near_left[i] = near_left;
        batch->near_right[i] = near_right;
        batch->first[i] = CB_MIN(near_left, far_left);
        batch->last[i] = CB_MAX(near_right, far_right);
        batch->trailing[i] = choose(when(left + right < 0), far_right, far_left);
        const float margin = eye->rise + greater(fabsf(low), fabsf(batch->high[i])) * eye->reach;
        const float lowest = lesser(low * near, low * far) + (eye->height + FAR_HEIGHT - margin);
        batch->margin[i] = margin;
        const float highest = greater(batch->high[i] * near, batch->high[i] * far) +
                              (eye->height + FAR_HEIGHT + margin);
        batch->level[i] = block_at(lowest) >> 4;
        batch->has_upper[i] = block_at(highest) >> 4 > batch->level[i];

        const int32_t row = (batch->slab[i] ^ eye->flip) << eye->slab_shift;
        const int32_t before = (((batch->slab[i] - 1) & 15) ^ eye->flip) << eye->slab_shift;
        const int32_t middle = (batch->first[i] + batch->last[i]) >> 1;
        batch->columns[CB_LEAK_FIRST][i] = row + ((batch->first[i] & 15) << eye->cell_shift);
        batch->columns[CB_LEAK_MIDDLE][i] = row + ((middle & 15) << eye->cell_shift);
        batch->columns[CB_LEAK_LAST][i] = row + ((batch->last[i] & 15) << eye->cell_shift);
        batch->columns[CB_LEAK_BEHIND_LEFT][i] = before + ((near_left & 15) << eye->cell_shift);
        batch->columns[CB_LEAK_BEHIND_RIGHT][i] = before + ((near_right & 15) << eye->cell_shift);
    }
}

/* One leak in the middle of `cut`. */
typedef struct leak {
    float left, right, low, high, rest;
    float near, far, near_inverse, far_inverse; /* the depths of the slab's planes */
    float raised[2];                            /* the eye less and plus the margin, for block_at */
    float corner[2];                            /* the lower chunk over the eye, likewise */
    int32_t corner_block;
    int32_t may_cut;
    int32_t touched; /* the blocks that its rays have met */
} leak;

/* The lowest run of some blocks, and the start of the next, as heights over the eye. */
typedef struct opening {
    int32_t blocks, has_next;
    float bottom, top, next;
} opening;

static CB_ALWAYS_INLINE opening lowest_opening(const leak *self, int32_t open)
{
    const int32_t past = open + (open & -open);
    return (opening){.blocks = open & ~past,
                     .has_next = when((open & past) != 0),
                     .bottom = self->corner[0] + (float)lowest_place(open),
                     .top = self->corner[1] + (float)lowest_place(past),
                     .next = self->corner[0] + (float)lowest_place(open & past)};
}

/* A ray goes through the near plane in one of two cells, and is stopped if the block on either side
 * of the plane is opaque. `border` is where the right cell starts. */
static CB_ALWAYS_INLINE void cross_plane(leak *self, const cb_leak_eye *eye, int32_t shut_left,
                                         int32_t shut_right, float border)
{
    const float inverse = self->near_inverse;
    self->touched = blocks_between(self->low * self->near + self->raised[0],
                                   self->high * self->near + self->raised[1], self->corner_block);
    const opening gap = lowest_opening(self, self->touched & ~(shut_left & shut_right));
    const int32_t has_top = self->may_cut & when(gap.blocks <= UNDER_SKY);
    self->low = choose_float(self->may_cut, greater(self->low, gap.bottom * inverse), self->low);
    self->high = choose_float(has_top, lesser(self->high, gap.top * inverse), self->high);
    self->high = choose_float(when(gap.blocks == 0), -2 * CB_SKYLINE_STEEP, self->high);
    self->rest = choose_float(gap.has_next, gap.next * inverse, 2 * CB_SKYLINE_STEEP);

    /* If only one of the cells is open there, the leak loses the other. */
    const float left = lesser(greater(self->left, (border - eye->right) * inverse), self->right);
    const float right = greater(lesser(self->right, (border - eye->left) * inverse), self->left);
    self->left = choose_float(when((gap.blocks & ~shut_left) == 0), left, self->left);
    self->right = choose_float(when((gap.blocks & ~shut_right) == 0), right, self->right);
}

/* Somewhere in the slab every ray is in one of two cells, which are both opaque in `shut`. */
static CB_ALWAYS_INLINE void cross_slab(leak *self, int32_t shut)
{
    const float lowest = lesser(self->low * self->near, self->low * self->far);
    const float highest = greater(self->high * self->near, self->high * self->far);
    const int32_t is_alive = when(self->low <= self->high);
    const int32_t blocks = is_alive & blocks_between(lowest + self->raised[0],
                                                     highest + self->raised[1], self->corner_block);
    const opening gap = lowest_opening(self, blocks & ~shut);
    const float low = lesser(gap.bottom * self->near_inverse, gap.bottom * self->far_inverse);
    const float high = greater(gap.top * self->near_inverse, gap.top * self->far_inverse);
    const float next = lesser(gap.next * self->near_inverse, gap.next * self->far_inverse);
    const int32_t parts = gap.has_next & when(next > greater(high, self->low)) & //
                          when(next < self->high);
    const int32_t has_top = self->may_cut & when(gap.blocks <= UNDER_SKY) & (parts | ~gap.has_next);
    self->touched |= blocks;
    self->rest = choose_float(parts, lesser(next, self->rest), self->rest);
    self->low = choose_float(self->may_cut, greater(self->low, low), self->low);
    self->high = choose_float(has_top, lesser(self->high, high), self->high);
    self->high = choose_float(when(gap.blocks == 0), -2 * CB_SKYLINE_STEEP, self->high);
}

static inline int32_t opaque_of(const cb_leak_batch *batch, int i, int column)
{
    const uint32_t lower = batch->blocks[column][0][i], upper = batch->blocks[column][1][i];
    return (int32_t)(((lower & CB_COLUMN_OPAQUE) | upper << 16) & UNDER_SKY);
}

static inline int32_t surface_of(const cb_leak_batch *batch, int i, int column)
{
    const uint32_t lower = batch->blocks[column][0][i], upper = batch->blocks[column][1][i];
    return (int32_t)(((lower >> 16 | (upper & CB_COLUMN_SURFACE)) & UNDER_SKY) | 1U << SKY);
}

/* The opaque blocks in one of the three cells that leak i sweeps. */
static CB_ALWAYS_INLINE int32_t opaque_in(const cb_leak_batch *batch, int i, int32_t cell)
{
    const int32_t first = opaque_of(batch, i, CB_LEAK_FIRST);
    const int32_t middle = opaque_of(batch, i, CB_LEAK_MIDDLE);
    const int32_t last = opaque_of(batch, i, CB_LEAK_LAST);
    return choose(when(cell == batch->first[i]), first,
                  choose(when(cell == batch->last[i]), last, middle));
}

static CB_ALWAYS_INLINE void note_seen(cb_leak_batch *batch, int i, int side, int32_t blocks)
{
    batch->chunks[side][i] =
        (uint32_t)((when((blocks & 0xffff) != 0) & 1) | (when(blocks > 0xffff) & 2) |
                   (when(blocks > UNDER_SKY) & ~1));
    batch->floors[side][i] =
        choose(when(blocks != 0), 16 * batch->level[i] + lowest_place(blocks), INT32_MAX);
}

static void cut(cb_leak_batch *restrict batch, int count, const cb_leak_eye *restrict eye)
{
    for (int i = 0; i < ((count + 7) & ~7); i++) {
        const float margin = batch->margin[i];
        leak self;
        self.left = batch->old_left[i] = batch->left[i];
        self.right = batch->old_right[i] = batch->right[i];
        self.low = batch->low[i];
        self.high = batch->old_high[i] = batch->high[i];
        self.near = depth_of(eye, batch->slab[i]);
        self.far = depth_of(eye, batch->slab[i] + 1);
        self.may_cut = when(self.near >= eye->reach + CB_SKYLINE_NEAREST) & //
                       when(margin < WIDEST_MARGIN);
        self.near_inverse = 1 / choose_float(self.may_cut, self.near, 1);
        self.far_inverse = 1 / choose_float(self.may_cut, self.far, 1);
        self.corner_block = 16 * batch->level[i];
        self.raised[0] = eye->height + FAR_HEIGHT - margin;
        self.raised[1] = eye->height + FAR_HEIGHT + margin;
        self.corner[0] = (float)self.corner_block - eye->height - margin;
        self.corner[1] = (float)self.corner_block - eye->height + margin;

        const int32_t left = opaque_in(batch, i, batch->near_left[i]);
        const int32_t right = opaque_in(batch, i, batch->near_right[i]);
        const int32_t leading = choose(when(self.left + self.right < 0), left, right);
        const int32_t behind_left = opaque_of(batch, i, CB_LEAK_BEHIND_LEFT);
        const int32_t behind_right = opaque_of(batch, i, CB_LEAK_BEHIND_RIGHT);
        cross_plane(&self, eye, (left | behind_left) & self.may_cut,
                    (right | behind_right) & self.may_cut, (float)batch->near_right[i]);
        cross_slab(&self, leading & opaque_in(batch, i, batch->trailing[i]) & self.may_cut);
        batch->left[i] = self.left;
        batch->right[i] = self.right;
        batch->low[i] = self.low;
        batch->high[i] = self.high;
        batch->rest[i] = self.rest;

        const int32_t first = surface_of(batch, i, CB_LEAK_FIRST);
        const int32_t middle = surface_of(batch, i, CB_LEAK_MIDDLE);
        const int32_t last = surface_of(batch, i, CB_LEAK_LAST);
        const int32_t middle_cell = (batch->first[i] + batch->last[i]) >> 1;
        const int32_t middle_is_apart = when((middle_cell ^ batch->first[i]) > 15);
        const int32_t last_is_apart = when((batch->last[i] ^ batch->first[i]) > 15);
        note_seen(batch, i, 0,
                  (first | (middle & ~middle_is_apart) | (last & ~last_is_apart)) & self.touched);
        note_seen(batch, i, 1, (last | (middle & middle_is_apart)) & self.touched);
    }
}
