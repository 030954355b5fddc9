/* The output that keeps the debugger's list in step with the blocks. */
#ifndef JITSYM_GDB_OUTPUT_H
#define JITSYM_GDB_OUTPUT_H

#include "output/output.h"

extern const struct output_type jitsym__gdb_output;

#endif
