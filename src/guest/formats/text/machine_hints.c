#include "guest/formats/text/text_file.h"

#include <elf.h>

/* GNU ld ends a map with "OUTPUT(game.elf elf32-littlearm)", and a script may name its format. */
static bool names_output_format(const char *text)
{
    return (begins_with(text, "OUTPUT(") && *next_word(text)) || begins_with(text, "OUTPUT_FORMAT");
}

static void learn_from_output_format(struct module *module, const char *text)
{
    static const struct {
        const char *part_of_format;
        uint16_t machine;
    } machines[] = {{"aarch64", EM_AARCH64},  {"arm", EM_ARM},     {"mips", EM_MIPS},
                    {"x86-64", EM_X86_64},    {"i386", EM_386},    {"riscv", EM_RISCV},
                    {"64-powerpc", EM_PPC64}, {"powerpc", EM_PPC}, {"m68k", EM_68K},
                    {"elf32-sh", EM_SH},      {"s390", EM_S390},   {"avr", EM_AVR},
                    {"xtensa", EM_XTENSA},    {"z80", EM_Z80}};
    const char *format = begins_with(text, "OUTPUT(") ? jitsym__words_last(text) : text;
    module->address_bits = strstr(format, "elf32-") ? 32 : strstr(format, "elf64-") ? 64 : 0;
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (strstr(format, machines[i].part_of_format)) {
            module->elf_machine = machines[i].machine;
            return;
        }
    }
}

/* Its mapping symbols, the no$ emulators' markers, its ABI's helpers, or its sections. */
static bool is_only_of_arm(const char *text)
{
    const char *name = jitsym__words_last(text);
    if (*name == '$')
        return (name[1] == 't' || name[1] == 'a') && (!name[2] || name[2] == '.');
    return (*name == '.' && jitsym__words_is_among(name, ".arm .thumb .ARM.exidx")) ||
           begins_with(name, "__aeabi_") || begins_with(text, ".ARM.attributes");
}

static bool is_only_of_mips(const char *text)
{
    return begins_with(text, ".MIPS.") || begins_with(jitsym__words_last(text), ".MIPS.");
}

void jitsym__machine_hints_learn(const struct text_file *file)
{
    const struct text_line *output = jitsym__text_file_find(file, names_output_format);
    if (output) {
        learn_from_output_format(file->module, output->text);
    } else if (jitsym__text_file_find(file, is_only_of_arm)) {
        file->module->elf_machine = EM_ARM;
        file->module->address_bits = 32;
    } else if (jitsym__text_file_find(file, is_only_of_mips)) {
        file->module->elf_machine = EM_MIPS;
    }
}
