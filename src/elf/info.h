#ifndef JITSYM_ELF_INFO_H
#define JITSYM_ELF_INFO_H

#include "elf/blocks.h"
#include "elf/file.h"

/* Adds .debug_info, .debug_line and .debug_abbrev. */
void jitsym__put_debug_sections(struct elf_writer *writer, struct block_list list,
                                enum naming naming);

#endif
