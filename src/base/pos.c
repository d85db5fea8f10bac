#include "base/pos.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"

bool cb_pos_check(cb_chunk_pos pos, cb_error *error)
{
    const int level = cb_node_level(pos);
    /* The node that holds the lowest chunk starts further out than that does. */
    if (level <= CB_MAX_LEVEL && cb_pos_apart(cb_node_place(pos), (cb_chunk_pos){0}) <=
                                     (CB_MAX_COORDINATE / CB_CHUNK_SIZE + (1U << level) - 1) >>
                                     level)
        return true;
    return cb_fail(error, CB_ERR_LIMIT,
                   "chunk %d,%d,%d is past the limit of %d blocks from the origin, and is no node "
                   "within it of a level up to %d",
                   (int)pos.x, (int)pos.y, (int)pos.z, CB_MAX_COORDINATE, CB_MAX_LEVEL);
}

void cb_box_join(cb_box *box, const cb_box *other)
{
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = CB_MIN(box->min[axis], other->min[axis]);
        box->max[axis] = CB_MAX(box->max[axis], other->max[axis]);
    }
}

bool cb_overhang_check(double overhang, cb_error *error)
{
    return (overhang >= 0 && overhang <= CB_MAX_OVERHANG) ||
           cb_fail(error, CB_ERR_LIMIT, "an overhang is %g blocks; expected 0 to %d", overhang,
                   CB_MAX_OVERHANG);
}

void cb_bounds_add_block(cb_box *bounds, bool *any, cb_chunk_pos pos, int index, double overhang)
{
    const double at[3] = {16.0 * pos.x + (index & 15), 16.0 * pos.y + (index >> 8),
                          16.0 * pos.z + (index >> 4 & 15)};
    for (int axis = 0; axis < 3; axis++) {
        const double min = at[axis] - overhang, max = at[axis] + 1 + overhang;
        bounds->min[axis] = *any ? CB_MIN(bounds->min[axis], min) : min;
        bounds->max[axis] = *any ? CB_MAX(bounds->max[axis], max) : max;
    }
    *any = true;
}

int cb_pos_compare(const void *a, const void *b)
{
    const cb_chunk_pos *p = a;
    const cb_chunk_pos *q = b;
    if (p->x != q->x)
        return p->x < q->x ? -1 : 1;
    if (p->y != q->y)
        return p->y < q->y ? -1 : 1;
    return (p->z > q->z) - (p->z < q->z);
}

bool cb_pos_list_push(cb_pos_list *list, cb_chunk_pos pos)
{
    if (!CB_RESERVE(list->items, list->capacity, list->count + 1))
        return false;
    list->items[list->count++] = pos;
    return true;
}

size_t cb_pos_sort(cb_chunk_pos *items, size_t count)
{
    if (count < 2)
        return count;
    qsort(items, count, sizeof *items, cb_pos_compare);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (!cb_pos_equal(items[i], items[kept - 1]))
            items[kept++] = items[i];
    return kept;
}

void cb_pos_list_sort(cb_pos_list *list)
{
    list->count = cb_pos_sort(list->items, list->count);
}

bool cb_pos_list_has(const cb_pos_list *list, cb_chunk_pos pos)
{
    return list->count > 0 && bsearch(&pos, list->items, list->count, sizeof pos, cb_pos_compare);
}

void cb_pos_list_free(cb_pos_list *list)
{
    free(list->items);
    *list = (cb_pos_list){0};
}
