#include "tool/serve/events.h"

#include "tool/common/tool.h"
#include "tool/serve/arrivals.h"
#include "tool/serve/notices.h"

#include <sys/syscall.h>
#include <unistd.h>

enum {
    FIRST_WAIT_FOR_CHANGE_US = 20,
    LAST_WAIT_FOR_CHANGE_US = 1000000
};

bool events_is_any_running(const struct target *target)
{
    FOR_EACH (thread, &target->process->threads) {
        if (traced(*thread)->is_running)
            return true;
    }
    return false;
}

/* A thread that has run one of our traps is put back before it, as if a step had brought it there.
 */
static void rewind_traps(struct target *target)
{
    FOR_EACH (each, &target->process->threads) {
        struct traced_thread *thread = traced(*each);
        uint64_t address = thread_pc(*each) - host_cpu->pc_after_trap;
        if (thread->event != EVENT_TRAP || notices_is_one(target, *each))
            continue;
        /* Its block may have gone, and the trap with it, since the thread has run it. */
        bool is_ours = traps_at(&target->traps, address) ||
                       (blocks_at(&target->library, address) &&
                        !traps_is_instruction_at(&target->traps, address));
        thread->event = is_ours ? EVENT_STEP : EVENT_SIGNAL;
        if (is_ours) {
            tracee_jump(thread, address);
            (*each)->signal.si_signo = 0;
            runner_of(*each)->is_walking = false;
        }
    }
}

static void stop_and_answer(struct target *target)
{
    tracee_stop_all(target->tracee);
    rewind_traps(target);
    FOR_EACH (thread, &target->process->threads) {
        if (traced(*thread)->event == EVENT_TRAP && !notices_needs_halt(target, *thread))
            notices_answer(target, *thread);
    }
}

/* Returns whether any runs. One that we know to be in generated code is not in the library. */
static bool resume_bystanders(struct target *target)
{
    bool has_any = false;
    FOR_EACH (each, &target->process->threads) {
        struct traced_thread *thread = traced(*each);
        if (thread->event == EVENT_NONE && !runner_of(*each)->is_held &&
            !runner_of(*each)->has_caused_pause && thread->motion != MOTION_STEP &&
            !blocks_at(&target->library, thread_pc(*each))) {
            tracee_resume(target->tracee, thread, thread->motion);
            has_any = true;
        }
    }
    return has_any;
}

void events_halt(struct target *target)
{
    stop_and_answer(target);
    for (unsigned wait = FIRST_WAIT_FOR_CHANGE_US;
         wait < LAST_WAIT_FOR_CHANGE_US && library_is_changing(&target->library) &&
         resume_bystanders(target);
         wait += wait / 4) {
        usleep(wait);
        stop_and_answer(target);
    }
    blocks_update(&target->library);
}

void events_look_for_library(struct target *target)
{
    enum library_search result = target->failure ? LIBRARY_ABSENT : library_find(&target->library);
    if (result == LIBRARY_OF_ANOTHER_VERSION) {
        target->failure = format_text(ADVICE_ON_ANOTHER_VERSION);
        target->needs_pause = true;
    }
    if (result != LIBRARY_FOUND)
        return;
    target->phase = PHASE_SEEKING_BLOCK;
    if (target->tracee) {
        target->tracee->code_refresher = target->library.code_refresher;
        wishes_reset(&target->wishes, true);
        wishes_set(&target->wishes, wants_every_block, true);
    }
    notices_read_contexts(target);
}

/*
 * jitsym_open() maps a page, so the library is found before its first block at the latest. The look
 * at the exit keeps us from blaming a missing library when the emulator has only refused its
 * options.
 */
static void take_system_call(struct target *target, struct thread *thread)
{
    struct runner *runner = runner_of(thread);
    uint64_t call = thread->registers.words[host_cpu->system_call];
    if (target->phase == PHASE_SEEKING_LIBRARY && (call == SYS_mmap || call == SYS_exit_group))
        events_look_for_library(target);
    if (!runner->interrupted.pc || thread_sp(thread) != runner->interrupted.sp)
        return;
    /* The fault's handler has returned, and the instruction must not count a second time. */
    runner->passed = runner->interrupted.pc;
    runner->interrupted.pc = 0;
    runner->is_walking = true;
    traced(thread)->event = EVENT_STEP;
}

/*
 * The debugger has moved the guest away from a fault in a helper, and the handler has returned to
 * the access. So the helper can never end, and the thread leaves its block from the call.
 */
static bool abandons_helper(struct target *target, struct thread *thread)
{
    struct runner *runner = runner_of(thread);
    if (!runner->leave_from || !signal_is_fault(thread->signal.si_signo) ||
        thread->signal.si_code <= 0)
        return false;
    const struct block_frame frame = stack_find_block(&target->cpus.walker, thread);
    if (frame.kind != FRAME_CALLING || frame.pc != runner->leave_from || !frame.known)
        return false;
    for (unsigned number = 0; number < host_cpu->dwarf_count; number++) {
        if (frame.known >> number & 1)
            tracee_set_register(traced(thread), host_cpu->by_dwarf_number[number],
                                frame.registers[number]);
    }
    tracee_jump(traced(thread), runner->leave);
    runner->leave_from = 0;
    thread->signal.si_signo = 0;
    return true;
}

