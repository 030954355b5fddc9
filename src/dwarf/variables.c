#include "dwarf/variables.h"

static uint32_t *type_die_of(const struct unit_writer *writer, const struct variable *variable)
{
    return &writer->state->registers
                .variable_types[variable->type - 1][__builtin_ctz(variable->size)];
}

static uint32_t put_base_type(const struct unit_writer *writer, const char *name, uint8_t encoding,
                              uint8_t size)
{
    uint32_t offset = writer->info->size - writer->origin;
    struct die die;
    die_begin(&die, writer->info, DW_TAG_base_type, false);
    die_string(&die, DW_AT_name, name);
    die_byte(&die, DW_AT_encoding, encoding);
    die_byte(&die, DW_AT_byte_size, size);
    die_end(&die, writer->abbreviations);
    return offset;
}

/* `target` is 0 for void. */
static uint32_t put_pointer_type(const struct unit_writer *writer, uint32_t target)
{
    uint32_t offset = writer->info->size - writer->origin;
    struct die die;
    die_begin(&die, writer->info, DW_TAG_pointer_type, false);
    die_byte(&die, DW_AT_byte_size, sizeof(void *));
    if (target)
        die_reference(&die, DW_AT_type, target);
    die_end(&die, writer->abbreviations);
    return offset;
}

/* They have C's own names, so that they hide no typedef of the host's. */
static uint32_t put_variable_type(const struct unit_writer *writer, const struct variable *variable)
{
    static const char *const signed_names[VARIABLE_SIZES] = {"signed char", "short", "int",
                                                             "long long", "__int128"};
    static const char *const unsigned_names[VARIABLE_SIZES] = {"unsigned char", "unsigned short",
                                                               "unsigned int", "unsigned long long",
                                                               "unsigned __int128"};
    uint8_t size = variable->size;
    switch (variable->type) {
    case JITSYM_TYPE_SIGNED:
        return put_base_type(writer, signed_names[__builtin_ctz(size)], DW_ATE_signed, size);
    case JITSYM_TYPE_UNSIGNED:
        return put_base_type(writer, unsigned_names[__builtin_ctz(size)], DW_ATE_unsigned, size);
    case JITSYM_TYPE_FLOAT:
        return put_base_type(writer, size == sizeof(float) ? "float" : "double", DW_ATE_float,
                             size);
    case JITSYM_TYPE_BOOL:
        return put_base_type(writer, "_Bool", DW_ATE_boolean, size);
    case JITSYM_TYPE_STRING:
        return put_pointer_type(writer, put_base_type(writer, "char", DW_ATE_signed_char, 1));
    default:
        return put_pointer_type(writer, 0);
    }
}

void jitsym__variables_put_types(const struct unit_writer *writer, const struct block *block)
{
    for (size_t i = 0; i < block->variable_count; i++) {
        const struct variable *variable = &block_variables(block)[i];
        if (!variable->guest_register && !*type_die_of(writer, variable))
            *type_die_of(writer, variable) = put_variable_type(writer, variable);
    }
}

static void begin_place(struct expression *place, const struct variable *variable)
{
    expression_begin(place);
    if (variable->flags & JITSYM_VARIABLE_STALE)
        return; /* an empty place is DWARF's way to say that there is no value */
    if (variable->flags & JITSYM_VARIABLE_IN_MEMORY)
        expression_register(place, variable->reg, variable->offset);
    else
        expression_number(place, DW_OP_regx, variable->reg);
}

static void begin_variable(struct die *die, const struct unit_writer *writer,
                           const struct block *block, const struct variable *variable,
                           bool is_parameter)
{
    die_begin(die, writer->info, is_parameter ? DW_TAG_formal_parameter : DW_TAG_variable, false);
    die_string(die, DW_AT_name, block_string(block, variable->name));
    die_reference(die, DW_AT_type, *type_die_of(writer, variable));
}

static void put_address_pair(struct buffer *out, uint64_t first, uint64_t second)
{
    put_address(out, first);
    put_address(out, second);
}

static bool is_live_in(const struct variable *variable, const struct scope *scope)
{
    return variable->depth == scope->depth && !(variable->flags & VARIABLE_IN_ZONES) &&
           variable->start < scope->end && variable->end > scope->start;
}

/* Takes the places of one variable, from the first that is in the scope. Returns the next one. */
static const struct variable *put_moving_variable(const struct unit_writer *writer,
                                                  const struct block *block,
                                                  const struct scope *scope,
                                                  const struct variable *first)
{
    struct buffer *list = writer->locations;
    struct die die;
    begin_variable(&die, writer, block, first, first->flags & JITSYM_VARIABLE_PARAMETER);
    put_u32(die_attribute(&die, DW_AT_location, DW_FORM_sec_offset),
            writer->locations_before + list->size);
    die_end(&die, writer->abbreviations);

    put_address_pair(list, UINTPTR_MAX, block->start); /* the base of the offsets that follow */
    const struct variable *end = block_variables(block) + block->variable_count;
    const struct variable *each = first;
    for (; each < end && each->name == first->name && is_live_in(each, scope); each++) {
        struct expression place;
        begin_place(&place, each);
        put_address_pair(list, each->start, each->end);
        put_u16(list, place.bytes.size);
        put_buffer(list, &place.bytes);
    }
    put_address_pair(list, 0, 0);
    return each;
}

void jitsym__variables_put_of_scope(const struct unit_writer *writer, const struct block *block,
                                    const struct scope *scope)
{
    const struct variable *end = block_variables(block) + block->variable_count;
    for (const struct variable *each = block_variables(block); each < end;)
        each = is_live_in(each, scope) ? put_moving_variable(writer, block, scope, each) : each + 1;
}

void jitsym__variables_put_in_zone(const struct unit_writer *writer, const struct block *block,
                                   const struct variable *variable, uint32_t replaced)
{
    struct die die;
    if (replaced) {
        die_begin(&die, writer->info, DW_TAG_variable, false);
        die_reference(&die, DW_AT_abstract_origin, replaced);
    } else {
        begin_variable(&die, writer, block, variable, false);
    }
    struct expression place;
    begin_place(&place, variable);
    die_expression(&die, DW_AT_location, &place);
    die_end(&die, writer->abbreviations);
}
