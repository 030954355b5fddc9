#include "gdb/symfile/bare_file.h"

#include "elf/writer.h"

static void add_code_section(struct elf_writer *writer, uint64_t start, uint64_t end)
{
    set_segment(writer, 0, code_segment(start, end));
    *jitsym__writer_add_section(writer, 0, 0) = code_section(start, end);
}

size_t jitsym__bare_file_write(unsigned char storage[BARE_FILE_SIZE], uint64_t start, uint64_t end)
{
    struct buffer out = {.data = storage, .capacity = BARE_FILE_SIZE, .fixed = true};
    struct elf_writer writer;
    jitsym__writer_begin(&writer, &out, ET_EXEC, 1);
    if (start < end)
        add_code_section(&writer, start, end);
    char names_storage[1];
    struct buffer names = BUFFER_IN(names_storage);
    jitsym__writer_end_symbols(&writer, SHT_SYMTAB, jitsym__writer_begin_symbols(&writer, &names),
                               &names);
    jitsym__writer_finish(&writer);
    return out.size;
}

int jitsym__bare_file_write_function(struct buffer *out, struct range range, const char *name,
                                     struct buffer *frames)
{
    struct elf_writer writer;
    jitsym__writer_begin(&writer, out, ET_EXEC, 1);
    add_code_section(&writer, range.start, range.end);
    struct buffer names = {0};
    size_t table = jitsym__writer_begin_symbols(&writer, &names);
    const ElfW(Sym) symbol = {.st_name = names.size,
                              .st_info = ELF32_ST_INFO(STB_LOCAL, STT_FUNC),
                              .st_shndx = next_section(&writer) - 1,
                              .st_value = range.start,
                              .st_size = range.end - range.start};
    put_bytes(out, &symbol, sizeof symbol);
    put_string(&names, name);
    jitsym__writer_end_symbols(&writer, SHT_SYMTAB, table, &names);
    jitsym__writer_put_section(&writer, SECTION_NAME(debug_frame), SHT_PROGBITS, frames);
    return jitsym__writer_finish(&writer);
}
