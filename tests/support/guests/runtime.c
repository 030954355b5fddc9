#include "runtime.h"

#ifdef __riscv
enum {
    SYS_WRITE = 64,
    SYS_EXIT = 93
};

static void system_call(long number, long first, const char *second, long third)
{
    register long a0 __asm__("a0") = first;
    register const char *a1 __asm__("a1") = second;
    register long a2 __asm__("a2") = third;
    register long a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}

void start(void) __asm__("_start");
void start(void)
{
    system_call(SYS_EXIT, main(), 0, 0);
}

void report(const char *name, unsigned long number)
{
    char text[128];
    long length = 0;
    while (*name)
        text[length++] = *name++;
    text[length++] = '=';
    unsigned long power = 1;
    while (number / power >= 10)
        power *= 10;
    for (; power; power /= 10)
        text[length++] = (char)('0' + number / power % 10);
    text[length++] = '\n';
    system_call(SYS_WRITE, 1, text, length);
}
#endif
