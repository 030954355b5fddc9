#include "tool/serve/cpus.h"

#include "tool/common/tool.h"
#include "tool/serve/instructions.h"

enum {
    NO_BASE = -1,
    LONGEST_BRANCH = 4 /* with a delay slot, in bytes */
};

/* The host register that points to a CPU inside blocks. The library has checked that it is one. */
static int base_of(const struct remote_context *context)
{
    const struct guest_machine *machine = &context->machine;
    if (machine->pc.size && !(machine->pc.flags & JITSYM_REGISTER_ABSOLUTE))
        return machine->pc.base;
    for (size_t i = 0; i < context->owner.register_count; i++) {
        const struct jitsym_register *declared = &context->owner.registers[i];
        if (!(declared->flags & JITSYM_REGISTER_ABSOLUTE) &&
            (!machine->numbers || machine->numbers[i] != JITSYM_NO_NUMBER))
            return declared->base;
    }
    return NO_BASE;
}

static bool read_frame_register(const struct block_frame *frame, unsigned number, uint64_t *value)
{
    if (number >= MOST_DWARF_REGISTERS || !(frame->known >> number & 1))
        return false;
    *value = frame->registers[number];
    return true;
}

bool cpus_home_of(const struct cpu *cpu, const struct jitsym_register *declared, uint64_t *address)
{
    uint64_t base = cpu->self.address;
    if (declared->flags & JITSYM_REGISTER_ABSOLUTE)
        base = 0;
    else if (declared->base != base_of(cpu->self.context) &&
             !read_frame_register(&cpu->position.frame, declared->base, &base))
        return false;
    *address = base + declared->offset;
    return true;
}

bool cpus_read_stored_pc(const struct cpus *cpus, const struct cpu *cpu, uint64_t *pc)
{
    const struct jitsym_register *declared = &cpu->self.context->machine.pc;
    uint64_t address;
    *pc = 0;
    if (!declared->size || !cpus_home_of(cpu, declared, &address) ||
        !process_read(cpus->library->process, address, pc,
                      declared->size < sizeof *pc ? declared->size : sizeof *pc))
        return false;
    *pc = model_code_address(cpus->memory->model, *pc);
    return true;
}

/* Where all registers are absolute there is one CPU, whatever address has been noted for it. */
static struct cpu *find_cpu(const struct cpus *cpus, const struct remote_context *context,
                            uint64_t address)
{
    FOR_EACH (cpu, cpus) {
        if ((*cpu)->self.context == context &&
            ((*cpu)->self.address == address || base_of(context) == NO_BASE))
            return *cpu;
    }
    return NULL;
}

static struct cpu *find_or_add_cpu(struct cpus *cpus, struct remote_context *context,
                                   uint64_t address)
{
    struct cpu *cpu = find_cpu(cpus, context, address);
    if (cpu)
        return cpu;
    cpu = allocate(1, sizeof *cpu);
    *cpu = (struct cpu){.self = {.context = context, .address = address},
                        .id = ++cpus->last_id,
                        .is_new = true,
                        .action = cpus->locks_new ? ACTION_NONE : ACTION_CONTINUE,
                        .run_count = UINT64_MAX};
    append(cpus, cpu);
    return cpu;
}

static uint64_t run_count_of(const struct cpus *cpus, struct thread *thread)
{
    return cpus->memory->tracee ? traced(thread)->run_count : 0;
}

/* Any other CPU that the thread has run now waits for its turn. */
static void give_thread(struct cpus *cpus, struct cpu *cpu, struct thread *thread)
{
    FOR_EACH (other, cpus)
        (*other)->self.is_waiting |= (*other)->thread_id == thread->id;
    cpu->self.is_waiting = false;
    cpu->self.thread = thread;
    cpu->thread_id = thread->id;
}

const struct translation *cpus_block(const struct cpus *cpus, const struct cpu *cpu)
{
    const struct position *position = &cpu->position;
    const struct translation *block =
        position->kind == POSITION_AWAY ? NULL
                                        : blocks_at(cpus->library, frame_address(&position->frame));
    return block && position->instruction < block->head.insn_count ? block : NULL;
}

static bool is_slot_of(struct cpus *cpus, const struct cpu *cpu, const struct block *block,
                       uint32_t slot, uint32_t branch)
{
    const struct model *model = cpus->memory->model;
    if (!model->architecture->delayed_branch_size || slot == NO_INSTRUCTION ||
        branch == NO_INSTRUCTION)
        return false;
    uint64_t pc = block_insns(block)[branch].guest_pc;
    uint64_t distance = block_insns(block)[slot].guest_pc - pc;
    unsigned char code[LONGEST_BRANCH];
    return distance <= LONGEST_BRANCH &&
           memory_read(cpus->memory, &cpu->self, model_address(model, pc), code, sizeof code) ==
               sizeof code &&
           model->architecture->delayed_branch_size(code, model->identity.is_big_endian) ==
               distance;
}

