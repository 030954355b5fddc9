/* All that a guest has in place of a C library. */
#ifndef GUEST_BIOS_H
#define GUEST_BIOS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int main(int argument_count, char **arguments);

void print(const char *text);

/* Prints the line NAME=NUMBER. */
void report(const char *name, unsigned long number);

/* Opens a file for reading, in place of the last one. */
bool open_disc(const char *path);

/* Reads code from the disc, and has the processor forget what was at that address. */
bool load_code(void *address, uint32_t disc_offset, uint32_t size);

/* Whether RAM also shows at 0x80000000 and 0xa0000000. It does not under qemu-mips. */
bool has_mirrors(void);

/* Has the console add 1 to the counter 60 times a second. This fails under qemu-mips. */
bool count_ticks(volatile uint32_t *counter);

/* The compiler calls these by itself. */
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);

#endif
