/* Finds the stacks of each layer, gathers what rays have seen in them, and lists those chunks. */
#include <assert.h>
#include <stdlib.h>

#include "base/bits.h"
#include "lib/cull/beam/skyline/skyline.h"

/* ---- A layer's stacks ---- */

/* Fills in a layer's stacks, by whole patches. The row has room for that at both ends. */
static void find_stacks(cb_skyline *skyline, const cb_stack **row, int32_t layer)
{
    static const cb_stack_patch NO_PATCH;
    const cb_skyline_face *face = skyline->face;
    const cb_chunk_pos eye = skyline->pass->rays->camera.chunk;
    const cb_chunk_pos first = cb_skyline_chunk_at(face, eye, 0, layer);
    const int32_t along = (face->axis == 0 ? first.x : first.z) & 7;
    const int32_t offset = (face->axis == 0 ? first.z : first.x) & 7;
    const bool are_new = layer < 0 || along == (face->sign > 0 ? 0 : 7);
    /* Rays need the row as that of the layer before too, and prefetching goes one line further.
     * New patches must serve seven more layers. */
    const int32_t aside = CB_MIN(layer + CB_SKYLINE_OVERLAP + (are_new ? 9 : 2), face->middle);
    const size_t step = face->axis == 0 ? 8 : 1;
    for (int32_t at = (face->middle - aside + offset) / 8;
         at <= (face->middle + aside + offset) / 8; at++) {
        if (are_new) {
            const cb_chunk_pos pos = cb_skyline_chunk_at(face, eye, 8 * at - offset, layer);
            const cb_stack_patch *patch =
                cb_map_get(&skyline->pass->scene->stacks.patches, cb_stack_patch_key(pos.x, pos.z));
            skyline->patches[at] = patch ? patch : &NO_PATCH;
        }
        const cb_stack *stacks =
            skyline->patches[at]->stacks + (face->axis == 0 ? along : 8 * along);
        for (size_t i = 0; i < 8; i++)
            (row - offset + 8 * (ptrdiff_t)at)[i] = stacks + i * step;
    }
}

void cb_skyline_enter_lines(cb_skyline *skyline)
{
    if (skyline->index == 0) {
        find_stacks(skyline, skyline->current, -1);
        find_stacks(skyline, skyline->next, 0);
    }
    const cb_stack **spare = skyline->previous;
    skyline->previous = skyline->current;
    skyline->current = skyline->next;
    skyline->next = spare;
    find_stacks(skyline, spare, skyline->index + 1);
    skyline->any_drawable = 0;
}

/* ---- Sights ---- */

/* Two faces can meet a stack only near a diagonal. Returns the sight that it has already, or else
 * the next free one. */
static size_t find_shared_sight(cb_skyline *skyline, const cb_skyline_sight *sight)
{
    const int off_diagonal = abs(sight->z) - abs(sight->x);
    if (abs(off_diagonal) > CB_SKYLINE_OVERLAP)
        return skyline->sight_count;
    const int diagonal = 4 * abs(sight->x) + 2 * (sight->x < 0) + (sight->z < 0);
    uint32_t *at = &skyline->shared_sights[diagonal * (2 * CB_SKYLINE_OVERLAP + 1) + off_diagonal +
                                           CB_SKYLINE_OVERLAP];
    if (*at >= skyline->sight_count || skyline->sights[*at].stack != sight->stack)
        *at = (uint32_t)skyline->sight_count;
    return *at;
}

void cb_skyline_leave_lines(cb_skyline *skyline)
{
    const cb_skyline_face *face = skyline->face;
    const cb_beam_span in_range = skyline->pass->extent[face->across];
    for (size_t i = 0; i < skyline->met_count; i++) {
        const int32_t aside = skyline->met_lines[i] - face->middle;
        cb_skyline_line *line = &skyline->lines[skyline->met_lines[i]];
        const cb_chunk_pos pos =
            cb_skyline_chunk_at(face, (cb_chunk_pos){0}, skyline->met_lines[i], skyline->index);
        const cb_skyline_sight sight = {line->stack, (int16_t)pos.x, (int16_t)pos.z,
                                        line->slots & line->stack->drawable, line->floor};
        line->stack = NULL;
        if (!sight.slots || aside < in_range.first || aside > in_range.last)
            continue;
        const size_t at = find_shared_sight(skyline, &sight);
        cb_skyline_sight *listed = &skyline->sights[at];
        if (at == skyline->sight_count) {
            assert(at < skyline->sight_capacity);
            *listed = sight;
            skyline->sight_count++;
        } else {
            listed->slots |= sight.slots;
            listed->floor = CB_MIN(listed->floor, sight.floor);
        }
    }
    skyline->met_count = 0;
}

