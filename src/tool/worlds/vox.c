/* A file is a list of tagged chunks: models, and the nodes of a graph that places them. */
#include "tool/worlds/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tool/build_info.h"
#include "tool/system/memory.h"
#include "tool/text/pool.h"
#include "tool/text/text.h"
#include "tool/worlds/inflate.h"
#include "tool/worlds/placer.h"

enum { COLOURS = 256, VALUE_SIZE = 64, MAX_MODEL_SIZE = 65536 };

typedef struct model {
    uint32_t size[3], count;
    const uint8_t *voxels; /* x, y, z, colour */
} model;

/* Output axis i is sign[i] times input axis axis[i], plus shift[i]. */
typedef struct transform {
    int axis[3], sign[3];
    int64_t shift[3];
} transform;

static const transform identity = {{0, 1, 2}, {1, 1, 1}, {0}};

typedef struct node {
    uint32_t id, layer;
    bool hidden, is_shape;
    transform local;
    /* Little-endian ids, in the file: of a shape's one model, or of the nodes below. */
    const uint8_t *children;
    uint32_t child_count;
} node;

typedef struct scene {
    model *models;
    size_t model_count, model_capacity;
    node *nodes;
    size_t node_count, node_capacity;
    cb_pos_list hidden_layers; /* by x */
    uint32_t next_size[3];
    size_t size_count; /* of SIZE chunks, each of which should have a model */
    cb_pool unpacked;  /* the voxels of compressed models */
    uint64_t unpacked_bytes;
    bool clear[COLOURS];
    bool animated; /* an old file whose models are frames */

    /* The graph is walked twice: first to check the limits, with no placer. */
    cb_placer *placer;
    cb_block blocks[COLOURS];
    uint64_t visits, voxels, chunks;
} scene;

/* ---- Chunks ---- */

static bool read_text(cb_reader *reader, char text[VALUE_SIZE])
{
    uint32_t size;
    const uint8_t *bytes;
    if (!cb_read_u32le(reader, &size) || !cb_read_bytes(reader, size, &bytes))
        return false;
    size = CB_MIN(size, VALUE_SIZE - 1);
    memcpy(text, bytes, size);
    text[size] = '\0';
    return true;
}

/* The values that matter here, from any dictionary. Those it lacks are empty. */
typedef struct dictionary {
    char hidden[VALUE_SIZE], rotation[VALUE_SIZE], shift[VALUE_SIZE], type[VALUE_SIZE];
    char alpha[VALUE_SIZE], transparency[VALUE_SIZE];
} dictionary;

static bool read_dictionary(cb_reader *reader, dictionary *values)
{
    uint32_t count;
    *values = (dictionary){0};
    if (!cb_read_u32le(reader, &count))
        return false;
    for (char key[VALUE_SIZE]; count > 0; count--) {
        if (!read_text(reader, key))
            return false;
        char *value = !strcmp(key, "_hidden")  ? values->hidden
                      : !strcmp(key, "_r")     ? values->rotation
                      : !strcmp(key, "_t")     ? values->shift
                      : !strcmp(key, "_type")  ? values->type
                      : !strcmp(key, "_alpha") ? values->alpha
                      : !strcmp(key, "_trans") ? values->transparency
                                               : key;
        if (!read_text(reader, value))
            return false;
    }
    return true;
}

/* The rotation is a byte: the columns of the first two rows' entries, then three signs. */
static bool parse_transform(dictionary *frame, transform *local)
{
    int64_t bits = 4;
    if (frame->rotation[0] && (!cb_parse_integer(frame->rotation, &bits) || bits < 0 || bits > 255))
        return false;
    const int first = (int)(bits & 3);
    const int second = (int)(bits >> 2 & 3);
    if (first == 3 || second == 3 || first == second)
        return false;
    *local = (transform){.axis = {first, second, 3 - first - second}};
    char *rest = frame->shift;
    const bool shifted = rest[0] != '\0';
    for (int i = 0; i < 3; i++) {
        local->sign[i] = bits >> (4 + i) & 1 ? -1 : 1;
        if (shifted && (!rest || !cb_parse_integer(strsep(&rest, " "), &local->shift[i]) ||
                        local->shift[i] < INT32_MIN || local->shift[i] > INT32_MAX))
            return false;
    }
    return true;
}