/* An emulator may run a delay slot before its branch, after it, or in the middle of it. */
static void set_instruction(struct cpus *cpus, struct cpu *cpu, const struct block *block,
                            uint32_t index)
{
    struct position *position = &cpu->position;
    const struct jitsym_insn *insns = block_insns(block);
    uint32_t before = instruction_beside(block, index, -1);
    uint32_t after = instruction_beside(block, index, 1);
    uint32_t branch = is_slot_of(cpus, cpu, block, index, before)  ? before
                      : is_slot_of(cpus, cpu, block, index, after) ? after
                                                                   : NO_INSTRUCTION;
    position->instruction = index;
    position->is_stale = insns[index].flags & JITSYM_INSN_STALE_REGISTERS;
    position->is_in_delay_slot = branch != NO_INSTRUCTION;
    position->is_mid_branch =
        position->is_in_delay_slot || is_slot_of(cpus, cpu, block, before, index);
    position->is_reported = false;
    /* As the processor itself does at a fault, and as gdb needs it for its next step. */
    if (position->is_in_delay_slot && position->kind == POSITION_INSIDE)
        index = branch;
    position->has_pc = true;
    position->pc = position->shown_pc =
        model_code_address(cpus->memory->model, insns[index].guest_pc);
}

void cpus_move_to(struct cpus *cpus, struct cpu *cpu, uint32_t instruction)
{
    const struct translation *block = cpus_block(cpus, cpu);
    cpu->position.kind = POSITION_START;
    set_instruction(cpus, cpu, &block->head, instruction);
}

void cpus_move_inside(struct cpus *cpus, struct cpu *cpu, uint64_t address)
{
    const struct translation *translation =
        blocks_at(cpus->library, frame_address(&cpu->position.frame));
    if (!translation || !translation->head.insn_count)
        return;
    const struct block *block = &translation->head;
    uint32_t index = instruction_around(block, address);
    cpu->position.kind = POSITION_INSIDE;
    cpu->position.is_approximate = block_insns(block)[index].flags & JITSYM_INSN_NO_PC;
    while (index && block_insns(block)[index].flags & JITSYM_INSN_NO_PC)
        index--;
    while (index + 1 < block->insn_count && block_insns(block)[index].flags & JITSYM_INSN_NO_PC)
        index++;
    set_instruction(cpus, cpu, block, index);
}

/* NULL if it is of another kind, or the frame has lost its pointer and nothing else says it. */
static struct cpu *cpu_in_frame(struct cpus *cpus, struct thread *thread,
                                const struct block_frame *frame, const struct translation *block)
{
    struct remote_context *context = block->context;
    int base = base_of(context);
    uint64_t address = 0;
    struct cpu *cpu = cpus_of_thread(cpus, thread->id);
    if (!model_fits(cpus->memory->model, context))
        return NULL;
    /* An epilogue may have restored that register, so just anywhere it brings no new CPU. */
    bool may_be_new = frame->kind != FRAME_INNERMOST || signal_is_fault(thread->signal.si_signo) ||
                      instruction_starting_at(&block->head, frame->pc, 0) != NO_INSTRUCTION ||
                      (!cpu && !cpus->memory->tracee);
    if ((base == NO_BASE || read_frame_register(frame, base, &address)) &&
        (may_be_new || find_cpu(cpus, context, address)))
        cpu = find_or_add_cpu(cpus, context, address);
    if (!cpu || cpu->self.context != context)
        return NULL;
    give_thread(cpus, cpu, thread);
    cpu->self.space = block->head.space;
    cpu->run_count = run_count_of(cpus, thread);
    cpu->position = (struct position){POSITION_START, .frame = *frame};
    return cpu;
}

struct cpu *cpus_meet(struct cpus *cpus, struct thread *thread, const struct translation *block,
                      uint32_t instruction)
{
    const struct block_frame frame = stack_find_block(&cpus->walker, thread);
    struct cpu *cpu = cpu_in_frame(cpus, thread, &frame, block);
    if (cpu)
        set_instruction(cpus, cpu, &block->head, instruction);
    return cpu;
}

bool cpus_is_in_block(const struct cpu *cpu, const struct thread *thread,
                      const struct translation *block)
{
    int base = base_of(block->context);
    return cpu->self.context == block->context &&
           (base == NO_BASE || base >= host_cpu->dwarf_count ||
            thread->registers.words[host_cpu->by_dwarf_number[base]] == cpu->self.address);
}

