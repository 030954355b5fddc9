/*
 * Takes the place of rvjit's chain.c, as in an emulator whose rbp points to the machine throughout.
 * The innermost call's node lies at [rbp], and a call's slot keeps the node that it displaced.
 * This is the recipe of version 0.2, which must keep working.
 */
#include "../../examples/rvjit/chain.h"
#include "../../examples/rvjit/instruction.h"
#include "../../examples/rvjit/symbols.h"

static struct jitsym_call top, *bottom;

void chain_open(struct machine *machine, const uint8_t *caller)
{
    struct chain *chain = &machine->chain;
    chain->table = symbols_call_table();
    if (!chain->table)
        return;
    bottom = (struct jitsym_call *)(chain->table + (machine->x[REG_SP] & JITSYM_CALL_MASK)) + 1;
    top = (struct jitsym_call){bottom, caller};
}

void chain_emit_entry(struct emitter *out, const struct machine *machine)
{
    if (!machine->chain.table)
        return;
    emit_constant(out, RAX, (intptr_t)bottom);
    EMIT(out, 0x0f, 0x10, 0x45, 0x00); /* movups xmm0, [rbp] */
    EMIT(out, 0x0f, 0x11, 0x00);       /* movups [rax], xmm0 */
    emit_constant(out, RBP, (intptr_t)&top);
}

void chain_emit_exit(struct emitter *out, const struct machine *machine)
{
    (void)out;
    (void)machine;
}

/* Leaves the new node in rdx and rsi. */
bool chain_emit_preparation(struct emitter *out, const struct machine *machine, uint32_t word,
                            uint64_t pc, uint64_t next_pc)
{
    (void)next_pc;
    if (!machine->chain.table || (bits(word, 6, 0) == JAL && !is_call(word)))
        return false;
    emit_load(out, RDX, offsetof(struct machine, x[REG_SP]));
    EMIT(out, 0x83, 0xe2, (uint8_t)JITSYM_CALL_MASK); /* and edx, mask */
    EMIT(out, REX_W, 0x03);                           /* add rdx, table */
    emit_field(out, RDX, offsetof(struct machine, chain.table));

    if (is_call(word)) {
        EMIT(out, REX_W, 0x8b, 0x75, 0x00, REX_W, 0x89, 0x32); /* mov rsi, [rbp]; mov [rdx], rsi */
        EMIT(out, REX_W, 0x8b, 0x75, 0x08);                    /* mov rsi, [rbp + 8] */
        EMIT(out, REX_W, 0x89, 0x72, 0x08);                    /* mov [rdx + 8], rsi */
        emit_constant(out, RSI, (intptr_t)symbols_call_token(pc));
        return true;
    }
    if (!is_return(word)) {
        EMIT(out, REX_W, 0x3b, 0x55, 0x00); /* cmp rdx, [rbp] */
        EMIT(out, REX_W, 0x0f, 0x46, 0xd5); /* cmovbe rdx, rbp */
    }
    EMIT(out, REX_W, 0x8b, 0x72, 0x08); /* mov rsi, [rdx + 8] */
    EMIT(out, REX_W, 0x8b, 0x12);       /* mov rdx, [rdx] */
    return true;
}

void chain_emit_switch(struct emitter *out)
{
    EMIT(out, REX_W, 0x89, 0x55, 0x00); /* mov [rbp], rdx */
    EMIT(out, REX_W, 0x89, 0x75, 0x08); /* mov [rbp + 8], rsi */
}

void chain_emit_before_new_sp(struct emitter *out, const struct machine *machine)
{
    (void)out;
    (void)machine;
}

void chain_emit_after_new_sp(struct emitter *out, const struct machine *machine)
{
    (void)out;
    (void)machine;
}
