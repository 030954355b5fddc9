#include "tool/serve/start.h"

#include "tool/common/tool.h"
#include "tool/serve/drive.h"
#include "tool/serve/events.h"
#include "tool/serve/notices.h"
#include "tool/serve/run.h"
#include "tool/serve/stops.h"

void start_kill(struct target *target)
{
    if (target->tracee)
        tracee_kill(target->tracee);
    target_drop(target);
}

void start_detach(struct target *target)
{
    if (target->tracee && !target->tracee->has_ended) {
        run_finish_changes(target);
        traps_lift_all(&target->traps);
        if (target->library.server_wishes) {
            notices_cancel(target);
            wishes_reset(&target->wishes, false);
        }
        tracee_detach(target->tracee);
    }
    target_drop(target);
}

static char *explain_no_guest(struct target *target, struct stop stop)
{
    if (target->failure)
        return format_text("%s", target->failure);
    if (stop.kind == STOP_SIGNAL)
        return format_text("interrupted before the emulator has run a guest");
    char *end = stop.kind == STOP_EXITED
                    ? format_text("has exited with status %d", stop.number)
                    : format_text("has been ended by a signal (%s)", strsignal(stop.number));
    char *cause = NULL;
    if (target->phase == PHASE_SEEKING_LIBRARY)
        cause = format_text("the program %s, and has not loaded libjitsym; name the emulator "
                            "itself, or a script that execs it",
                            end);
    else if (target->files.wanted)
        cause =
            format_text("the emulator %s, and has not run the guest %s", end, target->files.wanted);
    else
        cause = format_text("the emulator %s before it has run a block with guest PCs", end);
    free(end);
    return cause;
}

static char *await_guest(struct target *target, struct stop *stop)
{
    *stop = run_to_first_instruction(target);
    if (stop->kind != STOP_NEW_PROGRAM)
        return explain_no_guest(target, *stop);
    stop->kind = STOP_STEP;
    return NULL;
}

char *start_by_launch(struct target *target, const struct launch *launch, struct stop *stop)
{
    char *cause;
    struct tracee *tracee = tracee_launch(launch, &cause);
    if (!tracee)
        return cause;
    target_take(target, &tracee->process, tracee);
    cause = await_guest(target, stop);
    if (cause)
        start_kill(target);
    return cause;
}

static void take_first_block(void *data, const struct translation *block)
{
    struct target *target = data;
    if (!target->first_context && block->head.insn_count &&
        files_can_be_home(&target->files, block->context, block->head.space)) {
        target->first_context = block->context;
        target->first_space = block->head.space;
    }
}

/* The space that the oldest CPU is in, or else that of some block. */
static void find_home(struct target *target)
{
    noted_cpu_vector notes = {0};
    library_read_cpus(&target->library, &notes);
    FOR_EACH (note, &notes) {
        if (note->context->leaves.count &&
            files_can_be_home(&target->files, note->context, note->space)) {
            target->first_context = note->context;
            target->first_space = note->space;
        }
    }
    vector_free(&notes);
    FOR_EACH (context, &target->library.contexts) {
        if (!target->first_context)
            blocks_visit_all(*context, take_first_block, target);
    }
}

/* For a process that has been running. It has no CPU afterwards if none is known. */
static char *open_running_guest(struct target *target)
{
    events_look_for_library(target);
    if (target->phase == PHASE_SEEKING_LIBRARY && !target->failure)
        return format_text("the process has not loaded libjitsym%s",
                           target->tracee ? "" : ", or its files have changed or gone since");
    if (!target->failure && !target->library.contexts.count &&
        library_has_any_context(&target->library))
        return format_text("the emulator keeps no records, since all its outputs are off; run it "
                           "with JITSYM=records");
    if (target->failure || (target->library.contexts.count && !notices_require_machine(target)))
        return format_text("%s", target->failure);
    if (target->tracee)
        events_halt(target);
    else
        blocks_update(&target->library);
    find_home(target);
    char *cause = target->first_context
                      ? files_open(&target->files, target->first_context, target->first_space)
                      : NULL;
    if (target->first_context && !cause) {
        target->phase = PHASE_SEEKING_INSTRUCTION;
        cpus_update(&target->cpus);
    }
    return cause;
}

static void interrupt_cpus(struct target *target)
{
    FOR_EACH (each, &target->cpus) {
        const struct noted_cpu *cpu = &(*each)->self;
        uint64_t unused;
        if (cpu->context->machine.interrupt)
            tracee_call(target->tracee, traced(cpu->thread),
                        (uintptr_t)cpu->context->machine.interrupt,
                        (const uint64_t[]){cpu->address, 0}, &unused);
    }
}

char *start_by_attach(struct target *target, pid_t id, struct stop *stop)
{
    char *cause;
    struct tracee *tracee = tracee_attach(id, &cause);
    if (!tracee)
        return cause;
    target_take(target, &tracee->process, tracee);
    target->is_attached = true;
    cause = open_running_guest(target);
    if (!cause && target->cpus.count) {
        target->phase = PHASE_HAS_GUEST;
        interrupt_cpus(target);
        drive_to_rest(target, true);
        run_update_files(target);
        *stop = stops_of_any_cpu(target, (struct stop){.kind = STOP_SIGNAL});
    } else if (!cause) {
        say("waiting for the emulator to run guest code, since it has not called jitsym_set_cpu()");
        cause = await_guest(target, stop);
    }
    if (cause)
        start_detach(target);
    return cause;
}

char *start_from_core(struct target *target, const char *path, struct stop *stop)
{
    struct process *process = process_open_core(path);
    target_take(target, process, NULL);
    char *cause = open_running_guest(target);
    if (!cause && !target->cpus.count)
        cause = format_text(
            "no thread of the core was running guest code, and the emulator has not called "
            "jitsym_set_cpu(); `jitsym gdb` shows the emulator itself");
    if (cause) {
        target_drop(target);
        return cause;
    }
    target->phase = PHASE_HAS_GUEST;
    run_update_files(target);
    struct thread *first = *process->threads.items;
    /* gdb's `gcore` notes the signal by which it has stopped the process. */
    int number = first->signal.si_signo == SIGSTOP ? 0 : first->signal.si_signo;
    *stop = stops_of_signal(target, first, number, false);
    return NULL;
}
