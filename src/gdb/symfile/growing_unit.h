/*
 * A compilation unit in a growing ELF file, for blocks that are near each other. It has its final
 * size from the start: zeros pad its DIEs, and opcodes without effect pad its files and its line
 * program. gdb cannot look an address up in units that overlap, so each owns a range of addresses.
 */
#ifndef JITSYM_GDB_SYMFILE_GROWING_UNIT_H
#define JITSYM_GDB_SYMFILE_GROWING_UNIT_H

#include "dwarf/info.h"
#include "gdb/symfile/growing_elf.h"

struct unit_part {
    size_t used, room;
};

struct growing_unit {
    struct range range;
    VECTOR(uint32_t) order; /* its live blocks by address, as numbers of the file's placements */
    size_t placed_count;    /* of its blocks, including removed ones */
    size_t section;
    size_t info_offset, lines_offset; /* in their areas */
    struct unit_part info, files, program;
    struct unit_state state;
};

/* How much of .debug_line it takes. */
static inline size_t unit_lines_size(const struct growing_unit *unit)
{
    return LINE_HEADER_SIZE + unit->files.room + 1 + unit->program.room;
}

static inline unsigned char *unit_info(const struct growing_elf *elf,
                                       const struct growing_unit *unit)
{
    return area_start(elf, AREA_INFO) + unit->info_offset;
}

static inline unsigned char *unit_program(const struct growing_elf *elf,
                                          const struct growing_unit *unit)
{
    return area_start(elf, AREA_LINES) + unit->lines_offset + unit_lines_size(unit) -
           unit->program.room;
}

/*
 * Writes a new unit at the end of the file's areas. The unit's `info` and `program` give the sizes
 * of the two arrays.
 */
void jitsym__growing_unit_place(struct growing_elf *elf, struct growing_unit *unit,
                                const unsigned char *info, const unsigned char *program);

/*
 * Whether it has room for so many more bytes, and for the file names that were added to its state.
 */
bool jitsym__growing_unit_has_room(const struct growing_unit *unit, size_t info, size_t program);

void jitsym__growing_unit_append(struct growing_elf *elf, struct growing_unit *unit,
                                 const struct buffer *info, const struct buffer *program);

void jitsym__growing_unit_set_range(struct growing_elf *elf, struct growing_unit *unit,
                                    struct range range);

/* Takes NULL too. */
void jitsym__growing_unit_free(struct growing_unit *unit);

#endif
