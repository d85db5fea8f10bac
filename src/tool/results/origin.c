#include "tool/results/origin.h"

#include <stdio.h>
#include <string.h>

#include "base/config.h"
#include "base/cpu.h"
#include "tool/build_info.h"
#include "tool/commit.h"
#include "tool/system/machine.h"

const cb_origin_text cb_origin_texts[CB_ORIGIN_TEXTS] = {
#define TEXT(object, member)                                                         \
    {                                                                                \
        object, #member, offsetof(cb_origin, member), sizeof((cb_origin *)0)->member \
    }
    TEXT("tool", version), TEXT("tool", commit),  TEXT("tool", compiler), TEXT("tool", flags),
    TEXT("machine", cpu),  TEXT("machine", arch), TEXT("machine", os),    TEXT("machine", isa),
#undef TEXT
};

cb_origin cb_origin_here(void)
{
    const cb_machine machine = cb_machine_describe();
    cb_origin origin = {.version = CB_VERSION_TEXT, .cores = machine.cpus};
    snprintf(origin.commit, sizeof origin.commit, "%s", CB_COMMIT);
    snprintf(origin.compiler, sizeof origin.compiler, "%s", CB_COMPILER);
    snprintf(origin.flags, sizeof origin.flags, "%.*s", (int)sizeof origin.flags - 1, CB_FLAGS);
    snprintf(origin.isa, sizeof origin.isa, "%s", cb_isa_name(cb_isa_default()));
    snprintf(origin.cpu, sizeof origin.cpu, "%s", machine.cpu);
    snprintf(origin.arch, sizeof origin.arch, "%s", machine.arch);
    snprintf(origin.os, sizeof origin.os, "%s", machine.os);
    return origin;
}

bool cb_origin_equal(const cb_origin *a, const cb_origin *b)
{
    for (size_t i = 0; i < CB_ORIGIN_TEXTS; i++)
        if (strcmp((const char *)a + cb_origin_texts[i].offset,
                   (const char *)b + cb_origin_texts[i].offset) != 0)
            return false;
    return a->cores == b->cores && strcmp(a->revision.commit, b->revision.commit) == 0 &&
           a->revision.modified == b->revision.modified;
}
