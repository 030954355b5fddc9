#include "util/large_stack.h"

#include "util/signals.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    STACK_SIZE = 8 << 20, /* a main thread's usual size; only the pages in use take memory */
    GUARD_SIZE = 64 << 10
};

/* One mapping, from its lowest address. */
struct stack {
    char guard[GUARD_SIZE];
    char frames[STACK_SIZE];
    int (*work)(void *data);
    void *data;
    int result;
};

static struct stack *_Atomic spare;

/* A switch of stacks passes no argument. */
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

static int switch_to(struct stack *stack)
{
    /* A garbage collector's signal handler expects the stack that it knows. */
    sigset_t blocked;
    signals_fill_but_faults(&blocked);
    starting = stack;
    return jitsym__stack_switch_call(run_work, stack->frames, STACK_SIZE, &blocked) ? stack->result
                                                                                    : -ENOMEM;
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
