/* The bytes that pass between the tool and a culler in another process, as docs/protocol.md gives
 * them. Nothing here does I/O, and nothing that is read is trusted. */
#ifndef CB_REPLAY_COMMAND_PROTOCOL_H
#define CB_REPLAY_COMMAND_PROTOCOL_H

#include "base/chunk_map.h"
#include "tool/system/reader.h"
#include "tool/text/pool.h"

#define CB_PROTOCOL_VERSION 1
#define CB_HEADER_BYTES 8 /* four letters, and the size of the body */

/* ---- Requests ---- */

/* All zeroes is empty. */
typedef struct cb_request {
    uint8_t *data;
    size_t size, capacity;
} cb_request;

typedef enum cb_change {
    CB_CHANGE_COMMIT,
    CB_CHANGE_INVALIDATE,
    CB_CHANGE_INVALIDATE_STILL_HIDES,
    CB_CHANGE_REMOVE,
    CB_CHANGE_LOADED,
    CB_CHANGE_RESET,
} cb_change;

/* Each replaces what the request held. */
void cb_request_start(cb_request *request, const char tag[4]);
void cb_request_hello(cb_request *request);
void cb_request_open(cb_request *request, const cb_culler_table *table,
                     const cb_culler_setup *setup);
void cb_request_cull(cb_request *request, const cb_cull_request *cull, size_t evict_bytes);
void cb_request_boxes(cb_request *request, const cb_box *boxes, size_t count);
/* Adds to a request "EDIT". Only a commit has a snapshot. */
void cb_request_add_change(cb_request *request, cb_change change, cb_chunk_pos pos,
                           const cb_snapshot *snapshot);

/* ---- Replies ---- */

typedef enum cb_reply_state {
    CB_REPLY_PARTIAL, /* it may yet be one */
    CB_REPLY_DONE,
    CB_REPLY_FAILED, /* the body is the culler's message */
    CB_REPLY_STRAY,  /* the body is output that is no reply, or that follows one */
} cb_reply_state;

/* Looks at all that has arrived since a request was sent. */
cb_reply_state cb_reply_find(const uint8_t *bytes, size_t size, cb_reader *body);

/* Each of these reads a whole body. */

/* Fills in a table's names, options and camera kinds, from the pool. Option 0 is `run`, and the
 * culler's own follow. *tests_boxes says whether the table should have test_boxes. */
bool cb_reply_description(cb_reader body, cb_culler_table *table, bool *tests_boxes, cb_pool *pool,
                          cb_error *error);
bool cb_reply_traits(cb_reader body, cb_culler_traits *traits, cb_error *error);
bool cb_reply_memory(cb_reader body, size_t *bytes, cb_error *error);

/* What the culler's side measured of its own work. */
typedef struct cb_span {
    uint64_t ns; /* less the time that the system gave to others */
    uint64_t allocated_bytes, collections;
} cb_span;

bool cb_reply_span(cb_reader body, cb_span *span, cb_error *error);
/* Clears visible[i] for the boxes that are hidden. */
bool cb_reply_boxes(cb_reader body, cb_span *span, uint8_t *visible, size_t count, cb_error *error);

/* Gives the result only chunks that it has room for: in range, in `held`, and each once. `marks`
 * has a clear bit for every chunk in range, and is left so. */
bool cb_reply_cull(cb_reader body, const cb_culler_table *table, const cb_camera *camera,
                   const cb_map *held, uint64_t *marks, cb_span *span, cb_cull_result *result,
                   cb_error *error);

#endif
