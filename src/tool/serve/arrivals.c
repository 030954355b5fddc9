#include "tool/serve/arrivals.h"

#include "tool/serve/conditions.h"
#include "tool/serve/early_traps.h"
#include "tool/serve/instructions.h"
#include "tool/serve/registers.h"

struct viewpoint {
    struct target *target;
    struct cpu *cpu;
};

static bool read_register(void *data, size_t index, uint64_t *value)
{
    const struct viewpoint *from = data;
    return registers_read_number(from->target, from->cpu, index, value);
}

static bool read_memory(void *data, uint64_t address, size_t size, uint64_t *value)
{
    const struct viewpoint *from = data;
    return memory_read_number(&from->target->memory, &from->cpu->self, address, size, value);
}

static bool may_be_awaited(struct target *target, struct cpu *cpu, uint64_t address)
{
    const struct model *model = &target->model;
    uint64_t sp = 0;
    registers_read_number(target, cpu,
                          model_register_named(model, model->architecture->stack_pointer), &sp);
    return false_hits_must_tell(&target->false_hits, address, cpu->id, sp);
}

static bool stops_at(struct target *target, struct cpu *cpu, const struct breakpoint *breakpoint)
{
    const struct condition_source source = {read_register, read_memory,
                                            &(struct viewpoint){target, cpu}};
    if (!conditions_may_hold(&breakpoint->conditions, &source) &&
        !may_be_awaited(target, cpu, breakpoint->address))
        return false;
    /* gdb knows a breakpoint only by its own address, whichever mirror the code runs through. */
    cpu->position.shown_pc = breakpoint->address;
    runner_stop(target, cpu->self.thread, (struct stop){.kind = STOP_BREAKPOINT});
    return true;
}

static bool meets_breakpoint(struct target *target, struct cpu *cpu)
{
    static breakpoint_vector found;
    /* gdb would crash at the stop of a thread that it takes for stopped. */
    if (cpu_is_locked(cpu))
        return false;
    breakpoints_covering(&target->breakpoints, cpu->self.context, cpu->self.space, cpu->position.pc,
                         &found);
    FOR_EACH (breakpoint, &found) {
        if (stops_at(target, cpu, *breakpoint))
            return true;
    }
    return false;
}

static bool ends_probe(struct target *target, struct cpu *cpu)
{
    const struct breakpoint *breakpoint = breakpoints_find(&target->breakpoints, cpu->position.pc);
    target->stepper = NULL;
    target->needs_pause = true;
    runner_of(cpu->self.thread)->seek = SEEK_ANY;
    return breakpoint && stops_at(target, cpu, breakpoint);
}

/* As on the processor itself, a branch and its delay slot are one step. */
static bool ends_step(struct target *target, struct cpu *cpu)
{
    uint64_t pc = cpu->position.pc;
    if (cpu != target->stepper || cpu->position.is_in_delay_slot)
        return false;
    if (target->is_probing)
        return ends_probe(target, cpu);
    if (pc >= cpu->step_range.start && pc < cpu->step_range.end && !target->needs_pause &&
        !target->is_interrupted)
        return false;
    runner_stop(target, cpu->self.thread, (struct stop){.kind = STOP_STEP});
    return true;
}

static bool comes_to_rest(struct runner *runner, const struct position *position)
{
    if (runner->seek != SEEK_ANY || position->is_in_delay_slot)
        return false;
    if (position->is_stale && runner->stale_starts_left) {
        runner->stale_starts_left--;
        return false;
    }
    runner->is_held = true;
    return true;
}

/* Goes through the starts at the thread's address, from an index on. True if it stays at one. */
static bool pass_starts(struct target *target, struct cpu *cpu, const struct block *block,
                        uint32_t from)
{
    struct thread *thread = cpu->self.thread;
    for (uint32_t i = from;
         (i = instruction_starting_at(block, thread_pc(thread), i)) != NO_INSTRUCTION; i++) {
        if (cpu->position.kind != POSITION_START || cpu->position.instruction != i)
            cpus_move_to(&target->cpus, cpu, i);
        enum early_trap_state early = early_traps_arrive(target, cpu);
        bool is_reentry = cpu == target->stepper && target->must_reenter;
        target->must_reenter &= !is_reentry;
        if (early == EARLY_TRAP_AWAITED) {
            runner_stop(target, thread, (struct stop){.kind = STOP_BREAKPOINT});
            return true;
        }
        if (early == EARLY_TRAP_TOLD || (is_reentry && cpu->position.pc == target->reentry_pc))
            continue;
        if (ends_step(target, cpu) || meets_breakpoint(target, cpu) ||
            comes_to_rest(runner_of(thread), &cpu->position))
            return true;
    }
    return false;
}

