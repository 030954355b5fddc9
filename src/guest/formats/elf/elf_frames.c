#include "guest/formats/elf/elf_readers.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>

enum {
    POINTER_FORMAT = 0x0f,
    POINTER_BASE = 0x70
};

/* .eh_frame or its header, as the Linux Standard Base lays them out. */
struct frame_table {
    const unsigned char *identity; /* the file's e_ident */
    Elf_Data *data;
    uint64_t address;
};

static struct cursor part_of_table(const struct frame_table *table, const uint8_t *start,
                                   const uint8_t *end)
{
    struct cursor cursor = elf_file_cursor(table->data, table->identity[EI_DATA]);
    cursor.at = start;
    cursor.end = end;
    return cursor;
}

static uint64_t take_encoded(const struct frame_table *table, struct cursor *cursor,
                             uint8_t encoding)
{
    switch (encoding & POINTER_FORMAT) {
    case DW_EH_PE_absptr:
        return table->identity[EI_CLASS] == ELFCLASS64 ? take_u64(cursor) : take_u32(cursor);
    case DW_EH_PE_udata4:
        return take_u32(cursor);
    case DW_EH_PE_sdata4:
        return (int32_t)take_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return take_u64(cursor);
    default:
        cursor->overrun = true;
        return 0;
    }
}

static uint64_t take_pointer(const struct frame_table *table, struct cursor *cursor,
                             uint8_t encoding)
{
    uint64_t here = table->address + (cursor->at - (const unsigned char *)table->data->d_buf);
    bool is_relative = (encoding & POINTER_BASE) == DW_EH_PE_pcrel;
    cursor->overrun |= encoding & POINTER_BASE && !is_relative;
    return take_encoded(table, cursor, encoding) + (is_relative ? here : 0);
}

/* How the FDEs of a CIE give their addresses. */
static uint8_t encoding_of_cie(const struct frame_table *table, Dwarf_Off offset)
{
    Dwarf_CFI_Entry entry;
    if (dwarf_next_cfi(table->identity, table->data, true, offset, &offset, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry))
        return DW_EH_PE_omit;
    if (*entry.cie.augmentation != 'z')
        return DW_EH_PE_absptr;
    struct cursor data =
        part_of_table(table, entry.cie.augmentation_data,
                      entry.cie.augmentation_data + entry.cie.augmentation_data_size);
    for (const char *letter = entry.cie.augmentation + 1; *letter && !data.overrun; letter++) {
        if (*letter == 'R')
            return take_u8(&data);
        if (*letter == 'L')
            take_u8(&data);
        if (*letter == 'P')
            take_encoded(table, &data, take_u8(&data));
    }
    return DW_EH_PE_absptr;
}

/* A file without section headers has a segment for the table's header, which points to it. */
static void find_by_segment(Elf *elf, struct frame_table *table)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        const struct frame_table head = {
            table->identity,
            segment.p_type == PT_GNU_EH_FRAME
                ? jitsym__elf_file_data_at(elf, segment.p_vaddr, 3 * sizeof(uint32_t), ELF_T_BYTE)
                : NULL,
            segment.p_vaddr};
        if (!head.data)
            continue;
        struct cursor fields = elf_file_cursor(head.data, head.identity[EI_DATA]);
        take_u8(&fields); /* the version */
        uint8_t encoding = take_u8(&fields);
        take_u16(&fields); /* the encodings of the search table */
        table->address = take_pointer(&head, &fields, encoding);
        table->data = jitsym__elf_file_data_at(elf, table->address, UINT64_MAX, ELF_T_BYTE);
        return;
    }
}

static void add_unnamed_function(const struct frame_table *table, const Dwarf_FDE *fde,
                                 uint8_t encoding, struct module *module)
{
    struct cursor fields = part_of_table(table, fde->start, fde->end);
    uint64_t start = take_pointer(table, &fields, encoding);
    uint64_t size = take_encoded(table, &fields, encoding);
    if (!fields.overrun && size && size <= UINT32_MAX &&
        jitsym__ranges_find(&module->code, start) && !jitsym__symbols_find(&module->symbols, start))
        vector_push(&module->unnamed_functions, (struct range){start, start + size});
}

int jitsym__elf_frames_read(const struct elf_file *program, struct module *module)
{
    struct frame_table table = {program->header.e_ident, NULL, 0};
    GElf_Shdr header;
    Elf_Scn *section = jitsym__elf_file_section_named(program->elf, ".eh_frame", &header);
    if (section)
        table = (struct frame_table){table.identity, elf_rawdata(section, NULL), header.sh_addr};
    else if (!elf_nextscn(program->elf, NULL))
        find_by_segment(program->elf, &table);
    if (!table.data || !table.data->d_buf)
        return 0;

    Dwarf_CFI_Entry entry;
    Dwarf_Off cie = (Dwarf_Off)-1;
    uint8_t encoding = DW_EH_PE_omit;
    for (Dwarf_Off at = 0;
         dwarf_next_cfi(table.identity, table.data, true, at, &at, &entry) == 0;) {
        if (dwarf_cfi_cie_p(&entry))
            continue;
        if (entry.fde.CIE_pointer != cie)
            encoding = encoding_of_cie(&table, cie = entry.fde.CIE_pointer);
        add_unnamed_function(&table, &entry.fde, encoding, module);
    }
    vector_sort(&module->unnamed_functions, compare_addresses);
    return module->unnamed_functions.failed ? -ENOMEM : 0;
}
