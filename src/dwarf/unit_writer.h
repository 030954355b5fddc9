/* What the files that write a compilation unit share. Others use dwarf/info.h. */
#ifndef JITSYM_DWARF_UNIT_WRITER_H
#define JITSYM_DWARF_UNIT_WRITER_H

#include "block/block.h"
#include "dwarf/lines.h"
#include "dwarf/naming.h"
#include "elf/die.h"

typedef VECTOR(uint32_t) die_offset_vector;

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
        uint32_t first_die;
        uint32_t variable_types[JITSYM_TYPE_STRING][VARIABLE_SIZES]; /* 0: not written yet */
    } registers;
    die_offset_vector register_dies;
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

/* functions.c: the DIEs of one stretch: its function, and the calls that are inlined into it. */

/* The outer function in which another is hidden from `break`. */
#define COVER_FUNCTION "jitsym_block"

void jitsym__functions_put(const struct unit_writer *writer, const struct block *block,
                           const struct stretch *stretch, uint32_t name_offset);

/* guest_registers.c */

/*
 * Writes the guest's registers as the variables of a nameless abstract function, and returns its
 * offset from `unit_origin`. gdb gives them to every function that names it as its origin, so a
 * unit needs them only once. Unless they are current, they have no location, and show as
 * unavailable. Unless `dies` is NULL, it gets the offset of each.
 */
uint32_t jitsym__guest_registers_put(struct buffer *out, struct abbreviations *table,
                                     size_t unit_origin, const struct block_owner *owner,
                                     bool are_current, die_offset_vector *dies);

#endif