/* Of an animation, the first frame is read. */
static bool read_node(cb_reader *reader, char kind, node *self)
{
    dictionary values;
    uint32_t count;
    *self =
        (node){.layer = UINT32_MAX, .local = identity, .is_shape = kind == 'S', .child_count = 1};
    if (!cb_read_u32le(reader, &self->id) || !read_dictionary(reader, &values))
        return false;
    self->hidden = strcmp(values.hidden, "1") == 0;
    if (kind == 'T')
        return cb_read_bytes(reader, 4, &self->children) && cb_read_skip(reader, 4) &&
               cb_read_u32le(reader, &self->layer) && cb_read_u32le(reader, &count) &&
               (count == 0 ||
                (read_dictionary(reader, &values) && parse_transform(&values, &self->local)));
    if (!cb_read_u32le(reader, &count))
        return false;
    self->child_count = self->is_shape ? CB_MIN(count, 1) : count;
    return cb_read_bytes(reader, (uint64_t)4 * self->child_count, &self->children);
}

static bool read_size(cb_reader *reader, uint32_t size[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (!cb_read_u32le(reader, &size[axis]) || size[axis] > MAX_MODEL_SIZE)
            return false;
    return true;
}

static bool read_model(cb_reader *reader, const uint32_t size[3], model *self)
{
    memcpy(self->size, size, sizeof self->size);
    if (!cb_read_u32le(reader, &self->count) ||
        !cb_read_bytes(reader, (uint64_t)4 * self->count, &self->voxels))
        return false;
    for (size_t i = 0; i < (size_t)4 * self->count; i++)
        if (i % 4 < 3 && self->voxels[i] >= size[i % 4])
            return false;
    return true;
}

/* Teardown's compressed model: three sizes, then a colour for every cell, with x running fastest,
 * in a zlib stream that has no end. */
static bool unpack_model(scene *self, cb_reader *reader, model *shape, cb_error *error)
{
    const uint32_t *size = shape->size;
    if (!read_size(reader, shape->size) || size[0] > 256 || size[1] > 256 || size[2] > 256)
        return cb_fail(error, CB_ERR_INPUT, "its TDCZ chunk needs three sizes of at most 256");
#if CB_HAVE_MINECRAFT || CB_HAVE_LUANTI
    const uint32_t volume = size[0] * size[1] * size[2];
    uint8_t *cells = malloc(volume + 1);
    bool ok = cells ? volume == 0 || cb_inflate_exactly(reader, cells, volume) ||
                          cb_fail(error, CB_ERR_INPUT, "its TDCZ chunk is truncated or corrupt")
                    : cb_fail_memory(error);
    shape->count = 0;
    for (uint32_t i = 0; ok && i < volume; i++)
        shape->count += cells[i] != 0;
    self->unpacked_bytes += (uint64_t)4 * shape->count;
    if (ok && self->unpacked_bytes > CB_MAX_INFLATED_FILE)
        ok = cb_fail(error, CB_ERR_LIMIT, "its models inflate to more than the limit of %zu bytes",
                     CB_MAX_INFLATED_FILE);
    uint8_t *voxel = ok ? cb_pool_adopt(&self->unpacked, calloc(shape->count + 1, 4)) : NULL;
    shape->voxels = voxel;
    for (uint32_t i = 0; voxel && i < volume; i++) {
        if (!cells[i])
            continue;
        *voxel++ = (uint8_t)(i % size[0]);
        *voxel++ = (uint8_t)(i / size[0] % size[1]);
        *voxel++ = (uint8_t)(i / size[0] / size[1]);
        *voxel++ = cells[i];
    }
    free(cells);
    return ok && (voxel || cb_fail_memory(error));
#else
    (void)self;
    return cb_fail(
        error, CB_ERR_UNSUPPORTED,
        "Teardown's compressed models need zlib, which comes with the build's minecraft feature");
#endif
}

static bool is_positive(const char *text)
{
    double value = 0;
    return cb_parse_real(text, &value) && value > 0;
}

/* Versions of MagicaVoxel store a blend's transparency under either key, or both. */
static bool lets_light_through(const dictionary *material)
{
    if (strcmp(material->type, "_blend") == 0)
        return is_positive(material->alpha) || is_positive(material->transparency);
    return !strcmp(material->type, "_glass") || !strcmp(material->type, "_media") ||
           !strcmp(material->type, "_cloud");
}

static bool read_chunk(scene *self, const char *tag, cb_reader *reader, cb_error *error)
{
    enum { OLD_GLASS = 2 };
    dictionary values;
    uint32_t id;
    uint32_t type;
    bool ok = true;
    if (!strcmp(tag, "PACK")) {
        self->animated = true;
    } else if (!strcmp(tag, "SIZE")) {
        self->size_count++;
        ok = read_size(reader, self->next_size);
    } else if (!strcmp(tag, "XYZI") || !strcmp(tag, "TDCZ")) {
        CB_GROW(self->models, self->model_capacity, self->model_count + 1);
        model *shape = &self->models[self->model_count++];
        if (tag[0] == 'T')
            return unpack_model(self, reader, shape, error);
        ok = read_model(reader, self->next_size, shape);
    } else if (!strcmp(tag, "nTRN") || !strcmp(tag, "nGRP") || !strcmp(tag, "nSHP")) {
        CB_GROW(self->nodes, self->node_capacity, self->node_count + 1);
        ok = read_node(reader, tag[1], &self->nodes[self->node_count++]);
    } else if (!strcmp(tag, "LAYR")) {
        ok = cb_read_u32le(reader, &id) && read_dictionary(reader, &values);
        if (ok && !strcmp(values.hidden, "1"))
            cb_pos_list_add(&self->hidden_layers, (cb_chunk_pos){(int32_t)id, 0, 0});
    } else if (!strcmp(tag, "MATL")) {
        ok = cb_read_u32le(reader, &id) && read_dictionary(reader, &values);
        if (ok && id < COLOURS)
            self->clear[id] = lets_light_through(&values);
    } else if (!strcmp(tag, "MATT")) {
        ok = cb_read_u32le(reader, &id) && cb_read_u32le(reader, &type);
        if (ok && id < COLOURS)
            self->clear[id] = type == OLD_GLASS;
    }
    return ok ? true
              : cb_fail(error, CB_ERR_INPUT,
                        "its %s chunk is too short, or holds a value out of range", tag);
}

static bool read_chunks(scene *self, const uint8_t *data, size_t size, cb_error *error)
{
    enum { FILE_HEADER = 8, CHUNK_HEADER = 12 };
    cb_reader reader = {data, size, 0};
    const uint8_t *header;
    if (!cb_read_skip(&reader, FILE_HEADER) || !cb_read_bytes(&reader, CHUNK_HEADER, &header) ||
        !cb_read_skip(&reader, cb_u32le(header + 4)) ||
        cb_u32le(header + 8) > cb_reader_left(&reader))
        return cb_fail(error, CB_ERR_INPUT, "the file is truncated: it ends at byte %zu", size);
    if (memcmp(header, "MAIN", 4) != 0)
        return cb_fail(error, CB_ERR_INPUT, "byte %d: expected a MAIN chunk", FILE_HEADER);
    if (cb_u32le(header + 8) > 0) /* some exporters leave the size out */
        reader.size = reader.offset + cb_u32le(header + 8);
    while (cb_reader_left(&reader)) {
        const size_t start = reader.offset;
        cb_reader content = {0};
        if (!cb_read_bytes(&reader, CHUNK_HEADER, &header) ||
            !cb_read_bytes(&reader, content.size = cb_u32le(header + 4), &content.data))
            return cb_fail(error, CB_ERR_INPUT, "byte %zu: a chunk runs past the end of the file",
                           start);
        char tag[5] = {0};
        memcpy(tag, header, 4);
        if (!read_chunk(self, tag, &content, error))
            return cb_fail_in(error, "byte %zu", start);
    }
    if (self->size_count > self->model_count)
        return cb_fail(
            error, CB_ERR_UNSUPPORTED,
            "%zu of its %zu models are in neither an XYZI nor a TDCZ chunk, and are not read",
            self->size_count - self->model_count, self->size_count);
    return self->model_count ? true : cb_fail(error, CB_ERR_INPUT, "holds no model");
}

/* ---- Placing models ---- */

static bool charge(scene *self, const model *shape, const transform *place, cb_error *error)
{
    uint64_t chunks = 1;
    for (int axis = 0; axis < 3; axis++) {
        chunks *= CB_MIN(shape->size[axis], 256) / 16 + 2;
        if (llabs(place->shift[axis]) > CB_MAX_COORDINATE - MAX_MODEL_SIZE)
            return cb_fail(error, CB_ERR_LIMIT,
                           "a model at %" PRId64 " passes the limit of %d on coordinates",
                           place->shift[axis], CB_MAX_COORDINATE);
    }
    self->voxels += shape->count;
    self->chunks += CB_MIN(chunks, shape->count);
    if (self->voxels > CB_MAX_VOX_VOXELS || self->chunks > CB_MAX_BOX_CHUNKS)
        return cb_fail(error, CB_ERR_LIMIT,
                       "its instances pass the limit of %" PRIu64 " voxels or of %d chunks",
                       CB_MAX_VOX_VOXELS, CB_MAX_BOX_CHUNKS);
    return true;
}

static bool find_block(scene *self, uint8_t colour, cb_error *error)
{
    char name[16];
    snprintf(name, sizeof name, "vox:%d", colour);
    return cb_loader_block(self->placer->loader, name, self->clear[colour] ? CB_CLEAR : CB_OPAQUE,
                           &self->blocks[colour], error);
}

static bool place_model(scene *self, const model *shape, const transform *place, cb_error *error)
{
    if (!self->placer)
        return charge(self, shape, place, error);
    for (size_t i = 0; i < shape->count; i++) {
        const uint8_t *voxel = shape->voxels + 4 * i;
        const uint8_t colour = voxel[3];
        if (colour && !self->blocks[colour] && !find_block(self, colour, error))
            return false;
        int32_t at[3];
        for (int k = 0; k < 3; k++) {
            /* With no graph there is no pivot. A cell's centre is what turns, so -c is cell -c-1.
             */
            const int from = place->axis[k];
            const int32_t cell =
                voxel[from] - (self->node_count ? (int32_t)shape->size[from] / 2 : 0);
            at[k] = (int32_t)place->shift[k] + (place->sign[k] < 0 ? -cell - 1 : cell);
        }
        if (!cb_placer_set(self->placer, at[0], at[2], -at[1] - 1, self->blocks[colour], error))
            return false;
    }
    return true;
}

static int by_id(const void *a, const void *b)
{
    const uint32_t first = ((const node *)a)->id;
    const uint32_t second = ((const node *)b)->id;
    return (first > second) - (first < second);
}

static transform compose(const transform *outer, const transform *inner)
{
    transform both;
    for (int i = 0; i < 3; i++) {
        const int middle = outer->axis[i];
        both.axis[i] = inner->axis[middle];
        both.sign[i] = outer->sign[i] * inner->sign[middle];
        both.shift[i] = outer->sign[i] * inner->shift[middle] + outer->shift[i];
    }
    return both;
}

static bool visit(scene *self, uint32_t id, const transform *outer, int depth, cb_error *error)
{
    const node key = {.id = id};
    const node *found = bsearch(&key, self->nodes, self->node_count, sizeof key, by_id);
    if (!found)
        return cb_fail(error, CB_ERR_INPUT, "the scene graph has no node %u", id);
    if (depth > CB_MAX_VOX_DEPTH)
        return cb_fail(error, CB_ERR_LIMIT,
                       "node %u: the scene graph loops, or is deeper than the limit of %d", id,
                       CB_MAX_VOX_DEPTH);
    if (!self->placer && ++self->visits > CB_MAX_VOX_VISITS)
        return cb_fail(error, CB_ERR_LIMIT,
                       "the scene graph unfolds to more than the limit of %d nodes",
                       CB_MAX_VOX_VISITS);
    if (found->hidden ||
        cb_pos_list_has(&self->hidden_layers, (cb_chunk_pos){(int32_t)found->layer, 0, 0}))
        return true;
    const transform place = compose(outer, &found->local);
    for (size_t i = 0; i < found->child_count; i++) {
        const uint32_t child = cb_u32le(found->children + 4 * i);
        if (found->is_shape && child >= self->model_count)
            return cb_fail(error, CB_ERR_INPUT, "node %u: there is no model %u", id, child);
        if (!(found->is_shape ? place_model(self, &self->models[child], &place, error)
                              : visit(self, child, &place, depth + 1, error)))
            return false;
    }
    return true;
}

static bool place_all(scene *self, cb_error *error)
{
    if (self->node_count)
        return visit(self, 0, &identity, 0, error);
    for (size_t i = 0; i < (self->animated ? 1 : self->model_count); i++)
        if (!place_model(self, &self->models[i], &identity, error))
            return false;
    return true;
}

bool cb_vox_read(cb_loader *loader, const uint8_t *data, size_t size, cb_error *error)
{
    scene self = {0};
    cb_placer placer = {.loader = loader};
    bool ok = read_chunks(&self, data, size, error);
    if (ok && self.node_count)
        qsort(self.nodes, self.node_count, sizeof *self.nodes, by_id);
    cb_pos_list_sort(&self.hidden_layers);
    ok = ok && place_all(&self, error);
    self.placer = &placer;
    ok = ok && place_all(&self, error);
    free(self.models);
    free(self.nodes);
    cb_pool_free(&self.unpacked);
    cb_pos_list_free(&self.hidden_layers);
    return cb_placer_close(&placer, ok, error);
}
