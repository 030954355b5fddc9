/* Stopping a process's threads, and letting them go. */
#include "tool/process/tracee.h"

#include "tool/common/tool.h"
#include "util/signals.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SYSTEM_CALL_STOP = SIGTRAP | 0x80,
    MOST_QUEUED_SIGNALS = 32
};

int tracee_descriptor(void)
{
    static int descriptor = -1;
    if (descriptor < 0) {
        sigset_t children;
        sigemptyset(&children);
        sigaddset(&children, SIGCHLD);
        signal(SIGCHLD, SIG_DFL); /* if it were ignored, no stop would raise it */
        sigprocmask(SIG_BLOCK, &children, NULL);
        descriptor = signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC);
        if (descriptor < 0)
            die(EXIT_FAILURE, "cannot wait for the emulator: %s", strerror(errno));
    }
    return descriptor;
}

void tracee_clear_descriptor(void)
{
    struct signalfd_siginfo unused;
    while (read(tracee_descriptor(), &unused, sizeof unused) < 0 && errno == EINTR)
        continue;
}

struct traced_thread *tracee_add_thread(struct tracee *tracee, pid_t id)
{
    struct traced_thread *thread = allocate(1, sizeof *thread);
    thread->thread.id = id;
    thread->is_running = true;
    append(&tracee->process.threads, &thread->thread);
    return thread;
}

static struct traced_thread *find_thread(const struct tracee *tracee, pid_t id)
{
    return traced(process_thread(&tracee->process, id));
}

void tracee_forget_thread(struct tracee *tracee, pid_t id)
{
    for (size_t i = tracee->process.threads.count; i--;) {
        struct thread *thread = tracee->process.threads.items[i];
        if (id && thread->id != id)
            continue;
        vector_remove(&tracee->process.threads, i);
        append(&tracee->ended_threads, thread);
    }
}

void tracee_free_ended_threads(struct tracee *tracee)
{
    FOR_EACH (thread, &tracee->ended_threads) {
        free(traced(*thread)->owner_data);
        free(*thread);
    }
    vector_free(&tracee->ended_threads);
}

static void move_registers(struct traced_thread *thread, int request)
{
    struct iovec words = {&thread->thread.registers, host_cpu->word_count * sizeof(uint64_t)};
    ptrace(request, thread->thread.id, NT_PRSTATUS, &words);
}

static void read_registers(struct traced_thread *traced)
{
    struct thread *thread = &traced->thread;
    move_registers(traced, PTRACE_GETREGSET);
    if (host_cpu->thread_pointer)
        thread->pointer = thread->registers.words[host_cpu->thread_pointer];
    else
        ptrace(PTRACE_GETREGSET, thread->id, host_cpu->thread_pointer_set,
               &(struct iovec){&thread->pointer, sizeof thread->pointer});
}

void tracee_set_register(struct traced_thread *thread, size_t word, uint64_t value)
{
    thread->thread.registers.words[word] = value;
    thread->has_new_registers = true;
}

void tracee_jump(struct traced_thread *thread, uint64_t address)
{
    host_cpu->jump(&thread->thread.registers, address);
    thread->has_new_registers = true;
}

static bool are_equal(const struct watches *a, const struct watches *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++) {
        if (a->items[i].address != b->items[i].address || a->items[i].size != b->items[i].size ||
            a->items[i].includes_reads != b->items[i].includes_reads)
            return false;
    }
    return a->count == b->count;
}

bool tracee_set_watches(struct traced_thread *thread, const struct watches *watches)
{
    if (are_equal(&thread->watches, watches))
        return true;
    bool is_set = host_cpu->set_watches(thread->thread.id, watches);
    thread->watches = is_set ? *watches : (struct watches){0};
    return is_set;
}

bool signal_is_fault(int number)
{
    sigset_t others;
    signals_fill_but_faults(&others);
    return sigismember(&others, number) == 0 && number > 0;
}

