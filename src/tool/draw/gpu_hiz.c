/* The test of gpu-hiz, as in Bevy and Voxy: build a pyramid of farthest depths (Greene, Kass and
 * Miller, 1993), and compare each candidate's nearest depth with the few texels that cover its box
 * on the screen.
 *
 * A texel of level k covers the pixels whose coordinates, shifted right by k + base, are its own.
 * Each level's size is rounded up and reads are clamped to the level below, so an odd size loses
 * no pixel. */
#include <stdlib.h>

#include "tool/draw/gpu_cull.h"
#include "tool/system/memory.h"

#define TILE 8
#define TEST_THREADS 64

typedef struct hiz {
    int base; /* the finest level's texels are 1 << base pixels a side */
    GLuint from_screen, from_level, tester;
    GLuint pyramid;
    int32_t width_px, height_px; /* of the screen that it was made for */
    int levels;
} hiz;

// clang-format off
/* Each thread writes one texel: the farthest depth under it, which with reversed depth is the
 * least. */
static const char reduce_glsl[] = CB_GLSL_DEFINE(TILE) CB_GLSL(
    layout(local_size_x = TILE, local_size_y = TILE) in;
    layout(binding = CB_TEXTURE_DEPTH) uniform sampler2D source;
    layout(binding = 0, r32f) uniform writeonly image2D target;

    float least_of(vec4 v) { return min(min(v.x, v.y), min(v.z, v.w)); }
);

/* A gather at a pixel's corner reads the four pixels round it. */
static const char screen_shader[] = CB_GLSL(
    layout(location = 0) uniform int span;

    void main()
    {
        ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
        vec4 farthest = vec4(1.0);
        for (int y = 1; y < span; y += 2)
            for (int x = 1; x < span; x += 2)
                farthest = min(farthest,
                               textureGather(source, (texel * span + ivec2(x, y)) / view.screen_px));
        imageStore(target, texel, vec4(least_of(farthest)));
    }
);

static const char level_shader[] = CB_GLSL(
    layout(location = 0) uniform ivec3 last; /* the source's last texel in use, and its level */

    float fetch(int x, int y)
    {
        ivec2 texel = ivec2(gl_GlobalInvocationID.xy) * 2 + ivec2(x, y);
        return texelFetch(source, min(texel, last.xy), last.z).r;
    }

    void main()
    {
        float farthest = least_of(vec4(fetch(0, 0), fetch(1, 0), fetch(0, 1), fetch(1, 1)));
        imageStore(target, ivec2(gl_GlobalInvocationID.xy), vec4(farthest));
    }
);

static const char test_shader[] = CB_GLSL_DEFINE(TEST_THREADS) CB_GLSL(
    layout(local_size_x = TEST_THREADS) in;
    layout(binding = CB_TEXTURE_DEPTH) uniform sampler2D pyramid;
    layout(location = 0) uniform int base;
    layout(location = 1) uniform int taps;

    bool may_be_seen(vec3 low, vec3 high)
    {
        vec2 least = vec2(1e30), greatest = vec2(-1e30);
        float nearest = 0.0;
        for (int i = 0; i < 8; i++) {
            vec3 corner = mix(low, high, bvec3(ivec3(i, i >> 1, i >> 2) & 1));
            vec4 clip = view.to_clip * vec4(corner, 1.0);
            if (clip.w <= clip.z)
                return true; /* it reaches the near plane */
            least = min(least, clip.xy / clip.w);
            greatest = max(greatest, clip.xy / clip.w);
            nearest = max(nearest, clip.z / clip.w);
        }
        if (any(greaterThan(least, vec2(1.0))) || any(lessThan(greatest, vec2(-1.0))))
            return false;
        vec2 limit = view.screen_px - 1.0;
        ivec2 first = ivec2(clamp((least * 0.5 + 0.5) * view.screen_px, vec2(0.0), limit)) >> base;
        ivec2 last = ivec2(clamp((greatest * 0.5 + 0.5) * view.screen_px, vec2(0.0), limit)) >> base;

        /* The finest level at which `taps` texels each way cover the box. */
        int level = 0;
        for (; any(greaterThanEqual(last - first, ivec2(taps))); level++) {
            first >>= 1;
            last >>= 1;
        }
        for (int y = first.y; y <= last.y; y++)
            for (int x = first.x; x <= last.x; x++)
                if (texelFetch(pyramid, ivec2(x, y), level).r <= nearest)
                    return true;
        return false;
    }

    void main()
    {
        uint entry = gl_GlobalInvocationID.x;
        if (entry >= entry_count)
            return;
        vec3 low, high;
        entry_box(entry, low, high);
        if (may_be_seen(low, high))
            pass(entry);
    }
);
// clang-format on

