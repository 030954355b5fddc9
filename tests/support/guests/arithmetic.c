/* Every integer operation on awkward values. A native build prints the same sums. */
#include "runtime.h"

#ifndef __riscv
#include <stdio.h>
void report(const char *name, unsigned long number)
{
    printf("%s=%lu\n", name, number);
}
#endif

typedef unsigned long u64;

static volatile const u64 values[] = {
    0,          1,          2,         31,   32,   63,        0x7fffffff,
    0x80000000, 0xffffffff, 1UL << 32, -1UL, -2UL, 1UL << 63, 0x123456789abcdef0};
enum {
    VALUE_COUNT = sizeof values / sizeof *values
};

static u64 sum;

static void mix(u64 value)
{
    sum = (sum ^ value) * 0x100000001b3 + (sum >> 29);
}

#ifdef __riscv
#define DIVISION(instruction, a, b, defined_result)                                                \
    __extension__({                                                                                \
        u64 result;                                                                                \
        __asm__(instruction " %0, %1, %2" : "=r"(result) : "r"(a), "r"(b));                        \
        result;                                                                                    \
    })
#else
#define DIVISION(instruction, a, b, defined_result) (defined_result)
#endif

/* With the results that RISC-V defines where C does not. */
static void divide_long(u64 a, u64 b)
{
    mix(DIVISION("div", a, b, !b ? -1UL : b == -1UL ? -a : (u64)((long)a / (long)b)));
    mix(DIVISION("rem", a, b, !b ? a : b == -1UL ? 0 : (u64)((long)a % (long)b)));
    mix(DIVISION("divu", a, b, b ? a / b : -1UL));
    mix(DIVISION("remu", a, b, b ? a % b : a));
}

static void divide_words(u64 a, u64 b)
{
    mix(DIVISION("divw", a, b, (int)b ? (int)((long)(int)a / (int)b) : -1));
    mix(DIVISION("remw", a, b, (int)b ? (int)((long)(int)a % (int)b) : (int)a));
    mix(DIVISION("divuw", a, b, (int)b ? (int)((unsigned)a / (unsigned)b) : -1));
    mix(DIVISION("remuw", a, b, (int)b ? (int)((unsigned)a % (unsigned)b) : (int)a));
}

static void compute(u64 a, u64 b)
{
    mix(a + b);
    mix((a - b) | (a & b));
    mix(a * b);
    mix((u64)(((__int128)(long)a * (long)b) >> 64));
    mix((u64)(((unsigned __int128)a * b) >> 64));
    mix(DIVISION("mulhsu", a, b, (u64)(((__int128)(long)a * (__int128)b) >> 64)));
    mix((a << (b & 63)) + (a >> (b & 63)) + ((long)a >> (b & 63)));
    mix((int)((unsigned)a << (b & 31)));
    mix((int)((unsigned)a >> (b & 31)));
    mix((int)a >> (b & 31));
    mix((int)((unsigned)a + (unsigned)b));
    mix((int)((unsigned)a - (unsigned)b));
    mix((int)((unsigned)a * (unsigned)b));
    mix((a < b) + 2 * ((long)a < (long)b) + 4 * (a < 40) + 8 * ((long)a < -1));
    mix(((a ^ 0x555) | 0x70) + (a & -256) + ((long)a >> 40) + ((int)a >> 3) + ((unsigned)a >> 5));
}

static void branch(u64 a, u64 b)
{
    if (a == b)
        mix(1);
    if (a >= b)
        mix(2);
    if ((long)a >= (long)b)
        mix(3);
    switch (b % 6) {
    case 0:
        mix(a + 4);
        break;
    case 1:
        mix(a ^ 5);
        break;
    case 2:
        mix(a * 6);
        break;
    case 3:
        mix(a >> 7);
        break;
    default:
        divide_words(b, a);
    }
}

static void access_memory(u64 a, u64 b)
{
    static volatile union {
        u64 whole;
        int words[2];
        unsigned unsigned_words[2];
        short halves[4];
        unsigned short unsigned_halves[4];
        signed char bytes[8];
        unsigned char unsigned_bytes[8];
    } cell;
    cell.whole = a;
    cell.bytes[1] = (signed char)b;
    cell.halves[1] = (short)b;
    mix(cell.whole + cell.bytes[1] + cell.unsigned_bytes[3]);
    cell.words[0] = (int)b;
    mix(cell.whole + cell.halves[3] + cell.unsigned_halves[1]);
    mix((u64)cell.words[1] + cell.unsigned_words[0]);
}

int main(void)
{
    static void (*const volatile groups[])(u64, u64) = {divide_long, divide_words, compute, branch,
                                                        access_memory};
    for (unsigned group = 0; group < sizeof groups / sizeof *groups; group++) {
        for (int i = 0; i < VALUE_COUNT * VALUE_COUNT; i++)
            groups[group](values[i / VALUE_COUNT], values[i % VALUE_COUNT]);
        report("sum", sum);
    }
    return 42;
}
