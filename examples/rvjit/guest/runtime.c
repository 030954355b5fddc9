#include "guest.h"

enum {
    SYS_WRITE = 64,
    SYS_EXIT = 93
};

static long system_call(long number, long first, long second, long third)
{
    register long a0 __asm__("a0") = first;
    register long a1 __asm__("a1") = second;
    register long a2 __asm__("a2") = third;
    register long a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

static void print(const char *text)
{
    long length = 0;
    while (text[length])
        length++;
    system_call(SYS_WRITE, 1, (long)text, length);
}

void print_result(const char *label, word value)
{
    char digits[24];
    char *first = digits + sizeof digits;
    *--first = '\0';
    *--first = '\n';
    do {
        *--first = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    print(label);
    print(first);
}

void start(void) __asm__("_start");
void start(void)
{
    system_call(SYS_EXIT, main(), 0, 0);
}
