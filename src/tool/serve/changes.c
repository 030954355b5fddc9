#include "tool/serve/changes.h"

#include "tool/serve/net.h"
#include "tool/serve/notices.h"
#include "tool/serve/registers.h"

#include <sys/syscall.h>
#include <unistd.h>

enum {
    CALLERS_STACK = 1 << 20 /* how far above the stack pointer a call's breakpoint is looked for */
};

/* After a call, gdb passes on the fault that it had stopped at. The instruction will raise it. */
static bool will_fault_again(const struct cpu *cpu)
{
    return cpu->position.is_changed && cpu->signal == cpu->last_fault.number &&
           cpu->position.pc == cpu->last_fault.pc;
}

void changes_decide_signal(struct target *target, struct cpu *cpu)
{
    pid_t id = cpu->signalled_thread ? cpu->signalled_thread : cpu->thread_id;
    struct thread *thread = process_thread(target->process, id);
    /* The end of a call was no signal, so one that comes now is new, as at any breakpoint. */
    if (thread && runner_of(thread)->open_notice && runner_of(thread)->notice_ends_call) {
        notices_decide_signal(target, thread, 0);
        cpu->signalled_thread = 0;
    }
    if (thread && runner_of(thread)->open_notice && cpu->signalled_thread)
        notices_decide_signal(target, thread, cpu->signal);
    else if (thread && cpu->signalled_thread)
        thread->signal.si_signo = cpu->signal;
    else if (thread && cpu->signal && !will_fault_again(cpu))
        syscall(SYS_tgkill, target->process->id, id, cpu->signal);
    if (thread && (cpu->signal || !cpu->is_decided)) {
        runner_of(thread)->approved_signal = cpu->signal;
        runner_of(thread)->expects_report = cpu->signal && !cpu->signalled_thread;
    }
    cpu->is_decided = true;
    cpu->signal = cpu->signalled_thread = 0;
}

/* From a helper or a handler, the thread must first return to its block. */
void changes_send_to_dispatcher(struct target *target, struct cpu *cpu)
{
    const struct block_frame *frame = &cpu->position.frame;
    struct runner *runner = runner_of(cpu->self.thread);
    registers_store_pc(target, cpu);
    runner->leave = (uintptr_t)cpu->self.context->machine.leave;
    if (frame->kind == FRAME_INNERMOST) {
        tracee_jump(traced(cpu->self.thread), runner->leave);
        runner->interrupted.pc = 0;
    } else if (frame->kind != FRAME_NONE) {
        runner->leave_from = frame->pc;
    }
}

/*
 * gdb lets a function that it calls return to a breakpoint on the stack. An emulator may end at
 * such a jump, so unless it reports that, we must see each PC that it stores.
 */
void changes_watch_for_return(struct target *target, struct cpu *cpu)
{
    uint64_t sp;
    size_t index = model_register_named(&target->model, target->model.architecture->stack_pointer);
    if (!cpu->may_be_in_call || cpu->self.context->machine.flags & JITSYM_MACHINE_REPORTS_FAULTS)
        return;
    if (registers_read_number(target, cpu, index, &sp)) {
        sp = model_address(&target->model, sp);
        cpu->stack_in_call = (struct range){sp, sp + CALLERS_STACK};
    }
    cpu->may_be_in_call = false;
    FOR_EACH (each, &target->breakpoints.all) {
        uint64_t address = (*each)->address;
        cpu->may_be_in_call |= address >= cpu->stack_in_call.start &&
                               address < cpu->stack_in_call.end &&
                               !files_at(&target->files, address);
    }
    if (cpu->may_be_in_call)
        net_watch_pc(target, cpu->self.thread, cpu);
}
