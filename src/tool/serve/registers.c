#include "tool/serve/registers.h"

#include "tool/common/tool.h"
#include "tool/serve/instructions.h"

#include <elf.h>

enum {
    ARM_USER_MODE = 0x10,
    ARM_THUMB_BIT = 0x20
};

static const struct jitsym_register *declaration_of(struct target *target, struct cpu *cpu,
                                                    size_t index)
{
    const struct model *model = &target->model;
    if (!cpu->declarations || cpu->declarations_serial != target->library.serial) {
        free((void *)cpu->declarations);
        cpu->declarations = allocate(model->registers.count, sizeof *cpu->declarations);
        for (size_t i = 0; i < model->registers.count; i++)
            cpu->declarations[i] = model_declaration(model, i, cpu->self.context);
        cpu->declarations_serial = target->library.serial;
    }
    const struct jitsym_register *declared = cpu->declarations[index];
    return declared && declared->size <= LARGEST_REGISTER ? declared : NULL;
}

/* The next of the block's variables that stands for a register at the CPU's position. */
static bool next_cached(struct target *target, const struct cpu *cpu, size_t *next,
                        struct variable *found)
{
    const struct translation *block =
        cpu->position.is_changed ? NULL : cpus_block(&target->cpus, cpu);
    if (!block)
        return false;
    const struct block *head = &block->head;
    uint64_t variables = block->record + ((const char *)block_variables(head) - (const char *)head);
    uint64_t offset = frame_address(&cpu->position.frame) - head->start;
    while (*next < head->variable_count) {
        process_read(target->process, variables + (*next)++ * sizeof *found, found, sizeof *found);
        if (found->guest_register &&
            found->guest_register <= block->context->owner.register_count &&
            offset >= found->start && offset < found->end)
            return true;
    }
    return false;
}

static bool read_cached(struct target *target, const struct cpu *cpu,
                        const struct variable *variable, unsigned char *out, size_t size)
{
    const struct block_frame *frame = &cpu->position.frame;
    bool is_in_memory = variable->flags & JITSYM_VARIABLE_IN_MEMORY;
    if (variable->flags & JITSYM_VARIABLE_STALE)
        return false;
    if (variable->reg >= MOST_DWARF_REGISTERS || !(frame->known >> variable->reg & 1))
        return !is_in_memory && frame->kind == FRAME_INNERMOST &&
               target->process->type->read_vector(target->process, cpu->self.thread, variable->reg,
                                                  out, size);
    const uint64_t *value = &frame->registers[variable->reg];
    if (is_in_memory)
        return process_read(target->process, *value + variable->offset, out, size);
    if (size <= sizeof *value)
        memcpy(out, value, size);
    return size <= sizeof *value;
}

/* In the host's byte order, and at the declared size. */
static bool read_declared(struct target *target, const struct cpu *cpu,
                          const struct jitsym_register *declared, unsigned char *out)
{
    struct variable variable;
    for (size_t next = 0; next_cached(target, cpu, &next, &variable);) {
        if (&cpu->self.context->owner.registers[variable.guest_register - 1] == declared)
            return read_cached(target, cpu, &variable, out, declared->size);
    }
    uint64_t home;
    return !cpu->position.is_stale && cpus_home_of(cpu, declared, &home) &&
           process_read(target->process, home, out, declared->size);
}

/* Both ways between the guest's byte order and the host's, which is little-endian. */
static void copy_in_order(const struct model *model, unsigned char *to, const unsigned char *from,
                          size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = from[model->identity.is_big_endian ? size - 1 - i : i];
}

static bool is_thumb(struct target *target, const struct cpu *cpu, uint64_t pc)
{
    const struct shown_file *shown = files_at(&target->files, pc);
    if (shown && !shown->file->has_arm_modes)
        elf_facts_arm_modes(shown->file->path, &shown->file->arm_modes);
    if (shown) {
        shown->file->has_arm_modes = true;
        const struct arm_mode *mode = vector_last_at_or_below(
            &shown->file->arm_modes, model_address(&target->model, pc - shown->bias));
        if (mode)
            return mode->is_thumb;
    }
    /* Without symbols, only Thumb code has instructions between the multiples of 4. */
    const struct translation *block = cpus_block(&target->cpus, cpu);
    for (uint32_t i = 0; block && i < block->head.insn_count; i++)
        pc |= insn_is_start(&block_insns(&block->head)[i]) ? block_insns(&block->head)[i].guest_pc
                                                           : 0;
    return pc & 2;
}

