#include "util/large_stack.h"

/*
 * Each calls %1 with the stack pointer set to %0, and comes back. A register that calls preserve
 * holds the old stack pointer meanwhile. The second macro names that one, and the integer registers
 * that a call may change.
 *
 * It is an ordinary call and return, so a shadow stack (CET, GCS) goes on as usual. makecontext()
 * would map a new shadow stack each time, which nothing frees.
 */
#if defined(__x86_64__)
#define CALL_ON_STACK "mov %%rsp, %%rbx; mov %q0, %%rsp; call *%q1; mov %%rbx, %%rsp"
#define CHANGED_BY_CALL "rbx", "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"
#elif defined(__i386__)
#define CALL_ON_STACK "mov %%esp, %%esi; mov %0, %%esp; call *%1; mov %%esi, %%esp"
#define CHANGED_BY_CALL "esi", "eax", "ecx", "edx"
#elif defined(__aarch64__)
#define CALL_ON_STACK "mov x19, sp; mov sp, %0; blr %1; mov sp, x19"
#define CHANGED_BY_CALL                                                                            \
    "x19", "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", \
        "x14", "x15", "x16", "x17", "x18", "x30"
#elif defined(__arm__) && __ARM_ARCH >= 6
#define CALL_ON_STACK "mov r4, sp; mov sp, %0; blx %1; mov sp, r4"
#define CHANGED_BY_CALL "r4", "r0", "r1", "r2", "r3", "r12", "lr"
#elif defined(__riscv)
#define CALL_ON_STACK "mv s1, sp; mv sp, %0; jalr %1; mv sp, s1"
#define CHANGED_BY_CALL                                                                            \
    "s1", "ra", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a0", "a1", "a2", "a3", "a4", "a5",      \
        "a6", "a7"
#endif

#ifdef CALL_ON_STACK

/* A sanitizer would take registers that i686 cannot spare. */
__attribute__((no_sanitize("address", "undefined"))) static void call_at_top(void (*function)(void),
                                                                             char *top)
{
    /* Asking for its address gives this frame a frame pointer, by which debuggers get across. */
    __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
    __asm__ volatile(CALL_ON_STACK : : "r"(top), "r"(function) : CHANGED_BY_CALL, "cc", "memory");
}

static bool call_on_stack(void (*function)(void), char *stack, size_t size)
{
    /* Through a pointer, so that the compiler keeps nothing in floating-point registers either. */
    void (*volatile call)(void (*)(void), char *) = call_at_top;
    call(function, stack + size);
    return true;
}

#elif defined(__GLIBC__)
#include <ucontext.h>

/* At the stack's upper end, since the caller's own may have no room for them. */
struct contexts {
    ucontext_t inside, outside;
    volatile bool has_run;
};

/* Not swapcontext(), of which AddressSanitizer warns on the program's stderr. */
static bool call_on_stack(void (*function)(void), char *stack, size_t size)
{
    struct contexts *contexts = (struct contexts *)(void *)(stack + size) - 1;
    if (getcontext(&contexts->inside) != 0)
        return false;
    contexts->inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size - sizeof *contexts};
    contexts->inside.uc_link = &contexts->outside;
    makecontext(&contexts->inside, function, 0);

    contexts->has_run = false;
    if (getcontext(&contexts->outside) == 0 && !contexts->has_run) {
        contexts->has_run = true;
        setcontext(&contexts->inside);
        return false;
    }
    return contexts->has_run;
}

#else

/* musl has no makecontext(), so a host without a line above stays on its own stack. */
static bool call_on_stack(void (*function)(void), char *stack, size_t size)
{
    (void)stack;
    (void)size;
    function();
    return true;
}

#endif

bool jitsym__stack_switch_call(void (*function)(void), char *stack, size_t size,
                               const sigset_t *blocked)
{
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, blocked, &before);
    bool has_run = call_on_stack(function, stack, size);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_run;
}
