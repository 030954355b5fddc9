#include "tool/shadow/register_variables.h"

#include "tool/shadow/carriers.h"
#include "tool/shadow/guest.h"

enum {
    HOST_ADDRESS_BITS = 57
};

/* gdb finds these variables in the host's frames too. There the address becomes unreadable. */
static void put_frame_check(struct buffer *out)
{
    put_carrier(out, PC_CARRIER, 0);
    put_operation(out, DW_OP_constu, HOST_ADDRESS_BITS);
    const uint8_t operations[] = {DW_OP_shr, DW_OP_lit0, DW_OP_ne, DW_OP_mul};
    put_bytes(out, operations, sizeof operations);
}

static void put_location(struct buffer *out, const struct shadow *shadow,
                         const struct declared_register *declared)
{
    if (declared->number == shadow->abi->stack_pointer) {
        const uint8_t fail_in_host_frame[] = {DW_OP_deref_size, 1, DW_OP_drop};
        put_carrier(out, STACK_CARRIER, (int64_t)shadow->memory);
        put_frame_check(out);
        put_bytes(out, fail_in_host_frame, sizeof fail_in_host_frame);
        put_carrier(out, STACK_CARRIER, 0);
        put_u8(out, DW_OP_stack_value);
        return;
    }
    if (!carriers_put_address(out, shadow, declared->number))
        carriers_put_cpu_address(out, &declared->place);
    put_frame_check(out);
}

static uint32_t type_of(const struct debug_info *debug, const struct jitsym_register *place)
{
    uint32_t type = place->flags & JITSYM_REGISTER_FLOAT
                        ? debug_info_base_type(debug, DW_ATE_float, place->size)
                        : 0;
    unsigned encoding = place->flags & JITSYM_REGISTER_SIGNED ? DW_ATE_signed : DW_ATE_unsigned;
    return type ? type : debug_info_base_type(debug, encoding, place->size);
}

void register_variables_put(struct debug_info *debug, bool with_prefix)
{
    FOR_EACH (declared, &debug->shadow->registers) {
        if (!with_prefix && guest_find_name(debug->shadow, declared->place.name))
            continue;
        struct die die;
        die_begin(&die, &debug->info, DW_TAG_variable, false);
        put_text(die_attribute(&die, DW_AT_name, DW_FORM_string), with_prefix ? "guest_" : "");
        put_string(&debug->info, declared->place.name);
        die_reference(&die, DW_AT_type, type_of(debug, &declared->place));
        if (with_prefix)
            die_flag(&die, DW_AT_external);
        struct expression location;
        expression_begin(&location);
        put_location(&location.bytes, debug->shadow, declared);
        die_expression(&die, DW_AT_location, &location);
        end_entry(debug, &die);
    }
}
