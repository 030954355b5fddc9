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
    void *unused;
    chain->table = symbols_call_table(&unused, &unused);
    if (!chain->table)
        return;
    bottom = (struct jitsym_call *)(chain->table + (machine->x[REG_SP] & JITSYM_CALL_MASK)) + 1;
    top = (struct jitsym_call){bottom, caller};
}

static const enum host_register next = ARGUMENT_3, token = ARGUMENT_2;

static void emit_copy_of_top(struct emitter *out, enum host_register to)
{
    for (size_t offset = 0; offset < sizeof top; offset += sizeof(void *)) {
        emit_move(out, WIDE, in_register(ARGUMENT_1), in_memory(FRAME_POINTER, offset));
        emit_move(out, WIDE, in_memory(to, offset), in_register(ARGUMENT_1));
    }
}

void chain_emit_entry(struct emitter *out, const struct machine *machine)
{
    if (!machine->chain.table)
        return;
    emit_move(out, WIDE, in_register(RESULT), constant((intptr_t)bottom));
    emit_copy_of_top(out, RESULT);
    emit_move(out, WIDE, in_register(FRAME_POINTER), constant((intptr_t)&top));
}

void chain_emit_exit(struct emitter *out, const struct machine *machine)
{
    (void)out;
    (void)machine;
}

bool chain_emit_preparation(struct emitter *out, const struct machine *machine, uint32_t word,
                            uint64_t pc, uint64_t next_pc)
{
    (void)next_pc;
    if (!machine->chain.table || (bits(word, 6, 0) == JAL && !is_call(word)))
        return false;
    emit_move(out, NARROW, in_register(next), MACHINE_FIELD(x[REG_SP]));
    emit_update(out, NARROW, DO_AND, next, constant((int32_t)JITSYM_CALL_MASK));
    emit_update(out, WIDE, DO_ADD, next, MACHINE_FIELD(chain.table));

    if (is_call(word)) {
        emit_copy_of_top(out, next);
        emit_move(out, WIDE, in_register(token), constant((intptr_t)symbols_call_token(pc)));
        return true;
    }
    if (!is_return(word)) {
        uint8_t *stays = emit_skip_if(out, WIDE, next, IF_NOT_ABOVE, in_memory(FRAME_POINTER, 0));
        uint8_t *leaves = emit_skip(out);
        land(out, stays);
        emit_move(out, WIDE, in_register(next), in_register(FRAME_POINTER));
        land(out, leaves);
    }
    emit_move(out, WIDE, in_register(token), in_memory(next, sizeof(void *)));
    emit_move(out, WIDE, in_register(next), in_memory(next, 0));
    return true;
}

void chain_emit_switch(struct emitter *out)
{
    emit_move(out, WIDE, in_memory(FRAME_POINTER, 0), in_register(next));
    emit_move(out, WIDE, in_memory(FRAME_POINTER, sizeof(void *)), in_register(token));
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
