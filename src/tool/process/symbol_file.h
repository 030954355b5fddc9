/* Describes another process's blocks in an ELF file, for gdb's `add-symbol-file`. */
#ifndef JITSYM_TOOL_PROCESS_SYMBOL_FILE_H
#define JITSYM_TOOL_PROCESS_SYMBOL_FILE_H

#include "block/block_list.h"

/* The path must be new. Returns NULL, or why it cannot. */
const char *symbol_file_write(const char *path, struct block_list list);

#endif
