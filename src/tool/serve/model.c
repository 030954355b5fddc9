#include "tool/serve/model.h"

#include "tool/common/tool.h"

#include <stdio.h>
#include <strings.h>

static uint16_t number_of(const struct remote_context *context, size_t index)
{
    return context->machine.numbers ? context->machine.numbers[index] : JITSYM_NO_NUMBER;
}

static bool has_name(const struct described_register *described, const char *name)
{
    return strcasecmp(described->name, name) == 0 || strcasecmp(described->other_name, name) == 0;
}

static bool has_register_numbered(const struct model *model, uint16_t number)
{
    FOR_EACH (described, &model->registers) {
        if (described->number == number)
            return number != JITSYM_NO_NUMBER;
    }
    return false;
}

const struct jitsym_register *model_declaration(const struct model *model, size_t index,
                                                const struct remote_context *context)
{
    const struct described_register *described = &model->registers.items[index];
    const struct jitsym_register *by_name = NULL;
    for (size_t i = 0; i < context->owner.register_count; i++) {
        const struct jitsym_register *declared = &context->owner.registers[i];
        if (number_of(context, i) == described->number && described->number != JITSYM_NO_NUMBER)
            return declared;
        if (!by_name && has_name(described, declared->name) &&
            !has_register_numbered(model, number_of(context, i)))
            by_name = declared;
    }
    return by_name;
}

size_t model_register_named(const struct model *model, const char *name)
{
    FOR_EACH (described, &model->registers) {
        if (name && has_name(described, name))
            return described - model->registers.items;
    }
    return SIZE_MAX;
}

static void add_emulators_registers(struct model *model, const struct remote_context *context)
{
    for (size_t i = 0; i < context->owner.register_count; i++) {
        const struct jitsym_register *declared = &context->owner.registers[i];
        struct described_register added = {.size = declared->size, .number = JITSYM_NO_NUMBER};
        int length = snprintf(added.name, sizeof added.name, "%s", declared->name);
        if ((size_t)length < sizeof added.name && added.size <= LARGEST_REGISTER &&
            !has_register_numbered(model, number_of(context, i)) &&
            model_register_named(model, added.name) == SIZE_MAX)
            append(&model->registers, added);
    }
}

char *model_make(struct model *model, const struct elf_identity *identity,
                 const struct remote_context *context)
{
    const struct guest_architecture *architecture = architecture_find(identity);
    if (!architecture)
        return format_text("guests of ELF machine %u with %u bits cannot be debugged; "
                           "`man jitsym` lists those that can",
                           identity->machine, 8U * identity->word_size);
    model_free(model);
    model->identity = *identity;
    model->architecture = architecture;
    architecture_list_registers(architecture, identity, &model->registers);
    if (!architecture->has_fixed_registers)
        add_emulators_registers(model, context);
    architecture_put_description(&model->description, architecture, identity, &model->registers);
    require_memory(!model->description.failed);
    return NULL;
}

void model_free(struct model *model)
{
    vector_free(&model->registers);
    buffer_free(&model->description);
    *model = (struct model){0};
}

bool model_fits(const struct model *model, const struct remote_context *context)
{
    uint16_t machine = context->elf_machine;
    FOR_EACH (guest, &context->guests) {
        if (machine)
            break;
        machine = guest->elf_machine;
    }
    return context->machine.is_declared && (!machine || machine == model->identity.machine);
}

uint64_t model_number(const struct model *model, const unsigned char *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size && i < sizeof value; i++)
        value |= (uint64_t)bytes[model->identity.is_big_endian ? size - 1 - i : i] << 8 * i;
    return value;
}

void model_store_number(const struct model *model, unsigned char *bytes, size_t size,
                        uint64_t value)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[model->identity.is_big_endian ? size - 1 - i : i] = (unsigned char)value;
}
