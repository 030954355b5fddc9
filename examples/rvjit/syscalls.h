/* The system calls of glibc's start-up, dynamic linker, malloc, stdio, files, time and abort. */
#ifndef RVJIT_SYSCALLS_H
#define RVJIT_SYSCALLS_H

#include "machine.h"

/* Runs the one at machine->pc. Returns the guest's exit status, or -1 to go on. */
int syscalls_run(struct machine *machine);

#endif
