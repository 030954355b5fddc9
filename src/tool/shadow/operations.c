#include "tool/shadow/operations.h"

#include "tool/shadow/carriers.h"

enum {
    MOST_OPERATIONS = 256,
    BRANCH_SIZE = 3
};

struct rewriter {
    struct buffer *out;
    const struct debug_info *debug;
    const struct shadow *shadow;
    Dwarf_Attribute *attribute;
    enum expression_use use;
    bool has_guest_address; /* on top of the stack, if the location were to end here */
};

static bool is_between(unsigned atom, unsigned first, unsigned last)
{
    return atom >= first && atom <= last;
}

/* -1 if the operation does not name a register as a location. */
static int64_t register_of(const Dwarf_Op *operation)
{
    if (is_between(operation->atom, DW_OP_reg0, DW_OP_reg31))
        return operation->atom - DW_OP_reg0;
    return operation->atom == DW_OP_regx ? (int64_t)(uint16_t)operation->number : -1;
}

static bool gives_value(const struct rewriter *rewriter)
{
    return rewriter->use != USE_LOCATION;
}

static void put_rebase(const struct rewriter *rewriter)
{
    put_addition(rewriter->out, rewriter->use == USE_MEMBER ? 0 : rewriter->shadow->memory);
}

static void put_load(const struct rewriter *rewriter, uint8_t size)
{
    put_rebase(rewriter);
    put_u8(rewriter->out, DW_OP_deref_size);
    put_u8(rewriter->out, size);
}

static bool put_register_location(struct rewriter *rewriter, unsigned number)
{
    rewriter->has_guest_address = false;
    if (!gives_value(rewriter) && number != rewriter->shadow->abi->stack_pointer)
        return carriers_put_address(rewriter->out, rewriter->shadow, number);
    bool is_known = carriers_put_value(rewriter->out, rewriter->shadow, number);
    if (!gives_value(rewriter))
        put_u8(rewriter->out, DW_OP_stack_value);
    return is_known;
}

static bool put_register_sum(const struct rewriter *rewriter, unsigned number, uint64_t addend)
{
    bool is_known = carriers_put_value(rewriter->out, rewriter->shadow, number);
    put_addition(rewriter->out, addend);
    return is_known;
}

/* Our own copy of the operation's base type, or 0. */
static uint32_t type_of(const struct rewriter *rewriter, const Dwarf_Op *operation, int *size)
{
    Dwarf_Die type;
    Dwarf_Attribute attribute;
    Dwarf_Word encoding;
    if (dwarf_getlocation_die(rewriter->attribute, operation, &type) != 0 ||
        dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding) != 0)
        return 0;
    *size = dwarf_bytesize(&type);
    return debug_info_base_type(rewriter->debug,
                                encoding == DW_ATE_signed_char ? DW_ATE_signed : encoding, *size);
}

static bool put_typed(const struct rewriter *rewriter, const Dwarf_Op *operation)
{
    struct buffer *out = rewriter->out;
    unsigned atom = operation->atom;
    bool converts = atom == DW_OP_convert || atom == DW_OP_GNU_convert;
    int size = 0;
    uint32_t type = type_of(rewriter, operation, &size);
    if (converts || atom == DW_OP_reinterpret || atom == DW_OP_GNU_reinterpret) {
        put_operation(out, converts ? DW_OP_convert : DW_OP_reinterpret, type);
        /* The type without a name has the size of an address, and ours has 64 bits. */
        return type || (!operation->number && (converts || rewriter->shadow->abi->word_size == 8));
    }
    if (atom == DW_OP_const_type || atom == DW_OP_GNU_const_type) {
        Dwarf_Attribute constant;
        Dwarf_Block block;
        if (dwarf_getlocation_attr(rewriter->attribute, operation, &constant) != 0 ||
            dwarf_formblock(&constant, &block) != 0 || block.length != (Dwarf_Word)size)
            return false;
        put_operation(out, DW_OP_const_type, type);
        put_u8(out, size);
        put_bytes(out, block.data, size);
        return type;
    }
    if (atom == DW_OP_deref_type || atom == DW_OP_GNU_deref_type)
        put_rebase(rewriter);
    else if (!carriers_put_address(out, rewriter->shadow, operation->number))
        return false;
    put_u8(out, DW_OP_deref_type);
    put_u8(out, size);
    put_uleb(out, type);
    return type;
}

static bool put_entry_value(const struct rewriter *rewriter, const Dwarf_Op *operation)
{
    Dwarf_Attribute inner;
    Dwarf_Op *key;
    size_t count;
    if (dwarf_getlocation_attr(rewriter->attribute, operation, &inner) != 0 ||
        dwarf_getlocation(&inner, &key, &count) != 0 || count != 1)
        return false;
    bool is_typed = key->atom == DW_OP_regval_type || key->atom == DW_OP_GNU_regval_type;
    int64_t number = is_typed ? (int64_t)key->number : register_of(key);
    struct expression expression;
    expression_begin(&expression);
    put_operation(&expression.bytes, DW_OP_regx, number);
    put_u8(rewriter->out, DW_OP_entry_value);
    put_expression(rewriter->out, &expression);
    return number >= 0;
}