static void destroy(void *state)
{
    hiz *self = state;
    glDeleteProgram(self->from_screen);
    glDeleteProgram(self->from_level);
    glDeleteProgram(self->tester);
    glDeleteTextures(1, &self->pyramid);
    free(self);
}

static void *create(const cb_option_value *values, cb_error *error)
{
    hiz *self = cb_new(1, sizeof *self);
    self->base = (int)values[0].number + 1;
    const cb_shaders from_screen = {.common = reduce_glsl, .compute = screen_shader};
    const cb_shaders from_level = {.common = reduce_glsl, .compute = level_shader};
    const cb_shaders tester = {.common = cb_gpu_cull_glsl, .compute = test_shader};
    if (!cb_gl_program(&self->from_screen, &from_screen, error) ||
        !cb_gl_program(&self->from_level, &from_level, error) ||
        !cb_gl_program(&self->tester, &tester, error)) {
        destroy(self);
        return NULL;
    }
    glProgramUniform1i(self->from_screen, 0, 1 << self->base);
    glProgramUniform1i(self->tester, 0, self->base);
    glProgramUniform1i(self->tester, 1, (GLint)values[1].number);
    return self;
}

/* OpenGL rounds a level's size down, so the texture's sides are powers of two, partly unused. */
static void fit_pyramid(hiz *self, const cb_pipeline *pipeline)
{
    if (self->width_px == pipeline->width_px && self->height_px == pipeline->height_px)
        return;
    self->width_px = pipeline->width_px;
    self->height_px = pipeline->height_px;
    int width_bits = 0, height_bits = 0;
    while ((self->width_px - 1) >> (self->base + width_bits))
        width_bits++;
    while ((self->height_px - 1) >> (self->base + height_bits))
        height_bits++;
    self->levels = 1 + (width_bits > height_bits ? width_bits : height_bits);
    glDeleteTextures(1, &self->pyramid);
    self->pyramid = cb_gl_texture(GL_R32F, self->levels, 1 << width_bits, 1 << height_bits);
}

static void build_pyramid(const hiz *self, GLuint depth)
{
    int last_x = self->width_px - 1, last_y = self->height_px - 1;
    for (int level = 0; level < self->levels; level++) {
        glUseProgram(level ? self->from_level : self->from_screen);
        if (level > 0)
            glUniform3i(0, last_x, last_y, level - 1);
        glBindTextureUnit(CB_TEXTURE_DEPTH, level ? self->pyramid : depth);
        glBindImageTexture(0, self->pyramid, level, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
        last_x >>= level ? 1 : self->base;
        last_y >>= level ? 1 : self->base;
        glDispatchCompute((GLuint)last_x / TILE + 1, (GLuint)last_y / TILE + 1, 1);
        glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
    }
}

static void test(void *state, const cb_pipeline *pipeline, size_t count)
{
    hiz *self = state;
    fit_pyramid(self, pipeline);
    /* The depth is still attached to the framebuffer, so reading it is undefined without this. */
    glTextureBarrier();
    build_pyramid(self, pipeline->depth);
    glUseProgram(self->tester);
    glBindTextureUnit(CB_TEXTURE_DEPTH, self->pyramid);
    glDispatchCompute((GLuint)(count + TEST_THREADS - 1) / TEST_THREADS, 1, 1);
}

const cb_gpu_method cb_gpu_hiz = {create, destroy, test};
