/* Functions whose frames a look at the first few instructions does not reveal. */
#include "bios.h"

#define CALLED __attribute__((noinline))

static volatile uint32_t total;

CALLED uint32_t leaf(uint32_t value)
{
    return total += value;
}

CALLED void fill(volatile char *bytes, uint32_t size)
{
    bytes[size - 1] = (char)leaf(size);
}

/* It needs a frame on only one path. */
CALLED uint32_t late_frame(uint32_t value)
{
    if (value % 3 == 0)
        return value;
    return leaf(value) + leaf(value + 1);
}

CALLED uint32_t several_epilogues(uint32_t value)
{
    uint32_t first = late_frame(value);
    if (first & 1)
        return leaf(first);
    if (first & 2)
        return first + value;
    return late_frame(first) * value;
}

/* No instruction has room for this size. */
CALLED uint32_t large_frame(uint32_t value)
{
    volatile char bytes[100000];
    fill(bytes, sizeof bytes);
    return several_epilogues(value) + bytes[sizeof bytes - 1];
}

CALLED uint32_t growing_frame(uint32_t value)
{
    for (uint32_t size = 1; size < value % 4 + 2; size++)
        fill(__builtin_alloca(size * 24), size * 24);
    return large_frame(value) + 1;
}

CALLED uint32_t aligned_frame(uint32_t value)
{
    _Alignas(64) volatile char bytes[64];
    fill(bytes, sizeof bytes);
    return growing_frame(value) + bytes[sizeof bytes - 1];
}

CALLED __attribute__((noreturn)) void give_up(void)
{
    for (;;)
        leaf(1);
}

/* The code after the call that never returns has no frame. */
CALLED uint32_t checked(uint32_t value)
{
    if (value > 1000)
        give_up();
    return value & 1 ? value + total : value * 5;
}

CALLED uint32_t table_without_frame(uint32_t value)
{
    switch (value) {
    case 0:
        return total + 7;
    case 1:
        return total * 3;
    case 2:
        return leaf(9);
    case 3:
        return total ^ 5;
    case 4:
        return total >> 2;
    case 5:
        return checked(value);
    default:
        return 0;
    }
}

uint32_t (*volatile handler)(uint32_t) = leaf;

CALLED uint32_t table_with_frame(uint32_t value)
{
    if (value == 7)
        return handler(value);
    uint32_t first = checked(value);
    switch (value) {
    case 0:
        return first + aligned_frame(value);
    case 1:
        return first * late_frame(value);
    case 2:
        return table_without_frame(first % 6);
    case 3:
        return first - growing_frame(value);
    case 4:
        return first ^ several_epilogues(value);
    case 5:
        return first | table_without_frame(value);
    default:
        return first;
    }
}

CALLED uint32_t recursive(uint32_t depth, uint32_t value)
{
    return depth ? leaf(recursive(depth - 1, value)) % 64 : table_with_frame(value);
}

int main(int argument_count, char **arguments)
{
    (void)argument_count, (void)arguments;
    for (uint32_t value = 0; value < 8; value++)
        recursive(value % 3, value);
    return 0;
}
