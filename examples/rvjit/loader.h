/* Starts the guest as Linux starts a program. */
#ifndef RVJIT_LOADER_H
#define RVJIT_LOADER_H

#include "machine.h"

#include <limits.h>

/* Where Debian keeps RISC-V's libraries. */
#define DEFAULT_SYSROOT "/usr/riscv64-linux-gnu"

/* Loads the executable argv[0] and its interpreter, and makes a stack, or exits with a message. */
void loader_start(struct machine *machine, char **argv, char **environment, bool relocates);

/* The file of that absolute path under the sysroot if there is one, and otherwise `path` itself. */
const char *loader_find_file(const struct machine *machine, const char *path,
                             char buffer[PATH_MAX]);

#endif
