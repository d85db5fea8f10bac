#include "tool/draw/gpu_cull.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "tool/system/memory.h"

#define ENCODER_THREADS 256

/* The lists of commands that a frame fills, each with room for every entry. */
enum { OLD_OPAQUE, NEW_OPAQUE, ALL_CLEAR, COMMAND_LISTS };

/* The entries' buffer starts with their count and the frame's number. */
#define HEADER_WORDS 2

struct cb_gpu_cull {
    const cb_gpu_method *method;
    void *method_state;
    GLuint encoder;
    /* `seen` has two marks for each slot, one for even frames and one for odd. A mark holds the
     * number of the last such frame in which the slot's unit passed, so none is ever cleared. */
    cb_gl_buffer entries, seen, commands;
    cb_gl_buffer counts; /* of each list's commands, then of each work group's share of them */
    /* A driver may move a buffer that is read back into the CPU's memory, which would slow every
     * later test. So `seen` is copied here, and this is read. */
    cb_gl_buffer seen_copy;
    uint32_t frame;
    uint32_t *words; /* scratch, for uploading and reading back */
    size_t word_capacity;
};

// clang-format off
const char cb_gpu_cull_glsl[] = CB_GLSL_DEFINE(CB_QUAD_GROUPS) CB_GLSL(
    struct Slot { /* a cb_mesh_slot */
        int x, y, z;
        uint box;
        uint starts[CB_QUAD_GROUPS + 1];
    };
    layout(std430, binding = CB_BIND_SLOTS) readonly buffer Slots { Slot slots[]; };
    layout(std430, binding = CB_BIND_ENTRIES) readonly buffer Entries {
        uint entry_count;
        uint frame;
        uvec2 entries[]; /* the slot; the leader's slot above six bits of sides */
    };
    layout(std430, binding = CB_BIND_SEEN) buffer Seen { uint seen[]; };

    void entry_box(uint entry, out vec3 low, out vec3 high)
    {
        uint slot = entries[entry].x;
        ivec3 chunk = ivec3(slots[slot].x, slots[slot].y, slots[slot].z);
        int box = int(slots[slot].box);
        /* Grown by more than its quads are, or a chunk's own faces could hide its box. */
        float margin = CB_MAX_QUAD_GROWTH * float(2 << level_of(chunk));
        low = from_eye(chunk, ivec3(box, box >> 5, box >> 10) & 31) - margin;
        high = from_eye(chunk, ivec3(box >> 15, box >> 20, box >> 25) & 31) + margin;
    }

    uint mark_of(uint entry) { return (entries[entry].y >> 6) * 2u + (frame & 1u); }
    bool passed_before(uint entry) { return seen[mark_of(entry) ^ 1u] == frame - 1u; }
    void set_mark(uint mark) { seen[mark] = frame; }
    void pass(uint entry) { set_mark(mark_of(entry)); }
);

/* A thread takes one entry of one list. The commands must stay in order from front to back, so the
 * shader runs twice: first each work group counts its commands, and then it writes them after those
 * of the groups before it. */
