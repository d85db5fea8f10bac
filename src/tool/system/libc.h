/* String functions of glibc that Windows, and in part macOS, lack. On those systems the build puts
 * this header before every source file of the tool, which may therefore use them freely. */
#ifndef CB_SYSTEM_LIBC_H
#define CB_SYSTEM_LIBC_H

#include <string.h>

void *cb_memmem(const void *bytes, size_t size, const void *wanted, size_t length);
char *cb_stpcpy(char *to, const char *from);
char *cb_strchrnul(const char *text, int c);
char *cb_strndup(const char *text, size_t most);
char *cb_strsep(char **rest, const char *separators);

#ifndef __GLIBC__
#undef stpcpy
#define memmem cb_memmem
#define stpcpy cb_stpcpy
#define strchrnul cb_strchrnul
#define strndup cb_strndup
#define strsep cb_strsep
#endif

/* mingw-w64's printf writes a byte at a time. On a console, which has no buffer, that is slow and
 * cuts up UTF-8 and escape sequences. */
#ifdef __MINGW32__
#include <stdio.h>

#include "base/compiler.h"

int cb_win32_fprintf(FILE *stream, const char *format, ...) CB_PRINTF(2, 3);
#define fprintf cb_win32_fprintf
#define printf(...) cb_win32_fprintf(stdout, __VA_ARGS__)
#endif

#endif
