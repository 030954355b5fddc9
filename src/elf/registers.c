#include "elf/registers.h"

#include "elf/abbrev.h"
#include "elf/encoding.h"

enum {
    SIZE_CLASSES = 7, /* 1 to 64 bytes */
    KINDS = 3
};

static const struct {
    const char *prefix;
    uint8_t encoding;
} kinds[KINDS] = {{"u", DW_ATE_unsigned}, {"i", DW_ATE_signed}, {"f", DW_ATE_float}};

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

static void put_type(struct buffer *out, const struct jitsym_register *reg)
{
    put_u8(out, ABBREV_TYPE);
    put_text(out, "guest_");
    put_text(out, kinds[kind_of(reg)].prefix);
    put_string(out, bit_counts[size_class_of(reg)]);
    put_u8(out, kinds[kind_of(reg)].encoding);
    put_u8(out, reg->size);
}

static void put_location(struct buffer *out, const struct jitsym_register *reg)
{
    if (reg->flags & JITSYM_REGISTER_ABSOLUTE) {
        put_u8(out, 1 + sizeof(void *));
        put_u8(out, DW_OP_addr);
        put_address(out, (uintptr_t)reg->offset);
    } else {
        put_register_offset(out, reg->base, reg->offset);
    }
}

uint32_t jitsym__put_register_set(struct buffer *out, size_t unit, const struct block_owner *owner)
{
    uint32_t types[KINDS][SIZE_CLASSES] = {{0}};
    for (size_t i = 0; i < owner->register_count; i++) {
        const struct jitsym_register *reg = &owner->registers[i];
        uint32_t *type = &types[kind_of(reg)][size_class_of(reg)];
        if (!*type) {
            *type = out->size - unit;
            put_type(out, reg);
        }
    }

    uint32_t set = out->size - unit;
    put_u8(out, ABBREV_REGISTER_SET);
    put_u8(out, DW_INL_inlined);
    for (size_t i = 0; i < owner->register_count; i++) {
        const struct jitsym_register *reg = &owner->registers[i];
        put_u8(out, ABBREV_REGISTER);
        put_string(out, reg->name);
        put_u32(out, types[kind_of(reg)][size_class_of(reg)]);
        put_location(out, reg);
    }
    put_u8(out, 0);
    return set;
}