static const char encoder_shader[] =
    CB_GLSL_DEFINE(ENCODER_THREADS) CB_GLSL_DEFINE(CB_COMMANDS_PER_MESH) CB_GLSL(
    layout(local_size_x = ENCODER_THREADS) in;
    layout(location = 0) uniform uint first_list;
    layout(location = 1) uniform bool writing;
    layout(std430, binding = CB_BIND_COMMANDS) writeonly buffer Commands { uint commands[]; };
    layout(std430, binding = CB_BIND_COUNTS) buffer Counts {
        uint counts[3];
        uint group_counts[];
    };
    shared uvec2 sums[ENCODER_THREADS];

    bool is_in(uint list, uint entry)
    {
        bool before = passed_before(entry);
        bool now = seen[mark_of(entry)] == frame;
        return list == 0u ? before : list == 1u ? now && !before : now || before;
    }

    /* Returns where the next command goes. */
    uint encode(uint list, uint entry, uint at, bool write)
    {
        uint slot = entries[entry].x;
        uint sides = entries[entry].y & 63u;
        uint group = list == 2u ? 6u : 0u;
        uint first = slots[slot].starts[group];
        uint start = first;
        for (uint side = 0u; side <= 6u; side++) {
            uint end = side < 6u ? slots[slot].starts[group + side + 1u] : start + 1u;
            if (end > start && (sides >> side & 1u) == 0u) {
                if (start > first && write) {
                    commands[5u * at] = 6u * (start - first);
                    commands[5u * at + 1u] = 1u;
                    commands[5u * at + 2u] = 0u;
                    commands[5u * at + 3u] = 4u * first;
                    commands[5u * at + 4u] = slot;
                }
                at += uint(start > first);
                first = end;
            }
            start = end;
        }
        return at;
    }

    /* Leaves in sums[i] the total of the values of threads 0 to i (Hillis and Steele, 1986). */
    void add_up(uint thread, uvec2 value)
    {
        sums[thread] = value;
        barrier();
        for (uint reach = 1u; reach < ENCODER_THREADS; reach *= 2u) {
            value += thread >= reach ? sums[thread - reach] : uvec2(0u);
            barrier();
            sums[thread] = value;
            barrier();
        }
    }

    void main()
    {
        uint list = first_list + gl_WorkGroupID.y;
        uint first_group = list * gl_NumWorkGroups.x;
        uint thread = gl_LocalInvocationIndex;
        uint entry = gl_GlobalInvocationID.x;
        uint own = 0u, in_earlier_groups = 0u;
        if (entry < entry_count && is_in(list, entry))
            own = encode(list, entry, 0u, false);
        for (uint group = thread; writing && group < gl_WorkGroupID.x; group += ENCODER_THREADS)
            in_earlier_groups += group_counts[first_group + group];
        add_up(thread, uvec2(own, in_earlier_groups));

        uint end = sums[ENCODER_THREADS - 1].y + sums[thread].x;
        if (!writing && thread == ENCODER_THREADS - 1u)
            group_counts[first_group + gl_WorkGroupID.x] = end;
        if (writing && own > 0u)
            encode(list, entry, list * CB_COMMANDS_PER_MESH * entry_count + end - own, true);
        if (writing && entry == entry_count - 1u)
            counts[list] = end;
    }
);
// clang-format on

static bool start(cb_gpu_cull *cull, const cb_option_value *values, cb_error *error)
{
    if (!epoxy_has_gl_extension("GL_ARB_indirect_parameters"))
        return cb_fail(error, CB_ERR_UNSUPPORTED,
                       "culling on the GPU needs GL_ARB_indirect_parameters, which this OpenGL "
                       "driver lacks");
    cb_gpu_cull_reset(cull);
    const cb_shaders shaders = {.common = cb_gpu_cull_glsl, .compute = encoder_shader};
    return cb_gl_program(&cull->encoder, &shaders, error) &&
           (cull->method_state = cull->method->create(values, error)) != NULL;
}

cb_gpu_cull *cb_gpu_cull_create(const cb_gpu_method *method, const cb_option_value *values,
                                cb_error *error)
{
    cb_gpu_cull *cull = cb_new(1, sizeof *cull);
    cull->method = method;
    if (start(cull, values, error))
        return cull;
    cb_gpu_cull_destroy(cull);
    return NULL;
}

void cb_gpu_cull_destroy(cb_gpu_cull *cull)
{
    if (!cull)
        return;
    if (cull->method_state)
        cull->method->destroy(cull->method_state);
    glDeleteProgram(cull->encoder);
    cb_gl_buffer_free(&cull->entries);
    cb_gl_buffer_free(&cull->seen);
    cb_gl_buffer_free(&cull->seen_copy);
    cb_gl_buffer_free(&cull->commands);
    cb_gl_buffer_free(&cull->counts);
    free(cull->words);
    free(cull);
}

void cb_gpu_cull_reset(cb_gpu_cull *cull)
{
    /* New marks are 0, and frame 1 is never drawn, so the first frame finds that none passed. */
    cb_gl_buffer_free(&cull->seen);
    cull->frame = 1;
}

static size_t encoder_groups(size_t entry_count)
{
    return (entry_count + ENCODER_THREADS - 1) / ENCODER_THREADS;
}

