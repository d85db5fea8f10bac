/* The CPU's side of the cullers that run on the GPU: their names and options, and the frustum test
 * that gives them their candidates. */
#include "tool/draw/drawer.h"

#include "tool/plan/spec_text.h"

static const cb_option boxes_options[] = {
    {"near", CB_OPTION_REAL, "32", "keep boxes within this many blocks of the eye untested",
     .max = 256},
    {"retest", CB_OPTION_INTEGER, "1", "test a chunk that passed only every this many frames",
     .min = 1, .max = 64},
    {0},
};

static const cb_option hiz_options[] = {
    {"texel", CB_OPTION_CHOICE, "8", "the pyramid's finest texel, in pixels a side",
     .choices = "2|4|8"},
    {"taps", CB_OPTION_INTEGER, "16", "the most texels each way that a box is tested against",
     .min = 2, .max = 32},
    {0},
};

static const cb_culler_table *frustum(void)
{
    cb_link_text link = {0};
    cb_next_link("frustum", &link);
    return link.table;
}

/* A built-in culler takes `host` for its heap, and NULL for malloc. */
static void *create(const cb_culler_setup *setup, cb_error *error)
{
    cb_culler_setup own = *setup;
    own.host = NULL;
    return frustum()->create(&own, error);
}

static cb_culler_table variant_of_frustum(const char *name, const char *summary,
                                          const cb_option *options)
{
    cb_culler_table table = *frustum();
    table.name = name;
    table.summary = summary;
    table.options = options;
    table.create = create;
    return table;
}

const cb_culler_table *const *cb_gpu_cullers(void)
{
    static cb_culler_table boxes, hiz;
    static const cb_culler_table *const tables[] = {&boxes, &hiz, NULL};
    boxes = variant_of_frustum(
        "gpu-boxes", "rasterises boxes against last frame's chunks on the GPU; needs --draw",
        boxes_options);
    hiz = variant_of_frustum(
        "gpu-hiz", "tests boxes against a depth pyramid on the GPU, in two phases; needs --draw",
        hiz_options);
    return tables;
}
