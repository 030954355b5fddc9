#include "tool/serve/drive.h"

#include "tool/serve/arrivals.h"
#include "tool/serve/events.h"
#include "tool/serve/instructions.h"
#include "tool/serve/net.h"
#include "util/hash.h"

#include <poll.h>
#include <time.h>

enum {
    FOR_EVER = -1,
    /* When the whole process exits, its other threads follow the first within this time. */
    EXIT_GRACE_MS = 200,
    ROUND_MS = 5,
    MOST_ROUNDS = 600,
    /* Only the rounds count in which a thread has moved, since the machine may be busy. */
    ROUNDS_OF_PATIENCE = 10,
    MOST_STALE_STARTS = 1000
};

static bool can_start(struct thread *thread)
{
    return !traced(thread)->is_running && !runner_of(thread)->is_held;
}

static bool has_fault(const struct thread *thread)
{
    return signal_is_fault(thread->signal.si_signo);
}

static const struct cpu *sought_by(struct target *target, struct thread *thread)
{
    return runner_of(thread)->seek == SEEK_STEP ? target->stepper
                                                : cpus_of_thread(&target->cpus, thread->id);
}

/* Another CPU's code runs at full speed, while the one that steps waits for its turn. */
static bool must_walk(struct target *target, struct thread *thread)
{
    const struct runner *runner = runner_of(thread);
    const struct translation *block =
        runner_seeks(runner) ? blocks_at(&target->library, thread_pc(thread)) : NULL;
    if (!block || has_fault(thread))
        return false;
    /* An epilogue may have restored the register that points to the CPU. */
    bool goes_on = runner->is_walking &&
                   instruction_starting_at(&block->head, thread_pc(thread), 0) == NO_INSTRUCTION;
    return runner->seek != SEEK_STEP || !block->head.insn_count || !target->stepper || goes_on ||
           cpus_is_in_block(target->stepper, thread, block);
}

static void start_thread(struct target *target, struct thread *thread)
{
    struct runner *runner = runner_of(thread);
    bool walks = must_walk(target, thread);
    if (walks) {
        runner->has_net = false;
    } else {
        if (runner_seeks(runner))
            net_cast(target, thread, sought_by(target, thread));
        runner->passed = 0;
    }
    runner->is_walking = walks;
    runner->has_caused_pause = false;
    net_set_watches(target, thread);
    bool shows_calls = runner->interrupted.pc || target->phase == PHASE_SEEKING_LIBRARY;
    tracee_resume(target->tracee, traced(thread),
                  walks         ? MOTION_STEP
                  : shows_calls ? MOTION_TO_SYSTEM_CALL
                                : MOTION_CONTINUE);
}

/* Another thread could slip through while the trap is out, so all others stand still. */
static void step_over(struct target *target, struct thread *thread, struct planted_trap *trap)
{
    if (events_is_any_running(target)) {
        events_halt(target);
        return;
    }
    struct runner *runner = runner_of(thread);
    runner->has_net &= !must_walk(target, thread);
    runner->is_walking = true;
    net_set_watches(target, thread);
    traps_lift(&target->traps, trap);
    tracee_refresh_code(target->tracee);
    tracee_run_alone(target->tracee, traced(thread), MOTION_STEP);
    traps_plant(&target->traps, trap);
}

/* False if there may be new events to deal with first. */
static bool start_threads(struct target *target)
{
    if (tracee_refresh_code(target->tracee))
        return false;
    FOR_EACH (each, &target->process->threads) {
        struct thread *thread = *each;
        if (can_start(thread) && arrivals_end_turn(target, thread))
            return false;
        bool has_passed = can_start(thread) && runner_of(thread)->passed == thread_pc(thread) &&
                          !has_fault(thread);
        struct planted_trap *trap = has_passed ? traps_at(&target->traps, thread_pc(thread)) : NULL;
        if (trap) {
            step_over(target, thread, trap);
            return false;
        }
    }
    FOR_EACH (thread, &target->process->threads) {
        if (can_start(*thread))
            start_thread(target, *thread);
    }
    return true;
}

static int64_t now_in_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void wait_for_events(struct target *target, int timeout)
{
    const struct interrupter *interrupter = &target->interrupter;
    struct pollfd sources[] = {{tracee_descriptor(), POLLIN, 0},
                               {interrupter->descriptor, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), timeout);
    if (sources[1].revents && interrupter->wants_stop(interrupter->data))
        target->is_interrupted = true;
    if (sources[0].revents)
        tracee_collect(target->tracee);
}

