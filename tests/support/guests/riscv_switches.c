/*
 * Ways of changing stacks, and of calling without a frame. The argument picks one. Every function
 * called in_* spins, and always has the same callers.
 */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define FUNCTION __attribute__((noinline))
#define SPINNER(name)                                                                              \
    FUNCTION void name(void)                                                                       \
    {                                                                                              \
        for (int i = 0; i < 100000; i++)                                                           \
            sink += i;                                                                             \
    }

enum {
    STACK_SIZE = 16384,
    ROUNDS = 300
};

static volatile long sink;
static ucontext_t scheduler, tasks[2];
static jmp_buf scheduler_buffer, task_buffer;

SPINNER(in_main)
SPINNER(in_first)
SPINNER(in_second)
SPINNER(in_wrapper)
SPINNER(in_handler)
SPINNER(in_array)

FUNCTION void yield(ucontext_t *from, ucontext_t *to)
{
    swapcontext(from, to);
}

FUNCTION void first_task(void)
{
    for (;;) {
        in_first();
        yield(&tasks[0], &tasks[1]);
    }
}

FUNCTION void second_task(void)
{
    for (;;) {
        in_second();
        swapcontext(&tasks[1], &scheduler);
    }
}

FUNCTION void jumping_task(void)
{
    for (;;) {
        if (!_setjmp(task_buffer))
            _longjmp(scheduler_buffer, 1);
        in_first();
    }
}

static void make_task(ucontext_t *task, void (*function)(void), void *stack)
{
    getcontext(task);
    task->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    makecontext(task, function, 0);
}

/* One stack lies within this function's own frame, and one far below. */
FUNCTION void contexts(void)
{
    static char far_stack[STACK_SIZE];
    char near_stack[STACK_SIZE];
    make_task(&tasks[0], first_task, near_stack);
    make_task(&tasks[1], second_task, far_stack);
    for (int i = 0; i < ROUNDS; i++) {
        yield(&scheduler, &tasks[0]);
        in_main();
    }
}

FUNCTION void jumps(void)
{
    static char stack[STACK_SIZE];
    make_task(&tasks[0], jumping_task, stack);
    if (!_setjmp(scheduler_buffer))
        setcontext(&tasks[0]);
    for (volatile int i = 0; i < ROUNDS; i++) {
        if (!_setjmp(scheduler_buffer))
            _longjmp(task_buffer, 1);
        in_main();
    }
}

/* With a function, it starts that by a call on the new stack. It saves s0 to s3 on the old one. */
void hop(void **from, void **to, void (*function)(void));
__asm__(".text\n.type hop, @function\n"
        "hop: addi sp, sp, -32\nsd s0, 0(sp)\nsd s1, 8(sp)\nsd s2, 16(sp)\nsd s3, 24(sp)\n"
        "sd sp, 0(a0)\nsd ra, 8(a0)\nld sp, 0(a1)\nbeqz a2, 1f\njalr a2\n"
        "1: ld s0, 0(sp)\nld s1, 8(sp)\nld s2, 16(sp)\nld s3, 24(sp)\naddi sp, sp, 32\n"
        "ld ra, 8(a1)\nret\n.size hop, . - hop");
static void *starter[2], *hopper[2];

FUNCTION void hopping_task(void)
{
    for (;;) {
        hop(hopper, starter, NULL);
        in_first();
    }
}

FUNCTION void resume_hopper(void)
{
    hop(starter, hopper, NULL);
}

/* The call that starts the coroutine ends, and another takes its node. */
FUNCTION void hops(void)
{
    static _Alignas(16) char stack[STACK_SIZE];
    static int round;
    hopper[0] = stack + STACK_SIZE;
    hop(starter, hopper, hopping_task);
    for (round = 0; round < ROUNDS; round++) {
        resume_hopper();
        in_main();
    }
}

void outer(void);
__asm__(".text\n.type outer, @function\n"
        "outer: mv t6, ra\ncall inner\ncall in_second\njr t6\n.size outer, . - outer\n"
        ".type inner, @function\n"
        "inner: mv t5, ra\njal 1f\n1: call in_wrapper\nmv ra, t5\nret\n.size inner, . - inner");

FUNCTION void frameless(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        outer();
        in_main();
    }
}

FUNCTION void arrays(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        {
            volatile char array[i + 1];
            array[i] = 0;
            in_array();
        }
        in_main();
    }
}

/* tests/support/guest_signals.c has these two system calls. */
void resume(void);
__asm__(".text\n.type resume, @function\nresume: li a7, 1001\necall\n.size resume, . - resume");

FUNCTION void handler(void)
{
    in_handler();
}

/* A leaf, so it has its caller's stack pointer. It spins once the handler has returned. */
FUNCTION void in_interrupted(char *stack)
{
    register void (*function)(void) __asm__("a0") = handler;
    register char *sp __asm__("a1") = stack;
    register void (*way_back)(void) __asm__("a2") = resume;
    register long number __asm__("a7") = 1000;
    __asm__ volatile("ecall" : : "r"(function), "r"(sp), "r"(way_back), "r"(number) : "memory");
    for (int i = 0; i < 100000; i++)
        sink += i;
}

/* The handler's stack is in turn below the interrupted code's, above it, and far away. */
FUNCTION void signals(void)
{
    static _Alignas(16) char far_stack[STACK_SIZE];
    _Alignas(16) char above[STACK_SIZE];
    char *stacks[] = {(char *)__builtin_frame_address(0) - 2 * STACK_SIZE, above + STACK_SIZE,
                      far_stack + STACK_SIZE};
    for (int i = 0; i < ROUNDS; i++) {
        in_interrupted(stacks[i % 3]);
        in_main();
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"contexts", contexts},   {"jumps", jumps},   {"hops", hops},
                {"frameless", frameless}, {"arrays", arrays}, {"signals", signals}};
    for (size_t i = 0; count > 1 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(words[1], ways[i].name) == 0)
            ways[i].run();
    }
    return 0;
}
