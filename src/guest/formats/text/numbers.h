/* A list's numbers may be decimal, or no addresses or sizes at all, and still parse as hex. */
#ifndef JITSYM_GUEST_FORMATS_TEXT_NUMBERS_H
#define JITSYM_GUEST_FORMATS_TEXT_NUMBERS_H

#include "guest/formats/text/list_line.h"
#include "guest/formats/text/text_file.h"

/* Of the lines with nm's type letters. All zero at first. */
struct number_signs {
    size_t count, function_count;
    bool is_surely_hex;
    int64_t rounder_as_decimal; /* in bits */
    uint16_t digits_seen[16];   /* a bit for each, by its place */
    /* Whether the first column could be the sizes of `nm --size-sort`. */
    bool has_sizes, rises, falls, is_irregular;
    uint64_t previous, lowest_code;
};

void jitsym__numbers_note(struct number_signs *signs, const char *text,
                          const struct symbol_line *line);

/* Whether the line's second word could be a decimal size, as readelf writes it. */
bool jitsym__numbers_could_be_decimal_size(const char *text);

/* For a list in which every size could be decimal. It must not be finished yet. */
int jitsym__numbers_check_radix_of_sizes(const struct text_file *file);

/* Refuses numbers that can hardly be what they are taken for. The list must be finished. */
int jitsym__numbers_check(const struct number_signs *signs, const struct text_file *file);

#endif
