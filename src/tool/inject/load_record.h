/* Turns a jitdump's load back into a block record. */
#ifndef JITSYM_TOOL_INJECT_LOAD_RECORD_H
#define JITSYM_TOOL_INJECT_LOAD_RECORD_H

#include "block/block.h"
#include "tool/dump_reader.h"

/* At address 0, and named after its function if `fold`. The caller frees it. */
struct block *record_from_load(struct dump_load load, bool fold);

#endif
