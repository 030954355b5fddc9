/* The stubs of a procedure linkage table, as each architecture's linkers write them. */
#ifndef JITSYM_GUEST_FORMATS_ELF_PLT_CODE_H
#define JITSYM_GUEST_FORMATS_ELF_PLT_CODE_H

#include "util/cursor.h"

struct plt_code {
    struct cursor bytes; /* from the address to the section's end */
    uint64_t address;
    uint64_t got; /* DT_PLTGOT */
};

struct plt_architecture {
    uint16_t machine;
    uint8_t step;          /* between the places at which a stub can start */
    bool is_little_endian; /* its instructions are, whatever its data is */
    /* If a stub starts there: reads it, and returns the address that it loads its target from. */
    uint64_t (*read_stub)(struct plt_code *code);
};

/* NULL for one whose stubs we cannot read. */
const struct plt_architecture *jitsym__plt_code_architecture(uint16_t machine);

#endif
