#include "tool/gate/counting.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/cpu.h"
#include "tool/gate/rules.h"
#include "tool/plan/spec_text.h"
#include "tool/replay/callgrind.h"
#include "tool/replay/own_clock.h"
#include "tool/replay/player.h"
#include "tool/results/results.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/memory.h"
#include "tool/system/process.h"
#include "tool/system/program.h"

#define MAX_DUMP_BYTES ((size_t)1 << 30)
/* Functions with less than this share of a profile are not kept. It is a fiftieth of the smallest
 * change that the gate reports by default. */
#define LEAST_SHARE 1e-4

/* ---- Under Valgrind ---- */

static bool play_pass(cb_player *player, size_t frames, const char *task, bool counts_between,
                      cb_error *error)
{
    cb_step step;
    for (size_t i = 0; i < frames; i++) {
        /* How often progress is drawn depends on the time, so it must not be counted. */
        if (counts_between)
            CALLGRIND_TOGGLE_COLLECT;
        cb_progress(task, i, frames);
        if (counts_between)
            CALLGRIND_TOGGLE_COLLECT;
        if (!cb_player_step(player, &step, error))
            return false;
    }
    return true;
}

/* The player switches this thread's counting over at each end of a frame's timed span. So a pass
 * that starts with it on counts all but those spans, and one that starts with it off counts only
 * them. A plug-in's own threads are counted throughout. Each dump starts the counts afresh. */
bool cb_replay_for_counting(const char *file, cb_error *error)
{
    cb_results results;
    if (!cb_results_read(&results, file, error))
        return false;
    cb_scenario scene = {0};
    cb_player *player = NULL;
    bool ok = results.count == 1 || cb_fail(error, CB_ERR_USAGE, "%s: expected one run", file);
    if (ok) {
        const cb_run *run = &results.runs[0];
        const cb_settings settings = cb_settings_to_repeat(run);
        ok = cb_scenario_load_for(&scene, (const cb_settings *[]){&settings}, 1, error);
        cb_own_clock_set(CB_CLOCK_WALL);
        CALLGRIND_START_INSTRUMENTATION;
        ok = ok && (player = cb_player_open(&scene, &settings, error)) != NULL &&
             (!cb_run_column(run, "update_ms") ||
              play_pass(player, run->frame_count, "counting updates", true, error));
        CALLGRIND_DUMP_STATS;
        CALLGRIND_TOGGLE_COLLECT;
        ok = ok && play_pass(player, run->frame_count, "counting instructions", false, error);
        CALLGRIND_DUMP_STATS;
    }
    cb_player_close(player);
    cb_scenario_free(&scene);
    cb_results_free(&results);
    return ok;
}

/* ---- Reading Callgrind's dumps ---- */

typedef struct dump {
    cb_function_count *functions; /* a name may come many times */
    size_t count, capacity;
    cb_names compilers; /* of the libraries that ran */
    cb_pool pool;
} dump;

/* GCC and Clang sign what they compile, with words such as "GCC: (Debian 12.2.0-14) 12.2.0". */
static void note_compilers(dump *self, const char *library)
{
    static const struct {
        const char *name, *mark, *before_version;
    } kinds[] = {{"gcc", "GCC: (", ") "}, {"clang", "clang version ", "version "}};
    size_t size = 0;
    const uint8_t *bytes =
        cb_file_same(library, cb_program_file()) ? NULL : cb_file_map(library, &size);
    for (size_t i = 0; bytes && i < CB_COUNT_OF(kinds); i++) {
        const char *mark = memmem(bytes, size, kinds[i].mark, strlen(kinds[i].mark));
        if (!mark)
            continue;
        const int most = (int)CB_MIN(size - (size_t)(mark - (const char *)bytes), 200);
        const char *words = cb_pool_format(&self->pool, "%.*s", most, mark);
        const char *version = strstr(words, kinds[i].before_version);
        version = version ? version + strlen(kinds[i].before_version) : "";
        const char *compiler = cb_pool_format(&self->pool, "%s %.*s", kinds[i].name,
                                              (int)strspn(version, "0123456789."), version);
        cb_names_add(&self->compilers, compiler, &self->pool);
    }
    cb_file_unmap(bytes, size);
}