static bool put_reference(struct rewriter *rewriter, const Dwarf_Op *operation)
{
    Dwarf_Die target;
    if (dwarf_getlocation_die(rewriter->attribute, operation, &target) != 0)
        return false;
    uint32_t offset = debug_info_offset_of(rewriter->debug, &target);
    put_u8(rewriter->out, operation->atom);
    if (operation->atom == DW_OP_GNU_parameter_ref) {
        put_u32(rewriter->out, offset - rewriter->debug->unit_start);
        return target.cu == rewriter->attribute->cu;
    }
    put_u32(rewriter->out, offset);
    put_sleb(rewriter->out, (int64_t)operation->number2);
    rewriter->has_guest_address = false;
    return !gives_value(rewriter);
}

static bool put_implicit_value(struct rewriter *rewriter, const Dwarf_Op *operation)
{
    Dwarf_Block block;
    if (gives_value(rewriter) ||
        dwarf_getlocation_implicit_value(rewriter->attribute, operation, &block) != 0)
        return false;
    put_operation(rewriter->out, DW_OP_implicit_value, block.length);
    put_bytes(rewriter->out, block.data, block.length);
    rewriter->has_guest_address = false;
    return true;
}

/* The link-time address that the operation pushes, if it does. */
static bool read_address(const struct rewriter *rewriter, const Dwarf_Op *operation,
                         Dwarf_Addr *address)
{
    Dwarf_Attribute indexed;
    *address = operation->number;
    if (operation->atom != DW_OP_addrx && operation->atom != DW_OP_GNU_addr_index)
        return operation->atom == DW_OP_addr;
    return dwarf_getlocation_attr(rewriter->attribute, operation, &indexed) == 0 &&
           dwarf_formaddr(&indexed, address) == 0;
}

static void end_piece(struct rewriter *rewriter)
{
    if (rewriter->has_guest_address)
        put_rebase(rewriter);
    rewriter->has_guest_address = false;
}

static bool put_piece(struct rewriter *rewriter, const Dwarf_Op *operation)
{
    end_piece(rewriter);
    put_operation(rewriter->out, operation->atom, operation->number);
    if (operation->atom == DW_OP_bit_piece)
        put_uleb(rewriter->out, operation->number2);
    return !gives_value(rewriter);
}

/* Our stack has 64 bits. The lower 32 of a result are right unless the upper ones had a say. */
static bool depends_on_width(unsigned atom)
{
    return atom == DW_OP_abs || atom == DW_OP_div || atom == DW_OP_mod || atom == DW_OP_shr ||
           atom == DW_OP_shra || is_between(atom, DW_OP_bra, DW_OP_ne) || atom == DW_OP_convert ||
           atom == DW_OP_GNU_convert;
}

static bool put_computation(const struct rewriter *rewriter, const Dwarf_Op *operation)
{
    struct buffer *out = rewriter->out;
    unsigned atom = operation->atom;
    Dwarf_Addr address;
    if (is_between(atom, DW_OP_breg0, DW_OP_breg31))
        return put_register_sum(rewriter, atom - DW_OP_breg0, operation->number);
    if (atom == DW_OP_bregx)
        return put_register_sum(rewriter, operation->number, operation->number2);
    if (read_address(rewriter, operation, &address)) {
        put_operation(out, DW_OP_constu, address + rewriter->shadow->bias);
    } else if (atom == DW_OP_fbreg || is_between(atom, DW_OP_const1u, DW_OP_consts)) {
        put_u8(out, atom == DW_OP_fbreg ? atom : DW_OP_consts);
        put_sleb(out, (int64_t)operation->number);
    } else if (atom == DW_OP_deref || atom == DW_OP_deref_size) {
        put_load(rewriter,
                 atom == DW_OP_deref ? rewriter->shadow->abi->word_size : operation->number);
    } else if (atom == DW_OP_call_frame_cfa) {
        put_u8(out, atom);
        put_addition(out, -CFA_BIAS);
    } else if (atom == DW_OP_plus_uconst) {
        put_operation(out, atom, operation->number);
    } else if (atom == DW_OP_pick) {
        put_u8(out, atom);
        put_u8(out, operation->number);
    } else if (atom == DW_OP_bra || atom == DW_OP_skip) {
        put_u8(out, atom);
        put_u16(out, 0);
    } else if ((is_between(atom, DW_OP_dup, DW_OP_lit31) && atom != DW_OP_xderef) ||
               atom == DW_OP_nop) {
        put_u8(out, atom);
    } else {
        return false;
    }
    return true;
}