static bool read_fallback(struct target *target, const struct cpu *cpu,
                          const struct described_register *described, unsigned char *out)
{
    const struct model *model = &target->model;
    uint64_t value = 0;
    if (described->fallback == FALLBACK_PC) {
        value = model_address_for_gdb(model, cpu->position.shown_pc);
    } else if (described->fallback == FALLBACK_ARM_MODE) {
        value = ARM_USER_MODE | (is_thumb(target, cpu, cpu->position.shown_pc) ? ARM_THUMB_BIT : 0);
    } else if (described->fallback != FALLBACK_ZERO) {
        return false;
    }
    model_store_number(model, out, described->size, value);
    return true;
}

bool registers_read(struct target *target, struct cpu *cpu, size_t index, unsigned char *out)
{
    const struct described_register *described = &target->model.registers.items[index];
    const struct jitsym_register *declared = declaration_of(target, cpu, index);
    unsigned char value[LARGEST_REGISTER] = {0};
    if (described->fallback == FALLBACK_PC || !declared ||
        !read_declared(target, cpu, declared, value))
        return read_fallback(target, cpu, described, out);
    if (declared->flags & JITSYM_REGISTER_SIGNED && value[declared->size - 1] & 0x80)
        memset(value + declared->size, 0xff, sizeof value - declared->size);
    copy_in_order(&target->model, out, value, described->size);
    return true;
}

bool registers_read_number(struct target *target, struct cpu *cpu, size_t index, uint64_t *value)
{
    unsigned char bytes[LARGEST_REGISTER];
    if (index >= target->model.registers.count || !registers_read(target, cpu, index, bytes))
        return false;
    *value = model_number(&target->model, bytes, target->model.registers.items[index].size);
    return true;
}

static bool is_at_first_start(struct target *target, const struct cpu *cpu)
{
    const struct translation *block = cpus_block(&target->cpus, cpu);
    if (!block || cpu->position.kind != POSITION_START)
        return false;
    for (uint32_t i = 0; i < cpu->position.instruction; i++) {
        if (instruction_is_start(&block->head, i))
            return false;
    }
    return true;
}

static const char *obstacle_to_change(struct target *target, const struct cpu *cpu)
{
    const struct position *position = &cpu->position;
    if (!target->tracee)
        return "a core cannot be changed";
    if (position->is_changed)
        return NULL;
    if (position->kind != POSITION_START && !position->can_restart)
        return "the guest is in a system call or in the middle of an instruction; `stepi` first";
    if (position->is_stale)
        return "the emulator's registers are stale at this instruction";
    if (position->is_mid_branch)
        return "the guest is between a branch and its delay slot; `stepi` first";
    struct variable variable;
    unsigned char value[LARGEST_REGISTER];
    for (size_t next = 0; next_cached(target, cpu, &next, &variable);) {
        const struct jitsym_register *declared =
            &cpu->self.context->owner.registers[variable.guest_register - 1];
        if (declared->size > sizeof value ||
            !read_cached(target, cpu, &variable, value, declared->size))
            return "some of the emulator's registers are stale at this instruction";
    }
    return NULL;
}

/* The rest of the block may have an old value built in, so the CPU will start over from memory. */
static void bring_registers_home(struct target *target, struct cpu *cpu)
{
    struct variable variable;
    unsigned char value[LARGEST_REGISTER];
    uint64_t home;
    for (size_t next = 0; next_cached(target, cpu, &next, &variable);) {
        const struct jitsym_register *declared =
            &cpu->self.context->owner.registers[variable.guest_register - 1];
        if (read_cached(target, cpu, &variable, value, declared->size) &&
            cpus_home_of(cpu, declared, &home))
            tracee_write(target->tracee, home, value, declared->size);
    }
    cpu->position.is_changed = true;
}

