/* A culler's options as text: KEY=VALUE,... So that a file name may hold a comma, one ends a value
 * only if KEY= follows. */
#ifndef CB_BASE_PAIRS_H
#define CB_BASE_PAIRS_H

#include <stdbool.h>
#include <string.h>

typedef struct cb_pair_text {
    const char *key;
    const char *value; /* after the '='; NULL if the text is not KEY=VALUE */
    const char *end;
} cb_pair_text;

/* What follows KEY= at the start of `text`, or NULL. */
static inline const char *cb_after_key(const char *text)
{
    const size_t length =
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    return length > 0 && text[length] == '=' ? text + length + 1 : NULL;
}

/* Moves on from the last pair in the text before `limit`, or from a zeroed one to the first. False
 * at the end. */
static inline bool cb_next_pair(const char *text, const char *limit, cb_pair_text *pair)
{
    if (pair->end ? limit - pair->end <= 1 : text >= limit)
        return false;
    const char *key = pair->end ? pair->end + 1 + strspn(pair->end + 1, " ") : text;
    const char *end = key, *value = cb_after_key(key);
    while (end < limit && !(*end == ',' && cb_after_key(end + 1 + strspn(end + 1, " "))))
        end++;
    *pair = (cb_pair_text){key, value == end ? NULL : value, end};
    return true;
}

static inline bool cb_pair_has_key(const cb_pair_text *pair, const char *key)
{
    const size_t length = strlen(key);
    return pair->value && strncmp(pair->key, key, length) == 0 && pair->key[length] == '=';
}

#endif
