#include "tool/draw/pipeline.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/camera.h"
#include "base/error.h"
#include "base/vector.h"
#include "tool/system/memory.h"

#define SKY_RED 0.62F
#define SKY_GREEN 0.75F
#define SKY_BLUE 0.92F
#define MIN_SHADOW_PX 256
#define MAX_SHADOW_PX 4096

/* ---- Shaders. LAYER and SHADOWS are constants, so each program keeps only its own branches ----
 */

// clang-format off
static const char vertex_shader[] = CB_GLSL(
    layout(binding = CB_TEXTURE_QUADS) uniform usamplerBuffer quads;
    layout(location = 0) in ivec3 chunk;
    flat out vec3 colour;
    flat out float sunlight;
    out float fog;
    out vec3 in_shadow_map;

    /* Where a merged quad's edge passes a neighbour's corner, rounding the corners to the
     * rasteriser's 1/256 of a pixel opens a crack. Growing each quad within its plane, by about
     * that much as it is seen, closes it. */
    vec3 grow(vec3 corner, vec3 normal, vec3 outward)
    {
        float height = max(abs(dot(corner, normal)), 1e-6);
        vec3 to_edges = sqrt(corner * corner + height * height);
        vec3 growth = to_edges * (length(corner) * view.pixel_size / (256.0 * height));
        if (view.orthographic > 0.0)
            growth = vec3(view.pixel_size / (256.0 * max(abs(dot(view.forward, normal)), 1e-6)));
        return corner + outward * min(growth, CB_MAX_QUAD_GROWTH * float(1 << level_of(chunk)));
    }

    void main()
    {
        int quad = int(texelFetch(quads, gl_VertexID >> 2).r);
        int axis = quad >> 21 & 3;
        int positive = quad >> 20 & 1;
        ivec3 along = ivec3(equal(ivec3(axis), ivec3(0, 1, 2)));
        /* Swapping the two bits of the corner's number turns the quad over. */
        ivec2 far = ivec2(gl_VertexID >> (1 - positive), gl_VertexID >> positive) & 1;
        ivec2 span = far * ((ivec2(quad >> 12, quad >> 16) & 15) + 1);
        ivec3 blocks = (ivec3(quad, quad >> 4, quad >> 8) & 15) + along * positive +
                       along.zxy * span.x + along.yzx * span.y;
        vec3 corner = from_eye(chunk, blocks);
        if (LAYER == SHADOW) {
            gl_Position = view.to_shadow * vec4(corner, 1.0);
            return;
        }
        vec3 normal = vec3(along * (2 * positive - 1));
        if (LAYER == OPAQUE)
            corner = grow(corner, normal,
                          vec3(along.zxy * (2 * far.x - 1) + along.yzx * (2 * far.y - 1)));
        gl_Position = view.to_clip * vec4(corner, 1.0);

        vec3 tint = vec3(ivec3(quad >> 23, quad >> 26, quad >> 28) & 7) * 0.04;
        colour = (normal.y > 0.0 ? vec3(0.42, 0.62, 0.3) : vec3(0.56, 0.5, 0.44)) + tint;
        colour *= 0.8 + 0.2 * normal.y + 0.08 * normal.x - 0.12 * abs(normal.z);
        fog = dot(corner, view.forward) / view.fog_distance;
        if (SHADOWS) {
            sunlight = dot(normal, view.sun.xyz) > 0.0 ? 0.45 : 0.0;
            /* A texel off the surface, so that a face does not shade itself. */
            vec3 lifted = corner + normal * view.shadow_texel;
            in_shadow_map = (view.to_shadow * vec4(lifted, 1.0)).xyz * vec3(0.5, 0.5, 1.0) +
                            vec3(0.5, 0.5, 0.0);
        }
    }
);

static const char fragment_shader[] =
    CB_GLSL_DEFINE(SKY_RED) CB_GLSL_DEFINE(SKY_GREEN) CB_GLSL_DEFINE(SKY_BLUE) CB_GLSL(
    layout(binding = CB_TEXTURE_SHADOW) uniform sampler2DShadow shadow_map;
    flat in vec3 colour;
    flat in float sunlight;
    in float fog;
    in vec3 in_shadow_map;
    out vec4 pixel;

    void main()
    {
        if (LAYER == CLEAR) {
            pixel = vec4(0.06, 0.14, 0.17, 1.0 / 255.0);
            return;
        }
        float light = SHADOWS ? 0.55 + sunlight * texture(shadow_map, in_shadow_map) : 1.0;
        pixel = vec4(mix(colour * light, vec3(SKY_RED, SKY_GREEN, SKY_BLUE), min(fog, 0.8)), 0.0);
    }
);
// clang-format on

