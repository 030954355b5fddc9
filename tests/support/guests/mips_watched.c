/* Stores to one word in each way that the console has, and counts calls while the timer ticks. */
#include "bios.h"

#define CALLED __attribute__((noinline))

enum {
    MIRROR = 0xa0000000,
    TICKS = 6
};

volatile uint32_t watched, ticks, calls, large[16];

CALLED void store_in_delay_slot(void)
{
    __asm__ volatile(".set push; .set noreorder\n"
                     "b 1f\n"
                     "sw %1, %0\n"
                     "sw $0, %0\n"
                     ".globl after_slot\n"
                     "after_slot: 1: nop\n"
                     ".set pop"
                     : "=R"(watched)
                     : "r"(1));
}

CALLED void store_through_mirror(void)
{
    *(volatile uint32_t *)((uintptr_t)&watched | MIRROR) = 2;
}

/* The console has a helper for this instruction. */
CALLED void store_unaligned(void)
{
    __asm__ volatile("swl %1, %0" : "=R"(watched) : "r"(3));
}

CALLED uint32_t load(void)
{
    return watched;
}

CALLED void counted(void)
{
    calls++;
}

int main(int argument_count, char **arguments)
{
    (void)argument_count;
    (void)arguments;
    store_in_delay_slot();
    store_through_mirror();
    store_unaligned();
    report("watched", load());
    count_ticks(&ticks);
    while (ticks < TICKS || calls < 300)
        counted();
    report("calls", calls);
    return 0;
}
