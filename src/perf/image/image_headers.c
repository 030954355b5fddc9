#include "perf/image/image_headers.h"

static ElfW(Shdr) plain_section(size_t name, ElfW(Word) type, uint64_t offset, uint64_t size)
{
    return (ElfW(Shdr)){
        .sh_name = name, .sh_type = type, .sh_offset = offset, .sh_size = size, .sh_addralign = 1};
}

static ElfW(Shdr) loaded_section(size_t name, uint64_t offset, uint64_t size)
{
    ElfW(Shdr) header = plain_section(name, SHT_PROGBITS, offset, size);
    header.sh_flags = SHF_ALLOC;
    header.sh_addr = offset;
    return header;
}

static ElfW(Shdr) symbol_section(bool is_dynamic, uint64_t offset, uint64_t size)
{
    ElfW(Shdr) header = is_dynamic ? plain_section(SECTION_NAME(dynsym), SHT_DYNSYM, offset, size)
                                   : plain_section(SECTION_NAME(symtab), SHT_SYMTAB, offset, size);
    header.sh_link = 1 + PART_NAMES;
    header.sh_entsize = sizeof(ElfW(Sym));
    header.sh_info = size / sizeof(ElfW(Sym)); /* all of them are local */
    header.sh_addralign = sizeof(void *);
    return header;
}

static void describe_tail(struct image_headers *headers, const struct growing_image *image)
{
    static const size_t names[] = {[PART_NAMES] = SECTION_NAME(strtab),
                                   [PART_INFO] = SECTION_NAME(debug_info),
                                   [PART_LINES] = SECTION_NAME(debug_line),
                                   [PART_RANGES] = SECTION_NAME(debug_aranges),
                                   [PART_ABBREVIATIONS] = SECTION_NAME(debug_abbrev)};
    const struct image_area *areas = image->areas;
    ElfW(Shdr) *sections = headers->sections + 1;
    for (enum image_part part = PART_NAMES; part < PART_FRAMES; part++)
        sections[part] = plain_section(names[part], part == PART_NAMES ? SHT_STRTAB : SHT_PROGBITS,
                                       areas[part].offset, areas[part].size);
    sections[PART_ABBREVIATIONS].sh_size++; /* the zero that ends it */
    sections[PART_SYMBOLS] = symbol_section(image->has_many_symbols, areas[PART_SYMBOLS].offset,
                                            areas[PART_SYMBOLS].size);
    /* With no .symtab at all, addr2line would turn to .dynsym. */
    headers->lone_symbol[1] = (ElfW(Sym)){.st_other = STV_HIDDEN, .st_shndx = SHN_ABS};
    headers->sections[IMAGE_LONE_SYMBOL_SECTION] = symbol_section(
        false, offsetof(struct image_headers, lone_symbol), sizeof headers->lone_symbol);
    headers->file.e_shnum = IMAGE_SECTION_COUNT - !image->has_many_symbols;
}

static void describe_frames(struct image_headers *headers, const struct growing_image *image)
{
    const struct image_area *frames = &image->areas[PART_FRAMES];
    size_t table_size = SEARCH_HEAD_SIZE + image->rows.count * sizeof *image->rows.items;
    headers->sections[1 + PART_FRAMES] =
        loaded_section(SECTION_NAME(eh_frame), frames->offset, frames->size + sizeof(uint32_t));
    headers->sections[IMAGE_SEARCH_SECTION] =
        loaded_section(SECTION_NAME(eh_frame_hdr), SEARCH_TABLE_OFFSET, table_size);
    headers->segments[headers->file.e_phnum++] = profiler_segment(
        PT_GNU_EH_FRAME, PF_R, SEARCH_TABLE_OFFSET, SEARCH_TABLE_OFFSET, table_size);
    jitsym__cfi_store_search_head(
        headers->search_head, (int32_t)(frames->offset - SEARCH_TABLE_OFFSET), image->rows.count);
}

void jitsym__image_headers_fill(struct image_headers *headers, const struct growing_image *image,
                                const struct image_target *target)
{
    const struct profiler_layout *layout = &target->layout;
    memset(headers, 0, sizeof *headers);
    headers->file = jitsym__writer_header(ET_DYN);
    headers->file.e_shoff = offsetof(struct image_headers, sections);
    headers->file.e_shstrndx = IMAGE_NAMES_SECTION;
    headers->section_names = jitsym__writer_section_names;
    headers->sections[IMAGE_NAMES_SECTION] =
        plain_section(SECTION_NAME(shstrtab), SHT_STRTAB,
                      offsetof(struct image_headers, section_names), sizeof headers->section_names);

    headers->segments[headers->file.e_phnum++] =
        profiler_segment(PT_LOAD, PF_R, 0, 0, layout->code_offset);
    headers->segments[headers->file.e_phnum++] = profiler_segment(
        PT_LOAD, PF_R | PF_X, layout->code_offset, layout->code_address, layout->code_size);
    ElfW(Shdr) *code = &headers->sections[IMAGE_CODE_SECTION];
    *code = code_section(layout->code_address, layout->code_address + layout->code_size);
    code->sh_offset = layout->code_offset;
    if (target->has_code)
        code->sh_type = SHT_PROGBITS;

    describe_tail(headers, image);
    if (image->rows.count)
        describe_frames(headers, image);
}
