/* A growing run of bytes. A failed append sets `failed`, so writers check once, at the end. */
#ifndef JITSYM_UTIL_BUFFER_H
#define JITSYM_UTIL_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    MOST_KEPT_BYTES = 32 << 10
};

/* All zero is an empty buffer. */
struct buffer {
    unsigned char *data;
    size_t size, capacity;
    bool on_heap;
    bool fixed; /* fail rather than allocate */
    bool failed;
};

/* Starts in the caller's array, so that small jobs allocate nothing. */
#define BUFFER_IN(array) ((struct buffer){.data = (void *)(array), .capacity = sizeof(array)})

bool jitsym__buffer_grow(struct buffer *buffer, size_t more);

static inline void buffer_free(struct buffer *buffer)
{
    if (buffer->on_heap)
        free(buffer->data);
    *buffer = (struct buffer){0};
}

/* Empties it for another use, and keeps its memory unless that is much. */
static inline void buffer_clear(struct buffer *buffer)
{
    if (buffer->capacity > MOST_KEPT_BYTES)
        buffer_free(buffer);
    buffer->size = 0;
    buffer->failed = false;
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline bool buffer_reserve(struct buffer *buffer, size_t more)
{
    return __builtin_expect(buffer->capacity - buffer->size >= more, 1) ||
           jitsym__buffer_grow(buffer, more);
}

/*
 * For a run of fields at the price of one check: room for at most so many bytes, or NULL. Fill it
 * with the store_ calls, which each return the next place, and give the last to buffer_end_at().
 */
static inline unsigned char *buffer_room(struct buffer *buffer, size_t most)
{
    return buffer_reserve(buffer, most) ? buffer->data + buffer->size : NULL;
}

static inline void buffer_end_at(struct buffer *buffer, const unsigned char *end)
{
    buffer->size = end - buffer->data;
}

static inline unsigned char *store_bytes(unsigned char *at, const void *bytes, size_t size)
{
    memcpy(at, bytes, size);
    return at + size;
}

static inline unsigned char *store_u16(unsigned char *at, uint16_t value)
{
    return store_bytes(at, &value, sizeof value);
}

static inline unsigned char *store_u32(unsigned char *at, uint32_t value)
{
    return store_bytes(at, &value, sizeof value);
}

static inline unsigned char *store_u64(unsigned char *at, uint64_t value)
{
    return store_bytes(at, &value, sizeof value);
}

static inline void put_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    size_t before = buffer->size;
    if (size && buffer_reserve(buffer, size)) {
        buffer->size = before + size;
        memcpy(buffer->data + before, bytes, size);
    }
}

static inline void put_zeros(struct buffer *buffer, size_t size)
{
    if (size && buffer_reserve(buffer, size)) {
        buffer->size += size;
        memset(buffer->data + buffer->size - size, 0, size);
    }
}

/* Appends a finished buffer, and its failure with it. */
static inline void put_buffer(struct buffer *buffer, const struct buffer *part)
{
    buffer->failed |= part->failed;
    put_bytes(buffer, part->data, part->size);
}

/* Zeros, until what was put since `start` is a multiple of the alignment, which is at most 8. */
static inline void put_padding(struct buffer *buffer, size_t start, size_t alignment)
{
    size_t end = start + align_up(buffer->size - start, alignment);
    unsigned char *at = buffer_room(buffer, sizeof(uint64_t));
    if (at) {
        memset(at, 0, sizeof(uint64_t));
        buffer->size = end;
    }
}

static inline void put_u8(struct buffer *buffer, uint8_t value)
{
    put_bytes(buffer, &value, sizeof value);
}

static inline void put_u16(struct buffer *buffer, uint16_t value)
{
    put_bytes(buffer, &value, sizeof value);
}

static inline void put_u32(struct buffer *buffer, uint32_t value)
{
    put_bytes(buffer, &value, sizeof value);
}

static inline void put_u64(struct buffer *buffer, uint64_t value)
{
    put_bytes(buffer, &value, sizeof value);
}

/* Without the terminator. */
static inline void put_text(struct buffer *buffer, const char *text)
{
    put_bytes(buffer, text, strlen(text));
}

static inline void put_string(struct buffer *buffer, const char *text)
{
    put_bytes(buffer, text, strlen(text) + 1);
}

static inline void patch_bytes(struct buffer *buffer, size_t at, const void *bytes, size_t size)
{
    if (!buffer->failed)
        memcpy(buffer->data + at, bytes, size);
}

static inline void patch_u32(struct buffer *buffer, size_t at, uint32_t value)
{
    patch_bytes(buffer, at, &value, sizeof value);
}

#endif
