/* The variables that a JIT has given for a block, as DIEs of .debug_info. */
#ifndef JITSYM_DWARF_VARIABLES_H
#define JITSYM_DWARF_VARIABLES_H

#include "dwarf/unit_writer.h"

static inline bool has_variables(const struct unit_writer *writer, const struct block *block)
{
    return block->variable_count && writer->naming != NAMING_PERF;
}

/* Before the block: the types that it needs, unless the unit has them. */
void jitsym__variables_put_types(const struct unit_writer *writer, const struct block *block);

/* As children of the scope's open DIE: its variables, but for those in zones. */
void jitsym__variables_put_of_scope(const struct unit_writer *writer, const struct block *block,
                                    const struct scope *scope);

/* As a child of an open zone. For a guest's register, `replaced` is the DIE that it inherits. */
void jitsym__variables_put_in_zone(const struct unit_writer *writer, const struct block *block,
                                   const struct variable *variable, uint32_t replaced);

#endif
