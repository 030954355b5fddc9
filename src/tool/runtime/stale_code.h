/* Notices code that was overwritten without a word in the jitdump, or whose word is still to come.
 */
#ifndef JITSYM_TOOL_RUNTIME_STALE_CODE_H
#define JITSYM_TOOL_RUNTIME_STALE_CODE_H

#include "tool/runtime/code_map.h"

typedef bool memory_reader(uint64_t address, void *out, size_t size);

/*
 * Compares each piece of a jitdump with the memory, and sets its `is_stale`. Where the memory
 * cannot be read, the jitdump is believed. Returns whether any verdict has changed.
 */
bool stale_code_find(const piece_vector *pieces, memory_reader *read_memory);

#endif
