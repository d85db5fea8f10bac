/* The system layer, through its portable headers, so that the same tests run on every system. Given
 * arguments, this program plays the child process that some tests need. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "support/unit.h"
#include "support/write_file.h"
#include "tool/replay/thread_pool.h"
#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/folder.h"
#include "tool/system/libc.h"
#include "tool/system/machine.h"
#include "tool/system/process.h"
#include "tool/system/program.h"
#include "tool/system/random.h"

#define MS 1000000U
#define PATIENCE_MS 60000

static char *scratch;

/* The result lasts for the next few calls. */
static const char *in_scratch(const char *name)
{
    static char paths[8][1024];
    static size_t next;
    char *path = paths[next++ % CB_COUNT_OF(paths)];
    snprintf(path, sizeof paths[0], "%s/%s", scratch, name);
    return path;
}

static void assert_text(char *actual, const char *expected)
{
    require(actual);
    assert_string_equal(actual, expected);
    free(actual);
}

static void assert_contents(const char *path, const char *expected)
{
    cb_bytes bytes;
    require(cb_file_read(path, 100, &bytes, NULL));
    cb_file_unprotect(path);
    assert_text((char *)bytes.data, expected);
}

static size_t count_entries(const char *folder)
{
    cb_listing listing;
    require(cb_folder_list(folder, &listing));
    const size_t count = listing.count;
    cb_listing_free(&listing);
    return count;
}

/* ---- Names ---- */

TEST(names_split_and_join)
{
    assert_string_equal(cb_path_name("a/b.c"), "b.c");
    assert_text(cb_path_folder("a/b/c"), "a/b");
    assert_text(cb_path_folder("/a"), "/");
    assert_text(cb_path_folder("a"), ".");
    assert_text(cb_path_join("a/", "b"), "a/b");
    assert_text(cb_path_beside("a/b", "/c"), "/c");
#ifdef _WIN32
    assert_string_equal(cb_path_name("a/b\\c"), "c");
    assert_text(cb_path_folder("C:\\a"), "C:\\");
    assert_text(cb_path_folder("\\\\server\\share\\a"), "\\\\server\\share\\");
    assert_text(cb_path_beside("a\\b", "D:\\c"), "D:\\c");
    assert_text(cb_path_absolute("c:\\a\\..\\b\\"), "C:/b");
    assert_text(cb_path_relative("D:\\a\\b", "C:\\a"), "D:/a/b");
    assert_text(cb_path_relative("c:\\a\\b\\c", "C:/a/d"), "../b/c");
    assert_text(cb_path_relative("C:\\Games\\b", "C:\\games"), "b");
#else
    assert_string_equal(cb_path_name("a/b\\c"), "b\\c");
    assert_false(cb_path_is_absolute("C:/a"));
    assert_text(cb_path_absolute("//a/./b/../../../c//d/"), "/c/d");
    assert_text(cb_path_absolute("/a/.."), "/");
#endif
}

TEST(relative_names_lead_from_the_folder_to_the_file)
{
    static const char *const cases[][3] = {
        {"a/b", "a", "b"},        {"a", "a/", "."},        {"a", "a/b/c", "../.."},
        {"ab/c", "a", "../ab/c"}, {"a/c", "ab", "../a/c"}, {"./a/../b", "c/d", "../../b"},
    };
    for (size_t i = 0; i < CB_COUNT_OF(cases); i++)
        assert_text(cb_path_relative(in_scratch(cases[i][0]), in_scratch(cases[i][1])),
                    cases[i][2]);
}

TEST(patterns_match_as_in_a_shell)
{
    assert_true(cb_pattern_matches("mod:*_b??", "mod:big_stone_by1"));
    assert_false(cb_pattern_matches("*glass", "glass_pane"));
    assert_int_equal(cb_pattern_matches("sto[mn]e", "stone"), cb_patterns_have_sets);
}

