/* Stopping a process's threads, and letting them go. */
#include "tool/process/tracee.h"

#include "tool/common/tool.h"
#include "util/signals.h"

#include <elf.h>
#include <errno.h>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SYSTEM_CALL_STOP = SIGTRAP | 0x80,
    CALL_PATIENCE_MS = 2000,
    LARGEST_WHOLE_STATE = 64 << 10,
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

static long move_registers(struct traced_thread *thread, int request)
{
    struct iovec words = {&thread->thread.registers, host_cpu->word_count * sizeof(uint64_t)};
    long result = ptrace(request, thread->thread.id, NT_PRSTATUS, &words);
    thread->thread.pointer = thread->thread.registers.words[host_cpu->thread_pointer];
    return result;
}

void tracee_set_register(struct traced_thread *thread, size_t word, uint64_t value)
{
    thread->thread.registers.words[word] = value;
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
static void let_signals_wait(struct traced_thread *thread)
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

static void store_changes(struct traced_thread *thread, bool is_step)
{
    if (thread->has_new_registers)
        move_registers(thread, PTRACE_SETREGSET);
    thread->has_new_registers = false;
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
    store_changes(thread, motion == MOTION_STEP);
    if (motion == MOTION_STEP && signal->si_signo && !signal_is_fault(signal->si_signo))
        let_signals_wait(thread);
    ptrace(requests[motion], thread->thread.id, 0, (long)signal->si_signo);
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
    if (signal->si_signo != SIGTRAP || signal->si_code <= 0)
        return EVENT_SIGNAL;
    thread->fired_watches = thread->watches.count && signal->si_code != SI_KERNEL
                                ? host_cpu->take_fired_watches(thread->thread.id)
                                : 0;
    if (signal->si_code == SI_KERNEL ||
        (signal->si_code == TRAP_BRKPT && thread->motion != MOTION_STEP))
        return EVENT_TRAP;
    if (!thread->fired_watches && thread->motion != MOTION_STEP)
        return EVENT_SIGNAL;
    signal->si_signo = 0;
    return EVENT_STEP;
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
    move_registers(thread, PTRACE_GETREGSET);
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
    FOR_EACH (each, &tracee->process.threads) {
        tracee_set_watches(traced(*each), &(struct watches){0});
        store_changes(traced(*each), false);
        ptrace(PTRACE_DETACH, (*each)->id, 0, (long)(*each)->signal.si_signo);
    }
    FOR_EACH (child, &tracee->early_children)
        tracee_release_child(*child);
    tracee_forget_thread(tracee, 0);
}

/* Runs it until a signal that is a fault. False if it takes too long, or the thread ends. */
static bool run_call(struct tracee *tracee, struct traced_thread *thread)
{
    pid_t id = thread->thread.id;
    struct pollfd children = {tracee_descriptor(), POLLIN, 0};
    do {
        let_signals_wait(thread);
        thread->has_waiting_signals = false; /* the caller puts the mask back */
        tracee_resume(tracee, thread, MOTION_CONTINUE);
        while (find_thread(tracee, id) == thread && thread->is_running) {
            if (poll(&children, 1, CALL_PATIENCE_MS) == 0) {
                tracee_stop_all(tracee);
                return false;
            }
            tracee_collect(tracee);
        }
        if (find_thread(tracee, id) != thread)
            return false;
    } while (thread->event == EVENT_STEP ||
             (thread->event == EVENT_SIGNAL && !signal_is_fault(thread->thread.signal.si_signo)));
    return thread->event == EVENT_SIGNAL;
}

/* The function returns to address 0, and the fault there is ours to drop. */
bool tracee_call(struct tracee *tracee, struct traced_thread *thread, uint64_t function,
                 const uint64_t arguments[2], uint64_t *result)
{
    static unsigned char state[LARGEST_WHOLE_STATE];
    struct iovec saved_state = {state, sizeof state};
    pid_t id = thread->thread.id;
    uint64_t mask;
    uint64_t sp = ((thread_sp(&thread->thread) - host_cpu->red_zone) & ~UINT64_C(15)) - sizeof sp;
    if (thread->is_running || thread->is_in_system_call ||
        ptrace(PTRACE_GETREGSET, id, host_cpu->whole_state, &saved_state) != 0 ||
        ptrace(PTRACE_GETSIGMASK, id, sizeof mask, &mask) != 0 ||
        !tracee_write(tracee, sp, &(uint64_t){0}, sizeof(uint64_t)))
        return false;

    const struct traced_thread saved = *thread;
    thread->thread.signal.si_signo = 0;
    host_cpu->forget_system_call(&thread->thread.registers);
    tracee_set_register(thread, host_cpu->pc, function);
    tracee_set_register(thread, host_cpu->sp, sp);
    tracee_set_register(thread, host_cpu->arguments[0], arguments[0]);
    tracee_set_register(thread, host_cpu->arguments[1], arguments[1]);
    bool has_stopped = run_call(tracee, thread);
    if (find_thread(tracee, id) != thread)
        return false;
    bool has_returned = has_stopped && !thread_pc(&thread->thread);
    *result = thread->thread.registers.words[host_cpu->result];

    *thread = saved;
    thread->motion = MOTION_CONTINUE;
    move_registers(thread, PTRACE_SETREGSET);
    ptrace(PTRACE_SETREGSET, id, host_cpu->whole_state, &saved_state);
    ptrace(PTRACE_SETSIGMASK, id, sizeof mask, &mask);
    if (thread->thread.signal.si_signo)
        ptrace(PTRACE_SETSIGINFO, id, 0, &thread->thread.signal);
    return has_returned;
}
