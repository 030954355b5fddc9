#include "chain.h"

#include "symbols.h"

enum {
    NODE_SIZE = sizeof(struct chain_node),
    DEEPEST_CHECK = 256,
    /* Calls that share a stack pointer push their nodes down, by less than this many bytes. */
    REACH = 4096
};

void chain_open(struct cpu *cpu, const uint8_t *caller)
{
    struct chain *chain = &cpu->chain;
    void *bottom;
    chain->table = symbols_call_table(&bottom, &chain->stack);
    if (!chain->table)
        return;
    chain->head = chain->bottom = bottom;
    chain->bottom->call.token = caller; /* the trampoline links it to the host's frames */
}

/* A node's place follows from the stack pointer, so that it can be found from any other stack. */
static struct chain_node *node_at(const struct chain *chain, uint32_t place)
{
    return (void *)(chain->table + (place & -NODE_SIZE));
}

void chain_call(struct cpu *cpu, uint32_t return_pc, const void *token)
{
    struct chain *chain = &cpu->chain;
    const uint32_t sp = cpu->r[REG_SP];
    struct chain_node *node = node_at(chain, sp * 4);
    /*
     * A caller that has not moved its stack pointer finds the place taken. A host that has given us
     * a stack wants each node below the head, also that of a call on another of the guest's stacks.
     */
    if ((uintptr_t)node - (uintptr_t)chain->head < (chain->stack ? UINT32_MAX : REACH))
        node = node_at(chain, (uintptr_t)chain->head - (uintptr_t)chain->table - NODE_SIZE);
    *node = (struct chain_node){{chain->head, token}, sp, return_pc, chain->head->return_pc, false};
    chain->head = node;
}

/* A longjmp lands elsewhere than the call at its stack pointer returns to, so any PC may do. */
static struct chain_node *find_call(const struct chain *chain, uint32_t sp, uint32_t pc)
{
    struct chain_node *outermost = NULL;
    for (uint32_t below = 0; below < REACH; below += NODE_SIZE) {
        struct chain_node *node = node_at(chain, sp * 4 - below);
        if (node->sp != sp || !node->call.next)
            continue;
        if (node->return_pc == pc)
            return node;
        outermost = outermost ? outermost : node;
    }
    return outermost;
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

void chain_jump(struct cpu *cpu, uint32_t is_return, const void *unused)
{
    (void)unused;
    struct chain *chain = &cpu->chain;
    const uint32_t sp = cpu->r[REG_SP];
    struct chain_node *call = chain->head;
    if (call == chain->bottom || call->sp != sp || call->return_pc != cpu->branch_target) {
        if (!is_return && !call->has_switched && sp <= call->sp)
            return; /* a switch statement or a tail call */
        call = find_call(chain, sp, cpu->branch_target);
        if (call)
            drop_dead_callers(chain, call);
    }
    if (call) {
        call->sp = 0;
        chain->head = (struct chain_node *)call->call.next;
    } else {
        chain->bottom->sp = sp; /* so that jumps within this function need no search */
        chain->bottom->has_switched = false;
        chain->head = chain->bottom;
    }
}

/* Unless the function has only shrunk its own frame, its next jump may resume other calls. */
void chain_check_stack(struct cpu *cpu, uint32_t unused, const void *also_unused)
{
    (void)unused;
    (void)also_unused;
    struct chain *chain = &cpu->chain;
    if (cpu->r[REG_SP] < chain->old_sp || cpu->r[REG_SP] > chain->head->sp)
        chain->head->has_switched = true;
}