TEST(stand_ins_for_glibc_keep_its_meanings)
{
    char text[] = "a,;b";
    char *rest = text;
    assert_ptr_equal(cb_strchrnul(text, ';'), text + 2);
    assert_ptr_equal(cb_strchrnul(text, 'x'), text + 4);
    assert_text(cb_strndup(text, 2), "a,");
    assert_string_equal(cb_strsep(&rest, ",;"), "a");
    assert_string_equal(cb_strsep(&rest, ",;"), "");
    assert_string_equal(cb_strsep(&rest, ",;"), "b");
    assert_null(cb_strsep(&rest, ",;"));
    assert_ptr_equal(cb_stpcpy(text, "xy"), text + 2);
}

/* ---- Files ---- */

TEST(files_with_long_unicode_names_are_written_listed_and_removed)
{
    char name[600] = "世界/";
    for (int i = 0; i < 3; i++)
        snprintf(name + strlen(name), 110, "%0100d/", i);
    require(cb_folder_make(in_scratch(name)));
    const char *folder = in_scratch(name);
    stpcpy(name + strlen(name), "é🙂.txt");
    const char *file = in_scratch(name);
    require(write_file(file, "old", 3, NULL) && write_file(file, "a\n\032b", 4, NULL));
    assert_contents(file, "a\n\032b");

    cb_listing listing;
    require(cb_folder_list(folder, &listing) && listing.count == 1);
    assert_string_equal(listing.names[0], "é🙂.txt");
    cb_listing_free(&listing);
    assert_false(cb_folder_list(file, &listing));
    assert_int_equal(errno, ENOTDIR);
    size_t size = 0;
    const uint8_t *data = cb_file_map(file, &size);
    require(data && size == 4 && data[3] == 'b');
    cb_file_unmap(data, size);
    char *real = cb_path_real(file);
    assert_true(real && cb_file_same(real, file) && !cb_file_same(real, folder));
    free(real);
    assert_null(cb_file_create(file));
    assert_int_equal(errno, EEXIST);

    assert_true(cb_folder_remove(in_scratch("世界")));
    assert_false(cb_path_exists(in_scratch("世界")));
    assert_int_equal(errno, ENOENT);
}

TEST(a_failed_commit_puts_replaced_files_back)
{
    require(cb_folder_make(in_scratch("set")) && write_file(in_scratch("set/a"), "old", 3, NULL));
    static const char *const names[] = {"set/a", "set/b", "set/c"};
    for (size_t i = 0; i < CB_COUNT_OF(names); i++) {
        FILE *stream;
        cb_output_open(in_scratch(names[i]), &stream, NULL);
        require(stream && fputs("new", stream) >= 0);
    }
#ifdef _WIN32
    assert_false(cb_output_open(in_scratch("SET\\B"), &(FILE *){0}, NULL));
#endif
    require(cb_folder_make(in_scratch("set/c/in the way")));
    assert_false(cb_outputs_commit(NULL));
    assert_contents(in_scratch("set/a"), "old");
    assert_int_equal(count_entries(in_scratch("set")), 2);
}

#ifdef _WIN32
TEST(a_file_that_another_program_holds_is_refused_at_once)
{
    FILE *held = fopen(in_scratch("held"), "wb");
    cb_error error;
    require(held);
    assert_false(cb_output_open(in_scratch("held"), &(FILE *){0}, &error));
    assert_non_null(strstr(error.message, "another program has it open"));
    fclose(held);
    assert_true(cb_path_is_stream("NUL") && write_file("NUL", "x", 1, NULL));
}
#endif

/* ---- Threads ---- */

static atomic_int tasks_run;

static void run_deep(cb_task *task)
{
    (void)task;
    volatile char deep[4 << 20]; /* more than a thread has by default on Windows or macOS */
    deep[0] = 1;
    tasks_run += deep[0];
}

