#include "tool/shadow/file.h"

#include "elf/writer.h"
#include "tool/shadow/frames.h"
#include "util/text.h"

struct range file_extent(const struct shadow *shadow)
{
    const struct ranges *code = &shadow->module.code;
    struct range extent = {code->items->start, vector_last(code).end};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(shadow->program.elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_vaddr < extent.start)
            extent.start = segment.p_vaddr;
        if (segment.p_type == PT_LOAD && segment.p_vaddr + segment.p_memsz > extent.end)
            extent.end = segment.p_vaddr + segment.p_memsz;
    }
    return extent;
}

/* Without its DWARF, gdb would show a function `a__b` as Ada's `a.b`. A mangled name is safe. */
static void put_label(struct buffer *names, const struct named_address *named)
{
    if (named->is_function && *named->name != '_' && strstr(named->name, "__")) {
        put_text(names, "_Z");
        jitsym__text_put_decimal(names, strlen(named->name));
    }
    put_string(names, named->name);
}

/*
 * They label pointers, and so lie where the guest's bytes really are. As local data they take no
 * breakpoint, and give way to the host's symbols.
 */
static void put_symbols(struct elf_writer *writer, const struct shadow *shadow)
{
    static const char jit_interface[] = "__jit_debug_";
    struct range extent = file_extent(shadow);
    size_t section = next_section(writer);
    ElfW(Shdr) *header = jitsym__writer_add_section(writer, SECTION_NAME(bss), SHT_NOBITS);
    header->sh_flags = SHF_ALLOC | SHF_WRITE;
    header->sh_addr = in_host(shadow, extent.start);
    header->sh_size = extent.end - extent.start;

    struct buffer names = {0};
    size_t table = jitsym__writer_begin_symbols(writer, &names);
    FOR_EACH (named, &shadow->names) {
        if (named->address < extent.start || named->address >= extent.end ||
            strncmp(named->name, jit_interface, strlen(jit_interface)) == 0)
            continue;
        const ElfW(Sym) symbol = {.st_name = names.size,
                                  .st_info = ELF32_ST_INFO(STB_LOCAL, STT_OBJECT),
                                  .st_shndx = section,
                                  .st_value = in_host(shadow, named->address),
                                  .st_size = named->size};
        put_bytes(writer->out, &symbol, sizeof symbol);
        put_label(&names, named);
    }
    jitsym__writer_end_symbols(writer, SHT_SYMTAB, table, &names);
}

/* In the shadow's frames, gdb then looks a global name up here before it tries the host's. */
static void put_symbolic_flag(struct elf_writer *writer)
{
    const ElfW(Dyn) entries[] = {{.d_tag = DT_SYMBOLIC}, {.d_tag = DT_NULL}};
    struct buffer contents = {0};
    put_bytes(&contents, entries, sizeof entries);
    jitsym__writer_put_section(writer, SECTION_NAME(dynamic), SHT_PROGBITS, &contents);
}

void file_write(struct buffer *out, struct debug_info *debug, const row_vector *rows)
{
    const struct shadow *shadow = debug->shadow;
    const struct ranges *code = &shadow->module.code;
    struct elf_writer writer;
    jitsym__writer_begin(&writer, out, ET_EXEC, 0);
    *jitsym__writer_add_section(&writer, SECTION_NAME(text), SHT_NOBITS) = code_section(
        in_shadow(shadow, code->items->start), in_shadow(shadow, vector_last(code).end));
    put_symbols(&writer, shadow);
    put_symbolic_flag(&writer);

    struct buffer frames = {0};
    frames_put(&frames, shadow, rows);
    put_u8(&debug->abbreviations.bytes, 0);
    jitsym__writer_put_section(&writer, SECTION_NAME(debug_frame), SHT_PROGBITS, &frames);
    jitsym__writer_put_section(&writer, SECTION_NAME(debug_info), SHT_PROGBITS, &debug->info);
    jitsym__writer_put_section(&writer, SECTION_NAME(debug_abbrev), SHT_PROGBITS,
                               &debug->abbreviations.bytes);
    jitsym__writer_put_section(&writer, SECTION_NAME(debug_line), SHT_PROGBITS, &debug->lines);
    jitsym__writer_put_section(&writer, SECTION_NAME(debug_loc), SHT_PROGBITS, &debug->locations);
    jitsym__writer_put_section(&writer, SECTION_NAME(debug_ranges), SHT_PROGBITS, &debug->ranges);
    require_memory(jitsym__writer_finish(&writer) == 0);
}
