#ifndef JITSYM_ELF_INFO_H
#define JITSYM_ELF_INFO_H

#include "block/list.h"
#include "elf/naming.h"
#include "elf/writer.h"

/* Adds .debug_info, .debug_line and .debug_abbrev. */
void jitsym__put_debug_sections(struct elf_writer *writer, struct block_list list,
                                enum naming naming);

#endif
