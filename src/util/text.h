/* Names and numbers as text. */
#ifndef JITSYM_UTIL_TEXT_H
#define JITSYM_UTIL_TEXT_H

#include "util/buffer.h"

static inline const char *last_part_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Lower case, without prefix or padding. */
void jitsym__text_put_hex(struct buffer *out, uint64_t value);

void jitsym__text_put_decimal(struct buffer *out, uint64_t value);

/* Control characters become \xNN, so that the text cannot end a line or steer a terminal. */
void jitsym__text_put_printable(struct buffer *out, const char *text);

/* The same for so many bytes. */
void jitsym__text_put_printable_part(struct buffer *out, const char *text, size_t length);

/* With a terminator. gdb and perf print the names in our ELF files as they are. */
static inline void put_printable_string(struct buffer *out, const char *text)
{
    jitsym__text_put_printable(out, text);
    put_u8(out, 0);
}

/*
 * A name that is safe for a file in a folder of ours: the printable end of the text's last part.
 * With a terminator.
 */
void jitsym__text_put_file_name(struct buffer *out, const char *text);

#endif
