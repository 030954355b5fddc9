#include "tool/shadow/carriers.h"

const struct carrier carriers[MOST_KEPT] = {
    {"rax", 0},   {"rdx", 1},   {"rcx", 2},   {"rsi", 4},   {"rdi", 5},   {"rbp", 6},
    {"r8", 8},    {"r9", 9},    {"r10", 10},  {"r11", 11},  {"r12", 12},  {"r13", 13},
    {"r14", 14},  {"r15", 15},  {"xmm0", 17}, {"xmm1", 18}, {"xmm2", 19}, {"xmm3", 20},
    {"xmm4", 21}, {"xmm5", 22}, {"xmm6", 23}, {"xmm7", 24}, {"xmm8", 25}, {"xmm9", 26}};

const struct declared_register *carriers_find_declared(const struct shadow *shadow, unsigned number)
{
    FOR_EACH (declared, &shadow->registers) {
        if (declared->number == number && number != JITSYM_NO_NUMBER)
            return declared;
    }
    return NULL;
}

void carriers_put_cpu_address(struct buffer *out, const struct jitsym_register *place)
{
    bool is_absolute = place->flags & JITSYM_REGISTER_ABSOLUTE;
    /* Even an absolute one reads the carrier, which fails in a caller's frame. */
    put_carrier(out, CPU_CARRIER, is_absolute ? 0 : place->offset);
    if (is_absolute) {
        put_u8(out, DW_OP_drop);
        put_operation(out, DW_OP_constu, (uintptr_t)place->offset);
    }
}

bool carriers_put_address(struct buffer *out, const struct shadow *shadow, unsigned number)
{
    const struct abi *abi = shadow->abi;
    unsigned half = number - abi->halves.first;
    bool is_half = half < abi->halves.count;
    unsigned whole = is_half ? abi->halves.whole + half / 2 : number;
    const struct declared_register *declared = carriers_find_declared(shadow, whole);
    if (!declared)
        return false;
    int kept = abi_kept_index(abi, whole);
    if (kept < 0)
        carriers_put_cpu_address(out, &declared->place);
    else
        put_carrier(out, carriers[kept].number, 0);
    put_addition(out, is_half ? half % 2 * sizeof(uint32_t) : 0);
    return true;
}

bool carriers_put_value(struct buffer *out, const struct shadow *shadow, unsigned number)
{
    if (number == shadow->abi->stack_pointer) {
        put_carrier(out, STACK_CARRIER, 0);
        return true;
    }
    const struct declared_register *declared = carriers_find_declared(shadow, number);
    if (!declared || !carriers_put_address(out, shadow, number))
        return false;
    uint8_t word_size = shadow->abi->word_size;
    put_u8(out, DW_OP_deref_size);
    put_u8(out, declared->place.size < word_size ? declared->place.size : word_size);
    return true;
}
