/* Running a function of the process on one of its stopped threads. */
#include "tool/process/tracee.h"

#include "tool/common/tool.h"

#include <elf.h>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

enum {
    CALL_PATIENCE_MS = 2000
};

static bool is_alive(const struct tracee *tracee, const struct traced_thread *thread)
{
    return process_thread(&tracee->process, thread->thread.id) == &thread->thread;
}

/* Runs it until a signal that is a fault. False if it takes too long, or the thread ends. */
static bool run_call(struct tracee *tracee, struct traced_thread *thread)
{
    struct pollfd children = {tracee_descriptor(), POLLIN, 0};
    do {
        tracee_let_signals_wait(thread);
        thread->has_waiting_signals = false; /* the caller puts the mask back */
        tracee_resume(tracee, thread, MOTION_CONTINUE);
        while (is_alive(tracee, thread) && thread->is_running) {
            if (poll(&children, 1, CALL_PATIENCE_MS) == 0) {
                tracee_stop_all(tracee);
                return false;
            }
            tracee_collect(tracee);
        }
        if (!is_alive(tracee, thread))
            return false;
    } while (thread->event == EVENT_STEP ||
             (thread->event == EVENT_SIGNAL && !signal_is_fault(thread->thread.signal.si_signo)));
    return thread->event == EVENT_SIGNAL;
}

/* Returns the register set that it has read, or 0. An older processor has only NT_FPREGSET. */
static uint32_t save_state(pid_t id, struct iovec *state)
{
    if (ptrace(PTRACE_GETREGSET, id, host_cpu->whole_state, state) == 0)
        return host_cpu->whole_state;
    return ptrace(PTRACE_GETREGSET, id, NT_FPREGSET, state) == 0 ? NT_FPREGSET : 0;
}

/* The function is to return to address 0, and the fault there is ours to drop. */
static bool enter_function(struct tracee *tracee, struct traced_thread *thread, uint64_t function,
                           const uint64_t arguments[2])
{
    uint64_t sp = (thread_sp(&thread->thread) - host_cpu->red_zone) & ~UINT64_C(15);
    if (host_cpu->link_register)
        tracee_set_register(thread, host_cpu->link_register, 0);
    else if (!tracee_write(tracee, sp -= sizeof sp, &(uint64_t){0}, sizeof sp))
        return false;
    thread->thread.signal.si_signo = 0;
    if (host_cpu->forget_system_call)
        host_cpu->forget_system_call(&thread->thread.registers);
    tracee_jump(thread, function);
    tracee_set_register(thread, host_cpu->sp, sp);
    tracee_set_register(thread, host_cpu->arguments[0], arguments[0]);
    tracee_set_register(thread, host_cpu->arguments[1], arguments[1]);
    return true;
}

bool tracee_call(struct tracee *tracee, struct traced_thread *thread, uint64_t function,
                 const uint64_t arguments[2], uint64_t *result)
{
    static unsigned char state[LARGEST_REGISTER_SET];
    struct iovec saved_state = {state, sizeof state};
    const struct traced_thread saved = *thread;
    pid_t id = thread->thread.id;
    uint64_t mask;
    uint32_t set =
        thread->is_running || thread->is_in_system_call ? 0 : save_state(id, &saved_state);
    if (!set || ptrace(PTRACE_GETSIGMASK, id, sizeof mask, &mask) != 0 ||
        !enter_function(tracee, thread, function, arguments))
        return false;

    bool has_stopped = run_call(tracee, thread);
    if (!is_alive(tracee, thread))
        return false;
    bool has_returned = has_stopped && !thread_pc(&thread->thread);
    *result = thread->thread.registers.words[host_cpu->result];

    *thread = saved;
    thread->motion = saved.motion == MOTION_STEP ? MOTION_CONTINUE : saved.motion;
    tracee_store_registers(thread);
    ptrace(PTRACE_SETREGSET, id, set, &saved_state);
    ptrace(PTRACE_SETSIGMASK, id, sizeof mask, &mask);
    if (thread->thread.signal.si_signo)
        ptrace(PTRACE_SETSIGINFO, id, 0, &thread->thread.signal);
    return has_returned;
}

static struct traced_thread *find_free_thread(const struct tracee *tracee)
{
    FOR_EACH (thread, &tracee->process.threads) {
        if (!traced(*thread)->is_running && !traced(*thread)->is_in_system_call)
            return traced(*thread);
    }
    return NULL;
}

/* Writes in neighbouring pages share a call, since no hole can lie between them. */
bool tracee_refresh_code(struct tracee *tracee)
{
    range_vector *stale = &tracee->stale_code;
    if (!stale->count || !tracee->code_refresher || !find_free_thread(tracee))
        return false;
    vector_sort(stale, compare_addresses);
    for (size_t i = 0; i < stale->count;) {
        struct range run = stale->items[i];
        for (; i < stale->count && stale->items[i].start < run.end + HOST_PAGE; i++)
            run.end = stale->items[i].end > run.end ? stale->items[i].end : run.end;
        struct traced_thread *thread = find_free_thread(tracee);
        uint64_t unused;
        if (thread)
            tracee_call(tracee, thread, tracee->code_refresher,
                        (const uint64_t[]){run.start, run.end}, &unused);
    }
    vector_free(stale);
    return true;
}
