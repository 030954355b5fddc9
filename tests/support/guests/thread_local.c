/* A program, and with LIBRARY its library. Each notes where its thread-local variable is. */
#include <stdio.h>

int *address_in_library(void);

#ifdef LIBRARY
__thread int before_in_library = 33, in_library = 34, after_in_library = 35;

int *address_in_library(void)
{
    return &in_library;
}
#else
/* The alignment is larger than any thread's header, so padding lies between them. */
__thread int before_in_program __attribute__((aligned(64))) = 11;
__thread int in_program = 12, after_in_program = 13;
int *program_address, *library_address;
void *thread_pointer;

/* Under qemu, this is the only way to learn where the guest's memory is. */
static void copy_maps(void)
{
    FILE *from = fopen("/proc/self/maps", "r");
    FILE *to = fopen("maps", "w");
    for (int byte; (byte = getc(from)) != EOF;)
        putc(byte, to);
    fclose(to);
    fclose(from);
}

static void the_end(void)
{
}

int main(void)
{
    program_address = &in_program;
    library_address = address_in_library();
#ifndef __powerpc__ /* gcc has no such function there, and the pointer is a general register */
    thread_pointer = __builtin_thread_pointer();
#endif
    copy_maps();
    the_end();
    return 0;
}
#endif
