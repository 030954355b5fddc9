/* The ELF files that go on the debugger's list. They describe code, and hold none. */
#ifndef JITSYM_ELF_DEBUGGER_FILE_H
#define JITSYM_ELF_DEBUGGER_FILE_H

#include "block/list.h"
#include "elf/naming.h"

/* Writes to an empty buffer, and returns 0 or -ENOMEM. The list may be empty. */
int jitsym__write_debugger_file(struct buffer *out, struct block_list list, enum naming naming);

/* The same for a file with one section, and nothing in it. */
int jitsym__write_cover_file(struct buffer *out, uint64_t start, uint64_t end);

#endif
