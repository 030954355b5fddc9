/* Finds gdb's JIT hooks in each process of a family, and reads what a JIT announces there. */
#ifndef JITSYM_TOOL_RECORD_GDB_HOOKS_H
#define JITSYM_TOOL_RECORD_GDB_HOOKS_H

#include "tool/process/family.h"
#include "tool/record/object_dump.h"

/* A family whose members get their dumps there. There is one at a time. */
struct family family_with_gdb_hooks(const struct dump_place *place);

/* For a member that ran before it was attached. */
void read_listed_objects(struct member *member);

/* Says so if no process had a hook, or none announced anything, and counts untold faults. */
void explain_missing_objects(void);

#endif
