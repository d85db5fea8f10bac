/* Makes a program of a plug-in, for --culler command:run=PROGRAM. It is also the protocol of
 * docs/protocol.md at its shortest. For a little-endian POSIX system:
 *
 *     cc -O2 host.c plugin.c $(pkg-config --cflags cullbench) -o run */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include <cullbench.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static cb_culler_table table;
static void *culler, *view; /* the view is the culler itself unless it makes one */
static cb_option_value values[CB_MAX_NAMES];
static cb_chunk_pos *kept;
static size_t changes_seen, kept_capacity;

/* ---- Messages ---- */

static char *request, *reply;
static size_t request_size, request_used, reply_size, reply_capacity;
static FILE *output;

static void *resize(void *block, size_t size)
{
    if (!(block = realloc(block, size + 1)))
        abort();
    return block;
}

static void get(void *into, size_t size)
{
    memcpy(into, request + request_used, size);
    request_used += size;
}

static int32_t get_i32(void)
{
    int32_t value;
    get(&value, sizeof value);
    return value;
}

static void put(const void *from, size_t size)
{
    if (reply_size + size >= reply_capacity)
        reply = resize(reply, reply_capacity = 2 * (reply_size + size));
    if (size > 0)
        memcpy(reply + reply_size, from, size);
    reply_size += size;
}

static void put_text(const char *text)
{
    put(text, strlen(text));
}

static void send_reply(const char *tag)
{
    const uint32_t size = (uint32_t)reply_size;
    fwrite(tag, 1, 4, output);
    fwrite(&size, sizeof size, 1, output);
    if (size > 0)
        fwrite(reply, 1, size, output);
    fflush(output);
    reply_size = 0;
}

/* Unless `ok`, ends with the culler's own message or else this one. */
static void require(bool ok, const char *message)
{
    const char *own = culler && table.failure ? table.failure(culler) : NULL;
    if (ok && !own)
        return;
    reply_size = 0;
    put_text(own ? own : message);
    send_reply("FAIL");
    _exit(0);
}

/* ---- Timing ---- */

static int schedstat = -1;
static int64_t start_ns, queued_at_start_ns, asked_ns;

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* How long this thread has waited for a processor, which only Linux tells. A reading that was
 * itself interrupted is made again. */
static int64_t queued_ns(void)
{
    char text[96] = "";
    for (int tries = 0; tries == 0 || (tries < 4 && (int64_t)now_ns() - asked_ns > 50000);
         tries++) {
        asked_ns = (int64_t)now_ns();
        if (pread(schedstat, text, sizeof text - 1, 0) <= 0)
            return 0;
    }
    return strtoll(text + strcspn(text, " "), NULL, 10);
}

static void start_span(void)
{
    queued_at_start_ns = queued_ns();
    start_ns = (int64_t)now_ns();
}

static void put_span(void)
{
    const int64_t end_ns = (int64_t)now_ns(), wall_ns = end_ns - start_ns;
    int64_t lost_ns = queued_ns() - queued_at_start_ns;
    lost_ns -= asked_ns - end_ns;
    const int64_t span[4] = {wall_ns, lost_ns < 0 ? 0 : lost_ns > wall_ns ? wall_ns : lost_ns};
    put(span, sizeof span);
}

/* ---- Requests ---- */

static void put_string(const char *before, const char *text)
{
    put_text(before);
    put_text(text ? "\"" : "null");
    for (const char *at = text; at && *at; at++) {
        char escape[8];
        const bool is_plain = (unsigned char)*at >= ' ' && *at != '"' && *at != '\\';
        snprintf(escape, sizeof escape, is_plain ? "%c" : "\\u%04x", (unsigned char)*at);
        put_text(escape);
    }
    put_text(text ? "\"" : "");
}

static size_t put_names(const char *before, const char *const *names)
{
    size_t count = 0;
    put_text(before);
    for (; names && names[count]; count++)
        put_string(count ? "," : "", names[count]);
    return count;
}

static size_t stage_count, counter_count;