static bool make_program(cb_pipeline *pipeline, cb_layer layer, bool shadows, cb_error *error)
{
    char constants[160];
    snprintf(constants, sizeof constants,
             "const int OPAQUE = %d, CLEAR = %d, SHADOW = %d, LAYER = %d; const bool SHADOWS = %s;",
             CB_LAYER_OPAQUE, CB_LAYER_CLEAR, CB_LAYER_SHADOW, layer, shadows ? "true" : "false");
    const cb_shaders shaders = {
        .common = constants,
        .vertex = vertex_shader,
        .fragment = layer == CB_LAYER_SHADOW ? NULL : fragment_shader,
    };
    return cb_gl_program(&pipeline->programs[layer], &shaders, error);
}

/* ---- Objects ---- */

/* Two triangles for each four vertices, for as many quads as one mesh can have. */
static void make_indices(cb_pipeline *pipeline)
{
    static const uint32_t corners[6] = {0, 1, 2, 2, 1, 3};
    const size_t count = (size_t)6 * CB_MAX_QUADS;
    uint32_t *indices = cb_new_unset(count * sizeof *indices);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = i / 6 * 4 + corners[i % 6];
    glCreateBuffers(1, &pipeline->indices);
    glNamedBufferStorage(pipeline->indices, (GLsizeiptr)(count * sizeof *indices), indices, 0);
    free(indices);
}

bool cb_pipeline_init(cb_pipeline *pipeline, bool shadows, cb_error *error)
{
    if (!make_program(pipeline, CB_LAYER_OPAQUE, shadows, error) ||
        !make_program(pipeline, CB_LAYER_CLEAR, false, error) ||
        (shadows && !make_program(pipeline, CB_LAYER_SHADOW, false, error)))
        return false;
    make_indices(pipeline);
    /* The one attribute is the chunk's position, which a command's base instance picks. */
    glCreateVertexArrays(1, &pipeline->vertex_array);
    glVertexArrayElementBuffer(pipeline->vertex_array, pipeline->indices);
    glEnableVertexArrayAttrib(pipeline->vertex_array, 0);
    glVertexArrayAttribIFormat(pipeline->vertex_array, 0, 3, GL_INT, 0);
    glVertexArrayBindingDivisor(pipeline->vertex_array, 0, 1);
    glCreateBuffers(1, &pipeline->view);
    glNamedBufferData(pipeline->view, sizeof(cb_view_uniforms), NULL, GL_DYNAMIC_DRAW);
    glCreateTextures(GL_TEXTURE_BUFFER, 1, &pipeline->quad_texture);
    return cb_gl_check(error);
}

static void free_targets(cb_pipeline *pipeline)
{
    glDeleteFramebuffers(2, (GLuint[]){pipeline->framebuffer, pipeline->shadow_framebuffer});
    glDeleteTextures(3, (GLuint[]){pipeline->colour, pipeline->depth, pipeline->shadow_depth});
}

void cb_pipeline_free(cb_pipeline *pipeline)
{
    free_targets(pipeline);
    for (int layer = 0; layer < CB_LAYERS; layer++)
        glDeleteProgram(pipeline->programs[layer]);
    glDeleteVertexArrays(1, &pipeline->vertex_array);
    glDeleteBuffers(2, (GLuint[]){pipeline->indices, pipeline->view});
    glDeleteTextures(1, &pipeline->quad_texture);
}

