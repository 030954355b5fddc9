/* Builds a DWARF expression, for a location or for a frame rule. */
#ifndef JITSYM_ELF_EXPRESSION_H
#define JITSYM_ELF_EXPRESSION_H

#include "elf/encoding.h"

/* Begin it, add its operations in order, and put it somewhere once. It must not move. */
struct expression {
    struct buffer bytes;
    unsigned char storage[32];
};

static inline void expression_begin(struct expression *expression)
{
    expression->bytes = BUFFER_IN(expression->storage);
}

static inline void expression_address(struct expression *expression, uint64_t address)
{
    put_u8(&expression->bytes, DW_OP_addr);
    put_address(&expression->bytes, address);
}

/* The value of a host register, plus the offset. */
static inline void expression_register(struct expression *expression, uint16_t reg, int64_t offset)
{
    put_u8(&expression->bytes, DW_OP_bregx);
    put_uleb(&expression->bytes, reg);
    put_sleb(&expression->bytes, offset);
}

static inline void expression_operation(struct expression *expression, uint8_t operation)
{
    put_u8(&expression->bytes, operation);
}

/* For an operation that takes one unsigned number. */
static inline void expression_number(struct expression *expression, uint8_t operation,
                                     uint64_t number)
{
    put_u8(&expression->bytes, operation);
    put_uleb(&expression->bytes, number);
}

/* Applies a binary operation to the top of the stack and a constant. */
static inline void expression_apply(struct expression *expression, uint8_t operation,
                                    uint64_t constant)
{
    expression_number(expression, DW_OP_constu, constant);
    expression_operation(expression, operation);
}

/* DW_OP_bra or DW_OP_skip, forwards. Give the result to expression_land() at its target. */
static inline size_t expression_jump(struct expression *expression, uint8_t operation)
{
    put_u8(&expression->bytes, operation);
    put_u16(&expression->bytes, 0);
    return expression->bytes.size;
}

static inline void expression_land(struct expression *expression, size_t jump)
{
    const uint16_t distance = expression->bytes.size - jump;
    patch_bytes(&expression->bytes, jump - sizeof distance, &distance, sizeof distance);
}

/* Writes it after its length, and frees it. */
static inline void put_expression(struct buffer *out, struct expression *expression)
{
    put_uleb(out, expression->bytes.size);
    put_buffer(out, &expression->bytes);
    buffer_free(&expression->bytes);
}

#endif
