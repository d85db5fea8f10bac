/* Each culler has a process to itself, so that none pays for another's garbage. When the culler is
 * destroyed its process waits to serve the next, and so a runtime starts and warms up only once.
 *
 * Changes to chunks are sent in batches. Every exchange ends by setting this thread's clock as if
 * it had taken the time that the other side measured, so whoever times a call sees the culler's own
 * work and nothing of the pipe. */
#include "tool/replay/command/command.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/replay/caches.h"
#include "tool/replay/command/child.h"
#include "tool/replay/own_clock.h"
#include "tool/replay/player.h"
#include "tool/system/file.h"
#include "tool/system/folder.h"
#include "tool/system/memory.h"
#include "tool/system/program.h"

#define START_PATIENCE 4 /* times the usual, since a program may first have to build itself */
#define BATCH_BYTES (1 << 20)
#define BATCH_BOXES 16384

typedef struct program {
    struct program *next;
    const char *file;
    char *folder;
    cb_culler_table table;
    bool is_described;
    cb_error failure; /* why not, so that a program that hangs is waited for only once */
    cb_child **idle;
    size_t idle_count, idle_capacity;
    cb_pool pool;
} program;

static program *programs;

typedef struct command {
    program *program;
    cb_child *child;
    cb_adapter_host *host;
    cb_culler_traits traits;
    cb_request request, changes;
    cb_map held;     /* the chunks that a result has room for */
    uint64_t *marks; /* for cb_reply_cull */
    size_t memory_bytes, held_when_sized;
    atomic_bool failed;
    cb_error failure;
} command;

/* ---- Processes ---- */

static cb_child *start_child(program *owner, cb_reader *description, cb_error *error)
{
    cb_child *child = cb_child_start(owner->file, owner->folder, error);
    cb_request hello = {0};
    cb_request_hello(&hello);
    const bool ok = child && cb_child_ask(child, &hello, START_PATIENCE * cb_hang_seconds(),
                                          description, error);
    free(hello.data);
    if (ok)
        return child;
    cb_child_stop(child);
    return NULL;
}

static void keep_idle(program *owner, cb_child *child)
{
    CB_GROW(owner->idle, owner->idle_capacity, owner->idle_count + 1);
    owner->idle[owner->idle_count++] = child;
}

/* Returns `ok`. A failure is for good. */
static bool check(command *self, bool ok)
{
    if (!ok && !self->failed) {
        cb_error_prefix(&self->failure, "%s", self->program->file);
        self->failed = true;
    }
    return ok;
}

static bool ask(command *self, const cb_request *request, cb_reader *reply)
{
    return !self->failed && check(self, cb_child_ask(self->child, request, cb_hang_seconds(), reply,
                                                     &self->failure));
}

/* Sends the changes that wait, and returns the time that they took there. */
static uint64_t send_changes(command *self)
{
    cb_reader reply;
    cb_span span = {0};
    if (self->changes.size > CB_HEADER_BYTES && ask(self, &self->changes, &reply))
        check(self, cb_reply_span(reply, &span, &self->failure));
    cb_request_start(&self->changes, "EDIT");
    return span.ns;
}

static bool change(command *self, cb_change kind, cb_chunk_pos pos, const cb_snapshot *snapshot)
{
    const uint64_t start_ns = cb_own_ns();
    cb_request_add_change(&self->changes, kind, pos, snapshot);
    const bool sends =
        self->changes.size >= BATCH_BYTES || kind == CB_CHANGE_LOADED || kind == CB_CHANGE_RESET;
    cb_own_clock_move_to(start_ns + (sends ? send_changes(self) : 0));
    return !self->failed;
}

/* ---- The table ---- */

static void destroy(void *state)
{
    command *self = state;
    cb_reader reply;
    cb_request_start(&self->request, "SHUT");
    if (self->child && ask(self, &self->request, &reply))
        keep_idle(self->program, self->child);
    else
        cb_child_stop(self->child);
    cb_map_free(&self->held);
    free(self->marks);
    free(self->request.data);
    free(self->changes.data);
    free(self);
}

static program *find_program(const char *file)
{
    program *found = programs;
    while (found && strcmp(found->file, file) != 0)
        found = found->next;
    return found;
}

static bool open_culler(command *self, const cb_culler_setup *setup, cb_error *error)
{
    const size_t side = 2 * (size_t)setup->max_distance + 1;
    self->marks = cb_new(side * side * side / 64 + 1, sizeof *self->marks);

    program *owner = self->program;
    cb_reader reply;
    self->child = owner->idle_count > 0 ? owner->idle[--owner->idle_count]
                                        : start_child(owner, &reply, &self->failure);
    cb_request_start(&self->changes, "EDIT");
    cb_request_open(&self->request, &owner->table, setup);
    if (check(self, self->child != NULL) && ask(self, &self->request, &reply) &&
        check(self, cb_reply_traits(reply, &self->traits, &self->failure)))
        return true;
    *error = self->failure;
    return false;
}

static void *create(const cb_culler_setup *setup, cb_error *error)
{
    command *self = cb_new(1, sizeof *self);
    self->program = find_program(setup->values[0].text);
    self->host = setup->host;
    if (open_culler(self, setup, error))
        return self;
    destroy(self);
    return NULL;
}

static void describe(const void *state, cb_culler_traits *traits)
{
    *traits = ((const command *)state)->traits;
}

static const char *failure(const void *state)
{
    const command *self = state;
    return self->failed ? self->failure.message : NULL;
}

/* The culler's own prepare runs with its commit, in the other process. */
static bool prepare(const void *state, const cb_snapshot *snapshot, void **data)
{
    (void)state;
    *data = memcpy(cb_new_unset(sizeof *snapshot), snapshot, sizeof *snapshot);
    return true;
}