static void describe(void)
{
    static const char *const types[] = {"switch", "integer", "real", "choice", "text"};
    char text[96];
    put_string("{\"protocol\":1,\"name\":", table.name);
    put_string(",\"summary\":", table.summary);
    put_text(",\"options\":[");
    for (const cb_option *option = table.options; option && option->key; option++) {
        put_string(option == table.options ? "{\"key\":" : ",{\"key\":", option->key);
        put_string(",\"type\":", types[option->type]);
        put_string(",\"default\":", option->fallback);
        put_string(",\"help\":", option->help);
        put_string(",\"choices\":", option->choices);
        snprintf(text, sizeof text, ",\"min\":%.17g,\"max\":%.17g}", option->min, option->max);
        put_text(text);
    }
    stage_count = put_names("],\"stages\":[", table.stages);
    counter_count = put_names("],\"counters\":[", table.counters);
    put_names("],\"switches\":[", table.switches);
    snprintf(text, sizeof text, "],\"camera_kinds\":%u,\"tests_boxes\":%s}",
             (unsigned)table.camera_kinds, table.test_boxes ? "true" : "false");
    put_text(text);
}

static void run_job(void *user, cb_job *job)
{
    (void)user;
    job->run(job);
}

static void open_culler(void)
{
    cb_chunk_pos bounds[2];
    cb_culler_setup setup = {.values = values, .run_job = run_job, .max_distance = get_i32()};
    setup.isa = (cb_isa)get_i32();
    get(bounds, sizeof bounds);
    setup.bounds = bounds[0].x <= bounds[1].x ? bounds : NULL;
    for (cb_option_value *value = values; request_used < request_size; value++) {
        get(&value->number, sizeof value->number);
        value->given = get_i32();
        const size_t length = (size_t)get_i32();
        free((char *)value->text);
        value->text = length ? strndup(request + request_used, length) : NULL;
        request_used += length;
    }
    cb_error error = {CB_ERR_INPUT, "it could not be created"};
    culler = table.create(&setup, &error);
    view = culler && table.create_view ? table.create_view(culler, &error) : culler;
    require(view && (!table.fit_view || table.fit_view(view)), error.message);
    changes_seen = 0;

    cb_culler_traits traits = {.isa = CB_ISA_SCALAR};
    if (table.describe)
        table.describe(culler, &traits);
    put((uint32_t[]){traits.lossy, traits.isa, traits.range}, 12);
    put(&traits.range_blocks, 8);
}

typedef struct change {
    int32_t kind;
    cb_snapshot snapshot;
} change;

static void get_change(change *into)
{
    cb_snapshot *chunk = &into->snapshot;
    *into = (change){.kind = get_i32()};
    get(&chunk->pos, sizeof chunk->pos);
    if (into->kind != 0)
        return;
    chunk->has_entity = get_i32();
    get(chunk->opaque, sizeof chunk->opaque);
    get(chunk->clear, sizeof chunk->clear);
    get(chunk->faces, sizeof chunk->faces);
    get(chunk->border, sizeof chunk->border);
    for (int row = 0; row < CB_CHUNK_ROWS; row++) {
        for (int side = 0; side < CB_SIDES; side++)
            chunk->surface[row] |= chunk->faces[side][row];
        chunk->has_faces |= chunk->surface[row] != 0;
        chunk->opaque_count += __builtin_popcount(chunk->opaque[row]);
        chunk->clear_count += __builtin_popcount(chunk->clear[row]);
    }
}

static bool apply(const change *next)
{
    const cb_snapshot *chunk = &next->snapshot;
    void *data = NULL;
    bool ok = true;
    if (next->kind == 0)
        ok = table.prepare(culler, chunk, &data) &&
             table.commit(culler, chunk->pos, data, chunk->has_faces || chunk->has_entity);
    else if (next->kind <= 2)
        ok = table.invalidate(culler, chunk->pos, next->kind == 2);
    else if (next->kind == 3)
        table.remove(culler, chunk->pos);
    else if (next->kind == 4 && table.loaded)
        ok = table.loaded(culler);
    else if (next->kind == 5 && table.reset)
        table.reset(view);
    return ok && (next->kind > 2 || !table.fit_view || table.fit_view(view));
}

static void edit(void)
{
    static change *changes;
    static size_t capacity;
    size_t count = 0;
    for (; request_used < request_size; count++) {
        if (count == capacity)
            changes = resize(changes, (capacity = 2 * count + 16) * sizeof *changes);
        get_change(&changes[count]);
        changes_seen += changes[count].kind <= 2;
    }
    bool ok = true;
    start_span();
    for (size_t i = 0; ok && i < count; i++)
        ok = apply(&changes[i]);
    put_span();
    require(ok, "out of memory");
}

