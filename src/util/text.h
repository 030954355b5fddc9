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

/* Whether it is all printable ASCII. Every block's names come this way, so it takes whole words. */
static inline bool text_is_plain(const char *text, size_t length)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t word = ones * ' ';
    uint64_t found = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (unsigned char)text[i];
    } else {
        memcpy(&word, text + length - sizeof word, sizeof word);
    }
    for (size_t at = 0;; at += sizeof word) {
        /* A byte below the space borrows, and one from 0x7f on has or gets its top bit. */
        found |= (word - ones * ' ') | (word + ones) | word;
        if (at + sizeof word >= length)
            return !(found & ones * 0x80);
        memcpy(&word, text + at, sizeof word);
    }
}

/* Control characters become \xNN, so that the text cannot end a line or steer a terminal. */
void jitsym__text_put_printable(struct buffer *out, const char *text);

/* The same for so many bytes. */
void jitsym__text_put_printable_part(struct buffer *out, const char *text, size_t length);

/* With a terminator. gdb and perf print the names in our ELF files as they are. */
void jitsym__text_put_printable_string(struct buffer *out, const char *text);

/*
 * A name that is safe for a file in a folder of ours: the printable end of the text's last part.
 * With a terminator.
 */
void jitsym__text_put_file_name(struct buffer *out, const char *text);

#endif
