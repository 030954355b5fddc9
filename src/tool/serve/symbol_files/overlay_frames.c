/* Hides the frame entries that describe another part's code. gdb drops one whose length is 0. */
#include "tool/serve/symbol_files/overlay.h"

#include "tool/common/tool.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum {
    FORMAT_MASK = 0x07, /* of a pointer's encoding, without its sign */
    BASE_MASK = 0x70
};

struct frame_entry {
    struct range range;
    size_t length_offset, length_size;
};

typedef VECTOR(struct frame_entry) frame_entry_vector;

static uint64_t take_encoded(const struct overlay_copy *copy, struct cursor *cursor,
                             uint8_t encoding)
{
    bool is_signed = encoding & DW_EH_PE_signed;
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_uleb128:
        return take_leb128(cursor, is_signed);
    case DW_EH_PE_udata2:
        return is_signed ? (uint64_t)(int16_t)take_u16(cursor) : take_u16(cursor);
    case DW_EH_PE_udata4:
        return is_signed ? (uint64_t)(int32_t)take_u32(cursor) : take_u32(cursor);
    case DW_EH_PE_udata8:
        return take_u64(cursor);
    default:
        return copy->draft.identity.word_size == 8 ? take_u64(cursor) : take_u32(cursor);
    }
}

static uint8_t address_encoding(const struct overlay_copy *copy, const Dwarf_CIE *common)
{
    if (*common->augmentation != 'z')
        return DW_EH_PE_absptr;
    struct cursor data =
        overlay_cursor(copy, &(struct buffer){.data = (unsigned char *)common->augmentation_data,
                                              .size = common->augmentation_data_size});
    for (const char *letter = common->augmentation; *letter; letter++) {
        if (*letter == 'R')
            return take_u8(&data);
        if (*letter == 'L')
            take_u8(&data);
        if (*letter == 'P')
            take_encoded(copy, &data, take_u8(&data));
    }
    return DW_EH_PE_absptr;
}

static void list_entries(const struct overlay_copy *copy, const struct patched_section *section,
                         frame_entry_vector *entries)
{
    const unsigned char *identity = copy->draft.header.e_ident, *bytes = section->bytes.data;
    Elf_Data data = {.d_buf = section->bytes.data, .d_size = section->bytes.size};
    bool is_eh = section == &copy->eh_frames;
    uint64_t mask = copy->draft.identity.word_size == 8 ? UINT64_MAX : UINT32_MAX;
    Dwarf_CFI_Entry entry, common;
    for (Dwarf_Off at = 0, next, unused;
         dwarf_next_cfi(identity, &data, is_eh, at, &next, &entry) == 0; at = next) {
        if (dwarf_cfi_cie_p(&entry) ||
            dwarf_next_cfi(identity, &data, is_eh, entry.fde.CIE_pointer, &unused, &common) != 0 ||
            !dwarf_cfi_cie_p(&common))
            continue;
        uint8_t encoding = address_encoding(copy, &common.cie);
        struct cursor fields = overlay_cursor(copy, &section->bytes);
        fields.at = entry.fde.start;
        fields.end = entry.fde.end;
        uint64_t start = take_encoded(copy, &fields, encoding);
        if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
            start +=
                copy->draft.sections.items[section->number].sh_addr + (entry.fde.start - bytes);
        start &= mask;
        const unsigned char *length = fields.at;
        uint64_t end = start + take_encoded(copy, &fields, encoding);
        if (!fields.overrun && (encoding & FORMAT_MASK) != DW_EH_PE_uleb128)
            append(entries, (struct frame_entry){{start, end}, length - bytes, fields.at - length});
    }
}

static int compare_ranges(const void *a, const void *b)
{
    const struct range *first = a, *second = b;
    int order = compare_u64(first->start, second->start);
    return order ? order : compare_u64(first->end, second->end);
}

static int compare_entries(const void *a, const void *b)
{
    const struct frame_entry *first = a, *second = b;
    int order = compare_ranges(a, b);
    return order ? order : compare_u64(first->length_offset, second->length_offset);
}

static int compare_functions(const void *a, const void *b)
{
    const struct piece *first = a, *second = b;
    int order = compare_ranges(a, b);
    return order ? order : compare_u64(first->unit, second->unit);
}

/*
 * For one of `count` entries with the same range. The linker joins the frames and the units of its
 * input files in the same order, so each entry is that of the function with the same rank.
 */
static int part_by_rank(const struct overlay_copy *copy, struct range range, size_t rank,
                        size_t count)
{
    size_t end = vector_first_above(&copy->functions, &range, compare_ranges), first = end;
    const struct piece *functions = copy->functions.items;
    for (; first && compare_ranges(&functions[first - 1], &range) == 0; first--) {
        if (first < end && functions[first - 1].unit == functions[first].unit)
            return PART_UNKNOWN;
    }
    return end - first == count ? functions[first + rank].part : PART_UNKNOWN;
}

void overlay_hide_frames(struct overlay_copy *copy, struct patched_section *section)
{
    frame_entry_vector entries = {0};
    if (section->bytes.size)
        list_entries(copy, section, &entries);
    vector_sort(&entries, compare_entries);
    vector_sort(&copy->functions, compare_functions);
    for (size_t first = 0, end; first < entries.count; first = end) {
        struct range range = entries.items[first].range;
        end = vector_first_above(&entries, &range, compare_ranges);
        int part = overlay_part_of_code(copy, range);
        for (size_t i = first; i < end; i++) {
            const struct frame_entry *entry = &entries.items[i];
            if (copy->wanted !=
                (part != PART_UNKNOWN ? part : part_by_rank(copy, range, i - first, end - first)))
                memset(section->bytes.data + entry->length_offset, 0, entry->length_size);
        }
    }
    vector_free(&entries);
}
