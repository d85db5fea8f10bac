#include "tool/draw/gl.h"

#include "base/array.h"
#include "base/error.h"

// clang-format off
static const char prelude[] = "#version 450 core\n"
    CB_GLSL_DEFINE(CB_MAX_QUAD_GROWTH) CB_GLSL_DEFINE(CB_BIND_SLOTS) CB_GLSL_DEFINE(CB_BIND_ENTRIES)
    CB_GLSL_DEFINE(CB_BIND_SEEN) CB_GLSL_DEFINE(CB_BIND_COMMANDS) CB_GLSL_DEFINE(CB_BIND_COUNTS)
    CB_GLSL_DEFINE(CB_TEXTURE_QUADS) CB_GLSL_DEFINE(CB_TEXTURE_SHADOW)
    CB_GLSL_DEFINE(CB_TEXTURE_DEPTH) CB_GLSL_DEFINE(CB_LEVEL_SHIFT) CB_GLSL(
    layout(std140, binding = 0) uniform View {
        mat4 to_clip;
        mat4 to_shadow;
        ivec4 chunk;
        vec4 eye;
        vec3 forward;
        float orthographic;
        vec4 sun;
        vec2 screen_px;
        float pixel_size;
        float near_reach;
        float shadow_texel;
        float fog_distance;
    } view;

    /* As cb_node_level. */
    int level_of(ivec3 node) { return (node.y + (1 << (CB_LEVEL_SHIFT - 1))) >> CB_LEVEL_SHIFT; }

    /* The sum is exact, so nodes agree on the corners that they share. */
    vec3 from_eye(ivec3 node, ivec3 cells)
    {
        int level = level_of(node);
        node.y -= level << CB_LEVEL_SHIFT;
        return vec3(((node << level) - view.chunk.xyz) * 16 + (cells << level)) - view.eye.xyz;
    }
);
// clang-format on

static bool attach(GLuint program, GLenum stage, const char *common, const char *source,
                   cb_error *error)
{
    if (!source)
        return true;
    const char *parts[] = {prelude, common ? common : "", "\n", source};
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, CB_COUNT_OF(parts), parts, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    char log[1024] = "";
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled ||
           cb_fail(error, CB_ERR_UNSUPPORTED, "the OpenGL driver cannot compile a shader: %s", log);
}

bool cb_gl_program(GLuint *program, const cb_shaders *shaders, cb_error *error)
{
    *program = glCreateProgram();
    if (!attach(*program, GL_VERTEX_SHADER, shaders->common, shaders->vertex, error) ||
        !attach(*program, GL_FRAGMENT_SHADER, shaders->common, shaders->fragment, error) ||
        !attach(*program, GL_COMPUTE_SHADER, shaders->common, shaders->compute, error))
        return false;
    glLinkProgram(*program);
    GLint linked = 0;
    char log[1024] = "";
    glGetProgramiv(*program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(*program, sizeof log, NULL, log);
    return linked ||
           cb_fail(error, CB_ERR_UNSUPPORTED, "the OpenGL driver cannot link a shader: %s", log);
}

void cb_gl_buffer_reserve(cb_gl_buffer *buffer, size_t size)
{
    if (buffer->name && size <= buffer->size)
        return;
    cb_gl_buffer grown = {.size = CB_MAX(buffer->size, 4096)};
    while (grown.size < size)
        grown.size *= 2;
    glCreateBuffers(1, &grown.name);
    glNamedBufferData(grown.name, (GLsizeiptr)grown.size, NULL, GL_DYNAMIC_DRAW);
    glClearNamedBufferData(grown.name, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    if (buffer->name) {
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        glCopyNamedBufferSubData(buffer->name, grown.name, 0, 0, (GLsizeiptr)buffer->size);
    }
    cb_gl_buffer_free(buffer);
    *buffer = grown;
}

void cb_gl_buffer_set(cb_gl_buffer *buffer, const void *bytes, size_t size)
{
    cb_gl_buffer_reserve(buffer, size);
    if (size > 0)
        glNamedBufferSubData(buffer->name, 0, (GLsizeiptr)size, bytes);
}

void cb_gl_buffer_free(cb_gl_buffer *buffer)
{
    glDeleteBuffers(1, &buffer->name);
    *buffer = (cb_gl_buffer){0};
}

GLuint cb_gl_texture(GLenum format, int levels, int width_px, int height_px)
{
    GLuint texture;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, levels, format, width_px, height_px);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

bool cb_gl_check(cb_error *error)
{
    const GLenum code = glGetError();
    if (code == GL_OUT_OF_MEMORY)
        return cb_fail(error, CB_ERR_MEMORY,
                       "the OpenGL device is out of memory; try a smaller --screen or --distance");
    return code == GL_NO_ERROR ||
           cb_fail(error, CB_ERR_UNSUPPORTED, "the OpenGL driver reports error 0x%04x", code);
}
