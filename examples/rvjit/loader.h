/* Starts the guest as Linux starts a program. */
#ifndef RVJIT_LOADER_H
#define RVJIT_LOADER_H

#include "machine.h"

#include <stdbool.h>

/* Loads the static executable argv[0] and gives it a stack, or exits with a message. */
void loader_start(struct machine *machine, char **argv, char **environment, bool relocates);

#endif