/* Returns whether `is_done` has ended it, or the end of the process. */
static bool drive(struct target *target, bool (*is_done)(struct target *), int milliseconds)
{
    int64_t deadline = now_in_ms() + milliseconds;
    for (;;) {
        events_deal_with_all(target);
        if (target->tracee->has_ended || is_done(target))
            return true;
        int64_t left = deadline - now_in_ms();
        if (milliseconds != FOR_EVER && left <= 0)
            return false;
        if (start_threads(target))
            wait_for_events(target, milliseconds == FOR_EVER ? FOR_EVER : (int)left);
    }
}

static bool has_reason_to_stop(struct target *target)
{
    return target->needs_pause || target->is_interrupted;
}

static bool runs_nothing(struct target *target)
{
    bool has_held = false;
    FOR_EACH (cpu, &target->cpus) {
        if (!process_thread(target->process, (*cpu)->thread_id))
            continue;
        if ((*cpu)->action != ACTION_NONE)
            return false;
        has_held |= runner_of(process_thread(target->process, (*cpu)->thread_id))->is_held;
    }
    return has_held;
}

static bool stops_or_runs_nothing(struct target *target)
{
    return has_reason_to_stop(target) || runs_nothing(target);
}

bool drive_until_stop(struct target *target)
{
    drive(target, stops_or_runs_nothing, FOR_EVER);
    return drive(target, has_reason_to_stop, EXIT_GRACE_MS);
}

static bool has_no_seeker(struct target *target)
{
    FOR_EACH (thread, &target->process->threads) {
        if (runner_seeks(runner_of(*thread)) && !runner_of(*thread)->is_held)
            return target->phase != PHASE_HAS_GUEST;
    }
    return true;
}

static bool loses_patience(struct thread *thread, bool is_patient)
{
    struct runner *runner = runner_of(thread);
    bool is_blocked = host_cpu->is_blocked(thread->id, &thread->registers);
    uint64_t hash = hash_bytes(EMPTY_HASH, &thread->registers, sizeof thread->registers);
    runner->patience -= runner->patience && (is_blocked || hash != runner->hash_of_registers);
    runner->hash_of_registers = hash;
    return !runner->patience || (is_blocked && !is_patient);
}

static void send_to_rest(struct target *target, struct thread *thread, bool is_patient)
{
    struct runner *runner = runner_of(thread);
    const struct cpu *cpu = cpus_of_thread(&target->cpus, thread->id);
    if (runner->is_held || (!cpu && runner->seek == SEEK_NOTHING))
        return;
    if (runner->seek == SEEK_NOTHING || (runner->seek == SEEK_STEP && cpu != target->stepper))
        runner->seek = SEEK_ANY;
    const struct position *position = cpu ? &cpu->position : &(struct position){0};
    bool is_at_start = position->kind == POSITION_START && !position->is_changed;
    if (is_at_start && runner->passed != thread_pc(thread)) {
        runner->is_walking = false;
        traced(thread)->event = EVENT_STEP;
        return;
    }
    bool is_good = is_at_start && !position->is_in_delay_slot &&
                   !(position->is_stale && runner->stale_starts_left);
    runner->is_held = is_good || loses_patience(thread, is_patient);
}

static void halt_and_locate(struct target *target)
{
    events_halt(target);
    events_deal_with_all(target);
    memory_forget_pages(&target->memory);
    if (target->phase == PHASE_HAS_GUEST)
        cpus_update(&target->cpus);
    if (target->phase == PHASE_HAS_GUEST || !target->cpus.count)
        tracee_free_ended_threads(target->tracee);
}

void drive_to_rest(struct target *target, bool is_patient)
{
    FOR_EACH (thread, &target->process->threads) {
        runner_of(*thread)->patience = ROUNDS_OF_PATIENCE + 1;
        runner_of(*thread)->stale_starts_left = is_patient ? MOST_STALE_STARTS : 0;
    }
    uint32_t stepper_id = target->stepper ? target->stepper->id : 0;
    for (int round = 0;; round++) {
        halt_and_locate(target);
        target->stepper = target->stepper ? cpus_with_id(&target->cpus, stepper_id) : NULL;
        if (round == MOST_ROUNDS || target->phase != PHASE_HAS_GUEST)
            break;
        FOR_EACH (thread, &target->process->threads)
            send_to_rest(target, *thread, is_patient);
        if (has_no_seeker(target))
            break;
        wishes_set(&target->wishes, wants_every_block, true);
        drive(target, has_no_seeker, ROUND_MS);
    }
    FOR_EACH (thread, &target->process->threads)
        runner_of(*thread)->seek = SEEK_NOTHING;
    target->stepper = NULL;
    if (target->phase == PHASE_HAS_GUEST)
        net_gather(target);
}
