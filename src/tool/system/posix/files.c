/* Files, folders and their names on Linux and macOS. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/system/file.h"
#include "tool/system/file_name.h"
#include "tool/system/folder.h"
#include "tool/system/memory.h"
#include "tool/system/native.h"

/* ---- Names ---- */

const char cb_path_separators[] = "/";

size_t cb_path_root_length(const char *path)
{
    return path[0] == '/';
}

char *cb_native_absolute(const char *path)
{
    if (cb_path_is_absolute(path))
        return cb_new_copy(path);
    char *here = getcwd(NULL, 0);
    char *absolute = here ? cb_path_join(here, path) : NULL;
    free(here);
    return absolute;
}

bool cb_native_same_name(const char *a, const char *b, size_t length)
{
    return strncmp(a, b, length) == 0;
}

char *cb_path_real(const char *path)
{
    return realpath(path, NULL);
}

const bool cb_patterns_have_sets = true;

bool cb_pattern_matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

/* ---- Files ---- */

bool cb_file_stat(const char *path, cb_file_status *status)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return false;
#ifdef __APPLE__
    const struct timespec modified = found.st_mtimespec;
#else
    const struct timespec modified = found.st_mtim;
#endif
    *status = (cb_file_status){
        .kind = S_ISREG(found.st_mode)   ? CB_FILE_ORDINARY
                : S_ISDIR(found.st_mode) ? CB_FILE_FOLDER
                                         : CB_FILE_OTHER,
        .id = {(uint64_t)found.st_dev, found.st_ino},
        .size = (uint64_t)found.st_size,
        .modified_s = modified.tv_sec,
        .modified_ns =
            (int64_t)((uint64_t)modified.tv_sec * 1000000000U + (uint64_t)modified.tv_nsec),
    };
    return true;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool cb_path_is_stream(const char *path)
{
    cb_file_status status;
    return strcmp(path, "/dev/stdout") == 0 || starts_with(path, "/dev/fd/") ||
           starts_with(path, "/proc/self/fd/") ||
           (cb_file_stat(path, &status) && status.kind == CB_FILE_OTHER);
}

static FILE *open_stream(const char *path, int flags, const char *mode)
{
    const int descriptor = open(path, flags | O_CLOEXEC, 0600);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

FILE *cb_native_open(const char *path)
{
    return open_stream(path, O_RDONLY, "rb");
}

FILE *cb_file_open(const char *path)
{
    errno = EINVAL;
    /* O_NONBLOCK is for a pipe that takes the file's place between the two calls. */
    return cb_path_is_file(path) ? open_stream(path, O_RDONLY | O_NONBLOCK, "rb") : NULL;
}

bool cb_file_seek(FILE *file, uint64_t offset)
{
    return fseeko(file, (off_t)offset, SEEK_SET) == 0;
}

FILE *cb_file_create(const char *path)
{
    return open_stream(path, O_WRONLY | O_CREAT | O_EXCL, "wb");
}

bool cb_file_remove(const char *path)
{
    return unlink(path) == 0;
}

const uint8_t *cb_file_map(const char *path, size_t *size)
{
    FILE *file = cb_file_open(path);
    if (!file)
        return NULL;
    struct stat status;
    void *data = MAP_FAILED;
    if (fstat(fileno(file), &status) == 0 && status.st_size > 0) {
        *size = (size_t)status.st_size;
        data = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    }
    fclose(file);
    return data == MAP_FAILED ? NULL : data;
}

void cb_file_unmap(const uint8_t *data, size_t size)
{
    if (data)
        munmap((void *)data, size);
}

/* ---- Folders ---- */

bool cb_native_list(const char *folder, cb_listing *listing)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return false;
    for (const struct dirent *entry; errno = 0, entry = readdir(entries);)
        cb_listing_add(listing, entry->d_name);
    const int cause = errno;
    closedir(entries);
    errno = cause;
    return cause == 0;
}

bool cb_native_make_folder(const char *folder)
{
    return mkdir(folder, 0700) == 0;
}

bool cb_native_remove(const char *path)
{
    return remove(path) == 0;
}

/* The XDG specification says to ignore a relative name. */
static const char *folder_from(const char *variable)
{
    const char *value = getenv(variable);
    return value && cb_path_is_absolute(value) ? value : NULL;
}

char *cb_folder_for_caches(void)
{
#ifdef __APPLE__
    static const char in_home[] = "Library/Caches";
#else
    static const char in_home[] = ".cache";
#endif
    const char *chosen = folder_from("XDG_CACHE_HOME");
    const char *home = folder_from("HOME");
    if (chosen)
        return cb_new_copy(chosen);
    return home ? cb_path_join(home, in_home) : NULL;
}

char *cb_folder_make_temporary(void)
{
    const char *base = folder_from("TMPDIR");
    char *folder = cb_path_join(base ? base : "/tmp", "cullbench-XXXXXX");
    if (mkdtemp(folder)) {
        cb_native_remove_at_end(folder);
        return folder;
    }
    free(folder);
    return NULL;
}
