/*
 * Writes the entries of .debug_info, called DIEs. The caller names each attribute as it writes its
 * value, and the abbreviation that describes the DIE follows from that.
 */
#ifndef JITSYM_ELF_DIE_H
#define JITSYM_ELF_DIE_H

#include "elf/expression.h"
#include "util/text.h"
#include "util/vector.h"

enum {
    ABBREVIATION_SLOTS = 64
};

/* The contents of one file's .debug_abbrev, without the zero that ends it. All zero is empty. */
struct abbreviations {
    struct buffer bytes;
    /*
     * By code, from 1: the hash of each one's shape. Our own code decides the few shapes that there
     * are, so no input can make two of them collide.
     */
    VECTOR(uint64_t) hashes;
    uint8_t latest[ABBREVIATION_SLOTS]; /* the code last found for a hash, if it has one byte */
};

enum {
    MOST_ATTRIBUTES = 24
};

/* A DIE that is being written. Its children come after its end, and end with die_end_children(). */
struct die {
    struct buffer *out;
    size_t code_offset;
    uint64_t hash;
    size_t part_count;
    struct shape_part {
        uint16_t name, form;
    } shape[1 + MOST_ATTRIBUTES]; /* the tag and whether it has children, then each attribute */
};

static inline void die_add_to_shape(struct die *die, uint16_t name, uint8_t form)
{
    die->shape[die->part_count++] = (struct shape_part){name, form};
    die->hash = (die->hash + (name << 8 | form)) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline void die_begin(struct die *die, struct buffer *out, uint16_t tag, bool has_children)
{
    die->out = out;
    die->code_offset = out->size;
    die->hash = die->part_count = 0;
    die_add_to_shape(die, tag, has_children);
    put_u8(out, 0);
}

/* Returns the buffer, for a value that the caller writes itself. */
static inline struct buffer *die_attribute(struct die *die, uint16_t name, uint8_t form)
{
    die_add_to_shape(die, name, form);
    return die->out;
}

static inline void die_string(struct die *die, uint16_t name, const char *text)
{
    jitsym__text_put_printable_string(die_attribute(die, name, DW_FORM_string), text);
}

/* For our own words, which need no escapes. */
static inline void die_literal(struct die *die, uint16_t name, const char *text)
{
    put_string(die_attribute(die, name, DW_FORM_string), text);
}

static inline void die_byte(struct die *die, uint16_t name, uint8_t value)
{
    put_u8(die_attribute(die, name, DW_FORM_data1), value);
}

static inline void die_number(struct die *die, uint16_t name, uint64_t value)
{
    put_uleb(die_attribute(die, name, DW_FORM_udata), value);
}

static inline void die_address(struct die *die, uint16_t name, uint64_t address)
{
    put_address(die_attribute(die, name, DW_FORM_addr), address);
}

/* To the DIE at that offset in the same unit. */
static inline void die_reference(struct die *die, uint16_t name, uint32_t offset)
{
    put_u32(die_attribute(die, name, DW_FORM_ref4), offset);
}

static inline void die_expression(struct die *die, uint16_t name, struct expression *expression)
{
    put_expression(die_attribute(die, name, DW_FORM_exprloc), expression);
}

static inline uint8_t *die_slot(const struct die *die, struct abbreviations *table)
{
    return &table->latest[die->hash / (UINT64_MAX / ABBREVIATION_SLOTS + 1)];
}

uint32_t jitsym__die_end_by_search(struct die *die, struct abbreviations *table);

/* Writes the DIE's code, which it returns, and lists its abbreviation if that is new. */
static inline uint32_t die_end(struct die *die, struct abbreviations *table)
{
    uint8_t code = *die_slot(die, table);
    if (!code || table->hashes.items[code - 1] != die->hash || die->out->failed)
        return jitsym__die_end_by_search(die, table);
    return die->out->data[die->code_offset] = code;
}

static inline void die_end_children(struct buffer *out)
{
    put_u8(out, 0);
}

static inline void abbreviations_free(struct abbreviations *table)
{
    buffer_free(&table->bytes);
    vector_free(&table->hashes);
    memset(table->latest, 0, sizeof table->latest);
}

#endif
