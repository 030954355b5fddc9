/* Puts a guest in memory. A file that cannot be loaded ends the emulator, with the reason. */
#ifndef CONSOLE_LOADER_H
#define CONSOLE_LOADER_H

#include "cpu.h"

#include <stdbool.h>

/* The first of the guest's arguments is its file: an ELF executable, or a bare binary. */
void loader_start(struct cpu *cpu, bool is_bare, int argument_count, char *const *arguments);

#endif
