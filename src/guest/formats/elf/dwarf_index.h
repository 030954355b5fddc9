/* A guest's compilation units by address. Each is decoded when its code first runs. */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_INDEX_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_INDEX_H

#include "guest/module.h"

#include <libelf.h>

struct dwarf_index;

/*
 * Reads all that it will need of the files. `shared`, which may be NULL, is what dwz split off.
 * Debug info that cannot be read is logged, and may leave *out NULL. Only -ENOMEM is an error.
 */
int jitsym__dwarf_index_open(Elf *elf, Elf *shared, const struct module *module,
                             const struct logger *log, struct dwarf_index **out);
void jitsym__dwarf_index_close(struct dwarf_index *index);

/* As module_source.find_unit. */
int jitsym__dwarf_index_find_unit(struct dwarf_index *index, uint64_t address,
                                  const struct logger *log, const struct unit **out);

#endif
