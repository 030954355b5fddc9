/* Names the stubs of a procedure linkage table `fn@plt`, by the relocation of each one's slot. */
#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_PLT_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_PLT_H

#include "guest/formats/elf/elf_file.h"
#include "guest/symbols.h"

/* Adds to a sorted table. The names go into `names`, which must not change after that. */
void jitsym__elf_plt_read(const struct elf_file *program, struct symbols *symbols,
                          struct buffer *names);

#endif
