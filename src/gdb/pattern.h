#ifndef JITSYM_GDB_PATTERN_H
#define JITSYM_GDB_PATTERN_H

#include "gdb/link.h"

/* True for every block in which gdb could set the breakpoint, and for few others. */
bool jitsym__pattern_matches(struct pattern *pattern, const struct block *block);

#endif
