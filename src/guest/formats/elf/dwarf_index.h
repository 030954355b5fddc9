/* A guest's compilation units by address. Each is decoded when its code first runs. */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_INDEX_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_INDEX_H

#include "guest/module.h"

#include <libelf.h>

struct dwarf_index;

/* From the units' own ranges, since clang writes no .debug_aranges. */
struct unit_range {
    uint64_t start, end;
    size_t unit;
};

typedef VECTOR(struct unit_range) unit_range_vector;

/*
 * Reads all that it will need of the files. `shared`, which may be NULL, is what dwz split off.
 * Debug info that cannot be read is logged, and may leave *out NULL. Only -ENOMEM is an error.
 */
int jitsym__dwarf_index_open(Elf *elf, Elf *shared, const struct module *module,
                             const struct logger *log, struct dwarf_index **out);

/*
 * Decodes every unit at once, without a lock, and accepts no loss. Returns 0, -ENOMEM, or -ENOEXEC
 * with its cause.
 */
int jitsym__dwarf_index_open_whole(Elf *elf, const struct module *module, struct dwarf_index **out,
                                   char *cause, size_t cause_size);

void jitsym__dwarf_index_close(struct dwarf_index *index);

/* A unit of an index that was opened whole. NULL past the last. */
const struct unit *jitsym__dwarf_index_unit_at(const struct dwarf_index *index, size_t number);

/* By their starts. Those of overlays overlap. */
const unit_range_vector *jitsym__dwarf_index_ranges(const struct dwarf_index *index);

/* As module_source.find_unit, among all of the index's ranges or some of them. */
int jitsym__dwarf_index_find_unit(struct dwarf_index *index, const unit_range_vector *ranges,
                                  uint64_t address, const struct logger *log,
                                  const struct unit **out);

/* dwarf_overlays.c: DWARF does not say which section an address is in. So an overlay takes the
 * units whose functions are its own symbols. */

/* Gives the overlay its source. The index, which may be NULL, stays its file's. */
int jitsym__dwarf_overlays_attach(struct module *overlay, struct dwarf_index *index);

#endif
