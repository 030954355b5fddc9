#include "bios.h"

#include "bios_calls.h"

enum {
    STANDARD_OUTPUT = 1,
    READ_ONLY = 0,
    FROM_START = 0,
    INSTRUCTION_CACHE = 1
};

static long disc;

/* Gives a negative number for an error. */
static long call_bios(long number, long first, long second, long third)
{
    register long v0 __asm__("$2") = number;
    register long a0 __asm__("$4") = first;
    register long a1 __asm__("$5") = second;
    register long a2 __asm__("$6") = third;
    register long has_failed __asm__("$7");
    __asm__ volatile("syscall"
                     : "+r"(v0), "=r"(has_failed)
                     : "r"(a0), "r"(a1), "r"(a2)
                     : "$1", "$3", "$8", "$9", "$10", "$11", "$12", "$13", "$14", "$15", "$24",
                       "$25", "hi", "lo", "memory");
    return has_failed ? -v0 : v0;
}

/* start.S calls it, with the stack pointer that the guest was given. */
void run_main(long *first_stack);
void run_main(long *first_stack)
{
    call_bios(BIOS_EXIT, main((int)first_stack[0], (char **)&first_stack[1]), 0, 0);
}

void print(const char *text)
{
    long length = 0;
    while (text[length])
        length++;
    call_bios(BIOS_WRITE, STANDARD_OUTPUT, (long)text, length);
}

void report(const char *name, unsigned long number)
{
    char text[sizeof "=4294967295\n"], *start = text + sizeof text;
    *--start = '\0';
    *--start = '\n';
    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    *--start = '=';
    print(name);
    print(start);
}

bool open_disc(const char *path)
{
    disc = call_bios(BIOS_OPEN, (long)path, READ_ONLY, 0);
    return disc >= 0;
}

bool load_code(void *address, uint32_t disc_offset, uint32_t size)
{
    return call_bios(BIOS_SEEK, disc, (long)disc_offset, FROM_START) >= 0 &&
           call_bios(BIOS_READ, disc, (long)address, (long)size) == (long)size &&
           call_bios(BIOS_FLUSH_CODE, (long)address, (long)size, INSTRUCTION_CACHE) == 0;
}

bool has_mirrors(void)
{
    return call_bios(BIOS_HAS_MIRRORS, 0, 0, 0) == 0;
}

bool count_ticks(volatile uint32_t *counter)
{
    return call_bios(BIOS_COUNT_TICKS, (long)counter, 0, 0) == 0;
}

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = (char)byte;
    return to;
}
