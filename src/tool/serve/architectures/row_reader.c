/* Finds a guest's row, and spells out its registers. */
#include "tool/common/tool.h"
#include "tool/serve/architectures/rows.h"

#include <stdio.h>

enum {
    NAME_SIZE = sizeof((struct described_register){0}.name)
};

const char *architecture_triple(const struct guest_architecture *architecture,
                                const struct elf_identity *identity)
{
    return identity->is_big_endian ? architecture->big_endian_triple
                                   : architecture->little_endian_triple;
}

const struct guest_architecture *architecture_find(const struct elf_identity *identity)
{
    static const struct guest_architecture *const families[] = {arm_rows,   mips_rows, powerpc_rows,
                                                                riscv_rows, sh_rows,   x86_rows};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        for (const struct guest_architecture *row = families[i]; row->machine; row++)
            if (row->machine == identity->machine && row->word_size == identity->word_size &&
                architecture_triple(row, identity) &&
                (!row->accepts_flags || row->accepts_flags(identity->flags)))
                return row;
    return NULL;
}

/* Writes the name at that place in a list such as "sp r8-10". False past the list's end. */
static bool name_at(const char *list, size_t index, char *name, size_t size)
{
    while (list && *list) {
        int length = (int)strcspn(list, " ");
        int stem = length;
        unsigned long first = 0;
        unsigned long last = 0;
        if (memchr(list, '-', length)) {
            char *dash;
            stem = (int)strcspn(list, "0123456789");
            first = strtoul(list + stem, &dash, 10);
            last = strtoul(dash + 1, NULL, 10);
        }
        if (index <= last - first) {
            snprintf(name, size, stem < length ? "%.*s%lu" : "%.*s", stem, list, first + index);
            return true;
        }
        index -= last - first + 1;
        list += length + (list[length] == ' ');
    }
    return false;
}

static bool is_named(const struct described_register *described, const char *name)
{
    return name && strcmp(described->name, name) == 0;
}

static const char *role_of(const struct guest_architecture *architecture,
                           const struct described_register *described)
{
    static const char *const arguments[] = {"arg1", "arg2", "arg3", "arg4",
                                            "arg5", "arg6", "arg7", "arg8"};
    const struct register_roles *roles = &architecture->roles;
    char name[NAME_SIZE];
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        if (name_at(roles->arguments, i, name, sizeof name) && is_named(described, name))
            return arguments[i];
    return described->fallback == FALLBACK_PC                 ? "pc"
           : is_named(described, architecture->stack_pointer) ? "sp"
           : is_named(described, roles->frame_pointer)        ? "fp"
           : is_named(described, roles->return_address)       ? "ra"
           : is_named(described, roles->flags)                ? "flags"
                                                              : NULL;
}

static void list_bank(const struct guest_architecture *architecture, const char *feature,
                      const struct register_bank *bank, described_register_vector *registers)
{
    struct described_register described = {
        .feature = feature, .type = bank->type, .size = bank->size, .fallback = bank->fallback};
    if (bank->size == WORD)
        described.size = architecture->register_size;
    if (bank->size == FLOAT) {
        described.size = architecture->float_size;
        described.type = described.size == sizeof(float) ? "ieee_single" : "ieee_double";
    }
    if (bank->is_unsigned)
        described.type = described.size == sizeof(uint32_t) ? "uint32" : "uint64";
    if (!described.type)
        described.type = "int";

    for (size_t i = 0; name_at(bank->names, i, described.name, sizeof described.name); i++) {
        if (!name_at(bank->other_names, i, described.other_name, sizeof described.other_name))
            described.other_name[0] = '\0';
        described.number = bank->first_number == UNNUMBERED ? UNNUMBERED : bank->first_number + i;
        described.role = role_of(architecture, &described);
        /* To find the frame, gdb reads the registers of every role but the arguments'. */
        described.is_needed_at_stops = described.role && !strstr(described.role, "arg");
        append(registers, described);
    }
}

void architecture_list_registers(const struct guest_architecture *architecture,
                                 const struct elf_identity *identity,
                                 described_register_vector *registers)
{
    (void)identity; /* It has chosen the row, which says the rest. */
    for (size_t i = 0; i < MOST_FEATURES && architecture->features[i]; i++) {
        const struct register_feature *feature = architecture->features[i];
        for (const struct register_bank *bank = feature->banks; bank && bank->names; bank++)
            list_bank(architecture, feature->name, bank, registers);
    }
}
