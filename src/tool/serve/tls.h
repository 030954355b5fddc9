/* The guest's thread-local variables. gdb has no other way to find them on a remote target. */
#ifndef JITSYM_TOOL_SERVE_TLS_H
#define JITSYM_TOOL_SERVE_TLS_H

#include "tool/serve/target.h"

/* Where a CPU has those of the program or of a library. False if it has none yet, or it is not
 * known. */
bool tls_find_block(struct target *target, struct cpu *cpu, const struct shown_file *file,
                    uint64_t *address);

#endif
