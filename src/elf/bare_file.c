#include "elf/bare_file.h"

#include "elf/writer.h"

size_t jitsym__bare_file_write(unsigned char storage[BARE_FILE_SIZE], uint64_t start, uint64_t end)
{
    struct buffer out = {.data = storage, .capacity = BARE_FILE_SIZE, .fixed = true};
    struct elf_writer writer;
    jitsym__writer_begin(&writer, &out, ET_EXEC, 1);
    if (start < end) {
        set_segment(&writer, 0, code_segment(start, end));
        *jitsym__writer_add_section(&writer, 0, 0) = code_section(start, end);
    }
    char names_storage[1];
    struct buffer names = BUFFER_IN(names_storage);
    jitsym__writer_end_symbols(&writer, SHT_SYMTAB, jitsym__writer_begin_symbols(&writer, &names),
                               &names);
    jitsym__writer_finish(&writer);
    return out.size;
}
