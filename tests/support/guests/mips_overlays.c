/*
 * Overlays that are hard to tell apart, for the console game's linker script. This is compiled
 * three times: with -DLEVEL=forest -DNUMBER=1, with -DLEVEL=cave -DNUMBER=2, and with neither.
 * Each function of one level then has the address and the size of one in the other.
 */
#include "bios.h"

#define TEXT_OF(word) #word
#define IN(level) __attribute__((noinline, section("." TEXT_OF(level))))
#define JOINED(first, second) first##second
#define ENTRY_OF(level) JOINED(level, _enter)

uint32_t note(uint32_t value);
uint32_t forest_enter(uint32_t value);
uint32_t cave_enter(uint32_t value);

#ifdef LEVEL

static volatile uint32_t visits = NUMBER * 100;

/* Both levels have it by this name, but with frames of different sizes. */
IN(LEVEL) static uint32_t step(uint32_t value)
{
    volatile uint32_t marks[NUMBER * 4];
    marks[0] = value + visits;
    return note(marks[0]) + 1; /* step's line */
}

IN(LEVEL) uint32_t ENTRY_OF(LEVEL)(uint32_t value)
{
    return step(value) + 1;
}

#else

extern char level_memory[], forest_offset[], forest_size[], cave_offset[], cave_size[];

volatile uint32_t noted;

__attribute__((noinline)) uint32_t note(uint32_t value)
{
    return noted = value;
}

/* This unit has code in both levels, and outside them. */
IN(forest) uint32_t forest_play(uint32_t trees)
{
    return forest_enter(trees) + 3; /* forest's line */
}

IN(cave) uint32_t cave_play(uint32_t rocks)
{
    return cave_enter(rocks) + 5; /* cave's line */
}

int main(int argument_count, char **arguments)
{
    if (argument_count < 2 || !open_disc(arguments[1]))
        return 1;
    for (uint32_t round = 0; round < 2; round++) {
        load_code(level_memory, (uintptr_t)forest_offset, (uintptr_t)forest_size);
        forest_play(round);
        load_code(level_memory, (uintptr_t)cave_offset, (uintptr_t)cave_size);
        cave_play(round);
    }
    return 0;
}

#endif
