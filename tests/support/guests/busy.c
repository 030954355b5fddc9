/* Spends its time in an inlined function, and in a static one whose name busy_twin.c has too. */
#include "runtime.h"

void run_twin(void);
static volatile unsigned long sink;

static inline __attribute__((always_inline)) void inlined_loop(void)
{
    for (unsigned long i = 0; i < 40000000; i++)
        sink = i;
}

__attribute__((noinline)) static void twin(void)
{
    inlined_loop(); /* call */
}

int main(void)
{
    twin();
    run_twin();
    return 0;
}
