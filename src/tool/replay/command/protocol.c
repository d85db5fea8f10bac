#include "tool/replay/command/protocol.h"

#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "tool/system/memory.h"
#include "tool/text/json.h"
#include "tool/text/text.h"

#define MAX_BODY_BYTES (1U << 27)
/* What one span may claim, so that totals cannot overflow. */
#define MAX_ALLOCATED_BYTES ((uint64_t)1 << 36)
#define MAX_COLLECTIONS 10000
#define MAX_SPAN_NS ((uint64_t)24 * 3600 * 1000000000)

/* ---- Requests ---- */

/* Makes room at the end, and keeps the header's size up to date. */
static uint8_t *extend(cb_request *request, size_t size)
{
    CB_GROW(request->data, request->capacity, request->size + size);
    request->size += size;
    for (int i = 0; i < 4; i++)
        request->data[4 + i] = (uint8_t)((request->size - CB_HEADER_BYTES) >> 8 * i);
    return request->data + request->size - size;
}

static void put(cb_request *request, uint64_t value, size_t size)
{
    uint8_t *at = extend(request, size);
    for (size_t i = 0; i < size; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

static void put_i32(cb_request *request, int32_t value)
{
    put(request, (uint32_t)value, 4);
}

static void put_pos(cb_request *request, cb_chunk_pos pos)
{
    put_i32(request, pos.x);
    put_i32(request, pos.y);
    put_i32(request, pos.z);
}

static void put_reals(cb_request *request, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        put(request, bits, 8);
    }
}

static void put_rows(cb_request *request, const uint16_t *rows, size_t count)
{
    uint8_t *at = extend(request, 2 * count);
    for (size_t i = 0; i < count; i++) {
        at[2 * i] = (uint8_t)rows[i];
        at[2 * i + 1] = (uint8_t)(rows[i] >> 8);
    }
}

void cb_request_start(cb_request *request, const char tag[4])
{
    request->size = 0;
    memcpy(extend(request, CB_HEADER_BYTES), tag, 4);
}

void cb_request_hello(cb_request *request)
{
    cb_request_start(request, "HELO");
    put_i32(request, CB_PROTOCOL_VERSION);
}

void cb_request_open(cb_request *request, const cb_culler_table *table,
                     const cb_culler_setup *setup)
{
    cb_request_start(request, "OPEN");
    put_i32(request, setup->max_distance);
    put_i32(request, (int32_t)setup->isa);
    put_pos(request, setup->bounds ? setup->bounds[0] : (cb_chunk_pos){0, 0, 0});
    put_pos(request, setup->bounds ? setup->bounds[1] : (cb_chunk_pos){-1, -1, -1});
    for (size_t i = 1; table->options[i].key; i++) {
        const cb_option_value *value = &setup->values[i];
        const size_t length = value->text ? strlen(value->text) : 0;
        put_reals(request, &value->number, 1);
        put_i32(request, value->given);
        put(request, length, 4);
        if (length > 0)
            memcpy(extend(request, length), value->text, length);
    }
}

void cb_request_add_change(cb_request *request, cb_change change, cb_chunk_pos pos,
                           const cb_snapshot *snapshot)
{
    put_i32(request, (int32_t)change);
    put_pos(request, pos);
    if (!snapshot)
        return;
    put_i32(request, snapshot->has_entity);
    put_rows(request, snapshot->opaque, CB_CHUNK_ROWS);
    put_rows(request, snapshot->clear, CB_CHUNK_ROWS);
    for (int side = 0; side < CB_SIDES; side++)
        put_rows(request, snapshot->faces[side], CB_CHUNK_ROWS);
    for (int side = 0; side < CB_SIDES; side++)
        put_rows(request, snapshot->border[side], CB_CHUNK_SIZE);
}

void cb_request_cull(cb_request *request, const cb_cull_request *cull, size_t evict_bytes)
{
    const cb_camera *camera = cull->camera;
    cb_request_start(request, "CULL");
    put(request, cull->frame, 8);
    put(request, evict_bytes, 8);
    put_reals(request, camera->eye, 3);
    put_reals(request, camera->right, 3);
    put_reals(request, camera->up, 3);
    put_reals(request, camera->forward, 3);
    put_reals(request, camera->near_normal, 3);
    put_reals(request,
              (double[]){camera->tan_half_x, camera->tan_half_y, camera->near_plane,
                         camera->range_blocks},
              4);
    put_i32(request, camera->width_px);
    put_i32(request, camera->height_px);
    put_i32(request, camera->distance);
    put_pos(request, camera->chunk);
    put_i32(request, (int32_t)camera->kind);
    put_i32(request, (int32_t)camera->range);
    const size_t side = 2 * (size_t)camera->distance + 1;
    for (size_t word = 0; cull->dropped && word < (side * side * side + 63) / 64; word++)
        put(request, cull->dropped[word], 8);
}

void cb_request_boxes(cb_request *request, const cb_box *boxes, size_t count)
{
    cb_request_start(request, "TEST");
    for (size_t i = 0; i < count; i++) {
        put_reals(request, boxes[i].min, 3);
        put_reals(request, boxes[i].max, 3);
    }
}

/* ---- Replies ---- */

cb_reply_state cb_reply_find(const uint8_t *bytes, size_t size, cb_reader *body)
{
    *body = (cb_reader){bytes, size, 0};
    if (size == 0)
        return CB_REPLY_PARTIAL;
    const bool done = memcmp(bytes, "DONE", CB_MIN(size, 4)) == 0;
    if (!done && memcmp(bytes, "FAIL", CB_MIN(size, 4)) != 0)
        return CB_REPLY_STRAY;
    if (size < CB_HEADER_BYTES)
        return CB_REPLY_PARTIAL;
    /* Four bytes of text, as in "FAILED to ...", make a size that is past the limit. */
    const size_t length = cb_u32le(bytes + 4);
    if (length > MAX_BODY_BYTES)
        return CB_REPLY_STRAY;
    if (size - CB_HEADER_BYTES < length)
        return CB_REPLY_PARTIAL;
    const uint8_t *start = bytes + CB_HEADER_BYTES;
    if (size - CB_HEADER_BYTES > length) {
        *body = (cb_reader){start + length, size - CB_HEADER_BYTES - length, 0};
        return CB_REPLY_STRAY;
    }
    *body = (cb_reader){start, length, 0};
    return done ? CB_REPLY_DONE : CB_REPLY_FAILED;
}

static bool get_text(const cJSON *object, const char *key, cb_json_need need, const char **text,
                     cb_pool *pool, cb_error *error)
{
    const char *own = NULL;
    if (!cb_json_get_string(object, key, need, &own, error))
        return false;
    *text = own ? cb_pool_format(pool, "%s", own) : *text;
    return true;
}

static bool read_option(const cJSON *node, cb_option *option, cb_pool *pool, cb_error *error)
{
    static const char *const keys[] = {"key", "type", "default", "help",
                                       "min", "max",  "choices", NULL};
    static const char *const types[] = {[CB_OPTION_SWITCH] = "switch",
                                        [CB_OPTION_INTEGER] = "integer",
                                        [CB_OPTION_REAL] = "real",
                                        [CB_OPTION_CHOICE] = "choice",
                                        [CB_OPTION_TEXT] = "text"};
    static const char *const taken[] = {"run", "isa", "label"};
    const char *type = "";
    size_t index;
    option->help = "";
    if (!cb_json_check_keys(node, keys, error) ||
        !get_text(node, "key", CB_JSON_REQUIRED, &option->key, pool, error) ||
        !get_text(node, "default", CB_JSON_OPTIONAL, &option->fallback, pool, error) ||
        !get_text(node, "help", CB_JSON_OPTIONAL, &option->help, pool, error) ||
        !get_text(node, "choices", CB_JSON_OPTIONAL, &option->choices, pool, error) ||
        !cb_json_get_string(node, "type", CB_JSON_REQUIRED, &type, error) ||
        !cb_choose("type", type, types, CB_COUNT_OF(types), CB_ERR_INPUT, &index, error))
        return false;
    for (size_t i = 0; i < CB_COUNT_OF(taken); i++)
        if (strcmp(option->key, taken[i]) == 0)
            return cb_fail(error, CB_ERR_INPUT, "the key \"%s\" is cullbench's own", taken[i]);
    option->type = (cb_option_type)index;
    const cb_json_need need = option->type == CB_OPTION_INTEGER || option->type == CB_OPTION_REAL
                                  ? CB_JSON_REQUIRED
                                  : CB_JSON_OPTIONAL;
    return cb_json_get_real(node, "min", need, -1e15, 1e15, &option->min, error) &&
           cb_json_get_real(node, "max", need, option->min, 1e15, &option->max, error);
}

static bool read_options(const cJSON *root, cb_culler_table *table, cb_pool *pool, cb_error *error)
{
    const cJSON *list = NULL;
    if (!cb_json_get_array(root, "options", CB_JSON_OPTIONAL, &list, error))
        return false;
    cb_option *option = cb_pool_array(pool, (size_t)cJSON_GetArraySize(list) + 2, sizeof *option);
    table->options = option;
    *option++ = (cb_option){.key = "run", .type = CB_OPTION_TEXT, .help = "the program"};
    for (const cJSON *node = list ? list->child : NULL; node; node = node->next)
        if (!read_option(node, option++, pool, error))
            return false;
    return true;
}

static bool read_names(const cJSON *root, const char *key, const char *const **names, cb_pool *pool,
                       cb_error *error)
{
    const cJSON *list = NULL;
    if (!cb_json_get_array(root, key, CB_JSON_OPTIONAL, &list, error))
        return false;
    const char **name =
        (const char **)cb_pool_array(pool, (size_t)cJSON_GetArraySize(list) + 1, sizeof *name);
    *names = name;
    for (const cJSON *node = list ? list->child : NULL; node; node = node->next, name++) {
        if (!cb_json_as_string(node, name, error))
            return false;
        *name = cb_pool_format(pool, "%s", *name);
    }
    return true;
}

static bool read_description(const cJSON *root, cb_culler_table *table, bool *tests_boxes,
                             cb_pool *pool, cb_error *error)
{
    static const char *const keys[] = {"protocol",    "name",     "summary",  "options",
                                       "stages",      "counters", "switches", "camera_kinds",
                                       "tests_boxes", NULL};
    int64_t version = 0, kinds = 0;
    if (!cJSON_IsObject(root))
        return cb_json_fail(root, error, "expected an object");
    if (!cb_json_get_integer(root, "protocol", CB_JSON_REQUIRED, 0, INT32_MAX, &version, error))
        return false;
    if (version != CB_PROTOCOL_VERSION)
        return cb_fail(error, CB_ERR_INPUT, "it speaks protocol %" PRId64 "; this build speaks %d",
                       version, CB_PROTOCOL_VERSION);
    table->summary = "";
    const bool ok =
        cb_json_check_keys(root, keys, error) &&
        get_text(root, "name", CB_JSON_REQUIRED, &table->name, pool, error) &&
        get_text(root, "summary", CB_JSON_OPTIONAL, &table->summary, pool, error) &&
        read_options(root, table, pool, error) &&
        read_names(root, "stages", &table->stages, pool, error) &&
        read_names(root, "counters", &table->counters, pool, error) &&
        read_names(root, "switches", &table->switches, pool, error) &&
        cb_json_get_integer(root, "camera_kinds", CB_JSON_OPTIONAL, 0,
                            CB_CAMERA_OBLIQUE | CB_CAMERA_ORTHOGRAPHIC, &kinds, error) &&
        cb_json_get_bool(root, "tests_boxes", CB_JSON_OPTIONAL, tests_boxes, error);
    table->camera_kinds = (uint32_t)kinds;
    if (ok && !table->switches[0])
        table->switches = NULL;
    return ok;
}

bool cb_reply_description(cb_reader body, cb_culler_table *table, bool *tests_boxes, cb_pool *pool,
                          cb_error *error)
{
    *tests_boxes = false;
    cJSON *root = cb_json_parse(body.data, body.size, error);
    const bool ok = root && read_description(root, table, tests_boxes, pool, error);
    cJSON_Delete(root);
    return ok || cb_fail_in(error, "its reply to HELO");
}

static bool check_size(const cb_reader *body, const char *tag, size_t size, cb_error *error)
{
    return body->size == size ||
           cb_fail(error, CB_ERR_INPUT, "its reply to %s has %zu bytes; expected %zu", tag,
                   body->size, size);
}

bool cb_reply_traits(cb_reader body, cb_culler_traits *traits, cb_error *error)
{
    if (!check_size(&body, "OPEN", 20, error))
        return false;
    const uint32_t lossy = cb_u32le(body.data), isa = cb_u32le(body.data + 4),
                   range = cb_u32le(body.data + 8);
    const uint64_t bits = cb_u64le(body.data + 12);
    double blocks;
    memcpy(&blocks, &bits, sizeof blocks);
    if (lossy > 1 || isa > CB_ISA_SIMD128 || range > CB_RANGE_SPHERE ||
        !(blocks >= 0 && blocks <= CB_CHUNK_SIZE * CB_MAX_DISTANCE))
        return cb_fail(error, CB_ERR_INPUT,
                       "its reply to OPEN is out of bounds: lossy %u, instruction set %u, range %u "
                       "of %g blocks",
                       (unsigned)lossy, (unsigned)isa, (unsigned)range, blocks);
    *traits = (cb_culler_traits){.lossy = lossy,
                                 .isa = isa == CB_ISA_AUTO ? CB_ISA_SCALAR : (cb_isa)isa,
                                 .range = (cb_range_shape)range,
                                 .range_blocks = blocks};
    return true;
}

bool cb_reply_memory(cb_reader body, size_t *bytes, cb_error *error)
{
    if (!check_size(&body, "SIZE", 8, error))
        return false;
    *bytes = (size_t)CB_MIN(cb_u64le(body.data), CB_MIN(SIZE_MAX / 8, (uint64_t)1 << 48));
    return true;
}

#define SPAN_BYTES 32

/* The body is long enough. *share becomes the part of the wall time that is charged. */
static bool read_span(cb_reader *body, cb_span *span, double *share, cb_error *error)
{
    const uint64_t wall_ns = cb_u64le(body->data), lost_ns = cb_u64le(body->data + 8);
    if (wall_ns > MAX_SPAN_NS || lost_ns > wall_ns)
        return cb_fail(error, CB_ERR_INPUT,
                       "it says that it took %" PRIu64 " ns, and lost %" PRIu64 " of them", wall_ns,
                       lost_ns);
    *span = (cb_span){wall_ns - lost_ns, CB_MIN(cb_u64le(body->data + 16), MAX_ALLOCATED_BYTES),
                      CB_MIN(cb_u64le(body->data + 24), MAX_COLLECTIONS)};
    *share = lost_ns > 0 ? (double)span->ns / (double)wall_ns : 1;
    body->offset = SPAN_BYTES;
    return true;
}

bool cb_reply_span(cb_reader body, cb_span *span, cb_error *error)
{
    double share;
    return check_size(&body, "EDIT", SPAN_BYTES, error) && read_span(&body, span, &share, error);
}

bool cb_reply_boxes(cb_reader body, cb_span *span, uint8_t *visible, size_t count, cb_error *error)
{
    double share;
    if (!check_size(&body, "TEST", SPAN_BYTES + count, error) ||
        !read_span(&body, span, &share, error))
        return false;
    for (size_t i = 0; i < count; i++)
        visible[i] = visible[i] && body.data[SPAN_BYTES + i];
    return true;
}

static size_t count_names(const char *const *names)
{
    size_t count = 0;
    while (names && names[count])
        count++;
    return count;
}

bool cb_reply_cull(cb_reader body, const cb_culler_table *table, const cb_camera *camera,
                   const cb_map *held, uint64_t *marks, cb_span *span, cb_cull_result *result,
                   cb_error *error)
{
    const size_t stages = count_names(table->stages), counters = count_names(table->counters);
    const size_t fixed = SPAN_BYTES + 8 * (stages + counters);
    if (body.size < fixed || (body.size - fixed) % 12 != 0)
        return cb_fail(error, CB_ERR_INPUT,
                       "its reply to CULL has %zu bytes; expected %zu, and 12 for each chunk",
                       body.size, fixed);
    double share;
    if (!read_span(&body, span, &share, error))
        return false;
    /* Nothing tells in which stage the time was lost, so all give up their part. */
    for (size_t i = 0; i < stages; i++, body.offset += 8)
        result->stage_ns[i] =
            (uint64_t)(share * (double)CB_MIN(cb_u64le(body.data + body.offset), MAX_SPAN_NS));
    for (size_t i = 0; i < counters; i++, body.offset += 8)
        result->counters[i] = cb_u64le(body.data + body.offset);

    for (const uint8_t *at; cb_read_bytes(&body, 12, &at);) {
        const cb_chunk_pos pos = {(int32_t)cb_u32le(at), (int32_t)cb_u32le(at + 4),
                                  (int32_t)cb_u32le(at + 8)};
        if (!cb_map_get(held, pos) || !cb_in_range(camera, pos))
            continue;
        const size_t index = cb_range_index(camera, pos);
        if (!(marks[index / 64] >> index % 64 & 1))
            result->chunks[result->count++] = pos;
        marks[index / 64] |= (uint64_t)1 << index % 64;
    }
    for (size_t i = 0; i < result->count; i++)
        marks[cb_range_index(camera, result->chunks[i]) / 64] = 0;
    return true;
}
