/*
 * Emits x86-64. In generated code rbx points to the machine and r15 to the guest's memory; rax,
 * rcx, rdx, rsi and rdi are scratch.
 */
#ifndef RVJIT_X86_H
#define RVJIT_X86_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum host_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI
};

enum {
    REX_W = 0x48
};

struct emitter {
    uint8_t *at;
};

static inline void emit_bytes(struct emitter *out, const void *bytes, size_t size)
{
    memcpy(out->at, bytes, size);
    out->at += size;
}

#define EMIT(out, ...)                                                                             \
    emit_bytes(out, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline void emit_u32(struct emitter *out, uint32_t value)
{
    emit_bytes(out, &value, sizeof value);
}

/* Makes the next instruction work on 64 bits. */
static inline void emit_width(struct emitter *out, bool wide)
{
    if (wide)
        EMIT(out, REX_W);
}

/* The operands `reg, [rbx + offset]`. */
static inline void emit_field(struct emitter *out, enum host_register reg, size_t offset)
{
    if (offset <= INT8_MAX) {
        EMIT(out, 0x40 | reg << 3 | RBX, offset);
    } else {
        EMIT(out, 0x80 | reg << 3 | RBX);
        emit_u32(out, offset);
    }
}

static inline void emit_load(struct emitter *out, enum host_register reg, size_t offset)
{
    EMIT(out, REX_W, 0x8b);
    emit_field(out, reg, offset);
}

static inline void emit_store(struct emitter *out, size_t offset, enum host_register reg)
{
    EMIT(out, REX_W, 0x89);
    emit_field(out, reg, offset);
}

static inline void emit_constant(struct emitter *out, enum host_register reg, int64_t value)
{
    if (value == (int32_t)value) {
        EMIT(out, REX_W, 0xc7, 0xc0 | reg);
        emit_u32(out, value);
    } else {
        EMIT(out, REX_W, 0xb8 | reg);
        emit_bytes(out, &value, sizeof value);
    }
}

/* Points the 32-bit jump that ends at `jump_end` at the target. */
static inline void patch_jump(uint8_t *jump_end, const uint8_t *target)
{
    int32_t distance = (int32_t)(target - jump_end);
    memcpy(jump_end - sizeof distance, &distance, sizeof distance);
}

static inline void emit_jump(struct emitter *out, const uint8_t *target)
{
    EMIT(out, 0xe9, 0, 0, 0, 0);
    patch_jump(out->at, target);
}

/* A short forward jump; pass the result to land(). */
static inline uint8_t *emit_skip(struct emitter *out, uint8_t opcode)
{
    EMIT(out, opcode, 0);
    return out->at;
}

static inline void land(const struct emitter *out, uint8_t *skip_end)
{
    skip_end[-1] = out->at - skip_end;
}

#endif
