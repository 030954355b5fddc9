/* With one thread, an atomic operation is a load and a store. */
#include "helpers.h"
#include "memory.h"

#include <string.h>

enum operation {
    ADD = 0x00,
    SWAP = 0x01,
    LOAD_RESERVED = 0x02,
    STORE_CONDITIONAL = 0x03,
    XOR = 0x04,
    OR = 0x08,
    AND = 0x0c,
    MIN = 0x10,
    MAX = 0x14,
    MIN_UNSIGNED = 0x18,
    MAX_UNSIGNED = 0x1c
};

/* Extending the sign of 32 bits keeps their unsigned order too. */
static uint64_t combine(enum operation operation, uint64_t old, uint64_t operand)
{
    switch (operation) {
    case ADD:
        return old + operand;
    case XOR:
        return old ^ operand;
    case OR:
        return old | operand;
    case AND:
        return old & operand;
    case MIN:
    case MAX:
        return ((int64_t)old < (int64_t)operand) == (operation == MIN) ? old : operand;
    case MIN_UNSIGNED:
    case MAX_UNSIGNED:
        return (old < operand) == (operation == MIN_UNSIGNED) ? old : operand;
    default:
        return operand;
    }
}

static uint64_t extended(uint64_t value, size_t size)
{
    return size == sizeof(int32_t) ? (uint64_t)(int32_t)value : value;
}

bool helper_atomic(struct machine *machine, uint32_t word)
{
    enum operation operation = bits(word, 31, 27);
    if ((funct3(word) != WIDTH_32 && funct3(word) != WIDTH_64) ||
        (operation > STORE_CONDITIONAL && operation % 4))
        return false;
    size_t size = 1U << funct3(word);
    uint32_t address = machine->x[rs1(word)];
    uint64_t old = 0;
    memcpy(&old, memory_at(machine, address), size);
    old = extended(old, size);

    uint64_t value = combine(operation, old, extended(machine->x[rs2(word)], size));
    bool has_failed = operation == STORE_CONDITIONAL && machine->reservation != address;
    if (operation != LOAD_RESERVED && !has_failed)
        memcpy(memory_at(machine, address), &value, size);
    if (operation == LOAD_RESERVED || operation == STORE_CONDITIONAL)
        machine->reservation = operation == LOAD_RESERVED ? address : 0;
    return write_rd(machine, word, operation == STORE_CONDITIONAL ? has_failed : old);
}
