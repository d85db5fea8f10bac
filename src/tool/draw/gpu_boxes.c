/* The test of gpu-boxes, as in Nvidium and Cubyz: rasterise each candidate's box against the depth
 * so far, writing neither depth nor colour. A fragment that passes marks the chunk. */
#include <stdlib.h>

#include "tool/draw/gpu_cull.h"
#include "tool/system/memory.h"

#define BOX_VERTICES 18 /* at most three faces of a box are turned to the eye */

typedef struct boxes {
    GLuint program, no_attributes;
    bool one_fragment;
} boxes;

// clang-format off
static const char vertex_shader[] = CB_GLSL_DEFINE(BOX_VERTICES) CB_GLSL(
    layout(location = 0) uniform float untested_reach;
    layout(location = 1) uniform uint retest;
    flat out uint mark;

    void main()
    {
        uint entry = uint(gl_VertexID / BOX_VERTICES);
        int vertex = gl_VertexID % BOX_VERTICES;
        vec3 low, high;
        entry_box(entry, low, high);
        mark = mark_of(entry);

        /* A box that holds the eye, or that the near plane may cut, has no front to draw. Boxes
         * that are merely close fill the most pixels and are seldom hidden, and so are those that
         * passed last time (Bittner and others, 2004). A triangle in front of everything, over one
         * pixel, marks each of these. */
        vec3 gap = max(max(low, -high), 0.0);
        bool near = length(gap) <= max(view.near_reach, untested_reach);
        bool parallel = view.orthographic > 0.0;
        if (parallel) {
            vec3 nearest = mix(low, high, lessThan(view.forward, vec3(0.0)));
            near = (view.to_clip * vec4(nearest, 1.0)).z >= 1.0;
        }
        bool assumed = passed_before(entry) && (mark / 2u + frame) % retest != 0u;
        if (near || assumed) {
            vec2 corner = vertex < 3 ? vec2(vertex & 1, vertex >> 1) : vec2(0.0);
            gl_Position = vec4(corner * 3.0 / view.screen_px - 1.0, 1.0, 1.0);
            return;
        }

        /* Of the two faces across an axis, the one nearer the eye. Where the eye lies between
         * them, that one is turned away, and face culling drops it. */
        ivec3 along = ivec3(equal(ivec3(vertex / 6), ivec3(0, 1, 2)));
        int positive = int(dot(parallel ? view.forward : high, vec3(along)) < 0.0);
        int corner = 0x312210 >> vertex % 6 * 4;
        ivec2 far = ivec2(corner >> (1 - positive), corner >> positive) & 1;
        ivec3 ends = along * positive + along.zxy * far.x + along.yzx * far.y;
        gl_Position = view.to_clip * vec4(mix(low, high, bvec3(ends)), 1.0);
    }
);

static const char fragment_shader[] = CB_GLSL(
    layout(early_fragment_tests) in;
    flat in uint mark;

    void main() { set_mark(mark); }
);
// clang-format on

static void destroy(void *state)
{
    boxes *self = state;
    glDeleteProgram(self->program);
    glDeleteVertexArrays(1, &self->no_attributes);
    free(self);
}

static void *create(const cb_option_value *values, cb_error *error)
{
    const cb_shaders shaders = {cb_gpu_cull_glsl, vertex_shader, fragment_shader, NULL};
    boxes *self = cb_new(1, sizeof *self);
    if (!cb_gl_program(&self->program, &shaders, error)) {
        destroy(self);
        return NULL;
    }
    glProgramUniform1f(self->program, 0, (float)values[0].number);
    glProgramUniform1ui(self->program, 1, (GLuint)values[1].number);
    /* Nvidium's own shortcut: the GPU may skip all but one passing fragment of a triangle. */
    self->one_fragment = epoxy_has_gl_extension("GL_NV_representative_fragment_test");
    glCreateVertexArrays(1, &self->no_attributes);
    return self;
}

static void test(void *state, const cb_pipeline *pipeline, size_t count)
{
    const boxes *self = state;
    (void)pipeline;
    glUseProgram(self->program);
    glBindVertexArray(self->no_attributes);
    glDepthMask(GL_FALSE);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glDepthFunc(GL_GEQUAL);
    if (self->one_fragment)
        glEnable(GL_REPRESENTATIVE_FRAGMENT_TEST_NV);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)(BOX_VERTICES * count));
    if (self->one_fragment)
        glDisable(GL_REPRESENTATIVE_FRAGMENT_TEST_NV);
    glDepthFunc(GL_GREATER);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

const cb_gpu_method cb_gpu_boxes = {create, destroy, test};