/* The kernel queues a signal again, whole, if the thread blocks it by the time that it goes on. */
void tracee_let_signals_wait(struct traced_thread *thread)
{
    sigset_t others;
    signals_fill_but_faults(&others);
    uint64_t mask;
    memcpy(&mask, &others, sizeof mask);
    if (!thread->has_waiting_signals)
        ptrace(PTRACE_GETSIGMASK, thread->thread.id, sizeof mask, &thread->own_signal_mask);
    ptrace(PTRACE_SETSIGMASK, thread->thread.id, sizeof mask, &mask);
    thread->has_waiting_signals = true;
}

void tracee_store_registers(struct traced_thread *thread)
{
    move_registers(thread, PTRACE_SETREGSET);
    thread->has_new_registers = false;
}

static void store_changes(struct traced_thread *thread, bool is_step)
{
    if (thread->has_new_registers)
        tracee_store_registers(thread);
    if (thread->has_waiting_signals && !is_step)
        ptrace(PTRACE_SETSIGMASK, thread->thread.id, sizeof thread->own_signal_mask,
               &thread->own_signal_mask);
    thread->has_waiting_signals &= is_step;
}

void tracee_resume(struct tracee *tracee, struct traced_thread *thread, enum motion motion)
{
    static const int requests[] = {[MOTION_CONTINUE] = PTRACE_CONT,
                                   [MOTION_STEP] = PTRACE_SINGLESTEP,
                                   [MOTION_TO_SYSTEM_CALL] = PTRACE_SYSCALL};
    siginfo_t *signal = &thread->thread.signal;
    pid_t id = thread->thread.id;
    store_changes(thread, motion == MOTION_STEP);
    if (motion == MOTION_STEP && signal->si_signo && !signal_is_fault(signal->si_signo))
        tracee_let_signals_wait(thread);
    thread->is_in_long_step = motion == MOTION_STEP && host_cpu->set_atomic_exits &&
                              !signal_is_fault(signal->si_signo) &&
                              host_cpu->set_atomic_exits(id, thread_pc(&thread->thread));
    ptrace(thread->is_in_long_step ? PTRACE_CONT : requests[motion], id, 0, (long)signal->si_signo);
    signal->si_signo = 0;
    thread->motion = motion;
    thread->event = EVENT_NONE;
    thread->is_running = true;
    thread->run_count++;
    process_forget_memory(&tracee->process);
}

/* A pause can overtake the signal of a trap that the thread has just run. */
static bool has_queued_trap(const struct traced_thread *thread)
{
    const struct {
        uint64_t first;
        uint32_t flags, count;
    } range = {.count = MOST_QUEUED_SIGNALS}; /* which each C library has its own name for */
    siginfo_t queued[MOST_QUEUED_SIGNALS];
    for (long i = ptrace(PTRACE_PEEKSIGINFO, thread->thread.id, &range, queued); i-- > 0;) {
        if (queued[i].si_signo == SIGTRAP && queued[i].si_code > 0)
            return true;
    }
    return false;
}

static enum event event_of_signal(struct traced_thread *thread)
{
    siginfo_t *signal = &thread->thread.signal;
    ptrace(PTRACE_GETSIGINFO, thread->thread.id, 0, signal);
    bool is_step = thread->motion == MOTION_STEP;
    /* AArch64 ends a step over a system call as if nobody had sent the signal. */
    bool ends_call = is_step && signal->si_code == SI_USER && !signal->si_pid;
    if (signal->si_signo != SIGTRAP || (signal->si_code <= 0 && !ends_call))
        return EVENT_SIGNAL;
    if (signal->si_code == host_cpu->trap_code || (signal->si_code == TRAP_BRKPT && !is_step))
        return EVENT_TRAP;
    bool is_at_exit =
        thread->is_in_long_step && (uintptr_t)signal->si_addr == thread_pc(&thread->thread);
    if (thread->watches.count && !is_at_exit)
        thread->fired_watches =
            host_cpu->take_fired_watches(thread->thread.id, signal, &thread->watches);
    if (!thread->fired_watches && !is_step)
        return EVENT_SIGNAL;
    signal->si_signo = 0;
    return EVENT_STEP;
}

