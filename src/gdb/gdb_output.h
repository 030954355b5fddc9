/* The output that keeps the debugger's list in step with the blocks. */
#ifndef JITSYM_GDB_GDB_OUTPUT_H
#define JITSYM_GDB_GDB_OUTPUT_H

#include "output/output.h"

extern const struct output_type jitsym__gdb_output;

/*
 * Call it before a context starts this output. It takes the dynamic linker's lock, so hold none of
 * the library's.
 */
void jitsym__gdb_output_init(void);

/* Whether a debugger has been noticed, or the settings say to expect one. Needs no lock. */
bool jitsym__gdb_output_has_debugger(const struct settings *settings);

#endif
