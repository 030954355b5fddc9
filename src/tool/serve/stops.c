#include "tool/serve/stops.h"

#include "tool/serve/notices.h"

#include <sys/wait.h>

static const char crash_remark[] =
    "The emulator itself has crashed, outside the guest's code. `emulator bt` shows where.";
static const char raise_remark[] =
    "The emulator has sent itself this signal, and has not reported it as the "
    "guest's. `emulator bt` shows where.";

static struct cpu *any_cpu(const struct target *target)
{
    struct cpu *best = NULL;
    int best_rank = -1;
    FOR_EACH (each, &target->cpus) {
        struct cpu *cpu = *each;
        int rank = 4 * (cpu->action != ACTION_NONE) + 2 * (cpu->position.kind == POSITION_START) +
                   !cpu->self.is_waiting;
        best = rank > best_rank ? cpu : best;
        best_rank = rank > best_rank ? rank : best_rank;
    }
    return best;
}

static struct stop give_to(struct cpu *cpu, struct stop stop)
{
    if (!cpu)
        return stop;
    stop.cpu_id = cpu->id;
    cpu->position.is_reported |= stop.kind != STOP_FILES;
    if (!stop.remark && cpu->position.is_approximate && stop.kind == STOP_SIGNAL)
        stop.remark = REMARK_ON_APPROXIMATE_PC;
    return stop;
}

struct stop stops_of_any_cpu(struct target *target, struct stop stop)
{
    return give_to(any_cpu(target), stop);
}

/* A fault in a helper is still the guest's if it is the guest's memory that is missing. */
static const char *blame(struct target *target, const struct cpu *cpu, const siginfo_t *signal)
{
    enum {
        NOT_IN_BLOCK = -1
    };
    int frame = cpu ? (int)cpu->position.frame.kind : NOT_IN_BLOCK;
    if (frame == FRAME_INNERMOST || frame == FRAME_INTERRUPTED)
        return NULL;
    if (signal->si_code <= 0)
        return signal->si_pid == target->process->id ? raise_remark : NULL;
    bool has_address = signal->si_signo == SIGSEGV || signal->si_signo == SIGBUS;
    if (has_address && cpu &&
        memory_is_guests(&target->memory, cpu->self.context, (uintptr_t)signal->si_addr))
        return NULL;
    return signal_is_fault(signal->si_signo) ? crash_remark : NULL;
}

struct stop stops_of_signal(struct target *target, struct thread *thread, int number,
                            bool is_reported)
{
    struct stop stop = {STOP_SIGNAL, .number = number};
    struct cpu *cpu = cpus_of_thread(&target->cpus, thread->id);
    if (!is_reported)
        stop.remark = blame(target, cpu, &thread->signal);
    if (cpu) {
        struct position *position = &cpu->position;
        bool is_in_block = position->frame.kind != FRAME_NONE;
        bool is_fault = signal_is_fault(number) && (is_reported || thread->signal.si_code > 0);
        if (is_fault && is_in_block)
            cpus_move_inside(&target->cpus, cpu,
                             frame_address(&position->frame) -
                                 (number == SIGTRAP && position->frame.kind != FRAME_CALLING
                                      ? host_cpu->pc_after_trap
                                      : 0));
        position->can_restart = is_reported ? is_fault || !is_in_block
                                            : is_fault && position->frame.kind == FRAME_INNERMOST;
        position->is_mid_branch &= !is_fault || !position->is_in_delay_slot;
        if (is_reported && !is_in_block && is_signal_of_fetch(number) &&
            breakpoints_find(&target->breakpoints, position->pc))
            stop = (struct stop){.kind = STOP_BREAKPOINT};
        if (is_fault && stop.kind == STOP_SIGNAL) {
            cpu->last_fault.number = number;
            cpu->last_fault.pc = position->pc;
        }
    }
    if (is_reported)
        runner_of(thread)->notice_ends_call = stop.kind == STOP_BREAKPOINT;
    cpu = cpu && !cpu_is_locked(cpu) ? cpu : any_cpu(target);
    if (cpu)
        cpu->signalled_thread = thread->id;
    return give_to(cpu, stop);
}

static struct stop take_from(struct target *target, struct thread *thread)
{
    struct runner *runner = runner_of(thread);
    struct stop stop = runner->stop;
    struct cpu *cpu = cpus_of_thread(&target->cpus, thread->id);
    runner->stop = (struct stop){0};
    if (stop.kind == STOP_SIGNAL)
        return stops_of_signal(target, thread, stop.number, runner->open_notice);
    if (!cpu || cpu_is_locked(cpu))
        return stops_of_any_cpu(target, stop);
    struct position *position = &cpu->position;
    /* A watch fires after its host instruction, which may have been the last of the guest's. */
    if (stop.kind == STOP_WATCH && !target->model.architecture->watches_stop_after &&
        position->frame.kind == FRAME_INNERMOST)
        cpus_move_inside(&target->cpus, cpu, position->frame.pc - 1);
    if (stop.kind == STOP_BREAKPOINT && stop.address) {
        position->pc = position->shown_pc = stop.address;
        position->can_restart = true;
        position->is_mid_branch = false;
    }
    return give_to(cpu, stop);
}

static bool was_to_move(const struct target *target, const struct thread *thread)
{
    bool has_cpu = false;
    bool has_any_action = false;
    FOR_EACH (cpu, &target->cpus) {
        bool is_own = (*cpu)->thread_id == thread->id;
        if (is_own && (*cpu)->action != ACTION_NONE)
            return true;
        has_cpu |= is_own;
        has_any_action |= (*cpu)->action != ACTION_NONE;
    }
    return !has_cpu || !has_any_action;
}

/* Breakpoints come last, since a CPU that waits at one meets it again when it goes on. */
struct stop stops_take(struct target *target)
{
    struct thread *chosen = NULL;
    FOR_EACH (thread, &target->process->threads) {
        enum stop_kind kind = runner_of(*thread)->stop.kind;
        if (kind != STOP_NONE && was_to_move(target, *thread) &&
            (!chosen ||
             (kind != STOP_BREAKPOINT && runner_of(chosen)->stop.kind == STOP_BREAKPOINT)))
            chosen = *thread;
    }
    return chosen ? take_from(target, chosen) : (struct stop){.kind = STOP_NONE};
}

struct stop stops_of_end(const struct target *target)
{
    int status = target->tracee->status;
    return WIFEXITED(status) ? (struct stop){STOP_EXITED, .number = WEXITSTATUS(status)}
                             : (struct stop){STOP_KILLED, .number = WTERMSIG(status)};
}
