#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/unit.h"
#include "support/write_file.h"
#include "tool/system/file.h"
#include "tool/system/reader.h"

static char folder[64];

static size_t count_files(bool remove_them)
{
    size_t count = 0;
    DIR *listing = opendir(".");
    require(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        count++;
        if (remove_them)
            remove(entry->d_name);
    }
    closedir(listing);
    return count;
}

/* Each test starts in a folder of its own that holds one file, "old". */
static int enter_folder(void **state)
{
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/cullbench-test-XXXXXX");
    return mkdtemp(folder) && chdir(folder) == 0 && write_file("old", "before", 6, NULL) ? 0 : -1;
}

static int leave_folder(void **state)
{
    (void)state;
    count_files(true);
    return chdir("/") || rmdir(folder);
}

static void assert_holds(const char *path, const char *text)
{
    cb_bytes bytes;
    require(cb_file_read(path, 100, &bytes, NULL));
    assert_string_equal((const char *)bytes.data, text);
    cb_bytes_free(&bytes);
    cb_file_unprotect(path);
}

static void assert_untouched(void)
{
    assert_holds("old", "before");
    assert_int_equal(count_files(false), 1);
}

static void add(const char *path)
{
    FILE *stream;
    cb_output_open(path, &stream, NULL);
    require(stream);
    fputs("after", stream);
}

static int status_of(void (*job)(void))
{
    fflush(NULL);
    const pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
        job();
        _exit(0);
    }
    int status;
    require(waitpid(child, &status, 0) == child);
    return status;
}

TEST(outputs_appear_only_at_the_commit)
{
    add("old");
    add("new");
    cb_outputs_discard();
    assert_untouched();
    add("old");
    add("new");
    assert_holds("old", "before");
    assert_true(cb_outputs_commit(NULL));
    assert_holds("old", "after");
    assert_holds("new", "after");
    assert_int_equal(count_files(false), 2);
}

TEST(a_failed_rename_takes_back_the_earlier_ones)
{
    add("old");
    add("new");
    add("blocked");
    require(mkdir("blocked", 0700) == 0);
    assert_false(cb_outputs_commit(NULL));
    require(rmdir("blocked") == 0);
    assert_untouched();
}

static void write_to_a_full_disk(void)
{
    cb_error error;
    add("new");
    FILE *stream;
    cb_output_open("old", &stream, NULL);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
    fprintf(stream, "%65536s", "");
    _exit(cb_outputs_commit(&error) || !strstr(error.message, "old: cannot write: File too large"));
}

static void write_to_a_closed_pipe(void)
{
    int ends[2];
    if (pipe(ends) != 0 || dup2(ends[1], STDOUT_FILENO) < 0 || close(ends[0]) != 0)
        _exit(2);
    cb_error error;
    add("old");
    add("-");
    _exit(cb_outputs_commit(&error) || !strstr(error.message, "standard output"));
}

static void get_interrupted(void)
{
    signal(SIGINT, SIG_DFL);
    add("old");
    add("new");
    raise(SIGINT);
}

TEST(a_full_disk_a_closed_pipe_or_ctrl_c_leaves_earlier_results_and_nothing_else)
{
    assert_int_equal(status_of(write_to_a_full_disk), 0);
    assert_untouched();
    assert_int_equal(status_of(write_to_a_closed_pipe), 0);
    assert_untouched();
    const int status = status_of(get_interrupted);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    assert_untouched();
}

TEST(a_fifo_is_written_in_place)
{
    require(mkfifo("fifo", 0600) == 0);
    const int reading = open("fifo", O_RDONLY | O_NONBLOCK);
    char text[8] = {0};
    assert_true(write_file("fifo", "after", 5, NULL));
    assert_int_equal(read(reading, text, sizeof text), 5);
    assert_string_equal(text, "after");
    close(reading);
}

static void append_to_redirected_output(void)
{
    if (!freopen("old", "a", stdout))
        _exit(2);
    _exit(!write_file("old", "after", 5, NULL));
}

TEST(the_file_behind_standard_output_is_not_replaced)
{
    assert_int_equal(status_of(append_to_redirected_output), 0);
    assert_holds("old", "beforeafter");
}

TEST(a_link_and_a_files_mode_survive)
{
    struct stat status;
    require(symlink("old", "link") == 0 && chmod("old", 0640) == 0);
    assert_true(write_file("link", "after", 5, NULL));
    assert_holds("old", "after");
    assert_true(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(stat("old", &status) == 0 && (status.st_mode & 0777) == 0640);
}

TEST(a_target_may_not_be_named_twice_or_be_read_meanwhile)
{
    cb_error error;
    cb_bytes bytes;
    add("old");
    assert_false(cb_output_open("./old", &(FILE *){0}, &error));
    assert_int_equal(error.status, CB_ERR_USAGE);
    assert_false(cb_file_read("old", 5, &bytes, &error));
    assert_int_equal(error.status, CB_ERR_LIMIT);
    assert_true(cb_file_read("old", 6, &bytes, &error));
    cb_bytes_free(&bytes);
    assert_false(cb_outputs_commit(&error));
    assert_untouched();
}

TEST(a_read_that_does_not_fit_moves_nothing)
{
    static const uint8_t bytes[] = {0xac, 0x02, 0xff, 0xff, 0xff, 0xff, 0x1f, 0};
    cb_reader reader = {bytes, sizeof bytes, 0};
    uint32_t value = 0;
    uint64_t wide;
    assert_true(cb_read_varint(&reader, &value) && value == 300);
    assert_false(cb_read_varint(&reader, &value));
    assert_false(cb_read_u64be(&reader, &wide));
    assert_false(cb_read_skip(&reader, UINT64_MAX));
    assert_int_equal(reader.offset, 2);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(outputs_appear_only_at_the_commit),
        IN_FOLDER(a_failed_rename_takes_back_the_earlier_ones),
        IN_FOLDER(a_full_disk_a_closed_pipe_or_ctrl_c_leaves_earlier_results_and_nothing_else),
        IN_FOLDER(a_fifo_is_written_in_place),
        IN_FOLDER(the_file_behind_standard_output_is_not_replaced),
        IN_FOLDER(a_link_and_a_files_mode_survive),
        IN_FOLDER(a_target_may_not_be_named_twice_or_be_read_meanwhile),
        cmocka_unit_test(a_read_that_does_not_fit_moves_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
