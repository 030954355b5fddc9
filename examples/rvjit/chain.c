#include "chain.h"

#include "instruction.h"
#include "symbols.h"

void chain_open(struct machine *machine, const uint8_t *caller)
{
    struct chain *chain = &machine->chain;
    chain->table = symbols_call_table();
    if (!chain->table)
        return;
    /* The list ends in a node above every call's, which the prologue links to the host's frames. */
    chain->bottom =
        (struct jitsym_call *)(chain->table + (machine->x[REG_SP] & JITSYM_CALL_MASK)) + 1;
    chain->bottom->token = caller;
    chain->top.next = chain->bottom;
}

void chain_emit_entry(struct emitter *out, const struct machine *machine)
{
    if (!machine->chain.table)
        return;
    emit_constant(out, RAX, (intptr_t)machine->chain.bottom);
    EMIT(out, REX_W, 0x89, 0x28); /* mov [rax], rbp */
    emit_load(out, RBP, offsetof(struct machine, chain.top.next));
}

void chain_emit_exit(struct emitter *out, const struct machine *machine)
{
    if (machine->chain.table)
        emit_store(out, offsetof(struct machine, chain.top.next), RBP);
}

/* Leaves the chain's new head in rdx. */
bool chain_emit_preparation(struct emitter *out, const struct machine *machine, uint32_t word,
                            uint64_t pc)
{
    if (!machine->chain.table || (bits(word, 6, 0) == JAL && !is_call(word)))
        return false;

    /* A call's node lies at the guest's stack pointer, so its return finds it from any depth. */
    emit_load(out, RDX, offsetof(struct machine, x[REG_SP]));
    EMIT(out, 0x83, 0xe2, (uint8_t)JITSYM_CALL_MASK); /* and edx, mask */
    EMIT(out, REX_W, 0x03);                           /* add rdx, table */
    emit_field(out, RDX, offsetof(struct machine, chain.table));

    if (is_call(word)) {
        emit_constant(out, RSI, (intptr_t)symbols_call_token(pc));
        EMIT(out, REX_W, 0x89, 0x2a);       /* mov [rdx], rbp */
        EMIT(out, REX_W, 0x89, 0x72, 0x08); /* mov [rdx + 8], rsi */
    } else if (is_return(word)) {
        EMIT(out, REX_W, 0x8b, 0x12); /* mov rdx, [rdx] */
    } else {
        /* Another indirect jump returns only if it has dropped frames, as a longjmp does. */
        EMIT(out, REX_W, 0x39, 0xea);       /* cmp rdx, rbp */
        EMIT(out, REX_W, 0x8b, 0x12);       /* mov rdx, [rdx] */
        EMIT(out, REX_W, 0x0f, 0x46, 0xd5); /* cmovbe rdx, rbp */
    }
    return true;
}

void chain_emit_switch(struct emitter *out)
{
    EMIT(out, REX_W, 0x89, 0xd5); /* mov rbp, rdx */
}
