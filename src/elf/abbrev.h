/* The kinds of entry in .debug_info, and the units that hold them. */
#ifndef JITSYM_ELF_ABBREV_H
#define JITSYM_ELF_ABBREV_H

#include "elf/writer.h"

enum {
    ABBREV_UNIT = 1,
    ABBREV_TYPE,
    ABBREV_REGISTER_SET,
    ABBREV_REGISTER,
    ABBREV_INLINE_ORIGIN,
    /* Each of these is up to four kinds: add the options below. */
    ABBREV_FUNCTION = 8,
    ABBREV_INLINED_CALL = 12,
    ABBREV_DECLARED_FUNCTION = 16,
    ABBREV_DECLARED_CALL = 20,
    WITH_LINKAGE = 1,
    WITH_ORIGIN = 2
};

struct unit_head {
    const char *name;
    uint8_t language;
    uint64_t start, end;
    size_t lines_offset;
};

/* Writes a unit's header and own entry, and returns its offset. */
size_t jitsym__begin_unit(struct buffer *out, const struct unit_head *head);
void jitsym__end_unit(struct buffer *out, size_t unit);

void jitsym__put_abbrev_section(struct elf_writer *writer);

#endif