TEST(worker_threads_run_every_task_on_a_deep_stack)
{
    static cb_task tasks[2000];
    for (size_t i = 0; i < 2000; i++)
        tasks[i] = (cb_task){i + 1 < 2000 ? &tasks[i + 1] : NULL, run_deep};
    cb_thread_pool *pool = cb_thread_pool_create(2, NULL);
    require(pool);
    cb_thread_pool_submit(pool, tasks);
    cb_thread_pool_wait(pool);
    assert_int_equal(tasks_run, 2000);
    assert_non_null(cb_thread_pool_collect(pool));
    cb_thread_pool_destroy(pool);
    assert_in_range(cb_cpu_count(), 1, cb_machine_describe().cpus);
}

/* ---- Processes ---- */

static int play_child(int argc, char **argv)
{
    const char *role = argv[1];
    if (strcmp(role, "echo") == 0) {
        for (int i = 2; i < argc; i++)
            printf("<%s>", argv[i]);
        return 7;
    }
    if (strcmp(role, "answer") == 0) {
        putchar(getchar() + 1);
    } else if (strcmp(role, "mark") == 0) {
        /* Leaves a file if it lives long enough. */
        putchar('.');
        fflush(stdout);
        cb_sleep_ns((uint64_t)1000 * MS);
        return !write_file(argv[2], "", 0, NULL);
    } else if (strcmp(role, "parent") == 0) {
        const char *const child[] = {cb_program_file(), "mark", argv[2], NULL};
        char byte = 0;
        cb_process_read(cb_process_start(child), &byte, 1, &(size_t){0}, PATIENCE_MS);
        putchar(byte);
    } else if (cb_output_open(argv[2], &(FILE *){0}, NULL)) {
        cb_crash_blame(argv[3]);
        if (strcmp(role, "exit") == 0)
            exit(0);
        if (strcmp(role, "_Exit") == 0)
            _Exit(0);
        abort();
    }
    fflush(stdout);
    cb_sleep_ns((uint64_t)PATIENCE_MS * MS);
    return 0;
}

/* Runs this program to its end, and keeps what it prints. */
static cb_process_end run(const char *const *arguments, char *output, size_t capacity)
{
    cb_process *child = cb_process_start(arguments);
    size_t size = 0;
    require(child);
    while (cb_process_read(child, output + size, capacity - 1 - size, &size, PATIENCE_MS) ==
           CB_PROCESS_DATA)
        continue;
    output[size] = '\0';
    return cb_process_stop(child);
}

TEST(arguments_and_the_exit_code_arrive_unchanged)
{
    const char *const arguments[] = {cb_program_file(), "echo", "", "a b\\", "\\\"",
                                     "é*%PATH%\n",      NULL};
    char output[100];
    assert_int_equal(run(arguments, output, sizeof output).exit_code, 7);
    assert_string_equal(output, "<><a b\\><\\\"><é*%PATH%\n>");
    assert_null(cb_process_start((const char *const[]){in_scratch("absent"), NULL}));
    assert_int_equal(errno, ENOENT);
}

TEST(quoted_words_come_through_the_shell_unchanged)
{
#ifdef _WIN32
    /* Wine's cmd does not remove carets as Microsoft's does, so these two are only read. */
    assert_text(cb_shell_quote("a\"&"), "\"a\"\\^\"\"&\"");
    assert_text(cb_shell_quote("%A%"), "\"\"^%\"A\"^%\"\"");
    static const char *const words[] = {"", "a b\\", "it's", "$x`^|<(;)>&"};
#else
    static const char *const words[] = {"", "a b\\", "it's", "$x`^|<(;)>&", "%A%\\\"*"};
#endif
    char expected[100] = "";
    char command[2000];
    char *program = cb_shell_quote(cb_program_file());
    char *result = cb_shell_quote(in_scratch("echoed"));
    char *end = stpcpy(stpcpy(stpcpy(stpcpy(command, "cd .&& "), program), " echo >"), result);
    for (size_t i = 0; i < CB_COUNT_OF(words); i++) {
        char *word = cb_shell_quote(words[i]);
        end = stpcpy(stpcpy(end, " "), word);
        snprintf(expected + strlen(expected), 20, "<%s>", words[i]);
        free(word);
    }
    assert_int_not_equal(system(command), -1); /* NOLINT(cert-env33-c): the shell is under test */
    assert_contents(in_scratch("echoed"), expected);
    free(program);
    free(result);
}

