#include "dwarf/unit_writer.h"

enum {
    SIZE_CLASSES = 7, /* 1 to 64 bytes */
    KINDS = 3
};

static const struct {
    const char *prefix;
    uint8_t encoding;
} register_kinds[KINDS] = {{"u", DW_ATE_unsigned}, {"i", DW_ATE_signed}, {"f", DW_ATE_float}};

static const char *const bit_counts[SIZE_CLASSES] = {"8", "16", "32", "64", "128", "256", "512"};

static size_t kind_of(const struct jitsym_register *reg)
{
    if (reg->flags & JITSYM_REGISTER_FLOAT)
        return 2;
    return reg->flags & JITSYM_REGISTER_SIGNED ? 1 : 0;
}

static size_t size_class_of(const struct jitsym_register *reg)
{
    return __builtin_ctz(reg->size);
}

static void put_type(struct buffer *out, struct abbreviations *table,
                     const struct jitsym_register *reg)
{
    struct die die;
    die_begin(&die, out, DW_TAG_base_type, false);
    put_text(die_attribute(&die, DW_AT_name, DW_FORM_string), "guest_");
    put_text(out, register_kinds[kind_of(reg)].prefix);
    put_string(out, bit_counts[size_class_of(reg)]);
    die_byte(&die, DW_AT_encoding, register_kinds[kind_of(reg)].encoding);
    die_byte(&die, DW_AT_byte_size, reg->size);
    die_end(&die, table);
}

static void put_register(struct buffer *out, struct abbreviations *table,
                         const struct jitsym_register *reg, uint32_t type, bool is_current)
{
    struct die die;
    die_begin(&die, out, DW_TAG_variable, false);
    die_string(&die, DW_AT_name, reg->name);
    die_reference(&die, DW_AT_type, type);
    if (is_current) {
        struct expression location;
        expression_begin(&location);
        if (reg->flags & JITSYM_REGISTER_ABSOLUTE)
            expression_address(&location, (uintptr_t)reg->offset);
        else
            expression_register(&location, reg->base, reg->offset);
        die_expression(&die, DW_AT_location, &location);
    }
    die_end(&die, table);
}

uint32_t jitsym__guest_registers_put(struct buffer *out, struct abbreviations *table,
                                     size_t unit_origin, const struct block_owner *owner,
                                     bool are_current, die_offset_vector *dies)
{
    uint32_t types[KINDS][SIZE_CLASSES] = {{0}};
    for (size_t i = 0; i < owner->register_count; i++) {
        const struct jitsym_register *reg = &owner->registers[i];
        uint32_t *type = &types[kind_of(reg)][size_class_of(reg)];
        if (!*type) {
            *type = out->size - unit_origin;
            put_type(out, table, reg);
        }
    }

    uint32_t set = out->size - unit_origin;
    struct die die;
    die_begin(&die, out, DW_TAG_subprogram, true);
    die_byte(&die, DW_AT_inline, DW_INL_inlined);
    die_end(&die, table);
    for (size_t i = 0; i < owner->register_count; i++) {
        const struct jitsym_register *reg = &owner->registers[i];
        if (dies)
            vector_push(dies, out->size - unit_origin);
        put_register(out, table, reg, types[kind_of(reg)][size_class_of(reg)], are_current);
    }
    die_end_children(out);
    return set;
}