static void upload_entries(cb_gpu_cull *cull, const cb_meshes *meshes, const cb_draw_list *list)
{
    const size_t count = HEADER_WORDS + 2 * list->count;
    CB_GROW(cull->words, cull->word_capacity, count);
    uint32_t *out = cull->words;
    *out++ = (uint32_t)list->count;
    *out++ = cull->frame;
    for (size_t i = 0; i < list->count; i++) {
        *out++ = list->entries[i].mesh->index;
        *out++ = list->entries[i].leader << CB_SIDES | list->entries[i].sides;
    }
    cb_gl_buffer_set(&cull->entries, cull->words, count * sizeof *cull->words);
    cb_gl_buffer_reserve(&cull->seen, 2 * sizeof(uint32_t) * meshes->slot_end);
    cb_gl_buffer_reserve(&cull->commands, sizeof(cb_draw_command) * COMMAND_LISTS *
                                              CB_COMMANDS_PER_MESH * list->count);
    cb_gl_buffer_reserve(&cull->counts,
                         sizeof(uint32_t) * COMMAND_LISTS * (1 + encoder_groups(list->count)));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, CB_BIND_ENTRIES, cull->entries.name);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, CB_BIND_SEEN, cull->seen.name);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, CB_BIND_COMMANDS, cull->commands.name);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, CB_BIND_COUNTS, cull->counts.name);
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, cull->commands.name);
    glBindBuffer(GL_PARAMETER_BUFFER_ARB, cull->counts.name);
}

static void encode_lists(const cb_gpu_cull *cull, GLuint first, GLuint count, size_t entry_count)
{
    glUseProgram(cull->encoder);
    glUniform1ui(0, first);
    for (int writing = 0; writing < 2; writing++) {
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
        glUniform1i(1, writing);
        glDispatchCompute((GLuint)encoder_groups(entry_count), count, 1);
    }
    glMemoryBarrier(GL_COMMAND_BARRIER_BIT);
}

static void draw_commands(const cb_pipeline *pipeline, size_t which, size_t entry_count)
{
    const size_t room = CB_COMMANDS_PER_MESH * entry_count;
    cb_pipeline_use(pipeline, which == ALL_CLEAR ? CB_LAYER_CLEAR : CB_LAYER_OPAQUE);
    glMultiDrawElementsIndirectCountARB(GL_TRIANGLES, GL_UNSIGNED_INT,
                                        cb_gl_offset(which * room * sizeof(cb_draw_command)),
                                        (GLintptr)(which * sizeof(uint32_t)), (GLsizei)room, 0);
}

void cb_gpu_cull_draw(cb_gpu_cull *cull, const cb_pipeline *pipeline, const cb_meshes *meshes,
                      const cb_draw_list *list)
{
    cull->frame++;
    if (list->count == 0)
        return;
    upload_entries(cull, meshes, list);
    encode_lists(cull, OLD_OPAQUE, 1, list->count);
    draw_commands(pipeline, OLD_OPAQUE, list->count);
    cull->method->test(cull->method_state, pipeline, list->count);
    encode_lists(cull, NEW_OPAQUE, 2, list->count);
    draw_commands(pipeline, NEW_OPAQUE, list->count);
    draw_commands(pipeline, ALL_CLEAR, list->count);
    /* Mesa 22.3 would go on reading a count from it, in multi-draws that take none. */
    glBindBuffer(GL_PARAMETER_BUFFER_ARB, 0);
}

void cb_gpu_cull_read_culled(cb_gpu_cull *cull, const cb_draw_list *list, cb_pos_list *culled)
{
    culled->count = 0;
    if (list->count == 0)
        return;
    CB_GROW(cull->words, cull->word_capacity, cull->seen.size / sizeof(uint32_t));
    const GLsizeiptr size = (GLsizeiptr)cull->seen.size;
    cb_gl_buffer_reserve(&cull->seen_copy, cull->seen.size);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glCopyNamedBufferSubData(cull->seen.name, cull->seen_copy.name, 0, 0, size);
    glGetNamedBufferSubData(cull->seen_copy.name, 0, size, cull->words);
    for (size_t i = 0; i < list->count; i++) {
        const uint32_t *marks = &cull->words[2 * (size_t)list->entries[i].leader];
        const bool drawn = CB_MAX(marks[0], marks[1]) >= cull->frame - 1;
        if (!drawn)
            cb_pos_list_add(culled, list->entries[i].mesh->slot.pos);
    }
    cb_pos_list_sort(culled);
}
