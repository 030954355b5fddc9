#include "chain.h"

#include "instruction.h"
#include "symbols.h"

enum {
    NODE_SIZE = sizeof(struct chain_node),
    DEEPEST_CHECK = 256,
    /* Calls that share a stack pointer push their nodes down, by less than this many bytes. */
    REACH = 4096
};

#define NODE_FIELD(node, member) in_memory(node, offsetof(struct chain_node, member))

/* What the registers hold in the chain's code. The second is as chain_return() takes it. */
static const enum host_register spare = ARGUMENT_1, guest_sp = ARGUMENT_2, new_head = ARGUMENT_3,
                                head = FRAME_POINTER;

void chain_open(struct machine *machine, const uint8_t *caller)
{
    struct chain *chain = &machine->chain;
    void *bottom;
    chain->table = symbols_call_table(&bottom, &chain->stack);
    if (!chain->table)
        return;
    /* The prologue links this node to the host's frames. No jump goes to an odd address. */
    chain->head = chain->bottom = bottom;
    *chain->bottom = (struct chain_node){.call.token = caller, .return_pc = UINT32_MAX};
}

/* While a coroutine was suspended, the calls that started it may have ended. */
static void drop_dead_callers(struct chain *chain, struct chain_node *node)
{
    for (int depth = 0; depth < DEEPEST_CHECK; depth++) {
        struct chain_node *next = (struct chain_node *)node->call.next;
        if ((uintptr_t)next - (uintptr_t)chain->table > JITSYM_CALL_MASK || !next->sp ||
            next->return_pc != node->next_return_pc) {
            node->call.next = chain->bottom;
            return;
        }
        node = next;
    }
}

struct chain_node *chain_return(struct chain *chain, uint32_t sp, uint32_t pc)
{
    /* A longjmp or an exception lands elsewhere than the call returns to, so any PC may do. */
    struct chain_node *found = NULL;
    for (uint32_t below = 0; below < REACH; below += NODE_SIZE) {
        struct chain_node *node = (void *)(chain->table + ((sp * 4 - below) & -NODE_SIZE));
        if (node->sp != sp || !node->call.next)
            continue;
        if (!found || node->return_pc == pc)
            found = node;
        if (node->return_pc == pc)
            break;
    }
    if (!found) {
        chain->bottom->sp = sp; /* so that jumps within this function need no search */
        chain->bottom->has_switched = false;
        return chain->bottom;
    }
    drop_dead_callers(chain, found);
    found->sp = 0;
    return (struct chain_node *)found->call.next;
}

void chain_emit_entry(struct emitter *out, const struct machine *machine)
{
    if (!machine->chain.table)
        return;
    emit_move(out, WIDE, in_register(spare), MACHINE_FIELD(chain.bottom));
    emit_move(out, WIDE, NODE_FIELD(spare, call.next), in_register(FRAME_POINTER));
    emit_move(out, WIDE, in_register(head), MACHINE_FIELD(chain.head));
}

void chain_emit_exit(struct emitter *out, const struct machine *machine)
{
    if (machine->chain.table)
        emit_move(out, WIDE, MACHINE_FIELD(chain.head), in_register(head));
}

/* The node's place follows from the stack pointer, so that it can be found from any other stack. */
static void emit_place_of_node(struct emitter *out, const struct chain *chain)
{
    emit_move(out, NARROW, in_register(new_head), in_register(guest_sp));
    emit_update(out, NARROW, DO_SLL, new_head, constant(2));
    emit_update(out, NARROW, DO_AND, new_head, constant(-NODE_SIZE));
    emit_update(out, WIDE, DO_ADD, new_head, MACHINE_FIELD(chain.table));

    /*
     * A caller that has not moved its stack pointer finds the place taken. A host that has given us
     * a stack wants each node below the head, also that of a call on another of the guest's stacks.
     */
    emit_move(out, WIDE, in_register(spare), in_register(new_head));
    emit_update(out, WIDE, DO_SUB, spare, in_register(head));
    uint8_t *is_free =
        emit_skip_if(out, WIDE, spare, IF_NOT_BELOW, constant(chain->stack ? UINT32_MAX : REACH));
    emit_move(out, NARROW, in_register(new_head), in_register(head));
    emit_update(out, NARROW, DO_ADD, new_head, constant(-NODE_SIZE));
    emit_update(out, NARROW, DO_SUB, new_head, MACHINE_FIELD(chain.table)); /* it wraps around */
    emit_update(out, WIDE, DO_ADD, new_head, MACHINE_FIELD(chain.table));
    land(out, is_free);
}

