#include "guest/formats/text/sections.h"

bool jitsym__sections_is_code(const char *name)
{
    /* What the names begin with. A linkage table's symbols are those of the functions it calls. */
    static const char others[] =
        ".ARM. .MIPS. .PPC. .bss .comment .ctors .data .debug .dtors .dyn .eh_frame .fini_array "
        ".gcc_except .gnu.attr .gnu.build .gnu.hash .gnu.linkonce.b .gnu.linkonce.d "
        ".gnu.linkonce.r "
        ".gnu.version .got .hash .heap .idata .init_array .interp .iplt .lit .noinit .note .opd "
        ".pdata "
        ".plt .preinit_array .rdata .reginfo .rel .riscv. .rodata .sbss .scommon .sdata .shstrtab "
        ".srodata .stab .stack .strtab .symtab .tbss .tdata .tm_clone .toc .xdata .zdebug COMMON "
        "extab";
    for (const char *other = others; *other; other = next_word(other)) {
        if (strncmp(name, other, word_length(other)) == 0)
            return false;
    }
    return true;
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
    bool has_code = size && size <= UINT64_MAX - address && jitsym__sections_is_code(name);
    sections->current = (struct range){address, has_code ? address + size : address};
    /* Sections that are not loaded all lie at 0, so only those that are surely code count. */
    if (has_code && begins_with(name, ".text")) {
        jitsym__ranges_add(&sections->code, address, address + size);
        sections->code_size += size;
    }
}

int jitsym__sections_add_symbol(const struct map_sections *sections, struct text_file *file,
                                const struct text_line *line, uint64_t address, uint64_t size,
                                const char *name)
{
    bool is_script = strstr(name, " = ") || strstr(name, " += ") || begins_with(name, "ASSERT (");
    if (address < sections->current.start || address >= sections->current.end || is_script ||
        jitsym__sections_is_label(name))
        return 0;
    int error = jitsym__text_file_add(file, line, address, size, name);
    if (!error)
        jitsym__list_bound_last(file->module, sections->current.end);
    return error;
}

int jitsym__sections_finish(struct map_sections *sections, struct text_file *file, int error)
{
    if (!error)
        error = jitsym__ranges_finish(&sections->code);
    FOR_EACH (range, &sections->code)
        sections->code_size -= range->end - range->start;
    if (!error && sections->code_size)
        jitsym__log(
            file->log, JITSYM_LOG_WARNING,
            "%s has overlays, and names in them may be those of another one at that address",
            file->module->path);
    vector_free(&sections->code);
    return error ? error : jitsym__list_finish(file->module);
}
