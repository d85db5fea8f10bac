#include "tool/results/origin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/config.h"
#include "base/cpu.h"
#include "tool/build_info.h"
#include "tool/commit.h"
#include "tool/plan/spec_text.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/machine.h"
#include "tool/system/process.h"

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

/* ---- The user's code ---- */

#define TIMEOUT_MS 10000
#define REPLY_SIZE 128

/* Asked outside a repository, git would complain on our standard error. */
static bool is_in_repository(void)
{
    cb_pool pool = {0};
    const char *folder = cb_pool_adopt(&pool, cb_path_real("."));
    while (folder && !cb_path_exists(cb_pool_format(&pool, "%s/.git", folder)))
        folder =
            strlen(folder) > cb_path_root_length(folder)
                ? cb_pool_adopt(&pool, cb_path_absolute(cb_pool_format(&pool, "%s/..", folder)))
                : NULL;
    const bool found = folder != NULL;
    cb_pool_free(&pool);
    return found;
}

/* The start of what git prints, which is empty if there is no git. */
static char *ask_git(const char *const *arguments, char reply[REPLY_SIZE])
{
    size_t size = 0;
    cb_process *git = cb_process_start(arguments);
    while (git && size < REPLY_SIZE - 1 &&
           cb_process_read(git, reply + size, REPLY_SIZE - 1 - size, &size, TIMEOUT_MS) ==
               CB_PROCESS_DATA)
        continue;
    cb_process_stop(git);
    reply[size] = '\0';
    return reply;
}

static cb_revision find_revision(void)
{
    static const char *const head[] = {"git", "rev-list", "--timestamp", "--ignore-missing",
                                       "-1",  "HEAD",     "--",          NULL};
    static const char *const count[] = {"git", "rev-list", "--count", "HEAD", "--", NULL};
    static const char *const status[] = {"git",    "--no-optional-locks", "-c",   "core.fsmonitor=",
                                         "status", "--porcelain",         "-uno", NULL};
    char reply[REPLY_SIZE];
    char *hash;
    if (!is_in_repository())
        return (cb_revision){0};
    cb_revision own = {.time = strtoll(ask_git(head, reply), &hash, 10)};
    if (*hash++ != ' ')
        return (cb_revision){0};
    snprintf(own.commit, sizeof own.commit, "%.*s", (int)strspn(hash, "0123456789abcdef"), hash);
    own.depth = strtoll(ask_git(count, reply), NULL, 10);
    own.modified = *ask_git(status, reply) != '\0';
    return own;
}

cb_revision cb_revision_here(void)
{
    static cb_revision revision;
    static bool known;
    if (!known)
        revision = find_revision();
    known = true;
    return revision;
}

size_t cb_plugin_hashes(const char *spec, uint64_t hashes[CB_MAX_CHAIN], cb_pool *pool)
{
    size_t count = 0;
    for (cb_link_text link = {0}; count < CB_MAX_CHAIN && cb_next_link(spec, &link);) {
        const char *file = link.loader ? cb_link_value(&link, link.loader->key, pool) : NULL;
        size_t size;
        const uint8_t *bytes = file ? cb_file_map(file, &size) : NULL;
        if (bytes) {
            hashes[count++] = XXH3_64bits(bytes, size);
            cb_file_unmap(bytes, size);
        }
    }
    return count;
}
