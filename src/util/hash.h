/* Hashes of 64 bits, for tables. All but the last are FNV-1a. */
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

/* A faster one for long texts such as paths. It differs between hosts, so no file may keep it. */
static inline uint64_t hash_words(const char *text, size_t size)
{
    uint64_t hash = size;
    uint64_t word;
    if (size < sizeof word)
        return hash_bytes(hash, text, size);
    for (size_t at = 0; at < size; at += sizeof word) {
        memcpy(&word, text + (at < size - sizeof word ? at : size - sizeof word), sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

#endif