/* The format is in Valgrind's manual. Lines of "POSITION COUNT" follow an "ob=" that names their
 * file and an "fn=" that names their function. The one after a "calls=" counts the callee again. */
static void read_lines(dump *self, char *text)
{
    bool is_call = false, is_loader = false;
    for (const char *line; (line = strsep(&text, "\n"));) {
        if (strncmp(line, "ob=", 3) == 0) {
            /* What the dynamic loader does depends on where files lie. */
            is_loader = strncmp(cb_path_name(line), "ld-", 3) == 0;
            note_compilers(self, line + 3);
        } else if (strncmp(line, "fn=", 3) == 0) {
            CB_GROW(self->functions, self->capacity, self->count + 1);
            self->functions[self->count++] = (cb_function_count){line + 3, 0};
        } else if (*line >= '0' && *line <= '9' && self->count > 0 && !is_call && !is_loader) {
            self->functions[self->count - 1].count +=
                (double)strtoull(strchrnul(line, ' '), NULL, 10);
        }
        is_call = strncmp(line, "calls=", 6) == 0;
    }
}

static int by_name(const void *first, const void *second)
{
    return strcmp(((const cb_function_count *)first)->name,
                  ((const cb_function_count *)second)->name);
}

static int by_count(const void *first, const void *second)
{
    const cb_function_count *a = first, *b = second;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count) : by_name(a, b);
}

static bool read_profile(dump *self, const char *file, size_t divisor, cb_profile *profile,
                         cb_pool *pool, cb_error *error)
{
    cb_bytes bytes;
    if (!cb_file_read(file, MAX_DUMP_BYTES, &bytes, error))
        return false;
    cb_file_unprotect(file);
    self->count = 0;
    read_lines(self, (char *)bytes.data);
    cb_function_count *list = self->functions;
    if (self->count > 0)
        qsort(list, self->count, sizeof *list, by_name);
    double total = 0;
    for (size_t i = 0; i < self->count; i++)
        total += list[i].count;
    *profile = (cb_profile){.total = total / (double)divisor,
                            .functions = cb_pool_array(pool, self->count, sizeof *list)};
    for (size_t i = 0; i < self->count; i++) {
        if (i + 1 < self->count && by_name(&list[i], &list[i + 1]) == 0)
            list[i + 1].count += list[i].count;
        else if (list[i].count > LEAST_SHARE * total)
            profile->functions[profile->function_count++] = (cb_function_count){
                cb_pool_format(pool, "%s", list[i].name), round(list[i].count / (double)divisor)};
    }
    qsort(profile->functions, profile->function_count, sizeof *list, by_count);
    cb_bytes_free(&bytes);
    return total > 0 || cb_fail(error, CB_ERR_IO, "Valgrind counted nothing");
}

static const char *toolchain_of(dump *self, const cb_run *run, cb_isa isa, cb_pool *pool)
{
    const char *text = cb_pool_format(pool, "%s, %s on %s", run->origin.compiler, cb_isa_name(isa),
                                      run->origin.arch);
    const cb_machine machine = cb_machine_describe();
    if (machine.libc[0])
        text = cb_pool_format(pool, "%s, %s", text, machine.libc);
    const cb_names compilers = self->compilers;
    cb_sort_texts(compilers.items, compilers.count);
    for (size_t i = 0; i < compilers.count; i++)
        text = cb_pool_format(pool, "%s%s%s", text, i == 0 ? ", plug-in by " : " and ",
                              compilers.items[i]);
    return text;
}

/* ---- Starting Valgrind ---- */

bool cb_counting_is_possible(cb_error *error)
{
    if (strstr(CB_FLAGS, "-fsanitize"))
        return cb_fail(
            error, CB_ERR_UNSUPPORTED,
            "counting instructions needs Valgrind, which cannot run a build with a sanitizer");
    cb_process *valgrind = cb_process_start((const char *const[]){"valgrind", "--version", NULL});
    const bool found = valgrind != NULL;
    cb_process_stop(valgrind);
    return (found && CB_HAVE_INSTRUCTIONS) ||
           cb_fail(error, CB_ERR_UNSUPPORTED,
                   "counting instructions needs Valgrind, on Linux: install the package valgrind%s",
                   CB_HAVE_INSTRUCTIONS ? "" : ", and build cullbench again");
}