static void set_pc(struct cpu *cpu, uint64_t pc)
{
    struct position *position = &cpu->position;
    if (position->pc != position->shown_pc) {
        cpu->pc_before_call = position->pc;
        cpu->shown_pc_before_call = position->shown_pc;
    }
    position->shown_pc = position->pc = pc;
    if (cpu->pc_before_call && pc == cpu->shown_pc_before_call) {
        position->pc = cpu->pc_before_call;
        cpu->pc_before_call = 0;
    }
    cpu->may_be_in_call = true;
}

static const char *write_declared(struct target *target, struct cpu *cpu,
                                  const struct jitsym_register *declared,
                                  const unsigned char *bytes, size_t size)
{
    unsigned char value[LARGEST_REGISTER];
    uint64_t home;
    struct variable variable;
    if (!cpus_home_of(cpu, declared, &home))
        return "the place of that register is not known here";
    if (cpu->self.context->machine.leave)
        bring_registers_home(target, cpu);
    else if (cpu->position.kind != POSITION_AWAY &&
             (!is_at_first_start(target, cpu) || next_cached(target, cpu, &(size_t){0}, &variable)))
        return "the block may have the old value built in, and the emulator's machine has no "
               "`leave`";
    copy_in_order(&target->model, value, bytes, size);
    if (size < declared->size) {
        bool is_negative =
            declared->flags & JITSYM_REGISTER_SIGNED && size && value[size - 1] & 0x80;
        memset(value + size, is_negative ? 0xff : 0, declared->size - size);
    }
    /* A wider float register keeps its upper part, which the debugger knows nothing of. */
    size = size < declared->size && declared->flags & JITSYM_REGISTER_FLOAT ? size : declared->size;
    return tracee_write(target->tracee, home, value, size) ? NULL : "its memory cannot be written";
}

bool registers_is_of_control(const struct model *model, size_t index)
{
    return model->registers.items[index].fallback == FALLBACK_PC ||
           index == model_register_named(model, model->architecture->stack_pointer);
}

const char *registers_write(struct target *target, struct cpu *cpu, size_t index,
                            const unsigned char *bytes)
{
    const struct described_register *described = &target->model.registers.items[index];
    const struct jitsym_register *declared = declaration_of(target, cpu, index);
    unsigned char present[LARGEST_REGISTER];
    bool is_void = described->fallback == FALLBACK_ZERO || described->fallback == FALLBACK_IGNORED;
    if ((registers_read(target, cpu, index, present) &&
         memcmp(present, bytes, described->size) == 0) ||
        (is_void && (!declared || described->number == 0)))
        return NULL;
    const char *obstacle = obstacle_to_change(target, cpu);
    if (obstacle)
        return obstacle;
    /* gdb moves the stack first, and takes its other writes back if that fails. */
    if (!cpu->self.context->machine.leave && registers_is_of_control(&target->model, index))
        return "calls, `return` and `jump` need `leave` in the emulator's struct jitsym_machine";
    if (described->fallback != FALLBACK_PC)
        return declared ? write_declared(target, cpu, declared, bytes, described->size)
                        : "the emulator has not declared that register";
    bring_registers_home(target, cpu);
    set_pc(cpu, model_code_address(&target->model,
                                   model_number(&target->model, bytes, described->size)));
    return NULL;
}

/* The emulator may keep a mode in the lowest bit, and a 32-bit PC with its sign extended. */
void registers_store_pc(struct target *target, struct cpu *cpu)
{
    const struct jitsym_register *declared = &cpu->self.context->machine.pc;
    size_t size = declared->size < sizeof(uint64_t) ? declared->size : sizeof(uint64_t);
    uint64_t home;
    uint64_t before = 0;
    if (!cpus_home_of(cpu, declared, &home) || !process_read(target->process, home, &before, size))
        return;
    uint64_t pc = cpu->position.pc | (before & target->model.architecture->has_mode_bit);
    if (target->model.identity.word_size == sizeof(int32_t) &&
        (declared->flags & JITSYM_REGISTER_SIGNED || target->model.identity.machine == EM_MIPS))
        pc = (int32_t)pc;
    tracee_write(target->tracee, home, &pc, size);
}
