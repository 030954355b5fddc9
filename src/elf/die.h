/*
 * Writes the entries of .debug_info, called DIEs. The caller names each attribute as it writes its
 * value, and the abbreviation that describes the DIE follows from that.
 */
#ifndef JITSYM_ELF_DIE_H
#define JITSYM_ELF_DIE_H

#include "elf/expression.h"
#include "util/text.h"
#include "util/vector.h"

struct abbreviation {
    uint32_t hash, offset, size; /* of its shape in the table's bytes */
};

/* The contents of one file's .debug_abbrev, without the zero that ends it. All zero is empty. */
struct abbreviations {
    struct buffer bytes;
    VECTOR(struct abbreviation) known; /* by code, from 1 */
};

enum {
    MOST_ATTRIBUTES = 24
};

/* A DIE that is being written. Its children come after its end, and end with die_end_children(). */
struct die {
    struct buffer *out;
    size_t code_offset;
    uint32_t hash, shape_size;
    unsigned char shape[4 + 4 * MOST_ATTRIBUTES]; /* the tag, and each attribute with its form */
};

static inline void die_add_to_shape(struct die *die, uint16_t name, uint8_t form)
{
    unsigned char *end = store_uleb(die->shape + die->shape_size, name);
    *end++ = form;
    die->shape_size = end - die->shape;
    die->hash = (die->hash * 257 + name) * 257 + form;
}

static inline void die_begin(struct die *die, struct buffer *out, uint16_t tag, bool has_children)
{
    die->out = out;
    die->code_offset = out->size;
    die->hash = die->shape_size = 0;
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
    put_printable_string(die_attribute(die, name, DW_FORM_string), text);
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

/* Writes the DIE's code, which it returns, and lists its abbreviation if that is new. */
uint32_t jitsym__die_end(struct die *die, struct abbreviations *table);

static inline void die_end_children(struct buffer *out)
{
    put_u8(out, 0);
}

static inline void abbreviations_free(struct abbreviations *table)
{
    buffer_free(&table->bytes);
    vector_free(&table->known);
}

#endif
