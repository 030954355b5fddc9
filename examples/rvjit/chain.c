#include "chain.h"

#include "instruction.h"
#include "symbols.h"

enum {
    NODE_SIZE = sizeof(struct chain_node),
    DEEPEST_CHECK = 256,
    /* Calls that share a stack pointer push their nodes down, by less than this many bytes. */
    REACH = 4096,
    SP = offsetof(struct chain_node, sp),
    RETURN_PC = offsetof(struct chain_node, return_pc),
    NEXT_RETURN_PC = offsetof(struct chain_node, next_return_pc),
    HAS_SWITCHED = offsetof(struct chain_node, has_switched),
    JB = 0x72,
    JAE = 0x73,
    JNE = 0x75,
    JBE = 0x76,
    JMP = 0xeb
};

void chain_open(struct machine *machine, const uint8_t *caller)
{
    struct chain *chain = &machine->chain;
    chain->table = symbols_call_table();
    /* The prologue links this node to the host's frames. No jump goes to an odd address. */
    chain->bottom = (struct chain_node){.call.token = caller, .return_pc = UINT32_MAX};
    chain->head = &chain->bottom;
}

/* While a coroutine was suspended, the calls that started it may have ended. */
static void drop_dead_callers(struct chain *chain, struct chain_node *node)
{
    for (int depth = 0; depth < DEEPEST_CHECK; depth++) {
        struct chain_node *next = (struct chain_node *)node->call.next;
        if ((uintptr_t)next - (uintptr_t)chain->table > JITSYM_CALL_MASK || !next->sp ||
            next->return_pc != node->next_return_pc) {
            node->call.next = &chain->bottom;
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
        chain->bottom.sp = sp; /* so that jumps within this function need no search */
        chain->bottom.has_switched = false;
        return &chain->bottom;
    }
    drop_dead_callers(chain, found);
    found->sp = 0;
    return (struct chain_node *)found->call.next;
}

void chain_emit_entry(struct emitter *out, const struct machine *machine)
{
    if (!machine->chain.table)
        return;
    emit_store(out, offsetof(struct machine, chain.bottom.call.next), RBP);
    emit_load(out, RBP, offsetof(struct machine, chain.head));
}

void chain_emit_exit(struct emitter *out, const struct machine *machine)
{
    if (machine->chain.table)
        emit_store(out, offsetof(struct machine, chain.head), RBP);
}

static void emit_add_table(struct emitter *out)
{
    EMIT(out, REX_W, 0x03); /* add rdx, table */
    emit_field(out, RDX, offsetof(struct machine, chain.table));
}

/* The node's place follows from the stack pointer, so that it can be found from any other stack. */
static void emit_new_node(struct emitter *out, uint64_t pc, uint64_t next_pc)
{
    EMIT(out, 0x8d, 0x14, 0xb5, 0, 0, 0, 0);    /* lea edx, [4 * rsi] */
    EMIT(out, 0x83, 0xe2, (uint8_t)-NODE_SIZE); /* and edx, -NODE_SIZE */
    emit_add_table(out);

    /* A caller that has not moved its stack pointer finds the place taken. */
    EMIT(out, REX_W, 0x89, 0xd7, REX_W, 0x29, 0xef); /* mov rdi, rdx; sub rdi, rbp */
    EMIT(out, REX_W, 0x81, 0xff);                    /* cmp rdi, REACH */
    emit_u32(out, REACH);
    uint8_t *is_free = emit_skip(out, JAE);
    EMIT(out, 0x8d, 0x55, (uint8_t)-NODE_SIZE); /* lea edx, [rbp - NODE_SIZE] */
    EMIT(out, 0x2b);                            /* sub edx, table: it wraps within the table */
    emit_field(out, RDX, offsetof(struct machine, chain.table));
    emit_add_table(out);
    land(out, is_free);

    emit_constant(out, RDI, (intptr_t)symbols_call_token(pc));
    EMIT(out, REX_W, 0x89, 0x2a);       /* mov [rdx], rbp */
    EMIT(out, REX_W, 0x89, 0x7a, 0x08); /* mov [rdx + 8], rdi */
    EMIT(out, 0x89, 0x72, SP);          /* mov [rdx + SP], esi */
    EMIT(out, 0xc7, 0x42, RETURN_PC);   /* mov dword [rdx + RETURN_PC], next_pc */
    emit_u32(out, next_pc);
    EMIT(out, 0x8b, 0x7d, RETURN_PC);             /* mov edi, [rbp + RETURN_PC] */
    EMIT(out, REX_W, 0x89, 0x7a, NEXT_RETURN_PC); /* and from rdi, which clears has_switched too */
}

static void emit_search(struct emitter *out)
{
    emit_store(out, offsetof(struct machine, chain.saved), RAX);
    EMIT(out, 0x89, 0xc2, REX_W, 0x8d); /* mov edx, eax; lea rdi, chain */
    emit_field(out, RDI, offsetof(struct machine, chain));
    emit_constant(out, RAX, (intptr_t)chain_return);
    EMIT(out, 0xff, 0xd0, REX_W, 0x89, 0xc2); /* call rax; mov rdx, rax */
    emit_load(out, RAX, offsetof(struct machine, chain.saved));
}

static void emit_indirect_jump(struct emitter *out, bool returns)
{
    EMIT(out, 0x3b, 0x75, SP); /* cmp esi, [rbp + SP] */
    uint8_t *other_sp = emit_skip(out, JNE);
    EMIT(out, 0x3b, 0x45, RETURN_PC); /* cmp eax, [rbp + RETURN_PC] */
    uint8_t *other_pc = emit_skip(out, JNE);
    EMIT(out, 0xc7, 0x45, SP, 0, 0, 0, 0); /* mov dword [rbp + SP], 0 */
    EMIT(out, REX_W, 0x8b, 0x55, 0x00);    /* mov rdx, [rbp] */
    uint8_t *has_returned = emit_skip(out, JMP);

    land(out, other_sp);
    land(out, other_pc);
    uint8_t *stays = NULL;
    if (!returns) { /* A switch statement or a tail call stays within the innermost call. */
        EMIT(out, 0x83, 0x7d, HAS_SWITCHED, 0); /* cmp dword [rbp + HAS_SWITCHED], 0 */
        uint8_t *has_switched = emit_skip(out, JNE);
        EMIT(out, REX_W, 0x89, 0xea, 0x3b, 0x75, SP); /* mov rdx, rbp; cmp esi, [rbp + SP] */
        stays = emit_skip(out, JBE);
        land(out, has_switched);
    }
    emit_search(out);
    if (stays)
        land(out, stays);
    land(out, has_returned);
}

/* Leaves the chain's new head in rdx. */
bool chain_emit_preparation(struct emitter *out, const struct machine *machine, uint32_t word,
                            uint64_t pc, uint64_t next_pc)
{
    /* A call of the very next instruction only reads the PC, and never returns. */
    bool is_direct = bits(word, 6, 0) == JAL;
    if (!machine->chain.table ||
        (is_direct && (!is_call(word) || pc + j_immediate(word) == next_pc)))
        return false;
    emit_load(out, RSI, offsetof(struct machine, x[REG_SP]));
    if (is_call(word))
        emit_new_node(out, pc, next_pc);
    else
        emit_indirect_jump(out, is_return(word));
    return true;
}

void chain_emit_switch(struct emitter *out)
{
    EMIT(out, REX_W, 0x89, 0xd5); /* mov rbp, rdx */
}

void chain_emit_before_new_sp(struct emitter *out, const struct machine *machine)
{
    if (!machine->chain.table)
        return;
    emit_load(out, RSI, offsetof(struct machine, x[REG_SP]));
    emit_store(out, offsetof(struct machine, chain.saved), RSI);
}

/* Unless the function has only shrunk its own frame, its next jump may resume other calls. */
void chain_emit_after_new_sp(struct emitter *out, const struct machine *machine)
{
    if (!machine->chain.table)
        return;
    emit_load(out, RSI, offsetof(struct machine, x[REG_SP]));
    EMIT(out, 0x3b); /* cmp esi, the old one */
    emit_field(out, RSI, offsetof(struct machine, chain.saved));
    uint8_t *is_lower = emit_skip(out, JB);
    EMIT(out, 0x3b, 0x75, SP); /* cmp esi, [rbp + SP] */
    uint8_t *is_in_frame = emit_skip(out, JBE);
    land(out, is_lower);
    EMIT(out, 0xc6, 0x45, HAS_SWITCHED, 1); /* mov byte [rbp + HAS_SWITCHED], 1 */
    land(out, is_in_frame);
}
