#include "tool/draw/ballast.h"

#include "base/array.h"
#include "base/clock.h"

#define WORK_GROUPS 16
/* Work for this many times the idle time keeps the device busy for 80% of the time. */
#define WORK_PER_IDLE 4
/* Before a pass, the clocks may have to rise from their lowest. Within one, only a pass that is
 * scored and not timed has long gaps, and those need not be made up. */
#define MOST_BEFORE_PASS_NS 250000000U
#define MOST_BEFORE_FRAME_NS 10000000U

// clang-format off
/* Each step needs the one before, which keeps the device busy and draws little power. The store
 * is there so that the compiler keeps the loop. */
static const char shader[] = CB_GLSL(
    layout(local_size_x = 32) in;
    layout(std430, binding = CB_BIND_COUNTS) writeonly buffer Sink { uint sink; };

    void main()
    {
        uint state = gl_GlobalInvocationID.x;
        for (int i = 0; i < 20000; i++)
            state = state * state + 12345u;
        if (state == 1u)
            sink = state;
    }
);
// clang-format on

bool cb_ballast_init(cb_ballast *ballast, cb_error *error)
{
    cb_gl_buffer_reserve(&ballast->sink, sizeof(uint32_t));
    return cb_gl_program(&ballast->program, &(cb_shaders){.compute = shader}, error);
}

void cb_ballast_free(cb_ballast *ballast)
{
    glDeleteProgram(ballast->program);
    cb_gl_buffer_free(&ballast->sink);
}

uint64_t cb_ballast_ns(uint64_t idle_ns, bool starts_pass)
{
    const uint64_t most_ns = starts_pass ? MOST_BEFORE_PASS_NS : MOST_BEFORE_FRAME_NS;
    return CB_MIN(idle_ns, most_ns / WORK_PER_IDLE) * WORK_PER_IDLE;
}

void cb_ballast_run(const cb_ballast *ballast, uint64_t duration_ns)
{
    const uint64_t start_ns = cb_now_ns();
    while (ballast->program && cb_now_ns() - start_ns < duration_ns) {
        glUseProgram(ballast->program);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, CB_BIND_COUNTS, ballast->sink.name);
        glDispatchCompute(WORK_GROUPS, 1, 1);
        glFinish();
    }
}