/* Stores the run with nothing left in it that depends on the machine or on timing. */
static bool write_task(const cb_run *run, cb_isa isa, const char *file, cb_error *error)
{
    cb_run task = *run;
    task.settings.isa = isa;
    task.settings.streaming.workers = 0;
    task.settings.real_time = task.settings.draw = task.settings.cold = false;
    task.speedup.over = NULL;
    FILE *stream = cb_file_create(file);
    if (!stream)
        return cb_fail(error, CB_ERR_IO, "%s: %s", file, strerror(errno));
    cb_results_write_json(&(cb_results){.runs = &task, .count = 1}, stream, file, NULL, NULL);
    return fclose(stream) == 0 || cb_fail(error, CB_ERR_IO, "%s: %s", file, strerror(errno));
}

static bool run_valgrind(const char *task_file, cb_pool *pool, cb_error *error)
{
    /* Valgrind reads a percent sign in the name of its output as the start of a code. */
    const char *output = "--callgrind-out-file=";
    for (const char *c = task_file; *c; c++)
        output = cb_pool_format(pool, *c == '%' ? "%s%%%c" : "%s%c", output, *c);
    const char *const arguments[] = {"valgrind",
                                     "--command-line-only=yes",
                                     "--tool=callgrind",
                                     "--quiet",
                                     "--vgdb=no",
                                     "--instr-atstart=no",
                                     "--separate-recs=1",
                                     "--compress-strings=no",
                                     "--compress-pos=no",
                                     cb_pool_format(pool, "%s.counts", output),
                                     cb_program_file(),
                                     "check",
                                     "--count",
                                     task_file,
                                     NULL};
    cb_process_end end;
    if (!cb_process_run(arguments, &end))
        return cb_fail(error, CB_ERR_IO, "cannot start valgrind: %s", strerror(errno));
    return end.exit_code == 0 ||
           cb_fail(error, CB_ERR_IO,
                   "the replay under Valgrind failed. It cannot run AVX-512, so "
                   "build a plug-in without -march=native");
}

static bool count_in(const char *folder, cb_run *run, dump *counts, cb_error *error)
{
    bool is_outside = run->gpu_culling;
    for (cb_link_text link = {0}; cb_next_link(run->settings.culler, &link);)
        is_outside |= link.loader && strcmp(link.loader->name, "command") == 0;
    if (is_outside)
        return cb_fail(error, CB_ERR_UNSUPPORTED, "its work is done outside this process");
    const cb_isa isa = run->settings.isa == CB_ISA_AUTO ? cb_isa_default() : run->settings.isa;
    if (isa == CB_ISA_AVX512)
        return cb_fail(error, CB_ERR_USAGE, "Valgrind cannot run AVX-512; leave out --isa");
    cb_pool *pool = &counts->pool;
    const char *file = cb_pool_format(pool, "%s/run.json", folder);
    cb_instructions *own = &run->instructions;
    if (!write_task(run, isa, file, error) || !run_valgrind(file, pool, error) ||
        !read_profile(counts, cb_pool_format(pool, "%s.counts.1", file), 1, &own->prepare,
                      &run->pool, error) ||
        !read_profile(counts, cb_pool_format(pool, "%s.counts.2", file), run->frame_count,
                      &own->frame, &run->pool, error))
        return false;
    own->toolchain = toolchain_of(counts, run, isa, &run->pool);
    return true;
}

bool cb_count_instructions(cb_run *run, cb_error *error)
{
    char *folder = cb_folder_make_temporary();
    if (!folder)
        return cb_fail(error, CB_ERR_IO, "cannot make a temporary folder: %s", strerror(errno));
    dump counts = {0};
    const bool ok = count_in(folder, run, &counts, error);
    cb_folder_remove(folder);
    free(folder);
    free(counts.functions);
    cb_pool_free(&counts.pool);
    return ok ||
           cb_fail_in(error, "%s / %s: cannot count its instructions", run->scene, run->config);
}
