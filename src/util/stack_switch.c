#include "util/stack_switch.h"

#ifdef __GLIBC__
#include <ucontext.h>

struct contexts {
    ucontext_t inside, outside;
    volatile bool has_run;
};

/* Not swapcontext(), of which AddressSanitizer warns on the program's stderr. */
bool jitsym__stack_switch_call(void (*function)(void), char *stack, size_t size,
                               const sigset_t *blocked)
{
    struct contexts *contexts = (struct contexts *)(void *)(stack + size) - 1;
    if (getcontext(&contexts->inside) != 0)
        return false;
    contexts->inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size - sizeof *contexts};
    contexts->inside.uc_link = &contexts->outside;
    contexts->inside.uc_sigmask = *blocked;
    makecontext(&contexts->inside, function, 0);

    contexts->has_run = false;
    if (getcontext(&contexts->outside) == 0 && !contexts->has_run) {
        contexts->has_run = true;
        setcontext(&contexts->inside);
        return false;
    }
    return contexts->has_run;
}

#else /* musl has no makecontext(). */
#include <setjmp.h>

/* Sets the stack pointer to %0, and calls %1. */
#if defined(__x86_64__)
#define CALL_ON_STACK "mov %0, %%rsp; call *%1"
#elif defined(__i386__)
#define CALL_ON_STACK "mov %0, %%esp; call *%1"
#elif defined(__aarch64__)
#define CALL_ON_STACK "mov sp, %0; blr %1"
#elif defined(__arm__)
#define CALL_ON_STACK "mov sp, %0; blx %1"
#elif defined(__riscv)
#define CALL_ON_STACK "mv sp, %0; jalr %1"
#endif

struct __attribute__((aligned(16))) way_back {
    sigjmp_buf outside;
    void (*function)(void);
};

static _Thread_local struct way_back *current_way_back;

static void call_and_jump_back(void)
{
    struct way_back *way_back = current_way_back;
    way_back->function();
    siglongjmp(way_back->outside, 1);
}

/* A host without a line above stays on its own stack. */
bool jitsym__stack_switch_call(void (*function)(void), char *stack, size_t size,
                               const sigset_t *blocked)
{
    current_way_back = (struct way_back *)(void *)(stack + size) - 1;
    current_way_back->function = function;
    if (sigsetjmp(current_way_back->outside, true))
        return true;
    pthread_sigmask(SIG_SETMASK, blocked, NULL);
#ifdef CALL_ON_STACK
    __asm__ volatile(CALL_ON_STACK : : "r"(current_way_back), "r"(call_and_jump_back) : "memory");
#else
    call_and_jump_back();
#endif
    return false;
}

#endif