/*
 * Where a watch fires before its access, the thread makes that with the watches off, so that every
 * host reports it afterwards. Returns whether it needs another step. After any other event the
 * access is still to come, and the watch will fire again.
 */
static bool is_finishing_access(struct traced_thread *thread)
{
    pid_t id = thread->thread.id;
    if (!thread->access.steps_left) {
        if (!thread->fired_watches || !host_cpu->count_steps_of_access)
            return false;
        thread->access.fired_watches = thread->fired_watches;
        thread->access.steps_left = host_cpu->count_steps_of_access(id, thread_pc(&thread->thread));
        host_cpu->set_watches(id, &(struct watches){0});
        return true;
    }
    if (thread->event == EVENT_STEP && --thread->access.steps_left)
        return true;
    thread->fired_watches = thread->event == EVENT_STEP ? thread->access.fired_watches : 0;
    thread->access.steps_left = 0;
    host_cpu->set_watches(id, &thread->watches);
    return false;
}

static bool is_thread_of(const struct tracee *tracee, pid_t id)
{
    return syscall(SYS_tgkill, tracee->process.id, id, 0) == 0;
}

static void await_child(struct tracee *tracee, pid_t child)
{
    for (size_t i = 0; i < tracee->early_children.count; i++) {
        if (tracee->early_children.items[i] == child) {
            vector_remove(&tracee->early_children, i);
            return;
        }
    }
    waitpid(child, NULL, __WALL);
}

/* ptrace tells a clone from a fork by its signal alone, so a clone can be a process too. */
static enum event event_of_birth(struct tracee *tracee, struct traced_thread *parent, int kind)
{
    unsigned long child = 0;
    ptrace(PTRACE_GETEVENTMSG, parent->thread.id, 0, &child);
    parent->child = (pid_t)child;
    if (kind == PTRACE_EVENT_CLONE &&
        (find_thread(tracee, parent->child) || kill(parent->child, 0) != 0))
        return EVENT_NONE;
    if (is_thread_of(tracee, parent->child)) {
        tracee_add_thread(tracee, parent->child)->is_new = true;
        return EVENT_NONE;
    }
    await_child(tracee, parent->child);
    return kind == PTRACE_EVENT_VFORK ? EVENT_VFORK : EVENT_FORK;
}

static void note_stop(struct tracee *tracee, struct traced_thread *thread, int status)
{
    int kind = status >> 16;
    thread->is_running = false;
    thread->is_in_system_call =
        (kind && kind != PTRACE_EVENT_STOP) || WSTOPSIG(status) == SYSTEM_CALL_STOP;
    thread->fired_watches = 0;
    read_registers(thread);
    if (thread->is_in_long_step)
        host_cpu->clear_atomic_exits(thread->thread.id);
    if (kind == PTRACE_EVENT_CLONE || kind == PTRACE_EVENT_FORK || kind == PTRACE_EVENT_VFORK)
        thread->event = event_of_birth(tracee, thread, kind);
    else if (kind == PTRACE_EVENT_VFORK_DONE)
        thread->event = EVENT_VFORK_DONE;
    else if (kind == PTRACE_EVENT_EXEC)
        thread->event = EVENT_EXEC;
    else if (WSTOPSIG(status) == SYSTEM_CALL_STOP)
        thread->event = EVENT_SYSTEM_CALL;
    else if (!kind)
        thread->event = event_of_signal(thread);

    /* A stop that nobody expects is left over from a pause that came too late. */
    bool is_expected = thread->is_new || (thread->is_pausing && !has_queued_trap(thread));
    thread->is_new = false;
    if (thread->event == EVENT_NONE && !is_expected)
        tracee_resume(tracee, thread, thread->motion);
    else if (is_finishing_access(thread))
        tracee_resume(tracee, thread, MOTION_STEP);
}

