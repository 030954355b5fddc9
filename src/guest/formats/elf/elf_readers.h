/* The readers of an ELF guest's parts, apart from its DWARF. elf_module.c puts them together. */
#ifndef JITSYM_GUEST_FORMATS_ELF_ELF_READERS_H
#define JITSYM_GUEST_FORMATS_ELF_ELF_READERS_H

#include "guest/formats/elf/elf_file.h"
#include "guest/module.h"
#include "guest/symbols.h"

/* elf_symbols.c */

/*
 * Adds the functions of the best table that has any: the .symtab of the debug file, the program's
 * own, or else its dynamic symbols together with those of `mini`, its MiniDebugInfo. Both other
 * files may be closed. Its data is added too, and the module's overlays get their own. `shared` is
 * where sections overlap. False if a table was corrupt, even in part.
 */
bool jitsym__elf_symbols_read(const struct elf_file *program, const struct elf_file *debug,
                              const struct elf_file *mini, const struct ranges *shared,
                              struct module *module);

/* elf_dynamic.c: the dynamic symbols of a file without section headers, found as the dynamic linker
 * finds them. */

/* Both belong to the Elf. False if the file has none, or they cannot be read. */
bool jitsym__elf_dynamic_symbols(Elf *elf, Elf_Data **symbols, Elf_Data **names);

/* elf_minidebug.c: miniDebugInfo: a stripped file's .gnu_debugdata, an xz-compressed ELF file with
 * its symbols. */

/*
 * Opens that file, unless the program has none or has a symbol table. Returns 0 or -ENOMEM. If the
 * section cannot be used, *cause says why, and is NULL otherwise.
 */
int jitsym__elf_minidebug_open(const struct elf_file *program, struct elf_file *out,
                               const char **cause);

/* elf_plt.c: names the stubs of a procedure linkage table `fn@plt`, by the relocation of each one's
 * slot. */

/* Adds to a sorted table. The names go into `names`, which must not change after that. */
void jitsym__elf_plt_read(const struct elf_file *program, struct symbols *symbols,
                          struct buffer *names);

/* elf_frames.c: the functions that .eh_frame tells of, which stays in a file when its symbols are
 * stripped. */

/* Fills module->unnamed_functions, up to any damage. Returns 0 or -ENOMEM. */
int jitsym__elf_frames_read(const struct elf_file *program, struct module *module);

#endif
