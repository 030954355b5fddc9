#include "util/text.h"

static const char hex_digits[] = "0123456789abcdef";

void jitsym__text_put_hex(struct buffer *out, uint64_t value)
{
    size_t count = (67 - __builtin_clzll(value | 1)) / 4;
    if (!buffer_reserve(out, count))
        return;
    out->size += count;
    for (unsigned char *at = out->data + out->size; count--; value /= 16)
        *--at = hex_digits[value % 16];
}

void jitsym__text_put_decimal(struct buffer *out, uint64_t value)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = hex_digits[value % 10];
        value /= 10;
    } while (value);
    put_bytes(out, digits + first, sizeof digits - first);
}

static void put_escape(struct buffer *out, unsigned char byte)
{
    const char escape[] = {'\\', 'x', hex_digits[byte >> 4], hex_digits[byte & 15]};
    put_bytes(out, escape, sizeof escape);
}

void jitsym__text_put_printable_part(struct buffer *out, const char *text, size_t length)
{
    if (text_is_plain(text, length)) {
        put_bytes(out, text, length);
        return;
    }
    const unsigned char *end = (const unsigned char *)text + length;
    for (const unsigned char *at = (const unsigned char *)text; at < end; at++) {
        bool utf8_c1_control = at[0] == 0xc2 && at + 1 < end && at[1] >= 0x80 && at[1] < 0xa0;
        if (utf8_c1_control)
            put_escape(out, *at++);
        if (utf8_c1_control || *at < ' ' || *at == 0x7f)
            put_escape(out, *at);
        else
            put_u8(out, *at);
    }
}

void jitsym__text_put_printable(struct buffer *out, const char *text)
{
    jitsym__text_put_printable_part(out, text, strlen(text));
}

void jitsym__text_put_printable_string(struct buffer *out, const char *text)
{
    size_t length = strlen(text);
    if (text_is_plain(text, length)) {
        put_bytes(out, text, length + 1);
        return;
    }
    jitsym__text_put_printable_part(out, text, length);
    put_u8(out, 0);
}

void jitsym__text_put_file_name(struct buffer *out, const char *text)
{
    /* Even if each byte is escaped, the name and a prefix stay below NAME_MAX. */
    const size_t longest = 60;
    const char *name = last_part_of(text);
    size_t length = strlen(name);
    name += length > longest ? length - longest : 0;
    jitsym__text_put_printable(out, name[strspn(name, ".")] ? name : "unnamed");
    put_u8(out, 0);
}