static bool put_one(struct rewriter *rewriter, const Dwarf_Op *operation)
{
    if (operation->atom == DW_OP_piece || operation->atom == DW_OP_bit_piece)
        return put_piece(rewriter, operation);
    if (rewriter->shadow->abi->word_size < 8 && depends_on_width(operation->atom))
        return false;
    rewriter->has_guest_address = true;
    if (register_of(operation) >= 0)
        return put_register_location(rewriter, register_of(operation));
    switch (operation->atom) {
    case DW_OP_stack_value:
        if (!gives_value(rewriter))
            put_u8(rewriter->out, DW_OP_stack_value);
        rewriter->has_guest_address = false;
        return true;
    case DW_OP_implicit_value:
        return put_implicit_value(rewriter, operation);
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        return put_entry_value(rewriter, operation);
    case DW_OP_implicit_pointer:
    case DW_OP_GNU_implicit_pointer:
    case DW_OP_GNU_parameter_ref:
        return put_reference(rewriter, operation);
    default:
        break;
    }
    bool is_typed = is_between(operation->atom, DW_OP_const_type, DW_OP_reinterpret) ||
                    is_between(operation->atom, DW_OP_GNU_const_type, DW_OP_GNU_reinterpret);
    return is_typed ? operation->atom != DW_OP_xderef_type && put_typed(rewriter, operation)
                    : put_computation(rewriter, operation);
}

/* `starts` has the new offset of each operation, and then that of their end. */
static bool aim_branches(struct buffer *out, const Dwarf_Op *operations, size_t count,
                         const size_t *starts)
{
    for (size_t i = 0; i < count; i++) {
        if (operations[i].atom != DW_OP_bra && operations[i].atom != DW_OP_skip)
            continue;
        uint64_t old_target = operations[i].offset + BRANCH_SIZE + (int16_t)operations[i].number;
        size_t target = 0;
        while (target < count && operations[target].offset < old_target)
            target++;
        if (target < count && operations[target].offset != old_target)
            return false;
        int16_t distance = (int16_t)(starts[target] - starts[i] - BRANCH_SIZE);
        patch_bytes(out, starts[i] + 1, &distance, sizeof distance);
        /* gdb 13 aborts on a branch to the very end. */
        if (target == count)
            put_u8(out, DW_OP_nop);
    }
    return true;
}

/* A null pointer stays one. */
static void end_host_pointer(const struct rewriter *rewriter)
{
    if (rewriter->has_guest_address)
        put_load(rewriter, rewriter->shadow->abi->word_size);
    if (rewriter->shadow->abi->word_size < 8) {
        put_operation(rewriter->out, DW_OP_constu, UINT32_MAX);
        put_u8(rewriter->out, DW_OP_and);
    }
    const uint8_t is_set[] = {DW_OP_dup, DW_OP_lit0, DW_OP_ne};
    const uint8_t add_product[] = {DW_OP_mul, DW_OP_plus, DW_OP_stack_value};
    put_bytes(rewriter->out, is_set, sizeof is_set);
    put_operation(rewriter->out, DW_OP_constu, rewriter->shadow->memory);
    put_bytes(rewriter->out, add_product, sizeof add_product);
}

bool operations_put(struct buffer *out, const struct debug_info *debug, Dwarf_Attribute *attribute,
                    const Dwarf_Op *operations, size_t count, enum expression_use use)
{
    struct rewriter rewriter = {out, debug, debug->shadow, attribute, use, false};
    if (use == USE_REGISTER_KEY) {
        put_operation(out, DW_OP_regx, register_of(operations));
        return count == 1 && register_of(operations) >= 0;
    }
    /* In this form gdb needs no frame for a variable, and can watch it. */
    Dwarf_Addr address;
    if (use == USE_LOCATION && count == 1 && read_address(&rewriter, operations, &address)) {
        put_u8(out, DW_OP_addr);
        put_u64(out, in_host(debug->shadow, address));
        return address != 0; /* the linker has discarded it */
    }
    if (count == 1 && (operations->atom == DW_OP_implicit_pointer ||
                       operations->atom == DW_OP_GNU_implicit_pointer))
        rewriter.use = use == USE_HOST_POINTER ? USE_LOCATION : use;

    size_t starts[MOST_OPERATIONS + 1];
    for (size_t i = 0; i < count; i++) {
        starts[i] = out->size;
        if (i == MOST_OPERATIONS || !put_one(&rewriter, &operations[i]))
            return false;
    }
    starts[count] = out->size;
    if (!aim_branches(out, operations, count, starts))
        return false;
    if (rewriter.use == USE_HOST_POINTER)
        end_host_pointer(&rewriter);
    else if (rewriter.use == USE_CODE_ADDRESS)
        put_addition(out, debug->shadow->offset);
    else if (rewriter.use == USE_LOCATION)
        end_piece(&rewriter);
    return true;
}
