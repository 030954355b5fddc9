#include "elf/abbrev.h"

#include "elf/encoding.h"

enum {
    LONGEST_UNIT_HEAD = 48 /* without its name */
};

#define LEAF(code, tag, ...) code, tag, 0, __VA_ARGS__, 0, 0
#define PARENT(code, tag, ...) code, tag, 1, __VA_ARGS__, 0, 0

#define NAME DW_AT_name, DW_FORM_string
#define LINKAGE DW_AT_linkage_name, DW_FORM_string
#define ORIGIN DW_AT_abstract_origin, DW_FORM_ref4
#define RANGE DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_udata
#define CONVENTION DW_AT_calling_convention, DW_FORM_data1
#define CALL_SITE DW_AT_call_file, DW_FORM_udata, DW_AT_call_line, DW_FORM_udata
#define DECLARATION DW_AT_decl_file, DW_FORM_udata, DW_AT_decl_line, DW_FORM_udata
#define INLINE DW_AT_inline, DW_FORM_data1

/* The origin comes first, or binutils would take its lack of a name for the name. */
#define WITH_AN_ORIGIN(code, tag, ...)                                                             \
    PARENT((code) + WITH_ORIGIN, tag, ORIGIN, NAME, __VA_ARGS__),                                  \
        PARENT((code) + WITH_LINKAGE + WITH_ORIGIN, tag, ORIGIN, NAME, LINKAGE, __VA_ARGS__)
#define FUNCTIONS(code, ...)                                                                       \
    PARENT(code, DW_TAG_subprogram, NAME, __VA_ARGS__),                                            \
        PARENT((code) + WITH_LINKAGE, DW_TAG_subprogram, NAME, LINKAGE, __VA_ARGS__),              \
        WITH_AN_ORIGIN(code, DW_TAG_subprogram, __VA_ARGS__)

/* Every number here is below 128, so it is its own LEB128. */
static const unsigned char abbreviations[] = {
    PARENT(ABBREV_UNIT, DW_TAG_compile_unit, NAME, DW_AT_language, DW_FORM_data1, RANGE,
           DW_AT_stmt_list, DW_FORM_sec_offset),
    LEAF(ABBREV_TYPE, DW_TAG_base_type, NAME, DW_AT_encoding, DW_FORM_data1, DW_AT_byte_size,
         DW_FORM_data1),
    PARENT(ABBREV_REGISTER_SET, DW_TAG_subprogram, INLINE),
    LEAF(ABBREV_REGISTER, DW_TAG_variable, NAME, DW_AT_type, DW_FORM_ref4, DW_AT_location,
         DW_FORM_exprloc),
    LEAF(ABBREV_INLINE_ORIGIN, DW_TAG_subprogram, NAME, INLINE),

    FUNCTIONS(ABBREV_FUNCTION, RANGE, CONVENTION),
    FUNCTIONS(ABBREV_DECLARED_FUNCTION, RANGE, DECLARATION),
    WITH_AN_ORIGIN(ABBREV_INLINED_CALL, DW_TAG_inlined_subroutine, RANGE, CALL_SITE),
    WITH_AN_ORIGIN(ABBREV_DECLARED_CALL, DW_TAG_inlined_subroutine, RANGE, CALL_SITE, DECLARATION),
    0,
};

size_t jitsym__begin_unit(struct buffer *out, const struct unit_head *head)
{
    size_t unit = out->size;
    size_t name_size = strlen(head->name) + 1;
    unsigned char *at = buffer_room(out, LONGEST_UNIT_HEAD + name_size);
    if (!at)
        return unit;
    at = store_u32(at, 0); /* length */
    at = store_u16(at, DWARF_VERSION);
    at = store_u32(at, 0); /* every unit shares the one table of abbreviations */
    *at++ = sizeof(void *);

    *at++ = ABBREV_UNIT;
    at = store_bytes(at, head->name, name_size);
    *at++ = head->language;
    at = store_address(at, head->start);
    at = store_uleb(at, head->end - head->start);
    buffer_end_at(out, store_u32(at, head->lines_offset));
    return unit;
}

void jitsym__end_unit(struct buffer *out, size_t unit)
{
    put_u8(out, 0);
    end_length(out, unit + sizeof(uint32_t));
}

void jitsym__put_abbrev_section(struct elf_writer *writer)
{
    struct buffer table = {.data = (void *)abbreviations, .size = sizeof abbreviations};
    jitsym__elf_put_section(writer, SECTION_NAME(debug_abbrev), SHT_PROGBITS, &table);
}
