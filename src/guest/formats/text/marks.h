/*
 * An ELF file gives each symbol a type, by which a function wins over a mere mark at its address.
 * Most text files do not, so marks are known by the names that toolchains give them.
 */
#ifndef JITSYM_GUEST_FORMATS_TEXT_MARKS_H
#define JITSYM_GUEST_FORMATS_TEXT_MARKS_H

#include <stdbool.h>

enum mark_kind {
    NOT_A_MARK,
    MARK_OF_START,  /* names what follows it only if nothing else does, and has no size */
    MARK_OF_NOTHING /* only ends what comes before it */
};

/* A name that a function could have as well counts as a mark's only if it has no size. */
enum mark_kind jitsym__marks_classify(const char *name, bool has_size, bool is_data);

/* Whether a disassembler has made the name up for data, as in D_80001234. */
bool jitsym__marks_is_data_name(const char *name);

/* The same for a branch target inside a function, as in LAB_80001234. */
bool jitsym__marks_is_branch_name(const char *name);

#endif
