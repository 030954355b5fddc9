#include "tool/shadow/locations.h"

#include "tool/shadow/operations.h"

static void put_list_entry(struct debug_info *debug, struct range range, const struct buffer *code)
{
    put_u64(&debug->locations, in_shadow(debug->shadow, range.start));
    put_u64(&debug->locations, in_shadow(debug->shadow, range.end));
    put_u16(&debug->locations, code->size);
    put_buffer(&debug->locations, code);
}

void locations_put(struct debug_info *debug, struct die *die, Dwarf_Attribute *attribute,
                   enum expression_use use)
{
    struct buffer *list = &debug->locations;
    size_t list_start = list->size;
    struct range range;
    Dwarf_Addr base;
    Dwarf_Op *operations;
    size_t count;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(attribute, next, &base, &range.start,
                                                        &range.end, &operations, &count)) > 0;) {
        struct expression result;
        expression_begin(&result);
        bool is_usable = count &&
                         operations_put(&result.bytes, debug, attribute, operations, count, use) &&
                         result.bytes.size <= UINT16_MAX;
        if (is_usable && range.start == 0 && range.end == UINT64_MAX) {
            die_expression(die, dwarf_whatattr(attribute), &result);
            return;
        }
        if (is_usable && list->size == list_start) {
            put_u32(die_attribute(die, dwarf_whatattr(attribute), DW_FORM_sec_offset), list_start);
            put_u64(list, UINT64_MAX); /* the base address is 0 */
            put_u64(list, 0);
        }
        if (is_usable)
            put_list_entry(debug, range, &result.bytes);
        buffer_free(&result.bytes);
    }
    if (list->size != list_start)
        put_zeros(list, 2 * sizeof(uint64_t));
}
