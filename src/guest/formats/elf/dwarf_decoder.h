/* What the parts of a unit's decoder share. */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_DECODER_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_DECODER_H

#include "guest/formats/elf/discarded.h"
#include "guest/formats/elf/dwarf_names.h"
#include "guest/statements.h"

/* The first thing that could not be read. Both strings last as long as the Dwarf does. */
struct dwarf_loss {
    const char *what;   /* NULL: nothing */
    const char *detail; /* may be NULL */
};

/* With libdw's own words for its last error, if it had one. */
static inline void note_libdw_loss(struct dwarf_loss *loss, const char *what)
{
    int error = dwarf_errno();
    if (!loss->what)
        *loss = (struct dwarf_loss){what, error ? dwarf_errmsg(error) : NULL};
}

/* DWARF for MIPS16 and microMIPS has the mode bit in its addresses. */
static inline uint64_t without_mode_bit(const struct module *module, uint64_t address)
{
    return module->elf_machine == EM_MIPS && address != UINT32_MAX ? address & ~UINT64_C(1)
                                                                   : address;
}

/* As dwarf_ranges(). */
static inline ptrdiff_t next_code_range(const struct module *module, Dwarf_Die *die, ptrdiff_t at,
                                        Dwarf_Addr *base, uint64_t *start, uint64_t *end)
{
    at = dwarf_ranges(die, at, base, start, end);
    if (at > 0) {
        *start = without_mode_bit(module, *start);
        *end = without_mode_bit(module, *end);
    }
    return at;
}

struct decoder {
    const struct module *module;
    struct unit *unit;
    Dwarf_Files *files;
    const char *compile_dir;
    struct source_functions functions;
    struct statement_facts facts;
    struct dwarf_names names;
    struct dwarf_loss *loss;
    int language;
    bool is_split, has_location_lists;
};

static inline const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* dwarf_scopes.c: a unit's functions, inlined calls and lexical blocks. */
void jitsym__dwarf_scopes_read(struct decoder *decoder, Dwarf_Die *unit);

/* dwarf_unit.c: copies one unit's lines, functions and inlined calls out of libdw. */

/* Keeps what can be read. Returns 0 or -ENOMEM; free the unit in either case. */
int jitsym__dwarf_unit_decode(Dwarf_Die *die, const struct module *module, struct unit *unit,
                              struct dwarf_loss *loss);

#endif
