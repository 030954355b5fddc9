/* FNV-1a, of 64 bits. */
#ifndef JITSYM_UTIL_HASH_H
#define JITSYM_UTIL_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* With its terminator, so that several texts in a row cannot run together. */
static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

#endif
