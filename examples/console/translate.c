/*
 * The first registers that a block writes go to cache slots. They return to memory before a helper
 * is called, and at the block's end.
 */
#include "translate.h"

#include "chain.h"
#include "helpers.h"
#include "memory.h"
#include "symbols.h"

#define CPU_FIELD(name) ((struct operand){FIELD, offsetof(struct cpu, name)})

static const struct operand result = {RESULT, 0};

struct translator {
    const struct cpu *cpu;
    struct emitter out;
    struct translation *block;
    struct cached_register *slots[CACHE_SLOTS];
    int used_slots, usable_slots;
    uint32_t pc, word; /* of the instruction at hand */

    /* For profiles. */
    uint64_t stack_registers; /* a bit for each that the block has computed from sp */
    bool has_dropped_frame;
};

static uint32_t current_offset(const struct translator *t)
{
    return t->out.at - t->block->code;
}

static struct operand constant(uint32_t value)
{
    return (struct operand){CONSTANT, value};
}

static struct operand in_memory(int number)
{
    return (struct operand){FIELD, offsetof(struct cpu, r) + number * sizeof(uint32_t)};
}

static struct operand place_of(const struct translator *t, int number)
{
    for (int slot = 0; slot < t->used_slots; slot++)
        if (t->slots[slot]->number == number)
            return (struct operand){SLOT, slot};
    return number == REG_ZERO ? constant(0) : in_memory(number);
}

static struct operand source(const struct translator *t, char letter)
{
    int number = operand_register(letter, t->word);
    return number < 0 ? constant(operand_constant(letter, t->word, t->pc)) : place_of(t, number);
}

static void assign(struct translator *t, char letter, struct operand value)
{
    int number = operand_register(letter, t->word);
    if (number == REG_ZERO)
        return;
    struct operand place = place_of(t, number);
    if (place.kind == SLOT || t->used_slots == t->usable_slots) {
        emit_move(&t->out, place, value);
        return;
    }
    int slot = t->used_slots++;
    emit_move(&t->out, (struct operand){SLOT, slot}, value);
    t->slots[slot] = &t->block->cached[t->block->cached_count++];
    *t->slots[slot] = (struct cached_register){number, slot, .start = current_offset(t)};
}

static void write_back(struct translator *t)
{
    for (int slot = 0; slot < t->used_slots; slot++) {
        emit_move(&t->out, in_memory(t->slots[slot]->number), (struct operand){SLOT, slot});
        t->slots[slot]->end = current_offset(t);
    }
    t->used_slots = 0;
}

static void add_mark(struct translator *t, uint32_t pc, bool resumes_branch)
{
    t->block->marks[t->block->mark_count++] = (struct mark){pc, current_offset(t), resumes_branch};
}

static const struct instruction *start_next_instruction(struct translator *t)
{
    t->pc = t->cpu->pc + t->block->guest_size;
    t->word = memory_read_word(t->cpu, t->pc);
    t->block->guest_size += 4;
    add_mark(t, t->pc, false);
    return instruction_decode(t->word);
}

static void exit_to(struct translator *t, struct operand pc)
{
    write_back(t);
    emit_move(&t->out, CPU_FIELD(pc), pc);
    if (pc.kind == CONSTANT)
        emit_linkable_leave(&t->out);
    else
        emit_leave(&t->out);
}

static void call_helper(struct translator *t, helper_function *helper)
{
    write_back(t);
    emit_move(&t->out, CPU_FIELD(pc), constant(t->pc));
    emit_call(&t->out, helper, t->word);
}

static void translate_operation(struct translator *t, const struct instruction *instruction)
{
    const char *operands = instruction->operands;
    switch (instruction->kind) {
    case NO_EFFECT:
        break;
    case COMPUTE:
        if (operand_register(operands[0], t->word) == REG_ZERO)
            break;
        emit_compute(&t->out, instruction->operation, source(t, operands[1]),
                     source(t, operands[2]));
        assign(t, operands[0], result);
        break;
    case LOAD:
    case LOAD_SIGNED:
        emit_compute(&t->out, ADD, source(t, 's'), source(t, 'i'));
        emit_load(&t->out, instruction->size, instruction->kind == LOAD_SIGNED);
        assign(t, 't', result);
        break;
    case STORE:
        emit_compute(&t->out, ADD, source(t, 's'), source(t, 'i'));
        emit_store(&t->out, instruction->size, source(t, 't'));
        break;
    case HELPER:
        call_helper(t, instruction->helper);
        break;
    case BRANCH: /* These come here only from a delay slot. */
    case SYSCALL:
        call_helper(t, helper_unknown);
        break;
    }
}

static uint64_t register_bit(const struct translator *t, char letter)
{
    int number = operand_register(letter, t->word);
    return number > REG_ZERO ? UINT64_C(1) << number : 0;
}