/* ---- Keeping ---- */

/* A stack whose chunks are being kept. */
typedef struct keeper {
    cb_beam_pass *pass;
    cb_chunk_pos pos; /* level with the eye */
    int32_t floor;
    /* The frustum's planes there, in sixteenths, so that they can be moved up by blocks. */
    int64_t planes[CB_FRUSTUM_PLANES];
} keeper;

/* Keeps a chunk if the part from the floor up to its peak is in the frustum. */
static CB_ALWAYS_INLINE void keep_chunk(const keeper *self, int32_t level, int peak)
{
    cb_beam_pass *pass = self->pass;
    const int32_t floor = CB_MAX(self->floor, 16 * level);
    const int32_t top = 16 * level + peak;
    int64_t signs = top - 1 - floor;
    for (int i = 0; i < CB_FRUSTUM_PLANES; i++) {
        const int64_t step = pass->frustum.planes[i].step[1];
        signs |= self->planes[i] + step * (step > 0 ? top - 16 : floor);
    }
    if (signs < 0 || level < pass->extent[1].first || level > pass->extent[1].last)
        return;
    if (pass->floors)
        pass->floors[pass->kept_count] = (uint8_t)(floor & 15);
    pass->kept[pass->kept_count++] = (cb_chunk_pos){self->pos.x, self->pos.y + level, self->pos.z};
}

/* Keeps the drawable chunks at some levels that the stack does not describe. */
static void keep_beyond(const keeper *self, const cb_stack_body *body, cb_beam_span levels)
{
    levels = cb_beam_overlap(levels, self->pass->extent[1]);
    const int32_t first = self->pos.y + levels.first;
    const int32_t last = self->pos.y + levels.last;
    for (size_t i = cb_stack_find_band(body, first >> 6);
         i < body->band_count && body->bands[i].key <= last >> 6; i++) {
        for (uint64_t bits = body->bands[i].drawable; bits; bits &= bits - 1) {
            const int32_t y = 64 * body->bands[i].key + cb_ctz64(bits);
            if (y >= first && y <= last)
                keep_chunk(self, y - self->pos.y, 16);
        }
    }
}

void cb_skyline_keep_sights(const cb_skyline *skyline)
{
    keeper self = {.pass = skyline->pass};
    const cb_chunk_pos eye = self.pass->rays->camera.chunk;
    for (size_t i = 0; i < skyline->sight_count; i++) {
        const cb_skyline_sight *sight = &skyline->sights[i];
        const cb_stack *stack = sight->stack;
        const int32_t base = stack->base - eye.y;
        self.pos = (cb_chunk_pos){eye.x + sight->x, eye.y, eye.z + sight->z};
        self.floor = sight->floor;
        for (int k = 0; k < CB_FRUSTUM_PLANES; k++) {
            const cb_frustum_plane *plane = &self.pass->frustum.planes[k];
            self.planes[k] =
                16 * (plane->step[0] * sight->x + plane->step[2] * sight->z + plane->bias);
        }
        uint32_t levels = (sight->slots & ~CB_SLOTS_OVER) >> CB_STACK_BASE_SLOT;
        for (; levels; levels &= levels - 1)
            keep_chunk(&self, base + cb_ctz32(levels), stack->peaks[cb_ctz32(levels)]);
        if (sight->slots & CB_SLOTS_UNDER)
            keep_beyond(&self, stack->body, (cb_beam_span){sight->floor >> 4, base - 1});
        if (sight->slots & CB_SLOTS_OVER)
            keep_beyond(&self, stack->body, (cb_beam_span){base + CB_STACK_LEVELS, INT32_MAX});
    }
}
