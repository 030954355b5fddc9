#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_SYMBOLS_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_SYMBOLS_H

#include "guest/formats/elf/elf_file.h"
#include "guest/module.h"

/*
 * Adds the functions of the best table that has any: the .symtab of the debug file, the program's
 * own, or else its dynamic symbols together with those of `mini`, its MiniDebugInfo. Both other
 * files may be closed. Its data is added too, and the module's overlays get their own. `shared` is
 * where sections overlap. False if a table was corrupt, even in part.
 */
bool jitsym__elf_symbols_read(const struct elf_file *program, const struct elf_file *debug,
                              const struct elf_file *mini, const struct ranges *shared,
                              struct module *module);

#endif
