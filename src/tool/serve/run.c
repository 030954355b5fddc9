#include "tool/serve/run.h"

#include "tool/serve/arrivals.h"
#include "tool/serve/changes.h"
#include "tool/serve/drive.h"
#include "tool/serve/events.h"
#include "tool/serve/net.h"
#include "tool/serve/notices.h"
#include "tool/serve/stops.h"
#include "tool/serve/target.h"

void run_rest(struct target *target)
{
    if (!target->tracee || target->tracee->has_ended || target->is_resting)
        return;
    traps_lift_all(&target->traps);
    wishes_set(&target->wishes, is_attached, false);
    tracee_make_safe(target->tracee);
    target->is_resting = true;
}

static void wake(struct target *target)
{
    if (!target->is_resting)
        return;
    wishes_set(&target->wishes, is_attached, true);
    traps_plant_all(&target->traps);
    target->is_resting = false;
}

/* A thread of the emulator's own always runs, since a CPU may need it, as for a translation. */
static void hold_threads(struct target *target)
{
    FOR_EACH (thread, &target->process->threads) {
        runner_of(*thread)->is_held = false;
        runner_of(*thread)->is_walking = false;
    }
    FOR_EACH (cpu, &target->cpus)
        runner_of((*cpu)->self.thread)->is_held = true;
    FOR_EACH (cpu, &target->cpus)
        runner_of((*cpu)->self.thread)->is_held &= (*cpu)->action == ACTION_NONE;
    /* A new CPU's thread goes on to its first instruction, since its creator may wait for it. */
    FOR_EACH (cpu, &target->cpus) {
        struct runner *runner = runner_of((*cpu)->self.thread);
        if (cpus_must_park(&target->cpus, *cpu) && (*cpu)->position.kind != POSITION_START &&
            runner->stop.kind == STOP_NONE) {
            runner->is_held = false;
            runner->seek = SEEK_ANY;
        }
    }
    FOR_EACH (cpu, &target->cpus) {
        struct thread *signalled = process_thread(target->process, (*cpu)->signalled_thread);
        if (signalled)
            runner_of(signalled)->is_held = true;
    }
}

/* Returns whether a thread that is to move has met something that still counts. */
static bool keep_unreported_stops(struct target *target)
{
    bool has_any = false;
    FOR_EACH (thread, &target->process->threads) {
        struct runner *runner = runner_of(*thread);
        const struct stop *stop = &runner->stop;
        const struct cpu *cpu = cpus_of_thread(&target->cpus, (*thread)->id);
        if (runner->is_held)
            continue;
        if ((stop->kind == STOP_BREAKPOINT && !stop->address) ||
            (stop->kind == STOP_STEP && (!cpu || cpu->action != ACTION_STEP)) ||
            (stop->kind == STOP_WATCH && !watchpoints_cover(&target->watchpoints, stop->address)))
            runner->stop = (struct stop){0};
        has_any |= stop->kind != STOP_NONE;
    }
    return has_any;
}

/*
 * On some guests gdb steps by a breakpoint at the next instruction. In a space with another program
 * that would not apply, so such a CPU makes one step first, after which any breakpoint counts. So
 * does one that arrivals_end_turn() may have to stop.
 */
static bool needs_probe(const struct target *target, const struct cpu *cpu)
{
    FOR_EACH (breakpoint, &target->breakpoints.changed) {
        if ((*breakpoint)->is_wanted && cpu->action == ACTION_CONTINUE &&
            !files_are_seen_from(&target->files, cpu->self.context, cpu->self.space,
                                 (*breakpoint)->address))
            return true;
    }
    return cpu->action == ACTION_CONTINUE && cpus_has_locked_sibling(&target->cpus, cpu);
}

static void choose_stepper(struct target *target, struct cpu *selected)
{
    for (size_t i = 0; selected && cpu_is_locked(selected) && i < target->cpus.count; i++)
        selected = target->cpus.items[i];
    target->is_probing = selected && needs_probe(target, selected);
    target->stepper = target->is_probing ? selected : NULL;
    FOR_EACH (cpu, &target->cpus) {
        if ((*cpu)->action == ACTION_STEP && (!target->stepper || target->is_probing)) {
            target->stepper = *cpu;
            target->is_probing = false;
        }
    }
    const struct position *position = target->stepper ? &target->stepper->position : NULL;
    /* A jump at an instruction's start may be a patch that leads to a newer translation of it. */
    target->must_reenter =
        position &&
        (position->is_changed || position->kind == POSITION_AWAY ||
         (position->kind == POSITION_START && traps_jump_size(&target->traps, position->frame.pc)));
    target->reentry_pc = position ? position->pc : 0;
}

/* If gdb goes on from a breakpoint without taking it out, it does not know that one any more. */
static void drop_forgotten_breakpoint(struct target *target, const struct cpu *cpu)
{
    const struct breakpoint *breakpoint =
        breakpoints_find(&target->breakpoints, cpu->position.shown_pc);
    if (breakpoint && breakpoint->may_be_forgotten && cpu->position.is_reported)
        breakpoints_remove(&target->breakpoints, breakpoint->address, breakpoint->kinds);
}

static bool stops_without_moving(struct target *target)
{
    if (keep_unreported_stops(target) || target->is_interrupted)
        return true;
    FOR_EACH (cpu, &target->cpus) {
        if (runner_of((*cpu)->self.thread)->is_held || (*cpu)->self.is_waiting)
            continue;
        drop_forgotten_breakpoint(target, *cpu);
        if (arrivals_depart(target, *cpu))
            return true;
    }
    return false;
}

