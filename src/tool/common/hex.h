/* Bytes and numbers in hex, as gdb's remote protocol writes them. */
#ifndef JITSYM_TOOL_COMMON_HEX_H
#define JITSYM_TOOL_COMMON_HEX_H

#include "util/buffer.h"
#include "util/cursor.h"

static inline void put_hex_bytes(struct buffer *out, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        put_u8(out, digits[((const unsigned char *)bytes)[i] >> 4]);
        put_u8(out, digits[((const unsigned char *)bytes)[i] & 15]);
    }
}

static inline void put_unavailable_bytes(struct buffer *out, size_t size)
{
    while (size--)
        put_text(out, "xx");
}

/* Passes over the text if the cursor is at it. */
static inline bool take_if(struct cursor *cursor, const char *text)
{
    size_t length = strlen(text);
    bool is_there =
        bytes_left(cursor) >= length && (!length || memcmp(cursor->at, text, length) == 0);
    cursor->at += is_there ? length : 0;
    return is_there;
}

/* Sets `overrun` if it is not. */
static inline void take_expected(struct cursor *cursor, const char *text)
{
    cursor->overrun |= !take_if(cursor, text);
}

/* -1 if the cursor is at no such digit. */
static inline int peek_hex_digit(const struct cursor *cursor)
{
    int next = bytes_left(cursor) ? *cursor->at : 0;
    int letter = next | ('a' - 'A');
    if (next >= '0' && next <= '9')
        return next - '0';
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* Sets `overrun` if there is no number, or if it is too large. */
static inline uint64_t take_hex_number(struct cursor *cursor)
{
    uint64_t value = 0;
    cursor->overrun |= peek_hex_digit(cursor) < 0;
    for (int digit; (digit = peek_hex_digit(cursor)) >= 0; cursor->at++) {
        cursor->overrun |= value >> 60 != 0;
        value = value << 4 | digit;
    }
    return value;
}

/* Appends as many bytes as there are, up to `most`. Half a byte sets `overrun`. */
static inline void take_hex_bytes(struct cursor *cursor, struct buffer *out, size_t most)
{
    for (int high; most-- && (high = peek_hex_digit(cursor)) >= 0;) {
        cursor->at++;
        int low = peek_hex_digit(cursor);
        cursor->overrun |= low < 0;
        if (low < 0)
            return;
        cursor->at++;
        put_u8(out, high << 4 | low);
    }
}

#endif
