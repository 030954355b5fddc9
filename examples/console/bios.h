/* What the guest asks of the console with `syscall`. guest/bios.h describes each call. */
#ifndef CONSOLE_BIOS_H
#define CONSOLE_BIOS_H

#include "cpu.h"

/* Serves the call at the CPU's PC, and steps over it. */
void bios_call(struct cpu *cpu);

/* Tells the guest that a sixtieth of a second has passed. */
void bios_tick(const struct cpu *cpu);

#endif
