/* Blocks as the entries of a compilation unit in .debug_info, with their lines. */
#ifndef JITSYM_ELF_INFO_H
#define JITSYM_ELF_INFO_H

#include "block/list.h"
#include "elf/die.h"
#include "elf/lines.h"
#include "elf/naming.h"
#include "elf/registers.h"

enum {
    BLOCKS_IN_UNIT = 256, /* gdb loads this size fastest */
    VARIABLE_SIZES = 5,   /* 1 to LARGEST_VARIABLE bytes */
    /* Offsets in a unit, of what its writer may change later. */
    UNIT_LENGTH = 0,
    UNIT_CODE = 11,
    UNIT_LANGUAGE,
    UNIT_START,
    UNIT_END = UNIT_START + sizeof(void *),
    UNIT_LINES = UNIT_END + sizeof(void *)
};

/* What a unit's later blocks need to know of its earlier ones. All zero at first. */
struct unit_state {
    struct line_files files;
    struct register_set {
        const struct block_owner *owner;
        /* Abstract functions: with the registers, with them unavailable, and with nothing. */
        uint32_t current, stale, empty;
        /* Once there is `stale`: where its registers, then those of `current`, are listed below. */
        uint32_t first_entry;
        uint32_t variable_types[JITSYM_TYPE_STRING][VARIABLE_SIZES]; /* 0: not written yet */
    } registers;
    entry_vector register_entries;
};

struct unit_writer {
    struct buffer *info, *program;
    size_t origin; /* where the unit starts in `info`, or would; it may wrap round */
    struct abbreviations *abbreviations;
    struct unit_state *state;
    enum naming naming;
    /* For NAMING_GDB: the end of .debug_ranges, and how much of that comes before it. */
    struct buffer *ranges;
    size_t ranges_before;
    /* The same of .debug_loc, unless it is for NAMING_PERF. */
    struct buffer *locations;
    size_t locations_before;
};

static inline bool has_registers(const struct unit_writer *writer, const struct block *block)
{
    return block->owner->register_count && writer->naming != NAMING_PERF;
}

/* The header and the unit's own entry. Its length and the offset of its lines are left 0. */
void jitsym__info_begin_unit(const struct unit_writer *writer, struct block_list list);

/* Before each block: what it shares with others, unless the unit has that already. */
void jitsym__info_put_shared(const struct unit_writer *writer, const struct block *block);

void jitsym__info_put_block(const struct unit_writer *writer, const struct block *block);

#endif