/* The emulator's own signals, such as timers and the faults of fast memory, pass unseen. */
static void take_signal(struct target *target, struct thread *thread)
{
    struct runner *runner = runner_of(thread);
    int number = thread->signal.si_signo;
    if (abandons_helper(target, thread))
        return;
    if (target->phase == PHASE_HAS_GUEST && number != runner->approved_signal &&
        !(target->passed_signals >> (number - 1) & 1) &&
        tracee_would_die_of(target->tracee, number))
        runner_stop(target, thread, (struct stop){STOP_SIGNAL, .number = number});
    if (signal_is_fault(number) && runner->is_walking && runner->passed == thread_pc(thread)) {
        runner->interrupted.pc = thread_pc(thread);
        runner->interrupted.sp = thread_sp(thread);
    }
}

static void take_watchpoint(struct target *target, struct thread *thread,
                            const struct watchpoint *part)
{
    struct runner *runner = runner_of(thread);
    runner_stop(target, thread,
                (struct stop){STOP_WATCH, .address = part->address,
                              .includes_reads = part->includes_reads});
    /* On other guests gdb expects a stop before the access, and its next step ends the instruction.
     */
    if (target->model.architecture->watches_stop_after &&
        cpus_of_thread(&target->cpus, thread->id)) {
        runner->is_held = false;
        runner->seek = SEEK_ANY;
    }
}

/* Returns whether a function that the debugger has called is returning to the stack. */
static bool returns_from_call(struct target *target, struct thread *thread)
{
    const struct cpu *cpu = cpus_of_thread(&target->cpus, thread->id);
    uint64_t pc;
    if (!cpu || !cpu->may_be_in_call || !cpus_read_stored_pc(&target->cpus, cpu, &pc) ||
        !breakpoints_find(&target->breakpoints, pc) || pc < cpu->stack_in_call.start ||
        pc >= cpu->stack_in_call.end)
        return false;
    runner_stop(target, thread, (struct stop){STOP_BREAKPOINT, .address = pc});
    return true;
}

static void take_step(struct target *target, struct thread *thread)
{
    const struct watchpoints *watchpoints = &target->watchpoints;
    unsigned fired = traced(thread)->fired_watches;
    unsigned of_debugger = fired & ((1U << watchpoints->watches.count) - 1);
    if (of_debugger)
        take_watchpoint(target, thread, &watchpoints->parts[__builtin_ctz(of_debugger)]);
    else if (fired && returns_from_call(target, thread))
        return;
    if (!runner_of(thread)->is_held)
        arrivals_receive(target, thread);
}

static void release_copy(struct target *target, pid_t child)
{
    int memory = tracee_open_child(child);
    if (memory >= 0) {
        traps_lift_in_copy(&target->traps, memory);
        wishes_withdraw_in_copy(&target->wishes, memory);
        close(memory);
    }
    tracee_release_child(child);
    /* A clone may share all of its parent's memory. */
    wishes_repeat(&target->wishes);
}

/* The child runs in our memory, until it execs. The other threads wait, so that they miss nothing.
 */
static void lend_memory(struct target *target, struct thread *parent)
{
    traps_lift_all(&target->traps);
    tracee_refresh_code(target->tracee);
    wishes_set(&target->wishes, is_attached, false);
    tracee_release_child(traced(parent)->child);
    tracee_run_alone(target->tracee, traced(parent), MOTION_CONTINUE);
    wishes_set(&target->wishes, is_attached, true);
    traps_plant_all(&target->traps);
}

static void take_exec(struct target *target)
{
    target_forget_program(target);
    target->needs_pause = true;
    events_look_for_library(target);
}

static bool needs_halt(struct target *target, struct thread *thread)
{
    switch (traced(thread)->event) {
    case EVENT_TRAP:
        return notices_needs_halt(target, thread);
    case EVENT_STEP:
        return !target->wishes.copy.wants_every_block;
    default:
        return traced(thread)->event == EVENT_FORK || traced(thread)->event == EVENT_VFORK;
    }
}

static void deal_with(struct target *target, struct thread *thread)
{
    enum event event = traced(thread)->event;
    traced(thread)->event = EVENT_NONE;
    if (event == EVENT_TRAP)
        notices_answer(target, thread);
    else if (event == EVENT_STEP)
        take_step(target, thread);
    else if (event == EVENT_SIGNAL)
        take_signal(target, thread);
    else if (event == EVENT_SYSTEM_CALL)
        take_system_call(target, thread);
    else if (event == EVENT_FORK)
        release_copy(target, traced(thread)->child);
    else if (event == EVENT_VFORK)
        lend_memory(target, thread);
    else if (event == EVENT_EXEC)
        take_exec(target);
}

static struct thread *next_with_event(const struct target *target)
{
    FOR_EACH (thread, &target->process->threads) {
        if (traced(*thread)->event != EVENT_NONE)
            return *thread;
    }
    return NULL;
}

/* The list of threads can change at each turn, so it is searched anew. */
void events_deal_with_all(struct target *target)
{
    bool has_halted = false;
    for (struct thread *thread; rewind_traps(target), (thread = next_with_event(target));) {
        if (has_halted || !needs_halt(target, thread)) {
            deal_with(target, thread);
        } else {
            events_halt(target);
            has_halted = true;
        }
    }
}
