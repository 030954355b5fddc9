/* MiniDebugInfo: a stripped file's .gnu_debugdata, an xz-compressed ELF file with its symbols. */
#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_MINIDEBUG_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_MINIDEBUG_H

#include "guest/formats/elf/elf_file.h"

/*
 * Opens that file, unless the program has none or has a symbol table. Returns 0 or -ENOMEM. If the
 * section cannot be used, *cause says why, and is NULL otherwise.
 */
int jitsym__elf_minidebug_open(const struct elf_file *program, struct elf_file *out,
                               const char **cause);

#endif