static void discard(const void *state, void *data)
{
    (void)state;
    free(data);
}

static bool commit(void *state, cb_chunk_pos pos, void *data, bool drawable)
{
    (void)drawable; /* which the snapshot tells */
    command *self = state;
    cb_map_set(&self->held, pos, self);
    const bool ok = change(self, CB_CHANGE_COMMIT, pos, data);
    free(data);
    return ok;
}

static bool invalidate(void *state, cb_chunk_pos pos, bool still_hides)
{
    command *self = state;
    cb_map_set(&self->held, pos, self);
    return change(self, still_hides ? CB_CHANGE_INVALIDATE_STILL_HIDES : CB_CHANGE_INVALIDATE, pos,
                  NULL);
}

static void remove_chunk(void *state, cb_chunk_pos pos)
{
    command *self = state;
    if (cb_map_remove(&self->held, pos))
        change(self, CB_CHANGE_REMOVE, pos, NULL);
}

static bool loaded(void *state)
{
    return change(state, CB_CHANGE_LOADED, (cb_chunk_pos){0}, NULL);
}

static void reset(void *state)
{
    change(state, CB_CHANGE_RESET, (cb_chunk_pos){0}, NULL);
}

static void charge(command *self, uint64_t start_ns, const cb_span *span)
{
    self->host->garbage.allocated_bytes += span->allocated_bytes;
    self->host->garbage.collections += span->collections;
    cb_own_clock_move_to(start_ns + span->ns);
}

static void cull(void *state, const cb_cull_request *request, cb_cull_result *result)
{
    command *self = state;
    uint64_t start_ns = cb_own_ns();
    start_ns += send_changes(self);
    cb_reader reply;
    cb_span span = {0};
    /* The other process may run on another core, with caches of its own. */
    cb_request_cull(&self->request, request, self->host->cold ? cb_caches_bytes() : 0);
    if (ask(self, &self->request, &reply))
        check(self, cb_reply_cull(reply, &self->program->table, request->camera, &self->held,
                                  self->marks, &span, result, &self->failure));
    charge(self, start_ns, &span);
}

static void test_boxes(const void *state, const cb_box *boxes, size_t count, uint8_t *visible)
{
    command *self = (command *)state;
    for (size_t first = 0; first < count; first += BATCH_BOXES) {
        const uint64_t start_ns = cb_own_ns();
        const size_t size = CB_MIN(count - first, BATCH_BOXES);
        cb_reader reply;
        cb_span span = {0};
        cb_request_boxes(&self->request, boxes + first, size);
        if (ask(self, &self->request, &reply))
            check(self, cb_reply_boxes(reply, &span, visible + first, size, &self->failure));
        charge(self, start_ns, &span);
    }
}

/* This is called after every frame, and a runtime may have to collect all its garbage to answer.
 * So the question is put only when there are a tenth more chunks than the last time. */
static size_t memory(const void *state)
{
    command *self = (command *)state;
    if (self->held.count <= self->held_when_sized + self->held_when_sized / 10)
        return self->memory_bytes;
    self->held_when_sized = self->held.count;
    const uint64_t start_ns = cb_own_ns();
    cb_reader reply;
    cb_request_start(&self->request, "SIZE");
    if (ask(self, &self->request, &reply))
        check(self, cb_reply_memory(reply, &self->memory_bytes, &self->failure));
    cb_own_clock_move_to(start_ns);
    return self->memory_bytes;
}

static const cb_culler_table functions = {
    .size = sizeof(cb_culler_table),
    .version = CB_TABLE_VERSION,
    .create = create,
    .destroy = destroy,
    .describe = describe,
    .reset = reset,
    .prepare = prepare,
    .discard = discard,
    .commit = commit,
    .invalidate = invalidate,
    .remove = remove_chunk,
    .cull = cull,
    .failure = failure,
    .loaded = loaded,
    .memory = memory,
};

/* ---- Programs ---- */

static bool describe_program(program *self, cb_error *error)
{
    cb_file_protect(self->file);
    if (!(self->folder = cb_folder_make_temporary()))
        return cb_fail(error, CB_ERR_IO, "cannot make a temporary folder: %s", strerror(errno));
    cb_reader description;
    cb_child *child = start_child(self, &description, error);
    if (!child)
        return false;
    bool tests_boxes;
    self->table = functions;
    const bool ok =
        cb_reply_description(description, &self->table, &tests_boxes, &self->pool, error);
    self->table.test_boxes = tests_boxes ? test_boxes : NULL;
    keep_idle(self, child);
    return ok;
}

static const cb_culler_table *load(const char *file, cb_error *error)
{
    program *found = find_program(file);
    if (!found) {
        found = cb_new(1, sizeof *found);
        found->file = cb_pool_copy(&found->pool, file);
        found->next = programs;
        programs = found;
        found->is_described = describe_program(found, &found->failure);
    }
    if (found->is_described)
        return &found->table;
    cb_error_set(error, found->failure.status, "%s: %s", file, found->failure.message);
    return NULL;
}

const cb_table_loader cb_command_loader = {
    .name = "command", .key = "run", .example = "./run", .load = load, .gets_host = true};

void cb_commands_end(void)
{
    while (programs) {
        program *gone = programs;
        programs = gone->next;
        while (gone->idle_count > 0)
            cb_child_stop(gone->idle[--gone->idle_count]);
        if (gone->folder)
            cb_folder_remove(gone->folder);
        free(gone->folder);
        free((void *)gone->idle);
        cb_pool_free(&gone->pool);
        free(gone);
    }
}
