/*
 * In a shadow's frames, the host's registers carry the guest's. rsp is the guest's stack pointer.
 * Each register that a call preserves has a carrier with the host address of its value, so that it
 * can be set too. The others exist in the innermost frame only, where rbx points at the CPU state.
 */
#ifndef JITSYM_TOOL_SHADOW_CARRIERS_H
#define JITSYM_TOOL_SHADOW_CARRIERS_H

#include "tool/shadow/shadow.h"

/* DWARF's numbers for x86-64. */
enum {
    CPU_CARRIER = 3,
    STACK_CARRIER = 7,
    PC_CARRIER = 16
};

struct carrier {
    const char *name;
    uint8_t number;
};

/* In the order of the ABI's kept registers. */
extern const struct carrier carriers[MOST_KEPT];

const struct declared_register *carriers_find_declared(const struct shadow *shadow,
                                                       unsigned number);

/* Each adds to an expression, or returns false if the emulator has not declared the register. */
bool carriers_put_address(struct buffer *out, const struct shadow *shadow, unsigned number);
bool carriers_put_value(struct buffer *out, const struct shadow *shadow, unsigned number);

/* In the innermost frame, for any declared register. */
void carriers_put_cpu_address(struct buffer *out, const struct jitsym_register *place);

static inline void put_carrier(struct buffer *out, unsigned carrier, int64_t offset)
{
    put_operation(out, DW_OP_bregx, carrier);
    put_sleb(out, offset);
}

#endif
