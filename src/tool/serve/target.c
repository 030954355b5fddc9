#include "tool/serve/target.h"

#include "tool/common/tool.h"

void target_init(struct target *target, struct file_store *store, const char *wanted_program)
{
    struct library *library = &target->library;
    target->memory.model = &target->model;
    target->cpus =
        (struct cpus){.library = library, .memory = &target->memory, .walker.library = library};
    target->files =
        (struct files){library, &target->model, &target->memory, store, .wanted = wanted_program};
    target->wishes.library = library;
    target->breakpoints =
        (struct breakpoints){&target->files, &target->traps, .wishes = &target->wishes};
    target->watchpoints.cpus = &target->cpus;
}

void target_take(struct target *target, struct process *process, struct tracee *tracee)
{
    target->process = target->library.process = target->memory.process = process;
    target->tracee = target->memory.tracee = target->traps.tracee = target->wishes.tracee = tracee;
}

/* The model stays, since the debugger goes on asking for registers in its terms. */
void target_forget_program(struct target *target)
{
    breakpoints_clear(&target->breakpoints);
    false_hits_forget(&target->false_hits);
    watchpoints_clear(&target->watchpoints);
    vector_free(&target->traps);
    cpus_clear(&target->cpus);
    files_close(&target->files);
    memory_forget_pages(&target->memory);
    library_free(&target->library);
    free(target->failure);
    target->failure = NULL;
    target->phase = PHASE_SEEKING_LIBRARY;
    target->first_context = NULL;
    target->stepper = NULL;
    target->is_resting = target->needs_pause = target->has_unread_files = false;
    target->has_net_on_all = target->has_any_net = false;
    target->read_list_count = target->unread_list_count = 0;
}

void target_drop(struct target *target)
{
    target_forget_program(target);
    if (target->tracee)
        tracee_free(target->tracee);
    target_take(target, NULL, NULL);
    target->is_interrupted = target->is_attached = false;
}

struct runner *runner_of(struct thread *thread)
{
    if (!traced(thread)->owner_data)
        traced(thread)->owner_data = allocate(1, sizeof(struct runner));
    return traced(thread)->owner_data;
}

void runner_stop(struct target *target, struct thread *thread, struct stop stop)
{
    struct runner *runner = runner_of(thread);
    if (runner->stop.kind == STOP_NONE)
        runner->stop = stop;
    runner->is_held = true;
    target->needs_pause = true;
}
