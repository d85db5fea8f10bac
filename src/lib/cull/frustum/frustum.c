/* Keeps every candidate: the least that any culler must do. */
#include "base/error.h"
#include "lib/cull/registry.h"
#include "lib/cull/store.h"

static void *create(const cb_culler_setup *setup, cb_error *error)
{
    cb_store *store = cb_alloc(setup->host, sizeof *store);
    if (store)
        *store = cb_store_for(setup);
    else
        (void)cb_fail_memory(error);
    return store;
}

static void destroy(void *self)
{
    cb_store_free(self);
    cb_free(cb_store_heap(self), self);
}

/* A frame has no state, so the store serves as every view. */
static void *create_view(const void *self, cb_error *error)
{
    (void)error;
    return (void *)self;
}

static void destroy_view(void *view)
{
    (void)view;
}

static bool prepare(const void *self, const cb_snapshot *snapshot, void **data)
{
    (void)self;
    (void)snapshot;
    *data = NULL;
    return true;
}

static void cull(void *self, const cb_cull_request *request, cb_cull_result *result)
{
    cb_store_keep_candidates(self, request->camera, result);
}

const cb_culler_table cb_frustum_table = {
    .size = sizeof(cb_culler_table),
    .version = CB_TABLE_VERSION,
    .name = "frustum",
    .summary = "keeps every chunk in the frustum",
    .create = create,
    .destroy = destroy,
    .prepare = prepare,
    .discard = cb_store_discard,
    .commit = cb_store_commit,
    .invalidate = cb_store_invalidate,
    .remove = cb_store_remove,
    .cull = cull,
    .create_view = create_view,
    .destroy_view = destroy_view,
    .camera_kinds = CB_CAMERA_OBLIQUE | CB_CAMERA_ORTHOGRAPHIC,
    .set_distance = cb_store_set_distance,
};