/* Returns whether the instruction sets sp to a value that need not be on the same stack. */
static bool follow_stack_pointer(struct translator *t, const struct instruction *instruction)
{
    const uint64_t sp = UINT64_C(1) << REG_SP;
    const char *operands = instruction->operands;
    bool computes = instruction->kind == COMPUTE;
    if (!computes && instruction->kind != LOAD && instruction->kind != LOAD_SIGNED)
        return false;
    uint64_t written = computes ? register_bit(t, operands[0]) : register_bit(t, 't');
    uint64_t read = computes ? register_bit(t, operands[1]) | register_bit(t, operands[2]) : 0;
    bool is_on_stack = read & (t->stack_registers | sp);
    t->stack_registers = is_on_stack ? t->stack_registers | written : t->stack_registers & ~written;
    if (written == sp && is_on_stack && operands[2] == 'i')
        t->has_dropped_frame = (int32_t)source(t, 'i').value > 0;
    return written == sp && !is_on_stack;
}

/* For an instruction after which the next one runs. */
static void translate_plain(struct translator *t, const struct instruction *instruction)
{
    bool checks_stack = follow_stack_pointer(t, instruction) && t->cpu->chain.table;
    if (checks_stack)
        emit_move(&t->out, CPU_FIELD(chain.old_sp), place_of(t, REG_SP));
    translate_operation(t, instruction);
    if (checks_stack) {
        write_back(t);
        emit_chain_update(&t->out, chain_check_stack, 0, NULL);
    }
}

/* Tells profiles of a call, a tail call or a return by the branch at `pc`, and leaves the block. */
static void take_branch(struct translator *t, uint32_t pc, struct operand target, bool links,
                        bool is_return)
{
    bool is_direct = target.kind == CONSTANT;
    /* A call of the instruction after the slot only reads the PC, and never returns. */
    bool is_call = links && !(is_direct && target.value == pc + 8);
    bool is_tail_call =
        !links && !is_return &&
        (t->has_dropped_frame || (t->block->is_called && is_direct && target.value < t->cpu->pc));
    if (is_call || is_tail_call)
        emit_move(&t->out, CPU_FIELD(called_pc), target);
    if (t->cpu->chain.table && is_call)
        emit_chain_update(&t->out, chain_call, pc + 8, symbols_call_token(pc));
    else if (t->cpu->chain.table && !is_direct)
        emit_chain_update(&t->out, chain_jump, is_return, NULL);
    exit_to(t, target);
}

/* A branch decides before its delay slot runs, and jumps after it, so its code has two parts. */
static void translate_branch(struct translator *t, const struct instruction *branch)
{
    const uint32_t pc = t->pc, after_slot = pc + 8;
    const char *operands = branch->operands;
    struct operand left = source(t, operands[1]), right = source(t, operands[2]);
    struct operand target = source(t, operands[3]);
    bool is_conditional =
        branch->operation != EQUAL || left.kind != right.kind || left.value != right.value;
    bool links = operand_register(operands[0], t->word) != REG_ZERO;
    bool is_return = !links && operand_register(operands[3], t->word) == REG_RA;

    if (is_conditional) {
        emit_compute(&t->out, branch->operation, left, right);
        emit_move(&t->out, CPU_FIELD(branch_is_taken), result);
    }
    if (target.kind != CONSTANT) {
        emit_move(&t->out, CPU_FIELD(branch_target), target);
        target = CPU_FIELD(branch_target);
    }
    assign(t, operands[0], constant(after_slot));

    translate_plain(t, start_next_instruction(t));

    add_mark(t, pc, true);
    write_back(t);
    if (!is_conditional) {
        take_branch(t, pc, target, links, is_return);
        return;
    }
    t->has_dropped_frame = false; /* a conditional branch is no tail call */
    uint8_t *skip = emit_skip_if_zero(&t->out, CPU_FIELD(branch_is_taken));
    take_branch(t, pc, target, links, is_return);
    emit_landing(&t->out, skip);
    exit_to(t, constant(after_slot));
}

static void translate_instructions(struct translator *t, size_t room)
{
    do {
        const struct instruction *instruction = start_next_instruction(t);
        if (instruction->kind == BRANCH) {
            translate_branch(t, instruction);
            return;
        }
        if (instruction->kind == SYSCALL) {
            write_back(t);
            emit_move(&t->out, CPU_FIELD(pc), constant(t->pc));
            emit_move(&t->out, CPU_FIELD(calls_bios), constant(true));
            emit_leave(&t->out);
            return;
        }
        translate_plain(t, instruction);
    } while (t->block->mark_count < LONGEST_BLOCK && room - current_offset(t) >= SMALLEST_ROOM &&
             memory_is_ram(t->pc + 4, 8));
    exit_to(t, constant(t->pc + 4));
}

void translate(const struct cpu *cpu, struct emitter out, size_t room, bool caches_registers,
               struct translation *block)
{
    *block = (struct translation){.code = out.at, .is_called = cpu->pc == cpu->called_pc};
    struct translator t = {cpu, out, block, .usable_slots = caches_registers ? CACHE_SLOTS : 0};

    /* Linked blocks could loop for ever, so each first looks whether it is interrupted. */
    uint8_t *skip = emit_skip_if_zero(&t.out, CPU_FIELD(is_interrupted));
    emit_leave(&t.out);
    emit_landing(&t.out, skip);

    translate_instructions(&t, room);
    block->size = current_offset(&t);
}
