/*
 * Nothing proves that a few numbers without a letter are hex. But programs lie at round addresses,
 * so the right reading is mostly the one that gives more zeros in hex: 4198400 is 0x401000.
 */
#ifndef JITSYM_GUEST_FORMATS_TEXT_RADIX_H
#define JITSYM_GUEST_FORMATS_TEXT_RADIX_H

#include "guest/formats/text/list_line.h"
#include "guest/formats/text/text_file.h"

/* All zero at first. */
struct radix_signs {
    bool is_surely_hex, is_surely_not_octal;
    bool is_of_nm;
    size_t count;
    uint64_t set_bits; /* of any address, read as hex */
    /* The sums of the addresses' roughness, by how they are read. */
    uint64_t as_hex, as_decimal, as_octal;
};

/* The number that its hex digits spell in a lower radix. UINT64_MAX if one is too high for that. */
uint64_t jitsym__radix_reread(uint64_t hex, unsigned radix);

/* How many of its hex digits are not 0. */
unsigned jitsym__radix_roughness(uint64_t address);

void jitsym__radix_note(struct radix_signs *signs, const char *text,
                        const struct symbol_line *line);

/* For a list that has been read as hex. */
void jitsym__radix_warn_if_doubtful(const struct radix_signs *signs, const struct text_file *file);

#endif
