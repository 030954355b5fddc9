#include "guest/formats/text/sections.h"

#include "guest/formats/list_addresses.h"

static bool begins_with_any(const char *name, const char *starts)
{
    while (*starts && strncmp(name, starts, word_length(starts)) != 0)
        starts = next_word(starts);
    return *starts;
}

bool jitsym__sections_is_code(const char *name)
{
    /* What the names begin with. A linkage table's symbols are those of the functions it calls. */
    static const char others[] =
        ".ARM. .CRT .MIPS. .PPC. .bss .comment .ctors .data .debug .dtors .dyn .eh_frame "
        ".fini_array .gcc_except .gnu.attr .gnu.build .gnu.hash .gnu.linkonce.b .gnu.linkonce.d "
        ".gnu.linkonce.r .gnu.version .gnu.warning .got .hash .heap .idata .init_array .interp "
        ".iplt .lit .noinit .note .opd .pdata .plt .preinit_array .rdata .reginfo .rel .riscv. "
        ".rodata .sbss .scommon .sdata .shstrtab .srodata .stab .stack .strtab .symtab .tbss "
        ".tdata .tls .tm_clone .toc .xdata .zdebug COMMON __libc_IO_vtables __libc_atexit "
        "__libc_freeres_ptrs __libc_subfreeres extab";
    return !begins_with_any(name, others);
}

/* For a section without code. These are not loaded, or their symbols are elsewhere at run time. */
static bool section_has_variables(const char *name)
{
    return !begins_with_any(
        name, ".comment .debug .gnu.warning .iplt .plt .stab .tbss .tdata .tls .zdebug");
}

bool jitsym__sections_is_label(const char *name)
{
    return *name == '$' || begins_with(name, ".L") || begins_with(name, ".l_") ||
           begins_with(name, ".weak.") || begins_with(name, ".text.") ||
           begins_with(name, ".text$") || begins_with(name, ".plt.") ||
           jitsym__words_is_among(name, ".text .init .fini .plt .iplt");
}

void jitsym__sections_enter(struct map_sections *sections, const char *name, uint64_t address,
                            uint64_t size)
{
    sections->is_in_code = jitsym__sections_is_code(name);
    bool has_symbols = size && size <= UINT64_MAX - address &&
                       (sections->is_in_code || section_has_variables(name));
    sections->current = (struct range){address, has_symbols ? address + size : address};
    /* Sections that are not loaded all lie at 0, so only those that are surely code count. */
    if (has_symbols && begins_with(name, ".text"))
        jitsym__overlay_check_note(&sections->code, sections->code.count, address, size);
}

/* Linkers for MIPS may extend the sign of a section's address and not of its symbols'. */
static uint64_t in_form_of_section(const struct map_sections *sections, uint64_t address)
{
    uint64_t start = sections->current.start;
    if (start >= LOWEST_SIGN_EXTENDED && address <= UINT32_MAX)
        return address | ~(uint64_t)UINT32_MAX;
    return start <= UINT32_MAX && address >= LOWEST_SIGN_EXTENDED ? (uint32_t)address : address;
}

bool jitsym__sections_has_symbol(const struct map_sections *sections, struct list_item item)
{
    const char *name = item.name;
    uint64_t address = in_form_of_section(sections, item.address);
    bool is_script = strstr(name, " = ") || strstr(name, " += ") || begins_with(name, "ASSERT (");
    return address >= sections->current.start && address < sections->current.end && !is_script &&
           !jitsym__sections_is_label(name);
}

int jitsym__sections_add_symbol(const struct map_sections *sections, struct text_file *file,
                                const struct text_line *line, struct list_item item)
{
    if (!jitsym__sections_has_symbol(sections, item))
        return 0;
    item.address = in_form_of_section(sections, item.address);
    item.bound = sections->current.end;
    if (sections->is_in_code)
        return jitsym__text_file_add(file, line, item);
    if (*item.name != '.')
        jitsym__text_file_add_data(file, item);
    return 0;
}

int jitsym__sections_finish(struct map_sections *sections, struct text_file *file, int error)
{
    error = jitsym__overlay_check_finish(&sections->code, file, error);
    return error ? error : jitsym__list_finish(file->module);
}
