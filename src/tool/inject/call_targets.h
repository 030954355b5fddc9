/*
 * Groups the blocks that no symbol names into functions. A function starts wherever the emulator
 * has said that the guest calls, and reaches to the next such place or to named code.
 */
#ifndef JITSYM_TOOL_INJECT_CALL_TARGETS_H
#define JITSYM_TOOL_INJECT_CALL_TARGETS_H

#include "tool/inject/dump_loader.h"

/* After load_dumps(). Sets the function_offset of every block, sampled or not. */
void group_unnamed_blocks(struct dumps *dumps, const struct processes *processes);

/*
 * Makes the block's load a later part of its function, named guest-0xSTART+0xOFFSET. Returns that
 * name for the caller to free, or NULL if the load is as it should be.
 */
char *name_after_function(const struct loaded_block *block, struct dump_load *load);

#endif