TEST(a_read_times_out_and_a_stuck_child_is_stopped)
{
    cb_process *child = cb_process_start((const char *const[]){cb_program_file(), "answer", NULL});
    char byte = 0;
    size_t size = 0;
    require(child);
    assert_int_equal(cb_process_read(child, &byte, 1, &size, 30), CB_PROCESS_TIMED_OUT);
    assert_true(cb_process_write(child, "a", 1));
    assert_int_equal(cb_process_read(child, &byte, 1, &size, PATIENCE_MS), CB_PROCESS_DATA);
    assert_int_equal(byte, 'b');
    const cb_process_end end = cb_process_stop(child);
    assert_int_equal(end.exit_code, -1);
    assert_string_equal(end.crash, "");
}

TEST(a_child_dies_with_a_parent_that_is_killed)
{
    const char *const orphaning[] = {cb_program_file(), "parent", in_scratch("orphan"), NULL};
    cb_process *parent = cb_process_start(orphaning);
    char output[8] = "";
    require(parent);
    cb_process_read(parent, output, 1, &(size_t){0}, PATIENCE_MS);
    assert_string_equal(output, ".");
    cb_process_stop(parent);
    /* One that starts later and is left alone shows that there was time to make the mark. */
    run((const char *const[]){cb_program_file(), "mark", in_scratch("control"), NULL}, output, 8);
    assert_true(cb_path_exists(in_scratch("control")));
    assert_false(cb_path_exists(in_scratch("orphan")));
}

TEST(a_crash_or_an_early_exit_fails_and_leaves_no_file)
{
    static const char *const roles[] = {"abort", "exit", "_Exit"};
    char output[8];
    require(cb_folder_make(in_scratch("crash")));
    const char *arguments[] = {cb_program_file(), "abort", in_scratch("crash/a"), NULL, NULL};
    assert_string_not_equal(run(arguments, output, sizeof output).crash, "");
    arguments[3] = "the test's child";
    for (size_t i = 0; i < CB_COUNT_OF(roles); i++) {
        arguments[1] = roles[i];
        assert_int_equal(run(arguments, output, sizeof output).exit_code, 1);
    }
    assert_int_equal(count_entries(in_scratch("crash")), 0);
}

int main(int argc, char **argv)
{
    cb_program_start(&argc, &argv);
    if (argc > 1)
        return cb_program_end(play_child(argc, argv));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_split_and_join),
        cmocka_unit_test(relative_names_lead_from_the_folder_to_the_file),
        cmocka_unit_test(patterns_match_as_in_a_shell),
        cmocka_unit_test(stand_ins_for_glibc_keep_its_meanings),
        cmocka_unit_test(files_with_long_unicode_names_are_written_listed_and_removed),
        cmocka_unit_test(a_failed_commit_puts_replaced_files_back),
#ifdef _WIN32
        cmocka_unit_test(a_file_that_another_program_holds_is_refused_at_once),
#endif
        cmocka_unit_test(worker_threads_run_every_task_on_a_deep_stack),
        cmocka_unit_test(arguments_and_the_exit_code_arrive_unchanged),
        cmocka_unit_test(quoted_words_come_through_the_shell_unchanged),
        cmocka_unit_test(a_read_times_out_and_a_stuck_child_is_stopped),
        cmocka_unit_test(a_child_dies_with_a_parent_that_is_killed),
        cmocka_unit_test(a_crash_or_an_early_exit_fails_and_leaves_no_file),
    };
    scratch = cb_folder_make_temporary();
    const int failures = scratch ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    if (scratch)
        cb_folder_remove(scratch);
    free(scratch);
    return cb_program_end(failures);
}