/* The map is square, and the first power of two that covers the screen's longer side. */
static void make_shadow_map(cb_pipeline *pipeline)
{
    int32_t side = MIN_SHADOW_PX;
    while (side < MAX_SHADOW_PX && side < CB_MAX(pipeline->width_px, pipeline->height_px))
        side *= 2;
    pipeline->shadow_px = side;
    pipeline->shadow_depth = cb_gl_texture(GL_DEPTH_COMPONENT32F, 1, side, side);
    glTextureParameteri(pipeline->shadow_depth, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glTextureParameteri(pipeline->shadow_depth, GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL);
    glCreateFramebuffers(1, &pipeline->shadow_framebuffer);
    glNamedFramebufferTexture(pipeline->shadow_framebuffer, GL_DEPTH_ATTACHMENT,
                              pipeline->shadow_depth, 0);
    glNamedFramebufferDrawBuffer(pipeline->shadow_framebuffer, GL_NONE);
}

bool cb_pipeline_resize(cb_pipeline *pipeline, int32_t width_px, int32_t height_px, cb_error *error)
{
    if (width_px == pipeline->width_px && height_px == pipeline->height_px)
        return true;
    free_targets(pipeline);
    pipeline->width_px = width_px;
    pipeline->height_px = height_px;
    pipeline->colour = cb_gl_texture(GL_RGBA8, 1, width_px, height_px);
    pipeline->depth = cb_gl_texture(GL_DEPTH_COMPONENT32F, 1, width_px, height_px);
    glCreateFramebuffers(1, &pipeline->framebuffer);
    glNamedFramebufferTexture(pipeline->framebuffer, GL_COLOR_ATTACHMENT0, pipeline->colour, 0);
    glNamedFramebufferTexture(pipeline->framebuffer, GL_DEPTH_ATTACHMENT, pipeline->depth, 0);
    if (pipeline->programs[CB_LAYER_SHADOW])
        make_shadow_map(pipeline);
    if (glCheckNamedFramebufferStatus(pipeline->framebuffer, GL_FRAMEBUFFER) !=
        GL_FRAMEBUFFER_COMPLETE)
        return cb_fail(error, CB_ERR_LIMIT,
                       "the OpenGL device cannot draw a screen of %dx%d; try a smaller --screen",
                       (int)width_px, (int)height_px);
    return cb_gl_check(error);
}

/* ---- The view ---- */

static void set_row(float matrix[16], int row, const double axis[3], double scale, double offset)
{
    for (int column = 0; column < 3; column++)
        matrix[column * 4 + row] = (float)(axis[column] * scale);
    matrix[12 + row] = (float)offset;
}

/* The least and greatest of axis . p, for p in range and measured from the eye. */
static void range_extent(const cb_camera *camera, const double axis[3], double extent[2])
{
    double eye[3];
    cb_camera_local_eye(camera, eye);
    const double centre = cb_dot(axis, (double[]){8 - eye[0], 8 - eye[1], 8 - eye[2]});
    const double half =
        (fabs(axis[0]) + fabs(axis[1]) + fabs(axis[2])) * (16 * camera->distance + 8);
    extent[0] = centre - half;
    extent[1] = centre + half;
}

/* The same for p in the frustum too. */
static void frustum_extent(const cb_camera *camera, const double axis[3], double extent[2])
{
    double depths[2];
    range_extent(camera, camera->forward, depths);
    range_extent(camera, axis, extent);
    const double middle = cb_dot(axis, camera->forward);
    const double spread = fabs(cb_dot(axis, camera->right)) * camera->tan_half_x +
                          fabs(cb_dot(axis, camera->up)) * camera->tan_half_y;
    const double at_eye = cb_camera_is_orthographic(camera) ? spread : 0;
    const double far_off = cb_camera_is_orthographic(camera) ? spread : spread * depths[1];
    extent[0] = fmax(extent[0], fmin(-at_eye, middle * depths[1] - far_off)) - 1;
    extent[1] = fmin(extent[1], fmax(at_eye, middle * depths[1] + far_off)) + 1;
}

/* One orthographic map covers all that the camera might see, whatever the culler kept. */
static void aim_shadow_map(cb_view_uniforms *view, const cb_camera *camera, const double sun[3],
                           int32_t side_px)
{
    const double level = hypot(sun[0], sun[2]);
    const double right[3] = {level > 0 ? sun[2] / level : 1, 0, level > 0 ? -sun[0] / level : 0};
    const double up[3] = {sun[1] * right[2], sun[2] * right[0] - sun[0] * right[2],
                          -sun[1] * right[0]};
    double extent[2];
    for (int row = 0; row < 2; row++) {
        frustum_extent(camera, row ? up : right, extent);
        const double size = extent[1] - extent[0];
        set_row(view->to_shadow, row, row ? up : right, 2 / size, -(extent[0] + extent[1]) / size);
        view->shadow_texel = fmaxf(view->shadow_texel, (float)(size / side_px));
    }
    range_extent(camera, sun, extent);
    const double depth = extent[1] - extent[0] + 2;
    set_row(view->to_shadow, 2, sun, 1 / depth, (1 - extent[0]) / depth);
    view->to_shadow[15] = 1;
    for (int axis = 0; axis < 3; axis++)
        view->sun[axis] = (float)sun[axis];
}

static void set_projection(float to_clip[16], const cb_camera *camera)
{
    set_row(to_clip, 0, camera->right, 1 / camera->tan_half_x, 0);
    set_row(to_clip, 1, camera->up, 1 / camera->tan_half_y, 0);
    if (cb_camera_is_orthographic(camera)) {
        double depths[2];
        range_extent(camera, camera->forward, depths);
        const double far_plane = depths[1] + 1, span = far_plane - camera->near_plane;
        set_row(to_clip, 2, camera->forward, -1 / span, far_plane / span);
        to_clip[15] = 1;
    } else {
        set_row(to_clip, 2, camera->forward, 0, camera->near_plane);
        set_row(to_clip, 3, camera->forward, 1, 0);
    }
}

static cb_view_uniforms view_of(const cb_camera *camera)
{
    assert(!(camera->kind & CB_CAMERA_OBLIQUE));
    const double half_x = camera->tan_half_x, half_y = camera->tan_half_y;
    double eye[3];
    cb_camera_local_eye(camera, eye);
    cb_view_uniforms view = {
        .chunk = {camera->chunk.x, camera->chunk.y, camera->chunk.z},
        .forward[3] = cb_camera_is_orthographic(camera),
        .screen_px = {(float)camera->width_px, (float)camera->height_px},
        .pixel_size = (float)(2 * half_y / camera->height_px),
        .near_reach = (float)(camera->near_plane * hypot(1, hypot(half_x, half_y))),
        .fog_distance = 32.0F * (float)(camera->distance + 1),
    };
    for (int axis = 0; axis < 3; axis++) {
        view.eye[axis] = (float)eye[axis];
        view.forward[axis] = (float)camera->forward[axis];
    }
    set_projection(view.to_clip, camera);
    return view;
}

/* ---- State ---- */

void cb_pipeline_bind(const cb_pipeline *pipeline, const cb_meshes *meshes, const cb_camera *camera,
                      const double *sun)
{
    /* A node that is in range may stick out of it, by less than twice its width. */
    cb_camera wider = *camera;
    wider.distance += (2 << meshes->top_level) - 2;
    cb_view_uniforms view = view_of(&wider);
    if (sun)
        aim_shadow_map(&view, &wider, sun, pipeline->shadow_px);
    glNamedBufferSubData(pipeline->view, 0, sizeof view, &view);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, pipeline->view);

    glTextureBuffer(pipeline->quad_texture, GL_R32UI, meshes->quads.name);
    glBindTextureUnit(CB_TEXTURE_QUADS, pipeline->quad_texture);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, CB_BIND_SLOTS, meshes->slots.name);
    glVertexArrayVertexBuffer(pipeline->vertex_array, 0, meshes->slots.name, 0,
                              sizeof(cb_mesh_slot));

    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GREATER);
    glEnable(GL_CULL_FACE);
    glDisable(GL_DITHER);
    /* Every clear face dims what is behind it alike and adds the same tint, so none need be
     * sorted. Alpha counts them. */
    glBlendColor(0.65F, 0.65F, 0.65F, 1);
    glBlendFuncSeparate(GL_ONE, GL_CONSTANT_COLOR, GL_ONE, GL_ONE);
}