/* Puts the CPU that the thread runs in a block, if it runs one, at its place there. */
static void find_in_block(struct cpus *cpus, struct thread *thread)
{
    const struct block_frame frame = stack_find_block(&cpus->walker, thread);
    const struct translation *block =
        frame.kind == FRAME_NONE ? NULL : blocks_at(cpus->library, frame_address(&frame));
    struct cpu *cpu = block ? cpu_in_frame(cpus, thread, &frame, block) : NULL;
    if (!cpu)
        return;
    uint32_t start = instruction_starting_at(&block->head, frame.pc, 0);
    if (frame.kind == FRAME_INNERMOST && start != NO_INSTRUCTION)
        set_instruction(cpus, cpu, &block->head, start);
    else
        cpus_move_inside(cpus, cpu, frame_address(&frame));
}

static bool has_moved(const struct cpus *cpus, const struct cpu *cpu)
{
    return cpu->run_count != run_count_of(cpus, cpu->self.thread);
}

static void take_note(struct cpus *cpus, const struct noted_cpu *note)
{
    if (!model_fits(cpus->memory->model, note->context))
        return;
    struct cpu *cpu = find_or_add_cpu(cpus, note->context, note->address);
    /* One that has moved to another thread still waits on its earlier one. */
    if (cpu->self.thread && (note->is_waiting || !has_moved(cpus, cpu)))
        return;
    bool is_settled =
        cpu->thread_id == note->thread->id && cpu->run_count == run_count_of(cpus, note->thread);
    cpu->is_noted = true;
    cpu->self.thread = note->thread;
    if (is_settled)
        return;
    cpu->self = *note;
    cpu->thread_id = note->thread->id;
    cpu->run_count = UINT64_MAX;
}

static void free_cpu(struct cpu *cpu)
{
    free((void *)cpu->declarations);
    free(cpu);
}

static void find_threads(struct cpus *cpus)
{
    struct process *process = cpus->library->process;
    FOR_EACH (each, cpus) {
        struct cpu *cpu = *each;
        bool is_kept = !cpu->is_noted && model_fits(cpus->memory->model, cpu->self.context);
        cpu->self.thread = is_kept ? process_thread(process, cpu->thread_id) : NULL;
    }
    noted_cpu_vector notes = {0};
    library_read_cpus(cpus->library, &notes);
    for (size_t i = notes.count; i--;) /* the oldest is last */
        take_note(cpus, &notes.items[i]);
    vector_free(&notes);
}

static bool is_placed(struct cpus *cpus, struct thread *thread)
{
    FOR_EACH (cpu, cpus) {
        if ((*cpu)->thread_id == thread->id && !(*cpu)->self.is_waiting &&
            (*cpu)->run_count == run_count_of(cpus, thread)) {
            give_thread(cpus, *cpu, thread);
            return true;
        }
    }
    return false;
}

void cpus_update(struct cpus *cpus)
{
    find_threads(cpus);
    FOR_EACH (thread, &cpus->library->process->threads) {
        if (!is_placed(cpus, *thread))
            find_in_block(cpus, *thread);
    }
    for (size_t i = cpus->count; i--;) {
        struct cpu *cpu = cpus->items[i];
        if (!cpu->self.thread) {
            free_cpu(cpu);
            vector_remove(cpus, i);
        } else if (has_moved(cpus, cpu)) {
            struct position *position = &cpu->position;
            *position = (struct position){.kind = POSITION_AWAY};
            position->has_pc = cpus_read_stored_pc(cpus, cpu, &position->pc);
            position->shown_pc = position->pc;
            cpu->run_count = run_count_of(cpus, cpu->self.thread);
        }
    }
}

bool cpus_has_locked_sibling(const struct cpus *cpus, const struct cpu *cpu)
{
    FOR_EACH (other, cpus) {
        if ((*other)->thread_id == cpu->thread_id && cpu_is_locked(*other))
            return true;
    }
    return false;
}

bool cpus_must_park(const struct cpus *cpus, const struct cpu *cpu)
{
    FOR_EACH (other, cpus) {
        if ((*other)->thread_id == cpu->thread_id && !cpu_is_locked(*other))
            return false;
    }
    return cpu->is_new;
}

struct cpu *cpus_with_id(const struct cpus *cpus, uint32_t id)
{
    FOR_EACH (cpu, cpus) {
        if ((*cpu)->id == id)
            return *cpu;
    }
    return NULL;
}

struct cpu *cpus_of_thread(const struct cpus *cpus, pid_t thread_id)
{
    FOR_EACH (cpu, cpus) {
        if ((*cpu)->thread_id == thread_id && !(*cpu)->self.is_waiting)
            return *cpu;
    }
    return NULL;
}

void cpus_keep_only(struct cpus *cpus, struct cpu *kept)
{
    FOR_EACH (cpu, cpus) {
        if (*cpu != kept)
            free_cpu(*cpu);
    }
    cpus->count = 0;
    append(cpus, kept);
    cpus->last_id = kept->id = 1;
}

void cpus_clear(struct cpus *cpus)
{
    FOR_EACH (cpu, cpus)
        free_cpu(*cpu);
    vector_free(cpus);
    stack_walker_free(&cpus->walker);
    cpus->last_id = 0;
    cpus->locks_new = false;
}
