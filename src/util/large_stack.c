#include "util/large_stack.h"

#include "util/buffer.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    STACK_SIZE = 8 << 20, /* a main thread's usual size; only the pages in use take memory */
    GUARD_SIZE = 64 << 10
};

/* One mapping, from its lowest address. */
struct stack {
    char guard[GUARD_SIZE];
    char frames[STACK_SIZE];
    ucontext_t inside, outside;
    int (*work)(void *data);
    void *data;
    volatile bool has_run;
    volatile int result;
};

static struct stack *_Atomic spare;

/* makecontext() passes no pointers. */
static _Thread_local struct stack *starting;

static struct stack *map_stack(void)
{
    struct stack *stack = mmap(NULL, sizeof *stack, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    if (mprotect(stack->guard, GUARD_SIZE, PROT_NONE) == 0)
        return stack;
    munmap(stack, sizeof *stack);
    return NULL;
}

static void run_work(void)
{
    struct stack *stack = starting;
    stack->result = stack->work(stack->data);
}

/* A garbage collector's signal handler expects the stack that it knows. */
static void block_all_but_faults(sigset_t *signals)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigfillset(signals);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(signals, faults[i]);
}

/* Not swapcontext(), of which AddressSanitizer warns on the program's stderr. */
static int switch_to(struct stack *stack)
{
    if (getcontext(&stack->inside) != 0)
        return -ENOMEM;
    stack->inside.uc_stack = (stack_t){.ss_sp = stack->frames, .ss_size = STACK_SIZE};
    stack->inside.uc_link = &stack->outside;
    block_all_but_faults(&stack->inside.uc_sigmask);
    makecontext(&stack->inside, run_work, 0);

    starting = stack;
    stack->has_run = false;
    stack->result = -ENOMEM;
    if (getcontext(&stack->outside) == 0 && !stack->has_run) {
        stack->has_run = true;
        setcontext(&stack->inside);
    }
    return stack->result;
}

int jitsym__large_stack_run(int (*work)(void *data), void *data)
{
    struct stack *stack = atomic_exchange(&spare, NULL);
    if (!stack)
        stack = map_stack();
    if (!stack)
        return -ENOMEM;
    stack->work = work;
    stack->data = data;
    int result = switch_to(stack);
    struct stack *surplus = atomic_exchange(&spare, stack);
    if (surplus)
        munmap(surplus, sizeof *surplus);
    return result;
}
