/* Functions' names with their namespaces and classes, as gdb spells them. */
#ifndef JITSYM_GUEST_FORMATS_ELF_DWARF_NAMES_H
#define JITSYM_GUEST_FORMATS_ELF_DWARF_NAMES_H

#include "guest/formats/elf/dwarf_walk.h"
#include "guest/unit.h"

/* libdw does not know a DIE's parent, so each unit that is asked about is walked once. */
struct dwarf_names {
    VECTOR(struct outline) outlines;
    string_vector *owned; /* takes the names that are made; its `failed` says that memory ran out */
};

/* NULL for a function that is in no named scope, or whose name would be too long. */
const char *jitsym__dwarf_names_qualified(struct dwarf_names *names, Dwarf_Die *function);

void jitsym__dwarf_names_free(struct dwarf_names *names);

#endif
