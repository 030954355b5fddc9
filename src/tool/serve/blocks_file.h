/* Lets a gdb that looks at the emulator name and unwind blocks, where the gdb output is off. */
#ifndef JITSYM_TOOL_SERVE_BLOCKS_FILE_H
#define JITSYM_TOOL_SERVE_BLOCKS_FILE_H

#include "tool/serve/file_store.h"

/* The path of an ELF file for the blocks that may be on some thread's stack. NULL if there is none.
 */
const char *blocks_file_make(const struct library *library, struct file_store *store);

#endif
