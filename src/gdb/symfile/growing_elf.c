#include "gdb/symfile/growing_elf.h"

#include "util/ordered.h"

#include <errno.h>

static const struct {
    uint32_t name, type, alignment;
} area_kinds[AREA_COUNT] = {
    [AREA_SYMBOLS] = {SECTION_NAME(symtab), SHT_SYMTAB, sizeof(void *)},
    [AREA_NAMES] = {SECTION_NAME(strtab), SHT_STRTAB, 1},
    [AREA_INFO] = {SECTION_NAME(debug_info), SHT_PROGBITS, 1},
    [AREA_LINES] = {SECTION_NAME(debug_line), SHT_PROGBITS, 1},
    [AREA_ABBREVIATIONS] = {SECTION_NAME(debug_abbrev), SHT_PROGBITS, 1},
    [AREA_FRAMES] = {SECTION_NAME(debug_frame), SHT_PROGBITS, 1},
    [AREA_RANGES] = {SECTION_NAME(debug_ranges), SHT_PROGBITS, 1},
    [AREA_LOCATIONS] = {SECTION_NAME(debug_loc), SHT_PROGBITS, 1},
};

static ElfW(Ehdr) * header_of(const struct growing_elf *elf)
{
    return (void *)elf->bytes;
}

static ElfW(Phdr) * segment_of(const struct growing_elf *elf, size_t section)
{
    return (ElfW(Phdr) *)(header_of(elf) + 1) + (section - FIRST_CODE_SECTION);
}

static void describe_sections(struct growing_elf *elf, size_t offset)
{
    elf->sections[0] = (ElfW(Shdr)){0};
    elf->sections[SECTION_OF_SECTION_NAMES] =
        (ElfW(Shdr)){.sh_name = SECTION_NAME(shstrtab),
                     .sh_type = SHT_STRTAB,
                     .sh_offset = offset,
                     .sh_size = sizeof jitsym__writer_section_names,
                     .sh_addralign = 1};
    memcpy(elf->bytes + offset, &jitsym__writer_section_names, sizeof jitsym__writer_section_names);
    offset += sizeof jitsym__writer_section_names;
    for (enum area area = 0; area < AREA_COUNT; area++) {
        offset = align_up(offset, sizeof(uint64_t));
        elf->sections[1 + area] = (ElfW(Shdr)){.sh_name = area_kinds[area].name,
                                               .sh_type = area_kinds[area].type,
                                               .sh_offset = offset,
                                               .sh_addralign = area_kinds[area].alignment};
        offset += elf->room.bytes[area];
    }
    elf->sections[SECTION_OF_DEBUG_NAMES] =
        (ElfW(Shdr)){.sh_name = SECTION_NAME(debug_str),
                     .sh_type = SHT_PROGBITS,
                     .sh_flags = SHF_MERGE | SHF_STRINGS,
                     .sh_offset = elf->sections[1 + AREA_NAMES].sh_offset,
                     .sh_addralign = 1,
                     .sh_entsize = 1};
    elf->sections[1 + AREA_SYMBOLS].sh_link = 1 + AREA_NAMES;
    elf->sections[1 + AREA_SYMBOLS].sh_entsize = sizeof(ElfW(Sym));
}

/* The room that is not in use is never touched, so it takes addresses but no memory. */
int jitsym__growing_elf_init(struct growing_elf *elf, const struct elf_amounts *room)
{
    size_t table = sizeof(ElfW(Ehdr)) + room->code_sections * sizeof(ElfW(Phdr));
    size_t contents = table + (FIRST_CODE_SECTION + room->code_sections) * sizeof(ElfW(Shdr));
    uint64_t size = contents + sizeof jitsym__writer_section_names;
    for (enum area area = 0; area < AREA_COUNT; area++)
        size = align_up(size, sizeof(uint64_t)) + room->bytes[area];
    /* DWARF's offsets have 32 bits. */
    bool fits = size <= INT32_MAX && room->code_sections <= MOST_CODE_SECTIONS;
    *elf = (struct growing_elf){.bytes = fits ? malloc(size) : NULL, .size = size, .room = *room};
    if (!elf->bytes)
        return -ENOMEM;

    ElfW(Ehdr) *header = header_of(elf);
    *header = jitsym__writer_header(ET_EXEC);
    header->e_shoff = table;
    header->e_shnum = FIRST_CODE_SECTION;
    header->e_shstrndx = SECTION_OF_SECTION_NAMES;
    elf->sections = (void *)(elf->bytes + table);
    describe_sections(elf, contents);
    return 0;
}

void jitsym__growing_elf_add_code(struct growing_elf *elf, struct range range)
{
    size_t section = FIRST_CODE_SECTION + elf->used.code_sections++;
    *segment_of(elf, section) = code_segment(range.start, range.end);
    elf->sections[section] = code_section(range.start, range.end);
    STORE_IN_ORDER(header_of(elf)->e_phnum, elf->used.code_sections);
    STORE_IN_ORDER(header_of(elf)->e_shnum, section + 1);
}

/* A size counts from its start. In between it is too large, but never loses a block. */
void jitsym__growing_elf_move_code(struct growing_elf *elf, size_t section, struct range range)
{
    ElfW(Shdr) *header = &elf->sections[section];
    ElfW(Phdr) *segment = segment_of(elf, section);
    size_t size = range.end - range.start;
    if (range.start != header->sh_addr) {
        size_t larger = size > header->sh_size ? size : header->sh_size;
        STORE_IN_ORDER(segment->p_memsz, larger);
        STORE_IN_ORDER(segment->p_vaddr, range.start);
        STORE_IN_ORDER(header->sh_size, larger);
        STORE_IN_ORDER(header->sh_addr, range.start);
    }
    STORE_IN_ORDER(segment->p_memsz, size);
    STORE_IN_ORDER(header->sh_size, size);
}

void jitsym__growing_elf_drop_code(struct growing_elf *elf, size_t section)
{
    STORE_IN_ORDER(elf->sections[section].sh_type, SHT_NULL);
    STORE_IN_ORDER(segment_of(elf, section)->p_type, PT_NULL);
    elf->sections[section] = (ElfW(Shdr)){0};
    *segment_of(elf, section) = (ElfW(Phdr)){0};
}