static void get_camera(cb_camera *camera)
{
    double *const vectors[] = {camera->eye, camera->right, camera->up, camera->forward,
                               camera->near_normal};
    for (int i = 0; i < 5; i++)
        get(vectors[i], sizeof camera->eye);
    double *const reals[] = {&camera->tan_half_x, &camera->tan_half_y, &camera->near_plane,
                             &camera->range_blocks};
    for (int i = 0; i < 4; i++)
        get(reals[i], sizeof(double));
    camera->width_px = get_i32();
    camera->height_px = get_i32();
    camera->distance = get_i32();
    get(&camera->chunk, sizeof camera->chunk);
    camera->kind = (uint32_t)get_i32();
    camera->range = (cb_range_shape)get_i32();
    memcpy(camera->depth_axis, camera->forward, sizeof camera->forward);
}

/* Pages that were alike could share their memory, and would then push nothing out. */
static void empty_caches(size_t words)
{
    static uint64_t *buffer;
    static size_t capacity;
    if (capacity < words)
        buffer = resize(buffer, words * sizeof *buffer);
    for (; capacity < words; capacity++)
        buffer[capacity] = capacity;
    for (size_t i = 0; i < words; i += 8)
        (void)((volatile uint64_t *)buffer)[i];
}

static void cull(void)
{
    cb_camera camera = {0};
    cb_cull_request frame = {.camera = &camera, .now_ns = now_ns};
    uint64_t evict_bytes, stages[CB_MAX_NAMES] = {0}, counters[CB_MAX_NAMES] = {0};
    get(&frame.frame, sizeof frame.frame);
    get(&evict_bytes, sizeof evict_bytes);
    get_camera(&camera);
    frame.dropped = request_used < request_size ? (void *)(request + request_used) : NULL;

    const size_t side = 2 * (size_t)camera.distance + 1, in_range = side * side * side;
    const size_t room = changes_seen < in_range ? changes_seen : in_range;
    if (kept_capacity <= room)
        kept = resize(kept, (kept_capacity = 2 * room + 1) * sizeof *kept);
    cb_cull_result result = {.chunks = kept, .stage_ns = stages, .counters = counters};
    empty_caches(evict_bytes / 8);

    start_span();
    table.cull(view, &frame, &result);
    put_span();
    require(true, "");
    put(stages, stage_count * sizeof *stages);
    put(counters, counter_count * sizeof *counters);
    put(kept, result.count * sizeof *kept);
}

static void test_boxes(void)
{
    const size_t count = request_size / sizeof(cb_box);
    uint8_t *visible = memset(resize(NULL, count), 1, count);
    start_span();
    table.test_boxes(view, (void *)request, count, visible);
    put_span();
    put(visible, count);
    free(visible);
}

static void tell_size(void)
{
    put(&(uint64_t){table.memory ? table.memory(culler) : 0}, 8);
}

static void close_culler(void)
{
    if (table.create_view)
        table.destroy_view(view);
    table.destroy(culler);
    culler = view = NULL;
}

int main(void)
{
    static const struct {
        const char *tag;
        void (*answer)(void);
    } requests[] = {{"CULL", cull},        {"EDIT", edit},      {"TEST", test_boxes},
                    {"OPEN", open_culler}, {"SIZE", tell_size}, {"SHUT", close_culler},
                    {"HELO", describe},    {NULL, NULL}};
    /* What the plug-in prints goes to standard error. */
    if (!(output = fdopen(dup(STDOUT_FILENO), "wb")) || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return 1;
    static char buffer[1 << 16];
    setvbuf(output, buffer, _IOFBF, sizeof buffer);
    schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
    const cb_culler_table *own = cullbench_plugin();
    require(own && own->version == CB_TABLE_VERSION, "the plug-in has no table of this version");
    memcpy(&table, own, own->size < sizeof table ? own->size : sizeof table);

    struct {
        char tag[4];
        uint32_t size;
    } header;
    while (fread(&header, sizeof header, 1, stdin) == 1) {
        request = resize(request, request_size = header.size);
        request_used = 0;
        if (fread(request, 1, request_size, stdin) != request_size)
            return 1;
        size_t at = 0;
        while (requests[at].tag && memcmp(requests[at].tag, header.tag, 4) != 0)
            at++;
        require(requests[at].tag, "an unknown request");
        requests[at].answer();
        send_reply("DONE");
    }
    return 0;
}
