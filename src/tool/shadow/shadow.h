/*
 * A shadow is a guest's debug info as an ELF file for the host. It describes memory that does not
 * exist, at the guest's own addresses plus an offset. docs/architecture.md says how gdb uses it.
 */
#ifndef JITSYM_TOOL_SHADOW_SHADOW_H
#define JITSYM_TOOL_SHADOW_SHADOW_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "elf/die.h"
#include "guest/formats/elf/elf_file.h"
#include "guest/module.h"
#include "tool/shadow/abi.h"
#include "tool/tool.h"

/* Added to a guest frame's CFA, so that gdb never takes the frame for one inside the host's. */
#define CFA_BIAS (UINT64_C(1) << 62)

struct declared_register {
    struct jitsym_register place;
    uint16_t number;
};

struct named_address {
    const char *name;
    uint64_t address, size;
    bool is_function, is_global;
};

struct shadow {
    uint64_t bias;   /* the guest's run-time minus its link-time addresses */
    uint64_t offset; /* the shadow's minus the guest's run-time addresses */
    uint64_t memory; /* the host's minus the guest's run-time addresses */
    VECTOR(struct declared_register) registers;

    struct elf_file program, debug, shared_debug, mini_debug;
    Dwarf *dwarf, *shared_dwarf; /* each may be NULL */
    const struct abi *abi;
    struct module module;               /* its code and functions */
    VECTOR(struct named_address) names; /* every symbol, sorted by name */
};

/* Each takes a link-time address. */
static inline uint64_t in_shadow(const struct shadow *shadow, uint64_t address)
{
    return address + shadow->bias + shadow->offset;
}

static inline uint64_t in_host(const struct shadow *shadow, uint64_t address)
{
    return address + shadow->bias + shadow->memory;
}

static inline void put_operation(struct buffer *out, uint8_t operation, uint64_t operand)
{
    put_u8(out, operation);
    put_uleb(out, operand);
}

/* Adds a constant, which may be negative, to the top of the expression's stack. */
static inline void put_addition(struct buffer *out, uint64_t addend)
{
    if (!addend)
        return;
    put_u8(out, DW_OP_consts);
    put_sleb(out, (int64_t)addend);
    put_u8(out, DW_OP_plus);
}

#endif
