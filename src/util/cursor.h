/* All binary input goes through this. A read past the end gives zeros and sets `overrun`. */
#ifndef JITSYM_UTIL_CURSOR_H
#define JITSYM_UTIL_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const unsigned char *at, *end;
    bool swapped, overrun;
};

static inline size_t bytes_left(const struct cursor *cursor)
{
    return cursor->end - cursor->at;
}

/* NULL past the end. */
static inline const unsigned char *take_bytes(struct cursor *cursor, uint64_t size)
{
    if (size > bytes_left(cursor)) {
        cursor->overrun = true;
        cursor->at = cursor->end;
        return NULL;
    }
    cursor->at += size;
    return cursor->at - size;
}

static inline const unsigned char *take_array(struct cursor *cursor, uint64_t count, size_t size)
{
    return take_bytes(cursor, count > UINT32_MAX ? UINT64_MAX : count * size);
}

static inline struct cursor take_part(struct cursor *cursor, uint64_t size)
{
    const unsigned char *start = take_bytes(cursor, size);
    return (struct cursor){start ? start : cursor->at, cursor->at, cursor->swapped, !start};
}

static inline void take_into(struct cursor *cursor, void *out, size_t size)
{
    const unsigned char *bytes = take_bytes(cursor, size);
    if (bytes)
        memcpy(out, bytes, size);
    else
        memset(out, 0, size);
}

static inline uint8_t take_u8(struct cursor *cursor)
{
    uint8_t value;
    take_into(cursor, &value, sizeof value);
    return value;
}

static inline uint16_t take_u16(struct cursor *cursor)
{
    uint16_t value;
    take_into(cursor, &value, sizeof value);
    return cursor->swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t take_u32(struct cursor *cursor)
{
    uint32_t value;
    take_into(cursor, &value, sizeof value);
    return cursor->swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t take_u64(struct cursor *cursor)
{
    uint64_t value;
    take_into(cursor, &value, sizeof value);
    return cursor->swapped ? __builtin_bswap64(value) : value;
}

/* Empty if it has no terminator. */
static inline const char *take_string(struct cursor *cursor)
{
    size_t length = bytes_left(cursor) ? strnlen((const char *)cursor->at, bytes_left(cursor)) : 0;
    const unsigned char *text = take_bytes(cursor, (uint64_t)length + 1);
    return text ? (const char *)text : "";
}

static inline uint64_t take_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = take_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

#endif
