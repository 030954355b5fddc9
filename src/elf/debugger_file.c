#include "elf/debugger_file.h"

#include "elf/cfi.h"
#include "elf/info.h"
#include "elf/naming.h"

enum {
    MOST_CODE_SECTIONS = SHN_LORESERVE - 16
};

/* The code sections come first, each with a segment. */
static size_t add_code_section(struct elf_writer *writer, uint64_t start, uint64_t end)
{
    size_t index = next_section(writer);
    set_segment(writer, index - 1,
                (ElfW(Phdr)){.p_type = PT_LOAD,
                             .p_flags = PF_R | PF_X,
                             .p_vaddr = start,
                             .p_memsz = end - start,
                             .p_align = 1});
    ElfW(Shdr) *header = jitsym__elf_add_section(writer, SECTION_NAME(text), SHT_NOBITS);
    header->sh_flags = SHF_ALLOC | SHF_EXECINSTR;
    header->sh_addr = start;
    header->sh_size = end - start;
    return index;
}

/* Local, so that the host's own functions win over a guest's of the same name. */
static void put_symbol(struct buffer *out, struct buffer *names, const struct block *block,
                       const struct scope *scope, size_t section)
{
    const ElfW(Sym) symbol = {
        .st_name = names->size,
        .st_info = ELF32_ST_INFO(STB_LOCAL, STT_FUNC),
        .st_shndx = section,
        .st_value = block->start + scope->start,
        .st_size = scope->end - scope->start,
    };
    put_bytes(out, &symbol, sizeof symbol);
    jitsym__put_symbol_name(names, block, scope);
}

/* gdb's index knows an inlined C++ function by no name that a user would type, but this does. */
static void put_inline_label(struct buffer *out, struct buffer *names, const struct block *block,
                             const struct scope *call, size_t section)
{
    const ElfW(Sym) label = {
        .st_name = names->size, .st_shndx = section, .st_value = block->start + call->start};
    put_bytes(out, &label, sizeof label);
    put_string(names, block_string(block, call->linkage));
}

static void put_block_symbols(struct buffer *out, struct buffer *names, const struct block *block,
                              size_t section)
{
    for (uint32_t i = 0; i < block->scope_count; i++) {
        struct scope pieces[2];
        const struct scope *scope = &block_scopes(block)[i];
        size_t count = scope->depth ? 0 : split_at_entry(block, scope, pieces);
        for (size_t piece = 0; piece < count; piece++)
            put_symbol(out, names, block, &pieces[piece], section);
        if (scope->depth && scope->linkage && !(scope->flags & SCOPE_CONTINUES))
            put_inline_label(out, names, block, scope, section);
    }
}

/* A section spans the gaps between near blocks: gdb slows down with each section. */
static struct block_list take_section(struct block_list *list, size_t sections_before)
{
    if (sections_before + 1 < MOST_CODE_SECTIONS)
        return take_run(list, SIZE_MAX);
    struct block_list rest = *list;
    list->count = 0;
    return rest;
}

static size_t count_sections(struct block_list list)
{
    size_t count = 0;
    for (; list.count; count++)
        take_section(&list, count);
    return count;
}

static void put_code_and_symbols(struct elf_writer *writer, struct block_list list)
{
    struct buffer *out = writer->out;
    char names_storage[2048];
    struct buffer names = BUFFER_IN(names_storage);
    size_t table = jitsym__elf_begin_symbols(writer, &names);
    while (list.count) {
        struct block_list run = take_section(&list, next_section(writer) - 1);
        size_t section = add_code_section(writer, list_start(run), list_end(run));
        for (size_t i = 0; i < run.count; i++)
            put_block_symbols(out, &names, run.blocks[i], section);
    }
    jitsym__elf_end_symbols(writer, SHT_SYMTAB, table, &names);
}

int jitsym__write_debugger_file(struct buffer *out, struct block_list list, enum naming naming)
{
    struct elf_writer writer;
    jitsym__elf_begin(&writer, out, ET_EXEC,
                      list.count ? count_sections(list) : 1); /* ELF wants one */
    put_code_and_symbols(&writer, list);
    if (list.count) {
        jitsym__put_debug_sections(&writer, list, naming);
        put_padding(out, 0, sizeof(void *));
        size_t frames = out->size;
        jitsym__put_debug_frame(out, list);
        jitsym__elf_end_section(&writer, SECTION_NAME(debug_frame), SHT_PROGBITS, frames);
    }
    return jitsym__elf_finish(&writer);
}

int jitsym__write_cover_file(struct buffer *out, uint64_t start, uint64_t end)
{
    struct elf_writer writer;
    jitsym__elf_begin(&writer, out, ET_EXEC, 1);
    add_code_section(&writer, start, end);
    return jitsym__elf_finish(&writer);
}
