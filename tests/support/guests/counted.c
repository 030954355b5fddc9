/* Counts its own calls and lines. Tests find lines by their comments. */
#include "runtime.h"

#define CALLED __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

static volatile unsigned long leaf_calls, inner_calls, outer_calls, odd_turns, split_lines;
static volatile unsigned long late_calls, sink;

CALLED static unsigned long leaf(unsigned long value)
{                 /* leaf entry */
    leaf_calls++; /* leaf first */

    sink = value;     /* after blank */
    return value * 3; /* leaf last */
} /* leaf end */

INLINED void inner(unsigned long value)
{
    inner_calls++; /* inner first */
    if (value & 2)
        sink = leaf(value);
    sink += value; /* inner last */
}

INLINED void outer(unsigned long value)
{
    outer_calls++;
    inner(value); /* outer calls */
}

CALLED static void branches(unsigned long turn)
{
    sink = turn;                         /* branches first */
    if (turn % 2)                        /* branches test */
        odd_turns++;                     /* odd */
    split_lines += 1 + (leaf(turn) & 0); /* split */
    outer(turn);                         /* branches calls */
}

CALLED static void late(void)
{
    late_calls++; /* late */
}

int main(void)
{
    for (unsigned long turn = 0; turn < 40; turn++)
        branches(turn);
    late();
    report("leaf", leaf_calls); /* after late */
    report("inner", inner_calls);
    report("outer", outer_calls);
    report("odd", odd_turns);
    report("split", split_lines);
    report("late", late_calls);
    return 0;
}
