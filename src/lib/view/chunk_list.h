/* The arrays behind a view's or a shadow's result, and the order that the caller gets. */
#ifndef CB_VIEW_CHUNK_LIST_H
#define CB_VIEW_CHUNK_LIST_H

#include "base/bits.h"
#include "lib/scene/scene.h"

/* Cullers write to `unsorted`, and the caller gets `sorted`. When that has to grow, the array that
 * the caller may still be reading becomes `retired`. All zeroes is a list with no room. */
typedef struct cb_chunk_list {
    cb_chunk_pos *unsorted, *sorted, *retired;
    /* The block of `sorted` goes on with the handles of those chunks, and then their floors. */
    const uint64_t *handles; /* the caller's, which may be in `retired` */
    uint8_t *floors;         /* of `unsorted` */
    uint16_t *steps;         /* the key of each of `unsorted` */
    size_t capacity;
    bool is_lent; /* the caller has `sorted` */
} cb_chunk_list;

/* Makes room for every chunk of the scene that can be in range. False when out of memory. */
bool cb_chunk_list_fit(cb_chunk_list *list, const cb_scene *scene);
void cb_chunk_list_free(cb_chunk_list *list, cb_heap *heap);

/* Makes `result` the first result->count of `unsorted`, front to back for parallel rays along
 * `direction`, or if that is NULL, for rays from the eye. Chunks out of range, which only a faulty
 * plug-in gives, are left out. If the result has floors, they are sorted too. */
void cb_chunk_list_sort(cb_chunk_list *list, const cb_camera *camera, const double *direction,
                        cb_cull_result *result);
/* Looks up the handles of the result that has just been sorted. */
void cb_chunk_list_find_handles(cb_chunk_list *list, const cb_scene *scene, size_t count);

/* The same for nodes of all levels. There are `count` in chunks.unsorted, each with its floor. */
typedef struct cb_node_list {
    cb_chunk_list chunks;
    size_t count;
    struct cb_node_key *keys;
    size_t key_capacity;
} cb_node_list;

bool cb_node_list_fit(cb_node_list *list, cb_heap *heap, size_t count);
void cb_node_list_free(cb_node_list *list, cb_heap *heap);
/* As cb_chunk_list_sort, and it finds the handles too. The nodes must be in range. */
void cb_node_list_sort(cb_node_list *list, const cb_scene *scene, const cb_camera *camera,
                       const double *direction, cb_cull_result *result);

/* Appends the chunks of a region's mask. */
static inline void cb_result_add_mask(cb_cull_result *result, cb_chunk_pos corner,
                                      const uint64_t mask[8])
{
    cb_chunk_pos *out = result->chunks + result->count;
    for (int y = 0; y < 8; y++) {
        for (uint64_t bits = mask[y]; bits; bits &= bits - 1) {
            const int bit = cb_ctz64(bits);
            *out++ = (cb_chunk_pos){corner.x + (bit & 7), corner.y + y, corner.z + (bit >> 3)};
        }
    }
    result->count = (size_t)(out - result->chunks);
}

#endif
