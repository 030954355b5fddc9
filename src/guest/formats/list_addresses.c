#include "guest/formats/list_addresses.h"

struct address_forms {
    bool has_high_32_bit, has_sign_extended, has_64_bit;
};

static void note_address_forms(struct address_forms *forms, const struct symbols *symbols)
{
    FOR_EACH (symbol, symbols) {
        if (symbol->start >= LOWEST_SIGN_EXTENDED)
            forms->has_sign_extended = true;
        else if (symbol->start > UINT32_MAX)
            forms->has_64_bit = true;
        else if (symbol->start > INT32_MAX)
            forms->has_high_32_bit = true;
    }
}

static void drop_sign_extension(struct symbols *symbols)
{
    const uint64_t extension = ~(uint64_t)UINT32_MAX;
    FOR_EACH (symbol, symbols) {
        if (symbol->start < LOWEST_SIGN_EXTENDED)
            continue;
        symbol->start -= extension;
        if (symbol->sized || symbol->end != UINT64_MAX)
            symbol->end -= extension;
    }
}

/* RISC-V, for one, has its firmware at 0x80000000 and its kernel at 0xffffffff80000000. */
static bool may_use_both_forms(const struct module *module)
{
    uint16_t machine = module->elf_machine;
    if (module->address_bits)
        return module->address_bits == 64;
    return machine == EM_X86_64 || machine == EM_AARCH64 || machine == EM_PPC64 ||
           machine == EM_RISCV || machine == EM_S390;
}

void jitsym__list_unify_sign_extension(struct module *module, struct symbols *data)
{
    struct address_forms forms = {0};
    note_address_forms(&forms, &module->symbols);
    note_address_forms(&forms, data);
    if (forms.has_64_bit && module->address_bits == 32)
        module->address_bits = 0; /* someone has borrowed a 32-bit console's format */
    if (forms.has_64_bit || !forms.has_high_32_bit || !forms.has_sign_extended ||
        may_use_both_forms(module))
        return;
    drop_sign_extension(&module->symbols);
    drop_sign_extension(data);
    module->address_bits = 32;
}

/*
 * True if there are several functions and all are at odd addresses. Among functions of both
 * instruction sets there are two other signs: one seems to reach a single byte into the next, or
 * many are odd and all others are aligned to 4 bytes.
 */
static bool addresses_show_mode_bit(struct symbols *symbols)
{
    enum {
        /* Without a mode bit, a third of the unaligned are even: this errs once in 3,000 lists. */
        CONVINCING_ODD_COUNT = 20
    };
    size_t odd_count = 0;
    bool has_even = false;
    bool has_unaligned_even = false;
    bool overlaps_by_a_byte = false;
    const struct symbol *previous = NULL;
    vector_sort(symbols, compare_addresses);
    FOR_EACH (symbol, symbols) {
        if (!*symbol->name.symbol || symbol->is_mark)
            continue;
        if (symbol->sized && (symbol->end - symbol->start) % 2)
            return false; /* no such instruction set has an instruction of an odd size */
        odd_count += symbol->start % 2 && (!previous || previous->start != symbol->start);
        has_even |= symbol->start % 2 == 0;
        has_unaligned_even |= symbol->start % 4 == 2;
        overlaps_by_a_byte |= previous && previous->sized && previous->start % 2 && symbol->sized &&
                              previous->end - 1 == symbol->start;
        previous = symbol;
    }
    return (odd_count > 1 && !has_even) || overlaps_by_a_byte ||
           (odd_count >= CONVINCING_ODD_COUNT && !has_unaligned_even);
}

bool jitsym__list_has_odd_address(const struct symbols *symbols)
{
    FOR_EACH (symbol, symbols) {
        if (symbol->start % 2)
            return true;
    }
    return false;
}

void jitsym__list_clear_mode_bits(struct module *module)
{
    struct symbols *symbols = &module->symbols;
    if (!jitsym__list_has_odd_address(symbols) ||
        !(module->elf_machine ? list_has_mode_bit(module) : addresses_show_mode_bit(symbols)))
        return;
    FOR_EACH (symbol, symbols) {
        if (*symbol->name.symbol && symbol->start % 2) {
            symbol->start--;
            symbol->end -= symbol->sized;
        }
    }
}