/* Returns whether it has sent the thread to the dispatcher. */
static bool leaves(struct thread *thread, bool is_at_start)
{
    struct runner *runner = runner_of(thread);
    bool is_back = runner->leave_from == thread_pc(thread);
    /* At any other start, the emulator has been to its dispatcher by itself. */
    if (is_back || is_at_start)
        runner->leave_from = 0;
    if (is_back)
        tracee_jump(traced(thread), runner->leave);
    return is_back;
}

void arrivals_receive(struct target *target, struct thread *thread)
{
    struct runner *runner = runner_of(thread);
    uint64_t pc = thread_pc(thread);
    const struct translation *block = blocks_at(&target->library, pc);
    uint32_t first = block ? instruction_starting_at(&block->head, pc, 0) : NO_INSTRUCTION;
    /* A string instruction stays where it is for many steps, and so does one that has faulted. */
    bool is_unfinished =
        runner->is_walking && runner->passed == pc && !traps_jump_size(&target->traps, pc);
    runner->passed = pc;
    if (leaves(thread, first != NO_INSTRUCTION) || first == NO_INSTRUCTION || is_unfinished)
        return;
    runner->interrupted.pc = 0;
    memory_forget_pages(&target->memory);
    struct cpu *cpu = cpus_meet(&target->cpus, thread, block, first);
    if (cpu && target->phase == PHASE_HAS_GUEST) {
        if (cpus_must_park(&target->cpus, cpu))
            runner->seek = SEEK_ANY;
        pass_starts(target, cpu, &block->head, first);
    } else if (cpu && block->context == target->first_context) {
        target->phase = PHASE_HAS_GUEST;
        runner_stop(target, thread, (struct stop){.kind = STOP_STEP});
    }
}

/* gdb takes out the one at the very address to get past it, but none at the mirrors' addresses. */
static bool meets_breakpoint_again(struct target *target, struct cpu *cpu)
{
    if (!cpu->position.is_reported)
        return meets_breakpoint(target, cpu);
    const struct breakpoint *breakpoint =
        breakpoints_find(&target->breakpoints, cpu->position.shown_pc);
    return breakpoint &&
           files_are_seen_from(&target->files, cpu->self.context, cpu->self.space,
                               breakpoint->address) &&
           stops_at(target, cpu, breakpoint);
}

bool arrivals_depart(struct target *target, struct cpu *cpu)
{
    const struct position *position = &cpu->position;
    const struct translation *block = cpus_block(&target->cpus, cpu);
    if (!block || position->is_changed || position->frame.kind != FRAME_INNERMOST)
        return false;
    runner_of(cpu->self.thread)->passed = position->frame.pc;
    bool is_stepping = cpu == target->stepper && !target->is_probing;
    return (position->kind == POSITION_START && !is_stepping &&
            meets_breakpoint_again(target, cpu)) ||
           pass_starts(target, cpu, &block->head, position->instruction + 1);
}

/* Whether the CPU, which is in no block, would stop at the start of its next one. */
static bool has_trap_ahead(struct target *target, const struct cpu *cpu, uint64_t *pc)
{
    return cpus_read_stored_pc(&target->cpus, cpu, pc) && *pc != target->reentry_pc &&
           (cpu->action == ACTION_STEP || breakpoints_find(&target->breakpoints, *pc));
}

static void stop_early(struct target *target, struct thread *thread, struct cpu *cpu, uint64_t pc)
{
    cpu->early_trap = (struct early_trap){EARLY_TRAP_TOLD, pc};
    runner_stop(target, thread,
                (struct stop){.kind = cpu->action == ACTION_STEP ? STOP_STEP : STOP_BREAKPOINT});
}

bool arrivals_end_turn(struct target *target, struct thread *thread)
{
    struct cpu *cpu = target->stepper;
    uint64_t pc;
    if (!cpu || runner_of(thread)->seek != SEEK_STEP || cpu->self.is_waiting ||
        !cpus_has_locked_sibling(&target->cpus, cpu) ||
        blocks_at(&target->library, thread_pc(thread)) || !has_trap_ahead(target, cpu, &pc) ||
        stack_find_block(&target->cpus.walker, thread).kind != FRAME_NONE)
        return false;
    stop_early(target, thread, cpu, pc);
    return true;
}

void arrivals_of_new_cpu(struct target *target, struct thread *thread)
{
    struct cpu *earlier = cpus_of_thread(&target->cpus, thread->id);
    uint64_t pc;
    target->needs_pause = true;
    if (earlier && !cpu_is_locked(earlier) && has_trap_ahead(target, earlier, &pc) &&
        stack_find_block(&target->cpus.walker, thread).kind == FRAME_NONE)
        stop_early(target, thread, earlier, pc);
}