static void start_target(GLuint framebuffer, int32_t width_px, int32_t height_px,
                         GLbitfield buffers)
{
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, width_px, height_px);
    glDepthMask(GL_TRUE);
    glClearColor(SKY_RED, SKY_GREEN, SKY_BLUE, 0);
    glClearDepth(0);
    glClear(buffers);
}

void cb_pipeline_start_shadow_map(const cb_pipeline *pipeline)
{
    glBindTextureUnit(CB_TEXTURE_SHADOW, 0);
    start_target(pipeline->shadow_framebuffer, pipeline->shadow_px, pipeline->shadow_px,
                 GL_DEPTH_BUFFER_BIT);
}

void cb_pipeline_start_screen(const cb_pipeline *pipeline)
{
    start_target(pipeline->framebuffer, pipeline->width_px, pipeline->height_px,
                 GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glBindTextureUnit(CB_TEXTURE_SHADOW, pipeline->shadow_depth);
}

void cb_pipeline_use(const cb_pipeline *pipeline, cb_layer layer)
{
    glUseProgram(pipeline->programs[layer]);
    glBindVertexArray(pipeline->vertex_array);
    glDepthMask(layer != CB_LAYER_CLEAR);
    if (layer == CB_LAYER_CLEAR)
        glEnable(GL_BLEND);
    else
        glDisable(GL_BLEND);
}