static void note_status(struct tracee *tracee, pid_t id, int status)
{
    process_forget_memory(&tracee->process);
    if (!WIFSTOPPED(status) || status >> 16 == PTRACE_EVENT_EXIT) {
        bool is_end = id == tracee->process.id && !WIFSTOPPED(status);
        tracee_forget_thread(tracee, is_end ? 0 : id);
        tracee->has_ended |= is_end;
        tracee->status = is_end ? status : tracee->status;
        if (WIFSTOPPED(status))
            ptrace(PTRACE_CONT, id, 0, 0);
        return;
    }
    struct traced_thread *thread = find_thread(tracee, id);
    if (status >> 16 == PTRACE_EVENT_EXEC) {
        /* Whichever thread has called it now has the process's id, and the others have gone. */
        if (!thread || tracee->memory >= 0) {
            tracee_forget_thread(tracee, 0);
            thread = tracee_add_thread(tracee, id);
        }
        tracee_open_memory(tracee);
    } else if (!thread && is_thread_of(tracee, id)) {
        thread = tracee_add_thread(tracee, id);
        thread->is_new = true;
    }
    if (thread)
        note_stop(tracee, thread, status);
    else
        append(&tracee->early_children, id);
}

static bool take_status(struct tracee *tracee, int options)
{
    int status;
    pid_t id = waitpid(-1, &status, __WALL | options);
    if (id > 0)
        note_status(tracee, id, status);
    else if (id < 0 && errno == ECHILD && !tracee->has_ended)
        note_status(tracee, tracee->process.id, SIGKILL);
    return id > 0;
}

bool tracee_collect(struct tracee *tracee)
{
    tracee_clear_descriptor();
    bool has_any = false;
    while (!tracee->has_ended && take_status(tracee, WNOHANG))
        has_any = true;
    return has_any;
}

/* Returns whether any is running. */
static bool pause_running_threads(struct tracee *tracee)
{
    bool is_any_running = false;
    FOR_EACH (each, &tracee->process.threads) {
        struct traced_thread *thread = traced(*each);
        if (thread->is_running && !thread->is_pausing)
            ptrace(PTRACE_INTERRUPT, thread->thread.id, 0, 0);
        thread->is_pausing |= thread->is_running;
        is_any_running |= thread->is_running;
    }
    return is_any_running;
}

void tracee_stop_all(struct tracee *tracee)
{
    while (pause_running_threads(tracee))
        take_status(tracee, 0);
    FOR_EACH (thread, &tracee->process.threads)
        traced(*thread)->is_pausing = false;
}

bool tracee_run_alone(struct tracee *tracee, struct traced_thread *thread, enum motion motion)
{
    pid_t id = thread->thread.id;
    if (!thread->is_running)
        tracee_resume(tracee, thread, motion);
    const struct traced_thread *found;
    while ((found = find_thread(tracee, id)) == thread && found->is_running)
        take_status(tracee, 0);
    return found == thread;
}

/* If its tracer is killed, the kernel leaves a thread in single-step mode until it next runs. */
void tracee_make_safe(struct tracee *tracee)
{
    tracee_refresh_code(tracee);
    FOR_EACH (each, &tracee->process.threads) {
        struct traced_thread *thread = traced(*each);
        tracee_set_watches(thread, &(struct watches){0});
        store_changes(thread, false);
        if (thread->motion != MOTION_STEP || thread->event != EVENT_NONE ||
            (*each)->signal.si_signo)
            continue;
        ptrace(PTRACE_INTERRUPT, thread->thread.id, 0, 0);
        thread->is_pausing = true;
        tracee_resume(tracee, thread, MOTION_CONTINUE);
        thread->run_count--; /* it stops before it has moved */
    }
    tracee_stop_all(tracee);
}

void tracee_detach(struct tracee *tracee)
{
    tracee_refresh_code(tracee);
    FOR_EACH (each, &tracee->process.threads) {
        tracee_set_watches(traced(*each), &(struct watches){0});
        store_changes(traced(*each), false);
        ptrace(PTRACE_DETACH, (*each)->id, 0, (long)(*each)->signal.si_signo);
    }
    FOR_EACH (child, &tracee->early_children)
        tracee_release_child(*child);
    tracee_forget_thread(tracee, 0);
}
