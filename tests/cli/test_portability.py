"""What differs by system or by compiler stays in the folders that are meant for it."""

import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"

# Of ISO C's headers, <signal.h> and <threads.h> are left out: they differ too much, or are absent.
ISO = "assert ctype errno float inttypes limits math stdalign stdarg stdbool stddef stdint stdio"
ISO_HEADERS = {f"{name}.h" for name in [*ISO.split(), "stdlib", "string", "setjmp", "time"]}
PACKAGES = re.compile(
    r"(cJSON|xxhash|zlib|lz4|zstd\w*|sqlite3|zip|png|SDL\w*|leveldb/c|epoxy/\w+|valgrind/\w+)\.h"
)
SYSTEM_MACRO = re.compile(
    r"^\s*#\s*(?:if|elif).*?\b(?!__BYTE_ORDER__|__ORDER_|__has_include)(_[A-Z_]\w+|linux|unix|WIN32)\b.*",
    re.MULTILINE,
)
# glibc declares these in ISO C's headers, and Windows lacks them.
POSIX_NAME = re.compile(
    r"\b(?:PATH_MAX|ssize_t|off_t|program_invocation_\w+)\b|(?<![\w.>])(?:realpath|getline|getdelim"
    r"|fmemopen|open_memstream|qsort_r|strn?casecmp|strcasestr|mk[sd]temp|tmpfile|popen|fileno"
    r"|fdopen|fseeko|ftello|setenv|clock_gettime|nanosleep|memrchr|strsignal)\("
)
GNU_EXTENSION = re.compile(
    r"\b(?:__builtin_\w+|__attribute__|__int128|__typeof__|typeof|__asm__|__restrict__|M_PI\w*"
    r"|strn?dup|strsep|strchrnul|stpcpy|memmem|v?asprintf|aligned_alloc)\b|(?<!\w)\(\{|#pragma GCC"
)


def sources(folder, *excepted):
    """Each file's name and its code, without comments or strings."""
    files = [
        file
        for file in sorted((SOURCE / folder).rglob("*.[ch]"))
        if not any(file.match(pattern) for pattern in excepted)
    ]
    assert len(files) > 50
    noise = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.DOTALL)
    return [(str(file.relative_to(SOURCE)), noise.sub("", file.read_text())) for file in files]


def headers(code):
    return set(re.findall(r"#\s*include <(.+)>", code)) - ISO_HEADERS


def test_the_tool_meets_the_system_only_in_its_system_folder():
    found = []
    for name, code in sources("tool", "system/*", "system/*/*"):
        own = [h for h in headers(code) - {"stdatomic.h", "pthread.h"} if not PACKAGES.fullmatch(h)]
        found += [(name, x) for x in own + SYSTEM_MACRO.findall(code) + POSIX_NAME.findall(code)]
    assert found == []


def test_the_library_is_iso_c_outside_the_kernels():
    found = []
    vector_kernels = ("raster/kernels_*", "raster/lanes_*", "kernels_neon.c", "kernels_simd128.c")
    for name, code in sources("lib", *vector_kernels):
        found += [(name, x) for x in GNU_EXTENSION.findall(code) + POSIX_NAME.findall(code)]
        if not re.search("/(kernels|lanes)_", name):
            found += [(name, x) for x in [*headers(code), *SYSTEM_MACRO.findall(code)]]
    assert found == []