static void prepare_threads(struct target *target)
{
    breakpoints_plant(&target->breakpoints);
    if (target->watchpoints.count)
        watchpoints_follow_memory(&target->watchpoints);
    bool has_seeker = target->stepper;
    FOR_EACH (each, &target->cpus) {
        struct cpu *cpu = *each;
        if (runner_of(cpu->self.thread)->is_held)
            continue;
        changes_watch_for_return(target, cpu);
        if (cpu->position.is_changed)
            changes_send_to_dispatcher(target, cpu);
        has_seeker |= runner_seeks(runner_of(cpu->self.thread));
    }
    if (target->stepper)
        runner_of(target->stepper->self.thread)->seek = SEEK_STEP;
    wishes_set(&target->wishes, wants_every_block, has_seeker);
    wishes_set(&target->wishes, wants_new_cpus, target->cpus.locks_new);
    wishes_set(&target->wishes, keys, target->files.contested_keys);
}

/* False if nothing is left to run. */
static bool run_once(struct target *target, struct cpu *selected)
{
    FOR_EACH (cpu, &target->cpus) {
        if ((*cpu)->action != ACTION_NONE)
            changes_decide_signal(target, *cpu);
    }
    target->needs_pause = false;
    hold_threads(target);
    choose_stepper(target, selected);
    if (stops_without_moving(target)) {
        FOR_EACH (thread, &target->process->threads)
            runner_of(*thread)->seek = SEEK_NOTHING;
        return true;
    }
    prepare_threads(target);
    bool has_run = drive_until_stop(target);
    drive_to_rest(target, target->is_interrupted);
    return has_run;
}

bool run_update_files(struct target *target)
{
    if (target->unread_list_count || target->has_unread_files)
        notices_read_contexts(target);
    const struct noted_cpu *viewer = NULL;
    FOR_EACH (cpu, &target->cpus) {
        const struct noted_cpu *self = &(*cpu)->self;
        if (!viewer && self->context == target->files.context && self->space == target->files.space)
            viewer = self;
    }
    return files_update(&target->files, viewer);
}

/* The debugger starts afresh with it, and keeps no breakpoint. */
static struct stop change_program(struct target *target)
{
    breakpoints_clear(&target->breakpoints);
    watchpoints_clear(&target->watchpoints);
    target->failure = files_open(&target->files, target->files.context, target->files.space);
    if (!target->failure)
        run_update_files(target);
    return stops_of_any_cpu(target, (struct stop){.kind = STOP_NEW_PROGRAM});
}

struct stop run_to_first_instruction(struct target *target)
{
    while (target->phase != PHASE_HAS_GUEST && !target->tracee->has_ended && !target->failure &&
           !target->is_interrupted) {
        if (target->phase == PHASE_SEEKING_BLOCK && target->first_context) {
            events_halt(target);
            target->failure =
                files_open(&target->files, target->first_context, target->first_space);
            target->phase = target->failure ? PHASE_SEEKING_BLOCK : PHASE_SEEKING_INSTRUCTION;
        }
        if (target->phase == PHASE_SEEKING_INSTRUCTION)
            net_cover_all(target);
        target->needs_pause = target->failure;
        drive_until_stop(target);
    }
    drive_to_rest(target, false);
    target->is_interrupted &= target->phase == PHASE_HAS_GUEST;
    if (target->tracee->has_ended)
        return stops_of_end(target);
    if (target->phase != PHASE_HAS_GUEST)
        return (struct stop){STOP_SIGNAL, .number = SIGINT};
    run_update_files(target);
    struct stop stop = stops_take(target);
    return (struct stop){STOP_NEW_PROGRAM, .cpu_id = stop.cpu_id};
}

struct stop run_resume(struct target *target, struct cpu *selected)
{
    wake(target);
    for (;; selected = NULL) {
        if (target->tracee->has_ended)
            return stops_of_end(target);
        if (target->phase != PHASE_HAS_GUEST)
            return run_to_first_instruction(target);
        bool has_run = run_once(target, selected);
        if (target->phase != PHASE_HAS_GUEST || !target->process->threads.count)
            continue;
        if (!run_update_files(target))
            return change_program(target);
        if (announcements_are_due(target) && target->cpus.count)
            return stops_of_any_cpu(target, (struct stop){.kind = STOP_FILES});
        const struct stop stop = stops_take(target);
        if (stop.kind != STOP_NONE)
            return stop;
        if (target->is_interrupted) {
            target->is_interrupted = false;
            return stops_of_any_cpu(target, (struct stop){STOP_SIGNAL, .number = SIGINT});
        }
        if (!has_run)
            return stops_of_any_cpu(target, (struct stop){.kind = STOP_NOTHING_RUNS});
    }
}

void run_finish_changes(struct target *target)
{
    wake(target);
    FOR_EACH (thread, &target->process->threads)
        runner_of(*thread)->is_held = true;
    FOR_EACH (each, &target->cpus) {
        struct cpu *cpu = *each;
        if (!cpu->position.is_changed)
            continue;
        /* The changed guest is to go on, and not to get the signal that it has stopped with. */
        cpu->signal = 0;
        changes_decide_signal(target, cpu);
        changes_send_to_dispatcher(target, cpu);
        runner_of(cpu->self.thread)->is_held = !runner_of(cpu->self.thread)->leave_from;
    }
    drive_to_rest(target, false);
}
