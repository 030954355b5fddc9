/*
 * An ELF file in memory whose sections have room to grow. It is a valid file after every store, so
 * a debugger may attach, and a core may be dumped, at any moment.
 */
#ifndef JITSYM_GDB_SYMFILE_GROWING_ELF_H
#define JITSYM_GDB_SYMFILE_GROWING_ELF_H

#include "elf/writer.h"
#include "util/ordered.h"
#include "util/ranges.h"

/* The sections that have contents. */
enum area {
    AREA_SYMBOLS,
    AREA_NAMES,
    AREA_INFO,
    AREA_LINES,
    AREA_ABBREVIATIONS,
    AREA_FRAMES,
    AREA_RANGES,
    AREA_LOCATIONS,
    AREA_COUNT
};

enum {
    /* After the null section and the areas. .debug_str shows the symbols' names once more. */
    SECTION_OF_SECTION_NAMES = 1 + AREA_COUNT,
    SECTION_OF_DEBUG_NAMES,
    FIRST_CODE_SECTION,
    MOST_CODE_SECTIONS = SHN_LORESERVE - FIRST_CODE_SECTION - 1
};

struct elf_amounts {
    size_t bytes[AREA_COUNT];
    size_t code_sections;
};

struct growing_elf {
    unsigned char *bytes; /* the caller frees it */
    size_t size;
    ElfW(Shdr) * sections;
    struct elf_amounts used, room;
};

/* Returns 0 or -ENOMEM. */
int jitsym__growing_elf_init(struct growing_elf *elf, const struct elf_amounts *room);

static inline unsigned char *area_start(const struct growing_elf *elf, enum area area)
{
    return elf->bytes + elf->sections[1 + area].sh_offset;
}

static inline unsigned char *area_end(const struct growing_elf *elf, enum area area)
{
    return area_start(elf, area) + elf->used.bytes[area];
}

/* Makes `size` bytes that were written at the area's end a part of its section. */
static inline void area_extend(struct growing_elf *elf, enum area area, size_t size)
{
    ElfW(Shdr) *header = &elf->sections[1 + area];
    elf->used.bytes[area] += size;
    STORE_IN_ORDER(header->sh_size, elf->used.bytes[area]);
    if (area == AREA_NAMES)
        STORE_IN_ORDER(elf->sections[SECTION_OF_DEBUG_NAMES].sh_size, elf->used.bytes[area]);
    /* All symbols are local. Readers refuse a count of those that is too high, but not too low. */
    if (area == AREA_SYMBOLS)
        STORE_IN_ORDER(header->sh_info, elf->used.bytes[area] / sizeof(ElfW(Sym)));
}

/* Code sections are numbered in the order in which they are added. */
void jitsym__growing_elf_add_code(struct growing_elf *elf, struct range range);
void jitsym__growing_elf_move_code(struct growing_elf *elf, size_t section, struct range range);
void jitsym__growing_elf_drop_code(struct growing_elf *elf, size_t section);

#endif