static void emit_new_node(struct emitter *out, const struct chain *chain, uint64_t pc,
                          uint64_t next_pc)
{
    emit_place_of_node(out, chain);
    emit_move(out, WIDE, in_register(spare), constant((intptr_t)symbols_call_token(pc)));
    emit_move(out, WIDE, NODE_FIELD(new_head, call.next), in_register(head));
    emit_move(out, WIDE, NODE_FIELD(new_head, call.token), in_register(spare));
    emit_move(out, NARROW, NODE_FIELD(new_head, sp), in_register(guest_sp));
    emit_move(out, NARROW, NODE_FIELD(new_head, return_pc), constant((uint32_t)next_pc));
    emit_move(out, NARROW, in_register(spare), NODE_FIELD(head, return_pc));
    /* The upper half of this clears has_switched. */
    emit_move(out, WIDE, NODE_FIELD(new_head, next_return_pc), in_register(spare));
}

static void emit_search(struct emitter *out)
{
    emit_move(out, WIDE, MACHINE_FIELD(chain.saved), in_register(RESULT));
    emit_move(out, WIDE, in_register(ARGUMENT_1), in_register(MACHINE));
    emit_update(out, WIDE, DO_ADD, ARGUMENT_1, constant(offsetof(struct machine, chain)));
    emit_move(out, NARROW, in_register(ARGUMENT_3), in_register(RESULT));
    emit_call(out, (uintptr_t)chain_return);
    emit_move(out, WIDE, in_register(new_head), in_register(RESULT));
    emit_move(out, WIDE, in_register(RESULT), MACHINE_FIELD(chain.saved));
}

static void emit_return_or_jump(struct emitter *out, bool returns)
{
    uint8_t *other_sp = emit_skip_if(out, NARROW, guest_sp, IF_UNEQUAL, NODE_FIELD(head, sp));
    uint8_t *other_pc = emit_skip_if(out, NARROW, RESULT, IF_UNEQUAL, NODE_FIELD(head, return_pc));
    emit_move(out, NARROW, NODE_FIELD(head, sp), constant(0));
    emit_move(out, WIDE, in_register(new_head), NODE_FIELD(head, call.next));
    uint8_t *has_returned = emit_skip(out);

    land(out, other_sp);
    land(out, other_pc);
    uint8_t *stays = NULL;
    if (!returns) { /* A switch statement or a tail call stays within the innermost call. */
        emit_move(out, NARROW, in_register(spare), NODE_FIELD(head, has_switched));
        uint8_t *has_switched = emit_skip_if(out, NARROW, spare, IF_UNEQUAL, constant(0));
        emit_move(out, WIDE, in_register(new_head), in_register(head));
        stays = emit_skip_if(out, NARROW, guest_sp, IF_NOT_ABOVE, NODE_FIELD(head, sp));
        land(out, has_switched);
    }
    emit_search(out);
    if (stays)
        land(out, stays);
    land(out, has_returned);
}

bool chain_emit_preparation(struct emitter *out, const struct machine *machine, uint32_t word,
                            uint64_t pc, uint64_t next_pc)
{
    /* A call of the very next instruction only reads the PC, and never returns. */
    bool is_direct = bits(word, 6, 0) == JAL;
    if (!machine->chain.table ||
        (is_direct && (!is_call(word) || pc + j_immediate(word) == next_pc)))
        return false;
    emit_move(out, NARROW, in_register(guest_sp), MACHINE_FIELD(x[REG_SP]));
    if (is_call(word))
        emit_new_node(out, &machine->chain, pc, next_pc);
    else
        emit_return_or_jump(out, is_return(word));
    return true;
}

void chain_emit_switch(struct emitter *out)
{
    emit_move(out, WIDE, in_register(head), in_register(new_head));
}

void chain_emit_before_new_sp(struct emitter *out, const struct machine *machine)
{
    if (!machine->chain.table)
        return;
    emit_move(out, WIDE, in_register(guest_sp), MACHINE_FIELD(x[REG_SP]));
    emit_move(out, WIDE, MACHINE_FIELD(chain.saved), in_register(guest_sp));
}

/* Unless the function has only shrunk its own frame, its next jump may resume other calls. */
void chain_emit_after_new_sp(struct emitter *out, const struct machine *machine)
{
    if (!machine->chain.table)
        return;
    emit_move(out, NARROW, in_register(guest_sp), MACHINE_FIELD(x[REG_SP]));
    uint8_t *is_lower = emit_skip_if(out, NARROW, guest_sp, IF_BELOW, MACHINE_FIELD(chain.saved));
    uint8_t *is_in_frame = emit_skip_if(out, NARROW, guest_sp, IF_NOT_ABOVE, NODE_FIELD(head, sp));
    land(out, is_lower);
    emit_move(out, NARROW, NODE_FIELD(head, has_switched), constant(true));
    land(out, is_in_frame);
}
