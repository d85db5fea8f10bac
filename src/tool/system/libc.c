#include "tool/system/libc.h"

#include <stdlib.h>

void *cb_memmem(const void *bytes, size_t size, const void *wanted, size_t length)
{
    for (size_t at = 0; at + length <= size; at++)
        if (memcmp((const char *)bytes + at, wanted, length) == 0)
            return (char *)bytes + at;
    return NULL;
}

char *cb_stpcpy(char *to, const char *from)
{
    const size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

char *cb_strchrnul(const char *text, int c)
{
    return (char *)text + strcspn(text, (char[]){(char)c, '\0'});
}

char *cb_strndup(const char *text, size_t most)
{
    const size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *cb_strsep(char **rest, const char *separators)
{
    char *word = *rest;
    *rest = word ? strpbrk(word, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return word;
}
